"""Settle the unit of each analyte whose header gives none."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import PPM_PER_UNIT, element_of, usual_unit
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.io.tables.words.vocabulary import unit_named

_ROCK_FORMING = {"Si", "Al", "Fe", "Mg", "Ca", "Na", "K"}
_MINOR = {"Ti", "Mn", "P", "S", "C"}
_PRECIOUS = {"Os", "Ir", "Ru", "Rh", "Pt", "Pd", "Re", "Au"}
_BESIDE_OXIDES = {"F", "Cl", "S", "C"}


def settle_units(fields: list[Field]) -> None:
    """Use a column of units if there is one, and else the usual unit or the size of the numbers."""
    for before, field in pairwise(analytes_of(fields)):
        # Papers give the unit once, as in "Os (ppb), Ir, Ru".
        if not field.column.unit and {before.column.analyte, field.column.analyte} <= _PRECIOUS:
            field.update(unit=before.column.unit)
    unknown = [field for field in analytes_of(fields) if not field.column.unit]
    if not unknown or _apply_row_units(fields, unknown):
        return
    elements = [field for field in unknown if field.column.analyte in ELEMENTS]
    in_percent = _elements_in_percent(elements, analytes_of(fields)) if elements else []
    for field in unknown:
        if field in elements:
            unit = "wt%" if field in in_percent else "ppm"
        else:
            unit = "ppm" if field.typical > 110 else "wt%"
        field.update(unit=unit, unit_assumed=True)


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
    if not oxides and len(possible) == len(elements) > 1 and sums_to_hundred(elements):
        return elements
    majors = [field for field in possible if field.column.analyte in _ROCK_FORMING]
    all_majors = [field for field in elements if field.column.analyte in _ROCK_FORMING]
    # Tens of ppm of Al, Na and K are traces in quartz or water, not tens of percent.
    are_majors = len(majors) == len(all_majors) >= 3 and 1 < _typical_sum(majors) < 75
    minor = (_MINOR if are_majors else set()) | (_BESIDE_OXIDES if oxides else set())
    minors = [field for field in possible if field.column.analyte in minor and field.typical < 5]
    twins = [field for field in possible if any(_is_twin(field, oxide) for oxide in oxides)]
    return (majors if are_majors else []) + minors + twins


def _is_twin(element: Field, oxide: Field) -> bool:
    """Whether a column holds the element of an oxide in wt%, in numbers of the same size."""
    is_same = element_of(oxide.column.analyte or "") == element.column.analyte
    in_percent = oxide.column.unit in (None, "wt%")
    return is_same and in_percent and 0.1 < element.typical / oxide.typical < 10


def _typical_sum(fields: list[Field]) -> float:
    return float(np.nansum([field.typical for field in fields]))


def sums_to_hundred(fields: list[Field]) -> bool:
    """Sulfides and metals are reported as elements in wt%."""
    sums = np.nansum([field.values.numbers for field in fields], axis=0)
    return bool((np.abs(sums - 100) < 4).mean() >= 0.7)


def has_unusual_unit(field: Field) -> bool:
    """Whether the reader assumed a unit other than the usual one."""
    column = field.column
    return column.unit_assumed and column.unit != usual_unit(column.analyte or "")
