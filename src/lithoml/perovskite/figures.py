"""The figures of a perovskite result: maps and curves of templates, and tau against t."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT
from lithoml.report.columns import formula_text
from lithoml.report.result import Figure
from lithoml.report.series import Series, mark_flagged, outside, series_of

if TYPE_CHECKING:
    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

_LARGEST_TAU = 9
_MOST_LABELS = 25
_SHADES: dict[str, Any] = {"cmap": "RdYlBu", "vmin": 0, "vmax": 1}
_P, _T, _TAU = "Probability of a perovskite", "Goldschmidt's t", "Bartel's τ"
_DOUBTS = "out_of_domain|nonstoichiometric|not_charge_balanced"


def of_result(table: pd.DataFrame, sweeps: Sequence[Sweep]) -> list[Figure]:
    """Return a figure for each template with one or two variables, and one for all other rows."""
    series, figures = series_of(sweeps, table, "p_perovskite"), []
    for each in series:
        caption = f"Where charges cannot balance, the probability is 0.{each.remark}"
        draw, size = (_maps, (7.2, 3.3)) if each.variables.shape[1] == 2 else (_curves, (4.4, 4.4))
        figures.append(Figure(f"map{each.suffix}", caption, partial(draw, each), size))
    listed = outside(series, table)
    if "tau" in listed and listed["tau"].notna().any():
        caption = (
            f"Bartel's τ against Goldschmidt's t. Most perovskites lie below τ = {TAU_LIMIT}, in "
            f"the shaded range of t. Values of τ over {_LARGEST_TAU} are drawn at the top."
        )
        figures.append(
            Figure(
                "tau_t", caption, partial(_tau_against_t, listed.dropna(subset="tau")), (4.8, 3.8)
            )
        )
    if "family" in table and table["family"].count() > 5:
        figures.append(
            Figure("families", "The crystals by family.", partial(_families, table), (4.4, 2.6))
        )
    return figures


def reliability_figure(families: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """For each family's probabilities and labels, how often a probability comes true."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import INK

        axes = canvas.subplots()
        axes.plot((0, 1), (0, 1), color=INK, linewidth=0.8)
        for name, (p, label) in families.items():
            fifths = pd.DataFrame({"p": p, "found": label}).groupby(np.minimum(p // 0.2, 4)).mean()
            axes.plot(
                fifths["p"], fifths["found"], "o-", ms=4, lw=1, label=f"{name} (n = {len(p):,})"
            )
        axes.set(xlabel=f"Held-out {_P.lower()}", ylabel="Share that are perovskites")
        axes.legend(fontsize=7.5)

    return Figure("calibration", "Probabilities against the shares found.", draw, (3.8, 3.6))


def _maps(series: Series, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2)
    series.draw_map(canvas, left, "p_perovskite", _P, **_SHADES)
    has_tau = series.rows["tau"].notna().any()
    if has_tau:
        series.draw_map(
            canvas, right, "tau", _TAU, vmax=min(series.rows["tau"].max(), _LARGEST_TAU)
        )
    else:
        series.draw_map(canvas, right, "p_network", "Output of the site network", **_SHADES)
    canvas.suptitle(series.title)


def _curves(series: Series, canvas: Canvas) -> None:
    from lithoml.report.style import INK, PALETTE, short

    upper, lower = canvas.subplots(2, sharex=True, height_ratios=(3, 2))
    for colour, (label, x, rows) in zip(PALETTE, series.curves(), strict=False):
        upper.plot(x, rows["p_perovskite"], color=colour, label=short(label, 44))
        mark_flagged(upper, x, rows["p_perovskite"], rows["flags"].str.contains(_DOUBTS), colour)
        lower.plot(x, rows["tau"].clip(upper=_LARGEST_TAU), color=colour)
        series.name_points(canvas, upper, x, rows["p_perovskite"], rows)
    upper.set(title=series.title, ylabel=_P, ylim=(-0.03, 1.03))
    lower.axhline(TAU_LIMIT, color=INK, linewidth=0.8, linestyle="--")
    lower.set(xlabel=series.variables.columns[0], ylabel=_TAU)
    canvas.legend(loc="outside lower center", ncols=2, fontsize=7.5)


def _tau_against_t(rows: pd.DataFrame, canvas: Canvas) -> None:
    from lithoml.report.style import INK, dots, label_points, legend_entry, short

    axes, tau = canvas.subplots(), rows["tau"].clip(upper=_LARGEST_TAU)
    axes.axvspan(*T_RANGE, color="#EEF1F4")
    axes.axhline(TAU_LIMIT, color=INK, linewidth=0.8, linestyle="--")
    look = dots(len(rows)) | _SHADES
    look.update(edgecolors=INK, linewidths=0.3 * (len(rows) < 1000))
    flagged = rows["flags"].str.contains(_DOUBTS)
    for some, marker in ((flagged, "^"), (~flagged, "o")):
        points = axes.scatter(
            rows["t"][some], tau[some], c=rows["p_perovskite"][some], marker=marker, **look
        )
    if flagged.any():
        canvas.legend(handles=[legend_entry("flagged", INK, "^", True)], loc="outside upper left")
    canvas.colorbar(points, label=_P)
    canvas.name_points(axes, rows["t"], tau, rows["formula"], rows.index)
    axes.set(xlabel=_T, ylabel=_TAU)
    axes.margins(0.14)
    if len(rows) <= _MOST_LABELS:
        label_points(axes, rows["t"], tau, (short(formula_text(x), 20) for x in rows["formula"]))


def _families(table: pd.DataFrame, canvas: Canvas) -> None:
    counts, axes = table["family"].value_counts(ascending=True), canvas.subplots()
    axes.bar_label(axes.barh(counts.index, counts), padding=3)
    axes.set_xlabel(f"Crystals (n = {counts.sum():,})")
