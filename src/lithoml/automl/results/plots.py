"""The plots of the table tools. Each draws on the canvas that it is given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lithoml.report.marks import Axis, Points, draw_scatter
from lithoml.report.style import (
    GREY,
    PALETTE,
    Canvas,
    label_points,
    parity_with_residuals,
    short,
)

_MOST_BARS = 30
_MOST_RAYS = 45
_CURVES = {
    "k": "Clusters (k)",
    "within_cluster_variance": "Share of variance within",
    "silhouette": "Silhouette",
    "stability": "Stability",
    "component": "Component",
    "eigenvalue": "Eigenvalue",
    "cumulative_percent": "Cumulative variance (%)",
}


def bars(canvas: Canvas, heights: pd.Series, label: str, errors: pd.Series | None = None) -> None:
    """Draw a named bar for each value, the first on top."""
    axes, heights = canvas.subplots(), heights.head(_MOST_BARS)
    places = np.arange(len(heights))
    spread = None if errors is None else errors.head(_MOST_BARS).fillna(0)
    axes.barh(places, heights, xerr=spread, error_kw={"linewidth": 0.8})
    if errors is None:
        for place, height in enumerate(heights):  # Right of the bar, or of zero.
            text, at = f"{height:.3f}".replace("-", "−"), (max(height, 0), place)
            axes.annotate(text, at, (3, 0), textcoords="offset points", va="center", size=8.5)
    axes.locator_params(axis="x", nbins=5)
    axes.set_yticks(places, [short(name) for name in heights.index])
    axes.set(xlabel=label, ylim=(len(places) - 0.4, -0.6))


def counts(canvas: Canvas, labels: pd.Series, flagged: pd.Series, flag: str, counted: str) -> None:
    """Draw how many rows got each label, with the flagged ones apart."""
    axes, totals = canvas.subplots(), labels.value_counts().head(_MOST_BARS)
    marked = labels[flagged].value_counts().reindex(totals.index, fill_value=0)
    places = np.arange(len(totals))
    axes.barh(places, totals - marked)
    look: dict[str, Any] = {"fc": "white", "ec": PALETTE[0], "hatch": "////", "lw": 0.5}
    drawn = axes.barh(places, marked, left=totals - marked, label=flag, **look)
    axes.bar_label(drawn, [f"{total:,}" for total in totals], padding=3, size=8)
    axes.set_yticks(places, [short(name) for name in totals.index])
    axes.set(xlabel=counted, xlim=(0, 1.13 * totals.max()), ylim=(len(places) - 0.4, -0.6))
    axes.locator_params(axis="x", integer=True)
    if marked.any():
        canvas.legend(loc="outside upper right")


def histogram(
    canvas: Canvas, sets: Mapping[str, np.ndarray], label: str, counted: str = ""
) -> Axes:
    """Draw each set of values as shares of its own rows or, if they are `counted`, stacked."""
    axes, sets = canvas.subplots(), {name: values for name, values in sets.items() if len(values)}
    edges = np.histogram_bin_edges(np.concatenate(list(sets.values())), 20).tolist()
    names = [f"{name} (n = {len(values):,})" for name, values in sets.items()]
    if counted:
        axes.hist(list(sets.values()), edges, stacked=True, label=names)
    else:
        for name, values in zip(names, sets.values(), strict=True):
            shares = np.full(len(values), 1 / len(values))
            axes.hist(values, edges, weights=shares, alpha=0.65, label=name)
    axes.set(xlabel=short(label, 70), ylabel=counted or "Share of the rows")
    canvas.legend(loc="outside upper center", ncols=2)
    return axes


def confusion(canvas: Canvas, counts: pd.DataFrame) -> None:
    """Draw a confusion matrix whose rows are the true classes."""
    axes, cells = canvas.subplots(), counts.to_numpy()
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    canvas.colorbar(image, label="Share of the true class", shrink=0.6)
    _name_cells(axes, counts.index)
    size = np.clip(150 / len(cells), 4.5, 8.5)
    for row, column in np.argwhere(cells * (len(cells) <= _MOST_BARS)):
        colour = "white" if shares[row, column] > 0.55 else "#222222"
        axes.text(column, row, cells[row, column], ha="center", va="center", c=colour, size=size)
    axes.set(xlabel="Predicted class", ylabel="True class")


def correlations(canvas: Canvas, values: pd.DataFrame) -> None:
    """Draw the rank correlation of each pair of columns."""
    axes = canvas.subplots()
    image = axes.imshow(values.rank().corr(), cmap="RdBu_r", vmin=-1, vmax=1)
    _name_cells(axes, values.columns)
    canvas.colorbar(image, label="Rank correlation", shrink=0.7)


def _name_cells(axes: Axes, names: Sequence[str]) -> None:
    """Label the sides of a matrix. Upright names need the least room."""
    labels, places = [short(name, 22) for name in names], range(len(names))
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, labels, **({"rotation": 90} if len(names) > 12 else slant))
    axes.set_yticks(places, labels)
    axes.tick_params(labelsize=np.clip(320 / len(names), 3.5, 8.5))


def agreement(
    canvas: Canvas,
    measured: np.ndarray,
    predicted: np.ndarray,
    names: np.ndarray,
    quantity: str,
    log: bool,
    flagged: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Draw predictions against the truth, over their residuals."""
    if log:
        measured, predicted = np.log10(measured), np.log10(predicted)
        quantity = "log₁₀ " + quantity.replace("(", "[").replace(")", "]")
    axes = parity_with_residuals(canvas, measured, predicted, short(quantity, 36))
    if flagged.any():
        look: dict[str, Any] = {"facecolors": "none", "edgecolors": PALETTE[1], "linewidths": 1.2}
        label = f"Out of domain (n = {flagged.sum():,})"
        axes.scatter(measured[flagged], predicted[flagged], 40, label=label, **look)
        canvas.legend(loc="outside upper right")  # Within the axes, it would pass for a point.
    canvas.name_points(axes, measured, predicted, names, rows)


