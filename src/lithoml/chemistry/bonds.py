"""The one test of whether a crystal is possible: are its bonds of lengths that its atoms allow?

A bond's valence falls by a factor of e for each 0.37 Å, so at twice its volume a crystal's atoms
have about a quarter of the valence that they need. Lengths are from Shannon's and covalent radii.
"""

import numpy as np

from lithoml.chemistry.composition import property_table
from lithoml.chemistry.crystal import Crystal, nearest
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, ionic_radius
from lithoml.chemistry.valences import ANIONS, valence_ranges

CRUSHED, STRETCHED = 0.8, 1.13
"""The limits of `bond_ratios`. benchmarks/perovskite.py counts the real crystals beyond them."""
_REACH = 9.0  # Å
_NEIGHBOURS = 8
_SOLID = 0.6  # A position that is emptier may lie close to another.
_METALLIC = 1.1  # A contact in an alloy, over the sum of the covalent radii.
_LEAST_ANIONS = 0.4  # The share of the atoms that makes a crystal a salt.
_HARD_ANIONS = ("O", *SETS["halogens"])
_MAY_BE_MOLECULES = ("C", "N", *_HARD_ANIONS, *SETS["noble_gases"])
_SMALL = ("Be", "B", "Si", *SETS["nonmetals"])  # They have three or four neighbours.


def impossible_bonds(crystal: Crystal) -> str:
    """Say how the bonds are far shorter or longer than atoms allow; "" if they are not."""
    shortest, longest = bond_ratios(crystal)
    if shortest < CRUSHED:
        return f"Its bonds are impossible: {shortest:.2f} times the shortest that its atoms form."
    if longest > STRETCHED:
        return f"Its bonds are impossible: {longest:.2f} times the longest that its atoms form."
    return ""


def bond_ratios(crystal: Crystal) -> tuple[float, float]:
    """Return the cations' shortest bonds over their least length, and over their largest.

    The first is the lower quartile, and the second the median, which overlooks guests in cages.
    Protons are left out, as X-rays seldom place them, and so are atoms of loose molecules.
    """
    elements = crystal.main_elements
    solid = (elements != "H") & (crystal.occupancy > _SOLID)
    centres = solid & ~np.isin(elements, _MAY_BE_MOLECULES)
    if not centres.any():
        return 1, 1
    anions = (crystal.occupancy > _SOLID / 2) & np.isin(elements, _HARD_ANIONS)
    is_salt = anions.sum() >= _LEAST_ANIONS * solid.sum()
    partners = anions if is_salt else solid
    places = crystal.positions
    near = nearest(crystal.lattice, places[centres], places[partners], _NEIGHBOURS, _REACH)
    lengths = np.where(near.distance > 0, near.distance, np.inf).clip(0, _REACH)
    symbols, kind = np.unique(elements, return_inverse=True)
    radii = np.array([_radii(symbol) for symbol in symbols])[kind]
    covalent, least, largest, _ = radii[centres].T[:, :, None]
    other = radii[partners][near.point]
    bonded, anion = covalent + other[..., 0], other[..., 3]
    low = np.fmin(least + anion, _METALLIC * bonded) if is_salt else bonded
    high = np.fmax(largest + anion, np.nan if is_salt else _METALLIC * bonded)
    high = np.where(np.isnan(high), _METALLIC * bonded, high)
    shortest = np.quantile((lengths / low).min(axis=1), 0.25, method="lower")
    return shortest, np.median((lengths / high).min(axis=1))


def _radii(symbol: str) -> tuple[float, ...]:
    """As an atom; as a cation in its highest and its lowest usual state; and as an anion."""
    lowest, highest = valence_ranges()[2:, list(ANIONS).index("O"), INDEX[symbol]].tolist()
    small = ionic_radius(symbol, highest, 3 if symbol in _SMALL else 6)
    large = small if symbol in _SMALL else ionic_radius(symbol, lowest)
    anion = ionic_radius(symbol, -1 if symbol in SETS["halogens"] else -2)
    return property_table(("covalent_radius",))[INDEX[symbol], 0], small, large, anion
