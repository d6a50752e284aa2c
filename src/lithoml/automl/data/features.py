"""What a model's inputs mean, and how their values are found in any table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

import numpy as np

from lithoml.automl.data.formulas import FORMULA_FEATURES, features_of
from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.oxides import usual_unit
from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns
from lithoml.io.formula_table import FormulaTable
from lithoml.io.materials import Materials
from lithoml.io.tables import InputColumn, Measured, Table, fold

ANALYTE, NUMBER, COMPOSITION = "analyte", "number", "composition"
_LARGEST = 1e30
_ISOTOPE = r"(?:(\d{1,3})([a-z]{1,2})|([a-z]{1,2})(\d{1,3}))"
_ISOTOPE_RATIO = re.compile(f"{_ISOTOPE}/?{_ISOTOPE}")
_ISOTOPE_SHIFT = re.compile(r"(?:d|δ|delta)(\d{1,2}[a-z]{1,2})|(?:e|ε|eps|epsilon)(nd|hf)")


class FeatureFields(TypedDict):
    """A feature as a card holds it."""

    name: str
    kind: Literal["analyte", "number", "composition"]
    source: str
    phase: str | None
    block: int
    has_twin: NotRequired[bool]


@dataclass(frozen=True)
class Feature:
    """One input of a model. Its fields are saved in the model's card.

    `source` is the analyte, or else the header of the column of numbers or of formulas.
    """

    name: str
    kind: str
    source: str
    phase: str | None = None
    block: int = 0
    has_twin: bool = False
    """Whether its element is a feature twice. Filling one from the other would mark the gap."""

    @classmethod
    def of(cls, fields: FeatureFields) -> "Feature":
        twin = fields.get("has_twin", False)
        return cls(
            fields["name"], fields["kind"], fields["source"], fields["phase"], fields["block"], twin
        )

    @property
    def unit(self) -> str:
        return usual_unit(self.source) if self.kind == ANALYTE else ""


@dataclass(frozen=True)
class FeatureValues:
    """A column of `x` for each feature, NaN in the gaps, with what was noticed on the way."""

    x: np.ndarray
    raised: dict[str, np.ndarray]
    notes: list[str] = field(default_factory=list)
    systems: list[np.ndarray] = field(default_factory=list)
    """For a column of formulas, a number for each row's chemical system."""


def isotope_name(header: str) -> str | None:
    """Return the usual spelling of a header that names an isotope ratio.

    >>> [isotope_name(name) for name in ("Sr87Sr86", "SR87_SR86", "d18O", "Sr/Y")]
    ['87Sr/86Sr', '87Sr/86Sr', 'δ18O', None]
    """
    key = re.sub(r"[\s_.-]|\(?‰\)?", "", fold(header).casefold())
    if match := _ISOTOPE_SHIFT.fullmatch(key):
        return f"δ{match[1].title()}" if match[1] else f"ε{match[2].title()}"
    if not (match := _ISOTOPE_RATIO.fullmatch(key)):
        return None
    parts = [part or "" for part in match.groups()]
    top, bottom = ((parts[i] + parts[i + 3], parts[i + 1] + parts[i + 2]) for i in (0, 4))
    return "/".join(mass + symbol.title() for mass, symbol in (top, bottom))


def analyte_mask(features: Sequence[Feature]) -> np.ndarray:
    """Mark the features that are concentrations."""
    return np.array([feature.kind == ANALYTE for feature in features])


def find(table: Table, typed: str) -> InputColumn | None:
    """Return the column of that name, or None."""
    try:
        return table.column(typed)
    except InputError:
        return None


def column_meant(table: Table, typed: str) -> InputColumn:
    """Find a column by its header or by what it measures: "SiO2" finds "SIO2(WT%)"."""
    meant = [c for c in table.columns if c.unit and (c.analyte or "").lower() == typed.lower()]
    return meant[0] if len(meant) == 1 and not find(table, typed) else table.column(typed)


def guessed_units(table: Table) -> dict[str, tuple[str, float]]:
    """Return, for each header that gives no unit, the reader's guess and the typical number."""
    guesses = {}
    for column in table.columns:
        if column.unit and column.unit_assumed:
            values = table.numbers(column.name).values
            if (values > 0).any():
                guesses[column.name.casefold()] = column.unit, float(np.median(values[values > 0]))
    return guesses


def substituted(measured: Measured) -> np.ndarray:
    """Halve a detection limit and keep an upper one. With no limit given, "below" becomes 0."""
    values = np.where(measured.below, np.nan_to_num(measured.values) / 2, measured.values)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def read_values(table: Table, features: Sequence[Feature]) -> FeatureValues:
    """Look up each feature by meaning, in its usual unit. One that the table lacks is all NaN."""
    x = np.full((len(table), len(features)), np.nan)
    values = FeatureValues(x, {"censored": np.zeros(len(table), dtype=bool)})
    for place, feature in enumerate(features):
        if feature.kind != COMPOSITION and (measured := measurements(table, feature)):
            x[:, place] = substituted(measured)
            values.raised["censored"] |= measured.below | measured.above
    _add_compositions(table, features, values)
    return values


def measurements(table: Table, feature: Feature) -> Measured | None:
    """Return an analyte or a column of numbers, or None if the table lacks it."""
    if feature.kind == ANALYTE:
        analysis = table.analyses.get((_phase_in(table, feature), feature.block))
        if analysis is None:
            return None
        return (analysis.as_given if feature.has_twin else analysis.get)(feature.source)
    column = find(table, feature.source)
    if not column and (ratio := isotope_name(feature.source)):
        column = next((c for c in table.columns if isotope_name(c.name) == ratio), None)
    return table.numbers(column.name) if column else None


def _phase_in(table: Table, feature: Feature) -> str | None:
    """A table of one phase may or may not tag its columns, and so may the one that was learned."""
    is_only_phase = feature.name == feature.source and len(table.phases) == 1
    if is_only_phase and None in (feature.phase, table.phases[0]):
        return table.phases[0]
    return feature.phase


def formula_features(table: Table, column: str) -> tuple[np.ndarray, Materials]:
    """Return the composition features of a column, NaN for a bad formula, and how it was read."""
    materials = Materials()
    materials.add_listed(FormulaTable.of(table, column))
    blocks = [features_of(block) for block in materials.fraction_blocks(8192)]
    return np.concatenate(blocks), materials


def _add_compositions(table: Table, features: Sequence[Feature], values: FeatureValues) -> None:
    places = [place for place, feature in enumerate(features) if feature.kind == COMPOSITION]
    if not places:
        return
    named = find(table, features[places[0]].source)
    columns = [named.name] if named else formula_columns(table)
    if len(columns) != 1:
        return
    x, materials = formula_features(table, columns[0])
    values.x[:, places] = x[:, [FORMULA_FEATURES.index(features[place].name) for place in places]]
    held = np.concatenate([block > 0 for block in materials.fraction_blocks(8192)])
    values.systems.append(chemical_systems(held.astype(float)))
    values.notes.extend(materials.all_notes()[len(table.notes) :])
    for code in sorted({code for reading in materials.readings for code in reading.flags}):
        values.raised[code] = np.array([code in reading.flags for reading in materials.readings])