def curves(canvas: Canvas, table: pd.DataFrame, marked: int) -> None:
    """Draw each column against the first, side by side, with a line at `marked`."""
    across, *others = table.columns
    for axes, name in zip(canvas.subplots(1, len(others), squeeze=False)[0], others, strict=True):
        axes.axvline(marked, color=GREY, linestyle="--", linewidth=1)
        axes.plot(table[across], table[name], marker="o", markersize=3.5)
        axes.set(xlabel=_CURVES[across], ylabel=_CURVES[name])
        axes.locator_params(axis="x", integer=True, nbins=5)


def clustered(
    canvas: Canvas,
    points: pd.DataFrame,
    clusters: np.ndarray,
    names: Sequence[str],
    axes: Axes | None = None,
    rows: np.ndarray | None = None,
) -> Axes:
    """Draw two columns against each other, with a colour for each cluster."""
    across, up = (Axis(name, name, values.to_numpy()) for name, values in points.items())
    colour = Axis("cluster", "Cluster", clusters.astype(str).astype(object))
    drawn, flagged = np.flatnonzero(across.present & up.present), np.zeros(len(points), bool)
    marks = Points(across, up, colour, None, flagged, np.array(names), drawn, table_rows=rows)
    return draw_scatter(marks, canvas, axes)


def loadings(axes: Axes, weights: pd.DataFrame, groups: pd.Series) -> None:
    """Draw a ray for each feature, in its group's colour, and name as many as there is room for."""
    tips = weights.loc[weights.pow(2).sum(axis=1).nlargest(_MOST_RAYS).index]
    for name, (x, y) in tips.iterrows():
        colour = PALETTE[(5 + groups[name]) % len(PALETTE)]
        axes.plot([0, x], [0, y], color=colour, linewidth=0.5, alpha=0.4)
        axes.plot(x, y, "o", color=colour, markersize=2.5)
    axes.set(xlabel=f"Loading on {weights.columns[0]}", ylabel=f"Loading on {weights.columns[1]}")
    axes.margins(0.14)
    axes.locator_params(nbins=6)
    label_points(axes, tips.iloc[:, 0], tips.iloc[:, 1], [short(name, 14) for name in tips.index])
