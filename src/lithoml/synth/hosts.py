"""The host of a doped oxide, found by Goldschmidt's rules. Saved models depend on this."""

from functools import cache

import numpy as np

from lithoml.chemistry.charges import usual_charge
from lithoml.chemistry.elements import INDEX, SYMBOLS, ionic_radii

OXYGEN = INDEX["O"]
CHARGES = np.array([usual_charge(symbol) for symbol in SYMBOLS])
_NOT_IN_CERAMICS = [INDEX[s] for s in ("H", "C", "N", "F", "S", "Cl", "Se", "Br", "I", "Xe")]
_MOST_DOPANTS, _MOST_CATIONS = 3, 6
_LEAST_LIKENESS = 0.25  # La and Sr just pass.
_SIZE_MISMATCH, _PER_UNIT_OF_CHARGE = 0.17, 0.4


def is_ceramic(fractions: np.ndarray) -> np.ndarray:
    """Which rows are oxides with no other anion, no hydrogen and no carbon."""
    oxygen = fractions[:, OXYGEN]
    return (oxygen > 0.3) & (oxygen < 1) & ~fractions[:, _NOT_IN_CERAMICS].any(axis=1)


def end_members(oxides: np.ndarray) -> np.ndarray:
    """Undo substitutions: give the share of each cation to a commoner one that is much like it.

    The likest pair goes first, so La0.6Sr0.4Co0.2Fe0.8O3 becomes La0.6Sr0.4FeO3, then LaFeO3.
    """
    for _ in range(_MOST_DOPANTS):
        cations = np.where(np.arange(len(SYMBOLS)) == OXYGEN, 0, oxides)
        host, dopant, likeness = likest_pairs(cations, ionic_likeness())
        oxides = moved(oxides, dopant, host, likeness > _LEAST_LIKENESS)
    return oxides


def likest_pairs(
    fractions: np.ndarray, likeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In each row, the two elements that are most alike, the commoner first, and how alike."""
    ranked = np.argsort(-fractions, axis=1, kind="stable")[:, :_MOST_CATIONS]
    commoner, rarer = (ranked[:, places] for places in np.triu_indices(ranked.shape[1], 1))
    alike = likeness[commoner, rarer] * (np.take_along_axis(fractions, rarer, axis=1) > 0)
    best = np.arange(len(fractions)), alike.argmax(axis=1)
    return commoner[best], rarer[best], alike[best]


@cache
def ionic_likeness() -> np.ndarray:
    """Goldschmidt's rules: how readily each ion replaces another, by radius and charge."""
    radii = [ionic_radii(symbol, usual_charge(symbol)) or {6: np.nan} for symbol in SYMBOLS]
    size = np.log([abs(ion[min(ion, key=lambda sites: abs(sites - 6))]) for ion in radii])
    likeness = np.exp(-(((size[:, None] - size) / _SIZE_MISMATCH) ** 2) / 2)
    likeness *= _PER_UNIT_OF_CHARGE ** np.abs(CHARGES[:, None] - CHARGES)
    np.fill_diagonal(likeness, 0)
    return np.nan_to_num(likeness)


def moved(
    fractions: np.ndarray, old: np.ndarray, new: np.ndarray, share: np.ndarray | float
) -> np.ndarray:
    """Give, in each row, this share of the `old` element's fraction to the `new` one."""
    result, rows = fractions.copy(), np.arange(len(fractions))
    amount = result[rows, old] * share
    result[rows, old] -= amount
    result[rows, new] += amount
    return result
