"""Whether a crystal is a perovskite, and of which family, from its geometry alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lithoml.chemistry.crystal import Crystal, nearest
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.symmetry import Symmetry
from lithoml.perovskite.octahedra import NO_OCTAHEDRA, REACH, Framework, find_framework

PEROVSKITES = ("simple", "double", "hybrid", "antiperovskite")
RELATIVES = ("LiNbO3 type", "empty-A", "layered", "hexagonal")
FAMILIES = (*PEROVSKITES, *RELATIVES, "none")
LEAST_ANGLE = 130.0
LEAST_FILLING, MOST_FILLING = 0.2, 1.5
"""Atoms other than hydrogen in each cavity, unless they form a molecule."""

_HALOGENS = {*SETS["halogens"]}
_ANIONS = _HALOGENS | {"O", "S", "Se", "Te"}
_INTERSTITIALS = _ANIONS | {"H", "B", "C", "N", "Si", "P", "As"}

_NO_ANIONS = (
    "It has no net of octahedra, neither of anions nor, as in an antiperovskite, of metals."
)
_REASONS = {
    "simple": "Its {} octahedra share all their corners in a cubic net, round filled cavities.",
    "double": "Its {} octahedra, of two ordered kinds, share all their corners in a cubic net.",
    "hybrid": "Its {} octahedra share all their corners in a cubic net, round organic molecules.",
    "antiperovskite": "Its {} octahedra, metals round a non-metal, share corners in a cubic net.",
    "LiNbO3 type": "Its {} octahedra make the cubic net, but so tilted that A has six neighbours.",
    "empty-A": "Its {} octahedra make the cubic net, but the cavities are empty.",
    "layered": "Its {} octahedra share corners only within sheets.",
    "hexagonal": "Its {} octahedra share faces.",
    "isolated": "Its {} octahedra are not all joined to each other.",
    "edges": "Its {} octahedra share edges.",
    "other net": "Its {} octahedra share corners, but not in the cubic net of a perovskite.",
    "vacant": "The corners of its {} octahedra are largely vacant.",
    "bent": f"Its {{}} octahedra share corners, but at a mean angle under {LEAST_ANGLE:g}°.",
    "no cavities": "Its {} octahedra are joined, but what lies between them is no A site.",
}


@dataclass(frozen=True)
class Verdict:
    """A family, with its evidence: the reason, what sits on each site, and the angles."""

    family: str
    reason: str
    a_site: str = ""
    b_site: str = ""
    x_site: str = ""
    angle: float = np.nan
    tilt: float = np.nan

    @property
    def is_perovskite(self) -> bool:
        """Whether it is a perovskite proper, rather than a relative."""
        return self.family in PEROVSKITES


def classify(symmetry: Symmetry) -> Verdict:
    """Try each plausible choice of corner atoms, and return the most perovskite-like reading."""
    crystal = symmetry.primitive
    best = None if _ANIONS & {*crystal.main_elements} else Verdict("none", _NO_ANIONS)
    for is_corner, is_centre, inverted in _readings(crystal):
        found = find_framework(crystal, symmetry.orbits, is_corner, is_centre)
        if isinstance(found, str):
            verdict = Verdict("none", found)
        else:
            verdict = _judge(crystal, symmetry.orbits, found, inverted)
        best = min(best or verdict, verdict, key=lambda each: FAMILIES.index(each.family))
        if best.is_perovskite:
            break
    return best or Verdict("none", NO_OCTAHEDRA)


def _readings(crystal: Crystal) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """Yield the possible corners, the possible centres, and whether their roles are inverted."""
    elements, solid = crystal.main_elements, crystal.occupancy > 0.15
    present = set(elements[solid].tolist())
    # O may be in a molecule of a halide, Se or I the cation of an oxide, N or H an anion too.
    choices = [_ANIONS, _HALOGENS, {"O", "F"}, _ANIONS | {"N"}, _ANIONS | {"N", "H"}]
    for anions in dict.fromkeys(frozenset(choice & present) for choice in choices):
        if anions:
            yield np.isin(elements, list(anions)) & solid, solid & (elements != "H"), False
    metals = Counter(element for element in elements[solid] if element not in _INTERSTITIALS)
    centres = np.isin(elements, list(_INTERSTITIALS))
    for corners in [[metal] for metal, _ in metals.most_common(2)] + [list(metals)][
        : len(metals) - 1
    ]:
        yield np.isin(elements, corners) & solid, centres, True


def _judge(crystal: Crystal, orbits: np.ndarray, framework: Framework, inverted: bool) -> Verdict:
    cavities = _Cavities(crystal, framework)
    starts = np.unique(orbits[framework.centres], return_index=True)[1].tolist()
    finding = _family_of_net(framework, starts)
    if finding in FAMILIES:
        finding = _finding_in_net(finding, cavities, inverted)
    reason = _REASONS[finding].format(framework.named(crystal))
    if finding not in FAMILIES:
        return Verdict("none", reason)
    on_sites = (cavities.guests, framework.centres, cavities.corners)
    a, b, x = (_content(crystal, positions, len(framework.centres)) for positions in on_sites)
    tilt = np.nan if finding == "hexagonal" else framework.tilt
    return Verdict(finding, reason, a, b, x, round(framework.angle, 1), round(tilt, 1))


def _finding_in_net(net: str, cavities: "_Cavities", inverted: bool) -> str:
    """A family, or one of the other `_REASONS`."""
    if cavities.crystal.occupancy[cavities.corners].mean() < 0.6:
        return "vacant"
    if net != "hexagonal" and cavities.framework.angle < LEAST_ANGLE:
        return "bent"
    if net == "simple":
        return _antiperovskite(cavities) if inverted else _variety(cavities)
    is_bare = inverted or cavities.filling < LEAST_FILLING or cavities.is_cramped
    return "no cavities" if is_bare else net


def _family_of_net(framework: Framework, starts: list[int]) -> str:
    if not all(framework.links):
        return "isolated"
    shared = {count for links in framework.links for count in links.values()}
    if shared == {1} and all(framework.shells(start) == [6, 18, 38] for start in starts):
        return "simple"
    if shared == {1} and all(
        framework.squares(start) >= 2 and framework.dimensions(start) == 2 for start in starts
    ):
        return "layered"
    every_corner_shared = all(links.total() == 6 for links in framework.links)
    if 2 in shared:
        return "edges"
    return "hexagonal" if 3 in shared and every_corner_shared else "other net"


class _Cavities:
    """What a crystal holds outside its framework. Amounts are for each octahedron."""

    def __init__(self, crystal: Crystal, framework: Framework) -> None:
        self.crystal, self.framework = crystal, framework
        self.corners = np.unique(framework.corners)
        self.guests = np.setdiff1d(np.arange(len(crystal)), [*framework.centres, *self.corners])
        self.heavy = self.guests[crystal.main_elements[self.guests] != "H"]
        self.elements = {element for guest in self.heavy for element in crystal.contents[guest]}
        self.filling = float(crystal.occupancy[self.heavy].sum()) / len(framework.centres)

    def _distances(self, to: np.ndarray, count: int, reach: float) -> np.ndarray:
        places = self.crystal.positions
        return nearest(self.crystal.lattice, places[self.heavy], places[to], count, reach).distance

    @property
    def are_molecules(self) -> bool:
        """Whether the guests are bonded to each other, as in methylammonium or sulfate."""
        return bool(np.isfinite(self._distances(self.heavy, 2, 1.8)[:, 1]).mean() > 0.7)

    @cached_property
    def _to_corners(self) -> np.ndarray:
        return self._distances(self.corners, 7, REACH)

    @property
    def are_octahedral(self) -> bool:
        """Whether every guest has just six close neighbours, as Li does in LiNbO3."""
        sixth, seventh = self._to_corners[:, 5:].T
        return bool(np.isfinite(sixth).all() and (seventh > 1.2 * sixth).all())

    @property
    def is_cramped(self) -> bool:
        """Whether the guests are too small for an A site, like the tetrahedra of an olivine."""
        bond = np.linalg.norm(self.framework.bonds, axis=2).mean()
        return self.are_octahedral or bool(self._to_corners.min() < 0.88 * bond)


def _variety(cavities: _Cavities) -> str:
    """Name the kind of a corner-sharing cubic net of anions round cations."""
    centres = set(cavities.crystal.main_elements[cavities.framework.centres])
    if cavities.filling < LEAST_FILLING:
        return "empty-A"
    if "C" in cavities.elements or ("N" in cavities.elements and cavities.filling > MOST_FILLING):
        return "hybrid"
    if cavities.filling > MOST_FILLING:  # an ordered rock salt holds the same net
        return "no cavities"
    if cavities.framework.angle < 150 and cavities.are_octahedral:
        return "no cavities" if cavities.elements <= centres else "LiNbO3 type"  # or corundum
    return "double" if len(centres) > 1 else "simple"


def _antiperovskite(cavities: _Cavities) -> str:
    one_atom = LEAST_FILLING <= cavities.filling <= MOST_FILLING
    one_group = MOST_FILLING < cavities.filling <= 5.5 and cavities.are_molecules
    return "antiperovskite" if one_atom or one_group else "no cavities"


def _content(crystal: Crystal, positions: np.ndarray, octahedra: int) -> str:
    """Write what these positions hold, for each octahedron: "Ca", "Fe0.5 Mo0.5", "O3"."""
    amounts: Counter[str] = Counter()
    for position in positions:
        amounts.update(crystal.contents[position])
    shares = sorted((-round(n / octahedra, 2), element) for element, n in amounts.items())
    return " ".join(f"{element}{'' if n == -1 else f'{-n:g}'}" for n, element in shares if n)
