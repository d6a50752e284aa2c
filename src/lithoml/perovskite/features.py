"""The 48 features of the Wyckoff-site network (Gomez-Peralta and Bokhimi 2020)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lithoml.chemistry.crystal import GRAMS_PER_CM3, Content, images, is_molecule
from lithoml.chemistry.elements import INDEX, SYMBOLS, element_property
from lithoml.learning.model.file import Model
from lithoml.perovskite.abx3 import Abx3
from lithoml.perovskite.ions import MOLECULES, electronegativities

if TYPE_CHECKING:
    from lithoml.chemistry.symmetry import Symmetry

SITES = 4
CUTOFF = 25.0
"""How far, in Å, the local functions reach."""
EDGE = 1.94
"""The edge of a cubic perovskite over rB + rX. Real cells are about 3% under the ideal 2."""

_PAIRS = list(combinations(range(SITES), 2))
_TWO_PAIRS = list(combinations(range(len(_PAIRS)), 2))
_ORDERED_PAIRS = list(permutations(range(SITES), 2))
_LABELS = [f"{i + 1}{j + 1}" for i, j in _PAIRS]
FEATURE_NAMES = (
    *(f"{name}{site + 1}" for site in range(SITES) for name in ("chi", "r")),
    *(f"dchi{label}" for label in _LABELS),
    *(f"q{label}" for label in _LABELS),
    *(f"p{_LABELS[a]}_{_LABELS[b]}" for a, b in _TWO_PAIRS),
    *(f"f{i + 1}{j + 1}" for i, j in _ORDERED_PAIRS),
    "rho",
)
NETWORK_INPUTS = {
    name: np.array([i for i, feature in enumerate(FEATURE_NAMES) if not feature.startswith(out)])
    for name, out in {
        "A": ("f",),
        "B": ("dchi",),
        "C": ("chi", "r1", "r2", "r3", "r4", "dchi"),
    }.items()
}
"""The features that each network takes: 36, 42 and 34."""


class Sites(NamedTuple):
    """Up to four sites for each of many crystals; an absent site is zeros.

    `chi`, `radius` and `filling` are (rows, 4) sums over a site's elements, by occupancy.
    `sums[row, i, j]` is the local function f_ij without its factor chi_i - chi_j.
    """

    chi: np.ndarray
    radius: np.ndarray
    filling: np.ndarray
    sums: np.ndarray
    density: np.ndarray

    def ordered(self) -> Sites:
        """Sort the sites by electronegativity, then size, then how common; absent ones first.

        None of these depends on the cell or its origin, as Wyckoff letters do.
        """
        keys = (self.sums.sum(axis=1), self.radius, _over(self.chi, self.filling))
        order = np.lexsort([key.round(4) for key in keys], axis=1)
        rows = np.arange(len(order))[:, None]
        sums = self.sums[rows[:, :, None], order[:, :, None], order[:, None, :]]
        chi, radius, filling = (each[rows, order] for each in self[:3])
        return Sites(chi, radius, filling, sums, self.density)


def _over(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


def features_of(sites: Sites) -> np.ndarray:
    """Return the columns of FEATURE_NAMES, with the sites in the order given."""
    first, second = np.array(_PAIRS).T
    upper, lower = np.array(_TWO_PAIRS).T
    chi, radius = sites.chi, sites.radius
    pair_radius = radius[:, first] + radius[:, second]
    local = (chi[:, :, None] - chi[:, None, :]) * sites.sums
    return np.column_stack(
        [
            np.stack([chi, radius], axis=2).reshape(len(chi), 2 * SITES),
            chi[:, first] - chi[:, second],
            _over(radius[:, first], radius[:, second]),
            _over(pair_radius[:, upper], pair_radius[:, lower]),
            local[:, *np.array(_ORDERED_PAIRS).T],
            sites.density,
        ]
    )


def network_output(model: Model, network: str, sites: Sites) -> np.ndarray:
    """Return the site network's output for each crystal."""
    return model.parts[f"network/{network}"](features_of(sites.ordered()))[:, 0]


