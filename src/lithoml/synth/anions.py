"""Each composition's main anion, and the widest valences. Saved models depend on these."""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.charges import is_usual_valence
from lithoml.chemistry.elements import SYMBOLS, element_property, oxidation_states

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
