"""`lithoml regress`: a table and a column of numbers in, a validated model with intervals out."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import skew

from lithoml.automl import options
from lithoml.automl.data.samples import gather_samples
from lithoml.automl.data.targets import number_target, read_with_target
from lithoml.automl.results import narrative
from lithoml.automl.results.answers import bounds, quantity_of, unit_after
from lithoml.automl.results.figures import agreement_figure
from lithoml.automl.results.supervised import Evaluation
from lithoml.automl.settings import Grid, Settings
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.intervals import conformal_quantile, coverage
from lithoml.learning.parallel import on_cluster
from lithoml.learning.splits import train_test_rows
from lithoml.learning.strata import stratified_folds
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.display import ranged
from lithoml.report.result import Result

_VERY_SKEWED = 2.0


@takes(*options.REGRESS, PLOT)
def regress(
    source: Source,
    target: str,
    *,
    features: Listed = (),
    exclude: Listed = (),
    all_numbers: bool = False,
    column: str | None = None,
    coordinates: Listed = (),
    close: bool = True,
    impute: str = "regression",
    transform: str = "log",
    group: str | None = None,
    blocks: float | None = None,
    learn_gaps: bool = False,
    folds: int = 5,
    test_share: float | None = None,
    models: Listed = (),
    grid: Grid = (),
    budget: int | None = None,
    target_scale: str = "auto",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Learn a number from a table of analyses, with 90% intervals.

    It works as `classify` does. The intervals are conformal: sized on held-out groups.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    target : str
        The column of numbers.
    reading : ReadOptions, optional
        Overrides for the table reader.
    progress : callable, optional
        Is told each task's name, how much of it is done, and its size.

    Returns
    -------
    Result
        Its table holds each row's held-out `prediction`, `prediction_low` and `prediction_high`,
        its `card` the scores, and its `model` the ensemble fitted to all the rows.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> result = regress(ROCKS, "Depth_km", group="Site", models="linear", jobs=1)
    >>> round(result.card["coverage"], 1)
    0.9
    """
    settings = Settings.of(locals(), options.REGRESS)
    table, answers = read_with_target(source, target, reading)
    samples = gather_samples(
        table, number_target(table, answers), settings, drop_gaps=impute == "drop"
    )
    log = _takes_logs(samples.y, target_scale, answers.name)
    y = (np.log(samples.y) if log else samples.y)[:, None]
    scorer, ranked_by = partial(_scorer, samples.y, log), "r2_of_logs" if log else "r2"
    with on_cluster(scheduler):
        evaluation = Evaluation.run(samples, y, scorer, ranked_by, progress)
    return _result(evaluation, log).with_plots(plot)


def _result(evaluation: Evaluation, log: bool) -> Result:
    samples = evaluation.samples
    column = samples.target.column
    held_out = evaluation.validation.held_out
    rows = held_out.rows
    y = evaluation.problem.y[rows, 0]
    sized = _calibrated(y, held_out.ensemble)
    interval: dict[str, Any] = {"log": log, "never_negative": bool(samples.y.min() >= 0), **sized}
    errors, disagreement = held_out.without.T
    lacking = errors**2 - (sized["factor"] * (disagreement + sized["offset"])) ** 2
    interval["without"] = [max(conformal_quantile(each), 0) ** 0.5 for each in lacking]
    covered = _coverage(y, held_out.ensemble, samples.grouping.codes[rows], samples.settings.seed)
    quantity = quantity_of(column.name, column.unit)
    figure = partial(
        agreement_figure,
        "Held-out predictions",
        measured=samples.y[rows],
        predicted=bounds(held_out.ensemble, interval, samples.x[rows])[:, 0],
        names=np.array(samples.table.ids)[samples.rows[rows]],
        quantity=quantity.label,
        log=log,
        rows=samples.rows[rows],
    )
    scores = evaluation.scores
    unit = unit_after(column.name, column.unit)
    headline = (
        f"R² is {scores['r2']} and the RMSE {scores['rmse']}{unit}, "
        f"{narrative.split(samples, evaluation.validation)}."
    )
    return evaluation.result(
        narrative.opening(samples, headline),
        {"coverage": covered, "interval": interval, "target_unit": column.unit},
        {},
        figure,
        {},
        _doubts(evaluation),
        answer=[
            f"The model predicts {quantity.words} to within {ranged(*scores['mae'])}{unit} on "
            f"average, tested on {narrative.tested_on(samples)}.",
            f"Its 90% intervals held {covered:.0%} of the true values.",
        ],
        key_table=pd.DataFrame(
            {
                "Score": [narrative.SCORE_NAMES[name] for name in scores],
                "The model": [ranged(*score) for score in scores.values()],
                "Always the mean": [
                    ranged(round(evaluation.baseline[name], 9), 0, 0) for name in scores
                ],
            }
        ),
    )


def _takes_logs(truth: np.ndarray, scale: str, name: str) -> bool:
    if np.ptp(truth) == 0:
        raise InputError(
            f"{name!r} is {truth[0]:g} in every usable row: there is nothing to learn.", "target"
        )
    if truth.min() <= 0:
        if scale == "log":
            raise InputError(
                f"{name!r} goes down to {truth.min():g}, which has no logarithm.", "target_scale"
            )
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
    half = np.empty(len(y))
    for sized_on, test in train_test_rows(stratified_folds(groups, np.zeros(len(y)), 10, seed)):
        sized = _calibrated(y[sized_on], outputs[sized_on])
        half[test] = sized["factor"] * (outputs[test, 1] + sized["offset"])
    return coverage(y, outputs[:, 0] - half, outputs[:, 0] + half)


def _scorer(
    truth: np.ndarray, log: bool, rows: np.ndarray, outputs: np.ndarray
) -> Callable[[np.ndarray], dict[str, float]]:
    measured, estimate = truth[rows], outputs[:, 0]
    floor = 0 if truth.min() >= 0 else -np.inf
    errors = (np.exp(np.minimum(estimate, 100)) if log else np.maximum(estimate, floor)) - measured

    def scores(weights: np.ndarray) -> dict[str, float]:
        mean = partial(np.average, weights=weights)

        def r2(errors: np.ndarray, values: np.ndarray) -> float:
            variance = mean((values - mean(values)) ** 2)
            return float(1 - mean(errors**2) / variance) if variance else 0.0

        logs = {"r2_of_logs": r2(estimate - np.log(measured), np.log(measured))} if log else {}
        sizes = {"rmse": float(mean(errors**2) ** 0.5), "mae": float(mean(abs(errors)))}
        return {"r2": r2(errors, measured), **sizes, **logs}

    return scores


def _doubts(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.scores[evaluation.ranked_by].low <= 0:
        yield "The model is not clearly better than the mean. It needs more rows or other features."
    others = evaluation.other_lines(lambda scores: f"R² is {scores['r2']:.2f}")
    yield from narrative.split_doubts(evaluation.samples, others)
