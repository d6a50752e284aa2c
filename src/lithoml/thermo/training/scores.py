"""The tables of `validate thermo`, from one method's held-out estimates in one mode."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.intervals import rmse
from lithoml.thermo.assemblage import TARGETS, Mode
from lithoml.thermo.thermobarometer import Estimates
from lithoml.thermo.training.experiments import Experiments
from lithoml.thermo.training.holdout import score

Row = dict[str, object]
_RANGES = {"P": (0, 2, 5, 10, 15, 30), "T": (650, 900, 1000, 1100, 1200, 1300, 1700)}
_SURENESS = (0.5, 0.6, 0.7, 0.8, 0.9, 1)
_FEWEST_ROWS = 20


class CrossValidated(NamedTuple):
    """Runs, with estimates by models that neither learned nor were calibrated on their studies.

    `contrasts` has a row for each pair of groups within a fold, and `baseline` the RMSE of the
    simple models by target.
    """

    mode: Mode
    runs: Experiments
    withheld: Estimates
    given: Estimates
    contrasts: pd.DataFrame
    baseline: dict[int, float]

    def errors(self, target: int, rows: np.ndarray | bool = True, given: bool = False) -> "Errors":
        """Return the errors in one target, among the `rows` that have an answer."""
        estimates, truth = self.given if given else self.withheld, self.runs.truth[:, target]
        rows = rows & np.isfinite(estimates.value[:, target] + truth)
        if rows.sum() < _FEWEST_ROWS:
            return Errors(np.nan, np.nan, np.nan, np.nan)
        value, low, high = (each[rows, target] for each in estimates[:3])
        off, covered = value - truth[rows], (low <= truth[rows]) & (truth[rows] <= high)
        return Errors(rmse(off), off.mean(), 100 * covered.mean(), np.median(high - value))


class Errors(NamedTuple):
    """RMSE, mean error, the percentage inside the 90% interval, and its median half-width."""

    rmse: float
    bias: float
    coverage: float
    reach: float


def overall(found: CrossValidated) -> Iterator[Row]:
    """All runs, with water withheld."""
    p, t, measured = found.errors(0), found.errors(1), found.runs.measured
    slopes = {
        f"{TARGETS[i]}_slope": score(measured[:, i], found.withheld.value[:, i])["slope"]
        for i in found.mode.conditions
    }
    baseline = {f"{TARGETS[target]}_baseline": error for target, error in found.baseline.items()}
    yield {
        "answered": np.isfinite(found.withheld.value[:, 1]).sum(),
        "P_rmse": p.rmse,
        "T_rmse": t.rmse,
        "P_rmse_to_10_kbar": found.errors(0, measured[:, 0] <= 10).rmse,
        "P_coverage": p.coverage,
        "T_coverage": t.coverage,
        "T_coverage_given": found.errors(1, np.isfinite(found.runs.known_water), True).coverage,
        **{"P_slope": np.nan, **slopes, **baseline},
    }


def wet_arc(found: CrossValidated) -> Iterator[Row]:
    """The hydrous runs of ArcPL; "given" is with their water."""
    rows = found.runs.wet_arc
    p, t, given = found.errors(0, rows), found.errors(1, rows), found.errors(1, rows, True)
    yield {
        "runs": rows.sum(),
        **{"P_rmse": p.rmse, "T_rmse": t.rmse, "T_bias": t.bias},
        **{"T_rmse_given": given.rmse, "T_bias_given": given.bias},
        **{"P_coverage": p.coverage, "T_coverage": t.coverage, "T_coverage_given": given.coverage},
    }


def silicic(found: CrossValidated) -> Iterator[Row]:
    """The runs whose melt is silicic."""
    rows = found.runs.is_silicic
    p, t, given = found.errors(0, rows), found.errors(1, rows), found.errors(1, rows, True)
    yield {
        "runs": rows.sum(),
        **{"P_rmse": p.rmse, "T_rmse": t.rmse, "T_bias": t.bias},
        **{"P_coverage": p.coverage, "T_coverage": t.coverage, "T_coverage_given": given.coverage},
    }


def hygrometer(found: CrossValidated) -> Iterator[Row]:
    """The melt's water."""
    runs = found.runs
    sets = {
        "water known": np.isfinite(runs.known_water),
        "water reported": runs.assemblage.water > 0,
        "wet arc": runs.wet_arc,
        "silicic": runs.is_silicic & np.isfinite(runs.known_water),
        "dry": runs.known_water == 0,
    }
    for name, rows in sets.items() if found.mode.gives_water else ():
        yield {"among": name, "runs": rows.sum(), **found.errors(2, rows)._asdict()}


def by_range(found: CrossValidated) -> Iterator[Row]:
    """How far the estimates lean to the middle."""
    for target, (name, edges) in enumerate(_RANGES.items()):
        bins = np.digitize(found.runs.measured[:, target], edges[1:-1], right=True)
        for number, (low, high) in enumerate(pairwise(edges)):
            errors = found.errors(target, bins == number)
            if np.isfinite(errors.rmse):
                span = f"{low}-{high} {'kbar' if name == 'P' else '°C'}"
                yield {"measured": span, "runs": np.sum(bins == number), **errors._asdict()}


def contrasts(found: CrossValidated) -> Iterator[Row]:
    """Differences between groups of three or more runs.

    `largest_gap` is between the probability and the share that had the right sign, over five
    bins of probability.
    """
    for (target, is_within), pairs in found.contrasts.groupby(["target", "is_within"]):
        unequal = pairs[pairs["truth"] != 0]
        sureness = np.maximum(unequal["chance"], 1 - unequal["chance"])
        was_right = np.sign(unequal["delta"]) == np.sign(unequal["truth"])
        bins = (sureness - was_right).groupby(np.digitize(sureness, _SURENESS[1:-1]))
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
