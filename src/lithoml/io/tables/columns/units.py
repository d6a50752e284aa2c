"""Settle the unit of each analyte whose header gives none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import PPM_PER_UNIT, element_of
from lithoml.io.tables.columns.chemistry import row_sums, sums_to
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.wording import shortened
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import NOT_BY_WEIGHT, names_other_quantity
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.io.tables.words.vocabulary import fold, split_unit, split_words, unit_named

_ROCK_FORMING = {"Si", "Al", "Fe", "Mg", "Ca", "Na", "K"}
_MINOR = {"Ti", "Mn", "P", "S", "C", "O"}
_PRECIOUS = {"Os", "Ir", "Ru", "Rh", "Pt", "Pd", "Re", "Au"}
_BESIDE_OXIDES = {"F", "Cl", "S", "C"}
_SELDOM_BELOW_1_PPM = {"Sr", "Ba", "Zr", "Zn", "V", "Cr", "Ni", "Cu"}
_BALANCE = re.compile(r"bal(?:ance)?|le|light elements?|rest|resid(?:ue|ual)", re.IGNORECASE)
_BY_SIZE = "the size of the numbers"
_BY_SUM = "they add up to 100"
WEAK_EVIDENCE = ("", _BY_SIZE, _BY_SUM)
"""It proves no unit: atomic per cents add up to 100 too."""
_WHOLES = {"wt%": 100, "g/kg": 1e3, "ppm": 1e6}


def settle_units(fields: list[Field], captions: Sequence[str]) -> None:
    """Go by a column of units, else block by block by sums, captions and the numbers' size."""
    for before, field in pairwise(analytes_of(fields)):
        # Papers give the unit once, as in "Os (ppb), Ir, Ru".
        if not field.column.unit and {before.column.analyte, field.column.analyte} <= _PRECIOUS:
            field.update(unit=before.column.unit)
    unknown = [field for field in analytes_of(fields) if not field.column.unit]
    if not unknown or _apply_row_units(fields, unknown):
        return
    for key in dict.fromkeys((field.column.phase, field.column.block) for field in unknown):
        block = [f for f in analytes_of(fields) if (f.column.phase, f.column.block) == key]
        _apply_atomic_caption(block, captions)
        for members, unit, evidence in _evidence(analytes_of(block), fields, captions):
            for field in members:
                if not field.column.unit:
                    field.update(unit=unit, unit_assumed=True, evidence=evidence)


def _evidence(
    block: list[Field], fields: list[Field], captions: Sequence[str]
) -> Iterator[tuple[list[Field], str, str]]:
    """Yield columns, their unit and why, from the strongest evidence to the weakest."""
    unknown = [field for field in block if not field.column.unit]
    elements = [field for field in unknown if field.column.analyte in ELEMENTS]
    oxides = [field for field in unknown if field not in elements]
    numbers = [field for field in fields if field.column.role is Role.NUMBER]
    balance = [f for f in numbers if _BALANCE.fullmatch(" ".join(split_words(f.name)[:1]))][:1]
    has_oxides = any(field.column.analyte not in ELEMENTS for field in block)
    for unit, whole in _WHOLES.items():
        if balance and len(unknown) > 1 and sums_to(whole, [*block, *balance], leeway=0.01):
            yield unknown, unit, f"with {balance[0].name!r} they add up to {whole:,.0f}"
        if len(oxides) >= 5 and unit != "wt%" and sums_to(whole, oxides, leeway=0.1):
            yield oxides, unit, f"they add up to {whole:,.0f}"
    if len(elements) > 1 and not has_oxides and sums_to(100, elements):
        yield elements, "wt%", _BY_SUM
    if elements and _fill_the_total(elements, block, fields):
        yield elements, "wt%", "the file's total includes them"
    yield from _captioned(elements, captions, has_oxides)
    yield _elements_in_percent(elements, block), "wt%", _BY_SIZE
    yield [field for field in oxides if field.typical > 110], "ppm", _BY_SIZE
    yield oxides, "wt%", ""
    yield elements, "ppm", ""


def _fill_the_total(elements: list[Field], block: list[Field], fields: list[Field]) -> bool:
    after = fields[fields.index(block[-1]) :]
    total = next((field for field in after if field.column.role is Role.TOTAL), None)
    if total is None or not 50 < total.typical < 105:
        return False
    gap = np.abs(row_sums(block) - total.values.numbers)
    least = min(0.1 * np.median(row_sums(elements)), 0.3)
    return bool(least > 0.01 and (gap < least).mean() >= 0.7)


def _clauses(captions: Sequence[str]) -> list[str]:
    return [part for text in captions for part in re.split(r";|\. |\bexcept\b", fold(text))]


