"""Drawing points so that their colour, kind, flags and intervals can all be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lithoml.report.style import Canvas

_EVERY_BAR = 30
"""Up to so many points each has its error bars. More would be buried, and share a typical one."""
_LEGEND_ROWS = 22


@dataclass(frozen=True, eq=False)
class Axis:
    """A column to draw: numbers, with their (2, rows) `bounds` if they have any, or text."""

    name: str
    label: str
    values: np.ndarray
    bounds: np.ndarray | None = None
    downward: bool = False
    labels: Sequence[str] = ()
    """Every label that there is, if `values` holds only some, so that all figures colour alike."""

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    @property
    def present(self) -> np.ndarray:
        return self.values != "" if self.is_text else np.isfinite(self.values)


@dataclass(frozen=True, eq=False)
class Points:
    """What to draw, for every row of a table, and the `rows` that can be drawn."""

    x: Axis
    y: Axis
    colour: Axis | None
    kind: Axis | None
    flagged: np.ndarray
    names: np.ndarray
    rows: np.ndarray
    bounds_are: str = "90% interval"
    table_rows: np.ndarray | None = None
    """Where each point stands in the result's table, if the points are not its rows."""

    def categories(self, axis: Axis) -> list[str]:
        """The values of a column of text, in the file's order."""
        return list(dict.fromkeys(axis.values[self.rows]))

    @property
    def size(self) -> tuple[float, float]:
        """In inches: a journal's column, and more for a legend or for many categories."""
        across, up = (len(self.categories(a)) if a.is_text else 0 for a in (self.x, self.y))
        entries = len(self.categories(self.colour)) if self.colour and self.colour.is_text else 0
        has_key = self.colour or self.kind or self.flagged[self.rows].any() or self._has_bounds
        key = 1.5 * (1 + entries // _LEGEND_ROWS) if has_key else 0
        return max(3.6, 1 + 0.36 * across) + key, max(3.4 + 0.5 * bool(across), 1 + 0.26 * up)

    @property
    def _has_bounds(self) -> bool:
        return self.x.bounds is not None or self.y.bounds is not None


def draw_scatter(points: Points, canvas: Canvas, axes: Axes | None = None) -> Axes:
    """Two columns of numbers."""
    axes = axes or canvas.subplots()
    x, y = points.x.values, points.y.values
    key = _draw_points(points, canvas, axes, x, y)
    _finish(points, canvas, axes, key)
    return axes


def draw_distributions(points: Points, canvas: Canvas) -> Axes:
    """One column's distribution for each value of the other."""
    from lithoml.report.style import INK, short

    axes, upright = canvas.subplots(), points.x.is_text
    group, value = (points.x, points.y) if upright else (points.y, points.x)
    names = points.categories(group)
    place = pd.Index(names).get_indexer(group.values)
    samples = [value.values[points.rows][place[points.rows] == i] for i in range(len(names))]
    width = np.array([0.3 if len(sample) > 1 else 0 for sample in samples])[place]
    spread = place + width * np.random.default_rng(0).uniform(-1, 1, len(place))
    key = _draw_points(points, canvas, axes, *(spread, value.values)[:: 1 if upright else -1])
    for at, sample in enumerate(samples):
        if len(sample) >= 5:
            low, middle, high = np.quantile(sample, (0.25, 0.5, 0.75))
            box = (at + 0.36 * np.array([-1, 1, 1, -1, -1]), [low, low, high, high, low])
            for line, weight in ((box, 0.7), ((box[0][:2], [middle, middle]), 1.8)):
                axes.plot(*line[:: 1 if upright else -1], color=INK, linewidth=weight, zorder=4)
    labels = ["\n".join(short(line, 24) for line in name.split("\n", 1)) for name in names]
    if len(points.rows) > len(names):
        labels = [f"{label} (n = {len(x):,})" for label, x in zip(labels, samples, strict=True)]
    end = len(names) - 0.4
    if upright:
        axes.set_xticks(
            range(len(names)), labels, size=8, rotation=35, ha="right", rotation_mode="anchor"
        )
        axes.set_xlim(-0.6, end)
    else:
        axes.set_yticks(range(len(names)), labels)
        axes.set_ylim(end, -0.6)
    _finish(points, canvas, axes, key)
    return axes


def draw_counts(points: Points, canvas: Canvas) -> None:
    """Two columns of text, as a table of counts."""
    from lithoml.report.style import short

    axes, across, up = canvas.subplots(), *map(points.categories, (points.x, points.y))
    counts = pd.crosstab(points.y.values[points.rows], points.x.values[points.rows])
    grid = counts.loc[up, across].to_numpy()
    axes.imshow(grid, cmap="Blues", vmin=0, aspect="auto")
    for row, column in zip(*grid.nonzero(), strict=True):
        ink = "white" if grid[row, column] > 0.6 * grid.max() else "black"
        axes.text(
            column, row, f"{grid[row, column]:,}", ha="center", va="center", color=ink, size=8
        )
    axes.set_xticks(range(len(across)), map(short, across), rotation=40, ha="right")
    axes.set_yticks(range(len(up)), map(short, up))
    axes.set(xlabel=short(points.x.label, 60), ylabel=short(points.y.label, 60))


def _draw_points(
    points: Points, canvas: Canvas, axes: Axes, x: np.ndarray, y: np.ndarray
) -> list[Any]:
    """Draw the points and their intervals; return the legend's entries."""
    from lithoml.report.style import INK, MARKERS, dots, legend_entry

    rows, look = points.rows, dots(len(points.rows))
    colours, markers, key = _colours(points, canvas, axes)
    if points.kind:
        kinds = list(dict.fromkeys(points.kind.values))
        shapes = np.array(list(MARKERS))[np.arange(len(kinds)) % len(MARKERS)]
        markers = shapes[pd.Index(kinds).get_indexer(points.kind.values)]
        drawn = points.categories(points.kind)
        key += [legend_entry(kind, INK, shapes[kinds.index(kind)]) for kind in drawn]
    for marker in np.unique(markers[rows]):
        for is_open in (True, False):
            some = rows[(markers[rows] == marker) & (points.flagged[rows] == is_open)]
            fill: dict[str, Any] = {"c": colours[some]}
            if is_open:
                fill = {"facecolors": "none", "edgecolors": colours[some], "linewidths": 0.6}
            if len(some):
                axes.scatter(x[some], y[some], marker=str(marker), zorder=3, **look | fill)
    if flagged := int(points.flagged[rows].sum()):
        key.append(legend_entry(f"flagged ({flagged:,})", INK, is_open=True))
    places = rows if points.table_rows is None else points.table_rows[rows]
    canvas.name_points(axes, x[rows], y[rows], points.names[rows], places)
    return key + _draw_intervals(points, axes, x, y, colours)


def _colours(
    points: Points, canvas: Canvas, axes: Axes
) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """Each row's colour and marker, and the legend's entries for them."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize, to_rgba_array

    from lithoml.report.style import GREY, NO_LABEL, PALETTE, category_styles, legend_entry, short

    colour, markers = points.colour, np.full(len(points.names), "o")
    if colour is None or not colour.present[points.rows].any():
        return to_rgba_array(PALETTE[0]).repeat(len(markers), axis=0), markers, []
    if not colour.is_text:
        drawn = colour.values[points.rows]
        scale = ScalarMappable(Normalize(np.nanmin(drawn), np.nanmax(drawn)), "viridis")
        canvas.colorbar(scale, ax=axes, label=short(colour.label, 50))
        shades = np.where(
            colour.present[:, None], scale.to_rgba(colour.values), to_rgba_array(GREY)
        )
        return shades, markers, []
    styles = category_styles(colour.labels or colour.values)
    place = pd.Index(list(styles)).get_indexer(colour.values)
    shades, shapes = zip(*styles.values(), strict=True)
    counts = pd.Series(colour.values[points.rows]).value_counts()
    key = [
        legend_entry(f"{short(name or NO_LABEL, 22)} ({counts[name]:,})", *styles[name])
        for name in styles
        if name in counts
    ]
    is_an_axis = colour.name in (points.x.name, points.y.name)
    return to_rgba_array(shades)[place], np.array(shapes)[place], [] if is_an_axis else key


def _draw_intervals(
    points: Points, axes: Axes, x: np.ndarray, y: np.ndarray, colours: np.ndarray
) -> list[Any]:
    from lithoml.report.style import GREY, INK, legend_entry

    rows, bounds = points.rows, [axis.bounds for axis in (points.x, points.y)]
    bounds = [b if b is not None and np.isfinite(b[:, rows]).any() else None for b in bounds]
    if all(each is None for each in bounds):
        return []
    words = points.bounds_are
    if len(rows) > _EVERY_BAR:
        words = f"typical\n{words}"
        if points.x.is_text or points.y.is_text:
            _draw_beside_boxes(points, axes, x, y)
            return [legend_entry(words, GREY, "|", is_open=True)]
        rows = _most_central(points, x, y)
        colours = np.full(len(x), INK)
    bars: tuple[Any, Any] = axes.hlines, axes.vlines
    for lines, across, ends in zip(bars, (y, x), bounds, strict=True):
        if ends is not None:
            lines(across[rows], *ends[:, rows], colors=colours[rows], lw=0.7, alpha=0.6, zorder=4)
    return [legend_entry(words, GREY, "|", is_open=True)]


def _most_central(points: Points, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the row that lies most in the middle of each kind of point."""
    places = pd.DataFrame({"x": x, "y": y}).iloc[points.rows]
    kinds = points.kind.values[points.rows] if points.kind else np.zeros(len(places))
    off_centre = ((places.groupby(kinds).rank(pct=True) - 0.5) ** 2).sum(axis=1)
    return off_centre.groupby(kinds).idxmin().to_numpy()


def _draw_beside_boxes(points: Points, axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """Draw the median interval of each category."""
    from lithoml.report.style import GREY

    lines, place, value = (
        (axes.vlines, x, points.y) if points.x.is_text else (axes.hlines, y, points.x)
    )
    ends = pd.DataFrame(np.array(value.bounds).T[points.rows])
    medians = ends.groupby(place[points.rows].round()).median()
    lines(medians.index + 0.43, medians[0], medians[1], color=GREY, linewidth=2)


def _finish(points: Points, canvas: Canvas, axes: Axes, key: list[Any]) -> None:
    from lithoml.report.style import short

    axes.set(xlabel=short(points.x.label, 60), ylabel=short(points.y.label, 60))
    if points.y.downward:
        axes.invert_yaxis()
    if key:
        is_named = points.colour and points.colour.is_text and len(key) > 1
        is_named = is_named and points.colour and points.colour.name != points.x.name
        canvas.legend(
            handles=key,
            loc="outside right upper",
            ncols=1 + (len(key) - 1) // _LEGEND_ROWS,
            title=short(points.colour.label, 24) if points.colour and is_named else None,
            alignment="left",
            labelspacing=0.3 if len(key) < 16 else 0.1,
            handletextpad=0.2,
            fontsize=8.5 if len(key) < 16 else 7.5,
        )
