"""Checks on the numbers of a table. They report; they change nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import MAJOR_OXIDES, unit_factor
from lithoml.io.tables.checks.swaps import swapped_columns
from lithoml.io.tables.checks.totals import HIGHEST_TOTAL, LOWEST_TOTAL, Totals, detected, totals_of
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.column_values import Mask, typical
from lithoml.io.tables.words.meanings import Role
from lithoml.wording import counted, listing

_UNIT_SLIP = 300
"""A ratio this large between two reports of one thing is a wrong unit, not a poor analysis."""


def check_table(table: Table) -> list[str]:
    """Return a sentence for each sign of odd totals, duplicates, swapped columns or wrong units."""
    findings = []
    for (phase, block), analysis in table.analyses.items():
        tag = " ".join(filter(None, [phase, f"block {block + 1}" if block else ""]))
        oxides = {
            name: detected(analysis.get(name)) for name in MAJOR_OXIDES if name in analysis.names
        }
        totals = totals_of(analysis)
        sentences = [
            *_odd_totals(table, totals),
            *_wrong_units(table, analysis, totals),
            *swapped_columns(table, oxides),
        ]
        findings += [f"{tag}: {sentence}" if tag else sentence for sentence in sentences]
    return [*findings, *_swapped_conditions(table), *_duplicates(table)]


def _where(table: Table, rows: Mask) -> str:
    return (
        f"{counted(int(rows.sum()), 'sample')} ({table.layout.name_rows(table.source_rows[rows])})"
    )


def _odd_totals(table: Table, totals: Totals | None) -> Iterator[str]:
    if totals and (odd := totals.outside()).any():
        low, high = totals.values[odd].min(), totals.values[odd].max()
        span = f"{low:.1f}" if low == high else f"{low:.1f} to {high:.1f}"
        yield (
            f"The oxides total {span} wt%, outside {LOWEST_TOTAL:g}-{HIGHEST_TOTAL:g}, "
            f"in {_where(table, odd)}."
        )


def _wrong_units(table: Table, analysis: Analysis, totals: Totals | None) -> Iterator[str]:
    # Where the oxides add up, much or little of one only makes it another mineral.
    adds_up = (
        ~totals.outside() & (np.abs(totals.dry - 75) < 35)
        if totals
        else np.zeros(len(table), dtype=bool)
    )
    for column in analysis.columns:
        ppm = detected(table.numbers(column.name)) * unit_factor(column.unit or "ppm", "ppm")
        is_far = (ppm > _UNIT_SLIP * typical(ppm)) & (ppm > 5e5) & ~adds_up
        if (odd := is_far | (ppm > 1.05e6)).any():
            yield f"{column.name} looks to be in another unit in {_where(table, odd)}."


def _swapped_conditions(table: Table) -> Iterator[str]:
    """No experiment runs at 1,200 kbar and 2 °C."""
    medians = {}
    for column in table.columns:
        key = "".join(filter(str.isalpha, column.name.casefold()))
        quantity = {"pkbar": "P", "pgpa": "P", "tc": "T", "tk": "T"}.get(key)
        if quantity and column.role is Role.NUMBER:
            medians[quantity] = column.name, pd.Series(table.numbers(column.name).values).median()
    if len(medians) == 2 and medians["P"][1] > 500 and medians["T"][1] < 100:
        yield f"{medians['P'][0]} and {medians['T'][0]} look swapped."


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
