"""Sets of compositions, as the model is trained and scored on them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.synth.features import is_supported
from lithoml.tool.training import CompositionRows


@dataclass(frozen=True, eq=False)
class Compounds(CompositionRows):
    """A fraction matrix, which rows are known to be made, and hull energies (eV/atom, or NaN)."""

    made: np.ndarray
    hull: np.ndarray

    @classmethod
    def of(
        cls, fractions: np.ndarray, made: np.ndarray | bool, hull: np.ndarray | float = np.nan
    ) -> Compounds:
        """Label the rows of a fraction matrix, leaving out those that the model cannot take."""
        rows = len(fractions)
        return cls(fractions, np.full(rows, made), np.full(rows, hull))[is_supported(fractions)]

    def merged(self) -> Compounds:
        """One row for each composition: made if any polymorph is, with the lowest energy.

        The rows come in the order of their keys, so that of the source can tell a model nothing.
        """
        _, first, group = np.unique(self.keys, return_index=True, return_inverse=True)
        hull = pd.Series(self.hull).groupby(group).min().to_numpy()
        return Compounds(self.fractions[first], np.bincount(group, self.made) > 0, hull)


NO_COMPOUNDS = Compounds.of(fraction_matrix([]), made=True)
