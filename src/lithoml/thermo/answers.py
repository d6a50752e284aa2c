"""From named analyses to result columns and flags: each row in the best mode that it can use."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry import minerals
from lithoml.progress import Progress, silent
from lithoml.thermo.about import FLAGS, SATURATION_COLUMNS
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.equilibrium import TESTS, Equilibrium
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.spots import VOLATILES, Spots
from lithoml.thermo.matching import Melts, estimate_pairs, match_melts, with_trust
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.forest import WIDE_IQR
from lithoml.thermo.methods.saturation import MOST_KBAR
from lithoml.thermo.modes import MODES, Mode, chosen_modes
from lithoml.thermo.phases.naming import DOUBTFUL, PIGEONITE_WO
from lithoml.thermo.phases.records import GLASS, MELT, OFTEN_UNMEASURED, PHASES, totals_within
from lithoml.thermo.targets import P_AND_T, PRESSURE, WATER
from lithoml.tool.base import Answers

SUBSOLIDUS = 0.65
"""From this chance that no magma grew a crystal, the methods for volcanoes give it no estimate."""
MAGMATIC = 0.25
"""Under this chance, the methods for the mantle give it none."""
OF_THE_MANTLE = (
    "It looks like a mantle or metamorphic crystal, which no magma grew. For a peridotite, use "
    "the method nimis-taylor or brey-kohler."
)
_OF_A_MAGMA = "It looks like a crystal that a magma grew. Use the default method."
_PYROXENE_CATIONS = (3.965, 4.065)
_TEXT_COLUMNS = ("mode", "reason", "best_melt", "nearest_melt", "failed_test")


class Answered(NamedTuple):
    """The answers; the analysis that each row is named for, and its own or its nearest melt; any
    pairs that were matched; and the saturation pressures, with those too high to be given."""

    answers: Answers
    analyses: np.ndarray
    melts: np.ndarray
    pairs: pd.DataFrame
    saturated: pd.DataFrame


class _Sheet:
    """Columns and flags that are filled in a few rows at a time."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.columns: dict[str, Any] = {}
        self.flags = defaultdict[str, np.ndarray](lambda: np.zeros(rows, dtype=bool))
        self.write([], dict.fromkeys((*P_AND_T, "mode", "reason", "outside"), np.nan))

    def write(self, rows: Any, columns: Any) -> None:
        for name, values in columns.items():
            if name not in self.columns:
                blank = np.array("", object) if name in _TEXT_COLUMNS else np.nan
                self.columns[name] = np.full(self.rows, blank)
            self.columns[name][rows] = values

    @property
    def open(self) -> np.ndarray:
        """The rows that no mode has taken yet."""
        return self.columns["mode"] == ""


