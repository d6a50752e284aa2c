"""The fitted decision tree in the table's own units: its branches, and a rule for each leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.automl.data.features import ANALYTE
from lithoml.automl.data.samples import Samples
from lithoml.automl.models.validation import FittedEnsemble
from lithoml.learning.model.trees import LEAF, Trees

_MOST_ENDS, _MOST_LEVELS = 18, 6


@dataclass(frozen=True)
class Branch:
    """A node: the targets of the rows that reach it and, unless it is a leaf, its split.

    The first child takes the rows whose `feature` is at most `limit`.
    """

    targets: np.ndarray
    feature: str = ""
    limit: str = ""
    unit: str = ""
    children: tuple["Branch", ...] = ()

    @property
    def leaves(self) -> int:
        return sum(child.leaves for child in self.children) or 1

    @property
    def majority(self) -> int:
        return int(np.bincount(self.targets.astype(int)).argmax())


def grown_tree(samples: Samples, fitted: FittedEnsemble) -> Branch:
    """Send the training rows down the tree. A split that changes no class is left out."""
    tree = next((step for step in fitted.models["tree"].steps if isinstance(step, Trees)), None)
    preparation, y = fitted.preparation, samples.y
    z = preparation.values(samples.x).astype(np.float32)
    if tree is None:
        return Branch(y)
    split_number = np.cumsum(tree.feature != LEAF) - 1

    def split(column: int, threshold: float) -> tuple[str, str, str]:
        feature, value = samples.features[column], preparation.real_value(column, threshold)
        is_ratio = samples.settings.transform == "clr" and feature.kind == ANALYTE
        # An isotope ratio varies only in its later digits.
        spread = abs(preparation.real_value(column, threshold + 1) - value)
        digits = 3 + int(np.log10(max(abs(value) / spread, 1)))
        number = np.format_float_positional(value, digits, fractional=False, trim="-")
        is_ratio = is_ratio and preparation.logged[column]
        return feature.name, number, "× geometric mean" if is_ratio else feature.unit

    def grow(node: int, rows: np.ndarray) -> Branch:
        column, number = int(tree.feature[node]), split_number[node]
        if column == LEAF:
            return Branch(y[rows])
        threshold = float(tree.threshold[number])
        sides = rows[z[rows, column] <= threshold], rows[z[rows, column] > threshold]
        if not all(map(len, sides)):
            return grow(1 + 2 * number + (not len(sides[0])), rows)
        first, second = (grow(1 + 2 * number + i, sides[i]) for i in (0, 1))
        are_leaves = samples.target.classes and not (first.children or second.children)
        if are_leaves and first.majority == second.majority:
            return Branch(y[rows])
        return Branch(y[rows], *split(column, threshold), (first, second))

    return grow(0, np.arange(len(y)))


def rules(root: Branch, classes: Sequence[str]) -> pd.DataFrame:
    """Return a row for each leaf, from the top of the figure down."""
    rows = []
    for number, (conditions, leaf) in enumerate(_paths(root, {}), start=1):
        if classes:
            share = round(float(np.mean(leaf.targets == leaf.majority)), 3)
            verdict = {"then": classes[leaf.majority], "share": share}
        else:
            verdict = {"then": leaf.targets.mean(), "sd": leaf.targets.std()}
        rule = " and ".join(conditions.values()) or "always"
        rows.append({"leaf": number, "if": rule, **verdict, "rows": len(leaf.targets)})
    return pd.DataFrame(rows)


def _paths(
    branch: Branch, conditions: dict[tuple[str, str], str]
) -> Iterator[tuple[dict[tuple[str, str], str], Branch]]:
    """A later condition on the same side of a feature is the tighter, and replaces the earlier."""
    if not branch.children:
        yield conditions, branch
    for child, sign in zip(branch.children, "≤>", strict=False):
        condition = f"{branch.feature} {sign} {branch.limit} {branch.unit}".strip()
        yield from _paths(child, {**conditions, (branch.feature, sign): condition})


def opened_splits(root: Branch) -> tuple[set[int], int]:
    """Choose the splits to draw, those with most rows first; return their ids and the depth."""
    opened: set[int] = set()
    ends, depth = [(root, 0)], 0
    while len(opened) + 1 < _MOST_ENDS:
        closed = [end for end in ends if end[0].children and end[1] < _MOST_LEVELS]
        if not closed:
            break
        branch, level = max(closed, key=lambda end: len(end[0].targets))
        opened.add(id(branch))
        ends = [end for end in ends if end[0] is not branch]
        ends += [(child, level + 1) for child in branch.children]
        depth = max(depth, level + 1)
    return opened, depth
