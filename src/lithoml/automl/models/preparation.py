"""From raw values to what the learners take. All of it is fitted on training rows alone."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.fit.export import from_forest
from lithoml.learning.model.steps import (
    Dense,
    Gaps,
    Impute,
    Log,
    Members,
    Mend,
    Pipeline,
    Scale,
    Select,
    Step,
)

_IMPUTING_ROUNDS, _IMPUTING_TREES, _IMPUTING_ROWS = 2, 12, 1000
_DOMAIN_ROWS = 3000
_FAR_OUTSIDE = 1.5  # standard deviations beyond the range of the training rows
_LEAST_GAP_SHARE = 0.02


@dataclass(frozen=True)
class Preparation:
    """`values` gives each feature transformed, filled in and standardised.

    `logged` marks the features that became logarithms, and `scale` is the last step.
    """

    values: Pipeline
    logged: np.ndarray
    scale: Scale

    def real_value(self, feature: int, standardised: float) -> float:
        """Undo the preparation of one value. A log-ratio comes back as a ratio."""
        value = standardised * self.scale.spread[feature] + self.scale.centre[feature]
        return float(np.exp(value) if self.logged[feature] else value)


def fit_preparation(
    x: np.ndarray, is_analyte: np.ndarray, transform: str, impute: str = "median", seed: int = 0
) -> Preparation:
    """Fit the steps for rows `x`, which hold NaN in their gaps.

    A column is logged if it is all positive, or is an analyte with no negative value. Zeros rise
    to half of its smallest positive values.
    """
    has_logs = ~np.where(is_analyte, x < 0, x <= 0).any(axis=0) & (x > 0).any(axis=0)
    logged = np.asarray(has_logs & (transform != "none"))
    steps: list[Step] = []
    if logged.any():
        smallest = [np.quantile(column[column > 0], 0.005) for column in x.T[logged]]
        steps.append(Log(np.flatnonzero(logged), np.array(smallest) / 2))
    logs = Pipeline(x.shape[1], tuple(steps))(x)
    median = Impute(_ignoring_gaps(np.nanmedian, logs))
    steps.append(_imputing_trees(logs, median, seed) if impute == "trees" else median)
    if transform == "clr" and (parts := logged & is_analyte).sum() > 1:
        centring = np.eye(len(parts)) - np.outer(parts, parts) / parts.sum()
        steps.append(Dense(centring, np.zeros(len(parts))))
    measured = np.where(np.isnan(x), np.nan, Pipeline(x.shape[1], tuple(steps))(x))
    spread = _ignoring_gaps(np.nanstd, measured)
    scale = Scale(_ignoring_gaps(np.nanmean, measured), np.where(spread > 1e-12, spread, 1))
    return Preparation(Pipeline(x.shape[1], (*steps, scale)), logged, scale)


def with_gap_marks(values: Pipeline, x: np.ndarray) -> Pipeline:
    """Add a column of 0 or 1 for each feature that is often missing in `x`: 1 where it is."""
    columns = np.flatnonzero(np.isnan(x).mean(axis=0) >= _LEAST_GAP_SHARE)
    marks = Pipeline(values.inputs, (Select(columns), Gaps()))
    return Pipeline(values.inputs, (Members((values, marks)),))


def fit_strangeness(
    x: np.ndarray, is_analyte: np.ndarray, groups: np.ndarray, seed: int
) -> Pipeline:
    """Fit a pipeline with two outputs, either of which is above 1 for a row unlike the rows `x`.

    One judges the whole row. The other adds up how far its values lie outside their ranges.
    """
    values = fit_preparation(x, is_analyte, "log").values
    rows = np.random.default_rng(seed).permutation(len(x))[:_DOMAIN_ROWS]
    z, width = values(x), x.shape[1]
    low, high = np.quantile(z, [0.001, 0.999], axis=0)
    outside = Dense(np.hstack([np.eye(width), -np.eye(width)]), np.append(-high, low), "relu")
    total = Dense(np.full((2 * width, 1), 1 / _FAR_OUTSIDE), np.zeros(1))
    domain = fit_domain(z[rows], groups[rows], seed, components=4, inside=0.99, blur=0.3)
    return Pipeline(width, (values, Members((domain, Pipeline(width, (outside, total))))))


def _ignoring_gaps(statistic: Callable[..., np.ndarray], x: np.ndarray) -> np.ndarray:
    """Apply one of numpy's nan-functions to each column; an empty column gives 0."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nan_to_num(statistic(x, axis=0))


def _imputing_trees(x: np.ndarray, median: Impute, seed: int) -> Pipeline:
    """Start from medians, then let ExtraTrees guess each gap from the rest of its row, twice."""
    width = x.shape[1]
    everything = Select(np.arange(width))
    imputer = Pipeline(width, (median,))
    for _ in range(_IMPUTING_ROUNDS):
        filled = imputer(x)
        guesses = Members(tuple(_guesser(x, filled, column, seed) for column in range(width)))
        imputer = Pipeline(
            width, (Members((everything, Pipeline(width, (imputer, guesses)))), Mend())
        )
    return imputer


def _guesser(x: np.ndarray, filled: np.ndarray, column: int, seed: int) -> Step:
    known = np.flatnonzero(~np.isnan(x[:, column]))
    if len(known) in (0, len(x)) or x.shape[1] == 1:
        return Select(np.array([column]))
    rows = np.random.default_rng(seed).permutation(known)[:_IMPUTING_ROWS]
    others = Select(np.delete(np.arange(x.shape[1]), column))
    forest = ExtraTreesRegressor(
        _IMPUTING_TREES, min_samples_leaf=3, max_features=1 / 3, random_state=seed
    )
    inputs = others(filled[rows]).astype(np.float32)
    return Pipeline(x.shape[1], (others, from_forest(forest.fit(inputs, x[rows, column]), inputs)))
