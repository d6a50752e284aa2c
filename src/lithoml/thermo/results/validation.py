"""Held-out predictions against the truth, from the counts that a model stores."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lithoml.report.figure import Figure
from lithoml.thermo.card import Score
from lithoml.thermo.modes import Mode

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_BINS = 40
QUADRILATERAL_EDGES = np.linspace(0, 100, _BINS + 1)
"""Of Wo and of Fs, in a model's counts of the pyroxenes that calibrated it."""
_FEWEST_FOR_A_MEDIAN = 10


def count_validation(name: str, truth: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Bin held-out predictions, so that a model can show them without holding any experiment."""
    known = np.isfinite(truth + predicted)
    edges = np.histogram_bin_edges(truth[known], _BINS)
    inside = np.clip(predicted[known], edges[0], edges[-1])
    counts, *_ = np.histogram2d(truth[known], inside, [edges, edges])
    return {f"edges_{name}": edges, f"counts_{name}": counts}


def validation_figure(
    method: str, mode: Mode, counts: Mapping[str, np.ndarray], scores: Mapping[str, Score]
) -> Figure:
    """Return predicted against measured, over the residuals, for each target."""
    binned = {name: x for name, x in counts.items() if name.startswith(("edges", "counts"))}
    return Figure(
        f"validation_{method}_{mode.name}",
        f"The {method} method on {mode.words}: predictions for experiments held out of training, "
        "with water withheld, and their residuals. Darker cells hold more experiments, and the "
        "orange line is the median residual.",
        partial(_draw, mode, binned, scores),
        (3.6 * len(mode.targets), 4.4),
    )


def _draw(
    mode: Mode, binned: Mapping[str, np.ndarray], scores: Mapping[str, Score], canvas: Canvas
) -> None:
    from lithoml.report.style import INK, PALETTE

    grid = canvas.subplots(2, len(mode.targets), sharex="col", height_ratios=(5, 2), squeeze=False)
    for (upper, lower), target in zip(grid.T, mode.targets, strict=True):
        edges = binned[f"edges_{target.name}"]
        counts = np.ma.masked_equal(binned[f"counts_{target.name}"], 0)
        score = scores[target.name]
        style = {"cmap": "Blues", "norm": "log", "vmin": 0.2, "rasterized": True}
        measured, predicted = np.meshgrid(edges, edges, indexing="ij")
        upper.pcolormesh(measured, predicted, counts, **style)
        upper.plot(edges, edges, color=INK, linewidth=0.8)
        upper.set_title(f"RMSE {score['rmse']:.3g} {target.unit}, n = {score['n']:,}")
        upper.set_ylabel(f"Predicted ({target.unit})")
        lower.pcolormesh(measured, predicted - measured, counts, **style)
        middles = (edges[1:] + edges[:-1]) / 2
        running = counts.filled(0).cumsum(axis=1)
        medians = middles[(running < running[:, -1:] / 2).sum(axis=1)] - middles
        filled = running[:, -1] >= _FEWEST_FOR_A_MEDIAN
        lower.plot(middles[filled], medians[filled], color=PALETTE[1], linewidth=1.3)
        lower.axhline(0, color=INK, linewidth=0.8)
        reach = max(3.5 * score["rmse"], edges[1] - edges[0])
        lower.set_ylim(-reach, reach)
        lower.set(xlabel=f"{target.words}, measured ({target.unit})", ylabel="Residual")
