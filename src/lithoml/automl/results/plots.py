"""The plots of the table tools. Each draws on the canvas that it is given."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lithoml.report.style import (
    GREY,
    MARKERS,
    PALETTE,
    Canvas,
    dots,
    predicted_against_measured,
    short,
)

_MOST_BARS = 30
_MOST_RAYS = 45


def bars(canvas: Canvas, heights: pd.Series, label: str, errors: pd.Series | None = None) -> None:
    """Draw a named bar for each value, the first on top."""
    axes, heights = canvas.subplots(), heights.head(_MOST_BARS)
    places = np.arange(len(heights))
    spread = None if errors is None else errors.head(_MOST_BARS).fillna(0)
    drawn = axes.barh(places, heights, xerr=spread, error_kw={"linewidth": 0.8})
    if errors is None:
        axes.bar_label(drawn, fmt=lambda x: f"{x:,.0f}" if x == round(x) else f"{x:.3f}", padding=3)
        axes.margins(x=0.1)
    axes.set_yticks(places, [short(name) for name in heights.index])
    axes.set(xlabel=label, ylim=(len(places) - 0.4, -0.6))


def histogram(canvas: Canvas, sets: Mapping[str, np.ndarray], label: str) -> Axes:
    """Draw each set of values as shares of its own rows."""
    axes = canvas.subplots()
    edges = np.histogram_bin_edges(np.concatenate(list(sets.values())), 20).tolist()
    for name, values in sets.items():
        shares = np.full(len(values), 1 / len(values))
        axes.hist(values, edges, weights=shares, alpha=0.65, label=f"{name} ({len(values):,})")
    axes.set(xlabel=short(label, 70), ylabel="Share of the rows")
    if len(sets) > 1:
        axes.legend()
    return axes


def confusion(canvas: Canvas, counts: pd.DataFrame) -> None:
    """Draw a confusion matrix whose rows are the true classes."""
    axes, cells = canvas.subplots(), counts.to_numpy()
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = _name_cells(axes, counts.index)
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


def _name_cells(axes: Axes, names: Sequence[str]) -> float:
    """Label the sides of a matrix, and return a size of type that fits its cells."""
    size, labels = float(np.clip(180 / len(names), 4, 9)), [short(name, 22) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.tick_params(labelsize=size)
    return size


def agreement(
    canvas: Canvas,
    measured: np.ndarray,
    predicted: np.ndarray,
    names: np.ndarray,
    quantity: str,
    log: bool,
) -> None:
    """Draw predictions against the truth."""
    axes = canvas.subplots()
    if log:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):  # the house style sets no mathematics
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    predicted_against_measured(axes, measured, predicted, short(quantity))
    canvas.name_points(axes, measured, predicted, names)


def curves(canvas: Canvas, table: pd.DataFrame, marked: int) -> None:
    """Draw each column against the first, side by side, with a line at `marked`."""
    across, *others = table.columns
    for axes, name in zip(canvas.subplots(1, len(others), squeeze=False)[0], others, strict=True):
        axes.axvline(marked, color=GREY, linestyle="--", linewidth=1)
        axes.plot(table[across], table[name], marker="o", markersize=3.5)
        axes.set(xlabel=across, title=name.replace("_", " ").capitalize())
        axes.locator_params(axis="x", integer=True)


def clustered(
    canvas: Canvas, points: pd.DataFrame, clusters: np.ndarray, names: Sequence[str]
) -> Axes:
    """Draw two columns against each other, with a colour and a marker for each cluster."""
    axes, (x, y) = canvas.subplots(), points.to_numpy().T
    for cluster in np.unique(clusters):
        inside = clusters == cluster
        look, marker = dots(len(x)), MARKERS[(cluster - 1) % len(MARKERS)]
        axes.scatter(
            x[inside], y[inside], c=_colour(cluster - 1), marker=marker, label=str(cluster), **look
        )
    axes.set(xlabel=short(points.columns[0], 50), ylabel=short(points.columns[1], 50))
    canvas.legend(title="Cluster", loc="outside right upper", markerscale=1.5)
    canvas.name_points(axes, x, y, names)
    return axes


def add_loadings(axes: Axes, loadings: pd.DataFrame, groups: pd.Series) -> None:
    """Make a biplot of a plot of scores: a ray for each feature, labelled in its group's colour."""
    longest = loadings.pow(2).sum(axis=1).nlargest(_MOST_RAYS)
    reach = 0.85 * np.abs([axes.get_xlim(), axes.get_ylim()]).mean(axis=1)
    for name, (x, y) in (loadings.loc[longest.index] * reach / longest.max() ** 0.5).iterrows():
        axes.plot([0, x], [0, y], color=GREY, linewidth=0.5)
        box = {
            "boxstyle": "round,pad=0.15",
            "fc": "white",
            "ec": _colour(5 + groups[name]),
            "alpha": 0.85,
        }
        axes.text(x, y, short(name, 14), size=7, c=box["ec"], ha="center", va="center", bbox=box)


def _colour(place: int) -> str:
    return PALETTE[place % len(PALETTE)]