def weight(distance: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    """Return exp(-(d / (Ri + Rj))²) (cos(π d / Rc) + 1) / 2, and zero beyond Rc."""
    fade = np.cos(np.pi * np.minimum(distance / CUTOFF, 1)) + 1
    return np.exp(-np.square(distance / np.maximum(width, 1e-6))) * fade / 2


def widths(radius: np.ndarray, filling: np.ndarray) -> np.ndarray:
    """Return Ri + Rj for every two sites. Vacancies do not make an atom smaller."""
    sizes = _over(radius, filling)
    return sizes[..., :, None] + sizes[..., None, :]


@cache
def _properties() -> np.ndarray:
    """Return the electronegativity, Rahm radius, count and mass of each of IONS.

    A molecule stands in as its nitrogen, which is how a structure without hydrogen lists it.
    """
    columns = [
        electronegativities()[: len(SYMBOLS)],
        np.nan_to_num(element_property("rahm_radius"), nan=2.8),
        np.ones(len(SYMBOLS)),
        element_property("atomic_weight"),
    ]
    return np.column_stack(columns)[[*range(len(SYMBOLS)), *[INDEX["N"]] * len(MOLECULES)]]


def site_sums(contents: Sequence[Content]) -> np.ndarray:
    """Return (4, 4): chi, radius, filling and mass of up to four sites, absent ones first."""
    sums = np.zeros((len(_properties()[0]), SITES))
    for site, content in enumerate(contents, start=SITES - len(contents)):
        sums[:, site] = list(content.values()) @ _properties()[[INDEX[e] for e in content]]
    return sums


def sites_of_crystal(symmetry: Symmetry) -> Sites | None:
    """Describe a crystal's sites, or return None if it has more than four, or a molecule."""
    crystal, orbits = symmetry.primitive, symmetry.orbits
    firsts = np.unique(orbits, return_index=True)[1]
    if len(firsts) > SITES or any(map(is_molecule, crystal.contents)):
        return None
    chi, radius, filling, _ = site_sums([crystal.contents[first] for first in firsts])
    absent, width = SITES - len(firsts), widths(radius, filling)
    copies = images(crystal.lattice, crystal.positions, CUTOFF)
    site_of_copy, sums = absent + orbits[copies.point], np.zeros((SITES, SITES))
    for site, first in enumerate(firsts, start=absent):
        distance = np.linalg.norm(copies.place - crystal.positions[first] @ crystal.lattice, axis=1)
        sums[site] = np.bincount(site_of_copy, weight(distance, width[site, site_of_copy]), SITES)
    np.fill_diagonal(sums, 0)
    return Sites(chi[None], radius[None], filling[None], sums[None], np.array([crystal.density]))


@cache
def _cubic_shells() -> dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    """Return the distances, in cell edges, from one site of cubic ABX3 to another, with counts."""
    places = {1: np.full((1, 3), 0.5), 2: np.zeros((1, 3)), 3: np.eye(3) / 2}
    shells = {}
    for i, j in permutations(places, 2):
        copies = images(np.eye(3), places[j], 8).place
        distance = np.linalg.norm(copies - places[i][0], axis=1).round(9)
        shells[i, j] = np.unique(distance[distance <= 8], return_counts=True)
    return shells


def sites_of_ideal_cubes(abx3: Abx3) -> Sites:
    """Describe each composition in the cubic perovskite cell whose edge is 1.94 (rB + rX)."""
    multiplicity = np.array([1, 1, 1, 3])
    per_site = np.pad(abx3.amounts @ _properties()[abx3.ions], ((0, 0), (1, 0), (0, 0)))
    chi, radius, filling, mass = np.moveaxis(per_site, 2, 0) / multiplicity
    edge, width = np.maximum(EDGE * abx3.radii[:, 1:].sum(axis=1), 1), widths(radius, filling)
    sums = np.zeros((len(edge), SITES, SITES))
    for (i, j), (distance, count) in _cubic_shells().items():
        sums[:, i, j] = weight(edge[:, None] * distance, width[:, i, j, None]) @ count
    return Sites(chi, radius, filling, sums, GRAMS_PER_CM3 * (mass @ multiplicity) / edge**3)
