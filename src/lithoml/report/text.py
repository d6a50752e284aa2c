"""A result as plain text, for a terminal or a Python prompt."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from lithoml.io.tables.wording import counted, shortened
from lithoml.report.display import is_numbers

if TYPE_CHECKING:
    from lithoml.report.result import Result

WIDTH = 100
MOST_LINES = 25
MOST_WORDS = 240
_LEAST_ROWS = 3
_CELL_LENGTHS = (70, 40, 28)
"""Cells of text are cut to the first of these that lets the table fit."""
_LONG_HEADER = 9
_VERBOSE_ROWS = 200


def at_a_glance(result: Result, footer: str = "", room: int = MOST_LINES) -> list[str]:
    """Return the answer, as much of its table as one screen has room for, and the caveats."""
    source = f": {result.inputs[0].name}" if result.inputs else ""
    title = result.title + ("" if source[2:] in result.title else source)
    head = [shortened(title, WIDTH), "", *_wrapped(result.headline), ""]
    caveats = [line for text in result.caveats for line in _wrapped(text, "! ")]
    total = len(result.table if result.key_table is None else result.key_table)
    for rows in range(MOST_LINES, _LEAST_ROWS - 1, -1):
        table = result.readable(result.key_table, rows)
        has_ranges = table.map(lambda cell: cell.endswith(")") and is_numbers([cell])).any(
            axis=None
        )
        ending = f"{result.ranges} {footer}" if has_ranges else footer
        lines = [*head, *table_lines(table, total, WIDTH), *caveats, *_wrapped(ending)]
        if len(lines) <= room and len(" ".join(lines).split()) <= MOST_WORDS:
            break
    return lines


def in_full(result: Result) -> Iterator[str]:
    """Yield all that a result holds but its notes: findings, tables, flags and methods."""
    yield from (result.title, "", result.headline, *result.details, "")
    for title, table in {"": result.key_table, "Results": None, **result.tables}.items():
        if title or table is not None:
            total = len(result.table if table is None else table)
            yield from [f"{title}:"] if title else []
            yield from table_lines(result.readable(table, _VERBOSE_ROWS), total, None)
    for code, rows, meaning in result.flag_counts():
        yield f"Flag {code} ({counted(rows, 'row')}): {meaning}"
    if result.methods:
        yield from ("", f"Methods: {result.methods}", *result.citations)


def _wrapped(text: str, mark: str = "") -> list[str]:
    indent = " " * len(mark)
    return textwrap.wrap(mark + text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def table_lines(table: pd.DataFrame, total: int, width: int | None) -> list[str]:
    """Align a table of text. To fit a width, long cells are cut, and then the last columns go."""
    if table.empty:
        return []
    for length in _CELL_LENGTHS if width else [1000]:
        columns = [_aligned(str(name), list(cells), length) for name, cells in table.items()]
        if not width or _width(columns) <= width:
            break
    while width and len(columns) > 1 and _width(columns) > width:
        columns.pop()
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if total > len(table):
        lines.append(f"... and {counted(total - len(table), 'more row')}")
    return [*filter(None, lines), ""]


def _aligned(header: str, cells: list[str], length: int) -> list[str]:
    """One column, under a header that takes two lines if it is long and the cells are not."""
    cells = [shortened(cell, length) for cell in cells]
    header = shortened(header, 2 * length)
    least = max(_LONG_HEADER, *map(len, cells))
    wraps = (textwrap.wrap(header, n, break_long_words=False) for n in range(least, least + 2000))
    lines = ["", "", *next(lines for lines in wraps if len(lines) <= 2)][-2:]
    width = max(map(len, [*lines, *cells]))
    side = ">" if is_numbers(cells) else "<"
    return [f"{cell:{side}{width}}" for cell in (*lines, *cells)]


def _width(columns: list[list[str]]) -> int:
    return sum(len(column[0]) + 2 for column in columns) - 2
