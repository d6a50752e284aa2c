"""Let the chemistry decide on the columns whose headers leave it open what they hold."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from lithoml.chemistry.oxides import PPM_PER_UNIT, element_of, mass_factor
from lithoml.io.tables.columns.abundances import is_common
from lithoml.io.tables.columns.chemistry import is_whole_analysis, percent_oxides
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.species import ELEMENTS, species_named, species_resembled
from lithoml.io.tables.words.vocabulary import split_unit, split_words

MOST_ATOMS = 25
"""No common mineral's formula has more of one element."""
_IRON_IONS = {"ion2": "FeO", "ion3": "Fe2O3"}
_LEAST_SET = 3
_FOOTNOTED = re.compile(r"(?!Lab|LAB)([A-Z]\w+?|[UVW]) ?[a-dA-D]")


def weigh_qualified(fields: list[Field]) -> None:
    """Decide on the analytes whose headers have further words.

    Beside plain ones they are the same again, or another phase. Alone, those whose words are not
    understood must add up to an analysis, or be a set with stated units and common amounts.
    """
    plain = {_species(f): f for f in reversed(analytes_of(fields)) if not f.header.qualifier}
    sets: dict[tuple[str | None, str], list[Field]] = defaultdict(list)
    for field in analytes_of(fields):
        if field.header.qualifier and not field.settled and not _is_weighed_ion(field):
            sets[field.column.phase, field.header.qualifier].append(field)
    for (phase, tag), members in sets.items():
        twins = {field: plain[_species(field)] for field in members if _species(field) in plain}
        is_repeat = 2 * len(twins) > len(members)
        if is_repeat and not phase and is_whole_analysis(members) and _differ(twins):
            for field in members:
                field.update(phase=tag)
            continue
        for field in members if is_repeat else twins:
            field.demote("the same analytes have plain headers too")
        others = [f for f in analytes_of(fields) if f.column.phase == phase]
        adds_up = is_whole_analysis(members) or is_whole_analysis(others)
        common = sum(
            is_common(f.column.analyte or "", f.typical, u) for f in members if (u := f.column.unit)
        )
        for field in analytes_of(members):
            is_vouched = adds_up and field.column.analyte not in ELEMENTS
            if not (field.header.is_understood or is_vouched or common >= _LEAST_SET):
                field.set_aside(f"{tag!r} in the header is not understood")


def _species(field: Field) -> tuple[str | None, str | None]:
    return field.column.analyte, field.column.phase


def _differ(twins: dict[Field, Field]) -> bool:
    """Whether two analyses differ by more than normalising or a correction would make them."""
    pairs = np.nan_to_num(
        [
            (0, 0),
            *((f.typical, twin.typical) for f, twin in twins.items() if percent_oxides([twin])),
        ]
    )
    shares = pairs / np.maximum(pairs.sum(axis=0), 1e-9)
    return bool(np.abs(shares[:, 0] - shares[:, 1]).sum() > 0.15)


def _is_weighed_ion(field: Field) -> bool:
    """Fe2+ and Fe3+ are usually atoms in a formula, but not with a unit or in large numbers."""
    return field.header.qualifier in _IRON_IONS and bool(field.column.unit or field.typical > 100)


def convert_iron_ions(fields: list[Field]) -> None:
    """Read amounts of Fe2+ and Fe3+ as those of their oxides, from which total iron is added up."""
    for field in filter(_is_weighed_ion, analytes_of(fields)):
        oxide = _IRON_IONS[field.header.qualifier]
        factor = PPM_PER_UNIT[field.column.unit or "ppm"] * mass_factor("Fe", oxide)
        field.values = replace(field.values, ppm_per_unit=np.full(len(field.cells), factor))
        field.update(analyte=oxide)


def demote_signed(fields: list[Field]) -> None:
    """Limits written as negative numbers repeat. Many different ones are scores or residuals."""
    for field in analytes_of(fields):
        negative = field.values.numbers[field.values.numbers < 0]
        is_signed = 4 * len(negative) > field.filled.sum()
        is_varied = len(np.unique(negative)) > max(4, min(len(negative) / 2, 20))
        if is_signed and is_varied and not field.column.unit and field.column.analyte != "LOI":
            field.set_aside("many of the numbers are negative, and they are no limits")


def offer_corrections(fields: list[Field]) -> None:
    """Offer an element for a symbol with a footnote's letter, but none that was read elsewhere."""
    read = {
        (element_of(f.column.analyte or ""), f.column.phase)
        for f in analytes_of(fields)
        if not f.column.block
    }
    for place, field in enumerate(fields):
        meant = field.column.resembles
        is_free = field.column.role is Role.NUMBER and not (field.settled or field.column.evidence)
        if is_free and not meant and analytes_of(fields[max(place - 2, 0) : place + 3]):
            marked = _FOOTNOTED.fullmatch(" ".join(split_words(split_unit(field.name)[1])))
            meant = (species_named(marked[1]) or species_resembled(marked[1])) if marked else None
        is_needed = meant and (element_of(meant), field.column.phase) not in read
        field.update(resembles=meant if is_needed and field.typical > 0 else None)
