"""Whether a crystal's bonds are ones that its atoms could have."""

import numpy as np

from lithoml.chemistry.crystal import Crystal, nearest
from lithoml.chemistry.elements import INDEX, element_property
from lithoml.perovskite.geometry import Verdict
from lithoml.perovskite.ions import ANIONS, radius

_CRUSHED, _STRETCHED = 0.86, 1.17
"""The B-X bond, over the least and the largest sum of ionic radii. A megabar gives about 0.92."""
_COLLAPSED, _UNBONDED, _UNBONDED_SALT = 0.72, 1.3, 1.5
"""The shortest bonds, over the sum of covalent radii. A binary salt's is longer."""
_REACH = 12.0  # Å


def impossible_bonds(crystal: Crystal, verdict: Verdict) -> str:
    """Say how the bonds are far shorter or longer than atoms allow; "" if they are not."""
    if verdict.bond and verdict.bond[1] in ANIONS:
        centre, corner, length = verdict.bond
        anion = radius(corner, ANIONS[corner], 6)
        sums = [size + anion for charge in range(1, 9) if (size := radius(centre, charge, 6)) > 0]
        if not sums or _CRUSHED * min(sums) < length < _STRETCHED * max(sums):
            return ""
        nearest_sum = min(sums, key=lambda each: abs(each - length))
        return (
            f"Its {centre}-{corner} bonds of {length:.2f} Å are impossible: the ions need about "
            f"{nearest_sum:.2f} Å."
        )
    solid = (crystal.main_elements != "H") & (crystal.occupancy > 0.6)
    elements, places = crystal.main_elements[solid], crystal.positions[solid]
    anions = np.isin(elements, ("O", "F", "Cl", "Br", "I", "S", "Se"))
    if anions.all() or not anions.any():
        return ""
    near = nearest(crystal.lattice, places[~anions], places[anions], 1, _REACH)
    radii = element_property("covalent_radius")[[INDEX[symbol] for symbol in elements]]
    ratios = near.distance[:, 0] / (radii[~anions] + radii[anions][near.point[:, 0]])
    # Ammonium, water and perchlorate stand far from the other atoms, and rightly.
    has_molecules = bool({"H", "C", "N"} & {*crystal.main_elements}) or len({*elements[anions]}) > 1
    longest = _UNBONDED if len({*elements}) > 2 else _UNBONDED_SALT
    if np.median(ratios) < _COLLAPSED or (ratios.min() > longest and not has_molecules):
        return f"Its bonds are impossible: about {np.median(ratios):.1f} times what its atoms need."
    return ""
