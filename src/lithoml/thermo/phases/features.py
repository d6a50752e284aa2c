"""What the ensemble sees of each phase and pair. Saved models depend on these definitions.

Each function takes the cations of the oxides that everyone measures. Only proportions are used,
so it cannot matter whether an analysis was normalised.
"""

import numpy as np

from lithoml.chemistry.minerals import Cations, ratio

Columns = list[np.ndarray]


def pyroxene_components(c: Cations) -> Cations:
    """Return cations per six oxygens with Putirka's (2008) AlVI, Jd, CaTs, DiHd and EnFs added."""
    c = dict(c)
    tetrahedral = 2 - c["Si"]
    c["AlVI"] = np.maximum(0, c["Al"] - tetrahedral)
    c["Jd"] = np.minimum(c["Na"], c["AlVI"])
    c["CaTs"] = c["AlVI"] - c["Jd"]
    titanian = np.maximum(0, (tetrahedral - c["CaTs"]) / 2)
    c["DiHd"] = np.maximum(0, c["Ca"] - c["CaTs"] - titanian - c["Cr"] / 2)
    c["EnFs"] = (c["Fe"] + c["Mg"] - c["DiHd"]) / 2
    return c


def _magnesian(c: Cations) -> np.ndarray:
    return ratio(c["Mg"], c["Mg"] + c["Fe"])


_DETECTION = {"Al": 0.005, "Na": 0.003, "Ti": 0.002, "Ca": 0.002, "Fe": 0.002, "Mg": 0.002}
_DETECTION_IN_MELT = _DETECTION | {"Al": 0.002, "Ti": 0.001, "Fe": 0.001, "Mg": 0.001}


def _ln(c: Cations, element: str) -> np.ndarray:
    """Return a logarithm that stays finite at the detection limit."""
    return np.log(c[element] + _DETECTION[element])


def _ln_melt(x: Cations, element: str) -> np.ndarray:
    return np.log(x[element] + _DETECTION_IN_MELT[element])


def clinopyroxene(c: Cations) -> Columns:
    c = pyroxene_components(c)
    return [
        *(c[name] for name in ("Si", "Al", "Fe", "Mg", "Ca", "Jd", "CaTs", "DiHd", "EnFs")),
        np.sum([c[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na")], axis=0),
        *(c["Ca"] + c["Na"], c["Na"] / (c["Ca"] + 0.05), c["Na"] - c["Ti"]),
        *(np.sqrt(c["Ti"]), np.sqrt(c["Na"]), c["Al"] + c["Si"] - 2),
        *(_magnesian(c), _ln(c, "Al") - _ln(c, "Ti"), _ln(c, "Na") - _ln(c, "Ti")),
    ]


def orthopyroxene(c: Cations) -> Columns:
    return [
        *(c["Si"], c["Al"], c["Fe"], c["Mg"], c["Ca"], np.sqrt(c["Ti"]), c["Al"] + c["Si"] - 2),
        *(_magnesian(c), _ln(c, "Ca"), _ln(c, "Al"), _ln(c, "Al") - _ln(c, "Ti")),
    ]


def amphibole(c: Cations) -> Columns:
    framework = c["Si"] + c["Ti"] + c["Al"] + c["Fe"] + c["Mg"]
    return [
        *(c[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na")),
        *(c["Al"] + c["Si"] - 8, framework, framework + c["Ca"] + c["Na"], _magnesian(c)),
        *(np.log((c["Al"] + 0.02) / (c["Ti"] + 0.02)), c["Na"] / (c["Ca"] + c["Na"] + 0.05)),
    ]


def plagioclase(c: Cations) -> Columns:
    return [ratio(c["Ca"], c["Ca"] + c["Na"]), *lime_over_soda(c)]


def olivine(c: Cations) -> Columns:
    return [_magnesian(c)]


def melt(x: Cations) -> Columns:
    (alkali,) = alkalis(x)
    return [
        *(x[element] for element in ("Si", "Al", "Fe", "Mg", "Ca", "Na")),
        *(np.sqrt(x["Ti"]), np.sqrt(x["K"]), np.log(x["Mg"] + 0.002), _magnesian(x)),
        *(np.log(x["Ca"] + 0.005), np.log(x["Fe"] + 0.005), alkali),
        x["Al"] - alkali - 2 * x["Ca"],
    ]


def _partition(c: Cations, x: Cations, elements: str) -> Columns:
    return [_ln(c, element) - _ln_melt(x, element) for element in elements.split()]


def calcic_with_melt(c: Cations, x: Cations) -> Columns:
    """Return the partition and exchange terms of a clinopyroxene or an amphibole."""
    iron, magnesium = _partition(c, x, "Fe Mg")
    return [*_partition(c, x, "Al Na Ti Ca"), iron - magnesium]


def orthopyroxene_with_melt(c: Cations, x: Cations) -> Columns:
    iron, magnesium = _partition(c, x, "Fe Mg")
    return [*_partition(c, x, "Al Ti Ca"), magnesium, iron - magnesium]


def olivine_with_melt(c: Cations, x: Cations) -> Columns:
    iron, magnesium = _partition(c, x, "Fe Mg")
    return [iron, magnesium, iron - magnesium]


def plagioclase_with_melt(c: Cations, x: Cations) -> Columns:
    """Return the logarithms of the equilibrium constants of anorthite and albite."""
    ln_si = np.log(x["Si"] + 0.01)
    ln_al = _ln_melt(x, "Al")
    an = ratio(c["Ca"], c["Ca"] + c["Na"])
    anorthite = np.log(an + 0.02) - _ln_melt(x, "Ca") - 2 * ln_al - 2 * ln_si
    albite = np.log(1.02 - an) - _ln_melt(x, "Na") - ln_al - 3 * ln_si
    return [anorthite, albite, albite - anorthite]


def two_pyroxenes(cpx: Cations, opx: Cations) -> Columns:
    def enstatite(c: Cations) -> np.ndarray:
        return np.log(np.maximum(1 - c["Ca"] - c["Na"], 0.02))

    exchange = _ln(cpx, "Fe") - _ln(cpx, "Mg") - _ln(opx, "Fe") + _ln(opx, "Mg")
    return [enstatite(cpx) - enstatite(opx), exchange, _ln(cpx, "Al") - _ln(opx, "Al")]


def every_cation(c: Cations) -> Columns:
    return list(c.values())


def iron_titanium_aluminium(c: Cations) -> Columns:
    """Return what a melt should foretell of a mafic mineral."""
    iron = (c["Fe"] + 0.002) / (c["Mg"] + 0.002)
    return [np.log(iron), np.log(c["Ti"] + 0.002), np.log(c["Al"] + 0.005)]


def lime_over_soda(c: Cations) -> Columns:
    """Return what a melt should foretell of a plagioclase."""
    return [np.log((c["Ca"] + 0.02) / (c["Na"] + 0.02))]


def alkalis(x: Cations) -> Columns:
    """Return what a crystal should foretell of its melt."""
    return [x["Na"] + x["K"]]
