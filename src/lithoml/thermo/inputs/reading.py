"""Choosing the sheets to read, and taking their blocks of oxides."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, oxide_array, positions, ratio
from lithoml.errors import InputError
from lithoml.io.tables import (
    Measured,
    ReadOptions,
    Role,
    Source,
    Table,
    read_table,
    sheet_names,
    with_labels,
)
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.options import ALL
from lithoml.thermo.phases.naming import name_phases
from lithoml.thermo.phases.records import MELT, PHASES

MAIN_OXIDES = ("SiO2", "Al2O3", "FeOt", "MgO", "CaO")
SHEET = "Sheet"
"""The column that says where a row is from, when every sheet is read."""
_RESTATED = re.compile(r"(?i)k.?ra[wt]|norm|mol|cation|\bnet\b|cps")
_TELLING = {"SiO2", "Al2O3", "MgO", "CaO"}
_ROWS_TO_JUDGE_A_SHEET = 500


def read_sheets(
    source: Source, options: ReadOptions, model: ThermoModel, phases: Sequence[str] = tuple(PHASES)
) -> list[Table]:
    """Read the sheet that holds the first of `phases` that any holds; or, if asked, them all."""
    if str(options.sheet).casefold() == ALL and not isinstance(source, pd.DataFrame):
        tables = []
        with suppress(OSError):  # which the reader words below
            for sheet in sheet_names(Path(source).expanduser().read_bytes()):
                with suppress(InputError):  # a sheet of notes or figures
                    tables.append(read_table(source, replace(options, sheet=sheet)))
        if tables := list(filter(blocks_in, tables)):
            return tables
        options = replace(options, sheet=None)
    sheets: dict[str | None, set[str]] = {}

    def holds(tag: str, table: Table) -> bool:
        found = phases_in(table, model)
        sheets.setdefault(table.sheet, set()).update(found)
        return tag in found

    table = read_table(source, options, fits=partial(holds, phases[0]))
    best = next((tag for tag in phases if any(tag in found for found in sheets.values())), None)
    if best and best != phases[0] and (len(sheets) > 1 or best not in phases_in(table, model)):
        table = read_table(source, options, fits=partial(holds, best))
    others = [
        f"{sheet!r} ({', '.join(PHASES[tag].name for tag in PHASES if tag in found)})"
        for sheet, found in sheets.items()
        if found - {best} and sheet != table.sheet
    ]
    if others:
        table.notes.append(
            f"Other phases are on {'; '.join(others)}. `sheet='all'` reads them too."
        )
    return [table]


def as_one(tables: Sequence[Table]) -> Table:
    """Put sheets one under another, for the sake of their names and labels."""
    if len(tables) == 1:
        return tables[0]
    frames = [table.frame.assign(**{SHEET: table.sheet}) for table in tables]
    return read_table(pd.concat(frames, ignore_index=True))


def read_melts(source: Source, options: ReadOptions, model: ThermoModel) -> Table:
    """Read a table, choosing in a workbook the sheet that holds melts."""
    return read_table(source, options, fits=lambda table: MELT in phases_in(table, model))


def with_text_columns(
    table: Table, names: Iterable[str | None], source: Source, options: ReadOptions
) -> Table:
    """Read a table again if one of these columns holds numbers: the labels 1.1 and 1.10 differ."""
    columns = [table.column(name) for name in names if name]
    numeric = [
        each.name for each in columns if each.is_numeric and each.analyte not in PROBE_OXIDES
    ]
    if not numeric or table.path is None:
        return table
    options = replace(options, read_as={**options.read_as, **dict.fromkeys(numeric, "text")})
    return with_labels(table, numeric[0], source, options)


def labels_in(table: Table, column: str | None) -> np.ndarray:
    """Return a column's labels, or blanks if there is no column."""
    return np.array(table.labels(column) if column else [""] * len(table), dtype=object)


