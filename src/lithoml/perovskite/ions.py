"""Oxidation states and ionic radii for the ions of a composition.

Every cation starts in its lowest state, and the charge of the anions is then met by oxidising
the most willing cation first. An element may stop between two states, so that charges and radii
change smoothly along a solid solution.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.elements import SYMBOLS, element_property, ionic_radii, oxidation_states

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

# Each step of oxidation, from the easiest to the hardest. The order is model-labelled, after
# standard electrode potentials and the valences known in oxides.
_LADDER = """
    Dy2-3 Nd2-3 Tm2-3 Sm2-3 Ta3-4 Yb2-3 Ti2-3 Nb3-4 Ta4-5 U3-4 Cr2-3 In1-3 Pa4-5 P3-5 V2-3 Nb4-5
    Ge2-4 W4-5 Mo3-4 Ti3-4 Eu2-3 W5-6 Sn2-4 Np3-4 S4-6 Cu1-2 Mo4-5 Re4-5 V3-4 U4-5 U5-6 As3-5 Sb3-5
    Re5-6 Fe2-3 Mo5-6 Os4-5 Np4-5 Re6-7 Tc4-7 Ru3-4 Ir3-4 N3-5 V4-5 Mn2-3 Pu3-4 Te4-6 Os5-6 Pt2-4
    Mn3-4 Pu4-6 Se4-6 Np5-6 Tl1-3 Os6-7 Ru4-5 Cr3-4 Au1-3 Rh3-4 Ir4-5 Co2-3 Cr4-6 Pb2-4 Ce3-4 I5-7
    Pd2-4 Bi3-5 Fe3-4 Ni2-3 Ir5-6 Ru5-7 Np6-7 Cl5-7 Br5-7 Co3-4 Cu2-3 Ag1-2 Am3-4 Ni3-4 Pr3-4 Tb3-4
    Rh4-5 Ag2-3 Mn4-7
"""
_ONLY_STATE = {"H": 1, "C": 4, "Si": 4, "Hg": 2} | dict.fromkeys(MOLECULES, 1)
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


class _Ladder(NamedTuple):
    """Each ion's lowest state, then the ion and the change of each step; as `_describe` has it."""

    lowest: np.ndarray
    ion: np.ndarray
    change: np.ndarray


@cache
def _ladder() -> _Ladder:
    steps = [(step[:-3], int(step[-3]), int(step[-1])) for step in _LADDER.split()]
    start = _ONLY_STATE | {ion: low for ion, low, _ in reversed(steps)}
    lowest = [
        _describe(ion, start.get(ion) or max(oxidation_states(ion), default=0)) for ion in IONS
    ]
    changes = [_describe(ion, high) - _describe(ion, low) for ion, low, high in steps]
    return _Ladder(np.array(lowest), np.array([IONS.index(s[0]) for s in steps]), np.array(changes))


def lowest_states() -> np.ndarray:
    """Return (ions, 3): the charge, sixfold radius and twelvefold radius of each lowest state."""
    return _ladder().lowest


def oxidise(cations: np.ndarray, charge: np.ndarray, ions: np.ndarray) -> np.ndarray:
    """Bring (rows, ions) amounts of the `ions` as near to `charge` as their states allow.

    Returns (rows, ions, 3): each one's mean charge, sixfold radius and twelvefold radius.
    """
    ladder = _ladder()
    states = np.tile(ladder.lowest[ions], (len(cations), 1, 1))
    lacking = charge - cations @ ladder.lowest[ions, 0]
    column_of = {ion: column for column, ion in enumerate(ions.tolist())}
    for ion, change in zip(ladder.ion.tolist(), ladder.change, strict=True):
        if ion in column_of:
            room = cations[:, column_of[ion]] * change[0]
            taken = np.clip(lacking, 0, room)
            states[:, column_of[ion]] += (taken / np.maximum(room, 1e-12))[:, None] * change
            lacking = lacking - taken
    return states
