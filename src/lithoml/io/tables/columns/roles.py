"""Give each column a role, from its header, its cells and the user's word."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from lithoml.chemistry.oxides import element_of
from lithoml.errors import InputError
from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.columns.fields import Field, analytes_of, find_column, unique_names
from lithoml.io.tables.layout.body import Body
from lithoml.io.tables.layout.labels import Label
from lithoml.io.tables.words.cell_values import is_words
from lithoml.io.tables.words.column_values import read_values, share_of_values, spread_sample
from lithoml.io.tables.words.decimal_marks import decimal_marks
from lithoml.io.tables.words.headers import Header, read_header, without_prefix
from lithoml.io.tables.words.identifiers import find_id_column, id_rank, names_codes
from lithoml.io.tables.words.meanings import InputColumn, Role
from lithoml.io.tables.words.quantities import quantity_named
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.io.tables.words.vocabulary import is_unit, phase_named, unit_named

_CODE = re.compile(r"0\d+|\d{16,}")
# The first cell of a header may be blank, or describe its own row instead of the names below it.
_CORNER = re.compile(r"|analytes?(?: symbol)?|elem(?:ents?|:)|oxides?", re.IGNORECASE)


def make_fields(body: Body, options: ReadOptions) -> list[Field]:
    """Return a field for each column of the body, with a first guess at its role."""
    names = unique_names(label.text for label in body.labels)
    fields = []
    headers = _headers_of(body.labels)
    for name, label, header, cells in zip(names, body.labels, headers, body.columns, strict=True):
        aliases = tuple(text for text in label.below if is_words(text) and not is_unit(text))
        column = InputColumn(name, Role.TEXT, aliases=aliases)
        field = Field(column, label, header, cells, missing=tuple(options.missing))
        guess_role(field, only_samples=False)
        fields.append(field)
    for typed, meaning in options.read_as.items():
        _settle(_field_named(fields, typed), meaning)
    mark_id(fields, options.id_column)
    numeric = {field.name: field.cells for field in fields if field.column.is_numeric}
    marks = {} if options.decimal else decimal_marks(numeric)
    for field in fields:
        field.decimal = options.decimal or marks.get(field.name, ".")
    return fields


def _headers_of(labels: list[Label]) -> list[Header]:
    """Read the names. A prefix that several elements share, as "XRF_" may be, is decoration."""
    splits = [without_prefix(label.text, bool(label.unit)) for label in labels]
    counts = Counter(split[0] for split in splits if split)
    headers = [
        split[1] if split and counts[split[0]] >= 3 else _header_of(label)
        for label, split in zip(labels, splits, strict=True)
    ]
    # A row under the names gives phases only if it has one for every analyte: standards do not.
    phases = {
        place: header.phase or next(filter(None, map(phase_named, labels[place].below)), None)
        for place, header in enumerate(headers)
        if header.role is Role.ANALYTE
    }
    if all(phases.values()):
        for place, phase in phases.items():
            headers[place] = replace(headers[place], phase=phase)
    return headers


def _header_of(label: Label) -> Header:
    """Read a name together with a word under it, as in "SiO2" over "1σ" or over "mol%"."""
    header = read_header(label.text)
    if header.role is Role.ANALYTE:
        # Under MgO and K2O, "Mg" and "K" are their elements: no milligrams, and no kelvins.
        for text in (text for text in label.below if text != element_of(header.analyte or "")):
            joined = read_header(f"{label.text} {text}")
            is_other_unit = is_words(text) and is_unit(text) and joined.role is None
            if text == "nA" or (is_words(text) and quantity_named(text) is Role.NUMBER):
                return Header()
            if joined.role in (Role.UNCERTAINTY, Role.DETECTION_LIMIT) or is_other_unit:
                return joined
            if joined.unit and not header.unit and quantity_named(text) is Role.ANALYTE:
                header = replace(header, unit=joined.unit)
    return header


def guess_role(field: Field, only_samples: bool) -> None:
    """Values must fill nearly all of a numeric column, or half while notes are still in it."""
    header = field.header
    share = share_of_values(field.cells, field.missing)
    if header.role is Role.ANALYTE and header.is_understood:
        is_surely_named = header.analyte not in ELEMENTS or header.unit or field.label.unit
        is_numeric = is_surely_named or not share < 0.3
    else:
        least_share = _least_share(field) if only_samples else 0.5
        is_numeric = share >= least_share and (header.role or not _holds_names(field, share))
    if not is_numeric:
        field.update(role=Role.TEXT, analyte=None, unit=None, phase=None, resembles=None)
        return
    field.update(
        role=header.role or Role.NUMBER,
        analyte=header.analyte,
        unit=(header.unit or field.label.unit) if header.role else None,
        phase=header.phase,
        resembles=header.resembles,
    )


def _least_share(field: Field) -> float:
    """A tenth of the cells may be unreadable, or two in a short column."""
    return float(np.clip(1 - 2 / max(field.filled.sum(), 1), 0.6, 0.9)) - 1e-9


def _holds_names(field: Field, share: float) -> bool:
    """Digits are names under an id's header or with leading zeros; so are "nd" or "tr" alone."""
    if names_codes(field.name) or (share < 1 and id_rank(field.name) is not None):
        return True
    sample = spread_sample(field.cells)
    if any(isinstance(cell, str) and _CODE.fullmatch(cell) for cell in sample):
        return True
    numbers = read_values(sample).numbers
    return not (numbers == numbers).any()


def _field_named(fields: list[Field], typed: str) -> Field:
    column = find_column([field.column for field in fields], typed)
    return next(field for field in fields if field.column is column)


def _settle(field: Field, meaning: str) -> None:
    """Apply one entry of `read_as`."""
    field.settled = True
    if meaning.casefold() in (Role.TEXT, Role.NUMBER):
        field.update(role=Role(meaning.casefold()), analyte=None, unit=None, resembles=None)
        return
    said, had = read_header(meaning), field.header
    only_qualifies = unit_named(meaning) or phase_named(meaning)
    analyte = had.analyte if only_qualifies else said.role is Role.ANALYTE and said.analyte
    if not analyte:
        raise InputError(
            f"Column {field.name!r} cannot be read as {meaning!r}. Give an analyte, with a unit "
            "or phase if need be ('Na2O', 'Au ppb', 'SiO2 cpx'), or 'text' or 'number'.",
            option="read_as",
        )
    field.update(
        role=Role.ANALYTE,
        analyte="CO" if said.spelling == "CO" else analyte,
        unit=said.unit or unit_named(meaning) or had.unit or field.label.unit,
        phase=said.phase or phase_named(meaning) or had.phase,
        resembles=None,
    )


def _is_index(field: Field) -> bool:
    """Whether a column holds whole numbers that do not repeat."""
    numbers = read_values(field.cells).numbers
    return bool((numbers == np.rint(numbers)).all()) and len(np.unique(numbers)) == len(numbers)


def mark_id(fields: list[Field], typed: str | None) -> None:
    """Give the role of id to the column that the user names, or else to the likeliest."""
    free = [f for f in fields if f.column.role in (Role.TEXT, Role.NUMBER) and not f.settled]
    name = typed or find_id_column({field.name: field.cells for field in free})
    corner = fields[0].label.text
    is_corner = _CORNER.fullmatch(corner) or (names_codes(corner) and analytes_of(fields))
    is_headed = is_corner and any(field.label.text for field in fields)
    if not name and is_headed and fields[0] in free and _is_index(fields[0]):
        name = fields[0].name
    if name:
        _field_named(fields, name).update(
            role=Role.ID, analyte=None, unit=None, phase=None, resembles=None
        )
