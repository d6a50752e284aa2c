"""Crystal and melt analyses as arrays, and their conversion to cations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lithoml.chemistry.oxides import molar_mass, stoichiometry

OXIDES = (
    *("SiO2", "TiO2", "Al2O3", "Cr2O3", "FeOt", "MnO"),
    *("MgO", "CaO", "Na2O", "K2O", "NiO", "P2O5"),
)
"""The columns of every array of analyses, in wt%. NaN means not measured."""
CPX_NEEDS = ("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O")
LIQUID_NEEDS = (*CPX_NEEDS, "K2O")

_ELEMENTS, _CATIONS, _OXYGENS = zip(*map(stoichiometry, OXIDES), strict=True)
_MASSES = np.array([molar_mass(oxide) for oxide in OXIDES])

Cations = dict[str, np.ndarray]
"""An array of amounts for each element symbol."""


def positions(oxides: Iterable[str]) -> list[int]:
    """Return the columns at which these oxides stand."""
    return [OXIDES.index(oxide) for oxide in oxides]


def oxide_array(columns: Mapping[str, object]) -> np.ndarray:
    """Build an array of analyses from values by oxide name; the others are not measured."""
    given = np.broadcast_arrays(*(np.asarray(columns.get(name, np.nan), float) for name in OXIDES))
    return np.column_stack([np.atleast_1d(column) for column in given])


def zeroed(oxides: np.ndarray, names: Iterable[str]) -> np.ndarray:
    """Return a copy in which the named oxides are zero."""
    copy = oxides.copy()
    copy[:, positions(names)] = 0
    return copy


def is_complete(oxides: np.ndarray, needs: Iterable[str]) -> np.ndarray:
    """Say for each analysis whether all of `needs` were measured."""
    return ~np.isnan(oxides[:, positions(needs)]).any(axis=1)


@dataclass(frozen=True)
class Analyses:
    """Clinopyroxenes, each with its melt and the melt's H2O in wt%, where those are known."""

    cpx: np.ndarray
    liquid: np.ndarray
    water: np.ndarray

    @classmethod
    def of_crystals(cls, cpx: np.ndarray) -> Analyses:
        """Return analyses with neither melt nor water."""
        return cls(cpx, np.full_like(cpx, np.nan), np.full(len(cpx), np.nan))

    def __len__(self) -> int:
        return len(self.cpx)

    def __getitem__(self, rows: np.ndarray | slice) -> Analyses:
        return Analyses(self.cpx[rows], self.liquid[rows], self.water[rows])

    def oxide(self, name: str) -> np.ndarray:
        """Return one oxide of the crystals."""
        return self.cpx[:, OXIDES.index(name)]

    def without(self, oxides: Iterable[str]) -> Analyses:
        """Return the analyses as a model that was trained without these oxides sees them."""
        names = tuple(oxides)
        return Analyses(zeroed(self.cpx, names), zeroed(self.liquid, names), self.water)

    def with_water(self, water: float | np.ndarray) -> Analyses:
        """Return the analyses with other water contents; NaN withholds water."""
        return replace(self, water=np.broadcast_to(water, len(self)).astype(float))

    @property
    def has_liquid(self) -> np.ndarray:
        """Whether each row has a whole melt analysis with a believable total."""
        total = np.nansum(self.liquid, axis=1)
        return is_complete(self.liquid, LIQUID_NEEDS) & (total >= 75) & (total <= 110)


def _by_element(amounts: np.ndarray) -> Cations:
    return dict(zip(_ELEMENTS, amounts.T, strict=True))


def per_six_oxygens(oxides: np.ndarray) -> Cations:
    """Return cations per six oxygens, with all iron divalent."""
    moles = np.nan_to_num(oxides) / _MASSES
    oxygens = np.maximum((moles * _OXYGENS).sum(axis=1, keepdims=True), 1e-12)
    return _by_element(6 * moles * _CATIONS / oxygens)


def cation_fractions(oxides: np.ndarray, total: float = 1.0) -> Cations:
    """Return anhydrous cations scaled to sum to `total`."""
    cations = np.nan_to_num(oxides) / _MASSES * _CATIONS
    return _by_element(total * cations / np.maximum(cations.sum(axis=1, keepdims=True), 1e-12))


def anhydrous(oxides: np.ndarray) -> np.ndarray:
    """Return oxides scaled to total 100, with zero for those not measured."""
    measured = np.nan_to_num(oxides)
    return 100 * measured / np.maximum(measured.sum(axis=1, keepdims=True), 1e-12)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Return top / bottom, or zero where bottom is zero."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom != 0)


def quadrilateral(cpx: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Wo and Fs: the percentages of Ca and of Fe + Mn in Ca + Mg + Fe + Mn."""
    c = per_six_oxygens(cpx)
    whole = c["Ca"] + c["Mg"] + c["Fe"] + c["Mn"]
    return 100 * ratio(c["Ca"], whole), 100 * ratio(c["Fe"] + c["Mn"], whole)
