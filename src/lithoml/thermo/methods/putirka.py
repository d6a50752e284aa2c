"""The equations of Putirka (2008, 2016) and of Neave and Putirka (2017), in kelvin and kbar."""

import numpy as np

from lithoml.chemistry.minerals import Cations, cations, ratio, zeroed
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Values
from lithoml.thermo.methods.equations import Equation, Equations, Filters, alternate, ln
from lithoml.thermo.methods.mantle import enstatite_activity
from lithoml.thermo.phases.features import pyroxene_components
from lithoml.thermo.phases.records import MELT


def crystal_terms(cpx: np.ndarray) -> Cations:
    """Return cations per six oxygens, with the components AlVI, Jd, CaTs, DiHd and EnFs."""
    return pyroxene_components(cations(zeroed(cpx, ("NiO", "P2O5")), oxygens=6))


def melt_terms(liquid: np.ndarray) -> Cations:
    """Return anhydrous cation fractions, with the sums Fm (Fe + Mg) and Alk (Na + K)."""
    x = cations(zeroed(liquid, ("NiO",)))
    x["Fm"] = x["Fe"] + x["Mg"]
    x["Alk"] = x["Na"] + x["K"]
    return x


def equation_31(c: Cations, x: Cations, water: np.ndarray, kelvin: np.ndarray) -> np.ndarray:
    """Return pressure from jadeite in the crystal and its melt."""
    melt = -106 * x["Ca"] - 166 * x["Alk"] ** 2 - 50.2 * x["Si"] * x["Fm"] + 0.4 * water
    crystal = -3.2 * ln(c["DiHd"]) - 2.2 * ln(c["EnFs"]) + 0.86 * ln(c["Al"])
    return -40.73 + (358 + 21.7 * _jadeite(c, x)) * kelvin / 1e4 + melt + crystal


def equation_33(c: Cations, x: Cations, water: np.ndarray, kbar: np.ndarray) -> np.ndarray:
    """Return temperature from the exchange of jadeite and diopside with the melt."""
    ln_k = ln(c["Jd"] * x["Ca"] * x["Fm"]) - ln(c["DiHd"] * x["Na"] * x["Al"])
    melt = -14.9 * x["Ca"] * x["Si"] - 0.08 * ln(x["Ti"]) - 3.62 * x["Alk"]
    melt = melt - 1.1 * ratio(x["Mg"], x["Fm"]) + 0.07 * water
    return 1e4 / (7.53 - 0.14 * ln_k + melt - 0.18 * ln(c["EnFs"]) - 0.027 * kbar)


def equation_32a(c: Cations, kelvin: np.ndarray) -> np.ndarray:
    """Return pressure from the crystal alone."""
    crystal = -5.62 * c["Mg"] + 83.2 * c["Na"] + 2.52 * ln(c["AlVI"]) + 34.8 * c["EnFs"] ** 2
    diopside = 68.2 * c["DiHd"] - 51.1 * c["DiHd"] ** 2
    return 3205 + 0.384 * kelvin - 518 * ln(kelvin) + crystal + diopside


def equation_32d(c: Cations, kbar: np.ndarray) -> np.ndarray:
    """Return temperature from the crystal alone."""
    crystal = 36.6 * c["Ti"] + 10.9 * c["Fe"] - 0.95 * (c["Al"] + c["Cr"] - c["Na"] - c["K"])
    return (93100 + 544 * kbar) / (61.1 + crystal + 0.395 * ln(enstatite_activity(c)) ** 2)


def neave_barometer(c: Cations, x: Cations, kelvin: np.ndarray) -> np.ndarray:
    """Return Neave and Putirka's pressure, from jadeite in the crystal and its melt."""
    melt = 78.43463 * x["Al"] + 393.8126 * x["Alk"] ** 2
    return -26.2712 + 39.16138 * kelvin / 1e4 * _jadeite(c, x) - 4.21676 * ln(c["DiHd"]) + melt


def _jadeite(c: Cations, x: Cations) -> np.ndarray:
    return ln(c["Jd"]) - ln(x["Na"] * x["Al"] * x["Si"] ** 2)


def _pair(assemblage: Assemblage) -> tuple[Cations, Cations, np.ndarray]:
    """Return the crystal, the melt, and its water. Unknown water counts as none."""
    water = np.nan_to_num(assemblage.water)
    return crystal_terms(assemblage["cpx"]), melt_terms(assemblage[MELT]), water


def _alone(assemblage: Assemblage) -> tuple[Values, Filters]:
    c = crystal_terms(assemblage["cpx"])
    return alternate(lambda t: equation_32a(c, t), lambda p: equation_32d(c, p)), {}


def _with_melt(assemblage: Assemblage) -> tuple[Values, Filters]:
    pair = _pair(assemblage)
    return alternate(lambda t: equation_31(*pair, t), lambda p: equation_33(*pair, p)), {}


def _neave_putirka(assemblage: Assemblage) -> tuple[Values, Filters]:
    c, x, water = _pair(assemblage)
    found = alternate(lambda t: neave_barometer(c, x, t), lambda p: equation_33(c, x, water, p))
    return found, {"a jadeite component of 0.01 or more": c["Jd"] >= 0.01}


def _amphibole(assemblage: Assemblage) -> tuple[Values, Filters]:
    """Return the temperature of equation 5 of Putirka (2016), which is in °C."""
    c = cations(assemblage["amp"], oxygens=23)
    celsius = 1781 - 132.74 * c["Si"] + 116.6 * c["Ti"] - 69.41 * c["Fe"] + 101.62 * c["Na"]
    return {"T": celsius}, {"a calcic amphibole": c["Ca"] >= 1.5}


def predicted(c: Cations, x: Cations, kbar: np.ndarray, kelvin: np.ndarray) -> Cations:
    """Return the Kd(Fe-Mg) of Putirka (2008), and the DiHd and EnFs of Mollo et al. (2013)."""
    ln_al = ln(x["Al"])
    dihd = -2.18 - 3.16 * x["Ti"] - 0.365 * ln_al + 0.05 * ln(x["Mg"])
    dihd = dihd + (2107.4 - 3858.2 * c["EnFs"] ** 2 - 17.64 * kbar) / kelvin
    enfs = 0.018 - 9.61 * x["Ca"] + 7.46 * x["Mg"] * x["Si"] - 0.34 * ln_al - 3.78 * x["Alk"]
    enfs = enfs - (3737.3 * c["DiHd"] ** 2 + 46.8 * kbar) / kelvin
    return {"Kd": np.exp(-0.107 - 1719 / kelvin), "DiHd": np.exp(dihd), "EnFs": np.exp(enfs)}


PUTIRKA = Equations(
    name="putirka",
    words="the equations of Putirka (2008), solved in pairs: 32a with 32d for a clinopyroxene "
    "alone, and 31 with 33 with its melt; or equation 5 of Putirka (2016) for an amphibole",
    references=("putirka2008", "putirka2016"),
    by_mode={
        "cpx-liquid": Equation(_with_melt),
        "cpx": Equation(_alone),
        "amp": Equation(_amphibole, ranges={"T": (650, 1175)}),
    },
    uses_minor_oxides=True,
)
NEAVE_PUTIRKA = Equations(
    name="neave-putirka",
    words="the barometer of Neave and Putirka (2017), solved with equation 33 of Putirka (2008)",
    references=("neave2017", "putirka2008"),
    by_mode={"cpx-liquid": Equation(_neave_putirka, ranges={"P": (0, 20), "T": (950, 1400)})},
    uses_minor_oxides=True,
)
