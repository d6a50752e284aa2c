"""Which columns hold the melt's H2O and CO2, and what each row's values mean."""

import re

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import mass_factor, unit_factor
from lithoml.errors import InputError
from lithoml.io.tables import InputColumn, Role, Table
from lithoml.io.tables.words.cell_values import marker_key
from lithoml.thermo.assemblage import MAX_WATER
from lithoml.thermo.inputs.reading import amounts, name_of
from lithoml.thermo.phases.naming import silica
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.wording import listing

_WATER = re.compile(r"(?i)(melt.)?water(.content)?\W*(wt\W*)?")  # but not "Water depth"
_OTHER_WATER = re.compile(r"(?i)H[2₂]O[ _(]")
_BY_DIFFERENCE = re.compile(r"(?i)diff|vbd|100\s*-")
_CARBON = re.compile(r"(?i)(?<![a-z])CO[2₂]")
_NO_CONCENTRATION = re.compile(r"(?i)dens|fluid|mol|diad|CO[2₂]\s*/|%.*bubble|bubble.*%")
_WITH_BUBBLE = re.compile(r"(?i)tot|recon|restor|corr|\+|raman")
_UNITS = {"ppm": re.compile(r"(?i)ppm|[uµμ]g/g"), "wt%": re.compile(r"(?i)wt|%")}
_MOST_WT_CO2 = 3.0
"""A column of CO2 that states no unit is in ppm if it goes above this."""
_DEGASSED_WT = 1.0
_EVOLVED = 57.0
"""A melt with more wt% SiO2 than this held more than `_DEGASSED_WT` of water before it erupted."""


def water_in(table: Table, asked: str | None, doubts: list[str]) -> pd.DataFrame:
    """Return each row's `H2O` in wt%, from the first column that gives it one.

    It is infinite where it is unreadable. `is_melts` says that the header, or the user, calls it
    the melt's; `is_summed`, that it is part of the analysis; `is_measured`, that it is neither
    found by difference nor bound in the rock now, as H2O+ is.
    """
    columns = [c for c in table.columns if (c.name == asked if asked else _is_water(c))]
    columns.sort(key=lambda c: (not _is_measured(c), c.phase != MELT, c.analyte is None))
    analysis = table.analyses.get((None, 0))
    total = table.columns.index(analysis.total) if analysis and analysis.total else -1
    found = pd.DataFrame({"H2O": np.full(len(table), np.nan)})
    found[["is_melts", "is_summed", "is_measured"]] = False
    given = []
    for column in columns:
        measured = table.numbers(column.name)
        water = amounts(measured, always_present=True) * unit_factor(column.unit or "wt%", "wt%")
        if np.sum(water > MAX_WATER) > max(1, np.isfinite(water).sum() / 2):
            raise InputError(
                f"The water in {name_of(table)} reaches {np.nanmax(water):g}, which cannot be wt% "
                f"H2O in a melt. Give its unit (`read_as='{column.name}=ppm'`), or leave it out "
                f"(`read_as='{column.name}=text'`)."
            )
        water[measured.unreadable | measured.above] = np.inf
        rows = found["H2O"].isna() & ~np.isnan(water)
        found.loc[rows, "H2O"] = water[rows]
        found.loc[rows, "is_melts"] = bool(asked or column.phase or not column.analyte)
        found.loc[rows, "is_summed"] = is_of_rocks(table) or table.columns.index(column) < total
        found.loc[rows, "is_measured"] = bool(asked) or _is_measured(column)
        if not np.isnan(water).all():
            given.append(column)
    if given and not asked:
        doubts += _on_water_columns(table, given)
    return found


def _on_water_columns(table: Table, given: list[InputColumn]) -> list[str]:
    """Say which water was used, if there was a choice."""
    used = [repr(column.name) for column in given if _is_measured(column)]
    if not used:
        return [
            f"{given[0].name!r} is no measurement of the melt's water, so it was not used. If it "
            "is one, name it with `h2o_column=`."
        ]
    others = [c for c in table.columns if c.role is Role.NUMBER and _OTHER_WATER.match(c.name)]
    if len(used) + len(others) == 1:
        return []
    return [
        f"Of several columns of water, each row's was taken from {', or else '.join(used)}. Choose "
        "one with `h2o_column=`."
    ]


