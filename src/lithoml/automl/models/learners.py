"""The seven kinds of model, each fitted and returned as array steps.

`y` has a column of 0 and 1 for each class, or one standardised column of numbers. A learner
answers in the same shape.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from lithoml.learning.fit.boosting import fit_boosting
from lithoml.learning.fit.export import from_forest, level_order, tree_nodes, verify
from lithoml.learning.fit.networks import NetworkPlan, fit_networks
from lithoml.learning.model.steps import (
    Dense,
    Kernel,
    Members,
    Neighbours,
    OneVsOne,
    Pipeline,
    Scale,
    Step,
)

_SVM_SHARPNESS = 3.0  # a row on the margin wins its pair with probability 0.95
_FOREST_CELLS = 400_000  # rows times classes, above which leaves hold several rows
_FEW_ROWS = 800
_LOGISTIC_TOLERANCE = 5e-4
_NETWORK_PASSES = 400_000  # rows seen by a network in all its epochs


@dataclass(frozen=True)
class TrainingSet:
    """Rows to learn from. If `quick`, an ensemble of trees or networks is made smaller."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    seed: int
    quick: bool = False

    @property
    def has_classes(self) -> bool:
        return self.y.shape[1] > 1

    @cached_property
    def labels(self) -> np.ndarray:
        """`y` as one column: class numbers, or the numbers themselves."""
        return self.y.argmax(axis=1) if self.has_classes else self.y[:, 0]


def knn(data: TrainingSet, k: int) -> Step:
    votes = data.y * data.weights[:, None]
    points = data.x.astype(np.float32)
    return Neighbours(points, votes.astype(np.float32), min(k, len(points)), weighted=True)


def tree(data: TrainingSet, depth: int, leaf: int) -> Step:
    kind = DecisionTreeClassifier if data.has_classes else DecisionTreeRegressor
    return _grown(partial(kind, max_depth=depth, min_samples_leaf=leaf), 1, data, "mean")


def extratrees(
    data: TrainingSet, split_share: float, leaf: int, trees: int, vote: str = "mean"
) -> Step:
    kind = partial(
        ExtraTreeClassifier if data.has_classes else ExtraTreeRegressor,
        min_samples_leaf=max(leaf, data.y.size // _FOREST_CELLS),
        max_features=min(split_share * (1 if data.has_classes else 2), 1.0),
    )
    return _grown(kind, (trees + 2) // 3 if data.quick else trees, data, vote)


def _grown(kind: Callable[..., Any], count: int, data: TrainingSet, vote: str) -> Step:
    """Grow the trees one by one: a forest's checks take longer than a small tree does."""
    x = np.asfortranarray(data.x, dtype=np.float32)
    state = np.random.RandomState(data.seed)
    with config_context(skip_parameter_validation=True):
        trees = [
            kind(random_state=state).fit(x, data.labels, data.weights, check_input=False)
            for _ in range(count)
        ]
    from_forest(trees[0], x)  # It checks the export.
    return level_order(list(map(tree_nodes, trees)), vote)


def boosting(data: TrainingSet, depth: int, rate: float, rounds: int) -> Step:
    damping = {"rate": rate, "penalty": 0.3} if data.has_classes else {"rate": rate / 2}
    x, y, weights = data.x, data.y, data.weights
    return fit_boosting(x, y, weights, data.seed, rounds=rounds, depth=depth, **damping)


def linear(data: TrainingSet, C: float) -> Step:
    if not data.has_classes:
        ridge = Ridge(alpha=1 / C).fit(data.x, data.y, sample_weight=data.weights)
        return Dense(np.reshape(ridge.coef_, (-1, 1)), np.ravel(ridge.intercept_))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # Weights times C are a penalty of 1 / C, whose keyword differs between versions.
        fitted = LogisticRegression(tol=_LOGISTIC_TOLERANCE)
        fitted.fit(data.x.astype(np.float32), data.labels, sample_weight=C * data.weights)
    to_classes = np.eye(data.y.shape[1])[-len(fitted.coef_) :]  # two classes have one score
    return Dense(fitted.coef_.T @ to_classes, fitted.intercept_ @ to_classes, "softmax")


def mlp(data: TrainingSet, noise: float, width: int, decay: float) -> Step:
    rows = len(data.x)
    recipe = NetworkPlan(
        hidden=(width, (width + 1) // 2),
        members=1 if data.quick else 2,
        epochs=int(np.clip(_NETWORK_PASSES / rows, 8, 60 if rows < _FEW_ROWS else 36)),
        batch=int(np.clip(rows // 16, 8, 256)),
        rate=8e-3,
        decay=decay,
        noise=noise,
        output="softmax" if data.has_classes else "identity",
    )
    networks = fit_networks(data.x, data.y, recipe, data.seed, data.weights)
    return Members(networks.members, "mean")


def svm(data: TrainingSet, C: float, gamma: float) -> Step:
    """`gamma` is relative to one over the number of columns."""
    gamma /= data.x.shape[1]
    machine = SVC(decision_function_shape="ovo") if data.has_classes else SVR()
    machine.set_params(C=C, gamma=gamma).fit(data.x, data.labels, sample_weight=data.weights)
    if not len(machine.support_):
        return Dense(np.zeros((data.x.shape[1], 1)), machine.intercept_)
    kernel = Kernel(machine.support_vectors_, float((2 * gamma) ** -0.5))
    weights = _pair_weights(machine) if data.has_classes else machine.dual_coef_.T
    margins = Pipeline(data.x.shape[1], (kernel, Dense(weights, machine.intercept_)))
    expected = getattr(machine, "decision_function", machine.predict)(data.x[:20])
    verify(margins(data.x[:20]), expected.reshape(len(expected), -1))
    if not data.has_classes:
        return margins
    pairs = margins.outputs
    sharpness = -_SVM_SHARPNESS if pairs == 1 else _SVM_SHARPNESS  # scikit-learn flips a lone pair
    log_odds = Scale(np.zeros(pairs), np.full(pairs, 1 / sharpness))
    return Pipeline(margins.inputs, (margins, log_odds, OneVsOne(data.y.shape[1])))


def _pair_weights(machine: Any) -> np.ndarray:
    """Unpack libsvm's coefficients into a column for each pair of classes."""
    classes = len(machine.n_support_)
    owner = np.repeat(np.arange(classes), machine.n_support_)
    columns = [
        (owner == i) * machine.dual_coef_[j - 1] + (owner == j) * machine.dual_coef_[i]
        for i, j in zip(*np.triu_indices(classes, 1), strict=True)
    ]
    return np.column_stack(columns)
