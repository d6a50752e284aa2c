"""From named analyses to result columns and flags: each row in the best mode that it can use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry import minerals
from lithoml.chemistry.minerals import Cations
from lithoml.progress import Progress, silent
from lithoml.thermo.assemblage import MELT, MODES, PHASES, TARGETS, Assemblage, Mode
from lithoml.thermo.equilibrium import TESTS, Equilibrium
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.spots import GLASS, Spots
from lithoml.thermo.matching import Melts, match_melts, water_of_pairs
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.forest import WIDE_IQR
from lithoml.thermo.phases.features import OFTEN_UNMEASURED
from lithoml.thermo.phases.naming import DOUBTFUL, GROUP_OF, PIGEONITE_WO
from lithoml.tool.base import Answers

ESTIMATES = {
    "P": ("P_kbar", "P_low", "P_high"),
    "T": ("T_C", "T_low", "T_high"),
    "H2O": ("H2O_wt", "H2O_low", "H2O_high"),
}
P_AND_T = [*ESTIMATES["P"], *ESTIMATES["T"]]
_UNANSWERED = {"olivine", "amphibole", "orthopyroxene", "feldspar"}
"""The phases whose name is the flag of a row without an estimate."""
_TEXT_COLUMNS = ("mode", "best_melt", "nearest_melt", "failed_test")
_PAIRS_AT_A_TIME = 50_000


class Answered(NamedTuple):
    """The answers, the analysis that each row is named for, and any pairs that were matched."""

    answers: Answers
    analyses: np.ndarray
    pairs: pd.DataFrame

    @property
    def has_estimate(self) -> np.ndarray:
        """Which rows have an estimate."""
        return np.isfinite(self.answers.columns["T_C"])


class _Sheet:
    """Columns and flags that are filled in a few rows at a time."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.columns: dict[str, Any] = {}
        self.flags = defaultdict[str, np.ndarray](lambda: np.zeros(rows, dtype=bool))
        for name in (*P_AND_T, "mode"):
            self.write(np.empty(0, dtype=int), {name: np.nan})

    def write(self, rows: np.ndarray, columns: Any) -> None:
        for name, values in columns.items():
            blank = np.full(self.rows, "", object) if name in _TEXT_COLUMNS else np.nan
            self.columns.setdefault(name, np.full(self.rows, blank))[rows] = values

    @property
    def open(self) -> np.ndarray:
        """The rows that no mode has taken yet."""
        return self.columns["mode"] == ""


def chosen_modes(trained: Sequence[Mode], phases: Sequence[str]) -> list[Mode]:
    """Return the modes that use only these phases, beside a melt; or that are named among them."""

    def is_chosen(mode: Mode) -> bool:
        return mode.name in phases or set(mode.subjects) <= set(phases)

    return [mode for mode in trained if not phases or is_chosen(mode)]


