"""A table of materials, with each row's formula as text, or its crystal."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from lithoml.chemistry.formula import RARE_EARTHS, FormulaError, parse_formula, write_amount
from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns, read_formula_table
from lithoml.io.material_ids import material_id
from lithoml.io.material_objects import as_material, is_material
from lithoml.io.structure import Structure
from lithoml.io.tables import ReadOptions, Source, Table, read_table

_NAMED_RARE_EARTH = re.compile(r"-\(([A-Z][a-z]?)\)$")
_UNSTATED = {"variable_assumed", "oxygen_estimated", "water_unknown"}


@dataclass(frozen=True, eq=False)
class FormulaTable:
    """`entries` has a formula, an id or a structure for each row of `frame`.

    `rare_earths` gives, by row, the element that a mineral's name puts in the place of REE.
    """

    table: Table
    frame: pd.DataFrame
    column: str
    entries: list[str | Structure]
    rare_earths: dict[int, str]

    @classmethod
    def of(cls, table: Table, column: str) -> "FormulaTable":
        """Take the formulas of a table's column."""
        entries: list[str | Structure] = [*_with_stated_values(table, column)]
        return cls(table, table.frame, column, entries, _rare_earths_in_names(table))

    @property
    def notes(self) -> list[str]:
        """What was read and assumed."""
        return [*self.table.notes, f"The formulas are those of the column {self.column!r}."]

    def place(self, row: int) -> str:
        """Say where a row stands in the file: "Row 7"."""
        return self.table.layout.name_rows([self.table.source_rows[row]]).capitalize()


def read_material_table(source: Source, column: str | None, reading: ReadOptions) -> FormulaTable:
    """Read a table whose materials are formulas, Materials Project ids or objects."""
    if not isinstance(source, pd.DataFrame):
        return FormulaTable.of(*_with_formulas_or_ids(source, column, reading))
    plain, column, objects = _with_objects_as_text(source, column)
    listed = FormulaTable.of(*_with_formulas_or_ids(plain, column, reading))
    if plain is source:
        return listed
    if len(listed.entries) != len(source):
        raise InputError("Leave the rows out of the DataFrame itself.", "skip_rows")
    entries = [objects.get(row, entry) for row, entry in enumerate(listed.entries)]
    return replace(listed, frame=source, entries=entries)


def _with_objects_as_text(
    frame: pd.DataFrame, column: str | None
) -> tuple[pd.DataFrame, str | None, dict[int, str | Structure]]:
    """Blank the objects for the table reader, and choose their column: structures go first."""
    plain, found = frame, {}
    for place, (name, cells) in enumerate(frame.items()):
        rows = [i for i, x in enumerate(cells) if is_material(x)] if cells.dtype == object else []
        if rows:
            found[str(name)] = {row: cells.iloc[row] for row in rows}
            plain = plain.copy()
            plain.isetitem(place, cells.map(lambda cell: "object" if is_material(cell) else cell))
    wanted = [name for name in found if not column or name.casefold() == str(column).casefold()]
    read = {name: {row: as_material(x) for row, x in found[name].items()} for name in wanted}
    if not read:
        return plain, column, {}
    best = max(read, key=lambda name: any(isinstance(x, Structure) for x in read[name].values()))
    return plain, best, read[best]


def _with_formulas_or_ids(
    source: Source, column: str | None, reading: ReadOptions
) -> tuple[Table, str]:
    """Read a table, and name its column of formulas or, if it has none, its column of ids."""
    try:
        table, name = read_formula_table(source, column, reading)
    except InputError:
        table = read_table(source, reading, fits=lambda sheet: bool(_id_columns(sheet)))
        names = _id_columns(table)
        if column or len(names) != 1 or formula_columns(table):
            raise
        name = names[0]
    if material_id(name) and reading.header_row is None:
        # What was taken for a header is the first id of a plain list.
        return _with_formulas_or_ids(source, None, replace(reading, header_row=0))
    return table, name


def _id_columns(table: Table) -> list[str]:
    return [c.name for c in table.columns if any(map(material_id, table.text(c.name)))]


def _variables(table: Table) -> dict[str, str]:
    """Each variable's column. Y may be yttrium and Z a count, unless X is a capital too."""
    headers = {each.name.strip(): each.name for each in table.columns if each.is_numeric}
    found = {}
    for typed in sorted(headers):  # Lower case comes last, and wins.
        name = typed.lower().replace("delta", "δ")
        if name in tuple("xyzδ") and (typed not in ("Y", "Z") or "X" in headers):
            found[name] = headers[typed]
    return found


def _with_stated_values(table: Table, column: str) -> list[str]:
    """The formulas, each with the values that columns such as `x` give to its variables."""
    texts = table.text(column)
    stated = {name: table.numbers(header).values for name, header in _variables(table).items()}
    for row, text in enumerate(texts if stated else ()):
        values = [
            f"{name} = {write_amount(numbers[row])}"
            for name, numbers in stated.items()
            if numbers[row] >= 0 and name in text.replace("delta", "δ")
        ]
        with suppress(FormulaError):
            if values and "=" not in text and not _UNSTATED.isdisjoint(parse_formula(text).flags):
                texts[row] = f"{text} ({', '.join(values)})"
    return texts


def _rare_earths_in_names(table: Table) -> dict[int, str]:
    """The element that ends a mineral's name, as in Monazite-(Nd), for the rows that have one."""
    return {
        row: match[1]
        for column in table.columns
        if re.search("mineral|name|species", column.name, re.IGNORECASE)
        for row, name in enumerate(table.text(column.name))
        if (match := _NAMED_RARE_EARTH.search(name)) and match[1] in RARE_EARTHS
    }
