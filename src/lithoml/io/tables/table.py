"""A table as it was understood."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.columns.censoring import Codes, error_columns, find_codes, measure
from lithoml.io.tables.columns.fields import Field, find_column
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.files.grid import Cells, column_text
from lithoml.io.tables.guesses import Guess, Weight
from lithoml.io.tables.labels import as_labels, carried_down
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.meanings import InputColumn, Role
from lithoml.io.tables.words.species import species_named
from lithoml.wording import column_letters, positions


@dataclass(frozen=True)
class Skipped:
    """A row that is no sample: its position in the file, why, and how it starts."""

    row: int
    reason: str
    text: str
    may_be_data: bool = False


@dataclass(frozen=True)
class Layout:
    """Where a table stands in its file. When it is `transposed`, "rows" are the file's columns."""

    path: Path | None
    sheet: str | None
    header_row: int | None
    transposed: bool
    skipped: Sequence[Skipped]

    def name_rows(self, rows: Sequence[int] | NDArray[np.intp]) -> str:
        """Return "rows 3-5, 9", or "columns C-E, I" for a transposed table."""
        return positions(map(int, rows), self.transposed)

    def name_cell(self, row: int, column: str) -> str:
        place = f"column {column_letters(row)}" if self.transposed else f"row {row}"
        return f"{place}, {column}"


