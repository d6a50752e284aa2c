"""What the structure models see. Saved models depend on these columns and their order.

None depends on the choice of cell, its origin or the order of the atoms. The geometry is measured
at a standard size, so that a computed and a measured cell agree; `SCALE` alone holds the real size.
"""

import zlib
from functools import cache
from typing import Any, NamedTuple

import gemmi
import numpy as np

from lithoml.chemistry.charges import usual_charge
from lithoml.chemistry.composition import property_table
from lithoml.chemistry.crystal import Crystal, CrystalError, nearest
from lithoml.chemistry.elements import INDEX, SYMBOLS, ionic_radius, oxidation_states
from lithoml.chemistry.symmetry import symmetry_dataset

SCALE = 0
"""The column of the mean shortest bond over the sum of its atoms' covalent radii."""

_NEIGHBOURS, _IN_ANGLES = 26, 14
_SYMMETRY_TOLERANCE = 0.1  # Å
_LEAST_OCCUPANCY = 0.3
_BOND_SOFTNESS = 0.37  # Å, of Brown and Altermatt's bond valences
_HYDROGEN, _BINDS_PROTONS = INDEX["H"], [INDEX[symbol] for symbol in "CNO"]
_LAST_OF_SYSTEM = (2, 15, 74, 142, 167, 194)


class Atoms(NamedTuple):
    """A cell with one element, by its place in `SYMBOLS`, at each position."""

    lattice: np.ndarray
    positions: np.ndarray
    elements: np.ndarray
    occupancy: np.ndarray

    @classmethod
    def of(cls, crystal: Crystal) -> "Atoms":
        """Keep each position's main element. Leave out protons, which X-rays seldom place."""
        elements = np.array([INDEX[symbol] for symbol in crystal.main_elements])
        kept = crystal.occupancy >= min(_LEAST_OCCUPANCY, crystal.occupancy.max())
        if np.isin(elements[kept], _BINDS_PROTONS).any():
            kept &= elements != _HYDROGEN
        occupancy = crystal.occupancy[kept].clip(0, 1)
        return cls(crystal.lattice, crystal.positions[kept] % 1, elements[kept], occupancy)

    @property
    def fractions(self) -> np.ndarray:
        """A row of a fraction matrix, as if every position were full: training knows no other."""
        amounts = np.bincount(self.elements, minlength=len(SYMBOLS))
        return (amounts / amounts.sum()).round(9)


class Described(NamedTuple):
    """Structures as the models see them, a row each. `prototype` hashes group and orbits."""

    geometry: np.ndarray
    fractions: np.ndarray
    prototype: np.ndarray

    def at(self, rows: np.ndarray) -> "Described":
        """Return some of the rows."""
        return Described(self.geometry[rows], self.fractions[rows], self.prototype[rows])

    @classmethod
    def of(cls, structures: list[Atoms]) -> "Described":
        """Describe one or more structures."""
        symmetries = [_symmetry(atoms) for atoms in structures]
        rows = [[*_geometry(a), *s] for a, (s, _) in zip(structures, symmetries, strict=True)]
        return cls(
            np.array(rows).round(4).astype(np.float32),
            np.array([atoms.fractions for atoms in structures]),
            np.array([prototype for _, prototype in symmetries], dtype=np.int64),
        )


@cache
def _element_table() -> np.ndarray:
    """By element: covalent radius, electronegativity, charge and radius as cation, and as anion."""

    def ion(symbol: str, charge: int, otherwise: float) -> tuple[int, float]:
        return abs(charge), ionic_radius(symbol, charge, gap=otherwise)

    plain = property_table(("covalent_radius", "electronegativity"))
    ions = [
        (
            *ion(symbol, max(usual_charge(symbol), 1), radius - 0.6),
            *ion(symbol, min((0, *oxidation_states(symbol))), radius + 0.75),
        )
        for symbol, radius in zip(SYMBOLS, plain[:, 0], strict=True)
    ]
    return np.hstack([plain, ions])


def _geometry(atoms: Atoms) -> np.ndarray:
    """Each site's surroundings, pooled over all sites, the cations and the anions."""
    radius, pull = _element_table()[atoms.elements, :2].T
    share = atoms.occupancy / atoms.occupancy.sum()
    spacing = np.cbrt(abs(np.linalg.det(atoms.lattice)) / len(radius))
    near = nearest(atoms.lattice, atoms.positions, atoms.positions, _NEIGHBOURS + 1, 2.4 * spacing)
    other, length = near.point[:, 1:], np.minimum(near.distance[:, 1:], 2.4 * spacing).clip(0.01)
    ratio = length / (radius[:, None] + radius[other])
    # Two partly filled positions that are too close are never filled at once.
    apart = (ratio > 0.75) | (atoms.occupancy[:, None] + atoms.occupancy[other] > 1.1)
    ratio = np.where(apart, ratio, ratio.max(axis=1, keepdims=True))
    scale = share @ ratio.min(axis=1)
    filled = atoms.occupancy[other] * apart * np.isfinite(near.distance[:, 1:])
    direction = near.vector[:, 1:] / length[:, :, None]
    sites = _sites(atoms, other, length / scale, ratio / scale, filled, direction)

    def moments(weights: np.ndarray) -> list[np.ndarray]:
        weights = weights / weights.sum() if weights.any() else share
        mean = weights @ sites
        return [mean, np.sqrt(weights @ (sites - mean) ** 2)]

    is_anion = pull > share @ pull + 1e-6
    kinds = atoms.elements[:, None] == np.unique(atoms.elements)
    of_element = kinds @ ((kinds.T * share) @ sites / (share @ kinds)[:, None])
    packing = 4 / 3 * np.pi * np.mean(atoms.occupancy * radius**3) / (spacing / scale) ** 3
    return np.concatenate(
        [
            [scale, packing],
            *moments(share),
            *moments(share * is_anion),
            *moments(share * ~is_anion),
            sites.min(axis=0),
            sites.max(axis=0),
            np.sqrt(share @ (sites - of_element) ** 2),  # Pauling's rule of parsimony
        ]
    )


