"""Nested validation, and the final model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from lithoml.automl.models.fitting import Problem, Trainer
from lithoml.automl.models.preparation import Preparation
from lithoml.automl.models.reference import fit_reference, keeps_rows
from lithoml.automl.models.search import Plan, make_plan, run_trials
from lithoml.automl.models.typicality import Reference
from lithoml.errors import InputError
from lithoml.learning.model.steps import Members, Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.learning.strata import stratified_folds
from lithoml.progress import Progress

_INNER_FOLDS = 4  # beside a test share
_SHUFFLED_CELLS, _FEWEST_SHUFFLED_ROWS = 2000, 20
_ENOUGH_GROUPS = 1000
_HIDDEN_ROWS = 80


@dataclass(frozen=True)
class HeldOutAnswers:
    """The answers for `rows` that were not trained on.

    `importance` has a row for each fold: how far shuffling each feature raised the squared error.
    `without` has, for some rows and each feature, the error and the models' disagreement when that
    feature was taken away.
    `distances` and `nearest` are from the fold's own reference set.
    """

    rows: np.ndarray
    ensemble: np.ndarray
    by_model: Mapping[str, np.ndarray]
    importance: np.ndarray
    without: np.ndarray
    distances: np.ndarray
    nearest: np.ndarray


@dataclass(frozen=True)
class FittedEnsemble:
    """Models fitted to the same rows, and the ensemble of them, which takes raw values."""

    ensemble: Pipeline
    models: Mapping[str, Pipeline]
    preparation: Preparation
    reference: Reference | None


@dataclass(frozen=True)
class Validation:
    """`others` holds the quick models' answers under other groupings, by the name of each."""

    plan: Plan
    final: FittedEnsemble
    held_out: HeldOutAnswers
    others: Mapping[str, HeldOutAnswers]
    folds: int


def validate(
    problem: Problem, groupings: Mapping[str, np.ndarray], likely: str | None, progress: Progress
) -> Validation:
    """Search and fit within each training fold, then once more on all the rows.

    The chosen settings are also tested with each of the further `groupings` held out. Under the
    `likely` one, rows are also looked up among the training rows.
    """
    folds, tested = _split(problem, problem.groups)
    trials = run_trials(problem, folds, tested, progress)
    plan = make_plan(problem, trials, folds)
    quick = make_plan(problem, trials, folds, quick=True) if groupings else plan
    tasks = [(problem, plan, np.zeros(len(folds), dtype=bool), True, True)]
    tasks += [
        (problem, make_plan(problem, trials, folds, k), folds == k, True, True) for k in tested
    ]
    owners: list[str | None] = [None] * len(tested)
    for name, groups in groupings.items():
        tests = _further_tests(problem, groups)
        tasks += [(problem, quick, test, False, name == likely) for test in tests]
        owners += [name] * len(tests)
    final, *answers = run_jobs(
        _fit_and_test, tasks, jobs=problem.settings.jobs, progress=progress, task="Validating"
    )
    parts: dict[str | None, list[HeldOutAnswers]] = defaultdict(list)
    for owner, answer in zip(owners, answers, strict=True):
        parts[owner].append(cast(HeldOutAnswers, answer))
    others = {name: _joined(parts[name]) for name in groupings}
    return Validation(plan, cast(FittedEnsemble, final), _joined(parts[None]), others, len(tested))


def _further_tests(problem: Problem, groups: np.ndarray) -> list[np.ndarray]:
    """Return the test rows of each fold, but of no more folds than a fair score needs."""
    folds = stratified_folds(groups, problem.strata, problem.settings.folds, problem.settings.seed)
    tests = [folds == fold for fold in np.unique(folds)]
    counts = np.cumsum([len(np.unique(groups[test])) for test in tests])
    return tests[: int(np.searchsorted(counts, _ENOUGH_GROUPS)) + 1]


