"""A crystal as a cell and the positions in it, and the search for neighbours across its edges."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.elements import INDEX, atomic_weight, element_property
from lithoml.errors import InputError

GRAMS_PER_CM3 = 1.66053907
"""The density of one atomic mass unit in each cubic ångström."""
_MAX_IMAGES = 20_000_000
# Formulas run by electronegativity, except that custom has PbTiO3, BiFeO3 and CH6NPbI3.
_HEAVY_CATIONS = dict.fromkeys(("Tl", "Pb", "Bi"), 1.28)
_ORGANIC = dict.fromkeys("CHN", -1.0)

Content = Mapping[str, float]
"""The occupancy of each element at one position."""


class CrystalError(InputError):
    """A structure that cannot be used. `code` is the flag that its row gets."""

    def __init__(self, message: str, code: str = "bad_structure") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, eq=False)
class Crystal:
    """The rows of `lattice` are the cell's vectors in Å, and `positions` fractions of them."""

    lattice: np.ndarray
    positions: np.ndarray
    contents: Sequence[Content]

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        formula = " ".join(f"{symbol}{n:g}" for symbol, n in self.formula_unit.items())
        return f"<Crystal of {formula}, {len(self)} positions>"

    @cached_property
    def amounts(self) -> dict[str, float]:
        """The atoms of each element in the cell."""
        total: Counter[str] = Counter()
        for content in self.contents:
            total.update(content)
        return dict(total)

    @cached_property
    def occupancy(self) -> np.ndarray:
        """How full each position is. A molecule that is given as one position fills it."""
        return np.array([1.0 if is_molecule(c) else sum(c.values()) for c in self.contents])

    @cached_property
    def main_elements(self) -> np.ndarray:
        """The commonest element at each position; on a tie, the last in the alphabet."""

        def main(content: Content) -> str:
            if len(content) == 1:
                return next(iter(content))
            return (
                "N"
                if is_molecule(content)
                else max(content, key=lambda e: (round(content[e], 3), e))
            )

        return np.array([main(content) for content in self.contents])

    @property
    def formula_unit(self) -> dict[str, float]:
        """The atoms in the smallest share of the cell that holds whole positions, cations first."""
        kinds = Counter(tuple(sorted(content.items())) for content in self.contents)
        units = math.gcd(*kinds.values())
        pull = np.nan_to_num(element_property("electronegativity"))
        places = _HEAVY_CATIONS | (_ORGANIC if {"C", "N"} <= self.amounts.keys() else {})
        symbols = sorted(self.amounts, key=lambda e: (places.get(e, pull[INDEX[e]]), e))
        return {symbol: _tidy(self.amounts[symbol] / units) for symbol in symbols}

    @property
    def cell(self) -> tuple[float, ...]:
        """The edges in Å, then the angles in degrees."""
        edges = np.linalg.norm(self.lattice, axis=1)
        cosines = (self.lattice @ self.lattice.T / np.outer(edges, edges))[[1, 0, 0], [2, 2, 1]]
        return (*edges.tolist(), *np.degrees(np.arccos(cosines)).tolist())

    @property
    def density(self) -> float:
        """In g/cm³."""
        return GRAMS_PER_CM3 * mass(self.amounts) / abs(float(np.linalg.det(self.lattice)))


def is_molecule(content: Content) -> bool:
    """Whether a position holds a whole cation such as NH4 or CH3NH3, perhaps shared with atoms."""
    return 0 < 2 * content.get("N", 0) <= content.get("H", 0)


def _tidy(amount: float) -> float:
    """Undo the rounding of occupancies: six positions at 0.1667 hold one atom."""
    return float(round(amount) if abs(amount - round(amount)) < 5e-4 * amount else round(amount, 4))


def mass(amounts: Content) -> float:
    """Return the mass of these atoms, in atomic mass units."""
    return sum(atomic_weight(symbol) * count for symbol, count in amounts.items())


def lattice_from(a: float, b: float, c: float, *angles: float) -> np.ndarray:
    """Return the vectors of a cell given by its edges in Å and its three angles in degrees."""
    if not all(1 <= edge <= 500 for edge in (a, b, c)):
        raise CrystalError(f"the cell's edges ({a:g}, {b:g}, {c:g}) are not between 1 and 500 Å")
    alpha, beta, gamma = np.cos(np.radians(angles))
    cosines = np.array([[1, gamma, beta], [gamma, 1, alpha], [beta, alpha, 1]])
    if not (all(5 <= angle <= 175 for angle in angles) and np.linalg.det(cosines) > 1e-4):
        raise CrystalError("the cell's angles do not enclose a volume")
    return np.linalg.cholesky(cosines) * np.array([[a], [b], [c]])


class Images(NamedTuple):
    """Copies of points: which point each is, its shift in whole cells, and where it is in Å."""

    point: np.ndarray
    shift: np.ndarray
    place: np.ndarray


def images(lattice: np.ndarray, points: np.ndarray, reach: float) -> Images:
    """Return every copy of `points`, which lie in the cell, that may be within `reach` Å of it."""
    margins = reach * np.linalg.norm(np.linalg.inv(lattice), axis=0)
    if np.prod(2 + 2 * margins) * len(points) > _MAX_IMAGES:
        raise CrystalError("the cell is too thin for the atoms in it")
    point, shift = np.arange(len(points)), np.zeros((len(points), 3), dtype=np.intp)
    for axis, margin in enumerate(margins):
        steps = np.arange(-np.ceil(margin), np.ceil(margin) + 1).astype(np.intp)
        rows, columns = np.nonzero(np.abs(points[point, axis, None] + steps - 0.5) <= 0.5 + margin)
        point, shift = point[rows], shift[rows]
        shift[:, axis] = steps[columns]
    return Images(point, shift, (points[point] + shift) @ lattice)


class Contacts(NamedTuple):
    """For each centre, its nearest points in order. `distance` is infinite where they run out."""

    point: np.ndarray
    shift: np.ndarray
    vector: np.ndarray
    distance: np.ndarray


def nearest(
    lattice: np.ndarray, centres: np.ndarray, points: np.ndarray, count: int, reach: float
) -> Contacts:
    """Find for each of `centres` the `count` nearest copies of `points` within `reach` Å."""
    from scipy.spatial import KDTree

    copies, origins = images(lattice, points, reach), centres @ lattice
    tree = KDTree(copies.place, balanced_tree=False)
    distance, found = tree.query(origins, range(1, count + 1), distance_upper_bound=reach)
    found = np.where(np.isfinite(distance), found, 0)
    vector = copies.place[found] - origins[:, None]
    return Contacts(copies.point[found], copies.shift[found], vector, distance)
