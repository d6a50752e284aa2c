"""From raw values to what the learners take. All of it is fitted on training rows alone."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lithoml.automl.models.imputation import Imputer, fit_imputer, shared_gaps
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.model.steps import (
    Dense,
    Gaps,
    Log,
    Members,
    Pipeline,
    Scale,
    Select,
    Step,
)

_STRATA, _MUCH_HIDDEN, _MOST_COPIED = 5, 0.15, 3000
_DOMAIN_ROWS = 3000
_FAR_OUTSIDE = 1.5  # standard deviations beyond the range of the training rows
_LEAST_GAP_SHARE = 0.02


@dataclass(frozen=True)
class Preparation:
    """`values` gives each feature transformed, filled in and standardised.

    `logged` marks the features that became logarithms.
    """

    logs: Pipeline
    imputer: Imputer
    after: Pipeline
    logged: np.ndarray
    scale: Scale

    @property
    def values(self) -> Pipeline:
        return Pipeline(self.logs.inputs, (*self.logs.steps, self.imputer.step, *self.after.steps))

    def drawn(self, x: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
        """As `values`, but with random draws in the gaps. `y` is as it was in fitting."""
        return self.after(self.imputer.drawn(self.logs(x), y, seed))

    def gap_blind(
        self, x: np.ndarray, y: np.ndarray, seed: int, may_copy: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `values`, but with gaps that say nothing of `y`: for rows that are learned from.

        Where that hides many measured values, completed rows follow as a second copy. `y` is
        returned to match.
        """
        gaps = np.isnan(x)
        if not gaps.any():
            return self.values(x), y
        strata = y.argmax(axis=1)
        if y.shape[1] == 1:
            strata = np.searchsorted(np.quantile(y, np.arange(1, _STRATA) / _STRATA), y[:, 0])
        complete, dealt = self.imputer.drawn(self.logs(x), y, seed), shared_gaps(gaps, strata, seed)
        masked = self.imputer.step(np.where(dealt, np.nan, complete))
        is_costly = may_copy and dealt[~gaps].mean() > _MUCH_HIDDEN
        copied = np.random.default_rng(seed).permutation(len(x))[: _MOST_COPIED if is_costly else 0]
        return self.after(np.vstack([masked, complete[copied]])), np.vstack([y, y[copied]])

    def real_value(self, feature: int, standardised: float) -> float:
        """Undo the preparation of one value. A log-ratio comes back as a ratio."""
        value = standardised * self.scale.spread[feature] + self.scale.centre[feature]
        return float(np.exp(value) if self.logged[feature] else value)


def fit_preparation(
    x: np.ndarray,
    is_analyte: np.ndarray,
    transform: str,
    impute: str = "median",
    seed: int = 0,
    y: np.ndarray | None = None,
) -> Preparation:
    """Fit the steps for rows `x`, which hold NaN in their gaps.

    A column is logged if it is all positive, or is an analyte with no negative value. Zeros rise
    to half of its smallest positive values. The target `y` serves only the draws for training rows.
    """
    has_logs = ~np.where(is_analyte, x < 0, x <= 0).any(axis=0) & (x > 0).any(axis=0)
    logged = np.asarray(has_logs & (transform != "none"))
    steps: list[Step] = []
    if logged.any():
        smallest = [np.quantile(column[column > 0], 0.005) for column in x.T[logged]]
        steps.append(Log(np.flatnonzero(logged), np.array(smallest) / 2))
    logs = Pipeline(x.shape[1], tuple(steps))
    imputer, steps = fit_imputer(logs(x), x[:, :0] if y is None else y, impute, seed), []
    if transform == "clr" and (parts := logged & is_analyte).sum() > 1:
        centring = np.eye(len(parts)) - np.outer(parts, parts) / parts.sum()
        steps.append(Dense(centring, np.zeros(len(parts))))
    measured = logs(x)
    if steps:
        measured = np.where(np.isnan(x), np.nan, steps[0](imputer.step(measured)))
    spread = _ignoring_gaps(np.nanstd, measured)
    scale = Scale(_ignoring_gaps(np.nanmean, measured), np.where(spread > 1e-12, spread, 1))
    return Preparation(logs, imputer, Pipeline(x.shape[1], (*steps, scale)), logged, scale)


def with_gap_marks(values: Pipeline, x: np.ndarray) -> Pipeline:
    """Add a column of 0 or 1 for each feature that is often missing in `x`: 1 where it is."""
    columns = np.flatnonzero(np.isnan(x).mean(axis=0) >= _LEAST_GAP_SHARE)
    marks = Pipeline(values.inputs, (Select(columns), Gaps()))
    return Pipeline(values.inputs, (Members((values, marks)),))


def fit_domain_test(
    x: np.ndarray, is_analyte: np.ndarray, groups: np.ndarray, seed: int
) -> dict[str, Pipeline]:
    """Fit `strangeness`, of whose two outputs either is above 1 for a row unlike the rows `x`.

    One judges the whole row. The other adds up how far its values lie outside their ranges,
    which `excess` gives one by one.
    """
    values = fit_preparation(x, is_analyte, "log").values
    rows = np.random.default_rng(seed).permutation(len(x))[:_DOMAIN_ROWS]
    z, width = values(x), x.shape[1]
    low, high = np.quantile(z, [0.001, 0.999], axis=0)
    outside = Dense(np.hstack([np.eye(width), -np.eye(width)]), np.append(-high, low), "relu")
    total = Dense(np.full((2 * width, 1), 1 / _FAR_OUTSIDE), np.zeros(1))
    domain = fit_domain(z[rows], groups[rows], seed, components=4, inside=0.99, blur=0.3)
    both = Members((domain, Pipeline(width, (outside, total))))
    return {
        "strangeness": Pipeline(width, (values, both)),
        "excess": Pipeline(width, (values, outside)),
    }


def _ignoring_gaps(statistic: Callable[..., np.ndarray], x: np.ndarray) -> np.ndarray:
    """Apply one of numpy's nan-functions to each column; an empty column gives 0."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nan_to_num(statistic(x, axis=0))