class Table:
    """The samples of one sheet, with the meaning of each column.

    `source_rows` holds each sample's position in the file, from 1. `notes` says in plain
    sentences what was read, assumed, skipped or unreadable, and `guesses` is the record that
    they are made from. `support` counts the values that the chemistry bears out.
    `given` is the DataFrame that was read, if its rows are the samples.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        source_rows: NDArray[np.intp],
        layout: Layout,
        keep_negatives: bool = False,
        given: pd.DataFrame | None = None,
    ) -> None:
        self.columns: tuple[InputColumn, ...] = tuple(field.column for field in fields)
        self.source_rows = source_rows
        self.layout = layout
        self.path = layout.path
        self.sheet = layout.sheet
        self.notes: list[str] = []
        self.guesses: list[Guess] = []
        self.support = 0
        self.index = pd.RangeIndex(len(source_rows)) if given is None else given.index
        self._given = given
        self._fields = {field.name: field for field in fields}
        self._errors = error_columns(list(fields))
        self._keep_negatives = keep_negatives

    def __len__(self) -> int:
        return len(self.source_rows)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} samples and {len(self.columns)} columns>"

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The input's own columns. Plain numbers are numbers; other cells keep their text.

        A DataFrame comes back with its own index and dtypes.
        """
        if self._given is not None:
            names = list(self._fields)
            return self._given.set_axis(names[len(names) - self._given.shape[1] :], axis=1).copy()
        return pd.DataFrame({name: _as_given(field) for name, field in self._fields.items()})

    @property
    def confirmed(self) -> bool:
        """Whether the chemistry bears out the whole reading. A table without any is never so."""
        return bool(self.support) and not self.doubts

    @property
    def doubts(self) -> list[str]:
        """The worst reason why the reading is not confirmed. `notes` starts with them all."""
        return [str(guess) for guess in self.guesses if guess.weight is Weight.DOUBT][:1]

    def cells(self, name: str) -> Cells | pd.Series:
        """Return one column as `frame` has it for a file."""
        return _as_given(self._field(name))

    def holds_labels(self, name: str) -> bool:
        """Whether a column of numbers holds labels such as 1.10, which keep their text."""
        return self._field(name).holds_labels

    @property
    def id_column(self) -> InputColumn | None:
        return next((column for column in self.columns if column.role is Role.ID), None)

    @cached_property
    def ids(self) -> list[str]:
        """The samples' names; "1", "2" and so on when no column names them."""
        if self.id_column:
            return list(self._names(self.id_column.name))
        return [str(number) for number in range(1, len(self) + 1)]

    @property
    def near_misses(self) -> dict[str, str]:
        """Headers such as "Na20", which are read as plain numbers, and what each resembles."""
        return {column.name: column.resembles for column in self.columns if column.resembles}

    def column(self, name: str) -> InputColumn:
        """Find a column as a user types it, or raise InputError with a suggestion."""
        field = self._fields.get(name)
        return field.column if field else find_column(self.columns, name)

    def text(self, name: str) -> list[str]:
        """Return any column as text, with "" for blanks."""
        return list(column_text(self._field(name).cells))

    def labels(self, name: str) -> list[str]:
        """Return a column that names samples or groups, with "" where a row has no label.

        Letter case and spacing make no new label. A name that is plainly written once holds for
        the rows under it, which `label_notes` tells the user.
        """
        return as_labels(self._names(name))

    def label_notes(self, names: Iterable[str | None]) -> list[str]:
        """Say in which of these columns a blank took the label above it."""
        return [
            f"Rows with no {name!r} took the name above them, since each name is written once. "
            "If that is wrong, fill in the column."
            for name in dict.fromkeys(self.column(name).name for name in names if name)
            if carried_down(column_text(self._field(name).cells)) is not None
        ]

    def _names(self, name: str) -> Cells:
        texts = column_text(self._field(name).cells)
        carried = carried_down(texts)
        return texts if carried is None else carried

    @property
    def row_numbers(self) -> list[int]:
        """The number that each sample's row has in the file, wherever a row is spoken of."""
        return self.source_rows.tolist()

    def numbers(self, name: str) -> Measured:
        """Return any column as numbers, in the unit that the file has."""
        return measure(self._field(name), self.codes(name))

    def codes(self, name: str) -> Codes:
        """Return where a column holds numbers that stand for something else, such as -9999."""
        field = self._field(name)
        return find_codes(field, self._errors.get(field.name), self._keep_negatives)

    @property
    def phases(self) -> tuple[str | None, ...]:
        """The phases that have analytes, in order; None stands for untagged columns."""
        return tuple(dict.fromkeys(phase for phase, _ in self.analyses))

    def blocks(self, phase: str | None = None) -> int:
        """How many times a phase's oxides are repeated; above 1, a tool must ask which is meant."""
        return sum(tag == phase for tag, _ in self.analyses)

    def analytes(self, phase: str | None = None, block: int = 0) -> tuple[str, ...]:
        """The analytes that the file gives, with FeOt and the major oxides that follow from them.

        `phase=None` means the untagged columns only.
        """
        analysis = self.analyses.get((phase, block))
        return analysis.names if analysis else ()

    def analyte(self, name: str, phase: str | None = None, block: int = 0) -> Measured | None:
        """Return an oxide in wt% or an element in ppm, from any form and unit that the file has.

        "FeOt", "Fe2O3t" and "Fe" are total iron; "FeO" and "Fe2O3" are those columns as given.
        """
        analysis = self.analyses.get((phase, block))
        if analysis is None:
            return None
        return analysis.as_given(name if name in analysis.names else species_named(name) or name)

    @cached_property
    def analyses(self) -> Mapping[tuple[str | None, int], Analysis]:
        """Each block of analytes by its phase and number."""
        members = defaultdict(list)
        totals: dict[tuple[str | None, int], InputColumn] = {}
        latest = None
        for column in self.columns:
            if column.role is Role.ANALYTE:
                latest = column.phase, column.block
                members[latest].append(column)
            elif column.role is Role.TOTAL and latest:
                totals.setdefault((column.phase, 0) if column.phase else latest, column)
        return {key: Analysis(members[key], totals.get(key), self.numbers) for key in members}

    def _field(self, name: str) -> Field:
        return self._fields[self.column(name).name]


def _as_given(field: Field) -> Cells | pd.Series:
    if not field.column.is_numeric or field.holds_labels:
        return pd.Series(column_text(field.cells), dtype=object)
    numbers, plain = field.values.numbers, field.values.are(Kind.NUMBER)
    if plain.all() and field.column.role is not Role.ANALYTE and _are_whole(numbers):
        return numbers.astype(np.int64)
    as_text = ~plain & field.filled
    if not as_text.any():
        return numbers
    cells = numbers.astype(object)
    cells[as_text] = column_text(field.cells[as_text])
    return pd.Series(cells, dtype=object)


def _are_whole(numbers: NDArray[np.float64]) -> bool:
    return bool((numbers == np.rint(numbers)).all() and np.abs(numbers).max() < 2**53)
