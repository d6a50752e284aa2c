"""One method's estimates in one mode for studies that it never saw, and their scores."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.intervals import coverage, rmse
from lithoml.learning.splits import group_folds
from lithoml.thermo.differences import differences
from lithoml.thermo.methods.ensemble import ENSEMBLE
from lithoml.thermo.modes import Mode
from lithoml.thermo.targets import PRESSURE, TEMPERATURE, WATER, Quantity
from lithoml.thermo.thermobarometer import with_intervals
from lithoml.thermo.training.baseline import baseline_errors
from lithoml.thermo.training.calibration import TERMS, calibrate, pairs_of_groups
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import FitSettings
from lithoml.thermo.training.holdout import FOLDS, gathered, hold_out, score

Row = dict[str, object]
_SURENESS = (0.6, 0.7, 0.8, 0.9)
_FEWEST_ROWS = 20


def errors(estimates: pd.DataFrame, truth: np.ndarray, target: Quantity) -> dict[str, float]:
    """Return the RMSE, the mean error, the percentage inside the interval, and its half-width."""
    value, low, high = estimates.reindex(columns=target.columns).to_numpy().T
    rows = np.isfinite(value + truth)
    if rows.sum() < _FEWEST_ROWS:
        return dict.fromkeys(("rmse", "bias", "coverage", "reach"), np.nan)
    return {
        "rmse": rmse((value - truth)[rows]),
        "bias": (value - truth)[rows].mean(),
        "coverage": 100 * coverage(truth[rows], low[rows], high[rows]),
        "reach": float(np.median((high - value)[rows])),
    }


class CrossValidated(NamedTuple):
    """Runs, with estimates by models that neither learned nor were calibrated on their studies.

    `contrasts` has a row for each pair of groups within a fold, and `baseline` the RMSE of the
    simple models by target.
    """

    mode: Mode
    runs: Experiments
    withheld: pd.DataFrame
    given: pd.DataFrame
    contrasts: pd.DataFrame
    baseline: dict[str, float]

    def errors(self, target: Quantity, rows: np.ndarray, given: bool = False) -> dict[str, float]:
        """Return the errors in one target among some rows, with water withheld or given."""
        estimates = self.given if given else self.withheld
        return errors(estimates[rows], self.runs.truth(target.name)[rows], target)

    def among(self, rows: np.ndarray, columns: str) -> Row:
        """Return scores by names such as P_rmse and T_bias_given."""
        found = {"runs": rows.sum()}
        for column in columns.split():
            name, kind, *given = column.split("_")
            known = rows & np.isfinite(self.runs.truth("H2O")) if given else rows
            found[column] = self.errors(
                PRESSURE if name == "P" else TEMPERATURE, known, bool(given)
            )[kind]
        return found


def cross_validate(data: TrainingData, method: str, mode: Mode, seed: int) -> CrossValidated:
    """Return the runs with their estimates, water withheld and water given.

    A fold's intervals are calibrated on the other four, each predicted by a model that saw
    neither it nor the fold under test. One such model serves both folds of its pair.
    """
    runs = data.runs
    folds = group_folds(runs.study, FOLDS, seed)
    left_out = [*combinations(range(FOLDS), 2), *combinations(range(FOLDS), 1)]
    held = {x: hold_out(data, np.isin(folds, x), method, mode, FitSettings(seed)) for x in left_out}
    withheld = []
    given = []
    contrasts = []
    for fold in range(FOLDS):
        inner = gathered(each for pair, each in held.items() if fold in pair and pair != (fold,))
        others = np.flatnonzero(folds != fold)
        arrays = calibrate(runs[others], mode, inner.withheld.loc[others], inner.given.loc[others])
        withheld.append(with_intervals(held[fold,].withheld, mode, arrays))
        given.append(with_intervals(held[fold,].given, mode, arrays))
        z = mode.features(runs.assemblage.take(folds == fold)) / arrays["feature_sd"]
        for target in (each for each in mode.targets if each.more):
            for pairs in pairs_of_groups(runs[folds == fold], withheld[-1], z, target):
                contrast = arrays[f"contrast_{target.name}"]
                found = differences(pairs["delta"].to_numpy(), pairs[TERMS].to_numpy(), contrast)
                pairs = pairs.assign(**found._asdict(), target=target.name)
                contrasts.append(pairs[pairs["is_full"] & ~pairs["delta"].abs().duplicated()])
    baseline = baseline_errors(runs, mode, folds, seed) if method == ENSEMBLE.name else {}
    dry, wet = (pd.concat(each).sort_index() for each in (withheld, given))
    return CrossValidated(mode, runs, dry, wet, pd.concat(contrasts), baseline)


def overall(found: CrossValidated) -> Iterator[Row]:
    """All runs, with water withheld."""
    every = np.ones(len(found.runs), dtype=bool)
    row = {"answered": found.withheld.iloc[:, 0].count(), **found.among(every, "P_rmse T_rmse")}
    row["P_rmse_to_10_kbar"] = found.errors(PRESSURE, found.runs.truth("P") <= 10)["rmse"]
    row |= found.among(every, "P_coverage T_coverage T_coverage_given") | {"P_slope": np.nan}
    del row["runs"]
    for target in (each for each in found.mode.targets if each.more):
        values = found.withheld[target.column].to_numpy()
        row[f"{target.name}_slope"] = score(found.runs.truth(target.name), values)["slope"]
    yield row | {f"{name}_baseline": error for name, error in found.baseline.items()}


def wet_arc(found: CrossValidated) -> Iterator[Row]:
    """The hydrous runs of ArcPL; "given" is with their water."""
    yield found.among(
        found.runs.facts["wet_arc"].to_numpy(),
        "P_rmse T_rmse T_bias T_rmse_given T_bias_given P_coverage T_coverage T_coverage_given",
    )


def silicic(found: CrossValidated) -> Iterator[Row]:
    """The runs whose melt is silicic."""
    columns = "P_rmse T_rmse T_bias P_coverage T_coverage T_coverage_given"
    yield found.among(found.runs.is_silicic, columns)


def hygrometer(found: CrossValidated) -> Iterator[Row]:
    """The melt's water."""
    water = found.runs.truth("H2O")
    sets = {
        "water known": np.isfinite(water),
        "water reported": water > 0,
        "wet arc": found.runs.facts["wet_arc"].to_numpy(),
        "silicic": found.runs.is_silicic & np.isfinite(water),
        "dry": water == 0,
    }
    for name, rows in sets.items() if WATER in found.mode.targets else ():
        yield {"among": name, "runs": rows.sum(), **found.errors(WATER, rows)}


