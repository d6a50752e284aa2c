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
NO_OCTAHEDRA = "It has no octahedra: no cation has six anions round it in that shape."
_GROUPS = {
    "CO": "carbonate", "NO": "nitrate or nitrite", "BO": "borate", "SO": "sulfate",
    "PO": "phosphate", "SiO": "silicate", "ClO": "chlorate", "CN": "cyanide", "OO": "peroxide",
}  # fmt: skip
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

    @property
    def tilt(self) -> float:
        """The angle, in degrees, by which the octahedra are turned against the net of centres.

        It is found from their axes, so a cation off its centre adds nothing. Summed over an
        octahedron's three axes, the squared sines of their deviations are twice that of the tilt.
        """
        opposite = (self.bonds @ np.swapaxes(self.bonds, 1, 2)).argmin(axis=2)
        across = np.take_along_axis(self.bonds, opposite[:, :, None], axis=1)
        middles = self.bonds - self.bonds.mean(axis=1, keepdims=True)
        axes = np.array([(self.bonds - across)[here] for here, _ in self._joints])
        steps = np.array([middles[here] - middles[there] for here, there in self._joints])
        squares = (axes * steps).sum(axis=1) ** 2 / (axes**2).sum(axis=1) / (steps**2).sum(axis=1)
        return float(np.degrees(np.arcsin(np.sqrt(np.clip(1.5 * (1 - squares).mean(), 0, 1)))))

    def named(self, crystal: Crystal) -> str:
        """Write its octahedra: "TiO6"."""
        return _named(crystal, self.centres, self.corners)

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
) -> Framework | str:
    """Build the framework from the marked positions, or say in words why there is none."""
    ligands, centres = np.flatnonzero(is_corner), np.flatnonzero(is_centre & ~is_corner)
    if not len(ligands) or not len(centres):
        return NO_OCTAHEDRA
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
    if not good.any():
        return NO_OCTAHEDRA
    if not kept.any():
        members = _named(crystal, centres[good], corners[good])
        return f"Its {members} octahedra share edges or faces: three or more meet at a corner."
    framework = Framework(centres[kept], corners[kept], near.shift[kept, :6], near.vector[kept, :6])
    return _molecular_fault(crystal, framework, lengths[kept]) or framework


def _named(crystal: Crystal, centres: np.ndarray, corners: np.ndarray) -> str:
    """Write an octahedron: "TiO6", "(Ag,Bi)Br6"."""
    kinds = (sorted(set(crystal.main_elements[each.ravel()])) for each in (centres, corners))
    return "".join(x[0] if len(x) == 1 else f"({','.join(x)})" for x in kinds) + "6"


def _is_octahedron(distances: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        even = (distances[:, 5] / distances[:, 0] < 1.6) & (distances[:, 6] / distances[:, 5] > 1.1)
        unit = vectors / distances[:, :6, None]
        cosines = (unit @ np.swapaxes(unit, 1, 2))[:, _PAIRS[0], _PAIRS[1]]
    angles = np.sort(np.degrees(np.arccos(np.clip(cosines, -1, 1))), axis=1)
    return even & (angles[:, 0] > 62) & (angles[:, 11] < 122) & (angles[:, 12] > 140)


def _molecular_fault(crystal: Crystal, framework: Framework, lengths: np.ndarray) -> str:
    """Say if the corners belong to groups such as CO3 or CN, or another atom is nearer."""
    heavy = (crystal.main_elements != "H") & (crystal.occupancy > 0.3)
    heavy[framework.centres] = False
    if not heavy.any():
        return ""
    lattice, places, elements = crystal.lattice, crystal.positions, crystal.main_elements
    corners = np.unique(framework.corners)
    partners = nearest(lattice, places[corners], places[heavy], 2, _MOLECULAR_BOND)
    bonded = np.isfinite(partners.distance) & (partners.distance > 1.05)
    if bonded.any(axis=1).mean() > 0.4:
        rows, ranks = bonded.nonzero()
        pairs = zip(
            elements[heavy][partners.point[rows, ranks]], elements[corners[rows]], strict=True
        )
        ((centre, corner), _), *_rest = Counter(pairs).most_common()
        group = _GROUPS.get(centre + corner) or _GROUPS.get(corner + centre) or f"{centre}-{corner}"
        return f"The corners of its {framework.named(crystal)} octahedra belong to {group} groups."
    heavy[corners] = False
    if not heavy.any():
        return ""
    others = nearest(lattice, places[framework.centres], places[heavy], 1, REACH).distance[:, 0]
    is_crowded = ((others > 1.05) & (others < lengths.mean(axis=1))).any()
    return "It has no true octahedra: other atoms are as near as their corners." * bool(is_crowded)
