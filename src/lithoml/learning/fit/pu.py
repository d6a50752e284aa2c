"""Positive-unlabeled learning by bagging (Mordelet and Vert 2014).

A bag is every positive row and as many unlabeled rows, drawn with replacement, and fits one
learner. A row's score is the mean answer of the learners that never saw it. Rows are put in an
order of their own content first, so the order in which they come changes nothing.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeRegressor

from lithoml.errors import InputError
from lithoml.learning.fit.export import from_boosting, level_order, reading_internals, tree_nodes
from lithoml.learning.model.steps import Members, Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.learning.pu_scores import HeldOutScores
from lithoml.learning.splits import train_test_rows
from lithoml.learning.strata import content_codes, stratified_folds
from lithoml.progress import Progress, silent

LEARNERS = ("trees", "boosting")
SPLIT_SHARE = 1 / 3
"""The share of the features that a tree tries at each split."""
_BAGS_PER_JOB = {"trees": 25, "boosting": 1}


@dataclass(frozen=True)
class Bagging:
    """How to bag. `options` go to scikit-learn's decision tree or HistGradientBoosting."""

    learner: str = "trees"
    bags: int = 100
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.learner not in LEARNERS:
            raise InputError(f"The learner is {' or '.join(LEARNERS)}, not {self.learner!r}.")
        if self.bags < 1:
            raise InputError(f"There must be at least one bag, not {self.bags}.")


DEFAULT_BAGGING = Bagging()
Prepare = Callable[[np.ndarray], tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]]
"""Given training rows, returns them prepared, and the function that prepares other rows."""


class Bagged(NamedTuple):
    """A fitted ensemble.

    `pipeline` gives one score a row. `out_of_bag` scores each unlabeled training row; it is NaN
    for a positive row, and for a row that every bag drew. `importances` sum to 1.
    """

    pipeline: Pipeline
    out_of_bag: np.ndarray
    importances: np.ndarray


