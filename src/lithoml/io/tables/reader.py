"""From one grid to a `Table`: the steps of reading, in order."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.checks.confirmation import confirm
from lithoml.io.tables.columns.blocks import apply_headings, keep_the_totalled_block, number_blocks
from lithoml.io.tables.columns.fields import Field
from lithoml.io.tables.columns.look_alikes import resolve_look_alikes
from lithoml.io.tables.columns.roles import guess_role, make_fields, mark_id
from lithoml.io.tables.columns.units import settle_units
from lithoml.io.tables.columns.vouching import convert_iron_ions, offer_corrections
from lithoml.io.tables.files.grid import FrameGrid, Grid, cell_text
from lithoml.io.tables.files.spans import uncovered
from lithoml.io.tables.guesses import Guess
from lithoml.io.tables.layout.body import Body, NoTableError, read_body
from lithoml.io.tables.layout.header_row import count_analytes, find_header_row
from lithoml.io.tables.layout.orientation import TurnedGrid
from lithoml.io.tables.notes import guesses_of, reading_notes
from lithoml.io.tables.rows.sample_rows import HEADING, NOTE, RESTATED, STATISTIC, find_other_rows
from lithoml.io.tables.table import Layout, Skipped, Table
from lithoml.io.tables.words.cell_values import is_number
from lithoml.io.tables.words.column_values import Mask
from lithoml.io.tables.words.meanings import Role
from lithoml.wording import positions as name_positions
from lithoml.wording import shortened

_ABOVE = "above the header"
_ANOTHER_TABLE = 3


def read_grid(grid: Grid, options: ReadOptions, path: Path | None, transposed: bool) -> Table:
    """Read the table in a grid, whose samples stand in rows or, if `transposed`, in columns."""
    if transposed:
        grid = TurnedGrid(grid)
    header = _header_index(grid, options)
    texts = [name for name, meaning in options.read_as.items() if meaning.casefold() == "text"]
    frame = grid.frame if isinstance(grid, FrameGrid) and header in (0, None) else None
    literal = frame is not None
    body = read_body(
        grid, 0 if literal else header, [*texts, *filter(None, [options.id_column])], literal
    )
    fields = make_fields(body, options)

    positions = grid.positions(body.rows)
    above = [" ".join(row).strip() for row in grid.head[: header or 0] if any(row)]
    blank, reasons = find_other_rows(fields, " ".join(above[-2:]))
    guesses = list(grid.guesses)
    if literal:
        if rows := [int(positions[i]) for i, reason in reasons.items() if reason == STATISTIC]:
            what = f"Kept {name_positions(rows)}, though they look like statistics"
            guesses.append(Guess(what, "a DataFrame is read as it is", "skip_rows="))
        blank, reasons = np.zeros_like(blank), {}
    is_sample = _choose_rows(blank, reasons, positions, options)
    if header is not None:
        grid.check_rows({header, *body.further_headers}, body.rows[is_sample])
    skipped = _skipped_around(grid, header, body) + [
        _skipped(int(positions[index]), reason, [cell_text(field.cells[index]) for field in fields])
        for index, reason in reasons.items()
    ]
    captions = above + [_text_of(fields, i) for i, reason in reasons.items() if reason == NOTE][:50]
    if restated := [index for index, reason in reasons.items() if reason == RESTATED]:
        fields = [f for f in fields if f.filled[is_sample].any() or not f.filled[restated].any()]
    if not is_sample.all():
        frame = None if frame is None else frame[is_sample]
        fields = [field.at(is_sample) for field in fields]
    if grid.sheet is not None:
        fields = [replace(field, cells=uncovered(field.cells, transposed)) for field in fields]

    # The empty rows of a transposed table are its titles, headings and footnotes.
    lines = [f.label.text for f in fields if transposed and not f.filled.any()]
    _settle_meanings(fields, options.id_column, lines[:1] + lines[-1:] if transposed else captions)
    empty = [field.label.text for field in fields if not (literal or _is_kept(field, transposed))]
    fields = [field for field in fields if literal or _is_kept(field, transposed)]
    header_row = None if header is None else int(grid.positions(header))
    layout = Layout(path, grid.sheet, header_row, transposed, sorted(skipped, key=lambda s: s.row))
    table = Table(fields, positions[is_sample], layout, options.keep_negatives, frame)
    table.guesses = [*guesses, *guesses_of(table, fields, options)]
    table.notes.extend(reading_notes(table, fields, list(filter(None, empty))))
    confirm(table)
    return table


def _header_index(grid: Grid, options: ReadOptions) -> int | None:
    if options.header_row is not None:
        return options.header_row - int(grid.positions(0)) if options.header_row > 0 else None
    if grid.names_on_top:
        return 0
    if not any(map(any, grid.head)):
        raise NoTableError("There is no table: the cells are empty.")
    header = find_header_row(grid.head)
    # A DataFrame with no names has its header among its rows only if that names analytes.
    is_data = isinstance(grid, FrameGrid) and header and count_analytes(grid.head[header]) < 2
    return None if is_data else header


def _choose_rows(
    blank: Mask, reasons: dict[int, str], positions: NDArray[np.intp], options: ReadOptions
) -> Mask:
    """Bring the user's word into `reasons`, and return the rows that are left."""

    def indexes(rows: Collection[int]) -> list[int]:
        return np.flatnonzero(np.isin(positions, list(rows))).tolist()

    reasons.update(dict.fromkeys(indexes(options.rows("skip_rows")), "as asked"))
    for index in indexes(options.rows("keep_rows")):
        reasons.pop(index, None)
    is_sample = ~blank
    is_sample[list(reasons)] = False
    if not is_sample.any():
        raise NoTableError("The table has a header but no rows of data.")
    return is_sample


def _skipped_around(grid: Grid, header: int | None, body: Body) -> list[Skipped]:
    """The rows above the data, and what is not read of further tables stacked below."""
    further = grid.positions(body.further_headers).tolist()
    skipped = [Skipped(row, "further headers", "") for row in further]
    for index, row in enumerate(grid.head[: body.rows[0]]):
        if header is not None and index != header and any(row):
            reason = _ABOVE if index < header else "units or methods"
            skipped.append(_skipped(int(grid.positions(index)), reason, row))
    # A row or two of numbers over the names hold limits or weights, but more are another table.
    if sum(each.may_be_data for each in skipped) < _ANOTHER_TABLE:
        return [replace(each, may_be_data=False) for each in skipped]
    return skipped


def _text_of(fields: list[Field], index: int) -> str:
    return " ".join(cell_text(field.cells[index]) for field in fields).strip()


def _skipped(row: int, reason: str, cells: Sequence[str]) -> Skipped:
    filled = [cell for cell in cells[:200] if cell]
    is_numbers = sum(map(is_number, filled)) >= max(3, len(filled) / 2)
    may_be_data = is_numbers and reason in (NOTE, HEADING, _ABOVE)
    return Skipped(row, reason, shortened(", ".join(filled), 120), may_be_data)


def _settle_meanings(fields: list[Field], id_column: str | None, captions: list[str]) -> None:
    """With only samples left, decide what each column is."""
    for field in fields:
        if not field.settled:
            guess_role(field, only_samples=True)
    mark_id(fields, id_column)
    if not keep_the_totalled_block(fields):
        apply_headings(fields)
    resolve_look_alikes(fields)
    number_blocks(fields)
    offer_corrections(fields)
    settle_units(fields, captions)
    convert_iron_ions(fields)


def _is_kept(field: Field, transposed: bool) -> bool:
    is_named = field.column.role is Role.ANALYTE if transposed else field.label.text
    return bool(is_named or field.filled.any())
