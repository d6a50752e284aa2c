"""The periodic table as a heat map."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.report.result import Figure
from lithoml.screening.tally import Tally

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_PERIOD_ENDS = (0, 2, 10, 18, 36, 54, 86, 118)


def element_figures(tally: Tally, ranked_by: str) -> list[Figure]:
    """The best and the mean value for each element; none if nothing was scored."""
    figures, criteria = [], tally.criteria
    among = "could reach the top" if criteria.spares_rows else "passed"
    for statistic, values in tally.elements().dropna(axis=1, how="all").items():
        caption = (
            f"The {statistic} value among the compositions that {among} and hold each element."
        )
        label = f"{ranked_by}, {statistic}"
        draw = partial(_draw_periodic_table, values, label, criteria.ranked.low_is_best)
        figures.append(Figure(f"elements_{statistic}", caption, draw, (7.2, 3.6)))
    return figures


def cell_of(symbol: str) -> tuple[int, int]:
    """An element's row and column, from 0, with La to Lu and Ac to Lr in two rows beneath.

    >>> cell_of("He"), cell_of("Al"), cell_of("La"), cell_of("Hf")
    ((0, 17), (2, 12), (8, 2), (5, 3))
    """
    index = INDEX[symbol]
    row = int(np.searchsorted(_PERIOD_ENDS, index, side="right")) - 1
    from_left, from_right = index - _PERIOD_ENDS[row], _PERIOD_ENDS[row + 1] - index
    if from_left < 2 and symbol != "He":
        return row, from_left
    return (row + 3, from_left) if row >= 5 and from_right > 15 else (row, 18 - from_right)


def _draw_periodic_table(values: pd.Series, label: str, low_is_best: bool, canvas: Canvas) -> None:
    """The best are the brightest."""
    axes, middle = canvas.subplots(), (values.min() + values.max()) / 2
    grid = np.full((10, 18), np.nan)
    for symbol in SYMBOLS:
        row, column = cell_of(symbol)
        value = grid[row, column] = values.get(symbol, np.nan)
        is_bright = (value > middle) != low_is_best
        ink = "#9AA3AB" if np.isnan(value) else "black" if is_bright else "white"
        axes.text(column, row, symbol, ha="center", va="center", fontsize=8, color=ink)
    edges = np.arange(19) - 0.5
    colours = "viridis_r" if low_is_best else "viridis"
    cells = axes.pcolormesh(edges, edges[:11], grid, cmap=colours, edgecolors="white", linewidth=1)
    axes.set(aspect="equal", ylim=(9.5, -0.5))
    axes.set_axis_off()
    canvas.colorbar(cells, label=label, shrink=0.7)