def by_range(found: CrossValidated) -> Iterator[Row]:
    """How far the estimates regress toward the mean of the experiments."""
    for target in found.mode.targets:
        bins = np.digitize(found.runs.truth(target.name), target.edges[1:-1], right=True)
        for number, (low, high) in enumerate(pairwise(target.edges)):
            if np.sum(bins == number) >= _FEWEST_ROWS:
                span = {"measured": f"{low}-{high} {target.unit}", "runs": np.sum(bins == number)}
                yield span | found.errors(target, bins == number)


def contrasts(found: CrossValidated) -> Iterator[Row]:
    """Differences between groups of three or more runs.

    `largest_gap` is between the probability and the share that had the right sign, over five
    bins of probability.
    """
    for (target, is_within), pairs in found.contrasts.groupby(["target", "is_within"]):
        unequal = pairs[pairs["truth"] != 0]
        sureness = np.maximum(unequal["chance"], 1 - unequal["chance"])
        was_right = np.sign(unequal["delta"]) == np.sign(unequal["truth"])
        bins = (sureness - was_right).groupby(np.digitize(sureness, _SURENESS))
        yield {
            "of": str(target),
            "groups_from": "one study" if is_within else "two studies",
            "pairs": len(pairs),
            "coverage": 100 * np.mean((pairs["delta"] - pairs["truth"]).abs() <= pairs["half"]),
            "reach": pairs["half"].median(),
            "probability": sureness.mean(),
            "share_right": was_right.mean(),
            "largest_gap": bins.mean().abs()[bins.size() >= 2 * _FEWEST_ROWS].max(),
        }