def _sites(
    atoms: Atoms,
    other: np.ndarray,
    length: np.ndarray,
    ratio: np.ndarray,
    filled: np.ndarray,
    direction: np.ndarray,
) -> np.ndarray:
    """A row for each site, from arrays of (sites, neighbours)."""
    shortest, pull = ratio.min(axis=1), _element_table()[atoms.elements, 1]
    # Weights fade before the last neighbour, so that it cannot matter which of equals is last.
    fade = (1 - (length / length[:, -1:]) ** 12).clip(0)
    bond = np.exp(1 - np.minimum(ratio / shortest[:, None], 3) ** 6) * filled * fade  # Hoppe's
    weight = bond / np.maximum(bond.sum(axis=1, keepdims=True), 1e-9)
    contrast = pull[other] - pull[:, None]
    mean = (weight * ratio).sum(axis=1)
    unlike = 1 - np.exp(-np.square(contrast / 0.5))
    polarity = np.tanh(pull - np.average(pull, weights=atoms.occupancy))
    return np.column_stack(
        [
            shortest,
            bond.sum(axis=1),
            np.sqrt((weight * (ratio - mean[:, None]) ** 2).sum(axis=1)),
            (weight * unlike).sum(axis=1),
            (weight * contrast).sum(axis=1),
            (weight * (atoms.elements[other] == atoms.elements[:, None])).sum(axis=1),
            np.linalg.norm(np.einsum("sn,snx->sx", weight, direction), axis=1),
            ((1 - unlike) * filled * fade * np.exp(-3 * ratio)).sum(axis=1) * 10,
            polarity * (polarity[other] * filled * fade / length.clip(0.5) ** 2).sum(axis=1),
            length[:, 11] / length[:, 0].clip(0.3),
            _valence_mismatch(atoms.elements, other, length, contrast, filled * fade),
            *_bond_order(bond, direction, length),
        ]
    )


def _valence_mismatch(
    elements: np.ndarray,
    other: np.ndarray,
    length: np.ndarray,
    contrast: np.ndarray,
    filled: np.ndarray,
) -> np.ndarray:
    """The logarithm of each site's bond-valence sum over its usual charge; 0 in a metal."""
    charge, size, anion_charge, anion_size = _element_table()[elements, 2:].T
    gives = (contrast > 0.3) & (anion_charge[other] > 0)
    takes = (contrast < -0.3) & (anion_charge[:, None] > 0)
    ideal = np.where(gives, size[:, None] + anion_size[other], size[other] + anion_size[:, None])
    strength = np.where(gives, charge[:, None], charge[other]) / 6
    valence = strength * np.exp(((ideal - length) / _BOND_SOFTNESS).clip(-20, 4)) * filled
    given, taken = (valence * gives).sum(axis=1), (valence * takes).sum(axis=1)
    total, usual = np.maximum(given, taken), np.where(given > taken, charge, anion_charge.clip(1))
    return np.where((gives | takes).any(axis=1), np.log(total / usual + 0.05), 0)


def _bond_order(bond: np.ndarray, direction: np.ndarray, length: np.ndarray) -> list[np.ndarray]:
    """Steinhardt's q2, q3, q4 and q6, from the angles between each site's nearest bonds."""
    fade = (1 - (length[:, :_IN_ANGLES] / length[:, _IN_ANGLES, None]) ** 24).clip(0)
    weight, unit = bond[:, :_IN_ANGLES] * fade, direction[:, :_IN_ANGLES]
    weight = weight / np.maximum(weight.sum(axis=1, keepdims=True), 1e-9)
    x = (unit @ np.swapaxes(unit, 1, 2)).clip(-1, 1)
    square = x * x
    legendre = (
        1.5 * square - 0.5,
        x * (2.5 * square - 1.5),
        (square * (35 * square - 30) + 3) / 8,
        (square * (square * (231 * square - 315) + 105) - 5) / 16,
    )
    sums = [(weight[:, None] @ each @ weight[:, :, None])[:, 0, 0] for each in legendre]
    return [np.sqrt(each.round(9).clip(0)) for each in sums]


def _symmetry(atoms: Atoms) -> tuple[list[float], int]:
    """Measures of symmetry and simplicity, and the prototype's hash."""
    try:
        found = symmetry_dataset(
            atoms.lattice, atoms.positions, atoms.elements.tolist(), _SYMMETRY_TOLERANCE
        )
        number, size = found.number, len(found.prim_std_cell.numbers)
        orbits = np.unique(found.orbits, return_counts=True)[1] * size // len(atoms.elements)
    except CrystalError:  # Atoms on top of each other have no symmetry to speak of.
        number, size, orbits = 1, len(atoms.elements), np.ones(len(atoms.elements), dtype=int)
    group = gemmi.find_spacegroup_by_number(number)
    order = len(group.operations().sym_ops)
    measures: list[Any] = [
        number,
        np.searchsorted(_LAST_OF_SYSTEM, number),
        order,
        group.is_centrosymmetric(),
        size,
        len(orbits),
        len(orbits) / len(np.unique(atoms.elements)),
        size / len(orbits),
        orbits[orbits == order].sum() / size,
    ]
    return list(map(float, measures)), zlib.crc32(repr((number, sorted(orbits.tolist()))).encode())
