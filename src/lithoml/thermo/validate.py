"""`lithoml validate thermo`: every method's error and coverage on studies that it never saw."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lithoml.learning.intervals import coverage, rmse
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.report.targets import against_target
from lithoml.thermo import figures
from lithoml.thermo.calibration import calibrate
from lithoml.thermo.experiments import Experiments, gaia_calibration, published
from lithoml.thermo.fitting import Settings
from lithoml.thermo.holdout import HeldOut, errors_of, gathered, hold_out, rmse_pair
from lithoml.thermo.narrative import CITATIONS
from lithoml.thermo.thermobarometer import (
    METHODS,
    Estimates,
    check_method,
    mode_name,
    with_intervals,
)
from lithoml.thermo.train import FOLDS

_PUBLISHED = {"forest": ("3.2 / 72.5", "2.7 / 44.9"), "gaia": ("0.9 / 28", "")}


def validate_thermo(
    *,
    methods: Sequence[str] = METHODS,
    repeats: int = 3,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Score the methods on Jorgenson's experiments: 5 folds by study, mean of `repeats` seeds."""
    data, methods = published(), [check_method(method) for method in methods]
    tasks = [
        (data, method, with_liquid, seed + repeat)
        for method in methods
        for with_liquid in (False, True)
        for repeat in range(repeats)
    ]
    runs = run_jobs(cross_validate, tasks, jobs=jobs, progress=progress, task="Folds by study")
    rows = [
        {"method": method, "mode": mode_name(with_liquid), **_scores(*run)}
        for (_, method, with_liquid, _), run in zip(tasks, runs, strict=True)
    ]
    scores = pd.DataFrame(rows).groupby(["method", "mode"], sort=False).mean()
    on_water = [name for name in scores if name.startswith(("hydrous", "deep"))]
    tables = {
        "Temperature and water": scores[on_water].round(1).reset_index(),
        "Random splits": _random_splits(data, methods, seed, jobs, progress),
    }
    if {"ensemble", "forest"} <= set(methods):
        tables["Targets for the ensemble"] = _targets(scores)
    core = data[data.core]
    return Result(
        title="Thermobarometry on held-out studies",
        table=scores.drop(columns=on_water).round(2).reset_index(),
        summary=[
            f"{len(core):,} experiments from {len(set(core.study))} studies; {FOLDS} folds by "
            f"study, mean of {repeats} fold seeds. Errors are RMSE in kbar and °C, with water "
            "withheld unless a column says otherwise. Coverage is the percentage inside the 90% "
            "interval, for studies used neither to fit nor to calibrate.",
            f"{np.sum(core.analyses.water > 0)} experiments are hydrous, and "
            f"{core.deep_and_hot.sum()} deep and hot (over 10 kbar, from 1300 °C, taken as dry).",
        ],
        tables={title: table for title, table in tables.items() if len(table)},
        figures=[
            figures.held_out(f"{method}/{mode_name(with_liquid)}", run[0].measured, run[1].value)
            for (_, method, with_liquid, fold_seed), run in zip(tasks, runs, strict=True)
            if fold_seed == seed
        ],
        citations=list(CITATIONS.values()),
    )


def cross_validate(
    data: Experiments, method: str, with_liquid: bool, seed: int
) -> tuple[Experiments, Estimates, Estimates]:
    """Return the core experiments with their estimates, water withheld and water given.

    A fold's intervals are calibrated on the other four, each predicted by a model that saw
    neither it nor the fold under test. One such model serves both folds of its pair.
    """
    folds, settings = group_folds(data.study, FOLDS, seed), Settings(seed)

    def without(*left_out: int) -> HeldOut:
        return hold_out(data, np.isin(folds, left_out), method, with_liquid, settings)

    pairs = {pair: without(*pair) for pair in combinations(range(FOLDS), 2)}
    rows, withheld, given = [], [], []
    for fold in range(FOLDS):
        inner = gathered(
            [held.where(folds != fold) for pair, held in pairs.items() if fold in pair]
        )
        calibration = calibrate(data[inner.rows], inner.withheld, inner.given)
        outer = without(fold)
        rows.append(outer.rows)
        withheld.append(with_intervals(outer.withheld, *calibration))
        given.append(with_intervals(outer.given, *calibration))
    return data[np.concatenate(rows)], _joined(withheld), _joined(given)


def _joined(pieces: list[Estimates]) -> Estimates:
    return Estimates(*(np.concatenate(field) for field in zip(*pieces, strict=True)))