def fit_bags(
    x: np.ndarray,
    positive: np.ndarray,
    bagging: Bagging = DEFAULT_BAGGING,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Bagged:
    """Fit the bags on rows `x`, which may hold NaN, of which the mask `positive` are known."""
    x, positive = _checked(x, positive)
    twins = content_codes(x, positive)
    order = np.argsort(twins)
    step = _BAGS_PER_JOB[bagging.learner]
    shared = x[order], positive[order], bagging
    batches = [
        (*shared, min(step, bagging.bags - first), (seed, first))
        for first in range(0, bagging.bags, step)
    ]
    fitted = run_jobs(_fit_batch, batches, jobs=jobs, progress=progress, task="Bagging")
    exports, sums, counts, gains = zip(*fitted, strict=True)
    members = tuple(member for batch in exports for member in batch)
    ensemble = Members(members, "mean") if step == 1 else level_order(members, "mean")
    # Identical rows share their votes, since nothing but their order tells them apart.
    total, votes = (np.bincount(twins[order], np.sum(part, axis=0)) for part in (sums, counts))
    out_of_bag = np.where(votes > 0, total / np.maximum(votes, 1), np.nan)[twins]
    return Bagged(Pipeline(x.shape[1], (ensemble,)), out_of_bag, _shares(np.sum(gains, axis=0)))


def cross_validate_bags(
    x: np.ndarray,
    positive: np.ndarray,
    bagging: Bagging = DEFAULT_BAGGING,
    *,
    groups: np.ndarray | None = None,
    folds: int = 10,
    repeats: int = 10,
    prepare: Prepare | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> HeldOutScores:
    """Score every row, positive or not, by bags that saw nothing of its group.

    Without `groups`, identical rows make a group. `prepare` is fitted anew in each fold.
    """
    x, positive = _checked(x, positive)
    groups = content_codes(x) if groups is None else np.asarray(groups)
    order = np.argsort(content_codes(x, positive))
    splits = [
        (repeat, order[train], order[test])
        for repeat in range(repeats)
        for train, test in train_test_rows(
            stratified_folds(groups, positive, folds, seed + repeat)[order]
        )
    ]
    if any(len(np.unique(positive[train])) < 2 for _, train, _ in splits):
        raise InputError(
            "All the positive rows, or all the unlabeled ones, fall in one fold, so none can be "
            "held out. Choose a group column with more groups."
        )
    tasks = [
        (x, positive, train, test, bagging, (seed, number), prepare)
        for number, (_, train, test) in enumerate(splits)
    ]
    answers = run_jobs(_score_fold, tasks, jobs=jobs, progress=progress, task="Cross-validating")
    scores = np.empty((repeats, len(x)))
    for (repeat, _, test), answer in zip(splits, answers, strict=True):
        scores[repeat, test] = answer
    return HeldOutScores(scores, positive, groups)


def draw_bags(
    positive: np.ndarray, bags: int, seed: tuple[int, int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each bag's rows, and weights that count its draws and balance its two classes.

    No more draws are made than there are unlabeled rows, so some are always left out of the bag.
    """
    rng = np.random.default_rng(seed)
    known, unlabeled = np.flatnonzero(positive), np.flatnonzero(~positive)
    draws = min(len(known), len(unlabeled))
    for _ in range(bags):
        drawn, times = np.unique(rng.choice(unlabeled, draws), return_counts=True)
        weights = np.concatenate([np.ones(len(known)), times * len(known) / draws])
        yield np.concatenate([known, drawn]), weights


def _checked(x: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    positive = np.asarray(positive, dtype=bool)
    if positive.all() or not positive.any():
        raise InputError("There is only one class: PU learning needs positive and unlabeled rows.")
    return np.ascontiguousarray(x, dtype=np.float32), positive


def _learners(
    x: np.ndarray, positive: np.ndarray, bagging: Bagging, bags: int, seed: tuple[int, int]
) -> Iterator[tuple[np.ndarray, Any]]:
    """Yield each bag's rows and its fitted learner."""
    state, has_gaps = np.random.RandomState(seed), bool(np.isnan(x).any())
    labels = positive.astype(np.float64)
    for rows, weights in draw_bags(positive, bags, seed):
        if bagging.learner == "boosting":
            leaf = int(np.clip(len(rows) // 20, 1, 20))
            options = {"early_stopping": False, "min_samples_leaf": leaf, **bagging.options}
            learner = HistGradientBoostingClassifier(random_state=state, **options)
            learner.fit(fill_empty_columns(x[rows]), positive[rows], weights)
        else:
            # On labels of 0 and 1, squared error splits as Gini impurity does. Checking the
            # input would take longer than growing so small a tree.
            options = {"max_features": SPLIT_SHARE, **bagging.options}
            learner = DecisionTreeRegressor(random_state=state, **options)
            with config_context(skip_parameter_validation=True):
                learner.fit(x[rows], labels[rows], weights, check_input=has_gaps)
        yield rows, learner


def fill_empty_columns(x: np.ndarray) -> np.ndarray:
    """Put zeros in columns that hold no value at all, which boosting cannot bin."""
    return np.where(np.isnan(x).all(axis=0), 0, x)


def _scores(learner: Any, x: np.ndarray) -> np.ndarray:
    if hasattr(learner, "tree_"):
        return learner.tree_.predict(x).ravel()
    return learner.predict_proba(x)[:, 1]


def _score_fold(
    x: np.ndarray,
    positive: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    bagging: Bagging,
    seed: tuple[int, int],
    prepare: Prepare | None,
) -> np.ndarray:
    training, held_out = x[train], x[test]
    if prepare:
        training, apply = prepare(training)
        training, held_out = (np.ascontiguousarray(a, x.dtype) for a in (training, apply(held_out)))
    learners = _learners(training, positive[train], bagging, bagging.bags, seed)
    return np.mean([_scores(learner, held_out) for _, learner in learners], axis=0)


def _fit_batch(
    x: np.ndarray, positive: np.ndarray, bagging: Bagging, bags: int, seed: tuple[int, int]
) -> tuple[list[Any], np.ndarray, np.ndarray, np.ndarray]:
    """Return some bags' exports, the sum and count of their out-of-bag votes, and their gains."""
    exports: list[Any] = []
    total, votes, gains = np.zeros(len(x)), np.zeros(len(x)), np.zeros(x.shape[1])
    for rows, learner in _learners(x, positive, bagging, bags, seed):
        unseen = np.ones(len(x), dtype=bool)
        unseen[rows] = False
        total += unseen * _scores(learner, x)
        votes += unseen
        if hasattr(learner, "tree_"):
            exports.append(tree_nodes(learner))
            gains += learner.feature_importances_
        else:
            exports.append(from_boosting(learner, x))
            gains += _boosting_gains(learner, x.shape[1])
    return exports, total, votes, gains


@reading_internals()
def _boosting_gains(learner: Any, features: int) -> np.ndarray:
    nodes = np.concatenate([stage[0].nodes for stage in learner._predictors])
    splits = nodes[nodes["is_leaf"] == 0]
    return _shares(np.bincount(splits["feature_idx"], splits["gain"], minlength=features))


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / (amounts.sum() or 1.0)
