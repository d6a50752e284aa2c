"""GAIA (Chicchi et al. 2023): its site allocation, components, quality checks and networks."""

import numpy as np

from lithoml.chemistry.minerals import Cations, cation_sum, cations, oxide, ratio, zeroed
from lithoml.chemistry.oxides import mass_factor
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Method
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.formulae import charge
from lithoml.thermo.phases.records import MELT
from lithoml.tool.base import Answers


def sites(cpx: np.ndarray) -> Cations:
    """Allocate four cations: `Al_T` is Al on the tetrahedral site, `Al_M` the rest, and so on.

    Fe3+ makes up the charge to 12. The T site takes Si, Al, Ti and Fe3+ in turn until it holds 2.
    """
    c = cations(zeroed(cpx, ("P2O5",)), total=4)
    del c["P"]
    ferrous = charge(c)
    c["Fe3"] = np.clip(12 - ferrous, 0, c["Fe"])
    c["Fe2"] = c.pop("Fe") - c["Fe3"]
    c["charge"] = ferrous + c["Fe3"]
    room = np.maximum(0, 2 - c["Si"])
    for element in ("Al", "Ti", "Fe3"):
        amount = c.pop(element)
        c[f"{element}_T"] = np.minimum(amount, room)
        c[f"{element}_M"] = amount - c[f"{element}_T"]
        room = room - c[f"{element}_T"]
    return c


def components(s: Cations) -> Cations:
    """Return the eleven components that the networks take, from `sites`."""
    out: Cations = {}
    ferric_share = ratio(s["Fe3_M"], s["Al_M"])
    tetrahedral = s["Al_T"] + s["Fe3_T"]
    out["CaTiAl2O6"] = np.minimum(s["Ti_M"], tetrahedral / 2)
    tetrahedral = tetrahedral - 2 * out["CaTiAl2O6"]
    out["CaTs"] = np.minimum(s["Al_M"], tetrahedral / (1 + ferric_share))
    out["Es"] = np.minimum(s["Fe3_M"], tetrahedral - out["CaTs"])
    out["CaCrTs"] = np.minimum(s["Cr"], tetrahedral - out["CaTs"] - out["Es"])
    calcium = np.maximum(0, s["Ca"] - sum(out.values()))
    out["NaCrSi2O6"] = np.minimum(s["Na"], s["Cr"] - out["CaCrTs"])
    sodium = s["Na"] - out["NaCrSi2O6"]
    out["Jd"] = np.minimum(s["Al_M"] - out["CaTs"], sodium / (1 + ferric_share))
    out["Ae"] = np.minimum(s["Fe3_M"] - out["Es"], sodium - out["Jd"])
    out["Di"] = np.minimum(s["Mg"], calcium * ratio(s["Mg"], s["Mg"] + s["Fe2"]))
    out["Hd"] = np.minimum(s["Fe2"], calcium - out["Di"])
    out["En"] = (s["Mg"] - out["Di"] + s["Ni"]) / 2
    out["Fs"] = (s["Fe2"] - out["Hd"] + s["Mn"]) / 2
    return out


def checks(cpx: np.ndarray) -> dict[str, np.ndarray]:
    """Say for each analysis whether it passes each of GAIA's checks."""
    s = sites(cpx)
    iron = s["Fe2"] + s["Fe3_M"] + s["Mn"]
    wo, fs = (100 * ratio(part, s["Ca"] + s["Mg"] + iron) for part in (s["Ca"], iron))
    on_t = s["Si"] + s["Al_T"] + s["Ti_T"] + s["Fe3_T"]
    ferric = ratio(s["Fe3_T"] + s["Fe3_M"], s["Fe3_T"] + s["Fe3_M"] + s["Fe2"])
    extra_oxygen = oxide(cpx, "FeOt") * ferric * (mass_factor("FeO", "Fe2O3") - 1)
    total = np.nansum(cpx, axis=1) + np.nan_to_num(extra_oxygen)  # with iron as FeO + Fe2O3

    def near(values: np.ndarray, ideal: float, tolerance: float) -> np.ndarray:
        return np.abs(values - ideal) <= tolerance + 1e-9

    return {
        "Wo": (wo > 20) & (wo < 55),
        "Fs": (fs > 5) & (fs < 50),
        "Na": 2 * s["Na"] < 1,
        "total": near(total, 100, 2.5),
        "components": near(cation_sum(components(s)), 1, 0.05),
        "Si": s["Si"] <= 2,
        "T_site": near(on_t, 2, 0.05),
        "M_site": near(4 - on_t, 2, 0.05),
        "charge": near(s["charge"], 12, 0.05),
    }


class Gaia(Method):
    """The mean of bootstrapped networks on the eleven components."""

    def inputs(self, assemblage: Assemblage, mode: Mode) -> np.ndarray:
        columns = list(components(sites(assemblage["cpx"])).values())
        if mode.has_melt:
            x = cations(assemblage[MELT])
            columns += [x[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na", "K")]
        return np.column_stack(columns)

    def working(self, assemblage: Assemblage) -> Answers:
        s = sites(assemblage["cpx"])
        passed = checks(assemblage["cpx"])
        allocation = {n if "_" in n else f"{n}_apfu": x for n, x in s.items() if n != "charge"}
        columns = allocation | components(s) | {f"check_{n}": x for n, x in passed.items()}
        return Answers(columns, {"gaia_check": ~np.all(list(passed.values()), axis=0)})


GAIA = Gaia(
    name="gaia",
    words="the mean of {gaia_members} bootstrapped neural networks on eleven pyroxene components, "
    "after Chicchi et al. (2023) but retrained over the whole range of pressure",
    references=("chicchi2023",),
    spread="sd",
    follows_paper=True,
    uses_minor_oxides=True,
)
