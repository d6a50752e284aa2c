"""Is an analysis a good clinopyroxene? Rules of stoichiometry, with nothing learned."""

import numpy as np

from lithoml.thermo.analyses import (
    CPX_NEEDS,
    OXIDES,
    Analyses,
    anhydrous,
    cation_fractions,
    is_complete,
    per_six_oxygens,
    quadrilateral,
    ratio,
    zeroed,
)

SILICIC_MELT = 68.0
"""Anhydrous wt% SiO2 above which a melt counts as silicic."""


def refusals(cpx: np.ndarray, without: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    """Return, by flag code, the analyses that get no estimate. Each has one reason: the first."""
    total = np.nansum(cpx, axis=1)
    framework = total >= 90  # other minerals are named even when they lack an oxide of cpx
    complete = is_complete(cpx, set(CPX_NEEDS) - set(without))
    c, ions = cation_fractions(cpx, total=4), sum(per_six_oxygens(cpx).values())
    wo, _ = quadrilateral(cpx)
    mafic, potash = c["Fe"] + c["Mg"], np.nan_to_num(cpx[:, OXIDES.index("K2O")])
    pyroxene = (c["Si"] > 1.35) & (c["Si"] < 2.08) & (ions > 3.92) & (ions < 4.05 + c["Fe"] / 3)
    # A calcic amphibole has the Ca of a pyroxene in the miscibility gap, so the smallest sign of
    # water, potassium or a poor formula decides against pyroxene there.
    hydrous = (total < 98.3) | (potash > 0.25) | (np.abs(ions - 4.005) > 0.04)
    reasons = {
        "olivine": framework & (mafic > 2.4) & (np.abs(c["Si"] - 4 / 3) < 0.1),
        "feldspar": framework & (mafic < 0.12) & (c["Al"] > 0.7) & (c["Si"] > 1.5) & (ions < 3.85),
        "orthopyroxene": framework
        & pyroxene
        & (wo < 5)
        & (mafic > 1.5)
        & is_complete(cpx, ["CaO"]),
        "missing_oxide": ~complete,
        "bad_total": (total < 90) | (total > 107),
        "amphibole": (c["Ca"] > 0.36) & (c["Ca"] < 0.55) & (mafic > 0.85) & hydrous,
        "not_clinopyroxene": ~pyroxene
        | (c["Al"] - c["Na"] > 0.85)  # garnet, epidote
        | ((c["Al"] > 0.45) & (potash > 0.6))  # glass, mica
        | (c["Ca"] + c["Na"] < 0.09)
        | (c["Ca"] > 1.15),  # wollastonite, melilite
    }
    refused = np.zeros(len(cpx), dtype=bool)
    for code, mask in reasons.items():
        reasons[code] = mask & ~refused
        refused |= mask
    return reasons


def is_usable(cpx: np.ndarray, without: tuple[str, ...] = ()) -> np.ndarray:
    """Say which analyses can get an estimate."""
    return ~np.any(list(refusals(cpx, without).values()), axis=0)


def cautions(cpx: np.ndarray) -> dict[str, np.ndarray]:
    """Return, by flag code, the analyses whose estimate deserves a second look."""
    cations = per_six_oxygens(cpx)
    wo, _ = quadrilateral(cpx)
    return {
        "pigeonite": wo < 20,
        "marginal_total": np.abs(np.nansum(cpx, axis=1) - 100) > 2.5,
        "marginal_cations": np.abs(sum(cations.values()) - 4.015) > 0.05,
        "no_sodium": cpx[:, OXIDES.index("Na2O")] == 0,
    }


def silicic_melt(liquid: np.ndarray) -> np.ndarray:
    """Say which melts are silicic."""
    return anhydrous(liquid)[:, OXIDES.index("SiO2")] > SILICIC_MELT


def looks_silicic(analyses: Analyses, with_liquid: bool) -> np.ndarray:
    """Say which rows may come from a silicic magma, where few experiments guide any model.

    Without a melt the sign is a crystal that is both poor in aluminium and rich in iron.
    """
    if with_liquid:
        return silicic_melt(analyses.liquid)
    c = per_six_oxygens(zeroed(analyses.cpx, ("Cr2O3", "MnO")))
    magnesian = ratio(c["Mg"], c["Mg"] + c["Fe"])
    return ((c["Al"] < 0.06) & (magnesian < 0.75)) | ((c["Al"] < 0.11) & (magnesian < 0.58))
