"""Take back the analytes that the columns around them show to be something else."""

import re
from collections import defaultdict
from itertools import product

from lithoml.chemistry.oxides import MAJOR_OXIDES, TOTAL_IRON, element_of, mass_factor
from lithoml.io.tables.columns.chemistry import sums_to
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.columns.vouching import (
    MOST_ATOMS,
    demote_signed,
    weigh_qualified,
)
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.species import ELEMENTS

UNLIKE_ISOTOPES = "the isotopes disagree, so none stands for the element"
NO_CHEMISTRY = "nothing else in the table is chemistry"
_IRON = (*TOTAL_IRON, "FeO", "Fe2O3")
_VOLATILES = {"F", "Cl", "S"}
_TRACE_METALS = ELEMENTS - _VOLATILES - {"H", "He", "C", "N", "O", "Ne", "Ar", "Kr", "Xe", "Co"}
_FRAMEWORK = {"Si", "Al", "Mg", "Ca", "Fe"}
_IN_FORMULA_UNITS = _FRAMEWORK | {"Ti", "Cr", "Mn", "Ni", "Na", "K", "P", "O"}
_LEAST_NORTHING = 5e5
_TEMPERATURE = re.compile(r"t|t[ _.(\[].*|temp.*", re.IGNORECASE)


def resolve_look_alikes(fields: list[Field]) -> None:
    """Tell P from pressure, Y from a coordinate, Co from CO, and concentrations from cations."""
    if not _is_chemical(fields):
        for field in fields:
            field.update(resembles=None, phase=None)
            if field.column.role is Role.ANALYTE:
                field.demote(NO_CHEMISTRY)
        return
    demote_signed(fields)
    _demote_cations(fields)
    _demote_end_members(fields)
    _resolve_carbon_monoxide(fields)
    for field in _bare_elements(fields):
        if role := _other_meaning(field, fields):
            field.demote("the columns beside it give it another meaning", role)
    weigh_qualified(fields)
    _resolve_isotopes(fields)
    _resolve_starred_iron(fields)
    _mark_axes(fields)


def _bare_elements(fields: list[Field]) -> list[Field]:
    """The element columns that give no unit."""
    return [
        field
        for field in analytes_of(fields)
        if field.column.analyte in ELEMENTS and not field.column.unit and not field.settled
    ]


def _is_chemical(fields: list[Field]) -> bool:
    """Features named B, C, F or V50 are no elements unless something else is chemistry."""
    bare = _bare_elements(fields)
    if any(f not in bare and not f.header.qualifier for f in analytes_of(fields)):
        return True
    if len({field.column.analyte for field in analytes_of(fields)} & set(MAJOR_OXIDES)) >= 4:
        return True
    symbols = {f.header.spelling: f for f in bare if len(f.column.analyte or "") == 2}
    if len(symbols) >= 3 or any(
        x in ELEMENTS and not f.header.qualifier for x, f in symbols.items()
    ):
        return True
    if {"C", "H", "N"} <= {f.header.spelling for f in bare} and "A" not in (f.name for f in fields):
        return True
    return len({field.column.resembles for field in fields} - {None}) >= 3


def _demote_cations(fields: list[Field]) -> None:
    """Small numbers under Si, Al and Mg, beside the same oxides, are atoms per formula unit."""
    oxides = [f for f in analytes_of(fields) if f.column.analyte not in ELEMENTS]
    small = [
        field
        for field in _bare_elements(fields)
        if field.column.analyte in _IN_FORMULA_UNITS
        and not (field.values.numbers > MOST_ATOMS).any()
    ]
    # By weight, an element would be about half of its oxide.
    telling = {
        field.column.analyte
        for field, oxide in product(small, oxides)
        if field.column.analyte == element_of(oxide.column.analyte or "")
        and field.typical < 0.3 * oxide.typical
    }
    if len(telling & _FRAMEWORK) >= 2:
        for field in small:
            field.demote("beside their oxides, they have the size of cations")
    for phase in {field.column.phase for field in small} - {
        None,
        *(f.column.phase for f in oxides),
    }:
        for field in (field for field in small if field.column.phase == phase):
            field.set_aside("in a mineral, they have the size of cations")


