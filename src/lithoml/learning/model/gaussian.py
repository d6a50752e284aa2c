"""Filling gaps by regression on the rest of the row."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lithoml.learning.model.steps import Step, require, require_shape

_BLOCK_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class GaussianFill(Step):
    """Replace each NaN by its mean under a multivariate normal, given the row's other values.

    >>> precision = np.linalg.inv([[1.0, 0.5], [0.5, 1.0]])
    >>> GaussianFill(np.zeros(2), precision)(np.array([[2.0, np.nan]])).round(6).tolist()
    [[2.0, 1.0]]
    """

    centre: np.ndarray
    precision: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.filled(x)

    def filled(self, x: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """Fill the gaps with their means or, given `rng`, with draws around them."""
        gaps, filled = np.isnan(x), x.astype(np.float64)
        pull = np.where(gaps, 0, filled - self.centre) @ self.precision
        for rows, columns, covariance in self.scatter(gaps):
            cells = rows[:, None], columns
            filled[cells] = self.centre[columns] - (covariance @ pull[cells][..., None])[..., 0]
            if rng is not None:
                noise = np.linalg.cholesky(covariance) @ rng.normal(size=(*columns.shape, 1))
                filled[cells] += noise[..., 0]
        return filled

    def scatter(self, gaps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield rows with equally many gaps, the gaps' columns, and their covariance in each."""
        counts = gaps.sum(axis=1)
        for count in np.unique(counts[counts > 0]).tolist():
            alike, most = np.flatnonzero(counts == count), max(1, _BLOCK_CELLS // count**2)
            for rows in np.split(alike, range(most, len(alike), most)):
                columns = gaps[rows].nonzero()[1].reshape(len(rows), count)
                keys = np.ascontiguousarray(columns).view(f"V{count * columns.itemsize}").ravel()
                _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
                each = columns[first]
                covariance = np.linalg.inv(self.precision[each[:, :, None], each[:, None, :]])
                yield rows, columns, covariance[pattern]

    def width(self, inputs: int) -> int:
        require_shape("centre", self.centre, inputs)
        require_shape("precision", self.precision, inputs, inputs)
        require((self.precision.diagonal() > 0).all(), "precision is not positive")
        return inputs
