"""Held-out predictions against the truth, from the counts that a model stores."""

from collections.abc import Mapping

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, LogNorm

from lithoml.report.style import INK, PALETTE, Canvas
from lithoml.thermo.card import Score

_QUANTITIES = {
    "P": ("pressure", "kbar", 1),
    "T": ("temperature", "°C", 0),
    "H2O": ("H₂O", "wt%", 1),
}
_FEWEST_FOR_A_MEDIAN = 10


def validation(binned: Mapping[str, tuple[np.ndarray, np.ndarray, Score]], canvas: Canvas) -> None:
    """Draw predicted against measured over the residuals, for each target."""
    blues = LinearSegmentedColormap.from_list("blues", ["#BFDCEE", PALETTE[0], "#04263B"])
    grid = canvas.subplots(2, len(binned), sharex="col", height_ratios=(5, 2), squeeze=False)
    for (upper, lower), (target, (edges, counts, score)) in zip(
        grid.T, binned.items(), strict=True
    ):
        (words, unit, decimals), middles = _QUANTITIES[target], (edges[1:] + edges[:-1]) / 2
        style = {"cmap": blues, "norm": LogNorm(1, counts.max() + 2), "rasterized": True}
        upper.pcolormesh(edges, edges, np.ma.masked_equal(counts, 0).T, **style)
        upper.plot(edges[[0, -1]], edges[[0, -1]], color=INK, linewidth=0.8)
        upper.set_ylabel(f"Predicted {words} ({unit})")
        lines = [f"RMSE {score['rmse']:.{decimals}f} {unit}", f"n = {score['n']:,}"]
        lines[1:1] = [f"R² {score['r2']:.2f}"] if "r2" in score else []
        upper.text(0.04, 0.97, "\n".join(lines), transform=upper.transAxes, va="top", size=8.5)

        bins, step = len(counts), edges[1] - edges[0]
        residuals = np.array(
            [np.roll(np.pad(row, (bins - 1, 0)), -i) for i, row in enumerate(counts)]
        )
        heights = step * (np.arange(2 * bins) - bins + 0.5)
        lower.pcolormesh(edges, heights, np.ma.masked_equal(residuals, 0).T, **style)
        # The median within each two columns, read off their cumulative counts.
        pooled = np.pad(
            residuals.reshape(bins // 2, 2, -1).sum(axis=1).cumsum(axis=1), [(0, 0), (1, 0)]
        )
        filled = pooled[:, -1] >= _FEWEST_FOR_A_MEDIAN
        medians = [np.interp(each[-1] / 2, each, heights) for each in pooled[filled]]
        lower.plot((middles[::2] + step / 2)[filled], medians, color=PALETTE[1], lw=1.3)
        lower.axhline(0, color=INK, linewidth=0.8)
        reach = max(3.5 * score["rmse"], step)
        lower.set(
            xlabel=f"Measured {words} ({unit})", ylabel=f"Residual ({unit})", ylim=(-reach, reach)
        )
