"""Prove a reading, or say what could not be proved.

A reading is confirmed if the chemistry supports every column of it, and nothing contradicts it:
analyses total as they should, elements agree with their oxides, or units are stated and the values
are such as real materials have.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from lithoml.chemistry.oxides import element_of, mass_factor, unit_factor
from lithoml.io.tables.checks.totals import detected, totals_of
from lithoml.io.tables.columns.abundances import enrichment, is_common
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.columns.units import WEAK_EVIDENCE
from lithoml.io.tables.guesses import Guess, doubt
from lithoml.io.tables.rows.summary_rows import named_as_statistics
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.column_values import Floats, Mask, typical
from lithoml.io.tables.words.meanings import InputColumn, Role
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.wording import listing

_UNKNOWN_AMOUNT = re.compile(r"(?i)[^\W_]{1,12}[ _(\[]+(?:pp[mb]|wt\.? ?%)[)\]]?")
_ROWS_TESTED = 2000
_MOST_OXYGEN = 5.65e5
"""ppm. No silicate holds more by weight, and none less by atoms."""
_STRAY_SHARE = 0.005
"""Every large compilation has this share of bad rows or cells, which is no fault of the reading."""
_POOR, _FAR_OFF, _NO_ANALYSIS = 5.0, 10.0, 30.0
"""wt% beyond the usual totals: a wet analysis, more than water explains, and something else."""
_LEAST_GAIN = 0.5
"""wt%. Totals scatter by about this much."""
_AGREEMENT, _DISAGREEMENT = 1.25, 3.0
"""Ratios between two measures of one element."""
_NEVER_SCARCE = {"Si", "Al", "Fe", "Mg", "Ca", "Ti"}
_LEAST_ENRICHMENT = 5e-4
"""Less of one of these, against common rocks, is more often a wrong unit than a pure mineral."""


def confirm(table: Table) -> None:
    """Set how many of a table's values the chemistry supports, and add the doubts that remain."""
    blocks = [_Block(table, analysis) for analysis in table.analyses.values()]
    proved = {column for block in blocks for column in block.proved()}
    found = [*_unread(table), *(each for block in blocks for each in block.contradictions())]
    guessed = []
    for block in blocks:
        for column in block.amounts:
            amount = typical(block.amounts[column])
            if column in proved or (proved and is_common(column.analyte or "", amount, "ppm")):
                table.support += int((block.amounts[column] > 0).sum()) * block.step
            else:
                guessed.append(column)
    if guessed:
        units = " or ".join(dict.fromkeys(str(column.unit) for column in guessed))
        names = listing((column.name for column in guessed), most=3)
        found.append(doubt(f"nothing shows that {names} should be read as {units}", "read_as="))
    table.guesses += dict.fromkeys([*found, *_odd_rows(table)])


