"""The public data sets, and the written rules that clean them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.charges import usual_charge
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import RARE_EARTHS
from lithoml.datasets.download import fetch_dataset
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.families import is_cuprate, is_iron_based, is_polyhydride, share

SUPERCON_SETS = ("supercon_stanev", "supercon_mdr")
TRAINING_SETS = (*SUPERCON_SETS, "cod_formulas", "band_gaps")

UNRELIABLE_READINGS = frozenset(
    ("oxygen_count_missing", "rare_earth_assumed", "range_midpoint", "valence_assumed")
)
# The records at ambient pressure, with a little room.
_CEILING_K = {"cuprate": 140, "iron-based": 58, "other": 42}
_AMBIENT_ELEMENTS = (
    *("Be", "Al", "Ti", "V", "Zn", "Ga", "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Cd", "In", "Sn"),
    *("La", "Hf", "Ta", "W", "Re", "Os", "Ir", "Hg", "Tl", "Pb", "Th", "Pa", "U", "Am"),
)
_IN_PLAIN_CUPRATES = ("Cu", "O", "Ca", "Sr", "Ba", *sorted(RARE_EARTHS - {"Ce"}))
_CHARGES = np.array([usual_charge(symbol) for symbol in SYMBOLS])
_ONE_ORGANIC_IN = 40
# Pereti et al. left these six out of Hosono's list.
_NOT_AMONG_THE_207 = (
    *("LaIrPn", "1T-TaS2", "CuNCN"),
    *("MgMg0.75Al0.25Si", "Ca10Ir4As8Fe2As25", "PCa10Ir4As8Fe10As10"),
)


def _above_the_record(rows: Compounds) -> np.ndarray:
    families = [is_cuprate(rows.fractions), is_iron_based(rows.fractions)]
    ceilings = [_CEILING_K["cuprate"], _CEILING_K["iron-based"]]
    return rows.tc > np.select(families, ceilings, _CEILING_K["other"])


def _mistyped_oxygen(rows: Compounds) -> np.ndarray:
    balanced, oxygen = rows.fractions @ _CHARGES.clip(0) / 2, share(rows.fractions, "O")
    unbalanced = (oxygen > 1.5 * balanced) | (oxygen < 0.6 * balanced)
    return (oxygen > 0.9) | (is_cuprate(rows.fractions) & unbalanced)


def _needs_pressure(rows: Compounds) -> np.ndarray:
    element = (rows.fractions.max(axis=1) == 1) & (share(rows.fractions, *_AMBIENT_ELEMENTS) == 0)
    return element | (is_polyhydride(rows.fractions) & (rows.tc > 10))


def _doping_left_out(rows: Compounds) -> np.ndarray:
    """Plain cuprates written as their insulating parent, as in La2CuO4+z or YBa2Cu3O6+z."""
    copper = share(rows.fractions, "Cu")
    plain = (copper > 0) & (share(rows.fractions, *_IN_PLAIN_CUPRATES) > 1 - 1e-6)
    holes = -rows.fractions @ _CHARGES / np.maximum(copper, 1e-9)
    without_chains = share(rows.fractions, "Ba") < 0.1  # YBa2Cu3O6.5 is doped by its chains.
    undoped = (holes < -0.2) | ((np.abs(holes) < 0.005) & without_chains)
    return plain & is_cuprate(rows.fractions) & undoped


CLEANING_RULES: tuple[Callable[[Compounds], np.ndarray], ...] = (
    _above_the_record,
    _mistyped_oxygen,
    _needs_pressure,
    _doping_left_out,
)


def cleaned(rows: Compounds) -> Compounds:
    """The measurements of superconductors that break none of `CLEANING_RULES`."""
    rows = rows.superconductors()
    return rows[~np.any([rule(rows) for rule in CLEANING_RULES], axis=0)]


def _read(path: Path, separator: str = ",", skip: int = 0) -> pd.DataFrame:
    table = pd.read_csv(path, sep=separator, skiprows=skip, keep_default_na=False)
    return table.rename(columns=str.strip)


def _mdr() -> pd.DataFrame:
    return _read(fetch_dataset("supercon_mdr"), "\t", skip=2)


def stanev_benchmark() -> Compounds:
    """Stanev's superconductors merged by composition and not cleaned, as others score on them."""
    table = _read(fetch_dataset("supercon_stanev"))
    return Compounds.parse(table["name"], table["Tc"]).superconductors().merged()


def supercon_measurements() -> Compounds:
    """Every measurement of both SuperCon files that passes the cleaning rules."""
    stanev, mdr = _read(fetch_dataset("supercon_stanev")), _mdr()
    formulas, tc = [*stanev["name"], *mdr["element"]], [*stanev["Tc"], *mdr["tc"]]
    return cleaned(Compounds.parse(formulas, tc, UNRELIABLE_READINGS))


def split_by_year(year: int) -> tuple[Compounds, Compounds]:
    """MDR's cleaned superconductors from before `year`, and those first reported since."""
    table = _mdr()
    years = table["journal"].str.extract(r"\((19\d\d|20[012]\d)\)")[0].astype(float)
    early, late = (
        cleaned(Compounds.parse(part["element"], part["tc"], UNRELIABLE_READINGS)).merged()
        for part in (table[years < year], table[years >= year])
    )
    return early, late.without(early)


def presumed_negatives() -> Compounds:
    """Crystals of the COD, and compounds with a band gap, all taken not to superconduct.

    Most organic crystals are left out, since they are easy and would swamp the rest. Some stay,
    or the only organics that the model saw would be superconductors.
    """
    cod = _read(fetch_dataset("cod_formulas"))["matter"]
    organic = cod.str.contains("C(?![a-z])") & cod.str.contains("[HD](?![a-z])")
    gaps = _read(fetch_dataset("band_gaps"))
    formulas = [
        *cod[~organic],
        *cod[organic].iloc[::_ONE_ORGANIC_IN],
        *gaps.loc[gaps["output"] == 1, "composition"],
    ]
    return Compounds.parse(formulas, np.zeros(len(formulas)))


def without_a_transition() -> Compounds:
    """SuperCon's entries with no Tc, presumed not to superconduct.

    Some surely do. But they are the only near relatives of superconductors among the negatives,
    and without them every parent compound and both ends of every doping dome score high.
    """
    table = _read(fetch_dataset("supercon_stanev")).query("Tc == 0")
    unsure = UNRELIABLE_READINGS | {"oxygen_estimated", "variable_assumed"}
    return Compounds.parse(table["name"], table["Tc"], unsure)


def public_compounds() -> Compounds:
    """What the shipped model trains on. A presumed negative with a Tc anywhere is a positive."""
    return (supercon_measurements() + presumed_negatives() + without_a_transition()).merged()


def hosono() -> Compounds:
    """The 207 candidates that Hosono's group made and measured, as Pereti et al. scored them."""
    table = _read(fetch_dataset("hosono"))
    table = table[~table["matter"].str.strip().isin(_NOT_AMONG_THE_207)]
    return Compounds.parse(table["matter"], table["Tc"])
