"""The totals of oxide analyses, and how low each kind of mineral may total."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import element_of
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.words.column_values import Floats, Mask
from lithoml.io.tables.words.species import ELEMENTS

LOWEST_TOTAL, HIGHEST_TOTAL = 95.0, 103.0
_LEAST_OXIDES = 6


@dataclass(frozen=True)
class Totals:
    """In wt%, row by row. `dry` leaves the volatiles out."""

    values: Floats
    dry: Floats
    lowest: Floats
    is_complete: Mask

    def outside(self, leeway: float = 0.0) -> Mask:
        # Analyses are often recast to 100 without their volatiles, which are still listed.
        is_high = np.minimum(self.dry, self.values) > HIGHEST_TOTAL + leeway
        return self.is_complete & (is_high | (self.values < self.lowest - leeway))


def detected(measured: Measured | None) -> Floats:
    assert measured is not None
    return np.where(measured.detected, measured.values, np.nan)


def totals_of(analysis: Analysis) -> Totals | None:
    """Add up a block's oxides, if it has enough of them to be a whole analysis."""
    given = {column.analyte or "" for column in analysis.columns} - ELEMENTS
    if len({element_of(name) for name in given}) < _LEAST_OXIDES or "SiO2" not in given:
        return None
    volatiles = given & {"LOI", "H2O", "H2O+", "CO2"}
    by_element = {element_of(name): name for name in sorted(given - volatiles - {"H2O-", "CO"})}
    names = {**by_element, "Fe": "FeOt"} if "Fe" in by_element else by_element
    oxides = {name: detected(analysis.get(name)) for name in (*names.values(), *volatiles)}
    absent = np.full(len(oxides["SiO2"]), np.nan)
    water = np.fmax(oxides.get("H2O", absent), oxides.get("H2O+", absent))
    loi = oxides.get("LOI", absent)
    lost = np.where(np.isnan(loi), np.nansum([water, oxides.get("CO2", absent)], axis=0), loi)
    solids = np.array([oxides[name] for name in names.values()])
    dry = np.nansum(solids, axis=0)
    main = solids[pd.DataFrame(solids).median(axis=1).to_numpy() > 3]
    is_complete = ((solids > 0).sum(axis=0) >= _LEAST_OXIDES) & ~np.isnan(main).any(axis=0)
    # An acid digestion gives no silica; an oxide or a carbonate has next to none to give.
    silica = oxides["SiO2"]
    is_complete &= (silica > 0) | (np.isnan(silica) & (pd.Series(silica).median() <= 3))
    lowest = _lowest_total({name: np.nan_to_num(values) for name, values in oxides.items()})
    return Totals(
        dry + lost, dry, np.where(lost > 0.5, np.maximum(lowest, 90), lowest), is_complete
    )


def _lowest_total(oxides: dict[str, Floats]) -> Floats:
    """A probe sees no water, carbon or boron, nor the extra oxygen of ferric iron."""
    none = np.zeros_like(oxides["SiO2"])
    si, al, fe, mg, ca, na, k = (
        oxides.get(name, none) for name in ("SiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O", "K2O")
    )
    kinds = {
        42.0: (si < 10) & (al < 3) & (fe < 65) & (ca + mg + fe > 38),  # carbonates
        82.0: (si > 20) & (si < 46) & (ca + k < 3) & (fe + mg + al > 35),  # chlorite, serpentine
        86.0: si < 10,  # oxides
        90.0: (si < 55) & (k + na > 6) & (ca < 2) & (fe + mg + al > 30),  # micas
        93.0: (si < 59) & (fe + mg > 18) & (ca + na > 7) & (ca < 14),  # amphiboles
    }
    return np.select(list(kinds.values()), list(kinds), LOWEST_TOTAL)
