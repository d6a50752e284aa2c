"""The public data sets, as the models learn from them and are scored on them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.datasets.known import read_public, with_few_organics
from lithoml.supercon.cleaning import (
    is_lone_spike,
    is_misreported,
    is_nonstoichiometric,
    is_parent_compound,
    is_too_high_for_its_kind,
    needs_pressure,
)
from lithoml.supercon.compounds import Transitions

SUPERCON_SETS = ("supercon_stanev", "supercon_mdr")
TRAINING_SETS = (*SUPERCON_SETS, "cod_formulas", "band_gaps")

UNRELIABLE_READINGS = frozenset(
    ("oxygen_count_missing", "rare_earth_assumed", "range_midpoint", "valence_assumed")
)
_ONE_ORGANIC_IN = 40
_UNUSUAL_SAMPLE = re.compile(r"(?i)\bam(?:or\w*)?\b|film|monolayer|nano|irradiat")
_PRESSURE = re.compile(r"(?i)\dGPa|\bGPa|kbar|pressure")
# Pereti et al. left these six out of Hosono's list.
_NOT_AMONG_THE_207 = (
    *("LaIrPn", "1T-TaS2", "CuNCN"),
    *("MgMg0.75Al0.25Si", "Ca10Ir4As8Fe2As25", "PCa10Ir4As8Fe10As10"),
)


class Measurements(NamedTuple):
    """SuperCon's values, one row each: at ambient pressure, and probably not."""

    ambient: Transitions
    under_pressure: Transitions


def _mdr() -> pd.DataFrame:
    table = read_public("supercon_mdr")
    return table.assign(
        year=table["journal"].str.extract(r"\((19\d\d|20[012]\d)\)")[0].astype(float)
    )


def _parsed(table: pd.DataFrame) -> Transitions:
    return Transitions.parse(table["element"], table["tc"], UNRELIABLE_READINGS).superconductors()


def supercon_measurements(before: float | None = None) -> Measurements:
    """The values of both SuperCon files, or MDR's from `before` a year, sorted by the rules.

    Amorphous samples and films count only where a composition has no other. Stanev's file holds
    means of the same measurements, so it adds only the compositions that MDR lacks.
    """
    table = _mdr() if before is None else _mdr().query("year < @before")
    described = table["str3"] + " " + table["name"]
    unusual, pressed = described.str.contains(_UNUSUAL_SAMPLE), described.str.contains(_PRESSURE)
    rows, stated = _parsed(table[~unusual & ~pressed]), _parsed(table[pressed])
    rows += _parsed(table[unusual & ~pressed]).without(rows)
    if before is None:
        stanev = read_public("supercon_stanev").rename(columns={"name": "element", "Tc": "tc"})
        rows += _parsed(stanev).without(rows + stated)
    rows = rows[~is_nonstoichiometric(rows)]
    doubtful = needs_pressure(rows) | is_parent_compound(rows)
    ambient = rows[~doubtful & ~is_misreported(rows) & ~is_too_high_for_its_kind(rows)]
    ambient = ambient[~is_lone_spike(ambient)]
    return Measurements(ambient, (rows[doubtful] + stated).without(ambient))


def unlabeled() -> Transitions:
    """Crystals of the COD, whose superconductivity nobody recorded, and insulators.

    Most organic crystals are left out, since they are easy and would swamp the rest. Some stay,
    or the only organics that the model saw would be superconductors.
    """
    crystals = with_few_organics(read_public("cod_formulas")["matter"], _ONE_ORGANIC_IN)
    formulas = [*crystals, *read_public("band_gaps").query("output == 1")["composition"]]
    return Transitions.parse(formulas, np.zeros(len(formulas)))


def without_a_transition() -> Transitions:
    """SuperCon's entries with no Tc. They are unlabeled too: a missing Tc is no measurement."""
    table = read_public("supercon_stanev").query("Tc == 0")
    unsure = UNRELIABLE_READINGS | {"oxygen_estimated", "variable_assumed"}
    return Transitions.parse(table["name"], table["Tc"], unsure)


def public_compounds(before: float | None = None) -> Transitions:
    """What the shipped model trains on. A compound with a Tc anywhere is a superconductor."""
    return (supercon_measurements(before).ambient + unlabeled() + without_a_transition()).merged()


def stanev_benchmark() -> Transitions:
    """Stanev's superconductors merged by their median and not cleaned, as others score on them."""
    table = read_public("supercon_stanev")
    return Transitions.parse(table["name"], table["Tc"]).superconductors().merged(0.5)


def reported_since(year: int) -> tuple[Transitions, Transitions]:
    """MDR's superconductors from before `year`, and those first reported since, by median Tc."""
    table = _mdr()
    halves = _parsed(table[table["year"] < year]), _parsed(table[table["year"] >= year])
    early, late = (x[~is_misreported(x) & ~needs_pressure(x)].merged(0.5) for x in halves)
    return early, late.without(early)


def hosono() -> Transitions:
    """The 207 candidates that Hosono's group made and measured, as Pereti et al. scored them."""
    table = read_public("hosono")
    table = table[~table["matter"].str.strip().isin(_NOT_AMONG_THE_207)]
    return Transitions.parse(table["matter"], table["Tc"])
