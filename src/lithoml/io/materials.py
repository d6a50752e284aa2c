"""The one reader of materials: formulas, templates, tables, structure files, ids and objects."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from lithoml.chemistry import formula as formulas
from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.formula import (
    Formula,
    FormulaError,
    is_formula,
    likely_meaning,
    parse_formula,
    written,
)
from lithoml.chemistry.templates import DEFAULT_STEP, Template, is_template
from lithoml.errors import InputError
from lithoml.io import structure as structures
from lithoml.io.material_ids import material_id
from lithoml.io.material_objects import as_material, is_material
from lithoml.io.output import beside_input
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.structure import Structure, is_structure_file, structure_files
from lithoml.progress import Progress, silent

Input: TypeAlias = str | Path | pd.DataFrame | pd.Series | Mapping[Any, float] | Any
"""One input. Beside text, paths and tables, it may be an object that `is_material`."""
Inputs: TypeAlias = Input | Iterable[Input]

if TYPE_CHECKING:
    from lithoml.io.formula_table import FormulaTable

FLAGS = (
    formulas.FLAGS
    | structures.FLAGS
    | {
        "bad_formula": "The text is not a formula. The notes say why.",
        "no_formula": "The formula is missing.",
        "unknown_id": "The Materials Project id could not be looked up. The notes say why.",
        "deprecated_id": "The Materials Project has withdrawn this entry.",
    }
)
_FAULTS_NOTED = 10
_FILE_NAME = re.compile(r"(?i:\.(?:csv|tsv|txt|dat|xls[xmb]?|ods))$|^~|^\.{0,2}/")
_MISSING, _UNREADABLE = Formula({}, ("no_formula",)), Formula({}, ("bad_formula",))
_UNKNOWN_ID = Formula({}, ("unknown_id",))


@dataclass(frozen=True)
class ProjectEntry:
    """What is known of a Materials Project id."""

    formula: str
    structure: Structure | None = None
    is_deprecated: bool = False


LookUp: TypeAlias = Callable[[list[str]], tuple[Mapping[str, ProjectEntry], Sequence[str]]]
"""Given Materials Project ids, returns those that it finds, and notes."""


@dataclass(frozen=True)
class Sweep:
    """The rows that one template made, the value of each variable in them, and their series."""

    template: str
    rows: range
    variables: pd.DataFrame
    series: np.ndarray


@dataclass(eq=False)
class Materials:
    """One row for each material asked about, in order.

    `texts` are the formulas as given and `readings` what they were read as; a row that could not
    be read has no amounts and a flag that says so. `columns` are the inputs' own, to be kept.
    `structures` holds, by row, those that came as crystals, and `ids` the Materials Project ids.
    """

    texts: list[str] = field(default_factory=list)
    readings: list[Formula] = field(default_factory=list)
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    sweeps: list[Sweep] = field(default_factory=list)
    structures: dict[int, Structure] = field(default_factory=dict)
    ids: dict[int, str] = field(default_factory=dict)
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def fraction_blocks(self, rows: int) -> Iterator[np.ndarray]:
        """The fraction matrix, `rows` at a time. An unread or misprinted row is all zeros."""
        amounts = [{} if "likely_misprint" in x.flags else x.amounts for x in self.readings]
        return (fraction_matrix(amounts[at : at + rows]) for at in range(0, len(self), rows))

    def beside(self, results: pd.DataFrame) -> pd.DataFrame:
        """The inputs' columns, `formula`, `composition` and a tool's results, with all flags."""
        answer = results.reset_index(drop=True)
        answer.insert(0, "formula", self.texts)
        answer.insert(1, "composition", [str(reading) for reading in self.readings])
        if self.ids:
            answer.insert(0, "material_id", [self.ids.get(row, "") for row in range(len(self))])
        answer["flags"] = [
            ";".join(dict.fromkeys(filter(None, (*reading.flags, *raised.split(";")))))
            if reading.flags
            else raised
            for reading, raised in zip(self.readings, answer["flags"], strict=True)
        ]
        return beside_input(self.columns, answer)

    def naming_columns(self, table: pd.DataFrame) -> list[str]:
        """The columns of `beside` that name the rows: an id or a table's first, and the formula."""
        if self.ids:
            return ["material_id", "formula"]
        cells = table.iloc[:, 0].tolist()
        is_name = self.paths and not any(map(is_material, cells)) and cells != self.texts
        return [table.columns[0], "formula"] if is_name and all(pd.notna(cells)) else ["formula"]

    def all_notes(self) -> list[str]:
        """What was read, and the first few faults."""
        more = len(self.faults) - _FAULTS_NOTED
        rest = [f"{more:,} more inputs have faults."] if more > 0 else []
        return [*self.notes, *self.faults[:_FAULTS_NOTED], *rest]

    def add(
        self,
        entries: Sequence[str | Structure],
        columns: pd.DataFrame | Mapping[str, object],
        rare_earths: Mapping[int, str] | None = None,
        place: Callable[[int], str] | None = None,
    ) -> None:
        """Add formulas, ids and structures, with the columns that go with them."""
        if not isinstance(columns, pd.DataFrame):
            columns = pd.DataFrame(columns, index=range(len(entries)))
        self.columns = pd.concat([self.columns, columns], ignore_index=True) if self else columns
        for row, entry in enumerate(entries):
            faults = len(self.faults)
            if isinstance(entry, Structure):
                text, reading = self._of_structure(len(self), entry)
            elif material_id(entry):
                self.ids[len(self)], text, reading = entry.strip(), "", _UNKNOWN_ID
            else:
                text, reading = entry, self._reading(entry, (rare_earths or {}).get(row, "Ce"))
            self.texts.append(text)
            self.readings.append(reading)
            if place and len(self.faults) > faults:
                self.faults[-1] = f"{place(row)}: {self.faults[-1]}"

    def add_template(self, text: str, step: float) -> None:
        """Add each formula of a template, with a column for each variable."""
        try:
            template = Template(text, step)
        except InputError as error:
            self.add([text], {})  # It is no formula either, and gets the row of one.
            self.faults[-1:] = [str(error)]
            return
        points = template.points()
        rows = range(len(self), len(self) + len(points.formulas))
        self.sweeps.append(Sweep(text, rows, pd.DataFrame(points.variables), points.series))
        self.add(points.formulas, points.variables)
        if left_out := template.size - len(rows):
            self.notes.append(f"{text}: {left_out:,} points with a negative amount were left out.")

    def add_listed(self, listed: FormulaTable) -> None:
        """Add the rows of a table of materials."""
        self.paths.extend(filter(None, [listed.table.path]))
        self.notes.extend(listed.notes)
        self.doubts.extend(listed.table.doubts)
        self.add(listed.entries, listed.frame, listed.rare_earths, listed.place)

    def add_files(self, paths: Iterable[Path], progress: Progress = silent) -> None:
        """Add each structure of these CIFs, POSCARs and folders."""
        from lithoml.io.cif import read_cif

        files, found = [file for path in paths for file in structure_files(path)], []
        for done, (path, name) in enumerate(files, start=1):
            found += read_cif(path, name)
            self.paths.append(path)
            progress("Reading structures", done, len(files))
        columns = pd.DataFrame({"file": each.file, "block": each.block} for each in found)
        self.add(found, columns if columns["file"].duplicated().any() else columns[["file"]])

    def resolve_ids(self, look_up: LookUp) -> None:
        """Give each row that holds an id the formula and the structure that `look_up` finds."""
        ids = {row: material_id(text) or text for row, text in self.ids.items()}
        found, notes = look_up(sorted(set(ids.values())))
        self.faults[:0] = notes
        for row, name in ids.items():
            if (entry := found.get(name)) is None:
                self.faults.append(f"No formula was found for {self.ids[row]}.")
                continue
            reading = self._reading(entry.formula)
            flags = (*reading.flags, "deprecated_id") if entry.is_deprecated else reading.flags
            self.texts[row], self.readings[row] = entry.formula, replace(reading, flags=flags)
            if entry.structure:
                self.structures[row] = entry.structure

    def _of_structure(self, row: int, structure: Structure) -> tuple[str, Formula]:
        self.structures[row] = structure
        if structure.fault:
            self.faults.append(f"{structure.file or 'A structure'}: {structure.fault}.")
        amounts = structure.crystal.formula_unit if structure.crystal else {}
        return written(amounts), Formula(amounts, structure.flags)

    def _reading(self, text: str, rare_earth: str = "Ce") -> Formula:
        try:
            reading = parse_formula(text, rare_earth=rare_earth) if text.strip() else _MISSING
        except FormulaError as error:
            self.faults.append(str(error))
            return _UNREADABLE
        if "likely_misprint" in reading.flags:
            self.faults.append(f"{text} seems a misprint. Was {likely_meaning(text)} meant?")
        return reading


