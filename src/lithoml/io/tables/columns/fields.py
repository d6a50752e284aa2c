"""A column while it is being read: its label, its cells and what is known of it so far."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from lithoml.errors import InputError, suggestion
from lithoml.io.tables.files.grid import Cells, column_text, is_filled
from lithoml.io.tables.layout.labels import Label
from lithoml.io.tables.words.column_values import ColumnValues, Mask, read_values, typical
from lithoml.io.tables.words.headers import Header
from lithoml.io.tables.words.identifiers import may_be_labels
from lithoml.io.tables.words.meanings import InputColumn, Role
from lithoml.io.tables.words.vocabulary import fold
from lithoml.wording import listing

_CHANGES_AS_NUMBER = re.compile(r"\d+\.\d+0|\d+[Ee]\d+")


@dataclass(eq=False)
class Field:
    column: InputColumn
    label: Label
    header: Header
    cells: Cells
    decimal: str = "."
    missing: tuple[str, ...] = ()
    settled: bool = False
    """Whether the user has said what it is."""

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def values(self) -> ColumnValues:
        return read_values(self.cells, self.decimal, self.missing)

    @cached_property
    def filled(self) -> Mask:
        return is_filled(self.cells)

    @cached_property
    def typical(self) -> float:
        """The median of the positive numbers, or NaN when there are none."""
        return typical(self.values.numbers)

    def update(self, **changes: Any) -> None:
        self.column = replace(self.column, **changes)

    @cached_property
    def holds_labels(self) -> bool:
        """Whether its numbers are labels, such as 1.10 or 1E5, that would change as numbers."""
        if self.column.role is not Role.NUMBER or self.cells.dtype != object or self.settled:
            return False
        texts = set(column_text(pd.unique(self.cells)))
        return any(map(_CHANGES_AS_NUMBER.fullmatch, texts)) and may_be_labels(self.name, texts)

    def demote(self, evidence: str, role: Role = Role.NUMBER) -> None:
        """Take back the guess that this is an analyte."""
        if not self.settled:
            self.update(role=role, analyte=None, unit=None, evidence=evidence)

    def set_aside(self, evidence: str) -> None:
        """Leave it a plain number, but offer the user the correction that would read it."""
        if not self.settled:
            self.update(resembles=self.column.analyte)
            self.demote(evidence)

    def at(self, rows: Mask) -> "Field":
        """Return the field with only those rows."""
        return replace(self, cells=self.cells[rows])


def analytes_of(fields: Iterable[Field]) -> list[Field]:
    return [field for field in fields if field.column.role is Role.ANALYTE]


def unique_names(texts: Iterable[str]) -> list[str]:
    """Number repeated headers ("Cu", "Cu (2)") and name blank ones by their position."""
    names = [" ".join(text.split()) or f"column {i}" for i, text in enumerate(texts, start=1)]
    taken = set(names)
    last: dict[str, int] = {}
    for place, name in enumerate(names):
        if name not in last:
            last[name] = 1
            continue
        while names[place] in taken:
            last[name] += 1
            names[place] = f"{name} ({last[name]})"
        taken.add(names[place])
    return names


def find_column(columns: Sequence[InputColumn], typed: str) -> InputColumn:
    """Return the column that a user means: by exact name, then in any case, then loosely."""
    for key in (str, _caseless, _loose):
        wanted = key(typed)
        found = [column for column in columns if key(column.name) == wanted]
        found = found or [column for column in columns if wanted in map(key, column.aliases)]
        if len(found) == 1:
            return found[0]
        if found:
            names = listing(repr(column.name) for column in found)
            raise InputError(f"{typed!r} could be any of the columns {names}. Type it exactly.")
    all_names = [column.name for column in columns]
    hint = suggestion(typed, all_names) or f" The columns are {listing(all_names, most=15)}."
    raise InputError(f"There is no column {typed!r}.{hint}")


def _caseless(name: str) -> str:
    return fold(name).casefold()


def _loose(name: str) -> str:
    return re.sub(r"[\s_.-]", "", _caseless(name))
