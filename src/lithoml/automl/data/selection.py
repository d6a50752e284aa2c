"""Which columns become features, and why the others do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lithoml.automl.data import leakage
from lithoml.automl.data.features import (
    ANALYTE,
    COMPOSITION,
    NUMBER,
    Feature,
    column_meant,
    isotope_name,
    read_values,
)
from lithoml.automl.data.formulas import FORMULA_FEATURES
from lithoml.automl.data.targets import TargetColumn
from lithoml.automl.settings import Settings, split_names
from lithoml.chemistry.oxides import TOTAL_IRON, element_of
from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns
from lithoml.io.tables import InputColumn, Role, Table, names_formulas, species_named, split_words
from lithoml.wording import listing

MOST_FEATURES = 1000
_FEWEST_ANALYTES = 3
_LEAST_FILLED = 0.1
_IRON = {"FeO", "Fe2O3", *TOTAL_IRON}

TARGET, GROUP, EXCLUDED, NOT_CHOSEN = "the target", "the group", "excluded", "not chosen"
GIVEAWAY, ROW_NUMBER = "gives the target away", "a row number"
OWN_RESULT, IN_TOTAL_IRON = "a result of lithoml", "counted in FeOt"
OTHER_NUMBER = "not an analyte (`all_numbers=True` adds these)"
_NEVER_BY_DEFAULT = {
    Role.ID: "an id",
    Role.TEXT: "text",
    Role.COORDINATE: "a coordinate",
    Role.TOTAL: "a total",
    Role.UNCERTAINTY: "an uncertainty",
    Role.DETECTION_LIMIT: "a detection limit",
}


@dataclass
class Selection:
    """The features, and by its name the reason why each other column is `left_out`."""

    features: list[Feature] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def barred(self) -> list[str]:
        """The columns that must have no part in any answer."""
        return [name for name, why in self.left_out.items() if why in (TARGET, EXCLUDED, GIVEAWAY)]

    def notes(self) -> list[str]:
        """Say what was learned from and what was not."""
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            if reason not in (TARGET, GROUP):
                by_reason[reason].append(name)
        names = listing((feature.name for feature in self.features), most=60)
        return [
            f"Features ({len(self.features)}): {names}.",
            *(f"Left out, {why}: {listing(each, most=20)}." for why, each in by_reason.items()),
        ]


def select_features(
    table: Table, settings: Settings, target: TargetColumn | None = None, group: str | None = None
) -> Selection:
    """Choose the features that `settings` name, or else the usual ones that are safe."""
    reserved = dict.fromkeys((c.name for c in _excluded(table, settings)), EXCLUDED)
    reserved |= {table.column(group).name: GROUP} if group else {}
    reserved |= {target.column.name: TARGET} if target else {}
    asked = [c for c in _named(table, settings.features) if reserved.get(c.name) != EXCLUDED]
    placing = _named(table, settings.coordinates)
    reserved = {c.name: _NEVER_BY_DEFAULT[Role.COORDINATE] for c in placing} | reserved
    formula = table.column(settings.column).name if settings.column else None
    if asked:
        formula = _check_asked(table, asked, reserved) or formula
        left_out = {
            c.name: reserved.get(c.name, NOT_CHOSEN) for c in table.columns if c not in asked
        }
    else:
        left_out = _left_out_by_default(table, settings.all_numbers, reserved)
    selection = Selection(left_out=left_out)
    columns = [c for c in table.columns if c.is_numeric and c.name not in left_out]
    of_column = [(column, _feature_of(table, column)) for column in columns]
    if asked:
        chosen = {
            (column, _feature_of(table, column, is_named=len(meant) == 1))
            for meant in _meanings(table, settings.features)
            for column in meant
        }
        of_column = sorted(
            (pair for pair in chosen if pair[0] in columns),
            key=lambda pair: (columns.index(pair[0]), pair[1].name),
        )
    _add_columns(selection, table, of_column, target, bool(asked))
    if formula := formula or (None if asked else _default_formula(table, selection)):
        selection.left_out.pop(formula, None)
        selection.features += [Feature(name, COMPOSITION, formula) for name in FORMULA_FEATURES]
    return selection


def require_features(selection: Selection) -> None:
    """Stop if there is nothing to learn from, or too much."""
    if not selection.features:
        reasons = listing((f"{name} ({why})" for name, why in selection.left_out.items()), most=12)
        raise InputError(
            f"The table has no numbers to learn from. Its columns are {reasons}. "
            "Name some with `features=`, or inspect how it is read."
        )
    if len(selection.features) > MOST_FEATURES:
        raise InputError(
            f"There are {len(selection.features):,} features, and the limit is {MOST_FEATURES:,}. "
            "Choose some with `features=`."
        )


def _named(table: Table, typed: Iterable[str]) -> list[InputColumn]:
    return [column for meant in _meanings(table, typed) for column in meant]


def _meanings(table: Table, typed: Iterable[str]) -> Iterator[list[InputColumn]]:
    """The columns meant by each name. An analyte such as FeOt stands for all that it is made of."""
    for name in split_names(typed, (column.name for column in table.columns)):
        phase = table.phases[0] if len(table.phases) == 1 else None
        is_made = name in table.analytes(phase) and not any(c.name == name for c in table.columns)
        forms = [c for c in table.columns if c.role is Role.ANALYTE and c.phase == phase]
        forms = [c for c in forms if is_made and _element(c) == element_of(name)]
        yield [c for c in forms if c.analyte == name] or forms or [column_meant(table, name)]


def _excluded(table: Table, settings: Settings) -> list[InputColumn]:
    """A column goes with all that would bring it back: FeO takes FeOt, and so all the iron."""

    def measure(column: InputColumn) -> object:
        is_iron = _element(column) == "Fe"
        return ("Fe" if is_iron else column.analyte), column.phase, column.block

    named, asked = _named(table, settings.exclude), _named(table, settings.features)
    gone = {measure(column) for column in named if column.role is Role.ANALYTE}
    others = (c for c in table.columns if c.role is Role.ANALYTE and c not in asked)
    return [*named, *(column for column in others if measure(column) in gone)]


def _element(column: InputColumn) -> str:
    return element_of(column.analyte or "")


def _check_asked(table: Table, asked: list[InputColumn], reserved: dict[str, str]) -> str | None:
    """Refuse what cannot be a feature, and return the column of formulas if there is one."""
    formula = None
    for column in asked:
        if reserved.get(column.name) == TARGET:
            raise InputError(f"{column.name!r} is the target, so it cannot be a feature too.")
        if not column.is_numeric and not formula and column.name in formula_columns(table):
            formula = column.name
        elif not column.is_numeric:
            raise InputError(
                f"{column.name!r} holds text or names, and a feature must hold numbers. Take it "
                "out of `features=`; to keep its rows together in validation, give it as `group=`."
            )
    return formula


def _left_out_by_default(
    table: Table, all_numbers: bool, reserved: dict[str, str]
) -> dict[str, str]:
    ours = leakage.own_results([column.name for column in table.columns])
    # Excluding analytes must not bring other numbers in, so the excluded ones still count.
    analytes = sum(
        c.role is Role.ANALYTE and reserved.get(c.name, EXCLUDED) == EXCLUDED for c in table.columns
    )
    only_analytes = analytes >= _FEWEST_ANALYTES and not all_numbers
    left_out = {}
    for column in table.columns:
        reason = reserved.get(column.name) or _NEVER_BY_DEFAULT.get(column.role)
        reason = reason or (OWN_RESULT if column.name in ours else None)
        if not reason and only_analytes and column.role is Role.NUMBER:
            reason = None if isotope_name(column.name) else OTHER_NUMBER
        if reason:
            left_out[column.name] = reason
    return left_out


def _add_columns(
    selection: Selection,
    table: Table,
    of_column: list[tuple[InputColumn, Feature]],
    target: TargetColumn | None,
    asked: bool,
) -> None:
    """Add each column's feature, unless its values rule it out."""
    features = list(dict.fromkeys(feature for _, feature in of_column))
    x = read_values(table, features).x[target.known if target else slice(None)]
    faults = {each: _fault(each, x[:, i], target, asked) for i, each in enumerate(features)}
    for column, feature in of_column:
        if asked and faults[feature] == GIVEAWAY:
            selection.warnings.append(
                f"{column.name!r} {GIVEAWAY}, so the score may be false. Drop it from `features=`."
            )
        elif fault := faults[feature]:
            selection.left_out[column.name] = fault
    kept = (each for column, each in of_column if column.name not in selection.left_out)
    features = list(dict.fromkeys(kept))
    forms = [(element_of(f.source), f.phase, f.block) if f.kind == ANALYTE else f for f in features]
    counts = Counter(forms)
    selection.features += [
        replace(feature, has_twin=counts[form] > 1 and feature.source != "FeOt")
        for feature, form in zip(features, forms, strict=True)
    ]


