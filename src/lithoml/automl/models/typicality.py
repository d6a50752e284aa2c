"""How like its classes a row is, and which training samples are nearest. No training code.

A row's nonconformity is its distance to the nearest class, eased where the second nearest is far
and where the model is sure. Its typicality is the conformal p-value of that: the share of held-out
rows that were stranger.
"""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.model.steps import Pipeline, squared_distances

NONE_OF_THESE = 0.1
"""The typicality below which a row is flagged, as that share of held-out known rows were."""
NEIGHBOURS, NAMED = 5, 3
_SEARCHED = 15
_GAP_SHARES = (0.1, 0.4, 0.65)
_LEAST_STRATUM = 50
_FEWEST_UNITS = 20
"""With fewer than ten, no p-value could fall below a tenth, however strange the row."""


@dataclass(frozen=True)
class Reference:
    """Training rows, or else centres of their clusters, as `points` in a whitened `space`.

    The points are in the order of their `classes`. Centres have no `names`.
    """

    space: Pipeline
    points: np.ndarray
    classes: np.ndarray
    names: np.ndarray

    def look_up(self, x: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's distance to each of so many classes, and its nearest samples."""
        distances = np.full((len(x), classes), np.inf)
        nearest = np.full(len(x), "", dtype=object)
        step = max(1, 2**21 // len(self.points))
        k = NEIGHBOURS if len(self.names) else 1
        edges = [0, *(np.flatnonzero(np.diff(self.classes)) + 1), len(self.points)]
        z = self.space(x)
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            squares = squared_distances(z[rows], self.points)
            found = [low + _smallest(squares[:, low:high]) for low, high in pairwise(edges)]
            for kind, places in zip(self.classes[edges[:-1]], found, strict=True):
                distances[rows, kind] = np.sqrt(np.take_along_axis(squares, places[:, :k], 1)).mean(
                    1
                )
            if len(self.names):
                places = np.hstack(found)
                order = _smallest(np.take_along_axis(squares, places, 1))
                named = self.names[np.take_along_axis(places, order, 1)].tolist()
                nearest[rows] = ["; ".join(islice(dict.fromkeys(row), NAMED)) for row in named]
        return distances, nearest


def _smallest(squares: np.ndarray) -> np.ndarray:
    """The places of each row's few smallest values, in order."""
    count = min(_SEARCHED, squares.shape[1])
    places = np.argpartition(squares, count - 1, axis=1)[:, :count]
    return np.take_along_axis(places, np.take_along_axis(squares, places, 1).argsort(axis=1), 1)


def evidence(distances: np.ndarray, probabilities: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return each row's two distances, its highest probability, and its stratum of gaps."""
    strata = np.searchsorted(_GAP_SHARES, np.isnan(x).mean(axis=1))
    first, second = np.sort(distances, axis=1)[:, :2].T
    second = np.where(np.isinf(second), first, second)
    return np.column_stack([first, second, probabilities.max(axis=1), strata]).astype(np.float32)


def class_spreads(distances: np.ndarray, truth: np.ndarray) -> list[float]:
    """Return for each class the distance from it within which 90% of its held-out rows lie.

    A class that could not be held out gets that of all classes.
    """
    own = distances[np.arange(len(truth)), truth]
    of_class = (own[truth == kind] for kind in range(distances.shape[1]))
    return [conformal_quantile(each if len(each) else own) for each in of_class]


def calibration_set(rows: np.ndarray) -> np.ndarray:
    """Return the `evidence` of held-out rows, or of enough of them, in no order of the table's."""
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[:: len(rows) // 20_000 + 1]


def typicality(rows: np.ndarray, calibration: np.ndarray, groups: int | None) -> np.ndarray:
    """Compare each row with the held-out rows that had about as many gaps, if there are enough.

    Filled-in values lie close together, so a row with many gaps would always seem typical. The
    rows of one of the held-out `groups` are strange together, so the p-value counts groups.
    """
    # Beyond this a second class is simply far, or the edge of a lone class would pass for its core.
    far = 3 * np.quantile(calibration[:, 0], 0.9)

    def nonconformity(each: np.ndarray) -> np.ndarray:
        first, second, probability, _ = each.T
        return first / np.sqrt(np.minimum(second, far) * probability + 1e-9)

    scores, known, strata = nonconformity(rows), nonconformity(calibration), rows[:, 3]
    shares = np.empty(len(rows))
    for stratum in np.unique(strata):
        alike = known[calibration[:, 3] == stratum]
        alike = np.sort(alike if len(alike) >= _LEAST_STRATUM else known)
        stranger = len(alike) - np.searchsorted(alike, scores[strata == stratum])
        units = min(len(alike), max(groups or len(alike), _FEWEST_UNITS))
        shares[strata == stratum] = (stranger / len(alike) * units + 1) / (units + 1)
    return shares
