"""Sparse Gaussian processes with a linear trend, whose inducing points are cluster centres."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from sklearn.cluster import KMeans

from lithoml.learning.model.steps import Dense, Kernel, Members, Pipeline, Select

_TREND_PENALTY = 10.0
_OFFSET_PENALTY = 8.0  # the runs that a study needs for half of its mean error to count as its own
_HUBER = 2.2  # median errors, beyond which a run counts for less
_SLOPE_ROWS = 400
_SLOPE_STEP = 0.01


@dataclass(frozen=True)
class Process:
    """The settings of a Gaussian process. `length` is in SDs of an input.

    With `stretch`, a second fit measures distance mostly along the directions in which the first
    one changes, each by its mean squared slope to this power.
    """

    centres: int = 300
    length: float = 2.5
    noise: float = 0.07
    robust: bool = True
    stretch: float = 0

    def fit(
        self,
        z: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        seed: int,
        studies: np.ndarray | None = None,
    ) -> Pipeline:
        """Fit the mean of each column of `y` on standardised inputs `z`.

        Given `studies`, each has an offset of its own (a random effect) that is left out of the
        result, so that a laboratory's bias is not learned as chemistry.
        """
        fitted = self._along(np.eye(z.shape[1]), z, y, weights, seed, studies)
        if self.stretch:
            fitted = self._along(self._metric(fitted, z), z, y, weights, seed, studies)
        return fitted

    def _metric(self, fitted: Pipeline, z: np.ndarray) -> np.ndarray:
        some = z[:: 1 + len(z) // _SLOPE_ROWS]
        moved = [fitted(some + step)[:, 0] for step in _SLOPE_STEP * np.eye(z.shape[1])]
        slopes = np.array(moved) - fitted(some)[:, 0]
        sizes, axes = np.linalg.eigh(slopes @ slopes.T)
        metric = axes * (sizes / max(sizes.mean(), 1e-12) + 0.05) ** (self.stretch / 2)
        return metric * np.sqrt((z.var(axis=0).sum() + 1e-12) / ((z @ metric).var(0).sum() + 1e-12))

    def _along(
        self,
        metric: np.ndarray,
        z: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        seed: int,
        studies: np.ndarray | None,
    ) -> Pipeline:
        width = z.shape[1]
        points = cluster_centres(z @ metric, self.centres, seed)
        kernel = Kernel(points, float(self.length * np.sqrt(width)), "matern32")
        similarity = Pipeline(width, (Dense(metric, np.zeros(width)), kernel))
        expand = Members((similarity, Select(np.arange(width))))
        covariance = self.noise * kernel(points) + 1e-6 * np.eye(len(points))
        basis = expand(z)
        prior = block_diag(covariance, _TREND_PENALTY * np.eye(width))
        mean = np.average(y, axis=0, weights=weights)
        solutions = []
        for column in (y - mean).T:
            solution, errors = _solved(basis, prior, column, weights, studies)
            if self.robust:
                trust = np.minimum(1, _HUBER * np.median(errors) / errors)
                solution, _ = _solved(basis, prior, column, weights * trust, studies)
            solutions.append(solution)
        return Pipeline(width, (expand, Dense(np.column_stack(solutions), mean)))


def cluster_centres(z: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Return points that stand for the rows, none of which is a row itself."""
    distinct = np.unique(z, axis=0)
    count = int(np.clip(len(distinct) // 3, 1, most))
    clusters = KMeans(count, init="random", n_init=1, max_iter=8, random_state=seed).fit(distinct)
    shared = np.bincount(clusters.labels_, minlength=count) > min(1, len(distinct) - 1)
    return clusters.cluster_centers_[shared].astype(np.float32)  # one row's centre is that row


def _solved(
    basis: np.ndarray,
    prior: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    studies: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients and the absolute errors. The studies' offsets are eliminated."""
    both = np.column_stack([basis, y])
    rooted = both * np.sqrt(weights)[:, None]
    moments = rooted.T @ rooted
    if studies is not None:
        codes = np.unique(studies, return_inverse=True)[1]
        sums = csr_array((weights, (codes, np.arange(len(y))))) @ both
        shrunk = sums / (np.bincount(codes, weights) + _OFFSET_PENALTY)[:, None]
        moments -= sums.T @ shrunk
        both -= shrunk[codes]
    solution = np.linalg.solve(moments[:-1, :-1] + prior, moments[:-1, -1])
    return solution, np.abs(both[:, -1] - both[:, :-1] @ solution) + 1e-9
