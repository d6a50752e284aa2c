"""Fitting the reference set against which a new row's typicality is judged."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from lithoml.automl.models.families import FAMILIES, candidates
from lithoml.automl.models.fitting import Problem, Trainer
from lithoml.automl.models.typicality import Reference
from lithoml.learning.model.steps import Dense, Pipeline

_MOST_ROWS = 10_000
_RIDGE = 0.02
_ROWS_A_CENTRE, _FEWEST_IN_A_CENTRE, _MOST_CENTRES = 10, 3, 40


def keeps_rows(problem: Problem) -> bool:
    """Whether the user allows a kind of model that holds training rows."""
    return any(FAMILIES[name].keeps_rows for name in candidates(problem.settings))


def fit_reference(trainer: Trainer) -> Reference:
    """Whiten by the scatter within samples or else classes, and keep the rows or their centres."""
    problem, values = trainer.problem, trainer.preparation.values
    rows = problem.sample(trainer.rows, _MOST_ROWS)
    rows = rows[np.argsort(problem.strata[rows], kind="stable")]
    z, classes = values(problem.x[rows]), problem.strata[rows]
    scatter = _scatter_within(z, [classes, problem.groups[rows]])
    if scatter is None:
        scatter = _scatter_within(z, [classes])
    variances, axes = np.linalg.eigh(np.eye(z.shape[1]) if scatter is None else scatter)
    whiten = Dense(axes / np.sqrt(np.maximum(variances, 0) + _RIDGE), np.zeros(len(axes)))
    space, points = Pipeline(values.inputs, (values, whiten)), whiten(z)
    if keeps_rows(problem):
        return Reference(space, points.astype(np.float32), classes, problem.names[rows])
    kinds = np.unique(classes)
    centres = [_centres(points[classes == kind], problem.settings.seed) for kind in kinds]
    classes = np.repeat(kinds, list(map(len, centres)))
    return Reference(space, np.vstack(centres).astype(np.float32), classes, np.empty(0, object))


def _scatter_within(z: np.ndarray, keys: list[np.ndarray]) -> np.ndarray | None:
    """The pooled covariance within groups; None if too few different rows share one."""
    residuals = z - pd.DataFrame(z).groupby(keys).transform("mean").to_numpy()
    differs = np.abs(residuals).max(axis=1) > 1e-9
    freedom = differs.sum() - len(np.unique(np.column_stack(keys)[differs], axis=0))
    is_enough = freedom >= max(2 * z.shape[1], len(z) / 10)
    return residuals.T @ residuals / freedom if is_enough else None


def _centres(points: np.ndarray, seed: int) -> np.ndarray:
    """Means of several different rows each, from which no row can be recovered."""
    points = np.unique(points, axis=0)
    count = int(np.clip(len(points) // _ROWS_A_CENTRE, 1, _MOST_CENTRES))
    means = KMeans(count, n_init=1, random_state=seed).fit(points)
    sizes = np.bincount(means.labels_, minlength=count)
    return means.cluster_centers_[sizes >= min(_FEWEST_IN_A_CENTRE, sizes.max())]
