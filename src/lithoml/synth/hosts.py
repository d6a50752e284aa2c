"""Which ions replace each other, by Goldschmidt's rules. Saved models depend on this."""

from functools import cache

import numpy as np

from lithoml.chemistry.charges import USUAL_CHARGES, usual_charge
from lithoml.chemistry.elements import INDEX, SYMBOLS, ionic_radius

OXYGEN = INDEX["O"]
_NOT_IN_CERAMICS = [INDEX[s] for s in ("H", "C", "N", "F", "S", "Cl", "Se", "Br", "I", "Xe")]
_MOST_CATIONS = 6
_SIZE_MISMATCH, _PER_UNIT_OF_CHARGE = 0.17, 0.4


def is_ceramic(fractions: np.ndarray) -> np.ndarray:
    """Which rows are oxides with no other anion, no hydrogen and no carbon."""
    oxygen = fractions[:, OXYGEN]
    return (oxygen > 0.3) & (oxygen < 1) & ~fractions[:, _NOT_IN_CERAMICS].any(axis=1)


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
    size = np.log([abs(ionic_radius(symbol, usual_charge(symbol))) for symbol in SYMBOLS])
    likeness = np.exp(-(((size[:, None] - size) / _SIZE_MISMATCH) ** 2) / 2)
    likeness *= _PER_UNIT_OF_CHARGE ** np.abs(USUAL_CHARGES[:, None] - USUAL_CHARGES)
    np.fill_diagonal(likeness, 0)
    return np.nan_to_num(likeness)
