"""The options with which any command's reading of a table can be overridden."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from lithoml.io.read_options import ReadOptions

T = TypeVar("T")

_DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_ROW_SPAN = re.compile(r"(\d{1,7})(?:-(\d{1,7}))?")


def _decimal_mark(_context: click.Context, _option: click.Parameter, typed: str | None) -> Any:
    if typed and typed.lower() not in _DECIMAL_MARKS:
        raise click.BadParameter(f"give point or comma, not {typed!r}.")
    return _DECIMAL_MARKS[typed.lower()] if typed else None


def _rows(_context: click.Context, _option: click.Parameter, typed: str | None) -> frozenset[int]:
    rows: set[int] = set()
    for span in filter(None, (typed or "").replace(" ", "").split(",")):
        if not (match := _ROW_SPAN.fullmatch(span)):
            raise click.BadParameter(f"give row numbers such as 5,20-24, not {span!r}.")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        rows.update(range(first, last + 1))
    return frozenset(rows)


def _meanings(
    _context: click.Context, _option: click.Parameter, typed: tuple[str, ...]
) -> dict[str, str]:
    meanings = {}
    for pair in typed:
        column, _, meaning = (part.strip() for part in pair.rpartition("="))
        if not column or not meaning:
            raise click.BadParameter(f"give COLUMN=MEANING, such as Na20=Na2O, not {pair!r}.")
        meanings[column] = meaning
    return meanings


_OPTIONS = (
    click.option("--sheet", metavar="NAME", help="The sheet to read, by name or number."),
    click.option(
        "--header-row",
        type=click.IntRange(min=0),
        metavar="N",
        help="The row of column names; 0 if there is none.",
    ),
    click.option(
        "--samples-in",
        type=click.Choice(["rows", "columns"], case_sensitive=False),
        help="Whether each sample is a row or a column.",
    ),
    click.option("--id-column", metavar="COLUMN", help="The column that names the samples."),
    click.option(
        "--read-as",
        multiple=True,
        callback=_meanings,
        metavar="COLUMN=MEANING",
        help="What a column holds: Na20=Na2O, Au=ppb, P=number. Repeatable.",
    ),
    click.option("--skip-rows", callback=_rows, metavar="ROWS", help="Leave out rows: 5,20-24."),
    click.option(
        "--keep-rows", callback=_rows, metavar="ROWS", help="Read skipped rows as samples."
    ),
    click.option(
        "--missing", multiple=True, metavar="TEXT", help="Text for 'not measured'. Repeatable."
    ),
    click.option(
        "--keep-negatives", is_flag=True, help="Negative concentrations are not detection limits."
    ),
    click.option(
        "--decimal", callback=_decimal_mark, metavar="[point|comma]", help="The decimal mark."
    ),
    click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
    click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1251."),
)


def reading_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add `--sheet` and the other overrides, and pass them to the command as `reading`."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> T:
        given = {field.name: options.pop(field.name) for field in dataclasses.fields(ReadOptions)}
        return command(*arguments, reading=ReadOptions(**given), **options)

    for option in reversed(_OPTIONS):
        run = option(run)
    return run