def _captioned(
    elements: list[Field], captions: Sequence[str], has_oxides: bool
) -> Iterator[tuple[list[Field], str, str]]:
    """Follow a title or footnote such as "Au in ppb", then one such as "All values in ppb"."""
    general = []
    for clause in _clauses(captions):
        unit, rest = split_unit(clause)
        if not unit or split_unit(rest)[0] or names_other_quantity(clause):
            continue
        if re.search(r"\d ?(?:%|pp[mbt]|wt)", clause):
            continue  # An amount, as in "better than 5%", says nothing of the columns.
        words, evidence = set(split_words(rest)), f"the file says {shortened(clause)!r}"
        if named := [field for field in elements if field.column.analyte in words]:
            yield named, unit, evidence
        elif not words & ELEMENTS:
            general.append((unit, evidence))
    if elements and len({unit for unit, _ in general}) == 1:
        unit, evidence = general[0]
        is_possible = not has_oxides and np.median(row_sums(elements)) < 105
        if unit != "wt%" or (is_possible and not re.search("(?i)major", evidence)):
            is_for_traces = re.search("(?i)trace|minor", evidence)
            majors = _ROCK_FORMING | _MINOR | _BESIDE_OXIDES if is_for_traces or has_oxides else ()
            yield [f for f in elements if f.column.analyte not in majors], unit, evidence


def _apply_atomic_caption(block: list[Field], captions: Sequence[str]) -> None:
    """Atomic per cents add up to 100 too; only "All results in atomic%" tells them apart."""
    said = [text for text in _clauses(captions) if re.search("%|percent", text, re.IGNORECASE)]
    is_bare = all(field.column.analyte in ELEMENTS and not field.column.unit for field in block)
    if said and is_bare and all(map(NOT_BY_WEIGHT.search, said)) and sums_to(100, block):
        for field in block:
            field.demote(f"the file says {shortened(said[0])!r}")


def _apply_row_units(fields: list[Field], unknown: list[Field]) -> bool:
    """Handheld XRF exports give the unit of each reading in a column of its own."""
    source = next((f for f in fields if f.name.casefold() in ("unit", "units")), None)
    if source is None:
        return False
    codes, texts = pd.factorize(column_text(source.cells))
    units = [unit_named(text) for text in texts]
    if not any(units):
        return False
    scale = np.array([PPM_PER_UNIT.get(unit or "", np.nan) for unit in units])[codes]
    for field in unknown:
        field.update(unit=next(filter(None, units)))
        own = field.values.ppm_per_unit
        merged = scale if own is None else np.where(np.isnan(own), scale, own)
        field.values = replace(field.values, ppm_per_unit=merged)
    return True


def _elements_in_percent(elements: list[Field], analytes: list[Field]) -> list[Field]:
    possible = [field for field in elements if not (field.values.numbers > 101).any()]
    oxides = [field for field in analytes if field.column.analyte not in ELEMENTS]
    majors = [field for field in possible if field.column.analyte in _ROCK_FORMING]
    all_majors = [field for field in elements if field.column.analyte in _ROCK_FORMING]
    # Tens of ppm of Al, Na and K are traces in quartz or water, not tens of percent.
    are_majors = len(majors) == len(all_majors) >= 3 and 1 < _typical_sum(majors) < 75
    traces = [field for field in elements if field.column.analyte not in _ROCK_FORMING | _MINOR]
    # An instrument gives all in one unit: beside 22% of Si, Sr at 0.05 is no twentieth of a ppm.
    is_common = any(field.column.analyte in _SELDOM_BELOW_1_PPM for field in traces)
    if are_majors and is_common and all(f in possible and not f.typical >= 1 for f in traces):
        return possible
    minor = (_MINOR if are_majors else set()) | (_BESIDE_OXIDES if oxides else set())
    minors = [
        field
        for field in possible
        if field.column.analyte in minor and (field.typical < 5 or field.column.analyte == "O")
    ]
    twins = [field for field in possible if any(_is_twin(field, oxide) for oxide in oxides)]
    return (majors if are_majors else []) + minors + twins


def _is_twin(element: Field, oxide: Field) -> bool:
    """Whether a column holds the element of an oxide in wt%, in numbers of the same size."""
    is_same = element_of(oxide.column.analyte or "") == element.column.analyte
    in_percent = oxide.column.unit in (None, "wt%")
    return is_same and in_percent and 0.1 < element.typical / oxide.typical < 10


def _typical_sum(fields: list[Field]) -> float:
    return float(np.nansum([field.typical for field in fields]))
