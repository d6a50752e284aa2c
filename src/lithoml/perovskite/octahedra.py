"""Finding the framework of octahedra in a crystal, and how they are joined."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from lithoml.chemistry.crystal import Crystal, nearest
from lithoml.chemistry.elements import INDEX, element_property

REACH = 4.6
"""How far, in Å, a cation's neighbours are looked for."""
_MOLECULAR_BOND = 1.65  # Å: holds C-O, N-O, S-O and Si-F, but no cation of a cavity
_PAIRS = np.triu_indices(6, 1)

Shift = tuple[int, int, int]
Node = tuple[int, Shift]
"""An octahedron, by its number, in some cell."""
HOME: Shift = (0, 0, 0)


def _moved(shift: Shift, by: Shift) -> Shift:
    return shift[0] + by[0], shift[1] + by[1], shift[2] + by[2]


@dataclass(frozen=True)
class Framework:
    """Octahedra of which at most two meet at any corner.

    `centres` are positions of the crystal. For each, `corners` holds six more, `shifts` their
    cells, and `bonds` the vectors to them.
    """

    centres: np.ndarray
    corners: np.ndarray
    shifts: np.ndarray
    bonds: np.ndarray

    @cached_property
    def _joints(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """Each shared corner, both ways round, as two pairs of octahedron and corner."""
        users = defaultdict(list)
        for place, corner in np.ndenumerate(self.corners):
            users[corner].append(place)
        return [pair for places in users.values() for pair in permutations(places, 2)]

    @cached_property
    def links(self) -> list[Counter[Node]]:
        """For each octahedron, the corners that it shares with each neighbour: 2 make an edge."""
        links: list[Counter[Node]] = [Counter() for _ in self.centres]
        for here, there in self._joints:
            links[here[0]][there[0], tuple((self.shifts[here] - self.shifts[there]).tolist())] += 1
        return links

    @property
    def angle(self) -> float:
        """The mean B-X-B angle, in degrees."""
        unit = self.bonds / np.linalg.norm(self.bonds, axis=2, keepdims=True)
        cosines = [unit[here] @ unit[there] for here, there in self._joints]
        return float(np.degrees(np.arccos(np.clip(cosines, -1, 1))).mean())

    def _steps_from(self, node: Node) -> list[Node]:
        return [(other, _moved(node[1], shift)) for other, shift in self.links[node[0]]]

    def shells(self, start: int) -> list[int]:
        """Count the octahedra one, two and three steps away: 6, 18 and 38 in a perovskite."""
        seen, shell, sizes = {(start, HOME)}, {(start, HOME)}, []
        for _ in range(3):
            shell = {step for node in shell for step in self._steps_from(node)} - seen
            seen |= shell
            sizes.append(len(shell))
        return sizes

    def squares(self, start: int) -> int:
        """Count the rings of four octahedra through one: 4 in a single perovskite sheet."""
        routes = Counter(
            far for near in self._steps_from((start, HOME)) for far in self._steps_from(near)
        )
        return sum(ways == 2 for far, ways in routes.items() if far != (start, HOME))

    def dimensions(self, start: int) -> int:
        """Return 0 for a cluster, 1 for a chain, 2 for a sheet and 3 for a network."""
        cell_of, waiting, periods = {start: HOME}, [start], {HOME}
        while waiting:
            current = waiting.pop()
            for other, cell in self._steps_from((current, cell_of[current])):
                if other not in cell_of:
                    cell_of[other] = cell
                    waiting.append(other)
                periods.add(_moved(cell, tuple(-step for step in cell_of[other])))  # type: ignore[arg-type]
        return int(np.linalg.matrix_rank(np.array(list(periods))))


def find_framework(
    crystal: Crystal, orbits: np.ndarray, is_corner: np.ndarray, is_centre: np.ndarray
) -> Framework | None:
    """Build the framework from the marked positions, or return None if there is no octahedron."""
    ligands, centres = np.flatnonzero(is_corner), np.flatnonzero(is_centre & ~is_corner)
    if not len(ligands) or not len(centres):
        return None
    near = nearest(
        crystal.lattice, crystal.positions[centres], crystal.positions[ligands], 7, REACH
    )
    corners, lengths = ligands[near.point[:, :6]], near.distance[:, :6]
    radii = element_property("covalent_radius")[[INDEX[e] for e in crystal.main_elements]]
    bonded = (lengths - radii[centres, None] - radii[corners]).mean(axis=1) < 0.7
    good = bonded & _is_octahedron(near.distance, near.vector[:, :6])
    # The tightest octahedra come first: where a looser one would crowd a corner, as Li does in
    # LiNbO3, it is a cavity rather than part of the framework.
    users, kept = np.zeros(len(crystal), dtype=int), np.zeros(len(centres), dtype=bool)
    for orbit in dict.fromkeys(orbits[centres[good]][np.argsort(lengths[good].mean(axis=1))]):
        members = good & (orbits[centres] == orbit)
        more = users + np.bincount(corners[members].ravel(), minlength=len(crystal))
        if more.max() <= 2:
            users, kept = more, kept | members
    if not kept.any():
        return None
    framework = Framework(centres[kept], corners[kept], near.shift[kept, :6], near.vector[kept, :6])
    return None if _is_molecular(crystal, framework, lengths[kept]) else framework


def _is_octahedron(distances: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        even = (distances[:, 5] / distances[:, 0] < 1.6) & (distances[:, 6] / distances[:, 5] > 1.1)
        unit = vectors / distances[:, :6, None]
        cosines = (unit @ np.swapaxes(unit, 1, 2))[:, _PAIRS[0], _PAIRS[1]]
    angles = np.sort(np.degrees(np.arccos(np.clip(cosines, -1, 1))), axis=1)
    return even & (angles[:, 0] > 62) & (angles[:, 11] < 122) & (angles[:, 12] > 140)


def _is_molecular(crystal: Crystal, framework: Framework, lengths: np.ndarray) -> bool:
    """Say whether the corners belong to groups such as CO3 or CN, or another atom is nearer."""
    heavy = (crystal.main_elements != "H") & (crystal.occupancy > 0.3)
    heavy[framework.centres] = False
    if not heavy.any():
        return False
    lattice, places = crystal.lattice, crystal.positions
    corners = np.unique(framework.corners)
    partners = nearest(lattice, places[corners], places[heavy], 2, _MOLECULAR_BOND).distance
    heavy[corners] = False
    if np.mean((np.isfinite(partners) & (partners > 1.05)).any(axis=1)) > 0.4:
        return True
    if not heavy.any():
        return False
    others = nearest(lattice, places[framework.centres], places[heavy], 1, REACH).distance[:, 0]
    return bool(((others > 1.05) & (others < lengths.mean(axis=1))).any())
