"""The figures: ranked candidates, the score along a series, and the scores of held-out rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.result import Figure
from lithoml.synth.estimate import THRESHOLD

if TYPE_CHECKING:
    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CANDIDATES, MOST_SWEEPS = 20, 8
_BINS = np.linspace(0, 1, 26).tolist()
_PARTS = {"score_pu": "against unlabeled", "score_swap": "against swaps"}


def result_figures(sweeps: Sequence[Sweep], table: pd.DataFrame) -> list[Figure]:
    """The figures that suit a table of scores."""
    scored = table.dropna(subset="score")
    drawn = [_candidates(scored.nlargest(MOST_CANDIDATES, "score"))] if len(scored) else []
    if len(scored) > MOST_CANDIDATES:
        drawn.append(histograms("scores", "All the scores.", {"inputs": scored["score"]}))
    series = [sweep for sweep in sweeps if sweep.variables.shape[1] in (1, 2)][:MOST_SWEEPS]
    return drawn + [_series(n, sweep, table.loc[sweep.rows]) for n, sweep in enumerate(series, 1)]


def histograms(name: str, caption: str, scores: Mapping[str, np.ndarray]) -> Figure:
    """How the scores of each named set of compounds are spread."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for label, values in scores.items():
            shares = np.ones(len(values)) / max(len(values), 1)
            axes.hist(values, _BINS, weights=shares, histtype="step", lw=1.5, label=label)
        axes.set(xlabel="Score", ylabel="Share of compositions", xlim=(0, 1))
        axes.legend()

    return Figure(name, caption, draw, (6, 3.6))


def _candidates(best: pd.DataFrame) -> Figure:
    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import GREY, short

        axes, places = canvas.subplots(), np.arange(len(best))
        axes.barh(places, best["score"], height=0.6, color=GREY, alpha=0.6, label="score")
        for (column, label), marker in zip(_PARTS.items(), "oD", strict=True):
            axes.plot(best[column], places, marker, markersize=5, label=label, clip_on=False)
        axes.axvline(THRESHOLD, color=GREY, linewidth=0.8, linestyle=":")
        axes.set_yticks(places, [short(formula, 36) for formula in best["formula"]])
        axes.set(xlabel="Score", xlim=(0, 1), ylim=(len(best) - 0.4, -0.6))
        canvas.legend(loc="outside upper center", ncols=3)

    caption = "The highest scores, with the two classifiers behind each."
    return Figure("candidates", caption, draw, (6.5, 1.3 + 0.24 * len(best)))


def _series(number: int, sweep: Sweep, rows: pd.DataFrame) -> Figure:
    """The score over a template's one or two variables, for the best of its choices."""
    names = list(sweep.variables)
    best = rows["score"].groupby([sweep.variables[name] for name in names]).max()

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import short

        axes = canvas.subplots()
        if len(names) == 1:
            axes.plot(best.index, best, ".-", linewidth=0.8)
            axes.set(ylabel="Score", ylim=(0, 1))
        else:
            grid = best.unstack(0)
            mesh = axes.pcolormesh(grid.columns, grid.index, grid, vmin=0, vmax=1, rasterized=True)
            canvas.colorbar(mesh, label="Score")
            axes.set(ylabel=names[1])
        axes.set(title=short(sweep.template, 70), xlabel=names[0])

    caption = "The score across the template; where it offers a choice of elements, the highest."
    return Figure(f"series_{number}", caption, draw, (6, 4))
