"""Nested validation, and the final model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lithoml.automl.models.fitting import Problem, Trainer
from lithoml.automl.models.preparation import Preparation
from lithoml.automl.models.search import Plan, make_plan, run_trials
from lithoml.errors import InputError
from lithoml.learning.model.steps import Members, Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.learning.strata import stratified_folds
from lithoml.progress import Progress

_INNER_FOLDS = 4  # beside a test share
_SHUFFLED_CELLS, _FEWEST_SHUFFLED_ROWS = 3000, 20
_RANDOM_SPLIT_ROWS = 2000


@dataclass(frozen=True)
class HeldOut:
    """The answers for `rows` that were not trained on.

    `harm` has a row for each fold: how far shuffling each feature raised the squared error.
    """

    rows: np.ndarray
    ensemble: np.ndarray
    by_model: Mapping[str, np.ndarray]
    harm: np.ndarray


@dataclass(frozen=True)
class Fitted:
    """Models fitted to the same rows, and the ensemble of them, which takes raw values."""

    ensemble: Pipeline
    models: Mapping[str, Pipeline]
    prepare: Pipeline
    preparation: Preparation


@dataclass(frozen=True)
class Study:
    """`random_split` is the `final` model's plan, validated with no regard for groups."""

    plan: Plan
    final: Fitted
    held_out: HeldOut
    random_split: HeldOut | None
    folds: int


def run_study(problem: Problem, compare_random: bool, progress: Progress) -> Study:
    """Search and fit within each training fold, then once more on all the rows."""
    folds, tested = _split(problem, problem.groups)
    trials = run_trials(problem, folds, tested, progress)
    plan = make_plan(problem, trials, folds)
    tasks = [(problem, plan, np.zeros(len(folds), dtype=bool), True)]
    tasks += [(problem, make_plan(problem, trials, folds, k), folds == k, True) for k in tested]
    if compare_random:
        mixed, offered = _split(problem, np.arange(len(folds)))
        needed = int(np.ceil(_RANDOM_SPLIT_ROWS / (mixed == offered[0]).sum()))
        tasks += [(problem, plan, mixed == k, False) for k in offered[:needed]]
    final, *tests = run_jobs(
        _fit_and_test, tasks, jobs=problem.settings.jobs, progress=progress, task="Validating"
    )
    assert isinstance(final, Fitted)
    held_out = [test for test in tests if isinstance(test, HeldOut)]
    grouped, random = held_out[: len(tested)], held_out[len(tested) :]
    return Study(plan, final, _joined(grouped), _joined(random) if random else None, len(tested))


def _split(problem: Problem, groups: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Return each row's fold, and the folds that are tested on."""
    settings, strata = problem.settings, problem.strata
    if not (share := settings.test_share):
        folds = stratified_folds(groups, strata, settings.folds, settings.seed)
        return folds, np.unique(folds).tolist()
    percentile = stratified_folds(groups, strata, 100, settings.seed)
    rest = np.floor((percentile + 1) * share) == np.floor(percentile * share)
    folds = np.zeros(len(groups), dtype=np.intp)
    folds[rest] = 1 + stratified_folds(groups[rest], strata[rest], _INNER_FOLDS, settings.seed)
    if rest.all() or folds.max() < 2:
        raise InputError(
            f"There are too few rows or groups for a test share of {share:g}. "
            "Leave out --test-share, and all of them are tested in turn."
        )
    return folds, [0]


def _fit_and_test(problem: Problem, plan: Plan, test: np.ndarray, full: bool) -> Fitted | HeldOut:
    """Fit on the rows outside the mask `test`, and answer for it; with none, return the fit.

    Unless `full`, only the ensemble is wanted.
    """
    trainer = Trainer(problem, np.flatnonzero(~test))
    used = plan.members
    models = {
        name: trainer.fit(name, plan.settings[name]) for name in (plan.weights if full else used)
    }
    members = Members(tuple(models[name] for name in used))
    ensemble = Pipeline(problem.x.shape[1], (trainer.prepare, members, plan.pool))
    if not test.any():
        return Fitted(ensemble, models, trainer.prepare, trainer.preparation)
    rows, prepared = np.flatnonzero(test), trainer.prepare(problem.x[test])
    answers = {name: model(prepared) for name, model in models.items()}
    pooled = plan.pool(np.hstack([answers[name] for name in used]))
    harm = _harm_of_shuffling(problem, ensemble, rows) if full else np.zeros(ensemble.inputs)
    return HeldOut(rows, pooled, answers, harm[None])


def _harm_of_shuffling(problem: Problem, ensemble: Pipeline, test: np.ndarray) -> np.ndarray:
    """Give some test rows another row's value of each feature in turn."""
    rng, features = np.random.default_rng(problem.settings.seed), ensemble.inputs
    rows = np.resize(rng.permutation(test), max(_SHUFFLED_CELLS // features, _FEWEST_SHUFFLED_ROWS))
    x = np.tile(problem.x[rows], (features + 1, 1, 1))
    for feature in range(features):
        x[feature, :, feature] = rng.choice(problem.x[:, feature], len(rows))
    answers = ensemble(x.reshape(-1, features)).reshape(features + 1, len(rows), -1)
    errors = (
        np.square(answers[:, :, : problem.y.shape[1]] - problem.y[rows]).sum(axis=2).mean(axis=1)
    )
    return errors[:-1] - errors[-1]


def _joined(parts: Sequence[HeldOut]) -> HeldOut:
    return HeldOut(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.ensemble for part in parts]),
        {name: np.concatenate([p.by_model[name] for p in parts]) for name in parts[0].by_model},
        np.concatenate([part.harm for part in parts]),
    )
