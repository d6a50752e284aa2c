"""The sentences that tell a user what was read, assumed and skipped."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lithoml.io.tables.columns.column import Role
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.columns.units import has_unusual_unit
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.files.spans import carried_down
from lithoml.io.tables.table import Table
from lithoml.io.tables.wording import counted, listing, shortened
from lithoml.io.tables.words.cell_values import Kind, marker_key


@dataclass(frozen=True)
class UnreadableCell:
    row: int
    column: str
    text: str


def unreadable_cells(table: Table) -> list[UnreadableCell]:
    """Return every cell of a numeric column that is neither a value nor a known marker."""
    cells = []
    for column in table.columns:
        if column.is_numeric and len(rows := np.flatnonzero(table.numbers(column.name).unreadable)):
            texts = table.text(column.name)
            cells += [
                UnreadableCell(int(table.source_rows[i]), column.name, texts[i]) for i in rows
            ]
    return sorted(cells, key=lambda cell: cell.row)


def reading_notes(table: Table, fields: list[Field], empty_lines: list[str]) -> Iterator[str]:
    """`empty_lines` are the titles, headings and footnotes of a table with samples in columns."""
    yield _what_was_read(table)
    yield from _skipped_rows(table)
    if empty_lines:
        texts = listing(repr(shortened(text, 30)) for text in empty_lines)
        yield f"Skipped {counted(len(empty_lines), 'row')} with no values: {texts}."
    yield from _assumptions(table, fields)
    yield from _coded_values(table, analytes_of(fields))
    for name, analyte in table.near_misses.items():
        yield (
            f"Column {name!r} looks like {analyte} but is not read as that. Correct the header, "
            f'or give --read-as "{name}={analyte}".'
        )
    if any(field.values.are(Kind.WORDS).any() for field in fields if field.column.is_numeric):
        cells = unreadable_cells(table)
        examples = (
            f"{shortened(cell.text, 20)!r} ({table.layout.name_cell(cell.row, cell.column)})"
            for cell in cells
        )
        yield f"Could not read {counted(len(cells), 'cell')}: {listing(examples, most=3)}."


def _what_was_read(table: Table) -> str:
    layout = table.layout
    source = layout.path.name if layout.path else "the DataFrame"
    sheet = f", sheet {layout.sheet!r}" if layout.sheet else ""
    details = ["samples in columns"] if layout.transposed else []
    if layout.header_row:
        details.append(f"header in {layout.name_rows([layout.header_row])}")
    elif layout.header_row is None:
        details.append("no header")
    if table.id_column:
        details.append(f"named by {table.id_column.name!r}")
    how = f" ({', '.join(details)})" if details else ""
    return f"Read {counted(len(table), 'sample')} from {source}{sheet}{how}."


def _skipped_rows(table: Table) -> Iterator[str]:
    by_reason = defaultdict(list)
    for skipped in table.layout.skipped:
        by_reason[skipped.reason].append(skipped.row)
    parts = [f"{table.layout.name_rows(rows)} ({reason})" for reason, rows in by_reason.items()]
    if parts:
        yield f"Skipped {'; '.join(parts)}."


def _assumptions(table: Table, fields: list[Field]) -> Iterator[str]:
    if any(field.decimal == "," for field in fields):
        yield "Read commas in numbers as decimal marks."
    for field in fields:
        if field.column.role is Role.ID and carried_down(field.cells) is not None:
            yield f"Samples with no {field.name!r} take the name before them."
    for unit in ("wt%", "ppm"):
        names = [f.name for f in fields if f.column.unit == unit and has_unusual_unit(f)]
        if names:
            yield (
                f"No unit is given for {listing(names)}; took {unit} from the size of the numbers "
                "(--read-as sets another)."
            )
    for phase in table.phases:
        if (count := table.blocks(phase)) > 1:
            yield f"The {phase or 'same'} oxides stand in {count} blocks of columns."
    for analysis in table.analyses.values():
        if whole := analysis.whole_iron:
            yield f"FeO and Fe2O3 are not added up: the numbers show that {whole} holds all iron."


def _coded_values(table: Table, analytes: list[Field]) -> Iterator[str]:
    counts = np.zeros(3, dtype=int)
    for field in analytes:
        codes = table.codes(field.name)
        masks = codes.no_data, codes.negative_limit, codes.zero_with_error
        counts += [np.count_nonzero(mask) for mask in masks]
    sentences = (
        "Read {} such as -9999 as not measured.",
        "Read {} below zero as below detection (--keep-negatives keeps them).",
        "Read {} of 0 with an error above 0 as below detection.",
    )
    for count, sentence in zip(counts.tolist(), sentences, strict=True):
        if count:
            yield sentence.format(counted(count, "value"))
    markers = {t for f in analytes for t in column_text(f.cells[f.values.are(Kind.BELOW)])}
    if "nd" in map(marker_key, markers):
        yield "Read n.d. as not detected; if it means not determined, give --missing n.d."
