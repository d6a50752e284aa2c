"""Turn a materials tool's inputs (formulas, templates, tables, CIFs, ids) into compositions."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from lithoml.chemistry import formula as formulas
from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.formula import (
    RARE_EARTHS,
    Formula,
    FormulaError,
    is_formula,
    parse_formula,
    write_amount,
)
from lithoml.chemistry.templates import DEFAULT_STEP, Template, is_template
from lithoml.errors import InputError
from lithoml.io import structure as structures
from lithoml.io.formula_column import read_formula_table
from lithoml.io.material_ids import material_id, read_formula_or_id_table
from lithoml.io.output import beside_input
from lithoml.io.structure import Structure, cif_files
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Table
from lithoml.progress import Progress, silent

Input: TypeAlias = str | Path | pd.DataFrame
LookUp: TypeAlias = Callable[[list[str]], tuple[Mapping[str, str], Sequence[str]]]
"""Given Materials Project ids, returns the formulas of those that it finds, and notes."""

FLAGS = (
    formulas.FLAGS
    | structures.FLAGS
    | {
        "bad_formula": "the text is not a formula; the notes say why",
        "no_formula": "the formula is missing",
    }
)
ID_FLAGS = {"unknown_id": "the Materials Project id could not be looked up; the notes say why"}
_FAULTS_NOTED = 10
_FILE_NAME = re.compile(r"(?i:\.(?:csv|tsv|txt|dat|xls[xmb]?|ods|cif))$|^~|^\.{0,2}/")
_NAMED_RARE_EARTH = re.compile(r"-\(([A-Z][a-z]?)\)$")
_UNSTATED = {"variable_assumed", "oxygen_estimated", "water_unknown"}
_MISSING, _UNREADABLE = Formula({}, ("no_formula",)), Formula({}, ("bad_formula",))
_UNKNOWN_ID = Formula({}, tuple(ID_FLAGS))


@dataclass(frozen=True)
class Sweep:
    """The rows that one template made, and the value of each of its variables in them."""

    template: str
    rows: range
    variables: pd.DataFrame


@dataclass(eq=False)
class Materials:
    """One row for each material asked about, in order.

    `texts` are the formulas as given and `readings` what they were read as; a row that could not
    be read has no amounts and a flag that says so. `columns` are the inputs' own, to be kept.
    `structures` holds, by row, those that came from CIFs, and `ids` the Materials Project ids as
    given, which count as bad formulas unless `takes_ids` is set.
    """

    texts: list[str] = field(default_factory=list)
    readings: list[Formula] = field(default_factory=list)
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    sweeps: list[Sweep] = field(default_factory=list)
    structures: dict[int, Structure] = field(default_factory=dict)
    takes_ids: bool = False
    ids: dict[int, str] = field(default_factory=dict)
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def fraction_blocks(self, rows: int) -> Iterator[np.ndarray]:
        """The fraction matrix, `rows` at a time. A row that could not be read is all zeros."""
        for start in range(0, len(self), rows):
            yield fraction_matrix([each.amounts for each in self.readings[start : start + rows]])

    def beside(self, results: pd.DataFrame, flags: Sequence[str]) -> pd.DataFrame:
        """The inputs' columns, `formula`, `composition`, a tool's results, and all the flags."""
        answer = results.reset_index(drop=True)
        answer.insert(0, "formula", self.texts)
        answer.insert(1, "composition", [str(reading) for reading in self.readings])
        if self.ids:
            answer.insert(0, "material_id", [self.ids.get(row, "") for row in range(len(self))])
        answer["flags"] = [
            ";".join(filter(None, (*reading.flags, raised)))
            for reading, raised in zip(self.readings, flags, strict=True)
        ]
        return beside_input(self.columns, answer)

    def naming_columns(self, table: pd.DataFrame) -> list[str]:
        """The columns of `beside` that tell rows apart: variables, or a table's first, or ids."""
        kept = table.columns[: self.columns.shape[1]]
        if self.ids:
            return ["material_id"]
        if self.sweeps and not self.paths:
            return list(kept)
        return [name for name in kept[:1] if table[name].tolist() != self.texts]

    def all_notes(self) -> list[str]:
        """What was read, and the first few faults."""
        more = len(self.faults) - _FAULTS_NOTED
        rest = [f"{more:,} more inputs could not be read."] if more > 0 else []
        return [*self.notes, *self.faults[:_FAULTS_NOTED], *rest]

    def add_formulas(self, texts: Sequence[str], columns: Mapping[str, object]) -> None:
        """Add formulas that came as text, with any columns that go with them."""
        self._keep(pd.DataFrame(columns, index=range(len(texts))))
        for text in texts:
            self._read(text)

    def add_template(self, text: str, step: float) -> None:
        """Add each formula of a template, with a column for each variable."""
        template = Template(text, step)
        points = template.points()
        rows = range(len(self), len(self) + len(points.formulas))
        self.sweeps.append(Sweep(text, rows, pd.DataFrame(points.variables, index=rows)))
        self.add_formulas(points.formulas, points.variables)
        if left_out := template.size - len(rows):
            self.notes.append(f"{text}: {left_out:,} points with a negative amount were left out.")

    def add_table(self, table: Table, column: str) -> None:
        """Add the rows of a table whose formulas stand in `column`."""
        self._keep(table.frame)
        self.paths.extend(filter(None, [table.path]))
        self.notes.extend([*table.notes, f"The formulas are those of the column {column!r}."])
        rare_earths = _rare_earths_in_names(table)
        for i, text in enumerate(_with_stated_values(table, column)):
            self._read(text, rare_earths.get(i, "Ce"))
            if self.readings[-1] is _UNREADABLE:
                place = table.layout.name_rows([table.source_rows[i]])
                self.faults[-1] = f"{place.capitalize()}: {self.faults[-1]}"

    def add_cifs(self, paths: Iterable[Path], progress: Progress = silent) -> None:
        """Add each structure of these CIFs and folders of CIFs."""
        from lithoml.io.cif import read_cif

        files, found = [file for path in paths for file in cif_files(path)], []
        for done, (path, name) in enumerate(files, start=1):
            found += read_cif(path, name)
            self.paths.append(path)
            progress("Reading CIFs", done, len(files))
        self.add_structures(found)

    def add_structures(self, found: Sequence[Structure]) -> None:
        """Add crystals, each with the formula that its atoms make."""
        columns = pd.DataFrame({"file": each.file, "block": each.block} for each in found)
        self._keep(columns if columns["file"].duplicated().any() else columns[["file"]])
        for each in found:
            amounts = each.crystal.formula_unit if each.crystal else {}
            self.structures[len(self)] = each
            self.texts.append(
                "".join(f"{e}{'' if n == 1 else f'{n:g}'}" for e, n in amounts.items())
            )
            self.readings.append(Formula(amounts, each.flags))
            if each.fault:
                self.faults.append(f"{each.file}: {each.fault}.")

    def resolve_ids(self, look_up: LookUp) -> None:
        """Give each row that holds an id the formula that `look_up` finds for it."""
        ids = {row: material_id(text) or text for row, text in self.ids.items()}
        found, notes = look_up(sorted(set(ids.values())))
        self.faults[:0] = notes
        for row, name in ids.items():
            if name in found:
                self.texts[row], self.readings[row] = found[name], self._reading(found[name])
            else:
                self.faults.append(f"No formula was found for {self.ids[row]}.")

    def _keep(self, columns: pd.DataFrame) -> None:
        self.columns = pd.concat([self.columns, columns], ignore_index=True) if self else columns

    def _read(self, text: str, rare_earth: str = "Ce") -> None:
        is_id = self.takes_ids and material_id(text)
        if is_id:
            self.ids[len(self)] = text.strip()
        self.texts.append("" if is_id else text)
        self.readings.append(_UNKNOWN_ID if is_id else self._reading(text, rare_earth))

    def _reading(self, text: str, rare_earth: str = "Ce") -> Formula:
        try:
            return parse_formula(text, rare_earth=rare_earth) if text.strip() else _MISSING
        except FormulaError as error:
            self.faults.append(str(error))
            return _UNREADABLE


