"""The ions of a perovskite, with the charges and radii that make it neutral."""

from functools import cache

import numpy as np

from lithoml.chemistry.elements import SYMBOLS, element_property, ionic_radii
from lithoml.chemistry.valences import STEPS, climbed, lowest_charge

MOLECULES = {"NH4": (0, 1, 4), "MA": (1, 1, 6), "FA": (1, 2, 5)}
"""Ammonium, methylammonium and formamidinium, with their atoms of C, N and H."""
IONS = (*SYMBOLS, *MOLECULES)
ANIONS = {
    "F": -1,
    "O": -2,
    "Cl": -1,
    "N": -3,
    "Br": -1,
    "I": -1,
    "S": -2,
    "Se": -2,
    "Te": -2,
    "H": -1,
}
"""In order of their claim to be an anion rather than a cation."""

# Ions that Shannon leaves out. Tin's radius is the one that Bartel et al. use.
_OTHER_RADII = {("Sn", 2): 1.15, ("In", 1): 1.4, ("H", -1): 1.4, ("H", 1): 0.1, ("Ir", 6): 0.52} | {
    ("NH4", 1): 1.67,
    ("MA", 1): 2.17,
    ("FA", 1): 2.53,
}


def radius(ion: str, charge: int, coordination: int) -> float:
    """Return the Shannon radius in Å at the nearest listed coordination; NaN if there is none.

    >>> radius("Sr", 2, 12), radius("Mg", 2, 12)
    (1.44, 0.89)
    """
    if (ion, charge) in _OTHER_RADII:
        return _OTHER_RADII[ion, charge]
    listed = ionic_radii(ion, charge)
    return listed[min(listed, key=lambda n: abs(n - coordination))] if listed else np.nan


def _describe(ion: str, charge: int) -> np.ndarray:
    return np.array([charge, radius(ion, charge, 6), radius(ion, charge, 12)])


@cache
def electronegativities() -> np.ndarray:
    """Return Pauling's value for each of `IONS`. Gaps, mostly lanthanides, get 1.15."""
    known = np.nan_to_num(element_property("electronegativity"), nan=1.15)
    return np.append(known, [0.8] * len(MOLECULES))  # these behave as alkali metals


@cache
def lowest_states() -> np.ndarray:
    """Return (ions, 3): the charge, sixfold radius and twelvefold radius of each lowest state."""
    return np.array([_describe(ion, 1 if ion in MOLECULES else lowest_charge(ion)) for ion in IONS])


@cache
def _changes() -> np.ndarray:
    return np.array([_describe(ion, high) - _describe(ion, low) for ion, low, high in STEPS])


def oxidise(cations: np.ndarray, charge: np.ndarray, ions: np.ndarray) -> np.ndarray:
    """Bring (rows, ions) amounts of the `ions` as near to `charge` as their states allow.

    Returns (rows, ions, 3): each one's mean charge, sixfold radius and twelvefold radius.
    """
    states = np.tile(lowest_states()[ions], (len(cations), 1, 1))
    for step, column, share in climbed(cations, charge, [IONS[ion] for ion in ions]):
        states[:, column] += share[:, None] * _changes()[step]
    return states
