"""Tables as people read them, in every front end. Files and DataFrames are never changed."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd

from lithoml.report.cells import cell_text, decimals_of
from lithoml.report.columns import Column, interval_of, plain_column, reduced
from lithoml.report.flags import doubting

YES_OR_NO = {"true": "yes", "false": "no"}
_NUMBER = re.compile(r"<DL|>UL|[<>≤≥±+-]? ?[\d.,]+(?:e[+-]?\d+)?%?(?: \(.*\))?|")


def ranged(value: float, low: float, high: float) -> str:
    """Write an estimate with its interval, in the digits that the interval's width supports.

    >>> ranged(3.6127, 0.0, 8.53), ranged(1019.4, 950.2, 1088.0), ranged(0.71, -3.12, 4.6)
    ('3.6 (0-8.5)', '1019 (950-1088)', '0.7 (-3.1 to 4.6)')
    """
    if not math.isfinite(value):
        return ""
    if not 0 < high - low < math.inf:
        return cell_text(value, _few_decimals(abs(value)))
    decimals = max(0, 1 - math.floor(math.log10(high - low)))
    middle, start, end = (
        f"{x:.{decimals}f}" if round(x, decimals) else "0" for x in (value, low, high)
    )
    return f"{middle} ({start}{' to ' if start.startswith('-') else '-'}{end})"


def display(
    table: pd.DataFrame,
    columns: Iterable[Column] = (),
    meanings: Mapping[str, str] | None = None,
    shown: Sequence[str] = (),
) -> pd.DataFrame:
    """Return the `shown` columns, or all, as text under their words, less the empty ones.

    An estimate is joined with its interval, a verdict reads yes or no, and only the flags that
    are reasons for doubt are named.

    >>> table = pd.DataFrame({"P_kbar": [3.61], "P_low": [0.0], "P_high": [8.53], "flags": [""]})
    >>> display(table, [Column("P_kbar", "Pressure", "kbar", 2)]).to_dict("list")
    {'Pressure (kbar)': ['3.6 (0-8.5)']}
    """
    declared = {column.name: column for column in columns}
    texts = column_texts(table, declared, meanings or {}, shown or list(table.columns))
    return pd.DataFrame(texts, dtype=object).set_axis(labels_of(texts, declared), axis=1)


def labels_of(names: Collection[str], declared: Mapping[str, Column]) -> list[str]:
    """Return each column's words. One of the user's that reads like the tool's says whose it is."""
    taken = {declared[name].label for name in names if name in declared}
    theirs = {name: plain_column(name).label for name in names if name not in declared}
    theirs |= {name: f"{label}, as given" for name, label in theirs.items() if label in taken}
    return [theirs[name] if name in theirs else declared[name].label for name in names]


def column_texts(
    table: pd.DataFrame,
    declared: Mapping[str, Column],
    meanings: Mapping[str, str],
    shown: Sequence[str],
) -> dict[str, list[str]]:
    """Return the cells of `display`, by the names of their columns."""
    table = table.loc[:, ~table.columns.duplicated()]
    intervals = {name: interval_of(str(name), table.columns) for name in shown}
    bounds = {end for ends in intervals.values() for end in ends or ()}
    texts = {}
    for name in [name for name in shown if name not in bounds]:
        column = declared.get(name)
        if name == "flags":
            cells = [", ".join(doubting(x, meanings)).replace("_", " ") for x in table[name]]
        elif (ends := intervals[name]) and table[name].dtype.kind == "f":
            numbers = table[[name, *ends]].apply(pd.to_numeric, errors="coerce").astype(float)
            cells = [ranged(*row) for row in numbers.to_numpy().tolist()]
        else:
            cells = _cells(table[name], column)
        if name == "formula" and "x" in table:
            cells = list(map(reduced, cells))  # A template writes La2Sr0CuO4.
        if column and column.unless_no in table:
            verdicts = _cells(table[column.unless_no], column)
            cells = ["" if no == "no" else cell for cell, no in zip(cells, verdicts, strict=True)]
        if any(cells):
            texts[name] = cells
    return texts


def has_ranges(texts: pd.DataFrame) -> bool:
    """Whether a table of text holds an estimate with its interval."""
    return any(cell.endswith(")") and is_numbers([cell]) for cell in texts.to_numpy().flat)


def is_numbers(cells: Iterable[str]) -> bool:
    """Whether a column of text holds numbers, and so is aligned to the right."""
    return all(_NUMBER.fullmatch(cell) for cell in cells)


def _cells(values: pd.Series, column: Column | None) -> list[str]:
    decimals = decimals_of(values)
    if decimals and column and column.decimals is not None:
        decimals = min(decimals, _few_decimals(values.abs().max()))
        values = values.round(decimals) + 0.0
    texts = (cell_text(cell, decimals) for cell in values)
    return [YES_OR_NO.get(text, text) if column else text for text in texts]


def _few_decimals(size: float) -> int:
    """The decimals that give a number of this size three digits, or two if it is under 1."""
    if not 0 < size < math.inf:
        return 0
    return max(0, (2 if size >= 1 else 1) - math.floor(math.log10(size)))
