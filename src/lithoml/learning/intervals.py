"""Conformal intervals, and the scores that judge estimates."""

import numpy as np

LEVEL = 0.9
"""Every `_low` and `_high` column bounds an interval of this probability."""


def conformal_quantile(scores: np.ndarray, level: float = LEVEL) -> float:
    """Return the value that a new score stays at or under with probability `level`.

    `scores` must come from held-out groups, typically as |error| / expected error. The result is
    the ceil((n + 1) level)-th smallest, or the largest when there are too few for that.

    >>> conformal_quantile(np.arange(1.0, 20.0))
    18.0
    """
    ordered = np.sort(scores[np.isfinite(scores)])
    rank = int(np.ceil((len(ordered) + 1) * level - 1e-9))
    return float(ordered[min(rank, len(ordered)) - 1])


def coverage(measured: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Return the share of `measured` that lies inside its interval."""
    return float(np.mean((low <= measured) & (measured <= high)))


def rmse(errors: np.ndarray) -> float:
    """Return the root of the mean squared error."""
    return float(np.sqrt(np.mean(np.square(errors))))


def grouped_quantile(
    scores: np.ndarray, weights: np.ndarray, groups: int, level: float = LEVEL
) -> float:
    """Return `conformal_quantile` for weighted rows that err together in so many `groups`.

    >>> grouped_quantile(np.arange(1.0, 101.0), np.ones(100), groups=20)
    95.0
    """
    corrected = min(level * (1 + 1 / groups), 0.99)
    return float(np.quantile(scores, corrected, weights=weights, method="inverted_cdf"))
