"""The written rules that say which of SuperCon's values to distrust."""

import numpy as np
import pandas as pd

from lithoml.chemistry.charges import USUAL_CHARGES
from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import RARE_EARTHS
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.valences import share
from lithoml.datasets.known import plain_fractions
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.families import (
    is_cuprate,
    is_iron_based,
    is_polyhydride,
    is_valence_compound,
)

# The records at ambient pressure, with a little room.
_CEILING_K = {"cuprate": 140, "iron-based": 58, "other": 42}
_PLAIN_OXIDE_K, _DILUTE_ALLOY_K = 16, 15
_AMBIENT_ELEMENTS = (
    *("Be", "Al", "Ti", "V", "Zn", "Ga", "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Cd", "In", "Sn"),
    *("La", "Hf", "Ta", "W", "Re", "Os", "Ir", "Hg", "Tl", "Pb", "Th", "Pa", "U", "Am"),
)
_IN_PLAIN_CUPRATES = ("Cu", "O", "Ca", "Sr", "Ba", *sorted(RARE_EARTHS - {"Ce"}))
_IN_PARENT_ARSENIDES = ("Fe", "As", "O", "F", "Ca", "Sr", "Ba", *sorted(RARE_EARTHS - {"Sc"}))
_PARENT_CHARGES = USUAL_CHARGES + np.select(
    [np.isin(SYMBOLS, ("Fe", "Ce", "Eu")), np.isin(SYMBOLS, "As")], [-1, -8]
)
# Magnets, metals with a density wave, and insulators with open shells. Model-labelled.
_PARENTS = """
    CrAs MnP MnSe CeIn3 CeRhIn5 CePd2Si2 CeRh2Si2 CeCu2Ge2 CeAu2Si2 CeRhSi3 CeIrSi3 CeCoGe3
    CeIrGe3 CeRhGe3 Ce2RhIn8 CePt2In7 CeNiGe3 Ce2Ni3Ge5 CePd5Al2 UGe2 UIr BaFe2S3 BaFe2Se3 FeTe
    La3Ni2O7 La4Ni3O10 WTe2 ZrTe5 HfTe5 TiSe2 TiTe2 VSe2 Cd3As2 TaAs TaP NbAs2 LaBi YBi LaAgSb2
    CeTe3 TbTe3 GdTe3 DyTe3 NbSe3 GaTa4Se8 GaNb4Se8 GaNb4S8
    MoS2 MoSe2 WS2 WSe2 PdS2 PdSe2 PrBa2Cu3O7
"""
# Vacancies alone make SnTe and SrTiO3 superconduct below this, as these ions take up the charge.
_SELF_DOPED_K, _SELF_DOPING = 1.5, ("Ti", "In", "Tl", "Ge", "Sn", "Pb", "Bi")
_END_OF_DOME = 0.285  # holes for each copper
_LEAST_NEIGHBOURS, _LEAST_SERIES = 4, 8


def is_misreported(rows: Transitions) -> np.ndarray:
    """Which values cannot belong to the formula as it is written."""
    return _above_the_record(rows) | _mistyped_oxygen(rows) | _doping_left_out(rows)


def is_too_high_for_its_kind(rows: Transitions) -> np.ndarray:
    """Which are oxides of no high-Tc family, or nearly one metal, and yet have a high Tc.

    Most have lost an element or a decimal point, as Ba0.6K0.4O3 and Pr185Ce0.15CuO4 have.
    """
    x = rows.fractions
    layered = is_cuprate(x) & (share(x, "Ca", "Sr", "Ba", *RARE_EARTHS) > 0)
    plain_oxide = (share(x, "O") > 0.4) & ~layered & ~is_iron_based(x) & (share(x, "Bi", "Ni") == 0)
    dilute_alloy = (x.max(axis=1) > 0.85) & (share(x, "C") < 0.5)
    return plain_oxide & (rows.tc > _PLAIN_OXIDE_K) | dilute_alloy & (rows.tc > _DILUTE_ALLOY_K)


def is_nonstoichiometric(rows: Transitions) -> np.ndarray:
    """Which values rest on an oxygen deficit that the formula, as it is read, does not have.

    An undoped iron arsenide does not superconduct, nor La2CuO4 doped past the end of its dome.
    """
    has_unknown = np.array(["-" in text or "+" in text for text in rows.formulas], dtype=bool)
    return is_past_the_dome(rows.fractions) | (_is_parent_arsenide(rows.fractions) & has_unknown)


