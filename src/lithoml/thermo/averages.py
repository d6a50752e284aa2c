"""One estimate for each phase of a crystal or sample: averaging the analyses that share labels."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, cations, quadrilateral
from lithoml.io.output import beside_input
from lithoml.thermo.answers import Answered
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.inputs.spots import READING_FLAGS, VOLATILES, Spots
from lithoml.thermo.modes import MODES
from lithoml.thermo.phases.naming import PIGEONITE_WO
from lithoml.thermo.phases.records import MELT, PHASES


class Averages(NamedTuple):
    """The mean analyses; the group of each spot, and whether it is in the mean; and of each
    group its labels, the columns that describe it, and the flags that its spots give it."""

    spots: Spots
    codes: np.ndarray
    used: np.ndarray
    labels: pd.DataFrame
    described: pd.DataFrame

    def constant(self, values: pd.Series) -> pd.Series:
        """Return each group's value where all its spots agree, and else a gap."""
        members = self.used | ~np.isin(self.codes, self.codes[self.used])
        by_group = values.reset_index(drop=True)[members].groupby(self.codes[members])
        return by_group.first().where(by_group.nunique(dropna=False) == 1)


def average(labels: pd.DataFrame, spots: Spots, singles: Answered) -> Averages:
    """Average each label's answered spots, phase by phase. A spot with no label stands alone."""
    columns = singles.answers.columns
    flags = singles.answers.flags
    used = ~flags["no_estimate"]
    codes = _group_codes(labels, _species(columns["phase"], singles.analyses), used)
    groups = range(codes.max() + 1)
    order = np.argsort(~used, kind="stable")
    first = pd.Series(order).groupby(codes[order]).first().to_numpy()

    def mean(values: np.ndarray | pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        return pd.DataFrame(values[rows]).groupby(codes[rows]).mean().reindex(groups).to_numpy()

    facts = pd.DataFrame({name: columns[name][first] for name in ("phase", "p_phase", "reason")})
    facts[VOLATILES] = mean(spots.facts[VOLATILES], used & spots.facts["CO2"].notna().to_numpy())
    phases = {}
    for tag, analyses in spots.assemblage.phases.items():
        rows = np.isin(columns["mode"], [name for name, m in MODES.items() if tag in m.phases])
        rows |= (tag == MELT) & spots.facts["CO2"].notna().to_numpy()
        phases[tag] = mean(analyses, used & rows)
        facts[tag] = facts["p_phase"]
    assemblage = Assemblage(phases, mean(spots.assemblage.water, used)[:, 0])
    for code in READING_FLAGS:
        facts[code] = flags[code][first]
    facts["no_liquid"] &= ~assemblage.has(MELT)
    facts["analyses_left_out"] = used[first] & np.isin(groups, codes[~used])
    names = labels.iloc[first].reset_index(drop=True)
    facts["no_label"] = (names == "").any(axis=1)
    oxides = pd.DataFrame(mean(singles.analyses, used), columns=PROBE_OXIDES)
    scatter = pd.DataFrame({"P_scatter": columns["P_kbar"], "T_scatter": columns["T_C"]})
    described = [
        pd.Series(np.bincount(codes, used).astype(int), name="n_analyses"),
        oxides.dropna(axis=1, how="all").round(3),
        scatter.groupby(codes).std().round(2),
    ]
    means = Spots(assemblage, singles.analyses[first], facts)
    return Averages(means, codes, used, names, beside_input(names, pd.concat(described, axis=1)))


def _species(phase: np.ndarray, analyses: np.ndarray) -> np.ndarray:
    """Divide each phase at its miscibility gap, since a mean across one is no mineral at all."""
    is_pigeonite = (phase == PHASES["cpx"].name) & (quadrilateral(analyses)[0] < PIGEONITE_WO)
    is_lime_poor = (phase == PHASES["amp"].name) & (cations(analyses, 23)["Ca"] < 1)
    return np.where(is_pigeonite | is_lime_poor, phase + ", poor in Ca", phase)


def _group_codes(labels: pd.DataFrame, phase: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Number the groups. A spot with no estimate joins its label's spots, of its phase if any."""
    label = labels.groupby(list(labels), sort=False).ngroup().to_numpy()
    label = np.where((labels == "").any(axis=1), -1 - np.arange(len(label)), label)
    keys = pd.MultiIndex.from_arrays([label, phase])
    leading = pd.Series(phase[used]).groupby(label[used]).first().reindex(label).fillna("")
    phase = np.where(keys.isin(keys[used]), phase, leading)
    return pd.MultiIndex.from_arrays([label, phase]).factorize()[0]
