"""Formal charges: which valences an element takes, and how much oxygen balances a set of ions."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from lithoml.chemistry.elements import SYMBOLS, ionic_radii, oxidation_states

# The elements whose usual charge in an oxide is not the highest of their common states.
_IN_OXIDES = {
    "O": -2, "F": -1, "Cl": -1, "Br": -1, "I": -1, "Cr": 3, "Mn": 3, "Co": 3, "Ni": 2, "Cu": 2,
    "Pb": 2, "Bi": 3, "Ru": 5, "Re": 6,
}  # fmt: skip


@cache
def usual_charge(symbol: str) -> int:
    """The charge that the element most often has in an oxide; 0 where none is known.

    >>> [usual_charge(symbol) for symbol in ("Ba", "Cu", "F")]
    [2, 2, -1]
    """
    return _IN_OXIDES.get(symbol, max(oxidation_states(symbol), default=0))


USUAL_CHARGES = np.array([usual_charge(symbol) for symbol in SYMBOLS])


@cache
def is_usual_valence(symbol: str, charge: int) -> bool:
    """Whether the ion is a common one, or well enough known to have a Shannon radius."""
    return charge in oxidation_states(symbol) or bool(ionic_radii(symbol, charge))


def balancing_oxygen(amounts: Mapping[str, float]) -> float:
    """The oxygen to add for the usual charges of `amounts` to sum to zero.

    >>> balancing_oxygen({"Y": 1, "Ba": 2, "Cu": 3})
    6.5
    """
    return sum(usual_charge(symbol) * count for symbol, count in amounts.items()) / 2
