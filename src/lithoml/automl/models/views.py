"""Linear views of the prepared features, each of which suits some learners.

Elements rise and fall together, and what tells rocks apart often lies in their small differences.
Distances are therefore taken after whitening, and trees, which split on one column at a time, are
offered differences of columns: after logs, these are ratios of elements.
"""

import numpy as np
from scipy.linalg import block_diag

from lithoml.learning.model.steps import Dense, Select, Step

_RIDGE = 0.1
_MOST_DISCRIMINANTS = 10


def fit_views(z: np.ndarray, y: np.ndarray, features: int, seed: int) -> dict[str, Step]:
    """Fit each view of `z`, whose first columns are the `features` and whose others mark gaps."""
    values, marks = z[:, :features], np.eye(z.shape[1] - features)
    centred = y - y.mean(axis=0)
    explained = centred @ np.linalg.lstsq(centred, values, rcond=1e-9)[0]
    whitener = _whitener(values, values - explained)
    directions = np.linalg.eigh(_covariance(explained @ whitener))[1][:, ::-1]
    discriminants = directions[:, : int(np.clip(y.shape[1] - 1, 1, _MOST_DISCRIMINANTS))]
    contrasts = np.hstack([np.eye(features), whitener @ discriminants, _differences(values, seed)])

    def view(weights: np.ndarray) -> Dense:
        weights = block_diag(weights, marks) if marks.size else weights
        return Dense(weights, np.zeros(weights.shape[1]))

    return {
        "values": Select(np.arange(features)),
        "plain": Select(np.arange(z.shape[1])),
        "whitened": view(whitener),
        "contrasts": view(contrasts),
    }


def _covariance(x: np.ndarray) -> np.ndarray:
    return np.atleast_2d(np.cov(x, rowvar=False, bias=True))


def _whitener(values: np.ndarray, unexplained: np.ndarray) -> np.ndarray:
    """Even out the scatter that the target does not explain, keeping a mean variance of 1."""
    variances, axes = np.linalg.eigh(_covariance(unexplained))
    whitener = axes / np.sqrt(variances + _RIDGE)
    return whitener / np.sqrt((values @ whitener).var(axis=0).mean() or 1.0)


def _differences(values: np.ndarray, seed: int) -> np.ndarray:
    """Subtract as many pairs of features as there are features, favouring correlated pairs."""
    count = values.shape[1]
    first, second = np.triu_indices(count, 1)
    jitter = np.random.default_rng(seed).random(len(first)) / 2
    pairs = np.argsort(jitter - _covariance(values)[first, second])[:count]
    return np.eye(count)[:, first[pairs]] - np.eye(count)[:, second[pairs]]
