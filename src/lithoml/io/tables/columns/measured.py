"""A column of measurements, with what is known of each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Measured:
    """`values` is NaN where nothing was measured or the cell is `unreadable`.

    Where a value is `below` or `above` a limit, `values` holds the limit, or NaN if none is given.
    """

    values: NDArray[np.float64]
    below: NDArray[np.bool_]
    above: NDArray[np.bool_]
    unreadable: NDArray[np.bool_]

    def __getitem__(self, rows: slice) -> Measured:
        return Measured(
            self.values[rows], self.below[rows], self.above[rows], self.unreadable[rows]
        )

    @property
    def detected(self) -> NDArray[np.bool_]:
        """Where `values` is a measurement and not a limit."""
        return ~(np.isnan(self.values) | self.below | self.above)

    @property
    def reported(self) -> NDArray[np.bool_]:
        """Where there is a measurement or a statement about a limit."""
        return ~np.isnan(self.values) | self.below | self.above

    def scaled(self, factor: float | NDArray[np.float64]) -> Measured:
        return replace(self, values=self.values * factor)

    def replaced(self, rows: NDArray[np.bool_], other: Measured) -> Measured:
        """Return these measurements with `rows` taken from `other`."""
        return Measured(
            np.where(rows, other.values, self.values),
            np.where(rows, other.below, self.below),
            np.where(rows, other.above, self.above),
            np.where(rows, other.unreadable, self.unreadable),
        )


def most_telling(candidates: Iterable[Measured]) -> Measured:
    """Merge measurements of one thing: row by row, the first of those that say the most."""
    return reduce(lambda best, new: best.replaced(_rank(new) > _rank(best), new), candidates)


def _rank(measured: Measured) -> NDArray[np.int_]:
    """Databases write 0 for "not measured", so a zero gives way to a limit or another number."""
    has_limit = ~np.isnan(measured.values)
    conditions = [
        measured.detected & (measured.values != 0),
        measured.above,
        measured.below & has_limit,
        measured.below,
        measured.detected,
        measured.unreadable,
    ]
    return np.select(conditions, range(len(conditions), 0, -1), 0)
