"""What chemistry allows: whether a compound is made by firing, and what may surround it."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.valences import STEPS, Valences, share

# Air takes each step of oxidation that is easier than Mn2+ to Mn3+, and often that and cerium's.
_IN_AIR = {symbol: top for symbol, _, top in STEPS[: STEPS.index(("Mn", 2, 3)) + 1]} | {"Ce": 4}
_ALONE_IN_AIR = _IN_AIR | {"Pb": 2, "Bi": 3, "Pt": 2}
"""A binary oxide loses oxygen above these charges, with no basic oxide to hold it."""
_TO_METAL = ("Co", "Ni")  # Firing takes their monovalent oxides on to the metal.
_DOPED = 0.03
"""The charge per atom by which air may change a compound that is only doped."""
_DEEPLY_REDUCED = 0.1
_FALLS_APART = {"C": 1, "N": 1, "Cl": 1, "Br": 1, "I": 1, "Xe": 1, "Mn": 6.5, "Fe": 4.5}
"""From these charges up, an element makes an oxysalt that heat destroys."""
_OXIDE = 0.34  # With less oxygen, a compound whose charges do not balance is an alloy.
_HYDROXYL = 0.05  # The share of hydrogen that survives firing, as in an apatite.
_BEYOND_HYDROGEN = ("Ti", "Zr", "Nb", "Ta")  # Only a metal reduces their oxides by much.
_BOIL_FROM_OXIDES = ("Hg", "Tl", "Os")
_SOFT = ("P", "As", "Sb", "S", "Se", "Te")
_S_BLOCK = (*SETS["alkali_metals"], "Mg", "Ca", "Sr", "Ba")
_AZIDE = 0.65  # No nitride has so large a share of nitrogen.
_NOBLE = ("Ag", "Au", "Hg")  # Their oxides, nitrides and carbides all fall apart.
_SOFT_METALS = ("Cu", "Tl", "Pb", "Bi")  # Their nitrides and carbides do.
_BOIL = (*_SOFT, *_S_BLOCK, "Zn", "Cd", "Eu", "Yb")


class Firing(NamedTuple):
    """A mask of rows, or one row's truth, for each thing that constrains a route.

    A `closed` route takes up and gives off no gas, and a `sealed` one is closed in a tube. A
    compound that is `spoiled` must be kept from air, and one that is `doped` may need to be.
    """

    closed: np.ndarray
    sealed: np.ndarray
    spoiled: np.ndarray
    doped: np.ndarray


def constraints(fractions: np.ndarray, charges: np.ndarray) -> Firing:
    """Say how each row must be fired. `charges` is what `charges_of` gives."""
    in_air = np.array([_IN_AIR.get(symbol, 0) for symbol in SYMBOLS])
    lacking = (in_air - charges).clip(0) * fractions * (charges > 0)
    is_oxide = (charges[:, INDEX["O"]] < 0) | (share(fractions, "O") > _OXIDE)
    is_oxide |= (share(fractions, "O") > 0) & ~is_charge_balanced(fractions)  # It is miscounted.
    has_soft_anion = share(fractions * (charges < 0), *_SOFT) > _DOPED
    is_hard_salt = share(fractions, "N", "F") > 0  # Their salts hold on to the volatile metals.
    boils = (share(fractions, *_BOIL) > 0) & ~is_hard_salt
    boils |= share(fractions, *_SOFT, "Cl", "Br", "I") > 0
    sealed = (share(fractions, *_BOIL_FROM_OXIDES) > 0) | has_soft_anion | (boils & ~is_oxide)
    closed = sealed | ~is_oxide | (share(lacking, *_BEYOND_HYDROGEN) > _DEEPLY_REDUCED)
    spoiled = closed | (lacking.sum(axis=1) > _DOPED) | (charges[:, INDEX["N"]] < 0)
    return Firing(closed, sealed, spoiled, lacking.sum(axis=1) > 1e-6)


def refusals(fractions: np.ndarray, charges: np.ndarray) -> np.ndarray:
    """Say why each row is not made by firing; "" for one that may be."""
    limits = np.array([_FALLS_APART.get(symbol, np.inf) for symbol in SYMBOLS])
    hydrogen, oxygen = share(fractions, "H"), share(fractions, "O")
    alone_in_air = np.array([_ALONE_IN_AIR.get(symbol, np.inf) for symbol in SYMBOLS])
    is_binary = np.count_nonzero(fractions, axis=1) == 2
    is_molecular = _only(fractions, *SETS["nonmetals"], *SETS["noble_gases"])
    fragile = [
        (oxygen > 0) & (charges >= limits).any(axis=1),
        share(fractions, "N") > _AZIDE,
        _only(fractions, *_NOBLE, "C", "N", "O") & ~_only(fractions, *_NOBLE),
        _only(fractions, *_SOFT_METALS, "C", "N") & (share(fractions, "C", "N") > 0),
        _only(fractions, *_S_BLOCK, "O") & (oxygen > 0) & ~charges.any(axis=1),  # peroxides
        (oxygen > _OXIDE) & (share(fractions * (charges > 0) * (charges < 1.5), *_TO_METAL) > 0),
        is_binary & (oxygen > 0) & (charges > alone_in_air + 0.5).any(axis=1),
    ]
    reasons = {
        "It is an element, which is bought rather than made.": fractions.max(axis=1) == 1,
        "It is a molecular compound, which is not made by firing.": is_molecular,
        "Hybrids, hydrates, hydroxides and hydrides do not survive firing.": (hydrogen > 0)
        & ((hydrogen > _HYDROXYL) | (oxygen == 0) | (share(fractions, "C", "N") > 0)),
        "Heat decomposes this kind of compound, in some cases violently.": np.any(fragile, axis=0),
    }
    return np.select([*reasons.values()], [*reasons], "").astype(object)


def _only(fractions: np.ndarray, *symbols: str) -> np.ndarray:
    """Which rows hold no other element."""
    return share(fractions, *symbols) > 1 - 1e-6


def charges_of(fractions: np.ndarray) -> np.ndarray:
    """Return the oxidation states, with a column for every element."""
    ions, charges = Valences.of(fractions), np.zeros_like(fractions)
    charges[:, ions.elements] = ions.charges
    return charges