def phases_in(table: Table, model: ThermoModel, few: float = 0.02) -> set[str]:
    """Return the tags of the phases that make up more than a stray `few` of a table's analyses."""
    step = 1 + len(table) // _ROWS_TO_JUDGE_A_SHEET
    found = set()
    for tag in blocks_in(table):
        names = name_phases(oxides_in(table, tag)[::step], model.classifier, tag).phase
        found |= {each for each, phase in PHASES.items() if np.mean(names == phase.name) > few}
    return found


def blocks_in(table: Table) -> list[str | None]:
    """Return the tags that head whole analyses: known crystals first, and the melt last."""

    def is_whole(tag: str | None) -> bool:
        found = (table.analyte(name, tag) for name in _TELLING.intersection(table.analytes(tag)))
        return sum(bool(each and (each.values > 0).any()) for each in found) >= 2

    ordered = sorted(dict.fromkeys([*PHASES, None, *table.phases]), key=lambda tag: tag == MELT)
    return [tag for tag in ordered if len(table) and is_whole(tag)]


def oxides_in(table: Table, tag: str | None, block: int = 0) -> np.ndarray:
    """Return one block of a table as an array of analyses."""
    given = {oxide: table.analyte(oxide, tag, block) for oxide in PROBE_OXIDES}
    columns = {oxide: amounts(each, oxide in MAIN_OXIDES) for oxide, each in given.items() if each}
    return oxide_array({"SiO2": np.full(len(table), np.nan)} | columns)


def amounts(measured: Measured, always_present: bool) -> np.ndarray:
    """Take a value below detection as zero, and one above the range as not measured.

    Of what is `always_present`, "n.d." with no limit can only mean "not determined".
    """
    values = np.where(measured.above, np.nan, np.maximum(measured.values, 0))
    return np.where(measured.below & ~(always_present & np.isnan(values)), 0, values)


def on_unused_blocks(table: Table, used: set[str | None], idle: set[str | None]) -> list[str]:
    """Say which set of oxides was `used`, if the table has an `idle` one or one that is unread."""
    silica = [
        column
        for column in table.columns
        if "sio2" in column.name.casefold() and not _RESTATED.search(column.name)
    ]
    taken = [c.name for c in silica if c.role is Role.ANALYTE and c.phase in used and not c.block]
    left = [
        c.name
        for c in silica
        if c.role is Role.NUMBER or (c.role is Role.ANALYTE and (c.block or c.phase in idle))
    ]
    if not taken or not left:
        return []
    return [
        f"The oxides beside {taken[0]!r} were used, and not those beside {left[0]!r}. If those are "
        "the melt, head them SiO2_Liq and so on."
    ]


def refuse_ambiguous(table: Table, tags: Iterable[str | None]) -> None:
    """Stop at a mistyped header, or at two analyses under one tag."""
    for header, meant in table.near_misses.items():
        if meant in (*PROBE_OXIDES, "H2O", "FeO", "Fe2O3", "Fe2O3t"):
            raise InputError(
                f"{name_of(table)} has a column {header!r}, which looks like a slip for {meant}. "
                f"Correct the header, or add `read_as='{header}={meant}'`."
            )
    if any(table.blocks(tag) > 1 and _is_another_analysis(table, tag) for tag in tags):
        raise InputError(
            f"{name_of(table)} has the oxides more than once, and nothing says which phase is "
            "which. Head them SiO2_Cpx and SiO2_Liq, and so on; or, if both are crystals, put one "
            "set under the other."
        )


def _is_another_analysis(table: Table, tag: str | None) -> bool:
    """Tell a second phase from the same analysis again (normalised, say), which is harmless."""
    both = np.array([oxides_in(table, tag, block) for block in (0, 1)])
    main = both[:, :, positions(["SiO2", "MgO", "CaO"])]
    gap = np.ptp(ratio(main, main.sum(axis=2, keepdims=True)), axis=0).max(axis=1)
    compared = np.isfinite(gap) & (np.abs(np.nansum(both[1], axis=1) - 97.5) < 12.5)
    return bool(np.sum(gap[compared] > 0.001) > compared.sum() / 2)


def name_of(table: Table) -> str:
    """Return what a message calls a table."""
    if table.path is None:
        return "The table"
    return f"Sheet {table.sheet!r} of {table.path.name}" if table.sheet else table.path.name
