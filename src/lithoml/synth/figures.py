"""The figures: ranked candidates, the score along a series, and the scores of held-out rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
_BINS = np.linspace(0, 1, 26).tolist()
_SCORE = "Synthesizability score"


def result_figures(sweeps: Sequence[Sweep], table: pd.DataFrame, threshold: float) -> list[Figure]:
    """The figures that suit a table of scores."""
    series = series_of(sweeps, table, "score")
    scored, drawn = outside(series, table).dropna(subset="score"), []
    if len(scored):
        best = scored.sort_values(["score", "score_structure"], ascending=False, kind="stable")
        best = best.head(MOST_CANDIDATES)
        caption = f"The highest scores. Above the dotted line, at {threshold:g}, is makeable."
        size = (4.6, 1.3 + 0.22 * len(best))
        drawn.append(Figure("candidates", caption, partial(_candidates, best, threshold), size))
    if len(scored) > MOST_CANDIDATES:
        drawn.append(histograms("scores", "All the scores.", {"inputs": scored["score"]}))
    for each in series:
        caption, draw = (
            f"The score across the template.{each.remark}",
            partial(_series, each, threshold),
        )
        drawn.append(Figure(f"series{each.suffix}", caption, draw, (4.4, 3.5)))
    return drawn


def histograms(name: str, caption: str, scores: Mapping[str, np.ndarray]) -> Figure:
    """How the scores of each named set of compounds are spread."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for label, values in scores.items():
            shares, words = (
                np.ones(len(values)) / max(len(values), 1),
                f"{label} (n = {len(values):,})",
            )
            axes.hist(values, _BINS, weights=shares, histtype="step", lw=1.5, label=words)
        axes.set(xlabel=_SCORE, ylabel="Share of compositions", xlim=(0, 1))
        axes.legend(loc="upper center")

    return Figure(name, caption, draw, (4.4, 3.2))


def _candidates(best: pd.DataFrame, threshold: float, canvas: Canvas) -> None:
    from lithoml.report.style import INK, PALETTE, short

    axes, places = canvas.subplots(), np.arange(len(best))
    flagged = best["flags"].str.contains("out_of_domain|charge_unbalanced").to_numpy()
    for rows, fill, label in ((~flagged, PALETTE[5], "composition"), (flagged, "white", "flagged")):
        if rows.any():
            axes.barh(
                places[rows], best["score"][rows], 0.6, fc=fill, ec=PALETTE[0], lw=0.6, label=label
            )
    marks = {
        "structure": (best["score_structure"], "D", PALETTE[1]),
        "on record as made": (best["score"].where(best["known_from"] != ""), "*", INK),
    }
    for label, (values, marker, colour) in marks.items():
        if values.notna().any():
            axes.plot(values, places, marker, ms=5, color=colour, label=label, clip_on=False)
    axes.axvline(threshold, color=INK, linewidth=0.8, linestyle=":")
    names = best["formula"].map(formula_text)
    for name in ("material_id", "file"):  # Polymorphs share a formula.
        if name in best and names.duplicated().any():
            names = names + " " + best[name].fillna("")
    axes.set_yticks(places, [short(name, 36) for name in names])
    axes.set(xlabel=_SCORE, xlim=(0, 1), ylim=(len(best) - 0.4, -0.6))
    canvas.legend(loc="outside upper center", ncols=4, fontsize=7.5, columnspacing=1)
    canvas.name_points(axes, best["score"], places, best["formula"], best.index)


def _series(series: Series, threshold: float, canvas: Canvas) -> None:
    from lithoml.report.style import INK, PALETTE, short

    axes = canvas.subplots()
    axes.set_title(series.title)
    if series.variables.shape[1] == 2:
        series.draw_map(canvas, axes, "score", _SCORE, vmin=0, vmax=1)
        return
    for colour, (label, x, rows) in zip(PALETTE, series.curves(), strict=False):
        axes.plot(x, rows["score"], color=colour, label=short(label, 44))
        flagged = rows["flags"].str.contains("out_of_domain|charge_unbalanced")
        mark_flagged(axes, x, rows["score"], flagged, colour)
        series.name_points(canvas, axes, x, rows["score"], rows)
    axes.axhline(threshold, color=INK, linewidth=0.8, linestyle=":")
    axes.set(xlabel=series.variables.columns[0], ylabel=_SCORE, ylim=(0, 1.02))
    canvas.legend(loc="outside lower center", ncols=2, fontsize=7.5)
