"""Sets of compounds with a measured Tc, as the models are trained and scored on them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.formula import FormulaError, parse_formula
from lithoml.chemistry.keys import composition_keys

WELL_MADE = 0.75
"""The quantile of a composition's measurements that stands for a well-made sample."""


@dataclass(frozen=True, eq=False)
class Compounds:
    """Formulas as written, their fraction matrix, and Tc in K.

    A Tc of 0 is a compound with no known transition: a non-superconductor if it was `measured`,
    and otherwise unlabeled. That counts the measurements.
    """

    formulas: np.ndarray
    fractions: np.ndarray
    tc: np.ndarray
    measured: np.ndarray

    @classmethod
    def parse(
        cls,
        formulas: Iterable[str],
        tc: Iterable[float],
        without: frozenset[str] = frozenset(),
        measured: bool = True,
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
        arrays = np.array(texts, object), fraction_matrix(amounts), np.array(values, float)
        return cls(*arrays, np.full(len(texts), int(measured)))

    def __len__(self) -> int:
        return len(self.tc)

    def __getitem__(self, rows: np.ndarray | slice) -> Compounds:
        return Compounds(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __add__(self, other: Compounds) -> Compounds:
        names = (each.name for each in fields(self))
        return Compounds(*(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names))

    @property
    def keys(self) -> np.ndarray:
        return composition_keys(self.fractions)

    def superconductors(self) -> Compounds:
        """The compounds with a Tc above zero."""
        return self[self.tc > 0]

    def merged(self, quantile: float = WELL_MADE) -> Compounds:
        """One row for each composition, in the order of the keys, with a quantile of its Tc > 0."""
        _, first, group = np.unique(self.keys, return_index=True, return_inverse=True)
        tc = pd.Series(self.tc).where(self.tc > 0).groupby(group).quantile(quantile).fillna(0)
        shortest = pd.Series(self.formulas).map(len).groupby(group).idxmin().to_numpy(np.intp)
        measured = np.bincount(group, self.measured).astype(int)
        return Compounds(self.formulas[shortest], self.fractions[first], tc.to_numpy(), measured)

    def without(self, other: Compounds) -> Compounds:
        """The compounds whose composition is not in `other`."""
        return self[~np.isin(self.keys, other.keys)]
