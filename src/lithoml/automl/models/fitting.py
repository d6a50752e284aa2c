"""Fitting models to one set of training rows: preparation, balancing and each learner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithoml.automl.models.families import FAMILIES
from lithoml.automl.models.learners import TrainingSet
from lithoml.automl.models.preparation import fit_preparation, with_gap_marks
from lithoml.automl.models.views import fit_views
from lithoml.automl.settings import Settings
from lithoml.learning.model.steps import Dense, Pipeline, Scale, Step

_MOST_GROWTH = 5  # upsampling makes a table at most about this many times larger
_LARGE_TABLE = 5000


@dataclass(frozen=True)
class Problem:
    """What is to be learned. `y` has a column of 0 and 1 for each class, or one of numbers."""

    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    is_analyte: np.ndarray
    settings: Settings
    names: np.ndarray
    can_be_missing: np.ndarray
    """Marks the features that a new row may lack one by one, unlike those of a formula."""

    @property
    def has_classes(self) -> bool:
        return self.y.shape[1] > 1

    @property
    def is_tested_lightly(self) -> bool:
        """Whether validation fits fewer trees and networks than the final model has.

        Not for numbers, whose intervals are scaled by how far the final models disagree.
        """
        return self.has_classes and len(self.x) > _LARGE_TABLE

    @property
    def strata(self) -> np.ndarray:
        """Each row's class; the same for all rows when the target is a number."""
        return self.y.argmax(axis=1)

    def sample(self, rows: np.ndarray, most: int) -> np.ndarray:
        """Return at most `most` of `rows`, with the classes in proportion and none lost."""
        return rows[_sampled(self.strata[rows], most, self.settings.seed)]


def _sampled(strata: np.ndarray, most: int, seed: int) -> np.ndarray:
    if len(strata) <= most:
        return np.arange(len(strata))
    places, progress = np.random.default_rng(seed).permutation(len(strata)), np.empty(len(strata))
    for stratum in np.unique(strata):
        members = strata[places] == stratum
        progress[members] = np.arange(members.sum()) / members.sum()
    return places[np.argsort(progress, kind="stable")[:most]]


class Trainer:
    """Fits any model to the same training `rows`, which it prepares once.

    `prepare` maps raw values to what the fitted models take. A `quick` one is for trials.
    """

    def __init__(self, problem: Problem, rows: np.ndarray, quick: bool = False) -> None:
        settings, x = problem.settings, problem.x[rows]
        self.problem, self.rows, self.quick = problem, rows, quick
        y, self._to_answers = _learning_target(problem.y[rows])
        self.preparation = fit_preparation(
            x, problem.is_analyte, settings.transform, settings.impute, settings.seed, y
        )
        self.prepare = self.preparation.values
        if settings.learn_gaps:
            self.prepare = with_gap_marks(self.prepare, x)
            self._z, self._y = self.prepare(x), y
        else:
            self._z, self._y = self.preparation.gap_blind(x, y, settings.seed, may_copy=not quick)
        self._views = fit_views(self._z, self._y, x.shape[1], settings.seed)

    def fit(self, name: str, setting: Mapping[str, Any], light: bool = False) -> Pipeline:
        """Fit one model, as a pipeline from prepared values to probabilities or numbers.

        If `light`, it has as few trees or networks as in a trial.
        """
        problem, family, width = self.problem, FAMILIES[name], self._z.shape[1]
        if not self._y.var():  # one class, or one value, is all that these rows hold
            return Pipeline(width, (Dense(np.zeros((width, problem.y.shape[1])), self._mean()),))
        options = dict(setting)
        view = self._views[options.pop("view")]
        picked = np.sort(_sampled(self._y.argmax(axis=1), family.most_rows, problem.settings.seed))
        repeats, weights = _balanced(
            self._y[picked].argmax(axis=1), problem.settings.balance, problem.settings.seed
        )
        rows = picked[repeats]
        data = TrainingSet(
            view(self._z[rows]), self._y[rows], weights, problem.settings.seed, self.quick or light
        )
        return Pipeline(width, (view, family.fit(data, **options), self._to_answers))

    def _mean(self) -> np.ndarray:
        return self.problem.y[self.rows].mean(axis=0)


def _learning_target(y: np.ndarray) -> tuple[np.ndarray, Step]:
    """Return `y` standardised, or without the classes that it lacks, and the step back."""
    if y.shape[1] == 1:
        scale = Scale.standardising(y)
        return scale(y), scale.inverse()
    present = y.any(axis=0)
    return y[:, present], Dense(np.eye(y.shape[1])[present], np.zeros(y.shape[1]))


def _balanced(classes: np.ndarray, balance: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to learn from, some repeated or left out, and their weights."""
    rows, sizes = np.arange(len(classes)), np.bincount(classes)
    if balance == "weights":
        return rows, sizes.mean() / sizes[classes]
    if balance in ("upsample", "downsample"):
        grown = min(sizes.max(), int(_MOST_GROWTH * sizes.mean()))
        wanted = (
            np.maximum(sizes, grown) if balance == "upsample" else np.minimum(sizes, sizes.min())
        )
        rows = np.random.default_rng(seed).permutation(rows)
        rows = np.concatenate(
            [np.resize(rows[classes[rows] == c], n) for c, n in enumerate(wanted)]
        )
    return rows, np.ones(len(rows))