@dataclass(frozen=True)
class Answerer:
    """Applies one method of a model, in some modes, the best of which comes first."""

    model: ThermoModel
    method: str
    modes: Sequence[Mode]
    kd_limit: float | None = None
    max_iqr: float | None = None
    melts: Melts | None = None
    progress: Progress = silent

    def equilibrium(self, mode: Mode) -> Equilibrium:
        """Return the tests of a pair, with the user's tolerance."""
        return self.model.equilibrium(mode).with_kd_limit(self.kd_limit)

    def answer(self, spots: Spots, sample: np.ndarray) -> Answered:
        """Estimate every row that can be. `sample` says which melts each row may be matched to."""
        assemblage, sheet, pairs = spots.assemblage, _Sheet(len(spots)), []
        for mode in self.modes:
            is_matched = self.melts is not None and mode.is_pair and mode.has_melt
            rows = sheet.open & assemblage.has(*mode.phases[: 1 if is_matched else 2])
            if mode.phases == (MELT,) and len(self.modes) > 1:
                rows &= spots.named.phase == GLASS  # a crystal's row is about the crystal
            if not rows.any():
                continue
            rows = np.flatnonzero(rows)
            taken = assemblage.take(rows, mode.phases)
            if is_matched:
                pairs.append(self._with_melts(sheet, rows, taken, sample[rows], mode))
            elif mode.is_pair:
                self._with_partner(sheet, rows, taken, mode)
            else:
                sheet.write(rows, self._estimate(taken, mode) | {"mode": mode.name})
        analyses = self._describe(sheet, spots)
        self._flag(sheet, spots, analyses)
        matched = pd.concat(pairs, ignore_index=True) if pairs else pd.DataFrame()
        return Answered(Answers(sheet.columns, dict(sheet.flags)), analyses, matched)

    def _estimate(self, assemblage: Assemblage, mode: Mode) -> dict[str, np.ndarray]:
        thermobarometer = self.model.thermobarometer(self.method, mode)
        found, columns = thermobarometer.estimate(assemblage), dict[str, np.ndarray]()
        for target in mode.targets:
            names = ESTIMATES[TARGETS[target]]
            columns |= {name: x[:, target] for name, x in zip(names, found[:3], strict=True)}
            if spread := thermobarometer.method.spread:
                columns[f"{TARGETS[target]}_{spread}"] = found.spread[:, target]
        if thermobarometer.uses_water and np.isfinite(assemblage.water).any():
            columns["H2O_used"] = assemblage.water
        return columns | {"outside": found.outside.astype(float)}

    def _test(self, pairs: Assemblage, mode: Mode, estimates: Cations) -> tuple[Cations, Cations]:
        """Return the tests' values at the estimated conditions, and as they are to be judged."""
        equilibrium = self.equilibrium(mode)
        first, second = (equilibrium.terms(pairs, side) for side in (0, 1))
        kbar = estimates.get("P_kbar", np.full(len(pairs), np.nan))
        values = equilibrium.values(first, second, kbar, estimates["T_C"])
        return values, equilibrium.judged(values, first)

    def _with_partner(self, sheet: _Sheet, rows: np.ndarray, pairs: Assemblage, mode: Mode) -> None:
        """Estimate and test pairs as they stand. A rejected pair leaves its row to a later mode."""
        columns, equilibrium = self._estimate(pairs, mode), self.equilibrium(mode)
        values, judged = self._test(pairs, mode, columns)
        kept, failed = ~equilibrium.rejects(judged), equilibrium.misfits(judged) > 1
        for name, test in TESTS.items():  # the tests shown are those of the last pair tried
            if name in values or test.column in sheet.columns:
                sheet.write(rows, {test.column: values.get(name, np.nan)})
                sheet.flags[test.flag][rows] = dict(zip(values, failed, strict=True)).get(name, 0)
        sheet.flags["pair_rejected"][rows[~kept]] = True
        sheet.write(
            rows[kept], {name: x[kept] for name, x in columns.items()} | {"mode": mode.name}
        )

    def _with_melts(
        self, sheet: _Sheet, rows: np.ndarray, crystals: Assemblage, sample: np.ndarray, mode: Mode
    ) -> pd.DataFrame:
        """Give each crystal the median over its matching melts, and return the pairs."""
        assert self.melts is not None
        tag, melts = mode.phases[0], self.melts
        conditions = np.full((len(rows), 2), np.nan)
        if tag == "cpx":
            conditions = (
                self.model.thermobarometer(self.method, MODES[tag]).estimate(crystals).value
            )
        found = match_melts(
            crystals, sample, conditions[:, :2], melts, self.equilibrium(mode), self.progress
        )
        pieces = []
        for start in range(0, max(len(found.crystal), 1), _PAIRS_AT_A_TIME):
            crystal, melt = (each[start : start + _PAIRS_AT_A_TIME] for each in found[:2])
            water = water_of_pairs(crystals.water[crystal], melts.assemblage.water[melt])
            both = Assemblage(
                {tag: crystals[tag][crystal], MELT: melts.assemblage[MELT][melt]}, water
            )
            columns = self._estimate(both, mode)
            tests = {
                TESTS[name].column: x for name, x in self._test(both, mode, columns)[0].items()
            }
            pieces.append(pd.DataFrame(columns | tests))
        pairs = pd.concat(pieces, ignore_index=True).assign(crystal=rows[found.crystal])
        pairs = pairs.assign(melt=melts.names[found.melt], melt_row=found.melt).dropna(subset="T_C")
        by_crystal = pairs.groupby("crystal")
        pooled = by_crystal[list(columns)].median().assign(best_melt=by_crystal["melt"].first())
        sheet.write(pooled.index.to_numpy(), pooled.assign(mode=mode.name))
        sheet.write(rows, {"n_melts": found.counts})
        lonely = sheet.open[rows]
        sheet.flags["no_matching_melt"][rows] = lonely
        missed = (found.counts == 0) & (found.nearest >= 0)
        nearest = {
            "nearest_melt": np.where(missed, melts.names[found.nearest], ""),
            "failed_test": np.where(missed, found.worst_test, ""),
            "failed_by": np.where(missed, found.beyond, np.nan),
        }
        sheet.write(rows, nearest)
        return pairs.assign(mode=mode.name)

    @staticmethod
    def _describe(sheet: _Sheet, spots: Spots) -> np.ndarray:
        """Name each row for the first phase of its mode, and return those analyses."""
        analyses, phase, chance = spots.first.copy(), *(each.copy() for each in spots.named)
        for name in set(sheet.columns["mode"]) - {""}:
            rows, tag = sheet.columns["mode"] == name, MODES[name].phases[0]
            analyses[rows], phase[rows] = spots.assemblage[tag][rows], PHASES[tag].name
            chance[rows] = spots.probability[tag][rows]
        groups = pd.Series(phase).replace(GROUP_OF).to_numpy()
        (wo, fs), an = minerals.quadrilateral(analyses), minerals.feldspar_components(analyses)[0]
        indices = {
            "Mg_number": (
                minerals.mg_number(analyses),
                ("pyroxene", "amphibole", "olivine", GLASS, "garnet", "biotite"),
            ),
            "Wo_pct": (wo, ("pyroxene",)),
            "En_pct": (100 - wo - fs, ("pyroxene",)),
            "Fs_pct": (fs, ("pyroxene",)),
            "An_pct": (an, ("feldspar",)),
        }
        sheet.columns |= {"phase": phase, "p_phase": chance}
        for name, (values, of) in indices.items():
            shown = np.isin(groups, of) & ~spots.flags["missing_oxide"]
            sheet.columns[name] = np.where(shown, values, np.nan)
        for name in ESTIMATES["H2O"] * (GROUP_OF["plagioclase"] in groups):
            sheet.write(np.empty(0, dtype=int), {name: np.nan})
        return analyses

    def _flag(self, sheet: _Sheet, spots: Spots, analyses: np.ndarray) -> None:
        flags, columns, used = sheet.flags, sheet.columns, ~sheet.open
        self._flag_reasons(sheet, spots)
        flags["no_solution"] = used & np.isnan(columns["T_C"])
        flags["out_of_domain"] = columns.pop("outside", np.zeros(len(spots))) >= 0.5
        for code, rows in _cautions(analyses, columns["phase"], self.model.without).items():
            flags[code] = used & rows
        flags["uncertain_phase"] = used & (columns["p_phase"] < DOUBTFUL)
        flags["pressure_at_zero"] = (columns["P_kbar"] == 0) & (self.method != "forest")
        method = METHODS[self.method]
        if method.is_published:
            for name in set(OFTEN_UNMEASURED) - set(self.model.without):
                flags[f"no_{name}"] = used & np.isnan(minerals.oxide(analyses, name))
            working = method.working(analyses[used]).spread(used)
            columns.update(working.columns)
            flags.update(working.flags)
        if "P_iqr" in columns:
            flags["wide_iqr"] = columns["P_iqr"] > (self.max_iqr or WIDE_IQR)
            if self.max_iqr:
                sheet.write(flags["wide_iqr"], dict.fromkeys(P_AND_T, np.nan))

    def _flag_reasons(self, sheet: _Sheet, spots: Spots) -> None:
        """Say why each row has no mode, or not the mode with its melt."""
        flags, phase, read = sheet.flags, spots.named.phase, spots.flags
        left = sheet.open & ~read["missing_oxide"] & ~read["bad_total"]
        for code in ("missing_oxide", "bad_total"):
            flags[code] = sheet.open & read[code]
        is_feldspar = np.isin(phase, ("plagioclase", "alkali_feldspar"))
        for code in _UNANSWERED:
            flags[code] = left & (is_feldspar if code == "feldspar" else phase == code)
        is_cpx = phase == PHASES["cpx"].name
        flags["not_chosen"] = left & is_cpx & ~flags["pair_rejected"] & ~flags["no_matching_melt"]
        flags["not_clinopyroxene"] = left & ~(is_cpx | is_feldspar | np.isin(phase, [*_UNANSWERED]))
        could_pair = np.zeros(len(spots), dtype=bool)
        for mode in self.modes:
            if mode.is_pair and mode.has_melt:
                could_pair |= spots.assemblage.has(mode.phases[0])
        for code in {"no_liquid", "not_a_melt"} & set(read):
            flags[code] = could_pair & read[code]
        flags["bad_water"] = read.get("bad_water", flags["bad_water"])


def _cautions(
    analyses: np.ndarray, phase: np.ndarray, without: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """Return, by flag code, the analyses whose estimate deserves a second look."""
    is_cpx, is_opx, is_amp = (phase == PHASES[tag].name for tag in ("cpx", "opx", "amp"))
    total, ions = np.nansum(analyses, axis=1), sum(minerals.cations(analyses, 6).values())
    is_normalised = np.abs(total - 100) < 0.5
    off_total = np.where(
        is_amp, (np.abs(total - 97) > 3) & ~is_normalised, np.abs(total - 100) > 2.5
    )
    needs_sodium = (is_cpx | is_amp | (phase == GLASS)) & ("Na2O" not in without)
    return {
        "pigeonite": is_cpx & (minerals.quadrilateral(analyses)[0] < PIGEONITE_WO),
        "marginal_total": off_total & (phase != GLASS),
        "marginal_cations": (is_cpx | is_opx) & (np.abs(ions - 4.015) > 0.05),
        "no_sodium": needs_sodium & (minerals.oxide(analyses, "Na2O") == 0),
    }
