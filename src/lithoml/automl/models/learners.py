"""The seven kinds of model, each fitted and returned as array steps.

`y` has a column of 0 and 1 for each class, or one standardised column of numbers. A learner
answers in the same shape.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

from lithoml.learning.fit.boosting import fit_boosting
from lithoml.learning.fit.export import from_forest, verify
from lithoml.learning.fit.networks import Recipe, fit_networks
from lithoml.learning.model.steps import (
    Dense,
    Duels,
    Kernel,
    Members,
    Neighbours,
    Pipeline,
    Scale,
    Step,
)

_SVM_SHARPNESS = 3.0  # a row on the margin wins its duel with probability 0.95
_FOREST_CELLS = 400_000  # rows times classes, above which leaves hold several rows
_NETWORK_PASSES = 400_000  # rows seen by a network in all its epochs


@dataclass(frozen=True)
class Lesson:
    """Rows to learn from."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    seed: int

    @property
    def has_classes(self) -> bool:
        return self.y.shape[1] > 1

    @property
    def labels(self) -> np.ndarray:
        """`y` as one column: class numbers, or the numbers themselves."""
        return self.y.argmax(axis=1) if self.has_classes else self.y[:, 0]


def knn(lesson: Lesson, k: int) -> Step:
    votes = lesson.y * lesson.weights[:, None]
    points = lesson.x.astype(np.float32)
    return Neighbours(points, votes.astype(np.float32), min(k, len(points)), weighted=True)


def tree(lesson: Lesson, depth: int, leaf: int) -> Step:
    estimator = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf)
    return _grown(estimator, lesson)


def extratrees(lesson: Lesson, split_share: float, leaf: int, trees: int) -> Step:
    leaf = max(leaf, lesson.y.size // _FOREST_CELLS)
    share = min(split_share * (1 if lesson.has_classes else 2), 1.0)
    return _grown(ExtraTreesRegressor(trees, min_samples_leaf=leaf, max_features=share), lesson)


def _grown(estimator: Any, lesson: Lesson) -> Step:
    """On columns of 0 and 1, squared error splits as Gini impurity does."""
    x, y = lesson.x.astype(np.float32), lesson.y if lesson.has_classes else lesson.labels
    estimator.set_params(random_state=lesson.seed).fit(x, y, lesson.weights)
    return from_forest(estimator, x)


def boosting(lesson: Lesson, depth: int, rate: float, rounds: int) -> Step:
    damping = {"rate": rate, "penalty": 0.3} if lesson.has_classes else {"rate": rate / 2}
    x, y, weights = lesson.x, lesson.y, lesson.weights
    return fit_boosting(x, y, weights, lesson.seed, rounds=rounds, depth=depth, **damping)


def linear(lesson: Lesson, C: float) -> Step:
    if not lesson.has_classes:
        ridge = Ridge(alpha=1 / C).fit(lesson.x, lesson.y, lesson.weights)
        return Dense(np.reshape(ridge.coef_, (-1, 1)), np.ravel(ridge.intercept_))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=C).fit(lesson.x, lesson.labels, lesson.weights)
    to_classes = np.eye(lesson.y.shape[1])[-len(fitted.coef_) :]  # two classes have one score
    return Dense(fitted.coef_.T @ to_classes, fitted.intercept_ @ to_classes, "softmax")


def mlp(lesson: Lesson, noise: float, width: int, decay: float) -> Step:
    rows = len(lesson.x)
    recipe = Recipe(
        hidden=(width, (width + 1) // 2),
        members=2,
        epochs=int(np.clip(_NETWORK_PASSES / rows, 8, 60)),
        batch=int(np.clip(rows // 16, 8, 256)),
        rate=8e-3,
        decay=decay,
        noise=noise,
        output="softmax" if lesson.has_classes else "identity",
    )
    networks = fit_networks(lesson.x, lesson.y, recipe, lesson.seed, lesson.weights)
    return Members(networks.members, "mean")


def svm(lesson: Lesson, C: float, gamma: float) -> Step:
    """`gamma` is relative to one over the number of columns."""
    gamma /= lesson.x.shape[1]
    machine = SVC(decision_function_shape="ovo") if lesson.has_classes else SVR()
    machine.set_params(C=C, gamma=gamma).fit(lesson.x, lesson.labels, lesson.weights)
    if not len(machine.support_):
        return Dense(np.zeros((lesson.x.shape[1], 1)), machine.intercept_)
    kernel = Kernel(machine.support_vectors_, float((2 * gamma) ** -0.5))
    weights = _duel_weights(machine) if lesson.has_classes else machine.dual_coef_.T
    margins = Pipeline(lesson.x.shape[1], (kernel, Dense(weights, machine.intercept_)))
    expected = getattr(machine, "decision_function", machine.predict)(lesson.x[:20])
    verify(margins(lesson.x[:20]), expected.reshape(len(expected), -1))
    if not lesson.has_classes:
        return margins
    duels = margins.outputs
    sharpness = -_SVM_SHARPNESS if duels == 1 else _SVM_SHARPNESS  # scikit-learn flips a lone duel
    log_odds = Scale(np.zeros(duels), np.full(duels, 1 / sharpness))
    return Pipeline(margins.inputs, (margins, log_odds, Duels(lesson.y.shape[1])))


def _duel_weights(machine: Any) -> np.ndarray:
    """Unpack libsvm's coefficients into a column for each pair of classes."""
    classes = len(machine.n_support_)
    owner = np.repeat(np.arange(classes), machine.n_support_)
    columns = [
        (owner == i) * machine.dual_coef_[j - 1] + (owner == j) * machine.dual_coef_[i]
        for i, j in zip(*np.triu_indices(classes, 1), strict=True)
    ]
    return np.column_stack(columns)
