"""Figures of a template's results: curves along one variable, and maps over two."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.report.columns import formula_text, reduced

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CURVES, MOST_SWEEPS = 6, 8


class Series(NamedTuple):
    """The rows of one template, numbered from 0, with their variables."""

    template: str
    suffix: str
    rows: pd.DataFrame
    variables: pd.DataFrame
    choice: np.ndarray
    first_row: int

    @property
    def title(self) -> str:
        """The template as a chemist writes it."""
        return formula_text(re.sub(r"\s*\([^()]*[=<≤][^()]*\)\s*$", "", self.template))[:70]

    @property
    def remark(self) -> str:
        """What a caption must add."""
        most = MOST_CURVES if self.variables.shape[1] == 1 else 1
        drawn = f"{most} of the template's choices are" if most > 1 else "of its choices is"
        return f" Only the first {drawn} drawn." if len(set(self.choice)) > most else ""

    def curves(self) -> Iterator[tuple[str, pd.Series, pd.DataFrame]]:
        """Yield the label, the variable and the rows of each choice of elements."""
        for _, rows in list(self.rows.groupby(self.choice))[:MOST_CURVES]:
            ends = dict.fromkeys(map(formula_text, rows["formula"].iloc[[0, -1]]))
            yield " to ".join(ends), self.variables.iloc[rows.index, 0], rows

    def name_points(self, canvas: Canvas, axes: Axes, x: Any, y: Any, rows: pd.DataFrame) -> None:
        """Let a reader point at these rows."""
        canvas.name_points(axes, x, y, map(reduced, rows["formula"]), rows.index + self.first_row)

    def draw_map(self, canvas: Canvas, axes: Axes, column: str, label: str, **scale: Any) -> None:
        """Colour the plane of two variables, and name the compounds at its corners."""
        from lithoml.report.style import short

        first = self.choice == self.choice[0]
        (x, y), rows, places = self.variables.columns, self.rows[first], self.variables[first]
        grid = places.assign(value=rows[column]).pivot(index=y, columns=x, values="value")
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, rasterized=True, **scale)
        canvas.colorbar(mesh, ax=axes, label=label)
        axes.set(xlabel=x, ylabel=y, facecolor="#EEF1F4")
        for across, up in ((0, 0), (1, 0), (0, 1), (1, 1)):
            at = (places[x] == grid.columns[-across]) & (places[y] == grid.index[-up])
            for formula in rows["formula"][at]:
                axes.text(
                    0.02 + 0.96 * across,
                    0.02 + 0.96 * up,
                    short(formula_text(formula), 20),
                    transform=axes.transAxes,
                    ha=("left", "right")[across],
                    va=("bottom", "top")[up],
                    size=7,
                    bbox={"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1},
                )
        self.name_points(canvas, axes, places[x], places[y], rows)


def series_of(sweeps: Sequence[Sweep], table: pd.DataFrame, score: str) -> list[Series]:
    """Return the templates of one or two variables that have something to show."""
    found = []
    for number, sweep in enumerate(sweeps[:MOST_SWEEPS], start=1):
        rows = table.iloc[sweep.rows.start : sweep.rows.stop].reset_index(drop=True)
        if sweep.variables.shape[1] in (1, 2) and rows[score].count() > 1:
            details = rows, sweep.variables, sweep.series, sweep.rows.start
            found.append(Series(sweep.template, f"_{number}", *details))
    return found


def outside(series: Sequence[Series], table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that no series shows, with their places in the table as the index."""
    drawn = [row + each.first_row for each in series if not each.remark for row in each.rows.index]
    return table.reset_index(drop=True).drop(drawn)


def mark_flagged(axes: Axes, x: pd.Series, y: pd.Series, flagged: pd.Series, colour: str) -> None:
    """Put open symbols on a curve where its rows are flagged."""
    if flagged.any():
        label = None if "flagged" in axes.get_legend_handles_labels()[1] else "flagged"
        axes.plot(x[flagged], y[flagged], "o", ms=3, mfc="white", mew=0.7, c=colour, label=label)
