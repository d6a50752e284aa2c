"""Showing results, notes and progress in a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from lithoml.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from lithoml.report.result import Result

WHOLE_TABLE_ROWS, SHORT_TABLE_ROWS, CELL_LENGTH = 60, 12, 70
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str, *, err: bool = False) -> None:
    """Print a line. Control characters from a user's file cannot steer the terminal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(_CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding), err=err)


def tell(text: str) -> None:
    """Print a note to stderr."""
    say(text, err=True)


def show(result: Result, with_table: bool) -> None:
    """Print a result's notes to stderr, and its tables and summary to stdout."""
    for note in result.notes:
        tell(f"Note: {note}")
    if with_table:
        show_table(result.brief)
        for title, table in result.tables.items():
            say(f"{title}:")
            show_table(table)
    for line in result.summary:
        say(line)
    for code, rows, meaning in result.flag_counts():
        say(f"Flag {code} ({rows:,} {'row' if rows == 1 else 'rows'}): {meaning}")


def show_table(table: pd.DataFrame) -> None:
    """Print a table in aligned columns, or the start of a long one."""
    from lithoml.report.cells import numeric_columns, text_rows

    shown = table if len(table) <= WHOLE_TABLE_ROWS else table.head(SHORT_TABLE_ROWS)
    rows = [[_one_line(str(cell)) for cell in row] for row in (table.columns, *text_rows(shown))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    sides = [">" if numeric else "<" for numeric in numeric_columns(table)]
    for row in rows:
        cells = (f"{c:{side}{width}}" for c, side, width in zip(row, sides, widths, strict=True))
        say("  ".join(cells).rstrip())
    if len(shown) < len(table):
        say(f"... and {len(table) - len(shown):,} more rows; -o FILE writes them all.")
    say("")


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= CELL_LENGTH else f"{text[: CELL_LENGTH - 3]}..."


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws bars on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        tasks = {}

        def advance(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(escape(task))
            bars.update(tasks[task], completed=done, total=total)

        yield advance
