"""The ions of a perovskite, with their radii."""

from functools import cache

import numpy as np

from lithoml.chemistry.elements import SYMBOLS, element_property, ionic_radius
from lithoml.chemistry.valences import STEPS

MOLECULES = {"NH4": (0, 1, 4), "MA": (1, 1, 6), "FA": (1, 2, 5)}
"""Ammonium, methylammonium and formamidinium, with their atoms of C, N and H."""
IONS = (*SYMBOLS, *MOLECULES)
ON_X = ("F", "O", "Cl", "N", "Br", "I", "S", "Se", "Te", "H")
"""The anions of perovskites, in order of their claim to the X site."""

# Ions that Shannon leaves out. Tin's radius is the one that Bartel et al. use.
_OTHER_RADII = {("Sn", 2): 1.15, ("In", 1): 1.4, ("H", -1): 1.4, ("H", 1): 0.1, ("Ir", 6): 0.52} | {
    ("NH4", 1): 1.67,
    ("MA", 1): 2.17,
    ("FA", 1): 2.53,
}


def radius(ion: str, charge: int, coordination: int) -> float:
    """Return the Shannon radius in Å at the nearest listed coordination; NaN if there is none."""
    return _OTHER_RADII.get((ion, charge)) or ionic_radius(ion, charge, coordination)


def cation_radii(ions: np.ndarray, charges: np.ndarray, coordination: int) -> np.ndarray:
    """Return the radii of (rows, ions) mean charges, which lie between those of whole states."""
    radii = np.full(charges.shape, np.nan)
    for column, ion in enumerate(ions):
        if known := _whole_states(IONS[ion], coordination):
            radii[:, column] = np.interp(charges[:, column], [*known], [*known.values()])
    return radii


@cache
def _whole_states(ion: str, coordination: int) -> dict[int, float]:
    states = {charge for symbol, *ends in STEPS if symbol == ion for charge in ends}
    radii = {charge: radius(ion, charge, coordination) for charge in sorted(states or range(-2, 7))}
    return {charge: size for charge, size in radii.items() if np.isfinite(size)}


@cache
def electronegativities() -> np.ndarray:
    """Return Pauling's value for each of `IONS`. Gaps, mostly lanthanides, get 1.15."""
    known = np.nan_to_num(element_property("electronegativity"), nan=1.15)
    return np.append(known, [0.8] * len(MOLECULES))  # these behave as alkali metals