@dataclass(frozen=True)
class Answerer:
    """Applies one method of a model, in some modes, the best of which comes first.

    With `own_melts`, the user vouches for the melts on offer. With `any_rock`, no crystal is
    refused for its origin. Without `uses_water`, the water is withheld from every row.
    """

    model: ThermoModel
    method: str
    modes: Sequence[Mode]
    kd_limit: float | None = None
    max_iqr: float | None = None
    melts: Melts | None = None
    own_melts: bool = False
    any_rock: bool = False
    progress: Progress = silent
    uses_water: bool = True
    gives_saturation: bool = True

    def equilibrium(self, mode: Mode) -> Equilibrium:
        """Return the tests of a pair, with the user's tolerance."""
        return self.model.equilibrium(mode).with_kd_limit(self.kd_limit)

    def arrays(self, mode: Mode) -> Mapping[str, np.ndarray]:
        """Return the method's numbers for a mode."""
        return self.model.thermobarometer(self.method, mode).fitted.arrays

    def beside(
        self, method: str, phases: Sequence[str], spots: Spots, sample: np.ndarray
    ) -> Answers:
        """Return another method's pressures and temperatures for the same rows."""
        modes = chosen_modes(self.model.modes(method), phases)
        other = replace(self, method=method, modes=modes, gives_saturation=False)
        answers = other.answer(spots, sample).answers
        return Answers({name: answers.columns[name] for name in (*P_AND_T, "mode")}, answers.flags)

    def answer(self, spots: Spots, sample: np.ndarray) -> Answered:
        """Estimate every row that can be. `sample` says which melts each row may be matched to."""
        sheet = _Sheet(len(spots))
        is_foreign, of_other_rock = self._foreign(spots.assemblage)
        pairs = [pd.DataFrame()]
        for mode in self.modes:
            is_matched = self.melts is not None and mode.takes_melt
            phases = mode.subjects if is_matched else mode.phases
            wanted = sheet.open & spots.assemblage.has(*phases)
            if phases == (MELT,) and len(self.modes) > 1:
                wanted &= spots.facts["phase"].to_numpy() == GLASS  # a crystal's row is about it
            if not {MELT, "gt"} & set(phases):  # which would show what the rock is
                sheet.write(wanted & is_foreign, {"reason": of_other_rock})
                wanted &= ~is_foreign
            rows = np.flatnonzero(wanted)
            if len(rows) and is_matched:
                crystals = spots.assemblage.take(rows, phases)
                pairs.append(self._with_melts(sheet, rows, crystals, sample[rows], mode))
            elif len(rows):
                self._as_given(sheet, rows, spots.assemblage.take(rows, phases), mode)
        analyses = _describe(sheet, spots)
        self._flag(sheet, spots, analyses)
        saturated = self._saturate(sheet, spots)
        self._give_reasons(sheet, spots, saturated.index)
        melts = spots.assemblage[MELT]
        if self.melts is not None:
            nearest = sheet.columns.pop("nearest", np.full(len(spots), -1))
            melts = melts.copy()
            melts[nearest >= 0] = self.melts.assemblage[MELT][nearest[nearest >= 0].astype(int)]
        matched = pd.concat(pairs[1:] or pairs, ignore_index=True)
        return Answered(Answers(sheet.columns, sheet.flags), analyses, melts, matched, saturated)

    def _foreign(self, assemblage: Assemblage) -> tuple[np.ndarray, str]:
        """Return the rows whose crystal is not of the rocks that the method is for, and say so."""
        chance = np.full(len(assemblage), np.nan)
        if not self.any_rock:
            chance = self.model.subsolidus_chance(assemblage)
        if METHODS[self.method].for_mantle:
            return chance < MAGMATIC, _OF_A_MAGMA
        return chance > SUBSOLIDUS, OF_THE_MANTLE

    def _estimate(self, mode: Mode, assemblage: Assemblage) -> pd.DataFrame:
        """Return the estimates, with the values of a pair's tests and what they decide."""
        if not self.uses_water:
            assemblage = assemblage.with_water(np.nan)
        found = self.model.thermobarometer(self.method, mode).estimate(assemblage)
        if mode.tests and not METHODS[self.method].for_mantle:
            equilibrium = self.equilibrium(mode)
            values, judged = equilibrium.of_pairs(assemblage, found)
            misfits = np.nan_to_num(equilibrium.misfits(judged))
            found = found.assign(**{TESTS[test].column: x for test, x in values.items()})
            found["failed"] = np.where(misfits.max(axis=0) > 1, misfits.argmax(axis=0), -1)
            found["rejected"] = equilibrium.rejects(judged)
        return found

    def _as_given(self, sheet: _Sheet, rows: np.ndarray, given: Assemblage, mode: Mode) -> None:
        """Estimate rows as they stand. A rejected pair leaves its row to a later mode."""
        found = self._estimate(mode, given)
        kept = np.ones(len(rows), dtype=bool)
        if "failed" in found:
            failed = found.pop("failed").to_numpy()
            kept = ~found.pop("rejected").to_numpy()
            for test in TESTS.values():  # The tests shown are those of the last pair tried.
                if test.column in found or test.column in sheet.columns:
                    sheet.write(rows, {test.column: found.get(test.column, np.nan)})
            sheet.write(rows, {"failed_test": np.array([*mode.tests, ""], dtype=object)[failed]})
            sheet.write(rows[~kept], {"reason": "The pair is far from equilibrium."})
            sheet.flags["disequilibrium"][rows] = kept & (failed >= 0)
            sheet.flags["pair_rejected"][rows[~kept]] = True
        self._write(sheet, rows[kept], found[kept], given.take(kept), mode)

    def _write(
        self, sheet: _Sheet, rows: np.ndarray, found: pd.DataFrame, given: Assemblage, mode: Mode
    ) -> None:
        method = METHODS[self.method]
        working = method.working(given.without(self.model.without))
        sheet.write(rows, {"mode": mode.name, "reason": "", **dict(found), **working.columns})
        for code, raised in working.flags.items():
            sheet.flags[code][rows] = raised
        sheet.flags["no_solution"][rows] = found[mode.targets[0].column].isna()
        for target in mode.targets:
            low, high = method.ranges(mode).get(target.name, (-np.inf, np.inf))
            value = found[target.column].to_numpy()
            sheet.flags["beyond_range"][rows] |= (value < low) | (value > high)

    def _with_melts(
        self, sheet: _Sheet, rows: np.ndarray, crystals: Assemblage, sample: np.ndarray, mode: Mode
    ) -> pd.DataFrame:
        """Give each crystal the median over its matching melts, and return the pairs."""
        assert self.melts is not None
        melts = self.melts
        equilibrium = self.equilibrium(mode)
        is_tempered = not melts.sample[0] and "trust" in equilibrium.fitted.arrays
        alone = pd.DataFrame(index=range(len(rows)))
        for each in self.model.modes(self.method):
            if each.phases == mode.subjects and (is_tempered or "DiHd" in mode.tests):
                alone = self._estimate(each, crystals)
        conditions = alone.reindex(columns=["P_kbar", "T_C"]).to_numpy()
        found = match_melts(crystals, sample, conditions, melts, equilibrium, self.progress)
        pairs = estimate_pairs(
            found.pairs, crystals, melts.assemblage, partial(self._estimate, mode)
        )
        pairs = pairs.dropna(subset=mode.targets[0].column)
        pairs = pairs.drop(columns=["failed", "rejected", "reason"], errors="ignore")
        by_crystal = pairs.groupby("crystal")
        tests = [test.column for test in TESTS.values()]
        pooled = by_crystal.median().drop(columns=["melt_row", *tests], errors="ignore")
        matched = pooled.index.to_numpy()
        if is_tempered:
            terms = found.trust_terms[matched]
            arrays = equilibrium.fitted.arrays
            pooled = with_trust(pooled, alone.loc[matched], terms, mode, arrays, self.own_melts)
        pooled["best_melt"] = melts.names[by_crystal["melt_row"].first()]
        self._write(sheet, rows[matched], pooled, crystals.take(matched), mode)
        each_crystal = found.crystals.assign(nearest_melt=melts.names[found.crystals["nearest"]])
        is_lonely = sheet.open[rows]
        is_tested = each_crystal["nearest"].to_numpy() >= 0
        missed = is_tested & (each_crystal["n_melts"].to_numpy() == 0)
        sheet.write(rows, each_crystal[["n_melts", "nearest"]])
        sheet.write(
            rows[missed], each_crystal[["nearest_melt", "failed_test", "failed_by"]][missed]
        )
        sheet.write(rows[is_lonely], {"reason": "No melt on offer is in equilibrium with it."})
        sheet.write(rows[~is_tested], {"reason": "Its sample has no melt to match."})
        sheet.flags["no_matching_melt"][rows] = is_lonely & is_tested
        sheet.flags["no_liquid"][rows] = ~is_tested
        return pairs.assign(crystal=rows[pairs["crystal"]], mode=mode.name)

    def _flag(self, sheet: _Sheet, spots: Spots, analyses: np.ndarray) -> None:
        flags = sheet.flags
        columns = sheet.columns
        used = ~sheet.open
        could_pair = np.zeros(len(spots), dtype=bool)
        for mode in self.modes:
            if mode.takes_melt and self.melts is None:
                could_pair |= spots.assemblage.has(mode.phases[0])
        where = {"no_liquid": could_pair, "missing_oxide": ~used, "bad_total": ~used}
        for code in FLAGS.keys() & set(spots.facts):
            flags[code] |= spots.facts[code].to_numpy(bool) & where.get(code, True)
        flags["out_of_domain"] = columns.pop("outside") >= 0.5
        for code, rows in _cautions(analyses, columns["phase"], self.model.without).items():
            flags[code] = used & rows
        flags["uncertain_phase"] = used & (columns["p_phase"] < DOUBTFUL)
        flags["pressure_at_zero"] = (columns["P_kbar"] == 0) & (self.method != "forest")
        if METHODS[self.method].uses_minor_oxides:
            minor = minerals.positions(set(OFTEN_UNMEASURED) - set(self.model.without))
            is_cpx = columns["phase"] == PHASES["cpx"].name
            flags["no_minor_oxide"] = used & is_cpx & ~(analyses[:, minor] > 0).all(axis=1)
        if "P_iqr" in columns:
            flags["wide_iqr"] = columns["P_iqr"] > (self.max_iqr or WIDE_IQR)
            if self.max_iqr:
                dropped = dict.fromkeys(P_AND_T, np.nan) | {"reason": "The trees disagree."}
                sheet.write(flags["wide_iqr"], dropped)

    def _saturate(self, sheet: _Sheet, spots: Spots) -> pd.DataFrame:
        """Give each melt with measured H2O and CO2 its saturation pressure."""
        rows = np.flatnonzero(spots.facts["CO2"].notna() & self.gives_saturation)
        if not len(rows):
            return pd.DataFrame()
        volatiles = spots.facts[VOLATILES].to_numpy()[rows]
        saturation, _ = self.model.saturation
        found = saturation.estimate(spots.assemblage[MELT][rows], volatiles).set_axis(rows)
        is_deep = (found["P_kbar"] > MOST_KBAR).to_numpy()
        found[["P_kbar", "P_low"]] = found[["P_kbar", "P_low"]].clip(upper=MOST_KBAR)
        numbers = found[PRESSURE.columns].set_axis(SATURATION_COLUMNS, axis=1)
        numbers.iloc[is_deep, [0, 2]] = np.nan
        sheet.write(rows, numbers)
        sheet.flags["deeper_than"][rows] = is_deep
        sheet.flags["unlike_solubility_runs"][rows] = found["outside"]
        return found

    def _give_reasons(self, sheet: _Sheet, spots: Spots, saturated: pd.Index) -> None:
        """Say of each row without an estimate why it has none, unless a mode has said so."""
        reason = sheet.columns["reason"]
        phase = sheet.columns["phase"]
        lacks = np.isnan(sheet.columns["P_kbar"]) & np.isnan(sheet.columns["T_C"])
        lacks[saturated.to_numpy(int)] = False
        sheet.flags["no_estimate"] = lacks
        unexplained = lacks & (reason == "")
        reason[unexplained] = spots.facts["reason"][unexplained]
        for name in set(phase[lacks & (reason == "")]):
            reason[lacks & (reason == "") & (phase == name)] = self._why_not(name)
        reason[~lacks] = ""

    def _why_not(self, phase: str) -> str:
        def with_it(modes: Any) -> list[Mode]:
            return [mode for mode in modes if phase in (PHASES[x].name for x in mode.subjects)]

        words = phase.replace("_", " ").replace("other", "a mixed spot or an unknown mineral")
        if modes := with_it(self.modes):
            return f"The method needs {modes[-1].words} together."
        if with_it(mode for mode in MODES.values() if "gt" not in mode.phases):
            return f"The chosen method, model or phases leave out {words}."
        return f"No method gives an estimate from {words}."


