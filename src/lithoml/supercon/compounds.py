"""Sets of compounds with a measured Tc, as the models are trained and scored on them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.formula import FLAGS
from lithoml.datasets.known import plain_fractions
from lithoml.tool.training import CompositionRows

WELL_MADE = 0.75
"""The quantile of a composition's measurements that stands for a well-made sample."""


@dataclass(frozen=True, eq=False)
class Transitions(CompositionRows):
    """Formulas as written, their fraction matrix, and Tc in K.

    A Tc of 0 is a compound with no known transition. `measured` counts the measurements.
    """

    formulas: np.ndarray
    tc: np.ndarray
    measured: np.ndarray

    @classmethod
    def parse(
        cls,
        formulas: Iterable[str],
        tc: Iterable[float],
        without: frozenset[str] = frozenset(),
    ) -> Transitions:
        """Keep the formulas that can be read, and need none of the assumptions in `without`."""
        texts = np.array([text.strip() for text in formulas], object)
        fractions = plain_fractions(texts, FLAGS.keys() - without - {"likely_misprint"})
        rows = cls(fractions, texts, np.fromiter(tc, float), np.ones(len(texts), dtype=int))
        return rows[fractions.sum(axis=1) > 0]

    def superconductors(self) -> Transitions:
        """The compounds with a Tc above zero."""
        return self[self.tc > 0]

    def merged(self, quantile: float = WELL_MADE) -> Transitions:
        """One row for each composition, in the order of the keys, with a quantile of its Tc > 0."""
        _, first, group = np.unique(self.keys, return_index=True, return_inverse=True)
        tc = pd.Series(self.tc).where(self.tc > 0).groupby(group).quantile(quantile).fillna(0)
        shortest = pd.Series(self.formulas).map(len).groupby(group).idxmin().to_numpy(np.intp)
        measured = np.bincount(group, self.measured * (self.tc > 0)).astype(int)
        return Transitions(self.fractions[first], self.formulas[shortest], tc.to_numpy(), measured)
