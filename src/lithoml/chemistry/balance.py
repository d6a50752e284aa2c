"""Can the formal charges of a composition sum to zero? For many compositions at once.

The most electronegative element is the anion. The others take any of their usual valences, or a
mixture of them, as iron does in Fe3O4. Charges are per atom.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.charges import is_usual_valence
from lithoml.chemistry.elements import SYMBOLS, element_property, oxidation_states

TOLERANCE = 0.02
"""The net charge per atom that vacancies and rounded amounts account for."""

_FORMS_SALTS = np.isin(SYMBOLS, ("N", "O", "F", "S", "Cl", "Se", "Br", "I"))
# Beside these anions gallium and indium keep their s pair, as in InCl and GaSe.
_SOFT_ANIONS = np.isin(SYMBOLS, ("S", "Cl", "Se", "Br", "I"))
_KEEPS_A_PAIR = np.isin(SYMBOLS, ("Ga", "In"))
_ANION_CHARGE = np.array([min((0, *oxidation_states(symbol))) for symbol in SYMBOLS])
_ANIONS_FIRST = np.lexsort((-element_property("electronegativity"), _ANION_CHARGE == 0))


class Anions(NamedTuple):
    """Each row's anion: its place in `SYMBOLS`, its atomic fraction and its charge."""

    element: np.ndarray
    share: np.ndarray
    charge: np.ndarray

    @classmethod
    def of(cls, fractions: np.ndarray) -> "Anions":
        """Find the anions. In an alloy, the most electronegative metal stands in, uncharged."""
        element = _ANIONS_FIRST[(fractions > 0)[:, _ANIONS_FIRST].argmax(axis=1)]
        return cls(element, fractions[np.arange(len(fractions)), element], _ANION_CHARGE[element])

    def net_charge(self, fractions: np.ndarray, valences: np.ndarray) -> np.ndarray:
        """The net charge for each column of `valences`, which has a row for each element."""
        as_anion = self.charge[:, None] - valences[self.element]
        return (fractions @ valences + self.share[:, None] * as_anion).round(7)


@cache
def valence_limits() -> np.ndarray:
    """The lowest and the highest usual valence of each element."""
    usual = [[q for q in range(-4, 9) if is_usual_valence(s, q)] or [0] for s in SYMBOLS]
    return np.array([(valences[0], valences[-1]) for valences in usual], dtype=float)


def charge_imbalance(fractions: np.ndarray) -> np.ndarray:
    """The net charge per atom nearest to zero that each row of a fraction matrix can reach.

    It is NaN where formal charges say little: for an element, and unless the anion is N, O, S, Se
    or a halogen.

    >>> from lithoml.chemistry.composition import fraction_matrix
    >>> rows = [{"Fe": 3, "O": 4}, {"Na": 1, "Cl": 3}, {"Ni": 3, "Al": 1}]
    >>> charge_imbalance(fraction_matrix(rows)).tolist()
    [0.0, -0.5, nan]
    """
    anions = Anions.of(fractions)
    lowest, highest = anions.net_charge(fractions, valence_limits()).T
    lowest -= 2 * (fractions @ _KEEPS_A_PAIR * _SOFT_ANIONS[anions.element]).round(7)
    is_salt = _FORMS_SALTS[anions.element] & (anions.share > 0) & (anions.share < 1)
    return np.where(is_salt, np.clip(0, lowest.round(7), highest) + 0.0, np.nan)


def is_charge_balanced(fractions: np.ndarray) -> np.ndarray:
    """Which rows are within `TOLERANCE` of neutral, or have no formal charges to balance."""
    return ~(np.abs(charge_imbalance(fractions)) > TOLERANCE)
