"""What each learned method sees of an analysis. Saved models depend on these definitions."""

import numpy as np

from lithoml.thermo import gaia
from lithoml.thermo.analyses import (
    Analyses,
    anhydrous,
    cation_fractions,
    positions,
    ratio,
    zeroed,
)
from lithoml.thermo.putirka import crystal_terms

FOREST_CPX = ("SiO2", "TiO2", "Al2O3", "Cr2O3", "FeOt", "MgO", "MnO", "CaO", "Na2O")
FOREST_LIQUID = ("SiO2", "TiO2", "Al2O3", "K2O", "FeOt", "MgO", "MnO", "CaO", "Na2O")
OFTEN_UNMEASURED = ("Cr2O3", "MnO")
WATER_EXPONENT = 0.73
"""Water lowers a liquidus by about its weight percent to this power."""
PRESSURE_EXPONENT = 0.7
"""The ensemble learns pressure to this power, which gives the crust its due beside the mantle."""
_UNKNOWN_WATER = 1.5  # mid-range, as wt% to WATER_EXPONENT


def forest_features(analyses: Analyses, with_liquid: bool) -> np.ndarray:
    """Return Jorgenson's oxides in wt%: the crystal as measured, the melt scaled to 100."""
    blocks = [np.nan_to_num(analyses.cpx[:, positions(FOREST_CPX)])]
    if with_liquid:
        blocks.append(anhydrous(analyses.liquid)[:, positions(FOREST_LIQUID)])
    return np.hstack(blocks)


def gaia_features(analyses: Analyses, with_liquid: bool) -> np.ndarray:
    """Return GAIA's eleven components, and eight cation fractions of the melt."""
    columns = list(gaia.components(gaia.sites(analyses.cpx)).values())
    if with_liquid:
        x = cation_fractions(analyses.liquid)
        columns += [x[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na", "K")]
    return np.column_stack(columns)


def ensemble_features(analyses: Analyses, with_liquid: bool) -> np.ndarray:
    """Return cations, components and ratios made from the oxides that everyone measures.

    Leaving out the others means that it cannot matter whether they were measured.
    """
    c = crystal_terms(zeroed(analyses.cpx, (*OFTEN_UNMEASURED, "K2O")))
    al, na, ti = c["Al"] + 0.005, c["Na"] + 0.003, c["Ti"] + 0.002  # about the detection limits
    columns = [
        *(c[name] for name in ("Si", "Al", "Fe", "Mg", "Ca", "Jd", "CaTs", "DiHd", "EnFs")),
        sum(c[element] for element in ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na")),
        *(c["Ca"] + c["Na"], c["Na"] / (c["Ca"] + 0.05), c["Na"] - c["Ti"]),
        *(np.sqrt(c["Ti"]), np.sqrt(c["Na"]), c["Al"] + c["Si"] - 2),
        *(ratio(c["Mg"], c["Mg"] + c["Fe"]), np.log(al / ti), np.log(na / ti)),
    ]
    if with_liquid:
        x = _major_fractions(analyses.liquid)
        exchange = (c["Fe"] + 0.002) / (c["Mg"] + 0.002) * (x["Mg"] + 0.001) / (x["Fe"] + 0.001)
        columns += [
            *melt_features(analyses.liquid).T,
            np.log(al / (x["Al"] + 0.002)),
            np.log(na / (x["Na"] + 0.003)),
            np.log(ti / (x["Ti"] + 0.001)),
            np.log((c["Ca"] + 0.002) / (x["Ca"] + 0.002)),
            np.log(exchange),
        ]
    return np.column_stack(columns)


def _major_fractions(liquid: np.ndarray) -> dict[str, np.ndarray]:
    return cation_fractions(zeroed(liquid, (*OFTEN_UNMEASURED, "NiO", "P2O5")))


def melt_features(liquid: np.ndarray) -> np.ndarray:
    """Return the ensemble's view of a melt."""
    x = _major_fractions(liquid)
    return np.column_stack(
        [
            *(x[element] for element in ("Si", "Al", "Fe", "Mg", "Ca", "Na")),
            *(np.sqrt(x["Ti"]), np.sqrt(x["K"]), np.log(x["Mg"] + 0.002)),
            ratio(x["Mg"], x["Mg"] + x["Fe"]),
        ]
    )


def with_water(features: np.ndarray, water: np.ndarray) -> np.ndarray:
    """Append the melt's water, and a column that says whether it is unknown."""
    unknown = np.isnan(water)
    scaled = np.where(unknown, _UNKNOWN_WATER, np.nan_to_num(water) ** WATER_EXPONENT)
    # Twice, so that trees draw it, and distances weigh it, more than any one oxide.
    return np.column_stack([features, scaled, scaled, unknown])


FEATURES = {"ensemble": ensemble_features, "forest": forest_features, "gaia": gaia_features}