def _feature_of(table: Table, column: InputColumn, is_named: bool = False) -> Feature:
    """Iron counts once, as FeOt, unless FeO or Fe2O3 is named in a table that has other iron."""
    if column.role is not Role.ANALYTE or not column.analyte:
        return Feature(isotope_name(column.name) or column.name, NUMBER, column.name)
    analyte, beside = column.analyte, table.analyses[column.phase, column.block].columns
    is_part = is_named and analyte not in TOTAL_IRON
    is_part = is_part and any(other.analyte in _IRON - {analyte} for other in beside)
    analyte = "FeOt" if analyte in _IRON and not is_part else analyte
    tags = [column.phase if len(table.phases) > 1 else None, column.block and column.block + 1]
    name = "_".join(map(str, filter(None, [analyte, *tags])))
    return Feature(name, ANALYTE, analyte, column.phase, column.block)


def _fault(
    feature: Feature, values: np.ndarray, target: TargetColumn | None, asked: bool
) -> str | None:
    given = values[~np.isnan(values)]
    if len(given) < max(1, 0 if asked else _LEAST_FILLED * len(values)):
        return "empty in nine rows of ten or more"
    if np.ptp(given) == 0:
        return "the same in every row"
    if feature.kind == NUMBER and not asked and leakage.is_row_number(feature.source, values):
        return ROW_NUMBER
    return GIVEAWAY if target and _gives_away(feature, values, target) else None


