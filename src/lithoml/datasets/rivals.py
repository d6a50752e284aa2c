"""The most stable mixture of other phases at a composition, by computed formation energies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.elements import SYMBOLS, element_property
from lithoml.chemistry.formula import Formula, written
from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import Listing, indexed, listing, plain_fractions, read_public

MOST_ROWS = 100
"""A longer list gets no rivals, since each takes some milliseconds."""
_PARTS = ("formation_energy_1", "formation_energy_2", "formation_energy_3")
_GASES = ("H", "N", "O", "F", "Cl", "Br")  # They leave no lines in a diffraction pattern.
_TINY = 1e-6


def rival_phases(readings: Sequence[Formula]) -> np.ndarray:
    """Return each composition's rivals, the most abundant first; "" without the data sets."""
    found = np.full(len(readings), "", dtype=object)
    if len(readings) <= MOST_ROWS and (phases := listing(_formation_energies, *_PARTS)):
        for row, reading in enumerate(readings):
            if len(reading.amounts) > 1 and "likely_misprint" not in reading.flags:
                found[row] = ", ".join(_mixture(phases, fraction_matrix([reading.amounts])[0]))
    return found


def _mixture(phases: Listing, target: np.ndarray) -> list[str]:
    """Lower the energy by the simplex method, starting from the pure elements."""
    elements = np.flatnonzero(target)
    within = phases.shares_of(elements)
    rows = np.flatnonzero(within.sum(axis=1) > 1 - _TINY)
    rows = rows[abs(within[rows] - target[elements]).max(axis=1) > _TINY]
    shares = np.vstack([np.eye(len(elements)), within[rows]]).T
    energies = np.r_[np.zeros(len(elements)), phases.stored["energies"][rows]]
    chosen = np.arange(len(elements))
    for _ in energies:
        in_terms_of = np.linalg.solve(shares[:, chosen], np.c_[shares, target[elements]])
        gains = energies - energies[chosen] @ in_terms_of[:, :-1]
        amounts, step = in_terms_of[:, -1].copy(), in_terms_of[:, gains.argmin()]
        if gains.min() > -_TINY:
            break
        room = np.where(step > _TINY, amounts / step.clip(_TINY), np.inf)
        chosen[room.argmin()] = gains.argmin()
    names = np.take(SYMBOLS, elements).tolist()
    names += [x.decode() for x in phases.stored["labels"][rows]]
    found = (names[chosen[x]] for x in np.argsort(-amounts) if amounts[x] > 10 * _TINY)
    return [name for name in found if name not in _GASES]


def _formation_energies(*names: str) -> Arrays:
    table = pd.concat(map(read_public, names)).sort_values("target")
    by_charge = dict(zip(SYMBOLS, element_property("pettifor_number"), strict=True))
    units = table["formula"].str.findall(r"([A-Z][a-z]?)(\d+)")
    labels = (
        written({x: int(n) for x, n in sorted(each, key=lambda unit: by_charge[unit[0]])})
        for each in units
    )
    return indexed(plain_fractions(table["formula"]), energies=table["target"], labels=labels)
