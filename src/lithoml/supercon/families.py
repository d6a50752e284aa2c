"""Families of superconductors and of their hosts, told apart by composition alone."""

import numpy as np

from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, oxidation_states
from lithoml.chemistry.formula import RARE_EARTHS
from lithoml.chemistry.valences import Valences

_D_BLOCK = set(SETS["transition_metals"]) - {"Zn", "Cd", "Hg"}
_D_AND_F_BLOCKS = {*_D_BLOCK, *RARE_EARTHS, *SETS["actinides"]}
_EMPTY_D_SHELL = dict.fromkeys(("Sc", *RARE_EARTHS - {"Ce"}), 3) | {
    **dict.fromkeys(("Ti", "Zr", "Hf"), 4),
    **dict.fromkeys(("V", "Nb", "Ta"), 5),
    **dict.fromkeys(("Mo", "W"), 6),
}
_BROAD_D_BANDS = ("Nb", "Mo", "Tc", "Ru", "Rh", "Pd", "Ta", "W", "Re", "Os", "Ir", "Pt")
_HARD_ANIONS = ("O", "N", "F", "Cl", "Br", "I")


def share(fractions: np.ndarray, *symbols: str) -> np.ndarray:
    """The summed atomic fraction of some elements, in each row of a fraction matrix."""
    return fractions[:, [INDEX[symbol] for symbol in symbols]].sum(axis=1)


def is_cuprate(fractions: np.ndarray) -> np.ndarray:
    """Oxides with copper in more than a trace."""
    return (share(fractions, "Cu") > 0.01) & (share(fractions, "O") > 0.2)


def is_iron_based(fractions: np.ndarray) -> np.ndarray:
    """Iron pnictides and chalcogenides."""
    anions = share(fractions, "P", "As", "S", "Se", "Te")
    return (share(fractions, "Fe") > 0.03) & (anions > 0.03) & ~is_cuprate(fractions)


def may_have_iron_layers(fractions: np.ndarray) -> np.ndarray:
    """As in LaFeAsO and FeSe, whose iron is no sign of a magnet; unlike FePO4 or Fe3P."""
    iron, anions = share(fractions, "Fe"), share(fractions, "P", "As", "S", "Se", "Te")
    plain = (share(fractions, "O") < 0.4) & (share(fractions, "Cr", "Mn") < iron / 4)
    return is_iron_based(fractions) & (anions > 0.8 * iron) & plain


def may_have_nickel_layers(fractions: np.ndarray) -> np.ndarray:
    """As in Nd0.8Sr0.2NiO2 and Nd6Ni5O12: oxides of nickel near d9, the cuprates' analogues."""
    nickel, oxygen = share(fractions, "Ni"), share(fractions, "O")
    spacers = 3 * share(fractions, "Y", *RARE_EARTHS) + 2 * share(fractions, "Ca", "Sr", "Ba")
    is_plain = share(fractions, "Ni", "O", "Y", *RARE_EARTHS, "Ca", "Sr", "Ba") > 1 - 1e-6
    charge = 2 * oxygen - spacers
    return is_plain & (charge > 0.99 * nickel) & (charge < 1.5 * nickel) & (spacers > 2 * nickel)


def is_heavy_chalcogenide(fractions: np.ndarray) -> np.ndarray:
    """Selenides and tellurides of d metals alone, whose broad bands mostly overlap, as in VSe2."""
    metals, anions = share(fractions, *_D_BLOCK), share(fractions, "Se", "Te")
    return (metals > 0.2) & (anions > 0) & (metals + anions > 1 - 1e-6)


def is_polyhydride(fractions: np.ndarray) -> np.ndarray:
    """Compounds such as H3S and LaH10: mostly hydrogen, with little of it in water or organics."""
    hydrogen = share(fractions, "H")
    return (hydrogen > 0.66) & (share(fractions, "C", "N", "O") < hydrogen / 4)


def is_heavy_metal_oxide(fractions: np.ndarray) -> np.ndarray:
    """Oxides of the 4d and 5d metals, which often conduct unless that shell is empty."""
    return (share(fractions, "O") > 0.4) & (share(fractions, *_BROAD_D_BANDS) > 0.12)


def is_valence_compound(fractions: np.ndarray, ions: Valences) -> np.ndarray:
    """As GaAs, Bi2Te3 and ZrNCl: neutral, with every shell of every ion closed."""
    closed = np.array([_closed_shells(symbol) for symbol in ions.symbols]).reshape(-1, 2)
    is_closed = (ions.charges <= 0) | (abs(ions.charges[..., None] - closed) < 1e-3).any(axis=2)
    # Bands overlap where bismuth is the anion, or an empty d shell meets only soft anions.
    is_semimetal = (ions.charges @ np.isin(ions.symbols, "Bi") < 0) | (
        (share(fractions, *_EMPTY_D_SHELL) > 0) & (share(fractions, *_HARD_ANIONS) == 0)
    )
    return ions.neutral & is_closed.all(axis=1) & ~is_semimetal


def _closed_shells(symbol: str) -> tuple[int, int]:
    """The cation's charges with its outer s pair kept, and with no outer electron at all."""
    states = [q for q in oxidation_states(symbol) if q > 0] or [0]
    if symbol in _EMPTY_D_SHELL:
        return _EMPTY_D_SHELL[symbol], _EMPTY_D_SHELL[symbol]
    return (0, 0) if symbol in _D_AND_F_BLOCKS else (states[0], states[-1])