def _gives_away(feature: Feature, values: np.ndarray, target: TargetColumn) -> bool:
    """An analyte that parts the classes cleanly is a finding; any other such column is a leak."""
    column, answers = target.column, target.values[target.known]
    both_analytes = feature.kind == ANALYTE and column.role is Role.ANALYTE
    is_same = element_of(feature.source) == _element(column) and column.phase == feature.phase
    if both_analytes and is_same:
        return True
    if feature.kind == NUMBER and column.analyte and _is_made_from(feature.source, column.analyte):
        return True
    if not target.classes:
        return leakage.restates_numbers(values, answers)
    return feature.kind == NUMBER and leakage.restates_classes(values, answers)


def _is_made_from(header: str, analyte: str) -> bool:
    """Whether a header such as "Zr/Y" or "Mg#" names a form of the analyte."""
    named = filter(None, (species_named(word) for word in split_words(header) if word[0].isupper()))
    return any(sign in header for sign in "/+#*") and element_of(analyte) in map(element_of, named)


def _default_formula(table: Table, selection: Selection) -> str | None:
    """Formulas count if their header says what they are, or if there is nothing else."""
    if (
        sum(column.role is Role.ANALYTE for column in table.columns) >= _FEWEST_ANALYTES
        and selection.features
    ):
        return None
    for name in formula_columns(table):
        is_free = selection.left_out.get(name) in _NEVER_BY_DEFAULT.values()
        if is_free and (names_formulas(name) or not selection.features):
            return name
    return None
