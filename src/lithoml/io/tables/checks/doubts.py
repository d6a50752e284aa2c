"""Test the reading of a whole table against chemistry. A doubt reaches every tool's notes."""

from collections.abc import Iterator

import numpy as np

from lithoml.chemistry.oxides import element_of, mass_factor, stoichiometry, unit_factor
from lithoml.io.tables.checks.totals import detected, totals_of
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.guesses import Guess, Weight
from lithoml.io.tables.table import Table
from lithoml.io.tables.wording import listing
from lithoml.io.tables.words.column_values import Floats
from lithoml.io.tables.words.quantities import NOT_BY_WEIGHT
from lithoml.io.tables.words.species import ELEMENTS, usual_oxide

_ROWS_TESTED = 2000
_FAR_OFF = 10.0
"""wt% beyond the usual totals: more than hydration or a poor analysis explains."""


def find_doubts(table: Table) -> Iterator[Guess]:
    """Yield a doubt for each way in which most of the analyses are impossible as read."""
    if table.layout.transposed and table.analyses:
        for name in filter(NOT_BY_WEIGHT.search, table.ids):
            yield Guess(
                f"{name!r} was read as a sample", "it names no weights", "skip_rows=", Weight.DOUBT
            )
    rows = slice(None, None, len(table) // _ROWS_TESTED + 1)
    for (phase, block), whole in table.analyses.items():
        read = {c.name: table.numbers(c.name)[rows] for c in (*whole.columns, whole.total) if c}
        analysis = Analysis(whole.columns, whole.total, read.__getitem__)
        ppm = {
            column.name: detected(read[column.name]) * unit_factor(column.unit or "ppm", "ppm")
            for column in whole.columns
        }
        stated = read[whole.total.name].values if whole.total else None
        tag = " ".join(filter(None, [phase, f"block {block + 1}" if block else ""]))
        found = (*_totals(analysis, stated), *_amounts(analysis, ppm), *_atoms(analysis, ppm))
        for what, evidence in found:
            yield Guess(f"in {tag}, {what}" if tag else what, evidence, "read_as=", Weight.DOUBT)


def _median(values: Floats) -> float:
    positive = values[values > 0]
    return float(np.median(positive)) if len(positive) else np.nan


def _totals(analysis: Analysis, stated: Floats | None) -> Iterator[tuple[str, str]]:
    totals = totals_of(analysis)
    if totals is None or not (count := totals.is_complete.sum()):
        return
    usual = f"the oxides typically total {_median(totals.values[totals.is_complete]):.3g} wt%"
    if totals.outside(_FAR_OFF).sum() > count / 2:
        yield usual, "a column may be missing, in another unit or no concentration"
    elif stated is not None and _median(stated) < 105:
        is_short = totals.is_complete & totals.outside() & (stated - totals.values > 3)
        if is_short.sum() > 0.8 * count:
            yield usual, f"the file's own total is {_median(stated):.3g}, so one may be unread"


def _amounts(analysis: Analysis, ppm: dict[str, Floats]) -> Iterator[tuple[str, str]]:
    if over := [name for name, values in ppm.items() if _median(values) > 1.02e6]:
        yield f"{listing(over)} would be above 100 wt%", "the unit cannot be right"
    first: dict[str, tuple[str, Floats]] = {}
    for column in analysis.columns:
        analyte = column.analyte or ""
        # Iron, sulfur, carbon and water are reported in parts that need not agree.
        if (element := element_of(analyte)) in ELEMENTS - {"Fe", "S", "C", "H"}:
            amounts = ppm[column.name] * mass_factor(analyte, element)
            name, earlier = first.setdefault(element, (column.name, amounts))
            ratio = _median(amounts / np.where(earlier > 0, earlier, np.nan))
            if max(ratio, 1 / ratio) > 30:
                what = f"{name!r} and {column.name!r} differ {max(ratio, 1 / ratio):,.0f}-fold"
                yield what, "one may be in another unit, or no concentration"


def _atoms(analysis: Analysis, ppm: dict[str, Floats]) -> Iterator[tuple[str, str]]:
    """Oxygen balances the other elements either by weight or by atoms."""
    amounts = {c.analyte or "": np.nan_to_num(ppm[c.name]) for c in analysis.columns}
    if not {"O", "Si"} <= amounts.keys() <= ELEMENTS:
        return
    oxygen = _median(amounts.pop("O"))
    by_weight = by_atoms = np.zeros_like(amounts["Si"])
    for element, amount in amounts.items():
        _, atoms, oxygens = stoichiometry(usual_oxide(element))
        by_weight = by_weight + amount * (mass_factor(element, usual_oxide(element)) - 1)
        by_atoms = by_atoms + amount * oxygens / atoms
    if abs(_median(by_atoms) / oxygen - 1) < 0.03 and _median(by_weight) < 0.75 * oxygen:
        yield "the elements may be in atomic per cent", "the oxygen balances them as atoms"
