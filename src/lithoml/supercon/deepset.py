"""The Deep Set of Pereti et al. (2023): rho(sum of sqrt(f) phi(element, f)) over fractions f.

phi sees 22 properties of one element and its amount. Unlike in the paper, the amount is an atomic
fraction and nothing is padded, so the order and scale of a formula cannot matter.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.composition import places_held
from lithoml.chemistry.elements import SYMBOLS, element_property, lattice_structure
from lithoml.learning.model.steps import Pipeline
from lithoml.supercon.features import ELEMENTS

# With the lattice structure, which is one-hot, these make 22.
_PROPERTIES = (
    *("atomic_number", "atomic_volume", "block", "density", "polarizability", "electron_affinity"),
    *("evaporation_heat", "fusion_heat", "group", "lattice_constant", "melting_point", "period"),
    *("specific_heat", "thermal_conductivity", "vdw_radius", "covalent_radius", "atomic_radius"),
    *("electronegativity", "atomic_weight", "ionization_energy", "valence"),
)
_SKEWED_BY_GASES = ("atomic_volume", "specific_heat")
_LATTICES = ("BCC", "CUB", "DIA", "FCC", "HEX", "MCL", "ORC", "RHL", "SC", "TET")
_FREQUENCIES = np.array([10, 20, 40, 80])
_POOLED_ROWS = 32  # Their elements' embeddings fit the CPU's cache.


@cache
def element_table() -> np.ndarray:
    """The standardised properties of each element; a gap takes the mean."""
    columns = [
        np.log(element_property(name)) if name in _SKEWED_BY_GASES else element_property(name)
        for name in _PROPERTIES
    ]
    table = np.column_stack(columns)[:ELEMENTS]
    table = np.nan_to_num((table - np.nanmean(table, axis=0)) / np.nanstd(table, axis=0))
    lattices = [[lattice_structure(s) == kind for kind in _LATTICES] for s in SYMBOLS[:ELEMENTS]]
    return np.hstack([table.clip(-4, 4), lattices])


def element_inputs(elements: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """What phi sees. Waves of the amount let a small network follow a narrow doping dome."""
    phases = np.sqrt(amounts)[:, None] * _FREQUENCIES
    scales = [8 * amounts - 2, np.log(np.maximum(amounts, 1e-4)) + 2, 2 * np.tanh(30 * amounts)]
    inputs = [element_table()[elements], *scales, np.sin(phases), np.cos(phases)]
    return np.column_stack(inputs).astype(np.float32)


class Sets(NamedTuple):
    """Compositions as sets: phi's `inputs`, and for each row its `places` there and `weights`.

    An element with the same fraction in many rows is listed once. Spare places weigh nothing.
    """

    inputs: np.ndarray
    places: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, fractions: np.ndarray) -> "Sets":
        """The sets of a fraction matrix."""
        rows, elements = places_held(fractions[:, :ELEMENTS])
        amounts = fractions[rows, elements]
        _, first, pair = np.unique(2 * elements + amounts, return_index=True, return_inverse=True)
        slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
        shape = (len(fractions), slots.max(initial=0) + 1)
        places, weights = np.zeros(shape, np.intp), np.zeros(shape, np.float32)
        places[rows, slots], weights[rows, slots] = pair, np.sqrt(amounts)
        return cls(element_inputs(elements[first], amounts[first]), places, weights)


def member_outputs(phi: Pipeline, rho: Pipeline, sets: Sets) -> np.ndarray:
    """Each member's answer, as (rows, members)."""
    embedded = phi(sets.inputs).astype(np.float32, copy=False)
    pooled = np.empty((len(sets.places), 1, embedded.shape[1]), np.float32)
    for start in range(0, len(pooled), _POOLED_ROWS):
        rows = slice(start, start + _POOLED_ROWS)
        np.matmul(sets.weights[rows, None], embedded[sets.places[rows]], out=pooled[rows])
    return rho(pooled[:, 0]).astype(np.float64)
