"""The sentences that tell a user what was read, assumed and skipped."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.oxides import usual_unit
from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.columns.look_alikes import NO_CHEMISTRY
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.guesses import Guess, Weight
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.cell_values import Kind, marker_key
from lithoml.io.tables.words.vocabulary import PHASES
from lithoml.wording import counted, listing, shortened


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
    yield from table.label_notes([table.id_column.name] if table.id_column else [])
    if empty_lines:
        texts = listing(repr(shortened(text, 30)) for text in empty_lines)
        yield f"Skipped {counted(len(empty_lines), 'row')} with no values: {texts}."
    yield from (str(guess) for guess in table.guesses if guess.weight is Weight.NOTED)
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


def guesses_of(table: Table, fields: list[Field], options: ReadOptions) -> Iterator[Guess]:
    """Yield what was decided about a table, leaving out what the user has said."""
    if not options.decimal and any(field.decimal == "," for field in fields):
        yield Guess("Read commas as decimal marks", "some can be nothing else", "decimal=")
    yield from _column_guesses(table)
    yield from _block_guesses(table)
    yield from _coded_values(table, analytes_of(fields))


def _column_guesses(table: Table) -> Iterator[Guess]:
    alike = defaultdict(list)
    for column in table.columns:
        if column.unit_assumed or column.evidence:
            is_usual = column.unit == usual_unit(column.analyte or "")
            alike[column.unit_assumed and column.unit, column.evidence, is_usual].append(
                column.name
            )
    for (unit, evidence, is_usual), names in alike.items():
        if unit:
            what = f"No unit is given for {listing(names)}; took {unit}"
            weight = Weight.ROUTINE if is_usual else Weight.NOTED
        else:
            what = f"Did not read {listing(names)} as concentrations"
            weight = Weight.ROUTINE if evidence == NO_CHEMISTRY else Weight.NOTED
        yield Guess(what, evidence or "it is the usual one", "read_as=", weight)


def _block_guesses(table: Table) -> Iterator[Guess]:
    for phase in table.phases:
        if (count := table.blocks(phase)) > 1:
            what = f"The {phase or 'same'} oxides stand in {count} blocks of columns"
            yield Guess(what, "their headers repeat", "read_as=")
        if phase and phase not in PHASES:
            what = f"Read the oxides tagged {phase!r} as a phase of their own"
            yield Guess(what, "they are a whole analysis, unlike the untagged one", "read_as=")
    for analysis in table.analyses.values():
        if again := [column.name for column in analysis.repeats]:
            what = f"{listing(again)}: not used, except to fill gaps"
            yield Guess(what, "an earlier column has the same analyte", "read_as=")
        if whole := analysis.whole_iron:
            why = f"the numbers show that {whole} holds all iron"
            yield Guess("FeO and Fe2O3 are not added up", why, "read_as=")


def _coded_values(table: Table, analytes: list[Field]) -> Iterator[Guess]:
    counts = np.zeros(3, dtype=int)
    for field in analytes:
        codes = table.codes(field.name)
        masks = codes.no_data, codes.negative_limit, codes.zero_with_error
        counts += [np.count_nonzero(mask) for mask in masks]
    readings = (
        ("such as -9999 as not measured", "databases write it for no data", ""),
        ("below zero as below detection", "laboratories write limits so", "keep_negatives=True"),
        ("of 0 as below detection", "each has an error above 0", ""),
    )
    for count, (what, evidence, option) in zip(counts.tolist(), readings, strict=True):
        if count:
            yield Guess(f"Read {counted(count, 'value')} {what}", evidence, option)
    markers = {t for f in analytes for t in column_text(f.cells[f.values.are(Kind.BELOW)])}
    if "nd" in map(marker_key, markers):
        yield Guess(
            "Read n.d. as not detected", "it may also mean not determined", "missing='n.d.'"
        )
