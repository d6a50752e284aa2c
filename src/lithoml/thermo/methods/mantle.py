"""Thermobarometers for peridotites: Nimis and Taylor (2000), and Brey and Köhler (1990)."""

from collections.abc import Callable

import numpy as np

from lithoml.chemistry.minerals import Cations, cation_sum, cations, oxide
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Values
from lithoml.thermo.methods.equations import Equation, Equations, Filters, alternate, between, ln
from lithoml.thermo.phases.records import totals_within
from lithoml.thermo.targets import KELVIN

SPINEL_KBAR = 15.0
"""The pressure that is customarily assumed for a spinel peridotite, which has no barometer."""
_CELSIUS = (900, 1400)
Solver = Callable[[np.ndarray], np.ndarray]


def _share(c: Cations, element: str, other: str) -> np.ndarray:
    return c[element] / (c[element] + c[other])


def enstatite_activity(c: Cations) -> np.ndarray:
    """Return the activity of enstatite in a clinopyroxene."""
    alkalis = c["Na"] + c["K"]
    return (1 - c["Ca"] - alkalis) * (1 - (c["Al"] + c["Cr"] + alkalis) / 2)


def _chromian_activity(c: Cations) -> np.ndarray:
    return c["Cr"] - 0.81 * _share(c, "Cr", "Al") * (c["Na"] + c["K"])


def chromium_barometer(c: Cations, kelvin: np.ndarray) -> np.ndarray:
    """Return Nimis and Taylor's pressure, from Cr in a clinopyroxene beside garnet."""
    exchange = 15.483 * ln(_share(c, "Cr", "Al") / kelvin)
    return -kelvin / 126.9 * ln(_chromian_activity(c)) + exchange + kelvin / 71.38 + 107.8


def enstatite_thermometer(c: Cations, kbar: np.ndarray) -> np.ndarray:
    """Return Nimis and Taylor's temperature, from a clinopyroxene beside orthopyroxene."""
    minor = 15.35 * c["Ti"] + 4.5 * c["Fe"] - 1.55 * (c["Al"] + c["Cr"] - c["Na"] - c["K"])
    return (23166 + 39.28 * kbar) / (13.25 + minor + ln(enstatite_activity(c)) ** 2)


def _nimis_taylor(assemblage: Assemblage) -> tuple[Values, Filters]:
    """The filters are the authors', and those that Ziberna et al. (2016) gather."""
    cpx = assemblage["cpx"]
    c = cations(cpx, 6)
    found = alternate(lambda t: chromium_barometer(c, t), lambda p: enstatite_thermometer(c, p))
    alumina, chromia, magnesia = (oxide(cpx, name) for name in ("Al2O3", "Cr2O3", "MgO"))
    activity = _chromian_activity(c)
    chromian = _share(c, "Cr", "Al")
    return found, {
        "Cr2O3 of 0.5 to 5 wt%": between(chromia, 0.5, 5),
        "the Al2O3 of a garnet peridotite; for a spinel peridotite, use brey-kohler": between(
            alumina, np.maximum(0.7, 12.175 - 0.6375 * magnesia), np.where(chromia < 2.25, 4, 5)
        ),
        "a total of 98 to 102 wt%": totals_within(cpx, (98, 102)),
        "3.98 to 4.02 cations": between(cation_sum(c), 3.98, 4.02),
        "Cr/(Cr + Al) of 0.10 to 0.65": between(chromian, 0.1, 0.65),
        "more of the Cr-Tschermak component": activity >= np.maximum(0.003, 0.011 * chromian),
        "Ca/(Ca + Mg) of 0.5 or less": _share(c, "Ca", "Mg") <= 0.5,
        "700 °C or more": ~(found["T"] < 700),
    }