def is_past_the_dome(fractions: np.ndarray) -> np.ndarray:
    """Which rows are of the La2CuO4 kind, and doped so far that Tc has fallen to zero."""
    copper = np.maximum(share(fractions, "Cu"), 1e-9)
    one_layer = abs(share(fractions, "O") / copper - 4) < 0.1
    of_the_kind = (
        _is_plain_cuprate(fractions) & one_layer & (share(fractions, *RARE_EARTHS) > copper)
    )
    return of_the_kind & (-fractions @ USUAL_CHARGES / copper > _END_OF_DOME)


def needs_pressure(rows: Transitions) -> np.ndarray:
    """Which are elements that superconduct only under pressure, or hydrogen-rich hydrides."""
    element = (rows.fractions.max(axis=1) == 1) & (share(rows.fractions, *_AMBIENT_ELEMENTS) == 0)
    return element | (is_polyhydride(rows.fractions) & (rows.tc > 10))


def is_parent_compound(rows: Transitions) -> np.ndarray:
    """Which are magnets, semiconductors or the like until they are pressed, doped or gated."""
    listed = composition_keys(plain_fractions(_PARENTS.split()))
    self_doped = (rows.tc <= _SELF_DOPED_K) & (share(rows.fractions, *_SELF_DOPING) > 0)
    semiconductor = is_valence_compound(rows.fractions) & ~self_doped
    return _is_parent_arsenide(rows.fractions) | semiconductor | np.isin(rows.keys, listed)


def _is_parent_arsenide(fractions: np.ndarray) -> np.ndarray:
    """As BaFe2As2 and LaFeAsO. A second cation between the layers is a pressure of its own."""
    plain = share(fractions, *_IN_PARENT_ARSENIDES) > 1 - 1e-6
    undoped = np.abs(fractions @ _PARENT_CHARGES) < 1e-4
    one_cation = np.count_nonzero(fractions, axis=1) <= 3 + (share(fractions, "O", "F") > 0)
    return is_iron_based(fractions) & plain & undoped & one_cation


def is_lone_spike(rows: Transitions) -> np.ndarray:
    """Which compositions, measured once, have a Tc far above all their neighbours' in a series.

    A line compound among alloys may stand out in earnest, so the neighbours must be very close.
    """
    merged = rows.merged()
    once = np.unique(rows.keys, return_counts=True)[1] == 1
    roots, spike = np.sqrt(merged.fractions), np.zeros(len(merged), dtype=bool)
    for members in pd.Series(spike).groupby(chemical_systems(merged.fractions)).indices.values():
        if len(members) >= _LEAST_SERIES:
            distance = np.sqrt((2 - 2 * roots[members] @ roots[members].T).clip(0))
            nearest = np.argsort(distance, axis=1)[:, 1 : _LEAST_NEIGHBOURS + 1]
            close = np.take_along_axis(distance, nearest, axis=1)[:, -1] < 0.03
            highest = merged.tc[members][nearest].max(axis=1)
            spike[members] = close & (merged.tc[members] > 1.4 * highest + 3)
    return np.isin(rows.keys, merged.keys[spike & once])


def _above_the_record(rows: Transitions) -> np.ndarray:
    families = [is_cuprate(rows.fractions), is_iron_based(rows.fractions)]
    ceilings = [_CEILING_K["cuprate"], _CEILING_K["iron-based"]]
    return rows.tc > np.select(families, ceilings, _CEILING_K["other"])


def _mistyped_oxygen(rows: Transitions) -> np.ndarray:
    balanced, oxygen = rows.fractions @ USUAL_CHARGES.clip(0) / 2, share(rows.fractions, "O")
    unbalanced = (oxygen > 1.5 * balanced) | (oxygen < 0.6 * balanced)
    return (oxygen > 0.9) | (is_cuprate(rows.fractions) & unbalanced)


def _doping_left_out(rows: Transitions) -> np.ndarray:
    """Plain cuprates written as their insulating parent, as in La2CuO4+z or YBa2Cu3O6+z."""
    copper = share(rows.fractions, "Cu")
    holes = -rows.fractions @ USUAL_CHARGES / np.maximum(copper, 1e-9)
    without_chains = share(rows.fractions, "Ba") < 0.1  # YBa2Cu3O6.5 is doped by its chains.
    undoped = (holes < -0.2) | ((np.abs(holes) < 0.005) & without_chains)
    return _is_plain_cuprate(rows.fractions) & undoped


def _is_plain_cuprate(fractions: np.ndarray) -> np.ndarray:
    return is_cuprate(fractions) & (share(fractions, *_IN_PLAIN_CUPRATES) > 1 - 1e-6)
