"""From fitted scikit-learn estimators to array steps, checked against the estimator itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import sklearn

from lithoml.errors import LithomlError
from lithoml.learning.model.steps import Dense, Pipeline, Step
from lithoml.learning.model.trees import LEAF, Trees


class ExportError(LithomlError, RuntimeError):
    """This version of scikit-learn keeps its fitted models in a way that is not known here."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            f"A fitted model could not be exported, so scikit-learn {sklearn.__version__} is not "
            "supported. Upgrade lithoml, or install an earlier scikit-learn."
        )


@contextmanager
def reading_internals() -> Iterator[None]:
    """Around a look at scikit-learn's private attributes, which any release may change."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ExportError from error


class Nodes(NamedTuple):
    """One tree with explicit links, root first. `feature` is LEAF at a leaf."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_right: np.ndarray
    values: np.ndarray


def level_order(trees: Sequence[Nodes], combine: str) -> Trees:
    """Pack linked trees into one Trees step."""
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = Nodes(*(np.concatenate(field) for field in zip(*trees, strict=True)))
    children = np.column_stack([nodes.left, nodes.right]) + np.repeat(roots, sizes)[:, None]
    levels = [roots]
    while len(levels[-1]):
        level = levels[-1]
        levels.append(children[level[nodes.feature[level] != LEAF]].ravel())
    order = np.concatenate(levels)
    split = nodes.feature[order] != LEAF
    return Trees(
        count=len(trees),
        feature=nodes.feature[order].astype(np.int16 if nodes.feature.max() < 2**15 else np.int32),
        threshold=_round_down(nodes.threshold[order[split]]),
        missing_right=nodes.missing_right[order[split]],
        values=nodes.values[order[~split]].astype(np.float32),
        combine=combine,
    )


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Round to float32 without changing on which side any float32 value falls."""
    thresholds = np.minimum(thresholds, np.finfo(np.float32).max)
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)


@reading_internals()
def tree_nodes(estimator: Any) -> Nodes:
    """Read a fitted decision tree: its outputs, or its class probabilities."""
    tree = estimator.tree_
    return Nodes(
        tree.children_left,
        tree.children_right,
        np.where(tree.children_left < 0, LEAF, tree.feature),
        tree.threshold,
        tree.missing_go_to_left == 0,
        tree.value.reshape(tree.node_count, -1),
    )


def from_forest(estimator: Any, x: np.ndarray, combine: str = "mean") -> Trees:
    """Export a decision tree, random forest or ExtraTrees, and check it on the rows `x`."""
    trees = [tree_nodes(tree) for tree in getattr(estimator, "estimators_", [estimator])]
    step = level_order(trees, combine)
    sample = _sample(x)
    verify(step.values[step.leaves(sample)].mean(axis=0), _answers(estimator, sample))
    return step


@reading_internals()
def from_boosting(estimator: Any, x: np.ndarray) -> Pipeline:
    """Export HistGradientBoosting (any identity-link loss, or a classifier), checked on `x`.

    A regressor gives one column; a classifier gives a probability for each class, or that of the
    second class alone when there are two. Fit on float32 values, which is what trees compare.
    """
    baseline = np.ravel(estimator._baseline_prediction)
    trees = [_boosted_nodes(tree.nodes) for stage in estimator._predictors for tree in stage]
    if len(baseline) == 1:
        forest, pooling = level_order(trees, "sum"), np.ones((1, 1))
    else:
        forest = level_order(trees, "votes")
        pooling = np.tile(np.eye(len(baseline)), (len(trees) // len(baseline), 1))
    link = "logistic" if len(baseline) == 1 else "softmax"
    is_classifier = hasattr(estimator, "predict_proba")
    steps: tuple[Step, ...] = (
        forest,
        Dense(pooling, baseline, link if is_classifier else "identity"),
    )
    pipeline = Pipeline(x.shape[1], steps)
    sample = _sample(x)
    verify(pipeline(sample), _answers(estimator, sample)[:, -len(baseline) :])
    return pipeline


def _boosted_nodes(nodes: np.ndarray) -> Nodes:
    return Nodes(
        nodes["left"].astype(np.intp),
        nodes["right"].astype(np.intp),
        np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"]),
        nodes["num_threshold"],
        nodes["missing_go_to_left"] == 0,
        nodes["value"][:, None],
    )


def _sample(x: np.ndarray) -> np.ndarray:
    return x[:: max(1, len(x) // 200)].astype(np.float32)


def _answers(estimator: Any, x: np.ndarray) -> np.ndarray:
    predict = getattr(estimator, "predict_proba", None) or estimator.predict
    return np.reshape(predict(x), (len(x), -1))


def verify(exported: np.ndarray, expected: np.ndarray) -> None:
    """Stop if an export does not answer as its estimator does, as after a scikit-learn change."""
    tolerance = 1e-4 * max(float(np.abs(expected).max()), 1e-6)
    if exported.shape != expected.shape or not np.allclose(exported, expected, 0, tolerance):
        raise ExportError
