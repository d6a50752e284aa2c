"""The rows that a tool learns from, and the model that is made of what it learned."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.data.features import Feature, Values, analyte_mask, guessed_units, read_values
from lithoml.automl.data.grouping import Grouping, find_groups, likely_group
from lithoml.automl.data.selection import require_features, select_features
from lithoml.automl.data.targets import Target
from lithoml.automl.models.preparation import fit_strangeness
from lithoml.automl.settings import HoldoutSettings
from lithoml.errors import InputError
from lithoml.io.tables import Table, counted, listing
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline
from lithoml.learning.strata import content_codes

FEWEST_ROWS = 10
_OFTEN = 0.2


@dataclass(frozen=True)
class Samples:
    """`rows` are those of the table that are learned from, in an order of their own content."""

    table: Table
    target: Target
    features: Sequence[Feature]
    values: Values
    rows: np.ndarray
    grouping: Grouping
    settings: HoldoutSettings
    notes: Sequence[str]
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
    def is_analyte(self) -> np.ndarray:
        return analyte_mask(self.features)

    @property
    def inputs(self) -> list[Path]:
        return [self.table.path] if self.table.path else []

    def group_advice(self) -> list[str]:
        """Warn when rows of one paper or site may sit on both sides of the split."""
        is_grouped = self.settings.group or self.settings.blocks
        if is_grouped or not (name := likely_group(self.table, self.target)):
            return []
        return [
            f"Rows that share their {name!r} were on both sides of the split. For the score on a "
            f'new {name!r}, which is often lower, add --group "{name}".'
        ]

    def model(
        self, tool: str, answer: Pipeline, importance: np.ndarray, card: Mapping[str, Any]
    ) -> Model:
        """Make the model that `predict` applies. `card` is what the tool has to add."""
        x, settings = self.x, self.settings
        weight = np.maximum(importance, 0) if (importance > 0).any() else np.ones(len(importance))
        described = {
            **card,
            "target": self.target.column.name,
            "features": [asdict(feature) for feature in self.features],
            "units": [feature.unit for feature in self.features],
            "guessed_units": guessed_units(self.table),
            "importance": (weight / weight.sum()).round(6).tolist(),
            "often_missing": (np.isnan(x).mean(axis=0) >= _OFTEN).tolist(),
            "fewest_values": int(np.quantile((~np.isnan(x)).sum(axis=1), 0.01) * 2 / 3),
            "rows": len(x),
            "groups": self.grouping.count,
            "data_sha256": hashlib.sha256(np.nan_to_num(np.c_[x, self.y]).tobytes()).hexdigest(),
            "settings": {
                key: value
                for key, value in asdict(settings).items()
                if key not in ("jobs", "scheduler")
            },
        }
        strangeness = fit_strangeness(x, self.is_analyte, self.grouping.codes, settings.seed)
        return Model(tool, described, {"answer": answer, "strangeness": strangeness})


def gather_samples(
    table: Table,
    target: Target,
    settings: HoldoutSettings,
    *,
    drop_gaps: bool = False,
    smallest_class: int = 0,
) -> Samples:
    """Choose the features, and keep the rows that have values and a target."""
    selection = select_features(table, settings, target, settings.group)
    require_features(selection)
    values = read_values(table, selection.features)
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
        mend = " Try --impute median." if drop_gaps else ""
        raise InputError(
            f"Only {counted(int(usable.sum()), 'row')} can be learned from, and validation needs "
            f"at least {FEWEST_ROWS}.{mend}"
        )
    raised = {"not_learned_from": ~usable & ~gaps.all(axis=1)}
    if target.classes:
        target, left_out = _without_small_classes(target, usable, smallest_class, notes)
        raised["class_too_small"] = left_out
    rows = np.flatnonzero(usable & target.known)
    rows = rows[np.argsort(content_codes(values.x[rows], target.values[rows]), kind="stable")]
    grouping = find_groups(table, rows, values.x[rows], target, settings)
    notes += grouping.notes
    return Samples(
        table, target, selection.features, values, rows, grouping, settings, notes, raised
    )


def _without_small_classes(
    target: Target, usable: np.ndarray, smallest: int, notes: list[str]
) -> tuple[Target, np.ndarray]:
    """Renumber the classes that are large enough; also return the rows of the others."""
    sizes = np.bincount(target.values[usable].astype(int), minlength=len(target.classes))
    kept = sizes >= smallest
    sized = (
        f"{name!r} ({counted(n, 'row')})" for name, n in zip(target.classes, sizes, strict=True)
    )
    small = listing(compress(sized, ~kept), most=12)
    too_small = f"Too small to validate, with fewer than {smallest} usable rows: {small}."
    if kept.sum() < 2:
        raise InputError(f"{too_small} That leaves {target.column.name!r} without two classes.")
    if small:
        notes.append(f"{too_small} These classes were left out.")
    codes = pd.Index(np.flatnonzero(kept).astype(float)).get_indexer(target.values)
    classes = list(compress(target.classes, kept))
    renumbered = replace(target, values=np.where(codes < 0, np.nan, codes), classes=classes)
    return renumbered, usable & (codes < 0)
