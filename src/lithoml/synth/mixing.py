"""Whether ions of one charge are near enough in size to share a site.

In a regular solution, the heat of mixing grows as x(1 - x) times the square of the mismatch between
the end members' bond lengths, which are sums of Shannon's radii. Only compounds with one charge of
cation and one of anion are judged: in others, unlike ions may well have sites of their own.
"""

from functools import cache

import numpy as np

from lithoml.chemistry.composition import property_table
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import SYMBOLS, ionic_radius
from lithoml.chemistry.valences import Valences, share
from lithoml.synth.features import is_stoichiometric

HALF_MISMATCH = 0.12
"""It halves the score of an even mixture. Rock salts mix up to about 10%, and not beyond 15%."""
_MOST_IONS = 6
_ORDERING_CHARGE = 3
_ATOMS_IN_ORDER = 24
_FIRST, _SECOND = np.triu_indices(_MOST_IONS, 1)


def size_strain(fractions: np.ndarray, ions: Valences, ordered: np.ndarray) -> np.ndarray:
    """Return 4x(1 - x) times the squared mismatch, summed over the pairs that are not `ordered`."""
    rows, pairs, strains = _pairs(fractions, ions)
    total = np.zeros(len(fractions))
    total[rows] = (strains * ~np.isin(pairs, ordered)).sum(axis=1)
    return total


def ordered_pairs(made: np.ndarray) -> np.ndarray:
    """Return the pairs that made ternaries hold in a simple ratio, as LaAlO3 holds La and Al.

    However unlike they are, such ions need not share a site.
    """
    simple = made[is_stoichiometric(made, _ATOMS_IN_ORDER) & (np.count_nonzero(made, axis=1) == 3)]
    _, pairs, strains = _pairs(simple, Valences.of(simple))
    return np.union1d(pairs[strains > 0], 0)


def _pairs(fractions: np.ndarray, ions: Valences) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to judge; and for each pair of their ions, its number and its strain.

    The number stands for the two elements, the share of anions in their host, and their partner.
    Highly charged cations that order beside one anion do so beside others, so theirs is left out.
    """
    highest = ions.charges.max(axis=1, initial=0)[:, None]
    lowest = ions.charges.min(axis=1, initial=0)[:, None]
    is_simple = ((ions.charges == 0) | (ions.charges == highest) | (ions.charges == lowest)).all(1)
    is_metal = (lowest[:, 0] < -2) & (share(fractions, *SETS["transition_metals"]) > 0)  # as TiN
    rows = np.flatnonzero(is_simple & ~is_metal & (np.count_nonzero(ions.charges, axis=1) > 2))
    elements = np.argsort(-fractions[rows], axis=1, kind="stable")[:, :_MOST_IONS]
    amounts = np.take_along_axis(fractions[rows], elements, axis=1)
    charges = np.zeros((len(rows), len(SYMBOLS)), dtype=int)
    charges[:, ions.elements] = ions.charges[rows].round()
    charges = np.take_along_axis(charges, elements, axis=1)
    radii = _radii()[elements, charges] * (amounts > 0)
    # Where an ion has no Shannon radius, as in the arsenides, covalent radii stand in for all.
    covalent = property_table(("covalent_radius",))[elements, 0]
    radii = np.where(np.isnan(radii * (charges != 0)).any(axis=1, keepdims=True), covalent, radii)
    anions = (amounts * (charges < 0)).sum(axis=1, keepdims=True)
    shares = amounts / np.where(charges < 0, anions, 1 - anions)
    bond = (shares * radii).sum(axis=1, keepdims=True)
    mismatch = (radii[:, _FIRST] - radii[:, _SECOND]) / bond
    on_one_site = charges[:, _FIRST] == charges[:, _SECOND]
    low, high = np.sort([elements[:, _FIRST], elements[:, _SECOND]], axis=0)
    cation, anion = (
        np.take_along_axis(elements, (x * charges > 0).argmax(1)[:, None], 1) for x in (1, -1)
    )
    partner = np.where(charges[:, _FIRST] > 0, anion, cation) * (
        charges[:, _FIRST] < _ORDERING_CHARGE
    )
    host = np.rint(_ATOMS_IN_ORDER * anions).astype(int)
    numbers = np.ravel_multi_index((low, high, partner, host), [len(SYMBOLS)] * 4)
    return rows, numbers, 4 * shares[:, _FIRST] * shares[:, _SECOND] * mismatch**2 * on_one_site


@cache
def _radii() -> np.ndarray:
    """(elements, charges): sixfold radii, or the nearest listed. Anions count from the end."""
    table = np.zeros((len(SYMBOLS), 13))
    for element, symbol in enumerate(SYMBOLS):
        for charge in (*range(1, 9), *range(-4, 0)):
            table[element, charge] = ionic_radius(symbol, charge)
    return table
