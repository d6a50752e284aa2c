"""Checks on the numbers of a table. They report; they change nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import MAJOR_OXIDES, element_of, unit_factor, usual_unit
from lithoml.io.tables.checks.swaps import swapped_columns
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.columns.column import Role
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.table import Table
from lithoml.io.tables.wording import counted, listing
from lithoml.io.tables.words.column_values import Floats, Mask
from lithoml.io.tables.words.species import ELEMENTS

LOWEST_TOTAL, HIGHEST_TOTAL = 95.0, 103.0
_LEAST_OXIDES = 6
# The least, in ppm, that is at all typical of rocks and their common minerals.
_FLOORS = {
    **dict.fromkeys(("Si", "SiO2", "Al2O3", "FeO", "FeOt", "Fe2O3t", "MgO", "CaO"), 100.0),
    **dict.fromkeys(("Al", "Fe", "Mg", "Ca", "Na", "K", "Ti", "Mn", "P", "Na2O", "K2O"), 3.0),
    **dict.fromkeys(("Sr", "Ba", "Zr", "V", "Zn"), 0.1),
}
_CAN_BE_MAJOR = {"H", "C", "N", "O", "F", "S", "Cl", "Cr", "Ni", "Cu", "As", "Pb"}
_UNIT_SLIP = 300
"""A ratio this large between two reports of one thing is a wrong unit, not a poor analysis."""


def check_table(table: Table) -> list[str]:
    """Return a sentence for each sign of odd totals, duplicates, swapped columns or wrong units."""
    findings = []
    for (phase, block), analysis in table.analyses.items():
        tag = " ".join(filter(None, [phase, f"block {block + 1}" if block else ""]))
        oxides = {
            name: _detected(analysis.get(name)) for name in MAJOR_OXIDES if name in analysis.names
        }
        sentences = [
            *_odd_totals(table, analysis),
            *_wrong_units(table, analysis),
            *swapped_columns(table, oxides),
        ]
        findings += [f"{tag}: {sentence}" if tag else sentence for sentence in sentences]
    return [*findings, *_swapped_conditions(table), *_duplicates(table)]


def _detected(measured: Measured | None) -> Floats:
    assert measured is not None
    return np.where(measured.detected, measured.values, np.nan)


def _where(table: Table, rows: Mask) -> str:
    return (
        f"{counted(int(rows.sum()), 'sample')} ({table.layout.name_rows(table.source_rows[rows])})"
    )


def _odd_totals(table: Table, analysis: Analysis) -> Iterator[str]:
    given = {column.analyte or "" for column in analysis.columns} - ELEMENTS
    if len({element_of(name) for name in given}) < _LEAST_OXIDES or "SiO2" not in given:
        return
    volatiles = given & {"LOI", "H2O", "H2O+", "CO2"}
    by_element = {element_of(name): name for name in sorted(given - volatiles - {"H2O-", "CO"})}
    names = {**by_element, "Fe": "FeOt"} if "Fe" in by_element else by_element
    oxides = {name: _detected(analysis.get(name)) for name in (*names.values(), *volatiles)}
    absent = np.full(len(table), np.nan)
    water = np.fmax(oxides.get("H2O", absent), oxides.get("H2O+", absent))
    lost = np.nansum([water, oxides.get("CO2", absent)], axis=0)
    loi = oxides.get("LOI", absent)
    solids = np.array([oxides[name] for name in names.values()])
    dry = np.nansum(solids, axis=0)
    totals = dry + np.where(np.isnan(loi), lost, loi)
    main = solids[pd.DataFrame(solids).median(axis=1).to_numpy() > 3]
    is_complete = ((solids > 0).sum(axis=0) >= _LEAST_OXIDES) & ~np.isnan(main).any(axis=0)
    is_complete &= np.nan_to_num(oxides["SiO2"], nan=1) > 0
    # Analyses are often recast to 100 without their volatiles, which are still listed.
    odd = is_complete & ((totals < LOWEST_TOTAL) | (np.minimum(dry, totals) > HIGHEST_TOTAL))
    if odd.any():
        low, high = totals[odd].min(), totals[odd].max()
        span = f"{low:.1f}" if low == high else f"{low:.1f} to {high:.1f}"
        yield (
            f"The oxides total {span} wt%, outside {LOWEST_TOTAL:g}-{HIGHEST_TOTAL:g}, "
            f"in {_where(table, odd)}."
        )


def _wrong_units(table: Table, analysis: Analysis) -> Iterator[str]:
    for column in analysis.columns:
        name, unit = column.analyte or "", column.unit or "ppm"
        ppm = _detected(table.numbers(column.name)) * unit_factor(unit, "ppm")
        positive = ppm[ppm > 0]
        if not len(positive):
            continue
        typical = float(np.median(positive))
        if (impossible := ppm > 1.05e6).any():
            yield f"{column.name} is above 100 wt% in {_where(table, impossible)}: is it in {unit}?"
        elif _is_implausible(name, unit, typical):
            shown = typical * unit_factor("ppm", unit)
            yield f"{column.name} is typically {shown:.3g} {unit}: is that the right unit?"
        elif usual_unit(name) == "wt%" and (far := _far_above(ppm, typical)).any():
            yield f"{column.name} looks to be in another unit in {_where(table, far)}."


def _is_implausible(analyte: str, unit: str, ppm: float) -> bool:
    if analyte in _FLOORS:
        return ppm < _FLOORS[analyte]
    return unit == "wt%" and analyte in ELEMENTS - _CAN_BE_MAJOR and ppm > 1e5


def _far_above(ppm: Floats, typical: float) -> Mask:
    return (ppm > _UNIT_SLIP * typical) & (ppm > 5e5)


def _swapped_conditions(table: Table) -> Iterator[str]:
    """No experiment runs at 1,200 kbar and 2 °C."""
    typical = {}
    for column in table.columns:
        key = "".join(filter(str.isalpha, column.name.casefold()))
        quantity = {"pkbar": "P", "pgpa": "P", "tc": "T", "tk": "T"}.get(key)
        if quantity and column.role is Role.NUMBER:
            typical[quantity] = column.name, pd.Series(table.numbers(column.name).values).median()
    if len(typical) == 2 and typical["P"][1] > 500 and typical["T"][1] < 100:
        yield f"{typical['P'][0]} and {typical['T'][0]} look swapped."


def _duplicates(table: Table) -> Iterator[str]:
    ids = pd.Series(table.ids, dtype=object)
    repeated = ids[ids.duplicated() & (ids != "")].unique()
    if len(repeated):
        names = listing(map(repr, repeated), most=3)
        yield f"Duplicate sample names: {counted(len(repeated), 'name')} on several rows ({names})."
    analytes = [column.name for column in table.columns if column.role is Role.ANALYTE]
    if len(analytes) >= 3:
        values = pd.DataFrame({name: table.numbers(name).values for name in analytes})
        copies = (values.duplicated() & ((values > 0).sum(axis=1) >= 3)).to_numpy()
        if copies.any():
            yield f"Duplicate analyses: an earlier row is repeated by {_where(table, copies)}."
