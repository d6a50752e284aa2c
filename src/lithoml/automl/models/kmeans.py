"""Principal components, and k-means with the figures that help to choose k."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from lithoml.errors import InputError
from lithoml.learning.parallel import run_jobs
from lithoml.learning.strata import content_codes
from lithoml.progress import Progress

STARTS, RESAMPLES, RESAMPLED_SHARE = 50, 20, 0.8
STABLE = 0.75
_AS_GOOD = 1.0003
_SEARCH_ROWS, _SILHOUETTE_ROWS = 5000, 3000


@dataclass(frozen=True)
class Components:
    """The principal components of standardised values: a column of `axes` for each eigenvalue."""

    eigenvalues: np.ndarray
    axes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, z: np.ndarray) -> "Components":
        centred = z - z.mean(axis=0)
        eigenvalues, axes = np.linalg.eigh(centred.T @ centred / (len(z) - 1))
        real = np.flatnonzero(eigenvalues > 1e-10 * eigenvalues.max())[::-1]
        axes = axes[:, real]
        # A sign is arbitrary, so the largest loading of each component is made positive.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(real))])
        return cls(eigenvalues[real], axes, centred @ axes)

    @property
    def shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    @property
    def loadings(self) -> np.ndarray:
        """The covariance of each feature with each standardised component."""
        return self.axes * np.sqrt(self.eigenvalues)

    def needed_for(self, share: float) -> int:
        return int(np.searchsorted(np.cumsum(self.shares), share)) + 1


@dataclass(frozen=True)
class Clusters:
    """`labels` count from 1, the largest cluster first. `by_k` compares each k that was tried."""

    labels: np.ndarray
    k: int
    by_k: pd.DataFrame


def find_clusters(
    points: np.ndarray,
    k: int | None,
    *,
    choose_k: str = "silhouette",
    max_k: int = 10,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> Clusters:
    """Cluster the points, into `k` or else as many as `choose_k` suggests."""
    content = content_codes(points.round(8))
    order = np.argsort(content, kind="stable")
    sample = np.random.default_rng(seed).permutation(order)[:_SEARCH_ROWS]
    most = int(RESAMPLED_SHARE * len(np.unique(content[sample])))
    if most < (k or 2):
        raise InputError(f"There are too few different rows to make {k or 2} clusters.")
    counts = sorted({*range(2, min(max_k, most) + 1), k or 2})
    tasks = [(points[sample], count, seed) for count in counts]
    centres, figures = zip(
        *run_jobs(_try, tasks, jobs=jobs, progress=progress, task="Clustering"), strict=True
    )
    by_k = pd.DataFrame(
        figures, columns=["k", "within_cluster_variance", "silhouette", "stability"]
    )
    k = k or suggested_k(by_k)[choose_k]
    (labels,) = run_jobs(_settle, [(points[order], centres[counts.index(k)])], jobs=1)
    return Clusters(by_size(labels)[np.argsort(order)], k, by_k)


def suggested_k(by_k: pd.DataFrame) -> dict[str, int]:
    """Return the stable k with the best silhouette, and the one nearest the elbow.

    The elbow lies farthest under the line that joins the ends of the curve, from k = 1. If no k is
    stable, the most stable is taken.
    """
    k, variance = by_k["k"].to_numpy(), by_k["within_cluster_variance"].to_numpy()
    line = 1 + (variance[-1] - 1) * (k - 1) / (k[-1] - 1)
    is_stable = by_k["stability"] >= min(STABLE, by_k["stability"].max())
    merits = {"silhouette": by_k["silhouette"], "elbow": line - variance}
    return {name: int(k[np.where(is_stable, x, -np.inf).argmax()]) for name, x in merits.items()}


def by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber clusters from 1, the largest first."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] + 1


def group_points(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Put a few points in `k` clusters, or fewer if they are not that varied."""
    k = min(k, len(np.unique(points.round(8), axis=0)))
    return by_size(_typical_best(points, k, seed).labels_)


def _try(points: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, tuple[float, ...]]:
    """Return the centres, and k with its share of variance left, silhouette and stability."""
    best, rng, agreements = _typical_best(points, k, seed), np.random.default_rng(seed), []
    for start in range(RESAMPLES):
        part = rng.permutation(points)[: int(np.ceil(RESAMPLED_SHARE * len(points)))]
        again = KMeans(k, n_init=3, random_state=seed + start).fit(part)
        agreements.append(adjusted_rand_score(best.labels_, again.predict(points)))
    # The first row of each cluster is among those compared, however small the cluster.
    compared = np.union1d(
        np.arange(min(len(points), _SILHOUETTE_ROWS)), np.unique(best.labels_, return_index=True)[1]
    )
    silhouette = silhouette_score(points[compared], best.labels_[compared])
    left = best.inertia_ / (len(points) * points.var(axis=0).sum())
    return best.cluster_centers_, (k, left, silhouette, float(np.mean(agreements)))


def _typical_best(points: np.ndarray, k: int, seed: int) -> KMeans:
    """Among the starts that fit about as well as the best, return the one most like the others.

    Quite different divisions can tie, and the very best would then be decided by the seed.
    """
    state = np.random.RandomState(seed)
    fits = [KMeans(k, n_init=1, random_state=state).fit(points) for _ in range(STARTS)]
    least = min(fit.inertia_ for fit in fits)
    good = [fit for fit in fits if fit.inertia_ <= _AS_GOOD * least]
    # The number of pairs of rows that are together under both of two divisions
    together = np.array(
        [[np.square(np.bincount(a.labels_ * k + b.labels_)).sum() for b in good] for a in good]
    )
    own = together.diagonal()
    return good[int((own[:, None] + own - 2 * together).sum(axis=1).argmin())]


def _settle(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return KMeans(len(centres), init=centres, n_init=1).fit_predict(points)
