"""Filling gaps so that they leave no mark.

A gap gets its likeliest value. That value shows that the cell was empty, so before a model learns,
the training rows are completed by random draws and every class is given the same patterns of gaps.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.ensemble import ExtraTreesRegressor

from lithoml.learning.fit.export import from_forest
from lithoml.learning.model.gaussian import GaussianFill
from lithoml.learning.model.steps import Impute, Members, Mend, Pipeline, Select, Step

_FITTED_ROWS, _EM_ROUNDS, _RIDGE = 1500, 4, 0.01
_MOST_FEATURES = 200  # beyond this the regressions cost too much, and medians serve
_MATCHED_ROWS, _FEWEST_TRIED, _MOST_KNOTS = 200, 15, 25
_TREE_ROUNDS, _TREES, _TREE_ROWS = 2, 12, 1000


@dataclass(frozen=True)
class Imputer:
    """`step` fills a gap with its likeliest value. `normal` also covers the target's columns."""

    step: Step
    normal: GaussianFill | None

    def drawn(self, x: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
        """Complete training rows at random, given `y`, with values that their columns hold."""
        gaps, rng = np.isnan(x), np.random.default_rng(seed)
        filled = self._normal_draws(x, y, rng)
        # Real values are not normal, and a model would learn the difference. So measured cells are
        # hidden and drawn too, which shows how to carry draws over to the real distribution.
        hidden = rng.permutation(gaps) & ~gaps
        trial = self._normal_draws(np.where(hidden, np.nan, x), y, rng)
        for column in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
            lacking, tried = gaps[:, column], hidden[:, column]
            known, draws = np.sort(x[~lacking, column]), filled[lacking, column]
            if self.normal is None:
                draws = rng.choice(known, len(draws))
            elif tried.sum() >= _FEWEST_TRIED:
                levels = np.linspace(0, 1, min(tried.sum() // 8 + 2, _MOST_KNOTS))
                ranks = np.interp(draws, np.quantile(trial[tried, column], levels), levels)
                draws = known[np.minimum(ranks * len(known), len(known) - 1).astype(int)]
            filled[lacking, column] = known[np.searchsorted((known[1:] + known[:-1]) / 2, draws)]
        return filled

    def _normal_draws(self, x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.normal is None:
            return np.nan_to_num(x)
        return self.normal.filled(np.hstack([x, y]), rng)[:, : x.shape[1]]


def shared_gaps(gaps: np.ndarray, strata: np.ndarray, seed: int) -> np.ndarray:
    """Deal the rows' patterns of gaps to the strata at random, so that they say nothing of them.

    Within a stratum each pattern goes to the row whose own is most like it, so few cells change.
    """
    rng = np.random.default_rng(seed)
    dealt = gaps[rng.permutation(len(gaps))]
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        for rows in np.array_split(members, len(members) // _MATCHED_ROWS + 1):
            own, offered = gaps[rows].astype(np.float32), dealt[rows].astype(np.float32)
            changes = own @ (1 - offered).T + (1 - own) @ offered.T
            dealt[rows] = dealt[rows][linear_sum_assignment(changes)[1]]
    return dealt


def fit_imputer(x: np.ndarray, y: np.ndarray, method: str, seed: int) -> Imputer:
    """Fit "regression", "trees" or "median" to rows with NaN in their gaps. `y` may be empty."""
    known, width = [column[~np.isnan(column)] for column in x.T], x.shape[1]
    step: Step = Impute(np.array([np.median(values) if len(values) else 0.0 for values in known]))
    is_needed = width <= _MOST_FEATURES and (method != "median" or y.size)
    normal = _fit_normal(np.hstack([x, y]), [*known, *y.T], seed) if is_needed else None
    if method == "trees":
        step = _imputing_trees(x, step, seed)
    elif method != "median" and normal is not None:
        # The features' own distribution: a new row is filled with no help from its target.
        own, cross, rest = (
            normal.precision[:width, :width],
            normal.precision[width:, :width],
            normal.precision[width:, width:],
        )
        step = GaussianFill(normal.centre[:width], own - cross.T @ np.linalg.solve(rest, cross))
    return Imputer(step, normal)


def _fit_normal(x: np.ndarray, known: list[np.ndarray], seed: int) -> GaussianFill:
    """Estimate a multivariate normal by expectation-maximisation, from pairwise correlations."""
    centre = np.array([values.mean() if len(values) else 0.0 for values in known])
    spread = np.array([values.std() if len(values) else 0.0 for values in known])
    spread = np.where(spread > 1e-12, spread, 1e-6)
    z = (x - centre) / spread
    given, zeroed, width = (~np.isnan(z)).astype(float), np.nan_to_num(z), z.shape[1]
    variances, axes = np.linalg.eigh(zeroed.T @ zeroed / (given.T @ given + 3))
    ridge = (_RIDGE + 0.1 * width / len(z)) * np.eye(width)
    mean, covariance = np.zeros(width), (axes * np.maximum(variances, 0.05)) @ axes.T
    z = z[np.random.default_rng(seed).permutation(len(z))[:_FITTED_ROWS]]
    gaps = np.isnan(z)
    for _ in range(_EM_ROUNDS if gaps.any() else 1):
        normal = GaussianFill(mean, np.linalg.inv(covariance + ridge / 10))
        filled, unseen = normal(z), np.zeros(width * width)
        for _, columns, scatter in normal.scatter(gaps):
            cells = columns[:, :, None] * width + columns[:, None, :]
            unseen += np.bincount(cells.ravel(), scatter.ravel(), width * width)
        mean = filled.mean(axis=0)
        covariance = ((filled - mean).T @ (filled - mean) + unseen.reshape(width, width)) / len(z)
    precision = np.linalg.inv(covariance + ridge) / np.outer(spread, spread)
    return GaussianFill(centre + mean * spread, (precision + precision.T) / 2)


def _imputing_trees(x: np.ndarray, median: Step, seed: int) -> Pipeline:
    """Start from medians, then let ExtraTrees guess each gap from the rest of its row, twice."""
    width = x.shape[1]
    everything = Select(np.arange(width))
    imputer = Pipeline(width, (median,))
    for _ in range(_TREE_ROUNDS):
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
    rows = np.random.default_rng(seed).permutation(known)[:_TREE_ROWS]
    others = Select(np.delete(np.arange(x.shape[1]), column))
    forest = ExtraTreesRegressor(_TREES, min_samples_leaf=3, max_features=1 / 3, random_state=seed)
    inputs = others(filled[rows]).astype(np.float32)
    return Pipeline(x.shape[1], (others, from_forest(forest.fit(inputs, x[rows, column]), inputs)))
