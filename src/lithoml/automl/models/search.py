"""Choosing each model's settings, and the ensemble's weights, without a look at the test rows.

A trial leaves out two folds and answers for both. When either fold is the test, the answers for
the other are an inner validation that never saw it, so one fit serves two nested searches.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np

from lithoml.automl.models.ensembling import pool_classes, pool_numbers
from lithoml.automl.models.families import FAMILIES, candidates
from lithoml.automl.models.fitting import Problem, Trainer
from lithoml.learning.intervals import rmse
from lithoml.learning.model.steps import Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.progress import Progress

_TRIAL_ROWS, _JUDGED_ROWS = 2500, 1500
_SMALL_TABLE, _MOST_PAIRS = 600, 10


@dataclass(frozen=True)
class Trial:
    """What each model answered for `rows`, as (settings, rows, outputs), trained without them."""

    left_out: tuple[int, int]
    rows: np.ndarray
    answers: Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Plan:
    """Each model's chosen settings and weight, and the steps that `pool` the `members`' answers."""

    settings: Mapping[str, Mapping[str, Any]]
    weights: Mapping[str, float]
    members: Sequence[str]
    pool: Pipeline


def run_trials(
    problem: Problem, folds: np.ndarray, tested: Sequence[int], progress: Progress
) -> list[Trial]:
    """Try every candidate without pairs of folds: all pairs in a small table, else neighbours."""
    present = np.unique(folds).tolist()
    pairs = [pair for pair in combinations(present, 2) if set(pair) & set(tested)]
    if len(pairs) > _MOST_PAIRS or (len(tested) > 3 and len(folds) > _SMALL_TABLE):
        pairs = list(zip(present, present[1:] + present[:1], strict=True))
    tasks = [(problem, folds, pair) for pair in pairs]
    return run_jobs(_trial, tasks, jobs=problem.settings.jobs, progress=progress, task="Searching")


def make_plan(
    problem: Problem,
    trials: Sequence[Trial],
    folds: np.ndarray,
    test: int | None = None,
    quick: bool = False,
) -> Plan:
    """Choose by squared error, from answers that owe nothing to the fold `test`.

    Numbers are planned by absolute error too, which suits heavy tails and many exact zeros. That
    plan is taken if it gains more in the mean absolute error than it loses in the RMSE.
    A `quick` plan leaves out the slow models, unless there are no others.
    """
    listed = candidates(problem.settings)
    listed = {
        name: listed[name] for name in listed if quick and not FAMILIES[name].is_slow
    } or listed
    fair = [trial for trial in trials if test is None or test in trial.left_out]
    rows = np.concatenate([trial.rows for trial in fair])
    judged = folds[rows] != test
    y = problem.y[rows[judged]]
    answers = {
        name: np.concatenate([trial.answers[name] for trial in fair], axis=1)[:, judged]
        for name in listed
    }

    def planned(power: int) -> tuple[Plan, np.ndarray]:
        winners = {
            n: int((abs(x - y) ** power).mean(axis=(1, 2)).argmin()) for n, x in answers.items()
        }
        best = np.array([answers[name][winner] for name, winner in winners.items()])
        if problem.has_classes:
            pool = pool_classes(best, y, problem.settings.balance)
        else:
            pool = pool_numbers(best, y, power)
        settings = {name: listed[name][winner] for name, winner in winners.items()}
        weights = dict(zip(settings, pool.weights.tolist(), strict=True))
        return Plan(settings, weights, list(compress(settings, pool.members)), pool.steps), best

    def misfit(option: tuple[Plan, np.ndarray]) -> float:
        errors = option[0].pool(np.hstack(list(option[1])))[:, 0] - y[:, 0]
        return float(abs(errors).mean() * rmse(errors))

    return planned(2)[0] if problem.has_classes else min(map(planned, (2, 1)), key=misfit)[0]


def _trial(problem: Problem, folds: np.ndarray, pair: tuple[int, int]) -> Trial:
    training = np.flatnonzero(~np.isin(folds, pair))
    trainer = Trainer(problem, problem.sample(training, _TRIAL_ROWS), quick=True)
    rows = np.concatenate(
        [problem.sample(np.flatnonzero(folds == fold), _JUDGED_ROWS // 2) for fold in pair]
    )
    prepared = trainer.prepare(problem.x[rows])
    answers = {
        name: np.array([trainer.fit(name, setting)(prepared) for setting in tried])
        for name, tried in candidates(problem.settings).items()
    }
    return Trial(pair, rows, answers)
