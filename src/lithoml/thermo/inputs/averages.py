"""One estimate for each phase of a crystal or sample: averaging the analyses that share labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, cations, quadrilateral
from lithoml.io.output import beside_input
from lithoml.thermo.answers import Answered
from lithoml.thermo.assemblage import MODES, PHASES, Assemblage
from lithoml.thermo.inputs.spots import Spots
from lithoml.thermo.phases.naming import PIGEONITE_WO, Named


class Averages(NamedTuple):
    """The mean analyses; the group of each spot, and whether it is in the mean; and of each
    group its first such spot, its labels, and the columns that describe it."""

    spots: Spots
    codes: np.ndarray
    used: np.ndarray
    first: np.ndarray
    labels: pd.DataFrame
    described: pd.DataFrame

    def constant(self, values: pd.Series) -> pd.Series:
        """Return each group's value where all its spots agree, and else a gap."""
        members = self.used | ~np.isin(self.codes, self.codes[self.used])
        by_group = values.reset_index(drop=True)[members].groupby(self.codes[members])
        return by_group.first().where(by_group.nunique(dropna=False) == 1)


def average(labels: pd.DataFrame, spots: Spots, singles: Answered) -> Averages:
    """Average each label's answered spots, phase by phase. A spot with no label stands alone."""
    used, columns = singles.has_estimate, singles.answers.columns
    codes = _group_codes(labels, _species(columns["phase"], singles.analyses), used)
    groups = codes.max() + 1
    first = pd.Series(np.arange(len(codes)))[np.argsort(~used, kind="stable")]
    first = first.groupby(codes[first]).first().to_numpy()

    def mean(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (
            pd.DataFrame(values[rows]).groupby(codes[rows]).mean().reindex(range(groups)).to_numpy()
        )

    phases, probability = {}, {}
    for tag, analyses in spots.assemblage.phases.items():
        rows = used & np.isin(columns["mode"], [n for n, m in MODES.items() if tag in m.phases])
        phases[tag], probability[tag] = (
            mean(analyses, rows),
            mean(spots.probability[tag], rows)[:, 0],
        )
    assemblage = Assemblage(phases, mean(spots.assemblage.water, used)[:, 0])
    named = Named(columns["phase"][first], columns["p_phase"][first])
    flags = {code: mask[first] & ~used[first] for code, mask in spots.flags.items()}
    oxides = pd.DataFrame(mean(singles.analyses, used), columns=PROBE_OXIDES)
    scatter = pd.DataFrame({"P_scatter": columns["P_kbar"], "T_scatter": columns["T_C"]})
    described = [
        pd.Series(np.bincount(codes[used], minlength=groups), name="n_analyses"),
        oxides.dropna(axis=1, how="all").round(3),
        scatter.groupby(codes).std().round(2),
    ]
    names = labels.iloc[first].reset_index(drop=True)
    means = Spots(assemblage, probability, singles.analyses[first], named, flags)
    table = beside_input(names, pd.concat(described, axis=1))
    return Averages(means, codes, used, first, names, table)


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


def answer_averages(
    averages: Averages, singles: Answered, answer: Callable[[Spots], Answered]
) -> Answered:
    """Answer for the means. A group with no estimate has its members' reasons."""
    answered, groups = answer(averages.spots), len(averages.first)

    def any_of(rows: np.ndarray) -> np.ndarray:
        return np.bincount(averages.codes[rows], minlength=groups) > 0

    flags, is_empty = answered.answers.flags, ~any_of(averages.used)
    for code in flags.keys() | singles.answers.flags.keys():
        theirs = singles.answers.flags.get(code, np.zeros(len(averages.codes), dtype=bool))
        flags[code] = np.where(is_empty, any_of(theirs), flags.get(code, False))
        if code in ("no_liquid", "not_a_melt", "pair_rejected"):
            is_alone = np.isin(answered.answers.columns["mode"], [n for n in MODES if "-" not in n])
            flags[code] |= is_alone & any_of(theirs & averages.used)
    flags["analyses_left_out"] = any_of(~averages.used) & ~is_empty
    flags["no_label"] = (averages.labels == "").any(axis=1).to_numpy()
    return answered