def _scores(data: Experiments, withheld: Estimates, given: Estimates) -> dict[str, float]:
    answered = np.isfinite(withheld.value + given.value).all(axis=1)
    hydrous, deep = answered & (data.analyses.water > 0), answered & data.deep_and_hot

    def error(estimates: Estimates, target: int, rows: np.ndarray) -> np.ndarray:
        return (estimates.value - data.measured)[rows, target]

    def covered(estimates: Estimates, target: int, rows: np.ndarray) -> float:
        bounds = (each[rows, target] for each in (data.measured, estimates.low, estimates.high))
        return 100 * coverage(*bounds)

    return {
        "answered": answered.sum(),
        "P_rmse": rmse(error(withheld, 0, answered)),
        "T_rmse": rmse(error(withheld, 1, answered)),
        "P_rmse_to_10_kbar": rmse(error(withheld, 0, answered & (data.measured[:, 0] <= 10))),
        "P_coverage": covered(withheld, 0, answered),
        "T_coverage": covered(withheld, 1, answered),
        "hydrous_withheld": rmse(error(withheld, 1, hydrous)),
        "hydrous_given": rmse(error(given, 1, hydrous)),
        "hydrous_bias_given": float(error(given, 1, hydrous).mean()),
        "hydrous_coverage_withheld": covered(withheld, 1, hydrous),
        "hydrous_coverage_given": covered(given, 1, hydrous),
        "hydrous_P_coverage": covered(withheld, 0, hydrous),
        "deep_withheld": rmse(error(withheld, 1, deep)),
        "deep_given_dry": rmse(error(given, 1, deep)),
    }


def _random_splits(
    data: Experiments, methods: Sequence[str], seed: int, jobs: int | None, progress: Progress
) -> pd.DataFrame:
    """Score as the papers did, each method on its own data, with studies on both sides."""
    sets = {"forest": data[data.core], "gaia": gaia_calibration()}
    tasks = [(sets[m], m, mode, seed) for m in methods if m in sets for mode in (False, True)]
    scores = run_jobs(_random_split, tasks, jobs=jobs, progress=progress, task="Random folds")
    return pd.DataFrame(
        {"method": method, "mode": mode_name(mode), "experiments": len(rows)}
        | {"P_rmse": score[0], "T_rmse": score[1], "published": _PUBLISHED[method][mode]}
        for (rows, method, mode, _), score in zip(tasks, scores, strict=True)
    )


def _random_split(data: Experiments, method: str, with_liquid: bool, seed: int) -> list[float]:
    folds = group_folds(range(len(data)), FOLDS, seed)
    held = gathered(
        [hold_out(data, folds == k, method, with_liquid, Settings(seed)) for k in range(FOLDS)]
    )
    return rmse_pair(errors_of(held.withheld, data[held.rows]))


def _targets(scores: pd.DataFrame) -> pd.DataFrame:
    ours = scores.loc["ensemble"]
    alone, paired = ours.loc["cpx"], ours.loc["cpx-liquid"]
    change = 100 * (ours / scores.loc["forest"] - 1)
    rows: list[tuple[str, Any, float | None, float | None]] = [
        ("cpx: P error against the forest's, %", change.P_rmse["cpx"], None, -5),
        ("cpx: T error against the forest's, %", change.T_rmse["cpx"], None, 2),
        ("cpx: hydrous T error, water given", alone.hydrous_given, None, 50),
        ("cpx: hydrous T bias, water given", alone.hydrous_bias_given, -15, 15),
        (
            "cpx: deep T error, dry less withheld",
            alone.deep_given_dry - alone.deep_withheld,
            None,
            0,
        ),
        ("cpx-liquid: P error against the forest's, %", change.P_rmse["cpx-liquid"], None, -9),
        ("cpx-liquid: T error against the forest's, %", change.T_rmse["cpx-liquid"], None, -12),
    ]
    for mode, row in (("cpx", alone), ("cpx-liquid", paired)):
        rows += [
            (f"{mode}: P coverage, %", row.P_coverage, 87, 94),
            (f"{mode}: T coverage, %", row.T_coverage, 87, 94),
            (f"{mode}: hydrous P coverage, %", row.hydrous_P_coverage, 85, None),
            (
                f"{mode}: hydrous T coverage, water withheld, %",
                row.hydrous_coverage_withheld,
                85,
                None,
            ),
        ]
    return pd.DataFrame(
        {"figure": name} | against_target(round(value, 1), *bounds) for name, value, *bounds in rows
    )
