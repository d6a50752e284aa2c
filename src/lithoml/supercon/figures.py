"""The figures: a doping curve or map, ranked candidates, and predicted against measured Tc."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.columns import formula_text
from lithoml.report.result import Figure
from lithoml.report.series import Series, mark_flagged, outside, series_of

if TYPE_CHECKING:
    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CANDIDATES = 20
_TC, _P = "Tc if it superconducts (K)", "Probability"
_GUESSES = "out_of_domain|tc_extrapolated"


def result_figures(
    sweeps: Sequence[Sweep], table: pd.DataFrame, ranked: pd.DataFrame, names: str
) -> list[Figure]:
    """The figures that suit a table of results, whose `ranked` rows go by the column `names`."""
    series, drawn = series_of(sweeps, table, "Tc_K"), []
    for each in series:
        suffix = each.suffix if len(sweeps) > 1 else ""
        if each.variables.shape[1] == 1:
            caption = (
                "Tc with its 90% interval along the series. The curve fades where the compound is "
                f"unlikely to superconduct.{each.remark}"
            )
            drawn.append(
                Figure(f"doping_curve{suffix}", caption, partial(_curves, each), (4.6, 4.4))
            )
        else:
            caption = (
                "Tc, and the probability of superconducting. Tc is left grey where that is under "
                f"0.2.{each.remark}"
            )
            drawn.append(Figure(f"doping_map{suffix}", caption, partial(_maps, each), (7.2, 3.3)))
    best = ranked[ranked.index.isin(outside(series, table).index)].head(MOST_CANDIDATES)
    if len(best):
        caption = "The likeliest superconductors, with 90% intervals; fainter is less likely."
        size = (6.5, 1.4 + 0.22 * len(best))
        drawn.append(Figure("candidates", caption, partial(_candidates, best, names), size))
    seen = table[table["Tc_known_K"].notna() & ~table["flags"].str.contains("under_pressure")]
    if len(seen) > 2:
        caption = "Inputs that are in SuperCon. The shipped model trained on them: this is recall."
        measured, predicted = seen["Tc_known_K"].to_numpy(), seen["Tc_K"].to_numpy()
        name = "predicted_against_measured"
        drawn.append(parity_figure(name, caption, measured, predicted, list(seen["formula"])))
    return drawn


def parity_figure(
    name: str, caption: str, measured: np.ndarray, predicted: np.ndarray, names: Sequence[str] = ()
) -> Figure:
    """Predicted against measured Tc, with the residuals."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import parity_with_residuals

        axes = parity_with_residuals(canvas, measured, predicted, "Tc (K)")
        canvas.name_points(axes, measured, predicted, names)

    return Figure(name, caption, draw, (3.6, 4.4))


def _strength(p: pd.Series) -> np.ndarray:
    """How strongly to draw a Tc that holds only with this probability."""
    return np.interp(p.fillna(0), (0.1, 0.6), (0.12, 1))


def _candidates(best: pd.DataFrame, names: str, canvas: Canvas) -> None:
    from matplotlib.colors import to_rgba_array

    from lithoml.report.style import GREY, PALETTE, legend_entry, short

    tc, p = canvas.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    places, guess = np.arange(len(best)), best["flags"].str.contains(_GUESSES).to_numpy()
    strength = _strength(best["p_superconductor"]).clip(0.25)
    ink = to_rgba_array([PALETTE[0]] * len(best), strength)
    tc.hlines(places, best["Tc_low"], best["Tc_high"], colors=ink, linewidth=1.2)
    tc.scatter(best["Tc_K"], places, 24, np.where(guess[:, None], 1, ink), edgecolors=ink, zorder=3)
    key = [legend_entry("predicted", PALETTE[0])]
    key += [legend_entry("flagged as a guess", PALETTE[0], is_open=True)] * bool(guess.any())
    pressed = best["flags"].str.contains("under_pressure")
    for rows, marker, label in ((~pressed, "x", "on record"), (pressed, "+", "under pressure")):
        if (known := best["Tc_known_K"].where(rows)).notna().any():
            key += tc.plot(known, places, marker, color=PALETTE[1], label=label, zorder=4)
    canvas.legend(handles=key, loc="outside upper center", ncols=len(key))
    write = formula_text if names == "formula" else str
    tc.set_yticks(places, [short(write(label), 36) for label in best[names]])
    tc.set(xlabel=_TC, xlim=(0, None), ylim=(len(best) - 0.4, -0.6))
    p.barh(places, best["p_superconductor"], height=0.6, color=GREY)
    p.set(xlabel=_P, xlim=(0, 1))
    canvas.name_points(tc, best["Tc_K"], places, best[names], best.index)


def _curves(series: Series, canvas: Canvas) -> None:
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.colors import to_rgba_array

    from lithoml.report.style import INK, PALETTE, short

    tc, p = canvas.subplots(2, sharex=True, height_ratios=(5, 2))
    for colour, (label, x, rows) in zip(PALETTE, series.curves(), strict=False):
        centre, low, high = (np.column_stack([x, rows[y]]) for y in ("Tc_K", "Tc_low", "Tc_high"))
        strength = _strength(rows["p_superconductor"].rolling(2).mean()[1:])
        band = np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1)
        ink, wash = (to_rgba_array([colour] * len(band), k * strength) for k in (1, 0.2))
        tc.add_collection(PolyCollection(list(band), facecolors=wash, antialiased=False))
        tc.add_collection(LineCollection(list(np.stack([centre[:-1], centre[1:]], 1)), colors=ink))
        known = rows["Tc_known_K"].where(~rows["flags"].str.contains("under_pressure"))
        tc.plot(x, known, "x", color=colour, markersize=4)
        p.plot(x, rows["p_superconductor"], color=colour)
        if len(set(series.choice)) > 1:
            tc.plot([], [], color=colour, label=short(label, 44))
        mark_flagged(tc, x, rows["Tc_K"], rows["flags"].str.contains(_GUESSES), colour)
        series.name_points(canvas, tc, x, rows["Tc_K"], rows)
    if series.rows["Tc_known_K"].notna().any():
        tc.plot([], [], "x", color=INK, markersize=4, label="on record")
    if tc.get_legend_handles_labels()[1]:
        canvas.legend(loc="outside lower center", ncols=2, fontsize=7.5)
    tc.autoscale_view()
    tc.set(title=series.title, ylabel=_TC, ylim=(0, None))
    p.set(xlabel=series.variables.columns[0], ylabel=_P, ylim=(-0.03, 1.03))


def _maps(series: Series, canvas: Canvas) -> None:
    left, right = canvas.subplots(1, 2)
    likely = series.rows["Tc_K"].where(series.rows["p_superconductor"] >= 0.2)
    top = series.rows["Tc_K"].max() if likely.isna().all() else None
    shown = series._replace(rows=series.rows.assign(Tc_K=likely))
    shown.draw_map(canvas, left, "Tc_K", _TC, vmin=0, vmax=top)
    series.draw_map(canvas, right, "p_superconductor", f"{_P} of superconducting", vmin=0, vmax=1)
    canvas.suptitle(series.title)