class _Block:
    """One analysis in a sample of the rows. `amounts` are in ppm, of the columns that have any."""

    def __init__(self, table: Table, whole: Analysis) -> None:
        self.table = table
        self.step = len(table) // _ROWS_TESTED + 1
        self.rows = table.source_rows[:: self.step]
        columns = filter(None, (*whole.columns, whole.total))
        self.read = {column.name: table.numbers(column.name)[:: self.step] for column in columns}
        self.stated = self.read[whole.total.name].values if whole.total else None
        self.totals = totals_of(Analysis(whole.columns, whole.total, self.read.__getitem__))
        self.amounts = {
            column: values * unit_factor(column.unit or "ppm", "ppm")
            for column in whole.columns
            if ((values := detected(self.read[column.name])) > 0).any()
        }

    def proved(self) -> Iterator[InputColumn]:
        """Yield the columns for which there is positive evidence."""
        if self._rows_of_one_number().mean() > 0.5:
            return
        for column, amounts in self.amounts.items():
            is_stated = not column.unit_assumed or column.evidence not in WEAK_EVIDENCE
            is_scarce = (
                enrichment(column.analyte or "", typical(amounts), "ppm") < _LEAST_ENRICHMENT
            )
            is_major = element_of(column.analyte or "") in _NEVER_SCARCE
            if is_stated and typical(amounts) < 1.02e6 and not (is_scarce and is_major):
                yield column
        if self._is_whole():
            yield from (c for c in self.amounts if c.analyte not in ELEMENTS and c.unit == "wt%")
        for first, second, ratio in self._twins():
            if ratio < _AGREEMENT and first.analyte != second.analyte:
                yield from (first, second)

    def _is_whole(self) -> bool:
        if self.totals and self.totals.is_complete.any():
            return self.totals.outside(_POOR).sum() < 0.3 * self.totals.is_complete.sum()
        oxides = [x for column, x in self.amounts.items() if column.analyte not in ELEMENTS]
        return len(oxides) > 1 and abs(typical(np.nansum(oxides, axis=0)) / 1e6 - 1) < 0.03

    def _twins(self) -> Iterator[tuple[InputColumn, InputColumn, float]]:
        """Yield the pairs of columns of one element, with the ratio between them."""
        elements = {column: element_of(column.analyte or "") for column in self.amounts}
        # Iron, sulfur, carbon and water are reported in parts that need not agree.
        repeated = {x for x, count in Counter(elements.values()).items() if count > 1}
        repeated -= {"Fe", "S", "C", "H", "LOI"}
        for first, second in combinations([c for c in elements if elements[c] in repeated], 2):
            if elements[first] == elements[second]:
                factor = mass_factor(first.analyte or "", second.analyte or "")
                other = np.where(self.amounts[second] > 0, self.amounts[second], np.nan)
                ratio = typical(self.amounts[first] * factor / other)
                yield first, second, max(ratio, 1 / ratio)

    def _completing(self) -> Iterator[InputColumn]:
        """Yield the plain numbers that stand among the oxides, and bring their total nearer 100."""
        lack = 100 - typical(self.totals.values) if self.totals else 0
        columns = self.table.columns
        for left, column, right in zip(columns, columns[1:], columns[2:], strict=False):
            is_among = left in self.amounts and right in self.amounts and right.unit == "wt%"
            if is_among and column.role is Role.NUMBER and not column.evidence:
                amount = typical(self.table.numbers(column.name).values)
                if abs(lack - amount) < lack - _LEAST_GAIN:
                    yield column

    def _rows_of_one_number(self) -> Mask:
        numbers = np.array([detected(measured) for measured in self.read.values()])
        highest = np.fmax.reduce(numbers)
        return ((numbers > 0).sum(axis=0) >= 3) & (highest == np.fmin.reduce(numbers))

    def contradictions(self) -> Iterator[Guess]:
        """Yield each way in which the values are impossible as they were read."""
        least: dict[str, Floats] = {}
        for column, amounts in self.amounts.items():
            element = element_of(column.analyte or "")
            least[element] = np.fmin(least.get(element, amounts), amounts)
        if (
            whole := typical(np.nansum([0 * self.rows, *least.values()], axis=0)) / 1e4
        ) > 100 + 2 * _FAR_OFF:
            yield doubt(f"the analytes would add up to {whole:,.0f} wt%", "read_as=")
        odd = self._rows_of_one_number()
        if self.totals and (complete := self.totals.is_complete).any():
            total = f"the oxides typically total {typical(self.totals.values[complete]):.3g} wt%"
            short = 0 if self.stated is None else typical(self.stated) - self.totals.values
            is_short = self.totals.outside() & (short > 3) & (short < _FAR_OFF)
            if (self.totals.outside(_FAR_OFF) | is_short).sum() > complete.sum() / 2:
                yield doubt(f"{total}, so a column may be missing or in another unit", "read_as=")
            else:
                odd |= self.totals.outside(_NO_ANALYSIS)
        for column in self._completing():
            yield doubt(f"the unread column {column.name!r} would complete the totals", "read_as=")
        for first, second, ratio in self._twins():
            if ratio > _DISAGREEMENT:
                yield doubt(
                    f"{first.name!r} and {second.name!r} differ {ratio:,.0f}-fold", "read_as="
                )
        if {"Si", "O"} <= least.keys() and typical(least["O"]) > _MOST_OXYGEN:
            yield doubt("the oxygen shows that the elements may be in atomic per cent", "read_as=")
        yield from _unless_stray(self.table, self.rows, odd, "may hold no analysis", "skip_rows=")
        unreadable = np.any([measured.unreadable for measured in self.read.values()], axis=0)
        yield from _unless_stray(
            self.table, self.rows, unreadable, "had cells that could not be read", "missing="
        )


def _unless_stray(
    table: Table, rows: np.ndarray, odd: Mask, fault: str, option: str
) -> Iterator[Guess]:
    if odd.mean() > _STRAY_SHARE:
        yield doubt(f"{table.layout.name_rows(rows[odd])} {fault}", option)


def _unread(table: Table) -> Iterator[Guess]:
    for name, analyte in table.near_misses.items():
        what = f"column {name!r} looks like {analyte}, but is not read as that"
        yield doubt(what, f"read_as={f'{name}={analyte}'!r}")
    for column in table.columns if table.analyses else ():
        if (
            column.role is Role.NUMBER
            and not column.evidence
            and _UNKNOWN_AMOUNT.fullmatch(column.name)
        ):
            yield doubt(
                f"column {column.name!r} has a concentration's unit, but no analyte", "read_as="
            )


def _odd_rows(table: Table) -> Iterator[Guess]:
    """Doubt the rows that were kept though they may be no samples, and the reverse."""
    layout = table.layout
    if lost := [each.row for each in layout.skipped if each.may_be_data]:
        yield doubt(
            f"{layout.name_rows(lost)} held numbers, but no samples were read there", "keep_rows="
        )
    if table.analyses:
        named = named_as_statistics(table.ids[:_ROWS_TESTED])
        yield from _unless_stray(
            table, table.source_rows[:_ROWS_TESTED], named, "may be statistics", "skip_rows="
        )
