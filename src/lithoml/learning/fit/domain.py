"""Is an input like the training data? Answered from a summary, not from the training rows."""

import numpy as np
from sklearn.mixture import GaussianMixture

from lithoml.learning.model.steps import Distance, Pipeline, Scale
from lithoml.learning.splits import group_folds, train_test_rows


def fit_domain(
    x: np.ndarray,
    groups: np.ndarray,
    seed: int,
    *,
    components: int = 8,
    inside: float = 0.98,
    blur: float = 0.1,
) -> Pipeline:
    """Fit a pipeline that gives one number a row: above 1 means out of domain.

    The number is the distance to the nearest component of a Gaussian mixture, over the distance
    within which the share `inside` of rows from held-out groups falls. `blur`, in standard
    deviations of each feature, is the least width of a component. `x` holds no NaN.
    """
    folds = group_folds(groups, min(3, len(np.unique(groups))), seed)
    held_out = np.concatenate(
        [_distance(x[fit], components, blur, seed)(x[test]) for fit, test in train_test_rows(folds)]
    )
    limit = max(float(np.quantile(held_out, inside)), 1e-6)
    steps = _distance(x, components, blur, seed).steps
    return Pipeline(x.shape[1], (*steps, Scale(np.zeros(1), np.array([limit]))))


def _distance(x: np.ndarray, components: int, blur: float, seed: int) -> Pipeline:
    scale = Scale.standardising(x.astype(np.float64))
    components = int(np.clip(len(np.unique(x, axis=0)) // (5 * x.shape[1]), 1, components))
    mixture = GaussianMixture(components, reg_covar=blur**2, tol=0.01, random_state=seed)
    mixture.fit(scale(x))
    return Pipeline(x.shape[1], (scale, Distance(mixture.means_, mixture.precisions_cholesky_)))
