"""The rows that a tool learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.automl.data.closure import Closure, closed, closure_words, plan_closures
from lithoml.automl.data.features import Feature, FeatureValues, analyte_mask, read_values
from lithoml.automl.data.grouping import Grouping, find_groups, other_groupings
from lithoml.automl.data.selection import Selection, require_features, select_features
from lithoml.automl.data.targets import TargetColumn
from lithoml.automl.settings import Settings
from lithoml.errors import InputError
from lithoml.io.tables import Table
from lithoml.learning.strata import content_codes
from lithoml.wording import counted, listing

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Samples:
    """`rows` are those of the table that are learned from, in an order of their own content."""

    table: Table
    target: TargetColumn
    features: Sequence[Feature]
    closures: Sequence[Closure]
    values: FeatureValues
    rows: np.ndarray
    grouping: Grouping
    settings: Settings
    notes: Sequence[str]
    warnings: Sequence[str]
    raised: Mapping[str, np.ndarray]

    @property
    def x(self) -> np.ndarray:
        return self.values.x[self.rows]

    @property
    def y(self) -> np.ndarray:
        return self.target.values[self.rows]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def row_names(self) -> np.ndarray:
        """Each row's sample, with its class or its number, as the column `nearest` gives it."""
        classes, names = self.target.classes, []
        for name, row, y in zip(self.grouping.samples, self.rows, self.y.tolist(), strict=True):
            name = name or self.table.layout.name_rows([self.table.source_rows[row]])
            names.append(f"{name} ({classes[int(y)] if classes else f'{y:.4g}'})")
        return np.array(names, dtype=object)

    @property
    def doubts(self) -> list[str]:
        """What may be wrong with the reading, the groups or the features."""
        return [*self.table.doubts, *self.table.label_notes([self.settings.group]), *self.warnings]

    @property
    def is_analyte(self) -> np.ndarray:
        return analyte_mask(self.features)

    @property
    def inputs(self) -> list[Path]:
        return [self.table.path] if self.table.path else []

    def other_groupings(self) -> list[Grouping]:
        """The papers, sessions, sites or map squares that may lie on both sides of the split."""
        return other_groupings(self.table, self.rows, self.target, self.grouping, self.settings)


def closed_values(
    table: Table, selection: Selection, settings: Settings
) -> tuple[FeatureValues, list[Closure]]:
    """Return the features' values, with the majors closed if the table holds whole analyses."""
    require_features(selection)
    features = selection.features
    closures = list(plan_closures(table, features, selection.barred)) if settings.close else []
    values = closed(read_values(table, features), table, closures)
    if closures:
        values.notes.append(f"{closure_words(closures)[:-1]}; `close=False` keeps them as given.")
    return values, closures


def gather_samples(
    table: Table,
    target: TargetColumn,
    settings: Settings,
    *,
    drop_gaps: bool = False,
    smallest_class: int = 0,
) -> Samples:
    """Choose the features, and keep the rows that have values and a target."""
    selection = select_features(table, settings, target, settings.group)
    values, closures = closed_values(table, selection, settings)
    gaps = np.isnan(values.x)
    has_values = ~gaps.any(axis=1) if drop_gaps else ~gaps.all(axis=1)
    usable = target.known & has_values
    notes = [*table.notes, *values.notes, *target.notes, *selection.notes()]
    for rows, reason in (
        (~target.known, f"whose {target.column.name!r} is blank, unreadable or not chosen"),
        (target.known & ~has_values, "with gaps" if drop_gaps else "with no values"),
    ):
        if rows.any():
            notes.append(f"Not learned from: {counted(int(rows.sum()), 'row')} {reason}.")
    if usable.sum() < FEWEST_ROWS:
        mend = " Try `impute='regression'`." if drop_gaps else ""
        raise InputError(
            f"Only {counted(int(usable.sum()), 'row')} can be learned from, and validation needs "
            f"at least {FEWEST_ROWS}.{mend}"
        )
    raised = {"not_learned_from": ~usable & ~gaps.all(axis=1)}
    if target.classes:
        target, left_out = _without_small_classes(target, usable, smallest_class, notes)
        raised["class_too_small"] = left_out
    rows = np.flatnonzero(usable & target.known)
    # Closing may round its last digit differently as the rows are ordered.
    content = values.x[rows].astype(np.float32) if closures else values.x[rows]
    rows = rows[np.argsort(content_codes(content, target.values[rows]), kind="stable")]
    grouping = find_groups(table, rows, values, target, settings)
    return Samples(
        table,
        target,
        selection.features,
        closures,
        values,
        rows,
        grouping,
        settings,
        notes,
        selection.warnings,
        raised,
    )


def _without_small_classes(
    target: TargetColumn, usable: np.ndarray, smallest: int, notes: list[str]
) -> tuple[TargetColumn, np.ndarray]:
    """Renumber the classes that are large enough; also return the rows of the others."""
    sizes = np.bincount(target.values[usable].astype(int), minlength=len(target.classes))
    kept = sizes >= smallest
    sized = (
        f"{name!r} ({counted(n, 'row')})" for name, n in zip(target.classes, sizes, strict=True)
    )
    small = listing(compress(sized, ~kept), most=12)
    too_small = f"Too small to validate, with fewer than {smallest} usable rows: {small}."
    if kept.sum() < 2:
        raise InputError(
            f"{too_small} That leaves {target.column.name!r} without two classes.", "target"
        )
    if small:
        notes.append(f"{too_small} These classes were left out.")
    codes = pd.Index(np.flatnonzero(kept).astype(float)).get_indexer(target.values)
    classes = list(compress(target.classes, kept))
    renumbered = replace(target, values=np.where(codes < 0, np.nan, codes), classes=classes)
    return renumbered, usable & (codes < 0)
