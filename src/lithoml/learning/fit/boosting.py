"""Gradient boosting of randomised trees whose leaves answer for every class at once.

One tree a round serves all the classes, so twenty classes cost little more than two.
"""

import numpy as np
from scipy.sparse import csc_array
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from lithoml.learning.fit.export import level_order, tree_nodes
from lithoml.learning.model.steps import ACTIVATIONS, Dense, Pipeline

_MOST_ROWS_A_TREE = 8000
_LARGEST = 4.0  # Newton step


def fit_boosting(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    seed: int,
    *,
    rounds: int = 150,
    rate: float = 0.1,
    depth: int = 6,
    penalty: float = 1.0,
) -> Pipeline:
    """Fit one-hot classes `y` by cross-entropy, or one column `y` by squared error.

    Each tree grows on half of the rows. Its leaves then take a Newton step over all of them,
    damped by `penalty`. `x` holds no NaN.
    """
    x, state = np.ascontiguousarray(x, dtype=np.float32), np.random.RandomState(seed)
    link = "softmax" if y.shape[1] > 1 else "identity"
    mean = np.average(y, axis=0, weights=weights)
    start = np.log(mean) if link == "softmax" else mean
    scores, y, weight = (a.astype(np.float32) for a in (np.tile(start, (len(x), 1)), y, weights))
    weight, trees = weight[:, None], []
    for _ in range(rounds):
        answer = ACTIVATIONS[link](scores)
        pull = weight * (y - answer)
        curvature = weight * (answer * (1 - answer) if link == "softmax" else 1)
        rows = state.permutation(len(x))[: min(_MOST_ROWS_A_TREE, (len(x) + 1) // 2)]
        tree = ExtraTreeRegressor(
            max_depth=depth, min_samples_leaf=2, max_features=0.25, random_state=state
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(x[rows], pull[rows], check_input=False)
        leaf, nodes = tree.tree_.apply(x), tree.tree_.node_count
        sums = csc_array(
            (np.ones(len(x), np.float32), leaf, np.arange(len(x) + 1)), (nodes, len(x))
        )
        values = rate * np.clip(sums @ pull / (sums @ curvature + penalty), -_LARGEST, _LARGEST)
        scores += values[leaf]
        trees.append(tree_nodes(tree)._replace(values=values))
    return Pipeline(x.shape[1], (level_order(trees, "sum"), Dense(np.eye(len(start)), start, link)))
