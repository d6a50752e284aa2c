"""The amphibole barometers of Mutch et al. (2016) and of Ridolfi (2021)."""

import numpy as np

from lithoml.chemistry.minerals import Cations, cation_sum, cations, oxide, zeroed
from lithoml.chemistry.oxides import molar_mass
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Values
from lithoml.thermo.methods.equations import Equation, Equations, Filters, between
from lithoml.thermo.phases.formulae import charge, ferric_limits

_RIDOLFI_CATIONS = ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na", "K")
_RIDOLFI = """
    125.93321 -9.587571 -10.116156 -8.173455 -9.226076 -8.793391 -1.665861 2.483472 2.519185
    38.722545 -2.695663 -2.356470 -1.300640 -2.777977 -2.483848 -0.661387 -0.270530 0.111696
    24023.367 -1925.298 -1720.633 -1478.538 -1843.192 -1746.944 -158.279 -40.444 253.516
    26105.709 -1991.934 -3034.972 -1472.224 -2454.765 -2125.791 -830.645 2708.829 2204.105
    26.542632 -1.208517 -3.859309 -1.105361 -2.906779 -2.648257 0.513358 2.975197 1.814670
    8899.682 -691.423 -391.548 -666.149 -636.484 -584.021 -23.215 79.971 -104.134
"""
"""The constant and the coefficients of those cations: for ln a, ln b, c, d and ln e, which are the
five barometers of Ridolfi and Renzulli (2012) in MPa, and for their thermometer."""


def _formula(assemblage: Assemblage) -> Cations:
    return cations(zeroed(assemblage["amp"], ("NiO", "P2O5")), oxygens=23)


def _mutch(assemblage: Assemblage) -> tuple[Values, Filters]:
    """Return pressure from total Al, normalised as in the authors' spreadsheet."""
    c = _formula(assemblage)
    most, least = ferric_limits(c, manganese=c["Mn"], framework=13)
    aluminium = c["Al"] * (2 * most + least) / 3
    return {"P": 0.5 + 0.331 * aluminium + 0.995 * aluminium**2}, {}


def _ridolfi(assemblage: Assemblage) -> tuple[Values, Filters]:
    """Choose among five barometers, on 13 cations without Ca, Na and K."""
    c = _formula(assemblage)
    framework = cation_sum(c) - c["Ca"] - c["Na"] - c["K"]
    c = {element: 13 * amount / framework for element, amount in c.items()}
    terms = np.array([np.ones(len(assemblage)), *map(c.get, _RIDOLFI_CATIONS)])
    ln_a, ln_b, p_c, p_d, ln_e, thermal = np.loadtxt(_RIDOLFI.splitlines()) @ terms
    p_a, p_b, p_e = np.exp([ln_a, ln_b, ln_e])
    excess = (p_a - p_e) / p_a
    tests, pressures = zip(
        (p_b < 335, p_b),
        (p_b < 399, (p_b + p_c) / 2),
        ((p_c < 415) | (p_d < 470), p_c),
        (excess > 0.22, (p_c + p_d) / 2),
        (p_d - p_b > 350, p_e),
        (p_d - p_b > 210, p_d),
        (p_d - p_b < 75, p_c),
        (excess < -0.2, (p_b + p_c) / 2),
        (excess > 0.05, (p_c + p_d) / 2),
        strict=True,
    )
    mpa = np.select(tests, pressures, p_a)
    ferric = np.maximum(0, 46 - charge(c))
    formulae = oxide(assemblage["amp"], "SiO2") / molar_mass("SiO2") / c["Si"]  # moles in 100 g
    total = np.nansum(assemblage["amp"], axis=1) + formulae * (17 + 8 * ferric)
    filters = {
        "a calcic amphibole": between(c["Ca"], 1.5, 2.05) & (c["Ca"] + c["Na"] >= 1.99),
        "a formula whose charges balance": (charge(c) <= 46.5) & (ferric <= c["Fe"]),
        "Mg/(Mg + Fe2+) of 0.54 or more": c["Mg"] / (c["Mg"] + c["Fe"] - ferric) >= 0.54,
        "a total of 98.5 to 102 wt% with the water": between(total, 98.5, 102),
        "their barometers to agree": 200 * np.abs(p_a - mpa) / (p_a + mpa) <= 60,
    }
    return {"P": mpa / 100, "T": thermal + 78.993 * np.log(mpa)}, filters


MUTCH = Equations(
    name="mutch",
    words="the Al-in-hornblende barometer of Mutch et al. (2016)",
    references=("mutch2016",),
    by_mode={"amp": Equation(_mutch, ranges={"P": (0.8, 10), "T": (650, 800)})},
    by_name_only=True,
    caution="This barometer holds only for hornblende rims of a granite, beside quartz, two "
    "feldspars, biotite and oxides. No analysis shows that: check the rock.",
)
RIDOLFI = Equations(
    name="ridolfi",
    words="the amphibole thermobarometer of Ridolfi (2021), with its filters",
    references=("ridolfi2021", "ridolfi2012"),
    by_mode={"amp": Equation(_ridolfi, ranges={"P": (1.3, 22), "T": (800, 1130)})},
)
