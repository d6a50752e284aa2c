"""What the ensemble sees of each phase and pair. Saved models depend on these definitions.

Only proportions are used, so it cannot matter whether an analysis was normalised. The `features`
come from the oxides that everyone measures; the model fills any gap in the `minor_features`.
"""

import numpy as np

from lithoml.chemistry.minerals import PROBE_OXIDES, Cations, cations, positions, ratio, zeroed
from lithoml.thermo.assemblage import MELT, PHASES, Assemblage, Mode

OFTEN_UNMEASURED = ("Cr2O3", "MnO")
_OXYGENS = {"cpx": 6, "opx": 6, "amp": 23, "plag": 8, "ol": 4, MELT: None}

MINOR_OXIDES = {"amp": ("K2O", "MnO"), "opx": ("MnO", "Cr2O3"), "ol": ("CaO", "MnO")}
"""The further oxides that lower a mineral's error, where they were measured. Plagioclase's iron
would too, but as a mark of how a run was made: it would make natural crystals read too hot."""

Columns = list[np.ndarray]


def needed_cations(analyses: np.ndarray, tag: str) -> Cations:
    """Return a mineral's formula, or a melt's cation fractions, from the oxides that it needs."""
    return cations(zeroed(analyses, set(PROBE_OXIDES) - set(PHASES[tag].needs)), _OXYGENS[tag])


def pyroxene_components(c: Cations) -> Cations:
    """Return cations per six oxygens with Putirka's (2008) AlVI, Jd, CaTs, DiHd and EnFs added."""
    c, tetrahedral = dict(c), 2 - c["Si"]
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


def _clinopyroxene(c: Cations) -> Columns:
    c = pyroxene_components(c)
    return [
        *(c[name] for name in ("Si", "Al", "Fe", "Mg", "Ca", "Jd", "CaTs", "DiHd", "EnFs")),
        np.sum([c[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na")], axis=0),
        *(c["Ca"] + c["Na"], c["Na"] / (c["Ca"] + 0.05), c["Na"] - c["Ti"]),
        *(np.sqrt(c["Ti"]), np.sqrt(c["Na"]), c["Al"] + c["Si"] - 2),
        *(_magnesian(c), _ln(c, "Al") - _ln(c, "Ti"), _ln(c, "Na") - _ln(c, "Ti")),
    ]


def _orthopyroxene(c: Cations) -> Columns:
    return [
        *(c["Si"], c["Al"], c["Fe"], c["Mg"], c["Ca"], np.sqrt(c["Ti"]), c["Al"] + c["Si"] - 2),
        *(_magnesian(c), _ln(c, "Ca"), _ln(c, "Al"), _ln(c, "Al") - _ln(c, "Ti")),
    ]


def _amphibole(c: Cations) -> Columns:
    framework = c["Si"] + c["Ti"] + c["Al"] + c["Fe"] + c["Mg"]
    return [
        *(c[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na")),
        *(c["Al"] + c["Si"] - 8, framework, framework + c["Ca"] + c["Na"], _magnesian(c)),
        *(np.log((c["Al"] + 0.02) / (c["Ti"] + 0.02)), c["Na"] / (c["Ca"] + c["Na"] + 0.05)),
    ]


def _plagioclase(c: Cations) -> Columns:
    return [ratio(c["Ca"], c["Ca"] + c["Na"]), np.log((c["Ca"] + 0.02) / (c["Na"] + 0.02))]


def _olivine(c: Cations) -> Columns:
    return [_magnesian(c)]


def _melt(x: Cations) -> Columns:
    alkalis = x["Na"] + x["K"]
    return [
        *(x[element] for element in ("Si", "Al", "Fe", "Mg", "Ca", "Na")),
        *(np.sqrt(x["Ti"]), np.sqrt(x["K"]), np.log(x["Mg"] + 0.002), _magnesian(x)),
        *(np.log(x["Ca"] + 0.005), np.log(x["Fe"] + 0.005), alkalis),
        x["Al"] - alkalis - 2 * x["Ca"],
    ]


def _partition(c: Cations, x: Cations, elements: str) -> Columns:
    return [_ln(c, element) - _ln_melt(x, element) for element in elements.split()]


def _with_melt(tag: str, c: Cations, x: Cations) -> Columns:
    """Return the partition and exchange terms on which the classical equations rest."""
    ln_si, ln_al = np.log(x["Si"] + 0.01), _ln_melt(x, "Al")
    if tag == "plag":
        an = ratio(c["Ca"], c["Ca"] + c["Na"])
        anorthite = np.log(an + 0.02) - _ln_melt(x, "Ca") - 2 * ln_al - 2 * ln_si
        albite = np.log(1.02 - an) - _ln_melt(x, "Na") - ln_al - 3 * ln_si
        return [anorthite, albite, albite - anorthite]
    iron, magnesium = _partition(c, x, "Fe Mg")
    if tag == "ol":
        return [iron, magnesium, iron - magnesium]
    if tag == "opx":
        return [*_partition(c, x, "Al Ti Ca"), magnesium, iron - magnesium]
    return [*_partition(c, x, "Al Na Ti Ca"), iron - magnesium]


def _two_pyroxenes(cpx: Cations, opx: Cations) -> Columns:
    def enstatite(c: Cations) -> np.ndarray:
        return np.log(np.maximum(1 - c["Ca"] - c["Na"], 0.02))

    exchange = _ln(cpx, "Fe") - _ln(cpx, "Mg") - _ln(opx, "Fe") + _ln(opx, "Mg")
    return [enstatite(cpx) - enstatite(opx), exchange, _ln(cpx, "Al") - _ln(opx, "Al")]


_OF_PHASE = {
    "cpx": _clinopyroxene,
    "opx": _orthopyroxene,
    "amp": _amphibole,
    "plag": _plagioclase,
    "ol": _olivine,
    MELT: _melt,
}


def phase_features(analyses: np.ndarray, tag: str) -> np.ndarray:
    """Return the inputs that come from one phase alone."""
    return np.column_stack(_OF_PHASE[tag](needed_cations(analyses, tag)))


def features(assemblage: Assemblage, mode: Mode) -> np.ndarray:
    """Return the ensemble's inputs in a mode."""
    each = [needed_cations(assemblage[tag], tag) for tag in mode.phases]
    columns = [x for tag, c in zip(mode.phases, each, strict=True) for x in _OF_PHASE[tag](c)]
    if mode.is_pair:
        columns += _with_melt(mode.phases[0], *each) if mode.has_melt else _two_pyroxenes(*each)
    return np.column_stack(columns)


def minor_features(assemblage: Assemblage, mode: Mode) -> np.ndarray:
    """Return the root of each minor oxide over SiO2; NaN where it is zero or not measured."""
    blocks = [np.empty((len(assemblage), 0))]
    for tag in mode.phases:
        shares = ratio(
            assemblage[tag][:, positions(MINOR_OXIDES.get(tag, ()))], assemblage[tag][:, :1]
        )
        blocks.append(np.sqrt(np.where(shares > 0, shares, np.nan)))
    return np.hstack(blocks)
