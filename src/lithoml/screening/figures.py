"""The trade-off front, and the periodic table as a heat map."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.report.result import Figure
from lithoml.screening.tally import Tally, TradeOff

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_PERIOD_ENDS = (0, 2, 10, 18, 36, 54, 86, 118)


def screen_figures(tally: Tally, best: pd.DataFrame) -> list[Figure]:
    """The figures of a screen; none if nothing was scored."""
    figures, trade_off, elements = [], tally.trade_off, tally.elements()
    if len(tally.front):
        caption = (
            f"The trade-off front: no composition that passed beats one of these in both "
            f"{trade_off.across} and {trade_off.up}. Behind it are the best {len(best):,} by "
            f"{tally.rank_by}."
        )
        figures.append(Figure("front", caption, partial(_draw_front, trade_off, tally.front, best)))
    if len(elements):
        for statistic in ("best", "mean"):
            label = f"{statistic} {tally.rank_by}"
            caption = f"The {label} of the compositions that passed and hold each element."
            draw = partial(_draw_periodic_table, elements.set_index("element")[statistic], label)
            figures.append(Figure(f"elements_{statistic}", caption, draw, (7.5, 4.0)))
    return figures


def _draw_front(
    trade_off: TradeOff, front: pd.DataFrame, best: pd.DataFrame, canvas: Canvas
) -> None:
    from lithoml.report.style import GREY, PALETTE, dots, short

    axes, both = canvas.subplots(), [trade_off.across, trade_off.up]
    rows = pd.concat([front, best]).dropna(subset=both)
    x, y = rows[both].to_numpy().T
    axes.scatter(x, y, color=GREY, label="best candidates", **dots(len(rows)))
    ends = front[both].to_numpy().T
    axes.plot(*ends, "o", linestyle="-", drawstyle="steps-post", markersize=5, label="front")
    if (known := rows["known"].fillna(False).to_numpy(bool)).any():
        axes.scatter(x[known], y[known], 12, PALETTE[1], marker="D", label="known", zorder=3)
    for row in _spread_out(ends.T / np.maximum([np.ptp(x), np.ptp(y)], 1e-9)):
        name, lift = short(front["formula"].iloc[row]), 4 if trade_off.sign > 0 else -10
        axes.annotate(name, ends[:, row], (4, lift), textcoords="offset points", fontsize=7.5)
    axes.margins(0.08)
    axes.set(xlabel=trade_off.across, ylabel=trade_off.up)
    canvas.legend(loc="outside upper center", ncols=3)
    canvas.name_points(axes, x, y, rows["formula"])


def _spread_out(points: np.ndarray) -> list[int]:
    """The first points, given as shares of the plot, that have room for a label each."""
    chosen: list[int] = []
    for row, point in enumerate(points):
        if (abs(points[chosen] - point) > (0.3, 0.06)).any(axis=1).all():
            chosen.append(row)
    return chosen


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


def _draw_periodic_table(values: pd.Series, label: str, canvas: Canvas) -> None:
    axes, middle = canvas.subplots(), (values.min() + values.max()) / 2
    grid = np.full((10, 18), np.nan)
    for symbol in SYMBOLS:
        row, column = cell_of(symbol)
        value = grid[row, column] = values.get(symbol, np.nan)
        ink = "#9AA3AB" if np.isnan(value) else "black" if value > middle else "white"
        axes.text(column, row, symbol, ha="center", va="center", fontsize=8, color=ink)
    edges = np.arange(19) - 0.5
    cells = axes.pcolormesh(edges, edges[:11], grid, edgecolors="white", linewidth=1)
    axes.set(aspect="equal", ylim=(9.5, -0.5))
    axes.set_axis_off()
    canvas.colorbar(cells, label=label, shrink=0.7)