def two_pyroxene_thermometer(assemblage: Assemblage) -> Solver:
    """Return Brey and Köhler's temperature as a function of pressure."""
    cpx = cations(assemblage["cpx"], 6)
    opx = cations(assemblage["opx"], 6)
    solvus = (1 - cpx["Ca"] / (1 - cpx["Na"])) / (1 - opx["Ca"] / (1 - opx["Na"]))
    divisor = 13.38 + ln(solvus) ** 2 + 11.59 * _share(opx, "Fe", "Mg")
    return lambda kbar: (23664 + (24.9 + 126.3 * _share(cpx, "Fe", "Mg")) * kbar) / divisor


def garnet_barometer(assemblage: Assemblage) -> Solver:
    """Return Brey and Köhler's pressure, from Al in orthopyroxene, as a function of temperature."""
    c = cations(assemblage["opx"], 6)
    garnet = cations(assemblage["gt"], 12)
    m1 = 1 - (c["Al"] + c["Cr"] + c["Na"]) / 2  # Mg and Fe on that site
    m2 = 1 - c["Ca"] - c["Na"] - c["Mn"]
    mixing = m1**2 * _share(c, "Fe", "Mg") * _share(c, "Mg", "Fe")
    tschermak = (c["Al"] - np.abs(c["Na"] - c["Cr"] - 2 * c["Ti"])) / 2
    divalent = garnet["Ca"] + garnet["Mg"] + garnet["Fe"] + garnet["Mn"]
    ca = garnet["Ca"] / divalent
    fe = garnet["Fe"] / divalent
    cr = _share(garnet, "Cr", "Al")
    ln_k = ln((1 - ca) ** 3 * (1 - cr) ** 2 / (m1 * m2**2 * tschermak))

    def kbar(t: np.ndarray) -> np.ndarray:
        c1 = -8.3143 * t * ln_k - 5510 + 88.91 * t - 19 * t**1.2 + mixing * (80942 - 46.7 * t)
        c1 = c1 + 247374 * ca**2 - 53379 * fe * ca
        c1 = c1 - ca * cr * (1164000 - 420.4 * t) - fe * cr * (565 * t - 1250000)
        c2 = -0.832 - 8.78e-5 * (t - 298) + 9.915 * ca**2 - 13.45 * ca * cr + 10.5 * fe * cr
        return (-c2 - np.sqrt(c2**2 + 4 * 0.00166 * c1 / 1000)) / (2 * 0.00166)

    return kbar


def _with_garnet(assemblage: Assemblage) -> tuple[Values, Filters]:
    return alternate(garnet_barometer(assemblage), two_pyroxene_thermometer(assemblage)), {}


def _without_garnet(assemblage: Assemblage) -> tuple[Values, Filters]:
    return {"T": two_pyroxene_thermometer(assemblage)(np.array(SPINEL_KBAR)) - KELVIN}, {}


NIMIS_TAYLOR = Equations(
    name="nimis-taylor",
    words="the clinopyroxene thermobarometer of Nimis and Taylor (2000), with the filters of "
    "Ziberna et al. (2016)",
    references=("nimis2000", "ziberna2016"),
    by_mode={"cpx": Equation(_nimis_taylor, {"P": (20, 60), "T": _CELSIUS}, {"P": 2.3, "T": 30})},
    for_mantle=True,
    caution="The pressure holds only if the rock had garnet, and the temperature only if it had "
    "orthopyroxene. Check the rock.",
)
BREY_KOHLER = Equations(
    name="brey-kohler",
    words="the two-pyroxene thermometer of Brey and Köhler (1990), solved with their "
    f"garnet-orthopyroxene barometer or, without garnet, at {SPINEL_KBAR:g} kbar",
    references=("brey1990",),
    by_mode={
        "cpx-opx-gt": Equation(_with_garnet, {"P": (28, 60), "T": _CELSIUS}, {"P": 2.2, "T": 15}),
        "cpx-opx": Equation(_without_garnet, {"T": _CELSIUS}, {"T": 15}),
    },
    for_mantle=True,
    caution=f"A row without garnet is taken to be from {SPINEL_KBAR:g} kbar. If the rock has "
    "garnet, add it as SiO2_Gt and so on.",
)
