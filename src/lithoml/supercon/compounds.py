"""Sets of compounds with a measured Tc, as the models are trained and scored on them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.formula import FormulaError, parse_formula
from lithoml.chemistry.keys import composition_keys


@dataclass(frozen=True, eq=False)
class Compounds:
    """Formulas as written, their fraction matrix, and Tc in K: 0 for a non-superconductor."""

    formulas: np.ndarray
    fractions: np.ndarray
    tc: np.ndarray

    @classmethod
    def parse(
        cls, formulas: Iterable[str], tc: Iterable[float], without: frozenset[str] = frozenset()
    ) -> Compounds:
        """Keep the formulas that can be read, and need none of the assumptions in `without`."""
        texts, amounts, values = [], [], []
        for text, value in zip(formulas, tc, strict=True):
            try:
                formula = parse_formula(text)
            except FormulaError:
                continue
            if without.isdisjoint(formula.flags):
                texts.append(text.strip())
                amounts.append(formula.amounts)
                values.append(value)
        return cls(np.array(texts, object), fraction_matrix(amounts), np.array(values, float))

    def __len__(self) -> int:
        return len(self.tc)

    def __getitem__(self, rows: np.ndarray) -> Compounds:
        return Compounds(self.formulas[rows], self.fractions[rows], self.tc[rows])

    def __add__(self, other: Compounds) -> Compounds:
        return Compounds(
            np.concatenate([self.formulas, other.formulas]),
            np.concatenate([self.fractions, other.fractions]),
            np.concatenate([self.tc, other.tc]),
        )

    def superconductors(self) -> Compounds:
        """The compounds with a Tc above zero."""
        return self[self.tc > 0]

    def merged(self) -> Compounds:
        """One row for each composition, with the median of its Tc values above zero, if any."""
        keys = composition_keys(self.fractions)
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        medians = pd.Series(self.tc).where(self.tc > 0).groupby(group).median().fillna(0)
        shortest = pd.Series(self.formulas).map(len).groupby(group).idxmin().to_numpy(np.intp)
        return Compounds(self.formulas[shortest], self.fractions[first], medians.to_numpy())

    def without(self, other: Compounds) -> Compounds:
        """The compounds whose composition is not in `other`."""
        return self[~np.isin(composition_keys(self.fractions), composition_keys(other.fractions))]
