"""The trade-off front, and the periodic table as a heat map."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.report.columns import Column, formula_text, reduced
from lithoml.report.result import Figure
from lithoml.screening.criteria import EXPECTED_TC
from lithoml.screening.tally import Tally
from lithoml.screening.trade_off import TradeOff

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_NAMED = 8
_PERIOD_ENDS = (0, 2, 10, 18, 36, 54, 86, 118)


def screen_figures(
    tally: Tally, ranked: pd.DataFrame, front: pd.DataFrame, column: Callable[[str], Column]
) -> list[Figure]:
    """The figures of a screen; none if nothing was scored."""
    figures, trade_off, elements, criteria = [], tally.trade_off, tally.elements(), tally.criteria
    if ranked[list(trade_off[:2])].notna().all(axis=1).any():
        among = "among the best" if criteria.lazy else "that passed"
        caption = (
            f"The shortlist (n = {len(ranked):,}) and the trade-off front: no sound composition "
            f"{among} beats one on the front in both measures."
        )
        draw = partial(
            _draw_front, trade_off, front, ranked, [column(x).label for x in trade_off[:2]]
        )
        figures.append(Figure("front", caption, draw, (5.2, 4.0)))
    ranked_by = criteria.ranked.label
    if criteria.rank_by.startswith("Tc"):
        ranked_by = EXPECTED_TC.label
    statistics = ("best",) if criteria.spares_rows else ("best", "mean")
    among = "could reach the top" if criteria.spares_rows else "passed"
    for statistic in statistics if len(elements) else ():
        label = f"{ranked_by}, {statistic}"
        caption = (
            f"The {statistic} value among the compositions that {among} and hold each element."
        )
        values = elements.set_index("element")[statistic]
        draw = partial(_draw_periodic_table, values, label, criteria.ranked.low_is_best)
        figures.append(Figure(f"elements_{statistic}", caption, draw, (7.2, 3.6)))
    return figures


def _draw_front(
    trade_off: TradeOff,
    front: pd.DataFrame,
    ranked: pd.DataFrame,
    labels: list[str],
    canvas: Canvas,
) -> None:
    from lithoml.report.style import GREY, PALETTE, dots, label_points, short

    axes, both = canvas.subplots(), [trade_off.across, trade_off.up]
    rows = ranked.dropna(subset=both)
    (x, y), known = rows[both].to_numpy().T, rows["known"].fillna(False).to_numpy(bool)
    doubtful, look = rows["doubtful"].to_numpy(), dots(len(rows))
    kinds: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        "flagged": (doubtful, {"facecolors": "none", "edgecolors": GREY, "linewidths": 0.5}),
        "candidate": (~doubtful & ~known, {"color": PALETTE[0]}),
        "known": (~doubtful & known, {"color": PALETTE[1], "marker": "D"}),
    }
    for name, (some, style) in kinds.items():
        if some.any():
            axes.scatter(x[some], y[some], label=f"{name} ({some.sum():,})", **look | style)
    ends = front[both].to_numpy().T
    if len(front):
        axes.plot(*ends, ".-", c="#222222", lw=0.7, ms=4, drawstyle="steps-post", label="front")
    axes.margins(0.12)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    canvas.legend(loc="outside upper center", ncols=4, columnspacing=0.8, handletextpad=0.2)
    canvas.name_points(axes, x, y, map(reduced, rows["formula"]), rows.index)
    named = (
        pd.concat([front, rows[~doubtful].head(_NAMED)]).drop_duplicates("formula").head(2 * _NAMED)
    )
    across, up = named[both].to_numpy().T
    label_points(axes, across, up, (short(formula_text(x)) for x in named["formula"]))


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
