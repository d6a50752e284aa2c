"""Folds that keep groups whole and classes in proportion, and intervals that respect groups."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.intervals import LEVEL

_RESAMPLES = 400


def content_codes(*arrays: np.ndarray) -> np.ndarray:
    """Number the distinct rows of the arrays, side by side, whatever order the rows stand in.

    >>> codes = content_codes(np.array([[1.0, np.nan], [2.0, 0.0], [1.0, np.nan]]))
    >>> bool(codes[0] == codes[2] != codes[1])
    True
    """
    cells = np.column_stack(arrays) + 0.0  # adding zero turns -0.0 into 0.0
    cells[np.isnan(cells)] = np.inf
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells), index=False).to_numpy()
    return np.unique(hashes, return_inverse=True)[1]


def stratified_folds(groups: np.ndarray, classes: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Give each row a fold, so that no group is split and each class is spread over the folds.

    A group counts towards the rarest class that it holds. Groups go, in random order, to the fold
    with the fewest rows of that class. With fewer groups than `folds`, some folds stay empty.

    >>> stratified_folds(np.arange(4), np.array([0, 0, 1, 1]), folds=2, seed=0).tolist()
    [0, 1, 0, 1]
    """
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, class_of_row, class_sizes = np.unique(classes, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(class_sizes, kind="stable"))[class_of_row]
    stratum = np.full(len(sizes), len(class_sizes))
    np.minimum.at(stratum, group_of_row, rarity)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of_group, filled = np.empty(len(sizes), dtype=np.intp), [0] * folds
    for kind in np.unique(stratum):
        loads = [(0, rows, fold) for fold, rows in enumerate(filled)]
        for group in shuffled[stratum[shuffled] == kind].tolist():
            of_kind, _, fold = min(loads)
            fold_of_group[group], size = fold, int(sizes[group])
            filled[fold] += size
            loads[fold] = (of_kind + size, filled[fold], fold)
    return fold_of_group[group_of_row]


class Estimate(NamedTuple):
    """A figure and its 90% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = (f"{x:,.0f}" if abs(x) >= 100 else f"{x:#.3g}" for x in self)
        return f"{value} ({low} to {high})"

    def as_share(self, trials: int) -> "Estimate":
        """Widen the interval to Wilson's, which unlike a bootstrap has a width when nothing fails.

        >>> print(Estimate(1.0, 1.0, 1.0).as_share(10))
        1.00 (0.787 to 1.00)
        """
        share, z2 = self.value, 1.6449**2 / int(trials)
        half = (z2 * max(share * (1 - share), 0) + z2**2 / 4) ** 0.5
        low, high = ((share + z2 / 2 + side) / (1 + z2) for side in (-half, half))
        return Estimate(share, min(self.low, max(low, 0)), max(self.high, min(high, 1)))


def bootstrap(
    statistics: Callable[[np.ndarray], np.ndarray], groups: np.ndarray, seed: int
) -> list[Estimate]:
    """Return each of the statistics, with an interval from resampling whole groups.

    `statistics` is given a weight for each row: how often its group was drawn.
    """
    labels, group_of_row = np.unique(groups, return_inverse=True)
    rng, count = np.random.default_rng(seed), len(labels)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        values = statistics(np.ones(len(groups)))
        resampled = [statistics(drawn[group_of_row].astype(float)) for drawn in draws]
    ends = np.nanquantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return [Estimate(*row) for row in np.column_stack([values, *ends]).tolist()]
