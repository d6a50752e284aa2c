"""Is one group of analyses really deeper or hotter than another?

Most of an estimate's error is shared by all spots, so the number of spots says little. The error
of a difference is calibrated on pairs of groups of held-out experiments instead.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.model.steps import logistic

CONTRAST_TERMS = 5
UNLIKE_TERMS = slice(1, 3)
"""The terms that grow with how unlike the compositions of two groups are."""
FEW_SPOTS = 3
"""A group of fewer analyses has a wider interval. More than this do not narrow it."""


class Groups(NamedTuple):
    """Each group's median P and T, the median reach of their intervals, its chemistry and size."""

    value: np.ndarray
    reach: np.ndarray
    chemistry: np.ndarray
    size: np.ndarray


class Differences(NamedTuple):
    """First less second, the half-width of its 90% interval, and the chance that it is over 0."""

    delta: np.ndarray
    half: np.ndarray
    chance: np.ndarray


def grouped(codes: np.ndarray, value: np.ndarray, high: np.ndarray, z: np.ndarray) -> Groups:
    """Summarise rows by their codes, which count from 0. `z` holds features in units of SD."""
    medians = (pd.DataFrame(x).groupby(codes).median().to_numpy() for x in (value, high - value, z))
    middle, reach, chemistry = medians
    return Groups(middle, reach, chemistry, np.bincount(codes))


def contrast_terms(groups: Groups, pairs: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's difference, and the terms whose weighted sum is its half-width."""
    first, second = pairs.T
    delta = groups.value[first, target] - groups.value[second, target]
    unlike = np.sqrt(np.mean((groups.chemistry[first] - groups.chemistry[second]) ** 2, axis=1))
    reach = np.hypot(groups.reach[first, target], groups.reach[second, target])
    noise = (np.minimum(groups.size[pairs], FEW_SPOTS) ** -0.5 - FEW_SPOTS**-0.5).sum(axis=1)
    return delta, np.column_stack([reach, reach * unlike, unlike, np.abs(delta), noise])


def differences(
    groups: Groups, pairs: np.ndarray, target: int, arrays: Mapping[str, np.ndarray]
) -> Differences:
    """Compare pairs of groups. `contrast[target]` holds the terms' weights, then a slope."""
    delta, terms = contrast_terms(groups, pairs, target)
    *weights, slope = arrays["contrast"][target]
    half = terms @ weights
    return Differences(delta, half, logistic(slope * delta / half))
