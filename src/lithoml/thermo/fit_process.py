"""A sparse Gaussian process with a linear trend, whose inducing points are cluster centres."""

import numpy as np
from scipy.linalg import block_diag
from sklearn.cluster import KMeans

from lithoml.learning.model.steps import Dense, Kernel, Members, Pipeline, Select

_TREND_PENALTY = 10.0
_HUBER = 2.2  # median errors, beyond which a run counts for less


def gaussian_process(
    z: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    seed: int,
    centres: int = 300,
    length: float = 2.5,
    noise: float = 0.07,
    robust: bool = True,
) -> Pipeline:
    """Fit the mean of each column of `y` on standardised inputs `z`."""
    distinct, width = np.unique(z, axis=0), z.shape[1]
    count = int(np.clip(len(distinct) // 3, 1, centres))
    clusters = KMeans(count, init="random", n_init=1, max_iter=8, random_state=seed).fit(distinct)
    shared = np.bincount(clusters.labels_, minlength=count) > min(1, len(distinct) - 1)
    points = clusters.cluster_centers_[shared]  # the centre of a single row would be that row
    kernel = Kernel(points.astype(np.float32), float(length * np.sqrt(width)), "matern32")
    expand = Members((kernel, Select(np.arange(width))))
    covariance = noise * kernel(kernel.points) + 1e-6 * np.eye(len(points))
    basis, prior = expand(z), block_diag(covariance, _TREND_PENALTY * np.eye(width))
    mean = np.average(y, axis=0, weights=weights)

    def solved(column: np.ndarray, by: np.ndarray) -> np.ndarray:
        weighted = basis.T * by
        return np.linalg.solve(weighted @ basis + prior, weighted @ column)

    solutions = []
    for column in (y - mean).T:
        solution = solved(column, weights)
        if robust:
            errors = np.abs(column - basis @ solution) + 1e-9
            solution = solved(column, weights * np.minimum(1, _HUBER * np.median(errors) / errors))
        solutions.append(solution)
    return Pipeline(width, (expand, Dense(np.column_stack(solutions), mean)))