def read_materials(
    inputs: Input | Iterable[Input],
    *,
    column: str | None = None,
    step: float = DEFAULT_STEP,
    reading: ReadOptions = DEFAULT_READING,
    look_up: LookUp | None = None,
    progress: Progress = silent,
) -> Materials:
    """Read formulas, templates, tables, CIFs and folders. A bad one costs only its own row.

    With `look_up`, a Materials Project id may stand wherever a formula may.

    >>> materials = read_materials(["MgB2", "{Ca|Sr}O", "quartz"])
    >>> [str(reading) or reading.flags for reading in materials.readings]
    ['Mg1 B2', 'Ca1 O1', 'Sr1 O1', ('bad_formula',)]
    """
    given = [inputs] if isinstance(inputs, str | Path | pd.DataFrame) else inputs
    materials = Materials(takes_ids=look_up is not None)
    read_table = read_formula_or_id_table if look_up else read_formula_table
    for kind, run in groupby(given, input_kind):
        if kind == "formula":
            materials.add_formulas(["" if pd.isna(text) else str(text) for text in run], {})
        elif kind == "template":
            for text in run:
                materials.add_template(str(text), step)
        elif kind == "cif":
            materials.add_cifs([Path(path).expanduser() for path in run], progress)
        else:
            for source in run:
                materials.add_table(*read_table(source, column, reading))
    if look_up and materials.ids:
        materials.resolve_ids(look_up)
    if not any(reading.amounts for reading in materials.readings):
        raise InputError(next(iter(materials.faults), "The input holds no formula."))
    return materials


def input_kind(given: Input) -> str:
    """Return "formula", "template", "table" or "cif"."""
    if isinstance(given, pd.DataFrame):
        return "table"
    text = str(given)
    if text.lower().endswith(".cif") or _is_folder(given):
        return "cif"
    if isinstance(given, Path) or _FILE_NAME.search(text):
        return "table"
    if is_template(text):
        return "template"
    # A formula stays one even if a file is named after it. Path.is_file raises on long text.
    return "table" if re.search("[./][a-z]|^[a-z]", text) and os.path.isfile(text) else "formula"  # noqa: PTH113


def _is_folder(given: str | Path) -> bool:
    """Say whether a folder is meant. One named like a formula is given as ./SrTiO3."""
    if not os.path.isdir(os.path.expanduser(str(given))):  # noqa: PTH111, PTH112
        return False
    return isinstance(given, Path) or "/" in given or not is_formula(given)


def _with_stated_values(table: Table, column: str) -> list[str]:
    """The formulas, each with the values that columns such as `x` give to its variables."""
    texts = table.text(column)
    stated = {
        name: table.numbers(each.name).values
        for each in table.columns
        if each.is_numeric and (name := each.name.strip().replace("delta", "δ")) in tuple("xyzδ")
    }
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
