"""Figures of a template's results: curves along one variable, and maps over two."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from lithoml.report.columns import Column, formula_text, interval_of, reduced
from lithoml.report.figure import Figure
from lithoml.report.flags import doubted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CURVES, MOST_SWEEPS = 6, 8


class Series(NamedTuple):
    """The rows of one template, indexed by their places in the table, and the columns to draw."""

    name: str
    template: str
    rows: pd.DataFrame
    variables: pd.DataFrame
    choice: np.ndarray
    columns: Sequence[Column]
    flagged: pd.Series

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

    def figure(self) -> Figure:
        """Return curves along one variable, or maps over two."""
        caption = f"{' and '.join(x.label for x in self.columns)} across the template.{self.remark}"
        if self.variables.shape[1] == 1:
            return Figure(f"series{self.name}", caption, self._draw_curves, (4.8, 4.2))
        return Figure(f"map{self.name}", caption, self._draw_maps, (3.7 * len(self.columns), 3.3))

    def _draw_curves(self, canvas: Canvas) -> None:
        from lithoml.report.style import INK, PALETTE, legend_entry, short

        panels, key = canvas.subplots(len(self.columns), sharex=True, squeeze=False)[:, 0], []
        for colour, (_, rows) in zip(
            PALETTE[:MOST_CURVES], self.rows.groupby(self.choice), strict=False
        ):
            x, flagged = self.variables.iloc[:, 0][rows.index], self.flagged[rows.index]
            ends = dict.fromkeys(map(formula_text, rows["formula"].iloc[[0, -1]]))
            key.append(legend_entry(short(" to ".join(ends), 44), colour, "_", is_open=True))
            for axes, column in zip(panels, self.columns, strict=True):
                y = rows[column.name]
                axes.plot(x, y, color=colour)
                axes.plot(x[flagged], y[flagged], "o", ms=3, mfc="white", mew=0.7, c=colour)
                if bounds := interval_of(column.name, rows.columns):
                    axes.fill_between(
                        x, *rows[list(bounds)].T.values, color=colour, alpha=0.2, lw=0
                    )
                axes.set_ylabel(column.label)
                canvas.name_points(axes, x, y, map(reduced, rows["formula"]), rows.index)
        if self.flagged.any():
            key.append(legend_entry("flagged", INK, is_open=True))
        panels[0].set_title(self.title)
        panels[-1].set_xlabel(self.variables.columns[0])
        canvas.legend(handles=key, loc="outside lower center", ncols=2, fontsize=7.5)

    def _draw_maps(self, canvas: Canvas) -> None:
        panels = canvas.subplots(1, len(self.columns), squeeze=False)[0]
        for axes, column in zip(panels, self.columns, strict=True):
            self._draw_map(canvas, axes, column)
        canvas.suptitle(self.title)

    def _draw_map(self, canvas: Canvas, axes: Axes, column: Column) -> None:
        """Colour the plane of two variables, and name the compounds at its corners."""
        from lithoml.report.style import short

        first = self.choice == self.choice[0]
        (x, y), rows, places = self.variables.columns, self.rows[first], self.variables[first]
        grid = places.assign(value=rows[column.name]).pivot(index=y, columns=x, values="value")
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, rasterized=True)
        canvas.colorbar(mesh, ax=axes, label=column.label)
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
        canvas.name_points(axes, places[x], places[y], map(reduced, rows["formula"]), rows.index)


def series_of(
    sweeps: Sequence[Sweep],
    table: pd.DataFrame,
    columns: Sequence[Column],
    meanings: Mapping[str, str],
) -> list[Series]:
    """Return the templates of one or two variables that have something to show."""
    found = []
    for number, sweep in enumerate(sweeps[:MOST_SWEEPS], start=1):
        rows = table.iloc[sweep.rows.start : sweep.rows.stop]
        filled = [column for column in columns if rows[column.name].count() > 1]
        if sweep.variables.shape[1] in (1, 2) and filled:
            flagged = pd.Series(doubted(rows["flags"], meanings), rows.index)
            details = rows, sweep.variables.set_axis(rows.index), sweep.series, filled, flagged
            found.append(Series(f"_{number}", sweep.template, *details))
    return found