def _demote_end_members(fields: list[Field]) -> None:
    """Beside oxides, Ca + Mg + Fe = 100 places a pyroxene; Ne and C by Ab and An are a norm."""
    bare = _bare_elements(fields)
    corners = [field for field in bare if field.column.analyte in ("Ca", "Mg", "Fe")]
    has_oxides = any(field.column.analyte == "MgO" for field in fields)
    if has_oxides and len(corners) == 3 and sums_to(100, corners):
        for field in corners:
            field.demote("they add up to 100, as end-members do")
    for field in bare:
        place = fields.index(field) if field.name in ("Ne", "C") else None
        if place and {"Ab", "An"} <= {f.name for f in fields[max(place - 4, 0) : place + 5]}:
            field.demote("it stands in a norm")


def _keeps_case(fields: list[Field]) -> bool:
    return any(re.search("[A-Z][a-z]", field.header.spelling) for field in analytes_of(fields))


def _resolve_carbon_monoxide(fields: list[Field]) -> None:
    """CO is cobalt where headers ignore case, or where it stands among trace elements."""
    analytes = analytes_of(fields)
    has_dioxide = any(field.column.analyte == "CO2" for field in analytes)
    has_cobalt = any(field.header.spelling == "Co" for field in analytes)
    has_metals = any(field.column.analyte in _TRACE_METALS for field in analytes)
    for field in analytes:
        if field.header.spelling == "CO" and not field.settled:
            among_gases = has_dioxide and (field.column.unit == "wt%" or not has_metals)
            if has_cobalt or among_gases or (_keeps_case(fields) and not has_metals):
                field.update(analyte="CO")


def _other_meaning(field: Field, fields: list[Field]) -> Role | None:
    spelling = field.header.spelling
    if spelling in ("SE", "se") and _keeps_case(fields):
        return Role.UNCERTAINTY
    if len(spelling) > 1:
        return None
    others = [other for other in analytes_of(fields) if other is not field]
    analytes = {other.column.analyte or "" for other in others}
    has_traces = any(len(name) == 2 for name in (analytes & ELEMENTS) - _VOLATILES)
    place = fields.index(field)
    beside = [other.name for other in fields[max(place - 1, 0) : place + 2]]
    if spelling.upper() == "Y":
        has_yttrium = any(other.column.unit for other in others if other.column.analyte == "Y")
        is_position = "X" in map(str.upper, beside) or has_yttrium or not has_traces
        return Role.COORDINATE if is_position or field.typical > _LEAST_NORTHING else None
    if spelling.islower() and any(not other.header.spelling.islower() for other in others):
        return Role.NUMBER
    if spelling.upper() == "P":
        is_pressure = not has_traces or any(map(_TEMPERATURE.fullmatch, beside))
        return Role.NUMBER if is_pressure else None
    is_count = spelling.upper() == "N" and not analytes & {"C", "H"}
    return Role.NUMBER if is_count else None


def _resolve_isotopes(fields: list[Field]) -> None:
    """Isotopes that agree each measure their element. Those that differ are no element."""
    by_element = defaultdict(list)
    for field in analytes_of(fields):
        if field.header.is_isotope:
            by_element[field.column.analyte, field.column.phase].append(field)
    for isotopes in by_element.values():
        amounts = [field.typical for field in isotopes if field.typical > 0]
        is_several = len({field.header.spelling for field in isotopes}) > 1
        if is_several and amounts and max(amounts) > 2 * min(amounts):
            for field in isotopes:
                field.demote(UNLIKE_ISOTOPES)


def _resolve_starred_iron(fields: list[Field]) -> None:
    """A star on the lesser of two irons marks a footnote, "calculated", and not a total."""
    irons = {f: f.column.analyte or "" for f in analytes_of(fields) if f.column.analyte in _IRON}
    starred = [field for field in irons if "*" in field.name and not field.settled]
    for field, other in product(starred, irons):
        ratio = field.typical * mass_factor(irons[field], irons[other]) / other.typical
        if field.column.phase == other.column.phase and ratio < 0.8:
            for part in {field, other} & set(starred):
                part.update(analyte=irons[part].removesuffix("t"))


def _mark_axes(fields: list[Field]) -> None:
    """X and Z beside a Y coordinate are coordinates too."""
    if any(f.name.upper() == "Y" and f.column.role is Role.COORDINATE for f in fields):
        for field in fields:
            if field.name.upper() in ("X", "Z") and field.column.role is Role.NUMBER:
                field.update(role=Role.COORDINATE)
