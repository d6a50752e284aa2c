"""Putirka's (2008) clinopyroxene thermobarometers, and the compositions that a melt would grow.

Temperatures here are in kelvin and pressures in kbar. Where a logarithm has no value, as for a
crystal with no octahedral aluminium, the answer is NaN.
"""

from collections.abc import Callable

import numpy as np

from lithoml.chemistry.minerals import Cations, cations, zeroed
from lithoml.thermo.assemblage import KELVIN, MELT, Assemblage, Mode
from lithoml.thermo.methods.base import Fitted, Method, Pooled, only
from lithoml.thermo.phases.features import pyroxene_components


def _ln(x: np.ndarray) -> np.ndarray:
    return np.log(np.where(x > 0, x, np.nan))


def crystal_terms(cpx: np.ndarray) -> Cations:
    """Return cations per six oxygens, with the components AlVI, Jd, CaTs, DiHd and EnFs."""
    return pyroxene_components(cations(zeroed(cpx, ("NiO", "P2O5")), oxygens=6))


def melt_terms(liquid: np.ndarray) -> Cations:
    """Return anhydrous cation fractions, with the sums Fm (Fe + Mg) and Alk (Na + K)."""
    x = cations(zeroed(liquid, ("NiO",)))
    x["Fm"], x["Alk"] = x["Fe"] + x["Mg"], x["Na"] + x["K"]
    return x


def equation_31(c: Cations, x: Cations, water: np.ndarray, kelvin: np.ndarray) -> np.ndarray:
    """Return pressure from jadeite in the crystal and its melt."""
    ln_k = _ln(c["Jd"]) - _ln(x["Na"] * x["Al"] * x["Si"] ** 2)
    melt = -106 * x["Ca"] - 166 * x["Alk"] ** 2 - 50.2 * x["Si"] * x["Fm"] + 0.4 * water
    crystal = -3.2 * _ln(c["DiHd"]) - 2.2 * _ln(c["EnFs"]) + 0.86 * _ln(c["Al"])
    return -40.73 + (358 + 21.7 * ln_k) * kelvin / 1e4 + melt + crystal


def equation_33(c: Cations, x: Cations, water: np.ndarray, kbar: np.ndarray) -> np.ndarray:
    """Return temperature from the exchange of jadeite and diopside with the melt."""
    ln_k = _ln(c["Jd"] / _nonzero(c["DiHd"])) + _ln(x["Ca"] * x["Fm"] / _nonzero(x["Na"] * x["Al"]))
    melt = -14.9 * x["Ca"] * x["Si"] - 0.08 * _ln(x["Ti"]) - 3.62 * x["Alk"]
    melt = melt - 1.1 * x["Mg"] / _nonzero(x["Fm"]) + 0.07 * water
    return 1e4 / (7.53 - 0.14 * ln_k + melt - 0.18 * _ln(c["EnFs"]) - 0.027 * kbar)


def equation_32a(c: Cations, kelvin: np.ndarray) -> np.ndarray:
    """Return pressure from the crystal alone."""
    crystal = -5.62 * c["Mg"] + 83.2 * c["Na"] + 2.52 * _ln(c["AlVI"]) + 34.8 * c["EnFs"] ** 2
    diopside = 68.2 * c["DiHd"] - 51.1 * c["DiHd"] ** 2
    return 3205 + 0.384 * kelvin - 518 * _ln(kelvin) + crystal + diopside


def equation_32d(c: Cations, kbar: np.ndarray) -> np.ndarray:
    """Return temperature from the crystal alone."""
    trivalent, alkalis = c["Al"] + c["Cr"], c["Na"] + c["K"]
    enstatite = (1 - c["Ca"] - alkalis) * (1 - (trivalent + alkalis) / 2)
    crystal = 36.6 * c["Ti"] + 10.9 * c["Fe"] - 0.95 * (trivalent - alkalis)
    return (93100 + 544 * kbar) / (61.1 + crystal + 0.395 * _ln(enstatite) ** 2)


def _nonzero(x: np.ndarray) -> np.ndarray:
    return np.where(x > 0, x, np.nan)


def solve(assemblage: Assemblage, with_melt: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return kbar and °C from equations 31 and 33, or 32a and 32d. Unknown water counts as none."""
    c, rows = crystal_terms(assemblage["cpx"]), len(assemblage)
    if not with_melt:
        return _alternate(lambda t: equation_32a(c, t), lambda p: equation_32d(c, p), rows)
    x, water = melt_terms(assemblage[MELT]), np.nan_to_num(assemblage.water)
    return _alternate(
        lambda t: equation_31(c, x, water, t), lambda p: equation_33(c, x, water, p), rows
    )


def _alternate(
    barometer: Callable[[np.ndarray], np.ndarray],
    thermometer: Callable[[np.ndarray], np.ndarray],
    rows: int,
) -> tuple[np.ndarray, np.ndarray]:
    kelvin = np.full(rows, 1300.0)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        for _ in range(60):
            kbar, previous = barometer(kelvin), kelvin
            kelvin = thermometer(kbar)
        solved = (np.abs(kelvin - previous) < 0.05) & (kelvin > 700) & (kelvin < 2500)
    return np.where(solved, kbar, np.nan), np.where(solved, kelvin - KELVIN, np.nan)


def predicted(c: Cations, x: Cations, kbar: np.ndarray, kelvin: np.ndarray) -> Cations:
    """Return the Kd(Fe-Mg) of Putirka (2008), and the DiHd and EnFs of Mollo et al. (2013)."""
    ln_al = _ln(x["Al"])
    dihd = -2.18 - 3.16 * x["Ti"] - 0.365 * ln_al + 0.05 * _ln(x["Mg"])
    dihd = dihd + (2107.4 - 3858.2 * c["EnFs"] ** 2 - 17.64 * kbar) / kelvin
    enfs = 0.018 - 9.61 * x["Ca"] + 7.46 * x["Mg"] * x["Si"] - 0.34 * ln_al - 3.78 * x["Alk"]
    enfs = enfs - (3737.3 * c["DiHd"] ** 2 + 46.8 * kbar) / kelvin
    return {"Kd": np.exp(-0.107 - 1719 / kelvin), "DiHd": np.exp(dihd), "EnFs": np.exp(enfs)}


class Putirka(Method):
    """The equations as a method. Nothing of them is fitted but their intervals."""

    name = "putirka"
    words = (
        "the equations of Putirka (2008), solved in pairs: 32a with 32d for a crystal alone, "
        "31 with 33 for a crystal and its melt"
    )
    references = ("putirka2008",)

    def widths(self, mode: Mode, uses_water: bool) -> dict[str, int]:
        return {}

    def predict(self, fitted: Fitted, assemblage: Assemblage, mode: Mode) -> Pooled:
        kbar, celsius = solve(assemblage, mode.has_melt)
        value = only(P=kbar, T=celsius)
        return Pooled(value, np.zeros_like(value))