def _split(problem: Problem, groups: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Return each row's fold, and the folds that are tested on."""
    settings, strata = problem.settings, problem.strata
    if not (share := settings.test_share):
        folds = stratified_folds(groups, strata, settings.folds, settings.seed)
        return folds, np.unique(folds).tolist()
    percentile = stratified_folds(groups, strata, 100, settings.seed)
    rest = np.floor((percentile + 1) * share) == np.floor(percentile * share)
    if len(np.unique(strata[~rest])) < len(np.unique(strata)) and len(np.unique(groups)) < 100:
        # Few groups fall unevenly into hundredths. Test the coarser part with most classes.
        parts = stratified_folds(groups, strata, round(1 / share), settings.seed)
        rest = parts != max(np.unique(parts), key=lambda x: len(np.unique(strata[parts == x])))
    folds = np.zeros(len(groups), dtype=np.intp)
    folds[rest] = 1 + stratified_folds(groups[rest], strata[rest], _INNER_FOLDS, settings.seed)
    if rest.all() or folds.max() < 2:
        raise InputError(
            f"There are too few rows or groups for a test share of {share:g}. "
            "Leave out `test_share=`, and all of them are tested in turn."
        )
    return folds, [0]


def _fit_and_test(
    problem: Problem, plan: Plan, test: np.ndarray, full: bool, looks_up: bool
) -> FittedEnsemble | HeldOutAnswers:
    """Fit on the rows outside the mask `test`, and answer for it; with none, return the fit.

    Unless `full`, only the ensemble is wanted.
    """
    trainer = Trainer(problem, np.flatnonzero(~test), quick=not full and problem.has_classes)
    used = plan.members
    light = problem.is_tested_lightly and bool(test.any())
    models = {
        name: trainer.fit(name, plan.settings[name], light)
        for name in (plan.weights if full else used)
    }
    members = Members(tuple(models[name] for name in used))
    ensemble = Pipeline(problem.x.shape[1], (trainer.prepare, members, plan.pool))
    needs_reference = looks_up and (problem.has_classes or keeps_rows(problem))
    reference = fit_reference(trainer) if needs_reference else None
    if not test.any():
        return FittedEnsemble(ensemble, models, trainer.preparation, reference)
    rows = np.flatnonzero(test)
    prepared = trainer.prepare(problem.x[test])
    answers = {name: model(prepared) for name, model in models.items()}
    pooled = plan.pool(np.hstack([answers[name] for name in used]))
    importance = np.zeros((0, ensemble.inputs))
    without = np.zeros((0, ensemble.inputs, 2))
    if full:
        importance = _permutation_importance(problem, ensemble, rows)[None]
    if full and not problem.has_classes:
        without = _errors_without(problem, ensemble, rows)
    nothing = np.zeros((len(rows), 1)), np.full(len(rows), "", dtype=object)
    found = reference.look_up(problem.x[test], problem.y.shape[1]) if reference else nothing
    return HeldOutAnswers(rows, pooled, answers, importance, without, *found)


def _errors_without(problem: Problem, ensemble: Pipeline, test: np.ndarray) -> np.ndarray:
    """Take each feature in turn from some test rows."""
    rows = np.random.default_rng(problem.settings.seed).permutation(test)[:_HIDDEN_ROWS]
    found = np.zeros((len(rows), ensemble.inputs, 2))
    for feature in np.flatnonzero(problem.can_be_missing):
        is_hidden = np.arange(ensemble.inputs) == feature
        found[:, feature] = ensemble(np.where(is_hidden, np.nan, problem.x[rows]))
        found[:, feature, 0] -= problem.y[rows, 0]
    return found


def _permutation_importance(problem: Problem, ensemble: Pipeline, test: np.ndarray) -> np.ndarray:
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


def _joined(parts: Sequence[HeldOutAnswers]) -> HeldOutAnswers:
    return HeldOutAnswers(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.ensemble for part in parts]),
        {name: np.concatenate([p.by_model[name] for p in parts]) for name in parts[0].by_model},
        np.concatenate([part.importance for part in parts]),
        np.concatenate([part.without for part in parts]),
        np.concatenate([part.distances for part in parts]),
        np.concatenate([part.nearest for part in parts]),
    )
