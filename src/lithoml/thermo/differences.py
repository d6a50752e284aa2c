"""Is one group of analyses really deeper or hotter than another?

Most of an estimate's error is shared by all spots, so the number of spots says little. The error
of a difference is calibrated on pairs of groups of held-out experiments instead.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.model.steps import logistic
from lithoml.thermo.targets import Quantity

CONTRAST_TERMS = 5
UNLIKE_TERMS = slice(1, 3)
"""The terms that grow with how unlike the compositions of two groups are."""
FEW_SPOTS = 3
"""A group of fewer analyses has a wider interval. More than this do not narrow it."""


class Differences(NamedTuple):
    """First less second, the half-width of its 90% interval, and the chance that it is over 0."""

    delta: np.ndarray
    half: np.ndarray
    chance: np.ndarray


def contrast_terms(
    estimates: pd.DataFrame, z: np.ndarray, codes: np.ndarray, pairs: np.ndarray, target: Quantity
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's difference of medians, and the terms of its half-width.

    `codes` number the rows' groups from 0, and `z` holds the rows' features in units of SD.
    """
    value, _, high = estimates[target.columns].to_numpy().T
    medians = pd.DataFrame(np.column_stack([value, high - value, z])).groupby(codes).median()
    first, second = medians.to_numpy()[pairs.T]
    delta = first[:, 0] - second[:, 0]
    reach = np.hypot(first[:, 1], second[:, 1])
    unlike = np.sqrt(np.mean((first - second)[:, 2:] ** 2, axis=1))
    sizes = np.minimum(np.bincount(codes), FEW_SPOTS)[pairs]
    noise = (sizes**-0.5 - FEW_SPOTS**-0.5).sum(axis=1)
    return delta, np.column_stack([reach, reach * unlike, unlike, np.abs(delta), noise])


def differences(delta: np.ndarray, terms: np.ndarray, contrast: np.ndarray) -> Differences:
    """Judge differences by a model's array `contrast`: the terms' weights, and then a slope."""
    half = terms @ contrast[:-1]
    return Differences(delta, half, logistic(contrast[-1] * delta / half))
