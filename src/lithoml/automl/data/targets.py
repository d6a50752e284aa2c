"""The column to be learned: classes, numbers, or positive and unlabeled rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.automl.data.features import column_meant, substituted
from lithoml.automl.settings import split_names
from lithoml.errors import InputError, suggestion
from lithoml.io.tables import InputColumn, ReadOptions, Source, Table, read_table, with_labels
from lithoml.io.tables.labels import as_labels, label_key
from lithoml.wording import counted, listing

MOST_CLASSES = 100
_NO_CLASS = re.compile(r"unknowns?", re.IGNORECASE)
_POSITIVE = frozenset(("1", "true", "yes", "y", "p", "positive", "made", "+"))
_UNLABELED = frozenset(
    ("", "0", "-1", "false", "no", "n", "u", "unlabeled", "unlabelled", "unknown", "-", "na")
)


@dataclass(frozen=True)
class TargetColumn:
    """`values` are numbers, or positions in `classes`; NaN where a row's answer is not known."""

    column: InputColumn
    values: np.ndarray
    classes: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)


def read_with_target(
    source: Source, target: str, reading: ReadOptions
) -> tuple[Table, InputColumn]:
    """Read the sheet that holds the target, and find that column."""

    def fits(table: Table) -> bool:
        try:
            return bool(column_meant(table, target))
        except InputError:
            return False

    table = read_table(source, reading, fits=fits)
    return table, column_meant(table, target)


def read_with_classes(
    source: Source, target: str, reading: ReadOptions
) -> tuple[Table, InputColumn]:
    """As `read_with_target`, but classes that look like decimals are kept as they are written."""
    table, column = read_with_target(source, target, reading)
    table = with_classes(table, column, source, reading)
    return table, table.column(column.name)


def with_classes(table: Table, column: InputColumn, source: Source, reading: ReadOptions) -> Table:
    """Read the table again if need be, so that the labels 1.1 and 1.10 of a column stay apart."""
    values = table.numbers(column.name).values if column.is_numeric else np.empty(0)
    if (values % 1 > 0).any() and not _is_measured(len(np.unique(values)), len(table)):
        return with_labels(table, column.name, source, reading)
    return table


def _is_measured(distinct: int, rows: int) -> bool:
    return distinct > max(10, rows / 5)


def labels_of(table: Table, column: InputColumn, *, as_groups: bool = False) -> pd.Series:
    """Return a column's labels. A group's name may hold for the blanks under it, but no class."""
    labels = table.labels(column.name) if as_groups else as_labels(table.text(column.name))
    return pd.Series(labels, dtype=object)


def label_codes(labels: pd.Series) -> np.ndarray:
    """Number the labels in order of appearance; -1 for a blank."""
    return pd.factorize(labels.mask(labels == ""))[0]


def class_target(table: Table, column: InputColumn, chosen: Sequence[str] = ()) -> TargetColumn:
    """Read classes. A blank, "unknown", or a class that is not among the `chosen`, is not known."""
    labels = labels_of(table, column)
    found = sorted(set(labels) - {""})
    classes = sorted(_chosen(chosen, found, column)) if chosen else without_placeholders(found)
    if len(classes) < 2:
        held = f"only one class, {classes[0]!r}" if classes else "no classes"
        raise InputError(
            f"{column.name!r} gives {held}, and classifying takes at least two.", "target"
        )
    is_measured = column.is_numeric and _is_measured(len(classes), len(labels))
    if is_measured or len(classes) > MOST_CLASSES:
        mend = "For numbers, use `regress()`" if column.is_numeric else "Choose with `classes=`"
        raise InputError(
            f"{column.name!r} has {len(classes):,} different values, too many to be classes "
            f"(at most {MOST_CLASSES}, of several rows each). {mend}.",
            "target",
        )
    merged = pd.Series(table.text(column.name))[labels != ""].nunique() - len(found)
    notes = []
    if merged:
        notes.append(
            f"Merged {counted(merged, 'spelling')} of classes that differ in case or spacing."
        )
    if not chosen and (unknown := [repr(label) for label in found if label not in classes]):
        notes.append(f"Took {listing(unknown)} to mean no class; `classes=` can name it as one.")
    codes = pd.Index(classes).get_indexer(labels)
    return TargetColumn(column, np.where(codes < 0, np.nan, codes), classes, notes)


def means_no_class(label: str) -> bool:
    """Whether a label is blank, or says "unknown" or the like."""
    return not label or bool(_NO_CLASS.fullmatch(label))


def without_placeholders(labels: list[str]) -> list[str]:
    """Drop "unknown", unless it is one of two classes."""
    classes = [label for label in labels if not means_no_class(label)]
    return classes if len(classes) >= 2 else labels


def number_target(table: Table, column: InputColumn) -> TargetColumn:
    """Read numbers, in the file's own unit. A limit stands in for a censored value."""
    measured = table.numbers(column.name)
    values = np.where(np.isnan(measured.values), np.nan, substituted(measured))
    known = values[~np.isnan(values)]
    if len(known) <= measured.unreadable.sum():
        raise InputError(
            f"{column.name!r} does not hold numbers. For classes, use `classify()`.", "target"
        )
    if np.ptp(known) == 0:
        raise InputError(
            f"{column.name!r} is {known[0]:g} in every row: there is nothing to learn.", "target"
        )
    limits = int(((measured.below | measured.above) & ~np.isnan(values)).sum())
    note = f"{column.name!r} is only a limit in {counted(limits, 'row')}; a lower limit is halved."
    return TargetColumn(column, values, notes=[note] if limits else [])


def pu_target(table: Table, column: InputColumn, chosen: Sequence[str] = ()) -> TargetColumn:
    """Read which rows are positive. Every other row, blank or not, is unlabeled."""
    labels = labels_of(table, column)
    found = sorted(set(labels))
    marked = [label for label in found if label.casefold() not in _UNLABELED]
    if chosen:
        marked = _chosen(chosen, found, column)
    elif len(marked) > 1 and not {label.casefold() for label in marked} <= _POSITIVE:
        raise InputError(
            f"{column.name!r} holds {listing(map(repr, found))}. "
            "Say which labels mark a positive row, with `positive=`."
        )
    positive = labels.isin(marked).to_numpy()
    if positive.all() or not positive.any():
        lacking = "unlabeled" if positive.any() else "positive"
        raise InputError(
            f"{column.name!r} has no {lacking} rows. Mark the known positives with 1, and the "
            "rows to be scored with 0 or nothing.",
            "target",
        )
    note = f"Rows whose {column.name!r} is {listing(map(repr, marked))} are positive."
    return TargetColumn(column, positive.astype(float), ("unlabeled", "positive"), [note])


def _chosen(typed: Sequence[str], found: Sequence[str], column: InputColumn) -> list[str]:
    spelled = {label_key(label): label for label in found}
    labels = []
    for name in split_names(typed, found):
        label = spelled.get(label_key(name))
        if label is None:
            hint = suggestion(name, found) or f" It holds {listing(map(repr, found))}."
            raise InputError(f"No row has {name!r} in {column.name!r}.{hint}")
        labels.append(label)
    return list(dict.fromkeys(labels))
