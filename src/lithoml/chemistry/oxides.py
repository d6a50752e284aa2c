"""Oxides and elements as analysts report them: molar masses, units and total iron."""

import re
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoml.chemistry.elements import atomic_weight

MAJOR_OXIDES = ("SiO2", "TiO2", "Al2O3", "FeOt", "MnO", "MgO", "CaO", "Na2O", "K2O", "P2O5")
"""The ten oxides of a rock analysis, in their customary order."""

TOTAL_IRON = ("FeOt", "Fe2O3t")
"""All the iron of an analysis, expressed as FeO or as Fe2O3."""

_MINOR_OXIDES = """
    FeO Fe2O3 Fe2O3t Fe3O4 Cr2O3 NiO CoO Co3O4 CuO Cu2O ZnO BaO SrO PbO CdO BeO Li2O Rb2O Cs2O
    Ag2O Tl2O B2O3 Sc2O3 V2O3 V2O5 VO2 Ti2O3 Mn2O3 Mn3O4 MnO2 Ga2O3 GeO2 As2O3 As2O5 SeO2 ZrO2
    HfO2 Nb2O5 Ta2O5 MoO3 WO3 RuO2 Ru2O3 In2O3 SnO SnO2 Sb2O3 Sb2O5 TeO2 Bi2O3 ThO2 UO2 UO3 U3O8
    Y2O3 La2O3 Ce2O3 CeO2 Pr2O3 Pr6O11 Nd2O3 Sm2O3 EuO Eu2O3 Gd2O3 Tb2O3 Tb4O7 Dy2O3 Ho2O3 Er2O3
    Tm2O3 Yb2O3 Lu2O3 SO2 SO3 SO4 CO CO2 H2O
"""
OXIDES = (*MAJOR_OXIDES, *_MINOR_OXIDES.split())

PPM_PER_UNIT = {"wt%": 1e4, "g/kg": 1e3, "ppm": 1.0, "ppb": 1e-3, "ppt": 1e-6}

_OXIDE = re.compile(r"([A-Z][a-z]?)(\d*)O(\d*)t?")


@cache
def stoichiometry(species: str) -> tuple[str, int, int]:
    """Return the element of an oxide or element, its atoms and its oxygens per formula.

    >>> stoichiometry("Al2O3"), stoichiometry("Sr")
    (('Al', 2, 3), ('Sr', 1, 0))
    """
    if match := _OXIDE.fullmatch(species):
        return match[1], int(match[2] or 1), int(match[3] or 1)
    return species, 1, 0


def element_of(species: str) -> str:
    """Return the element that an oxide carries; any other name is returned as it is."""
    return stoichiometry(species)[0]


def molar_mass(species: str) -> float:
    """Return the mass of one mole of an oxide or element, in grams."""
    element, atoms, oxygens = stoichiometry(species)
    return atoms * atomic_weight(element) + oxygens * atomic_weight("O")


def mass_factor(source: str, target: str) -> float:
    """Return the mass of `target` that holds as much of the element as unit mass of `source`.

    >>> round(mass_factor("Fe2O3", "FeO"), 4)
    0.8998
    """
    if source == target:
        return 1.0
    element, source_atoms, _ = stoichiometry(source)
    other, target_atoms, _ = stoichiometry(target)
    if element != other:
        raise ValueError(f"{source} cannot be expressed as {target}")
    return (source_atoms / molar_mass(source)) / (target_atoms / molar_mass(target))


def unit_factor(source: str, target: str) -> float:
    """Return what a concentration in `source` units is multiplied by to give `target` units."""
    return PPM_PER_UNIT[source] / PPM_PER_UNIT[target]


def usual_unit(species: str) -> str:
    """Return "ppm" for an element, and "wt%" for an oxide, loss on ignition or bound water."""
    return "ppm" if re.fullmatch("[A-Z][a-z]?", species) else "wt%"


def total_iron(feo: ArrayLike, fe2o3: ArrayLike) -> NDArray[np.float64]:
    """Return FeOt = FeO + 0.8998 Fe2O3. One NaN counts as none of that oxide; two give NaN."""
    ferrous = np.asarray(feo, dtype=float)
    ferric = np.asarray(fe2o3, dtype=float) * mass_factor("Fe2O3", "FeO")
    total = np.nan_to_num(ferrous) + np.nan_to_num(ferric)
    return np.where(np.isnan(ferrous) & np.isnan(ferric), np.nan, total)
