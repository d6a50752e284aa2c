"""The families of superconductors, told apart by composition alone."""

import numpy as np

from lithoml.chemistry.elements import INDEX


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


def is_polyhydride(fractions: np.ndarray) -> np.ndarray:
    """Compounds such as H3S and LaH10: mostly hydrogen, with little of it in water or organics."""
    hydrogen = share(fractions, "H")
    return (hydrogen > 0.66) & (share(fractions, "C", "N", "O") < hydrogen / 4)
