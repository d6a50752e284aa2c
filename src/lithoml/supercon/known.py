"""The measured superconductors closest to a composition, to tell a prediction from a memory."""

from functools import cache

import numpy as np

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.download import local_dataset
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.data import SUPERCON_SETS, supercon_measurements

SHOWN = 3
_BLOCK_ROWS = 256


def known_superconductors() -> Compounds | None:
    """The cleaned SuperCon compositions, if both files are on this machine. Never downloads."""
    return _merged() if all(map(local_dataset, SUPERCON_SETS)) else None


@cache
def _merged() -> Compounds:
    return supercon_measurements().merged()


def measured_tc(fractions: np.ndarray, known: Compounds) -> np.ndarray:
    """The Tc of the known superconductor with each row's very composition, or NaN."""
    tc = dict(zip(composition_keys(known.fractions).tolist(), known.tc, strict=True))
    return np.array([tc.get(key, np.nan) for key in composition_keys(fractions).tolist()])


def closest(fractions: np.ndarray, known: Compounds) -> list[str]:
    """For each row, the nearest known superconductors by Hellinger distance, nearest first.

    That distance compares square roots of fractions, so a dopant counts for more than its share.
    One that shares no element with the row is not listed.
    """
    roots, lists = np.sqrt(known.fractions).T, []
    for start in range(0, len(fractions), _BLOCK_ROWS):
        for likeness in np.sqrt(fractions[start : start + _BLOCK_ROWS]) @ roots:
            nearest: list[str] = []
            while len(nearest) < SHOWN and likeness[best := likeness.argmax()] > 0:
                nearest.append(f"{known.formulas[best]} ({known.tc[best]:.3g} K)")
                likeness[best] = 0
            lists.append("; ".join(nearest))
    return lists
