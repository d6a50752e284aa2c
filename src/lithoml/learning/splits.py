"""Splits that keep whole groups (studies, chemical systems, samples) on one side."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lithoml.errors import InputError
from lithoml.learning.strata import stratified_folds


def group_folds(groups: Iterable[Any], folds: int, seed: int) -> np.ndarray:
    """Give each row a fold from 0 to `folds` - 1, so that no group is split.

    Groups go, in random order, to whichever fold holds the fewest rows. The order of the rows
    does not matter.

    Parameters
    ----------
    groups : iterable
        Each row's study, sample or system. Pass `range(n)` for a plain random split.
    folds, seed : int
        The number of folds, and the seed of the order.

    Examples
    --------
    >>> group_folds(["a", "b", "a", "c"], folds=3, seed=0).tolist()
    [1, 2, 1, 0]
    """
    labels = groups if isinstance(groups, np.ndarray) else np.array(list(groups))
    if (count := len(np.unique(labels))) < folds:
        raise InputError(f"{folds} folds need at least {folds} groups; there are {count}.")
    return stratified_folds(labels, np.zeros(len(labels)), folds, seed)


def train_test_rows(fold_of_row: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the training and the held-out row numbers for each fold in turn."""
    for fold in np.unique(fold_of_row):
        yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)