def is_of_rocks(table: Table) -> bool:
    """Say whether the headers are those of bulk analyses, whose volatiles heat drove off."""
    return any(column.analyte in ("LOI", "H2O+") for column in table.columns)


def _is_water(column: InputColumn) -> bool:
    is_oxide = column.role is Role.ANALYTE and column.analyte in ("H2O", "H2O+")
    return (is_oxide and column.phase in (None, MELT)) or bool(_WATER.fullmatch(column.name))


def _is_measured(column: InputColumn) -> bool:
    is_bound = column.analyte == "H2O+" and column.phase is None
    return not is_bound and not _BY_DIFFERENCE.search(" ".join((column.name, *column.aliases)))


def magmas_water(water: pd.DataFrame, tags: np.ndarray, melts: np.ndarray) -> np.ndarray:
    """Return the water that was the magma's, judging each row by itself.

    Unless the header says that it is the melt's, it is not if the crystal could hold it itself,
    or if the glass has degassed. `tags` name the phase that the water stands beside.
    """
    amount = water["H2O"].to_numpy()
    most = pd.Series(tags).map({tag: phase.own_water for tag, phase in PHASES.items()}).to_numpy()
    is_own = (amount < most) & ((amount > 0) | water["is_summed"])
    is_degassed = (amount < _DEGASSED_WT) & (silica(melts) > _EVOLVED)
    is_magmas = water["is_measured"] & (water["is_melts"] | ~(is_own | is_degassed))
    return np.where(is_magmas, amount, np.nan)


def carbon_in(table: Table, asked: str | None) -> tuple[np.ndarray, list[str]]:
    """Return each row's CO2 in ppm, and the doubts that go with a pressure from it."""
    columns = [c for c in table.columns if (c.name == asked if asked else _is_carbon(c))]
    values = {column: _carbon_of(table, column) for column in columns}
    columns = [column for column in columns if np.isfinite(values[column]).any()]
    if len(columns) != 1:
        several = (
            "There is no saturation pressure, since CO2 is in "
            f"{listing(repr(c.name) for c in columns)}. "
            "Choose with `co2=` the sum of glass and bubble; add it as a column if need be."
        )
        return np.full(len(table), np.nan), [several] if columns else []
    (column,) = columns
    doubts = []
    stated = (unit for unit, pattern in _UNITS.items() if pattern.search(column.name))
    unit = next(stated, None) if column.unit_assumed or not column.unit else column.unit
    if unit is None:
        unit = "ppm" if np.nanmax(values[column]) > _MOST_WT_CO2 else "wt%"
        doubts.append(
            f"{column.name!r} states no unit, and by its size was read as {unit}. If that is "
            "wrong, head it CO2_ppm or CO2 (wt%)."
        )
    if not _WITH_BUBBLE.search(column.name):
        part = "bubble" if "bubble" in column.name.casefold() else "glass"
        doubts.append(
            f"The CO2 seems to be that of the {part} alone. Give the sum of glass and bubble, or "
            "the pressures may be far too low."
        )
    if (table.numbers(column.name).below & np.isnan(values[column])).any():
        doubts.append("A CO2 of n.d. gives no pressure. If it means not detected, write 0.")
    as_dioxide = mass_factor("C", "CO2") if column.analyte == "C" else 1
    return values[column] * unit_factor(unit, "ppm") * as_dioxide, doubts


def _carbon_of(table: Table, column: InputColumn) -> np.ndarray:
    """Below detection is zero, but "n.d." may also mean not determined."""
    measured = table.numbers(column.name)
    values = amounts(measured, always_present=False)
    if measured.below.any():
        values[[marker_key(text) == "nd" for text in table.text(column.name)]] = np.nan
    return values


def _is_carbon(column: InputColumn) -> bool:
    is_named = column.analyte == "CO2" or bool(_CARBON.search(column.name))
    is_amount = column.role in (Role.ANALYTE, Role.NUMBER) and column.phase in (None, MELT)
    return is_named and is_amount and not _NO_CONCENTRATION.search(column.name)
