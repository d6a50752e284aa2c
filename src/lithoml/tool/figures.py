"""The figures of every materials tool: curves and maps of templates, and ranked candidates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.columns import Column, formula_text, interval_of
from lithoml.report.figure import Figure
from lithoml.report.flags import doubted
from lithoml.report.marks import Axis, Points, draw_distributions
from lithoml.report.series import series_of

if TYPE_CHECKING:
    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CANDIDATES = 15
_VERDICTS = {True: "yes", False: "no"}


def result_figures(
    table: pd.DataFrame,
    sweeps: Sequence[Sweep],
    plotted: Sequence[Column],
    order: np.ndarray,
    colour: str,
    meanings: Mapping[str, str],
) -> list[Figure]:
    """Draw each template of one or two variables, and the best of the other rows in this `order`.

    A value that holds only for a yes is not drawn beside a no.
    """
    table = table.reset_index(drop=True)
    for column in (each for each in plotted if each.unless_no):
        names = [column.name, *(interval_of(column.name, table.columns) or ())]
        table[names] = table[names].where(table[column.unless_no].fillna(True), axis=0)
    plotted = [column for column in plotted if table[column.name].count()]
    if not plotted:
        return []
    series = series_of(sweeps, table, plotted, meanings)
    drawn = [row for each in series if not each.remark for row in each.rows.index]
    rows = order[table[plotted[0].name].notna().to_numpy()[order] & ~np.isin(order, drawn)]
    figures = [each.figure() for each in series]
    if len(best := rows[:MOST_CANDIDATES]):
        draw = partial(_draw_candidates, table, plotted[0], colour, best, meanings)
        caption = f"{plotted[0].label} of the leading {len(best)}. Open symbols are flagged rows."
        figures.append(Figure("candidates", caption, draw, (5.2, 1.6 + 0.2 * len(best))))
    return figures


def numbers(table: pd.DataFrame, column: Column) -> Axis:
    """Return a column to draw, with its interval if it has one."""
    ends = interval_of(column.name, table.columns)
    bounds = table[list(ends)].to_numpy(float).T if ends else None
    return Axis(column.name, column.label, table[column.name].to_numpy(float), bounds)


def _draw_candidates(
    table: pd.DataFrame,
    column: Column,
    colour: str,
    rows: np.ndarray,
    meanings: Mapping[str, str],
    canvas: Canvas,
) -> None:
    from lithoml.report.style import short

    names = np.full(len(table), "", dtype=object)
    names[rows] = [short(formula_text(x), 32) for x in table["formula"].iloc[rows]]
    hue = None
    if colour:
        cells = (
            table[colour]
            .astype(object)
            .map(lambda x: "undecided" if pd.isna(x) else _VERDICTS.get(x, x))
        )
        hue = Axis(colour, colour.capitalize(), cells.to_numpy(object))
    x, y = numbers(table, column), Axis("formula", "", names)
    points = Points(x, y, hue, None, doubted(table["flags"], meanings), names, rows)
    draw_distributions(points, canvas).set_yticklabels(points.categories(y))