def _describe(sheet: _Sheet, spots: Spots) -> np.ndarray:
    """Name each row for the first phase of its mode, and return those analyses."""
    analyses = spots.first.copy()
    phase = spots.facts["phase"].to_numpy(object, copy=True)
    chance = spots.facts["p_phase"].to_numpy(copy=True)
    for name in set(sheet.columns["mode"]) - {""}:
        rows = sheet.columns["mode"] == name
        tag = MODES[name].phases[0]
        analyses[rows] = spots.assemblage[tag][rows]
        phase[rows] = PHASES[tag].name
        chance[rows] = spots.facts[tag][rows]
    sheet.columns |= {"phase": phase, "p_phase": chance}
    wo, fs = minerals.quadrilateral(analyses)
    indices = {
        "Mg_number": minerals.mg_number(analyses),
        "Wo_pct": wo,
        "En_pct": 100 - wo - fs,
        "Fs_pct": fs,
        "An_pct": minerals.feldspar_components(analyses)[0],
    }
    codes, present = pd.factorize(phase)
    for name, values in indices.items():
        owners = [each.name for each in PHASES.values() if name in each.indices]
        has_it = np.isin(present, owners)[codes]
        sheet.columns[name] = np.where(has_it & ~spots.facts["missing_oxide"], values, np.nan)
    if np.isfinite(sheet.columns["An_pct"]).any():
        sheet.write([], dict.fromkeys(WATER.columns, np.nan))
    return analyses


def _cautions(
    analyses: np.ndarray, phase: np.ndarray, without: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """Return, by flag code, the analyses whose estimate deserves a second look."""
    is_marginal, needs_sodium, is_pyroxene = np.zeros((3, len(phase)), dtype=bool)
    for tag, each in PHASES.items():
        rows = phase == each.name
        is_marginal[rows] = ~totals_within(analyses[rows], each.usual_total)
        needs_sodium[rows] = "Na2O" in each.needs and "Na2O" not in without and tag != "plag"
        is_pyroxene[rows] = each.group == "pyroxene"
    ions = minerals.cation_sum(minerals.cations(analyses, 6))
    is_lime_poor = minerals.quadrilateral(analyses)[0] < PIGEONITE_WO
    return {
        "pigeonite": (phase == PHASES["cpx"].name) & is_lime_poor,
        "marginal_total": is_marginal,
        "marginal_cations": is_pyroxene & (np.clip(ions, *_PYROXENE_CATIONS) != ions),
        "no_sodium": needs_sodium & (minerals.oxide(analyses, "Na2O") == 0),
    }
