"""What the trees see: element statistics, element fractions, and measures of doping.

Saved models depend on these columns and their order.
"""

import numpy as np

from lithoml.chemistry.charges import USUAL_CHARGES, usual_charge
from lithoml.chemistry.composition import FEATURE_NAMES, composition_features
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.formula import RARE_EARTHS
from lithoml.chemistry.valences import share
from lithoml.supercon.families import is_cuprate, is_iron_based

ELEMENTS = 96
"""The models know the elements up to curium."""

_NOT_APPLICABLE = -5.0
_RARE_EARTHS = tuple(sorted(RARE_EARTHS))
_ON_COPPER_SITES = ("Cu", "Zn", "Ni", "Co", "Fe", "Mn", "Cr", "Al", "Ga", "Ti", "V", "Mg", "Li")
_ON_IRON_SITES = ("Fe", "Co", "Ni", "Ru", "Rh", "Pd", "Ir", "Pt", "Mn", "Cr", "Cu")
_SPACERS, _BA_SR, _RESERVOIRS = ("Ca", *_RARE_EARTHS), ("Ba", "Sr"), ("Bi", "Tl", "Hg", "Pb")
# Ratios that identify a cuprate's layers and their dopants: numerators, by denominator.
_CUPRATE_RATIOS = {
    _ON_COPPER_SITES: (
        *(("Cu",), ("O",), ("Ca",), ("Ba",), ("Sr",), ("Ce",), ("Zn", "Ni", "Co", "Fe")),
        *(_BA_SR, _RARE_EARTHS, _SPACERS, _RESERVOIRS),
    ),
    _BA_SR: (("Ba",), ("Ca",), ("Cu",), ("O",), ("Bi",), ("Tl",), ("Hg",), _RARE_EARTHS),
    ("Cu",): (("Pr",), ("Zn",), ("Fe", "Co", "Al", "Ga")),
    _SPACERS: (("Pr",), ("Ca",)),
    _RESERVOIRS: (("Pb",),),
}
_KINDS = (
    *(_RARE_EARTHS, ("Li", "Na", "K", "Rb", "Cs"), ("Ca", "Sr", "Ba"), ("P", "As", "Sb")),
    *(("S", "Se", "Te"), ("F", "Cl", "Br", "I"), ("Cr", "Mn", "Fe", "Co", "Ni")),
)
_IN_PNICTIDES = {
    "N": -3, "P": -3, "As": -3, "Sb": -3, "S": -2, "Se": -2, "Te": -2, "H": -1,
    "Fe": 2, "Ru": 2, "Co": 3, "Ni": 4, "Ce": 3, "Eu": 2, "Tl": 1,
}  # fmt: skip
_PNICTIDE_CHARGES = np.array([_IN_PNICTIDES.get(s, usual_charge(s)) for s in SYMBOLS])

DOMAIN_COLUMNS = np.array([i for i, name in enumerate(FEATURE_NAMES) if name.startswith("mean_")])
"""The features in which distance from the training data is measured."""


def tree_features(fractions: np.ndarray) -> np.ndarray:
    """One row of float32 features for each row of a fraction matrix."""
    kinds = [share(fractions, *kind) for kind in _KINDS]
    doping = [*_cuprate_doping(fractions), *_iron_doping(fractions)]
    # Rounding clears the dust of summation, which could tip a zero over a tree's threshold.
    derived = np.column_stack([*kinds, *doping]).round(7)
    blocks = [composition_features(fractions), derived, fractions[:, :ELEMENTS]]
    return np.hstack(blocks, dtype=np.float32)


def _ratio(top: np.ndarray, bottom: np.ndarray, applies: np.ndarray) -> np.ndarray:
    return np.where(applies & (bottom > 0), top / np.maximum(bottom, 1e-9), _NOT_APPLICABLE)


def _cuprate_doping(fractions: np.ndarray) -> list[np.ndarray]:
    """Holes per copper by charge balance, and the proportions of the structure's layers."""
    cuprate = is_cuprate(fractions)
    holes = -(fractions * USUAL_CHARGES).sum(axis=1)
    copper, oxygen, praseodymium = (fractions[:, INDEX[s]] for s in ("Cu", "O", "Pr"))
    columns = [
        holes,
        _ratio(holes, copper, cuprate),
        _ratio(holes - praseodymium, copper, cuprate),  # Pr traps a hole each.
        _ratio(2 * oxygen - holes, 1 - oxygen, cuprate),  # Holds even if the oxygen is nominal.
        _ratio(oxygen, 1 - oxygen, oxygen > 0),
        _ratio(copper, 1 - oxygen, cuprate),
    ]
    for bottom, tops in _CUPRATE_RATIOS.items():
        total = share(fractions, *bottom)
        columns += [_ratio(share(fractions, *top), total, cuprate) for top in tops]
    return columns


def _iron_doping(fractions: np.ndarray) -> list[np.ndarray]:
    """Electrons added per iron site, and the share of those sites that iron keeps."""
    iron_based, sites = is_iron_based(fractions), share(fractions, *_ON_IRON_SITES)
    electrons = (fractions * _PNICTIDE_CHARGES).sum(axis=1)
    return [_ratio(top, sites, iron_based) for top in (electrons, share(fractions, "Fe"))]
