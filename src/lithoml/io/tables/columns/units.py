"""Settle the unit of each analyte whose header gives none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import PPM_PER_UNIT
from lithoml.io.tables.columns.abundances import enrichment
from lithoml.io.tables.columns.chemistry import row_sums, sums_to
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import NOT_BY_WEIGHT, names_other_quantity
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.io.tables.words.vocabulary import fold, split_unit, split_words, unit_named
from lithoml.wording import shortened

_ROCK_FORMING = {"Si", "Al", "Fe", "Mg", "Ca", "Na", "K"}
_MAY_BE_PERCENT = _ROCK_FORMING | {"Ti", "Mn", "P", "S", "C", "O", "F", "Cl"}
_SCARCE = 0.005
"""Below this share of what rocks commonly hold, a number is nearer to it in per cent."""
_PRECIOUS = {"Os", "Ir", "Ru", "Rh", "Pt", "Pd", "Re", "Au"}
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
    yield _elements_in_percent(elements), "wt%", _BY_SIZE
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
            majors = _MAY_BE_PERCENT if is_for_traces or has_oxides else ()
            yield [f for f in elements if f.column.analyte not in majors], unit, evidence


def _apply_atomic_caption(block: list[Field], captions: Sequence[str]) -> None:
    """Moles and atoms add up to 100 too; only "All results in atomic%" tells them apart."""
    said = [text for text in _clauses(captions) if re.search("(?i)%|percent", text)]
    if said and all(map(NOT_BY_WEIGHT.search, said)) and sums_to(100, block, leeway=0.005):
        for field in (field for field in block if not field.column.unit):
            field.set_aside(f"the file says {shortened(said[0])!r}")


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


def _elements_in_percent(elements: list[Field]) -> list[Field]:
    """Return the elements whose numbers would be far too small as ppm.

    An instrument gives all in one unit, so traces are in per cent only if most of them are.
    """
    possible = [field for field in elements if not (field.values.numbers > 101).any()]
    scarce = [f for f in possible if enrichment(f.column.analyte or "", f.typical, "ppm") < _SCARCE]
    majors = [field for field in elements if field.column.analyte in _ROCK_FORMING]
    traces = [field for field in elements if field.column.analyte not in _MAY_BE_PERCENT]
    # Tens of ppm of Al, Na and K are traces in quartz or water, not tens of per cent.
    if not set(majors) <= set(possible) or np.nansum([field.typical for field in majors]) > 75:
        scarce = [field for field in scarce if field not in majors]
    if len(majors) >= 3 and 2 * len(set(traces) & set(scarce)) > len(traces) > 0:
        return possible
    return [field for field in scarce if field not in traces]
