"""From one grid to a `Table`: the steps of reading, in order."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.columns.blocks import apply_headings, number_blocks
from lithoml.io.tables.columns.column import Role
from lithoml.io.tables.columns.fields import Field
from lithoml.io.tables.columns.look_alikes import resolve_look_alikes
from lithoml.io.tables.columns.roles import guess_role, make_fields, mark_id
from lithoml.io.tables.columns.units import settle_units
from lithoml.io.tables.files.grid import Cell, Grid, cell_text
from lithoml.io.tables.files.spans import uncovered
from lithoml.io.tables.layout.body import Body, NoTableError, read_body
from lithoml.io.tables.layout.header_row import find_header_row
from lithoml.io.tables.layout.orientation import TurnedGrid
from lithoml.io.tables.notes import reading_notes
from lithoml.io.tables.rows.sample_rows import find_other_rows
from lithoml.io.tables.table import Layout, Skipped, Table
from lithoml.io.tables.wording import shortened
from lithoml.io.tables.words.column_values import Mask


def read_grid(grid: Grid, options: ReadOptions, path: Path | None, transposed: bool) -> Table:
    """Read the table in a grid, whose samples stand in rows or, if `transposed`, in columns."""
    if transposed:
        grid = TurnedGrid(grid)
    header = _header_index(grid, options)
    texts = [name for name, meaning in options.read_as.items() if meaning.casefold() == "text"]
    body = read_body(grid, header, [*texts, *filter(None, [options.id_column])])
    fields = make_fields(body, options)

    positions = grid.positions(body.rows)
    is_sample, reasons = _choose_rows(fields, positions, options)
    if header is not None:
        grid.check_rows({header, *body.further_headers}, body.rows[is_sample])
    skipped = _skipped_around(grid, header, body) + [
        Skipped(int(positions[index]), reason, _start_of([field.cells[index] for field in fields]))
        for index, reason in reasons.items()
    ]
    if not is_sample.all():
        fields = [field.at(is_sample) for field in fields]
    if grid.sheet is not None:
        fields = [replace(field, cells=uncovered(field.cells, transposed)) for field in fields]

    _settle_meanings(fields, options.id_column)
    empty = [field.label.text for field in fields if not _is_kept(field, transposed)]
    fields = [field for field in fields if _is_kept(field, transposed)]
    header_row = None if header is None else int(grid.positions(header))
    layout = Layout(path, grid.sheet, header_row, transposed, sorted(skipped, key=lambda s: s.row))
    table = Table(fields, positions[is_sample], layout, options.keep_negatives)
    table.notes.extend(reading_notes(table, fields, list(filter(None, empty))))
    return table


def _header_index(grid: Grid, options: ReadOptions) -> int | None:
    if options.header_row is not None:
        return options.header_row - int(grid.positions(0)) if options.header_row > 0 else None
    if grid.names_on_top:
        return 0
    if not any(map(any, grid.head)):
        raise NoTableError("There is no table: the cells are empty.")
    return find_header_row(grid.head)


def _choose_rows(
    fields: list[Field], positions: NDArray[np.intp], options: ReadOptions
) -> tuple[Mask, dict[int, str]]:
    def indexes(rows: Collection[int]) -> list[int]:
        return np.flatnonzero(np.isin(positions, list(rows))).tolist()

    blank, reasons = find_other_rows(fields)
    reasons.update(dict.fromkeys(indexes(options.skip_rows), "as asked"))
    for index in indexes(options.keep_rows):
        reasons.pop(index, None)
    is_sample = ~blank
    is_sample[list(reasons)] = False
    if not is_sample.any():
        raise NoTableError("The table has a header but no rows of data.")
    return is_sample, reasons


def _skipped_around(grid: Grid, header: int | None, body: Body) -> list[Skipped]:
    """The rows above the data, and what is not read of further tables stacked below."""
    further = grid.positions(body.further_headers).tolist()
    skipped = [Skipped(row, "further headers", "") for row in further]
    restated = grid.positions(body.restated).tolist()
    skipped += [Skipped(row, "the same samples in other terms", "") for row in restated]
    for index, row in enumerate(grid.head[: body.rows[0]]):
        if header is not None and index != header and any(row):
            reason = "above the header" if index < header else "units or methods"
            skipped.append(Skipped(int(grid.positions(index)), reason, _start_of(row)))
    return skipped


def _start_of(row: Sequence[Cell]) -> str:
    return shortened(", ".join(filter(None, map(cell_text, row[:50]))), 60)


def _settle_meanings(fields: list[Field], id_column: str | None) -> None:
    """With only samples left, decide what each column is."""
    for field in fields:
        if not field.settled:
            guess_role(field, only_samples=True)
    mark_id(fields, id_column)
    apply_headings(fields)
    resolve_look_alikes(fields)
    number_blocks(fields)
    settle_units(fields)


def _is_kept(field: Field, transposed: bool) -> bool:
    """The empty rows of a transposed table are its titles, headings and footnotes."""
    is_named = field.column.role is Role.ANALYTE if transposed else field.label.text
    return bool(is_named or field.filled.any())
