"""Families of superconductors and of their hosts, told apart by composition alone."""

import numpy as np

from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, SYMBOLS, oxidation_states
from lithoml.chemistry.formula import RARE_EARTHS
from lithoml.chemistry.valences import Valences, share

_D_AND_F_BLOCKS = {*SETS["transition_metals"], *RARE_EARTHS, *SETS["actinides"]} - {
    "Zn",
    "Cd",
    "Hg",
}
_EMPTY_D_SHELL = dict.fromkeys(("Sc", *RARE_EARTHS - {"Ce"}), 3) | {
    **dict.fromkeys(("Ti", "Zr", "Hf"), 4),
    **dict.fromkeys(("V", "Nb", "Ta"), 5),
    **dict.fromkeys(("Mo", "W"), 6),
}
_METALLIC_ANIONS = [INDEX[symbol] for symbol in ("Bi", "Sn", "Pb")]
_HARD_ANIONS = ("O", "N", "F", "Cl", "Br", "I")


def is_cuprate(fractions: np.ndarray) -> np.ndarray:
    """Oxides with copper in more than a trace."""
    return (share(fractions, "Cu") > 0.01) & (share(fractions, "O") > 0.2)


def is_iron_based(fractions: np.ndarray) -> np.ndarray:
    """Iron pnictides and chalcogenides."""
    anions = share(fractions, "P", "As", "S", "Se", "Te")
    return (share(fractions, "Fe") > 0.03) & (anions > 0.03) & ~is_cuprate(fractions)


def is_polyhydride(fractions: np.ndarray) -> np.ndarray:
    """Compounds such as H3S and LaH10: mostly hydrogen, with little of it in water or organics."""
    hydrogen = share(fractions, "H")
    return (hydrogen > 0.66) & (share(fractions, "C", "N", "O") < hydrogen / 4)


def is_valence_compound(fractions: np.ndarray) -> np.ndarray:
    """As GaAs, Bi2Te3 and ZrNCl: neutral, with every shell of every ion closed."""
    ions = Valences.of(fractions)
    closed = np.array([_closed_shells(SYMBOLS[each]) for each in ions.elements]).reshape(-1, 2)
    is_closed = (ions.charges <= 0) | (abs(ions.charges[..., None] - closed) < 1e-3).any(axis=2)
    # Bands overlap where a metal is the anion, or an empty d shell meets soft anions alone.
    is_semimetal = (ions.charges @ np.isin(ions.elements, _METALLIC_ANIONS) < 0) | (
        (share(fractions, *_EMPTY_D_SHELL) > 0) & (share(fractions, *_HARD_ANIONS) == 0)
    )
    return (ions.imbalance == 0) & is_closed.all(axis=1) & ~is_semimetal


def _closed_shells(symbol: str) -> tuple[int, int]:
    """The cation's charges with its outer s pair kept, and with no outer electron at all."""
    states = [q for q in oxidation_states(symbol) if q > 0] or [0]
    if symbol in _EMPTY_D_SHELL:
        return _EMPTY_D_SHELL[symbol], _EMPTY_D_SHELL[symbol]
    return (0, 0) if symbol in _D_AND_F_BLOCKS else (states[0], states[-1])
