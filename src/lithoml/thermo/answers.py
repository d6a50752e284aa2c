"""From analyses to result columns and flags, row by row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lithoml.learning.model.file import Model
from lithoml.progress import Progress, silent
from lithoml.thermo import gaia, putirka
from lithoml.thermo.analyses import Analyses
from lithoml.thermo.features import OFTEN_UNMEASURED
from lithoml.thermo.melts import match_melts, water_of_pairs
from lithoml.thermo.screening import cautions, is_usable, refusals
from lithoml.thermo.thermobarometer import Thermobarometer, mode_name, thermobarometer

WIDE_IQR = 7.0
"""The IQR of the forest's pressure votes, in kbar, above which Jorgenson discards an estimate."""
_NUMBERS = ["P_kbar", "P_low", "P_high", "T_C", "T_low", "T_high"]


@dataclass
class Answers:
    """Result columns, and for each flag code the rows that raise it."""

    columns: pd.DataFrame
    raised: dict[str, np.ndarray]
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def answered(self) -> np.ndarray:
        """Which rows have an estimate."""
        return self.columns["P_kbar"].notna().to_numpy()


class Answerer:
    """Applies one method of a model: with the melt where a row has one, else without."""

    def __init__(self, model: Model, method: str, kd_limit: float, max_iqr: float | None) -> None:
        self.method, self.kd_limit, self.max_iqr = method, kd_limit, max_iqr
        self.without = tuple(model.card["without"])
        found = (thermobarometer(model, method, with_liquid) for with_liquid in (False, True))
        self.modes = {each.with_liquid: each for each in found if each}

    def answer(self, analyses: Analyses) -> Answers:
        """Estimate every usable row. Paired rows also get the equilibrium tests."""
        usable = is_usable(analyses.cpx, self.without)
        paired = usable & analyses.without(self.without).has_liquid & (True in self.modes)
        pieces = [
            self._estimate(barometer, analyses, np.flatnonzero(usable & (paired == mode)))
            for mode, barometer in self.modes.items()
        ]
        columns = pd.concat(pieces).reindex(range(len(analyses)))
        raised = refusals(analyses.cpx, self.without)
        if True in self.modes and np.isfinite(analyses.liquid).any():
            raised["no_liquid"] = usable & ~paired
        if paired.any():
            raised |= self._test_equilibrium(columns, analyses, paired)
        return self._finish(Answers(columns, raised), analyses, usable)

    def answer_with_melts(
        self, crystals: Analyses, melts: Analyses, names: np.ndarray, progress: Progress = silent
    ) -> Answers:
        """Give each crystal the median over its matching melts, or its own estimate if none."""
        usable = is_usable(crystals.cpx, self.without)
        columns = self._estimate(self.modes[False], crystals, np.flatnonzero(usable))
        columns = columns.reindex(range(len(crystals)))
        # Putirka's barometer has no answer for some crystals; the tests barely depend on pressure.
        conditions = columns[["P_kbar", "T_C"]].fillna({"P_kbar": 3, "T_C": 1150}).to_numpy()
        crystal, melt, matches = match_melts(
            crystals[usable], melts, conditions[usable], self.kd_limit, progress
        )
        crystal = np.flatnonzero(usable)[crystal]
        water = water_of_pairs(crystals.water[crystal], melts.water[melt])
        together = Analyses(crystals.cpx[crystal], melts.liquid[melt], water)
        pairs = self._estimate(self.modes[True], together, np.arange(len(together)))
        pairs = pairs.assign(crystal=crystal, melt=names[melt]).dropna(subset="P_kbar")
        by_crystal = pairs.groupby("crystal")
        pooled = by_crystal[[name for name in columns if name != "mode"]].median()
        columns.loc[pooled.index, pooled.columns] = pooled
        columns.loc[pooled.index, "mode"] = mode_name(True)
        columns["n_melts"] = pd.Series(matches, np.flatnonzero(usable), dtype="Int64")
        columns["best_melt"] = by_crystal["melt"].first()
        raised = refusals(crystals.cpx, self.without)
        raised["no_matching_melt"] = usable & ~columns.index.isin(pooled.index)
        answers = Answers(columns, raised, pairs[["crystal", "melt", *_NUMBERS]])
        return self._finish(answers, crystals, usable)

    def _estimate(
        self, barometer: Thermobarometer, analyses: Analyses, rows: np.ndarray
    ) -> pd.DataFrame:
        found = barometer.estimate(analyses[rows])
        numbers = np.stack([found.value, found.low, found.high], axis=2).reshape(len(rows), 6)
        columns = pd.DataFrame(numbers, index=rows, columns=_NUMBERS)
        if self.method in ("forest", "gaia"):
            suffix = "iqr" if self.method == "forest" else "sd"
            columns[[f"P_{suffix}", f"T_{suffix}"]] = found.spread
        water = analyses.water[rows] if barometer.uses_water else np.nan
        mode = mode_name(barometer.with_liquid)
        return columns.assign(mode=mode, H2O_used=water, outside=found.outside.astype(float))

    def _test_equilibrium(
        self, columns: pd.DataFrame, analyses: Analyses, paired: np.ndarray
    ) -> dict[str, np.ndarray]:
        c, x = putirka.crystal_terms(analyses.cpx), putirka.melt_terms(analyses.liquid)
        kbar, celsius = columns["P_kbar"].to_numpy(), columns["T_C"].to_numpy()
        offsets = putirka.disequilibrium(c, x, kbar, celsius + putirka.KELVIN)
        raised = {}
        for name, limit in putirka.equilibrium_limits(self.kd_limit).items():
            offset = np.where(paired, offsets[name], np.nan)
            columns[f"delta_{name}"] = offset.round(3)
            raised[f"{name.lower()}_disequilibrium"] = np.abs(offset) > limit
        return raised

    def _finish(self, answers: Answers, analyses: Analyses, usable: np.ndarray) -> Answers:
        columns, raised = answers.columns, answers.raised
        raised["no_solution"] = usable & ~answers.answered
        raised["out_of_domain"] = (columns.pop("outside") >= 0.5).to_numpy()
        raised |= {code: usable & rows for code, rows in cautions(analyses.cpx).items()}
        raised["no_sodium"] &= "Na2O" not in self.without
        raised["pressure_at_zero"] = (columns["P_kbar"] == 0).to_numpy() & (self.method != "forest")
        if self.method != "ensemble":
            for oxide in set(OFTEN_UNMEASURED) - set(self.without):
                raised[f"no_{oxide}"] = usable & np.isnan(analyses.oxide(oxide))
        if self.method == "forest":
            raised["wide_iqr"] = (columns["P_iqr"] > (self.max_iqr or WIDE_IQR)).to_numpy()
            if self.max_iqr:
                columns.loc[raised["wide_iqr"], _NUMBERS] = np.nan
        if self.method == "gaia":
            described = _gaia_columns(analyses.cpx)
            raised["gaia_check"] = usable & ~described.filter(like="check_").all(axis=1).to_numpy()
            answers.columns = columns.join(described[usable])
        return answers


def _gaia_columns(cpx: np.ndarray) -> pd.DataFrame:
    sites = gaia.sites(cpx)
    allocation = {
        f"{name}_apfu" if "_" not in name else name: amounts
        for name, amounts in sites.items()
        if name != "charge"
    }
    numbers = pd.DataFrame(allocation | gaia.components(sites)).round(4) + 0.0
    checks = {f"check_{name}": passed for name, passed in gaia.checks(cpx).items()}
    return numbers.join(pd.DataFrame(checks, dtype="boolean"))
