"""Decision trees as flat arrays, walked with numpy."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lithoml.learning.model.steps import Step, require, require_shape

LEAF = -1
MAX_DEPTH = 2000
_WALKERS = 32768  # (tree, row) pairs walked together: their working arrays fit the CPU's cache
_LATER_LEVELS = 4
_LARGEST = np.finfo(np.float32).max


class _Links(NamedTuple):
    """The forest with a place for every node; a leaf is its own left child and never goes right."""

    left: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    leaf_number: np.ndarray
    first_levels: int

    def shortened(self, x: np.ndarray) -> _Links:
        """Skip the splits that send all of `x` one way, as most do when its rows are alike."""
        all_right = x.min(axis=0).take(self.column) > self.threshold
        some_right = x.max(axis=0).take(self.column) > self.threshold
        parts_rows = some_right & ~all_right
        stand_in = np.where(parts_rows, np.arange(len(self.left)), self.left + all_right)
        while not np.array_equal(further := stand_in.take(stand_in), stand_in):
            stand_in = further
        share = int(parts_rows.sum()) / max(int((self.leaf_number < 0).sum()), 1)
        arrays = (self.left, self.column, self.threshold, self.leaf_number)
        left, column, threshold, leaf_number = (array.take(stand_in) for array in arrays)
        return _Links(left, column, threshold, leaf_number, round(self.first_levels * share))

    def walk(self, roots: np.ndarray, cells: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Return the leaf that each row ends at in each tree; a row's cells begin at its start."""
        left, column, threshold, leaf_number, levels = self
        node, start = np.repeat(roots, len(starts)), np.tile(starts, len(roots))
        ends, walking = np.empty_like(node), np.arange(len(node))
        while len(node):
            for _level in range(levels):
                cell = column.take(node, mode="wrap")
                cell += start
                right = cells.take(cell, mode="wrap") > threshold.take(node, mode="wrap")
                node = left.take(node, mode="wrap")
                node += right
            # Dropping finished rows costs more than a level of walking, so it is done sparingly.
            ends[walking] = leaves = leaf_number.take(node, mode="wrap")
            going, levels = np.flatnonzero(leaves < 0), _LATER_LEVELS
            node, start, walking = node.take(going), start.take(going), walking.take(going)
        return ends


@dataclass(frozen=True, eq=False)
class Trees(Step):
    """A forest of `count` trees.

    Nodes stand in level order over the whole forest, roots first, so the children of the k-th
    split are nodes `count + 2k` and `count + 2k + 1` and no links are stored. `feature` has an
    entry for each node (LEAF for a leaf), `threshold` and `missing_right` one for each split, and
    `values` a row for each leaf. A row goes right when its value, as float32, is above the
    threshold. `combine` is "mean", "median", "sum", or "votes" for every tree's answer side by
    side.
    """

    count: int
    feature: np.ndarray
    threshold: np.ndarray
    missing_right: np.ndarray
    values: np.ndarray
    combine: str = "mean"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        leaves = self.leaves(x)
        if self.combine == "votes":
            return self.values[leaves.T].reshape(len(x), -1).astype(np.float64)
        if self.combine == "median":
            return np.median(self.values.take(leaves, axis=0), axis=0).astype(np.float64)
        total = self.values.take(leaves, axis=0).sum(axis=0, dtype=np.float64)
        return total / self.count if self.combine == "mean" else total

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """Return, as (trees, rows), the row of `values` that each row of `x` ends at."""
        x = np.clip(x, -_LARGEST, _LARGEST).astype(np.float32, copy=False)
        links = self._links
        if np.isnan(x).any():
            # NaN is "not above". Splits that send it right read a copy with infinity in its place.
            links, gaps = links._replace(column=links.column.copy()), np.isnan(x)
            links.column[self.feature != LEAF] += self.missing_right * x.shape[1]
            x = np.hstack([np.where(gaps, -np.inf, x), np.where(gaps, np.inf, x)])
        if len(self.feature) < self.count * len(x):  # Else it costs more than it saves.
            links = links.shortened(x)
        cells, starts = x.ravel(), np.arange(len(x)) * x.shape[1]
        together = max(1, _WALKERS // len(x))
        ends = [
            links.walk(np.arange(first, min(first + together, self.count)), cells, starts)
            for first in range(0, self.count, together)
        ]
        return np.concatenate(ends).reshape(self.count, len(x))

    @cached_property
    def _links(self) -> _Links:
        split = self.feature != LEAF
        left = np.where(split, self.count + 2 * (np.cumsum(split) - 1), np.arange(len(split)))
        threshold = np.full(len(split), np.inf, dtype=np.float32)
        threshold[split] = self.threshold
        leaf_number = np.where(split, -1, np.cumsum(~split) - 1)
        column = np.where(split, self.feature, 0).astype(np.intp)
        first = min(self._depth(), round(np.log2(len(self.values) / self.count)) + _LATER_LEVELS)
        return _Links(left, column, threshold, leaf_number, first)

    def _depth(self) -> int:
        start, stop = 0, self.count
        for depth in range(MAX_DEPTH):
            splits = int(np.count_nonzero(self.feature[start:stop] != LEAF))
            if not splits:
                require(stop == len(self.feature), "the trees' nodes do not add up")
                return depth
            start, stop = stop, stop + 2 * splits
        raise ValueError(f"a tree is deeper than {MAX_DEPTH} levels")

    def width(self, inputs: int) -> int:
        require(
            self.combine in ("mean", "median", "sum", "votes"), f"unknown way: {self.combine!r}"
        )
        require(self.feature.ndim == 1 and self.feature.dtype.kind == "i", "bad split features")
        require(((self.feature >= LEAF) & (self.feature < inputs)).all(), "bad split features")
        require(self.count > 0, "a forest has no trees")
        self._depth()
        splits = int(np.count_nonzero(self.feature != LEAF))
        require_shape("threshold", self.threshold, splits)
        require_shape("missing_right", self.missing_right, splits)
        require(self.missing_right.dtype == bool, "missing_right is not true or false")
        require_shape("values", self.values, len(self.feature) - splits, None)
        return int(self.values.shape[1]) * (self.count if self.combine == "votes" else 1)
