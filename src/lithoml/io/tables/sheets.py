"""Read a source, and choose the sheet and orientation that fit the job."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from lithoml.errors import InputError
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.tables.excerpts import without_excerpts
from lithoml.io.tables.files.grid import HEAD_ROWS, FrameGrid, Grid
from lithoml.io.tables.files.sources import open_grids
from lithoml.io.tables.guesses import Weight, doubt
from lithoml.io.tables.layout.body import NoTableError
from lithoml.io.tables.layout.header_row import count_analytes
from lithoml.io.tables.layout.long_tables import PivotedGrid, find_long_layout
from lithoml.io.tables.layout.orientation import has_samples_in_columns
from lithoml.io.tables.reader import read_grid
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.meanings import Role
from lithoml.wording import counted, listing

Source: TypeAlias = str | Path | pd.DataFrame
Fits = Callable[[Table], bool]
_MOST_HEADERS = 3
_OWN_TABLE = 10
"""The first sheet of so many samples is the main one, unless another confirms ten times more."""


def read_table(
    source: Source,
    options: ReadOptions = DEFAULT_READING,
    *,
    fits: Fits | None = None,
) -> Table:
    """Read a table of analyses, formulas or other data as it comes.

    Titles, unit rows, footnotes and statistics are told from the samples, and each column is given
    a meaning and a unit. A DataFrame is read literally: it keeps its index, rows and dtypes.

    Parameters
    ----------
    source : path or DataFrame
        A csv, tsv, txt, xlsx, xls or ods file.
    options : ReadOptions, optional
        Overrides for the reader's guesses.
    fits : callable, optional
        Says whether a sheet suits the job. If several do and they differ, `InputError` lists them;
        if none does, the largest is returned, so that the caller can name what it lacks. Without
        it, the sheet whose chemistry confirms most is read, and a note lists the others.

    Returns
    -------
    Table
        With `frame` (the input's own columns), `ids`, `columns`, `notes`, `confirmed` and
        `analyte(name)`.

    Examples
    --------
    >>> frame = pd.DataFrame({"Sample": ["A", "B"], "SIO2(WT%)": [50.1, 61.0], "Ni": ["<5", 12]})
    >>> table = read_table(frame)
    >>> table.ids, table.analyte("Ni").below.tolist()
    (['A', 'B'], [True, False])
    """
    if not isinstance(options, ReadOptions):
        raise InputError(f"Give the reader's options as ReadOptions(...), not as {options!r}.")
    if isinstance(source, pd.DataFrame):
        table = _read_sheet(FrameGrid(source), options, None, fits)
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            table = _choose(*_read_sheets(open_grids(path, options), options, path, fits), fits)
        except InputError as error:
            raise InputError(f"{path.name or path}: {error}", error.option) from error
    else:
        raise InputError(f"A table is a path or a DataFrame, not a {type(source).__name__}.")
    table.notes[:0] = [str(guess) for guess in table.guesses if guess.weight is Weight.DOUBT]
    return table


def with_labels(table: Table, name: str, source: Source, options: ReadOptions) -> Table:
    """Read `table` again with one column as text, so that the labels 1.1 and 1.10 stay apart."""
    read_as = {**options.read_as, name: "text"}
    again = read_table(source, replace(options, sheet=table.sheet, read_as=read_as))
    again.notes = table.notes
    return again


def _read_sheet(grid: Grid, options: ReadOptions, path: Path | None, fits: Fits | None) -> Table:
    if options.samples_in:
        return read_grid(grid, options, path, transposed=options.samples_in == "columns")
    if long := find_long_layout(grid.head):
        pivoted = PivotedGrid(grid, long, options.rows("skip_rows"))
        table = read_grid(pivoted, replace(options, header_row=None), path, transposed=False)
    elif grid.head and has_samples_in_columns(grid.head):
        table = read_grid(grid, options, path, transposed=True)
    else:
        return _best_supported(grid, options, path)
    if fits and not fits(table):
        # A column of oxides may be a list of compounds after all.
        upright = read_grid(grid, options, path, transposed=False)
        return upright if fits(upright) else table
    return table


def _best_supported(grid: Grid, options: ReadOptions, path: Path | None) -> Table:
    """If nothing supports the likeliest reading of a file, take another that is confirmed."""
    readings = [read_grid(grid, options, path, transposed=False)]
    if path and options.header_row is None and not readings[0].support:
        rows = [number for number, row in enumerate(grid.head, 1) if count_analytes(row) > 1]
        above = (row for row in rows if row < readings[0].source_rows[0])
        others = [(row, False) for row in above if row != readings[0].layout.header_row]
        is_listed = any(count_analytes(list(cells)) > 1 for cells in zip(*grid.head, strict=True))
        turned = [(None, True)] if len(grid.head) < HEAD_ROWS and is_listed else []
        for row, transposed in [*others[:_MOST_HEADERS], *turned]:
            with suppress(InputError):
                readings.append(read_grid(grid, replace(options, header_row=row), path, transposed))
    return max(readings, key=lambda table: table.confirmed * table.support)


def _read_sheets(
    grids: Iterable[Grid], options: ReadOptions, path: Path, fits: Fits | None
) -> tuple[list[Table], list[InputError]]:
    tables, faults = [], []
    empty = NoTableError("There is no table: the cells are empty.")
    for grid in grids:
        try:
            tables.append(_read_sheet(grid, options, path, fits))
        except NoTableError as error:
            empty = error if any(map(any, grid.head)) else empty
        except InputError as error:
            where = f"Sheet {grid.sheet!r}: " if grid.sheet else ""
            faults.append(InputError(f"{where}{error}", error.option))
    if not tables:
        raise faults[0] if faults else empty
    return tables, faults


def _choose(tables: list[Table], faults: list[InputError], fits: Fits | None) -> Table:
    fitting = [table for table in tables if fits(table)] if fits else _with_analyses(tables)
    if not fitting and faults:
        raise faults[0]
    rivals = without_excerpts([table for table in fitting if table.support] or fitting) or [
        max(tables, key=_size)
    ]
    if fits and len(rivals) > 1:
        raise InputError(
            f"Several sheets fit, and they differ: {_describe(rivals)}. Choose one with `sheet=`.",
            option="sheet",
        )
    best = max(rivals, key=lambda table: table.support)
    substantial = (x for x in rivals if len(x) >= _OWN_TABLE and 10 * x.support >= best.support)
    chosen = next(substantial, best)
    larger = max(tables, key=_numbers)
    if not fits and _numbers(larger) > 2 * _numbers(chosen):
        what = f"the sheet {chosen.sheet!r} was read, but {larger.sheet!r} holds more numbers"
        chosen.guesses.append(doubt(what, "sheet="))
    if others := [table for table in fitting or tables if table is not chosen]:
        chosen.notes.insert(1, f"Other sheets, for `sheet=`: {_describe(others)}.")
    chosen.notes.extend(f"Not read. {fault}" for fault in faults[:3])
    return chosen


def _describe(tables: list[Table]) -> str:
    return listing((f"{t.sheet!r} ({counted(len(t), 'row')})" for t in tables), most=20)


def _analyte_count(table: Table) -> int:
    return sum(column.role is Role.ANALYTE for column in table.columns)


def _with_analyses(tables: list[Table]) -> list[Table]:
    least = min(3, max(map(_analyte_count, tables)))
    return [table for table in tables if _analyte_count(table) >= max(least, 1)]


def _numbers(table: Table) -> int:
    return len(table) * sum(column.is_numeric for column in table.columns)


def _size(table: Table) -> tuple[int, int]:
    return _analyte_count(table), len(table) * len(table.columns) + 10 * _numbers(table)
