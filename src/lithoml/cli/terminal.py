"""Showing results, notes and progress in a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lithoml.cli.groups import is_verbose
from lithoml.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from lithoml.report.result import Result

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str, *, err: bool = False) -> None:
    """Print a line. Control characters from a user's file cannot steer the terminal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(_CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding), err=err)


def tell(text: str) -> None:
    """Print a note to stderr."""
    say(text, err=True)


def show(result: Result, written: Sequence[Path] = ()) -> None:
    """Print a result at a glance or, with `--verbose`, in full and with its notes on stderr."""
    from lithoml.report.text import MOST_LINES, at_a_glance, in_full

    if is_verbose():
        for note in result.notes:
            tell(f"Note: {note}")
        say("\n".join(in_full(result)))
    else:
        footer = "--verbose shows the rest" + ("." if written else "; -o and --report save it.")
        say("\n".join(at_a_glance(result, footer, MOST_LINES - len(written))))
    for path in written:
        tell(f"Wrote {path}")


def show_table(table: pd.DataFrame) -> None:
    """Print a whole table in aligned columns."""
    from lithoml.report.display import display
    from lithoml.report.text import table_lines

    say("\n".join(table_lines(display(table), len(table))))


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
