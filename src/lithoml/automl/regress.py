"""`lithoml regress`: a table and a column of numbers in, a validated model with intervals out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import skew

from lithoml.automl.data.samples import gather_samples
from lithoml.automl.data.targets import number_target, read_with_target
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.validation import run_study
from lithoml.automl.results import narrative, plots
from lithoml.automl.results.answers import bounds
from lithoml.automl.results.supervised import Judged
from lithoml.automl.settings import RegressSettings
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.intervals import conformal_quantile, coverage
from lithoml.learning.parallel import on_cluster
from lithoml.learning.splits import train_test_rows
from lithoml.learning.strata import stratified_folds
from lithoml.progress import Progress, silent
from lithoml.report.result import Figure, Result

_VERY_SKEWED = 2.0


def regress(
    source: Source,
    target: str,
    *,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Learn the numbers in the column `target` of a file or DataFrame, with 90% intervals.

    `options` are the fields of `RegressSettings`. The result is laid out as that of `classify`.
    """
    settings = RegressSettings(**options)
    table, column = read_with_target(source, target, reading)
    samples = gather_samples(
        table, number_target(table, column), settings, drop_gaps=settings.impute == "drop"
    )
    truth, groups = samples.y, samples.grouping.codes
    log = _takes_logs(truth, settings.target_scale, column.name)
    y = (np.log(truth) if log else truth)[:, None]
    problem = Problem(samples.x, y, groups, samples.is_analyte, settings)
    with on_cluster(settings.scheduler):
        study = run_study(problem, samples.grouping.matters, progress)
    judged = Judged(
        samples, problem, study, partial(_scorer, truth, log), "r2_of_logs" if log else "r2"
    )
    rows, outputs = study.held_out.rows, study.held_out.ensemble
    never_negative = bool(column.unit and truth.min() >= 0)
    interval = {"log": log, "never_negative": never_negative, **_calibrated(y[rows, 0], outputs)}
    covered = _coverage(y[rows, 0], outputs, groups[rows], settings.seed)
    figure = Figure(
        "predicted",
        "Held-out predictions against the measured values.",
        partial(
            plots.agreement,
            measured=truth[rows],
            predicted=bounds(outputs, interval)[:, 0],
            names=np.array(table.ids)[samples.rows[rows]],
            quantity=column.name,
            log=log,
        ),
        (5.5, 5),
    )
    card = {"coverage": covered, "interval": interval}
    return judged.result(_summary(judged, covered), card, {}, [figure])


def _takes_logs(truth: np.ndarray, scale: str, name: str) -> bool:
    if np.ptp(truth) == 0:
        raise InputError(
            f"{name!r} is {truth[0]:g} in every usable row: there is nothing to learn."
        )
    if truth.min() <= 0:
        if scale == "log":
            raise InputError(f"{name!r} goes down to {truth.min():g}, which has no logarithm.")
        return False
    is_skewed = skew(truth) > max(_VERY_SKEWED, 2 * abs(skew(np.log(truth))))
    return scale == "log" or (scale == "auto" and bool(is_skewed))


def _calibrated(y: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
    """Size the intervals on held-out errors. They widen where the models disagree."""
    estimate, disagreement = outputs.T
    offset = float(disagreement.mean()) or 1.0
    factor = conformal_quantile(np.abs(y - estimate) / (disagreement + offset))
    return {"offset": offset, "factor": factor}


def _coverage(y: np.ndarray, outputs: np.ndarray, groups: np.ndarray, seed: int) -> float:
    """Return the share of held-out rows inside intervals that were sized on other groups."""
    groups = groups if len(np.unique(groups)) > 1 else np.arange(len(y))
    ends = np.empty((len(y), 3))
    for sized_on, test in train_test_rows(stratified_folds(groups, np.zeros(len(y)), 10, seed)):
        interval = _calibrated(y[sized_on], outputs[sized_on])
        ends[test] = bounds(outputs[test], {"log": False, "never_negative": False, **interval})
    return coverage(y, ends[:, 1], ends[:, 2])


def _scorer(
    truth: np.ndarray, log: bool, rows: np.ndarray, outputs: np.ndarray
) -> Callable[[np.ndarray], dict[str, float]]:
    measured, estimate = truth[rows], outputs[:, 0]
    errors = (np.exp(np.minimum(estimate, 100)) if log else estimate) - measured

    def scores(weights: np.ndarray) -> dict[str, float]:
        mean = partial(np.average, weights=weights)

        def r2(errors: np.ndarray, values: np.ndarray) -> float:
            variance = mean((values - mean(values)) ** 2)
            return float(1 - mean(errors**2) / variance) if variance else 0.0

        logs = {"r2_of_logs": r2(estimate - np.log(measured), np.log(measured))} if log else {}
        sizes = {"rmse": float(mean(errors**2) ** 0.5), "mae": float(mean(abs(errors)))}
        return {"r2": r2(errors, measured), **sizes, **logs}

    return scores


def _summary(judged: Judged, covered: float) -> list[str]:
    scores, ranked_by = judged.scores, judged.ranked_by
    lines = [
        f"R² is {scores['r2']} and the RMSE {scores['rmse']}, "
        f"{narrative.split(judged.samples, judged.study)}.",
        f"The 90% intervals held {covered:.0%} of the held-out rows.",
        f"Always answering the mean gives an RMSE of {judged.baseline['rmse']:.4g}."
        + (" The model is not clearly better." if scores[ranked_by].low <= 0 else ""),
    ]
    if ranked_by != "r2":
        lines.insert(1, f"The target was learned as logarithms, whose R² is {scores[ranked_by]}.")
    if mixed := judged.random_split:
        lines.append(
            f"A random split, which lets a group vouch for itself, gives R² {mixed['r2']:.3f} "
            f"and RMSE {mixed['rmse']:.4g}."
        )
    return lines
