"""Training the tree models. A boolean target makes a classifier, which gives a probability."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

from lithoml.learning.fit.export import from_boosting, from_forest
from lithoml.learning.model.steps import Pipeline
from lithoml.supercon.fit_deepset import half_precision

_FEATURES_PER_SPLIT = 0.15


def fit_forest(x: np.ndarray, target: np.ndarray, trees: int, seed: int) -> Pipeline:
    """Extremely randomised trees. A regressor gives each tree's answer, to show their spread."""
    classify = target.dtype == bool
    forest = ExtraTreesRegressor(
        max(trees // 2, 1) if classify else trees,
        max_features=_FEATURES_PER_SPLIT,
        min_samples_split=8 if classify else 4,
        random_state=seed,
    ).fit(x, target.astype(np.float64))
    step = from_forest(forest, x, "mean" if classify else "votes")
    return Pipeline(x.shape[1], (replace(step, values=half_precision(step.values)),))


def fit_boosting(x: np.ndarray, target: np.ndarray, trees: int, seed: int) -> Pipeline:
    """Gradient-boosted trees."""
    classify = target.dtype == bool
    rounds = trees * (2 if classify else 4)
    boosting = (HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor)(
        max_iter=rounds,
        learning_rate=0.1,
        max_leaf_nodes=48,
        min_samples_leaf=10 if classify else 4,
        max_features=_FEATURES_PER_SPLIT,
        max_bins=127,
        l2_regularization=1,
        early_stopping=False,
        random_state=seed,
    )
    return from_boosting(boosting.fit(x, target), x)