def read_materials(
    inputs: Inputs,
    *,
    column: str | None = None,
    step: float = DEFAULT_STEP,
    reading: ReadOptions = DEFAULT_READING,
    look_up: LookUp = lambda ids: ({}, ()),
    progress: Progress = silent,
) -> Materials:
    """Read inputs of any kind, in any mix. A bad one costs only its own row.

    >>> materials = read_materials(["MgB2", "{Ca|Sr}O", "quartz", {"Nb": 3, "Sn": 1}])
    >>> [str(reading) or reading.flags for reading in materials.readings]
    ['Mg1 B2', 'Ca1 O1', 'Sr1 O1', ('bad_formula',), 'Nb3 Sn1']
    """
    materials = Materials()
    for kind, run in runs_of(inputs):
        if kind == "formula":
            materials.add([_entry(each) for each in run], {})
        elif kind == "template":
            for text in run:
                materials.add_template(str(text), step)
        elif kind == "cif":
            materials.add_files([Path(path).expanduser() for path in run], progress)
        else:
            from lithoml.io.formula_table import read_material_table  # The reader is slow to load.

            for source in run:
                materials.add_listed(read_material_table(source, column, reading))
    if materials.ids:
        materials.resolve_ids(look_up)
    if not any(reading.amounts for reading in materials.readings):
        raise InputError(next(iter(materials.faults), "The input holds no formula."))
    return materials


def runs_of(inputs: Inputs) -> Iterator[tuple[str, list[Any]]]:
    """Yield each run of inputs of one `input_kind`. A Series is a table of one column."""
    if isinstance(inputs, pd.Series):
        inputs = inputs.to_frame("formula" if inputs.name is None else inputs.name)
    is_one = isinstance(inputs, str | pd.DataFrame) or is_material(inputs)
    given = [inputs] if is_one or not isinstance(inputs, Iterable) else inputs
    return ((kind, list(run)) for kind, run in groupby(given, input_kind))


def _entry(given: Any) -> str | Structure:
    if is_material(given):
        return as_material(given)
    return "" if pd.isna(given) is True else str(given)


def input_kind(given: Input) -> str:
    """Return "formula" (ids and objects too), "template", "table" or "cif" (any structure file)."""
    if isinstance(given, pd.DataFrame):
        return "table"
    if not isinstance(given, str | Path):
        return "formula"
    text = str(given)
    if is_structure_file(re.split(r"[/\\]", text)[-1]) or _is_folder(given):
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
