"""A result as plain text, for a terminal or a Python prompt."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd

from lithoml.report.display import has_ranges, is_numbers
from lithoml.report.findings import Findings
from lithoml.wording import counted, shortened

WIDTH = 100
MOST_LINES = 25
MOST_WORDS = 240
_LEAST_ROWS = 3
_CELL_LENGTHS = (70, 40, 28)
"""Cells of text are cut to the first of these that lets the table fit."""
_LONG_HEADER = 8
_VERBOSE_ROWS = 300


def at_a_glance(result: Findings, footer: str = "", room: int = MOST_LINES) -> list[str]:
    """Return the answer, as much of its table as one screen has room for, and the caveats."""
    source = f": {result.inputs[0].name}" if result.inputs else ""
    title = result.title + ("" if source[2:] in result.title else source)
    head = [shortened(title, WIDTH), "", *_wrapped(result.headline), ""]
    caveats = [line for text in result.caveats for line in _wrapped(text, "! ")]
    total = len(result.table if result.key_table is None else result.key_table)
    for rows in range(MOST_LINES, _LEAST_ROWS - 1, -1):
        table = fitted(result.readable(result.key_table, rows), WIDTH)
        ending = f"{result.ranges} {footer}" if has_ranges(table) else footer
        lines = [*head, *table_lines(table, total), *caveats, *_wrapped(ending)]
        if len(lines) <= room and len(" ".join(lines).split()) <= MOST_WORDS:
            break
    return lines


def in_full(result: Findings) -> Iterator[str]:
    """Yield all that a result holds but its notes: findings, tables, flags and methods."""
    yield from (result.title, "", result.headline, *result.details, *result.doubts, "")
    for title, table in {"": result.key_table, "Results": None, **result.tables}.items():
        if title or table is not None:
            total = len(result.table if table is None else table)
            yield from [f"{title}:"] if title else []
            yield from table_lines(result.readable(table, _VERBOSE_ROWS), total)
    for code, rows, meaning in result.flag_counts():
        yield f"Flag {code} ({counted(rows, 'row')}): {meaning}"
    if result.methods:
        yield from ("", f"Methods: {result.methods}", *result.citations)


def _wrapped(text: str, mark: str = "") -> list[str]:
    indent = " " * len(mark)
    return textwrap.wrap(mark + text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def fitted(table: pd.DataFrame, width: int) -> pd.DataFrame:
    """Make a table of text fit so many letters: long cells are cut, then the last columns go."""
    for length in _CELL_LENGTHS:
        cut = table.map(lambda cell, length=length: shortened(cell, length))
        ends = np.cumsum([len(_aligned(name, cells)[0]) + 2 for name, cells in cut.items()])
        if (ends <= width + 2).all():
            break
    return cut.iloc[:, : max(1, (ends <= width + 2).sum())]


def table_lines(table: pd.DataFrame, total: int) -> list[str]:
    """Align the first rows, as text, of a table of `total` rows."""
    columns = [_aligned(name, cells) for name, cells in table.items()]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if total > len(table):
        lines.append(f"... and {counted(total - len(table), 'more row')}")
    return [*filter(None, lines), ""] if columns else []


def _aligned(header: str, column: pd.Series) -> list[str]:
    """One column, under a header that takes two lines if it is long and the cells are not."""
    cells = [" ".join(cell.split()) for cell in column]
    header = shortened(header, _CELL_LENGTHS[0])
    least = max(_LONG_HEADER, *map(len, cells))
    wraps = (textwrap.wrap(header, n, break_long_words=False) for n in count(least))
    lines = ["", "", *next(lines for lines in wraps if len(lines) <= 2)][-2:]
    width = max(map(len, [*lines, *cells]))
    side = ">" if is_numbers(cells) else "<"
    return [f"{cell:{side}{width}}" for cell in (*lines, *cells)]
