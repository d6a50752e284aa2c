"""The figures that judge positive-unlabeled scores.

TPR is the share of held-out positives above the threshold, and U+ the share of unlabeled rows
above it. A learner that has found nothing has TPR = U+, so one is never given without the other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lithoml.learning.strata import Estimate, bootstrap

THRESHOLD = 0.5


class PuFigures(NamedTuple):
    tpr: Estimate
    u_plus: Estimate
    auc: Estimate


def auc(scores: np.ndarray, positive: np.ndarray) -> float:
    """Return the chance that a positive row outscores another row; a tie counts half.

    >>> auc(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False]))
    0.875
    """
    return _weighted_auc(scores, positive)(np.ones(len(scores)))


def u_plus_at(scores: np.ndarray, positive: np.ndarray, tpr: float) -> float:
    """Return the share of unlabeled rows that pass the highest threshold that reaches `tpr`."""
    threshold = np.quantile(scores[positive], 1 - tpr, method="lower")
    return float(np.mean(scores[~positive] >= threshold))


def _weighted_auc(scores: np.ndarray, positive: np.ndarray) -> Callable[[np.ndarray], float]:
    """Sort once, and return the AUC as a function of the rows' weights."""
    levels, rank = np.unique(scores, return_inverse=True)
    cell = 2 * rank + positive

    def of(weights: np.ndarray) -> float:
        others, known = np.bincount(cell, weights, 2 * len(levels)).reshape(-1, 2).T
        return float(known @ (np.cumsum(others) - others / 2) / (known.sum() * others.sum()))

    return of


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    """Held-out `scores`, a row of them for each repeat of a cross-validation."""

    scores: np.ndarray
    positive: np.ndarray
    groups: np.ndarray

    def figures(self, threshold: float = THRESHOLD, seed: int = 0) -> PuFigures:
        """Return the means over the repeats, with intervals from resampling whole groups."""
        called = (self.scores > threshold).mean(axis=0)
        areas = [_weighted_auc(scores, self.positive) for scores in self.scores]
        sides = self.positive, ~self.positive

        def statistics(weights: np.ndarray) -> np.ndarray:
            shares = [(weights * called)[side].sum() / weights[side].sum() for side in sides]
            return np.array([*shares, np.mean([area(weights) for area in areas])])

        tpr, u_plus, area = bootstrap(statistics, self.groups, seed)
        return PuFigures(tpr.as_share(sides[0].sum()), u_plus.as_share(sides[1].sum()), area)
