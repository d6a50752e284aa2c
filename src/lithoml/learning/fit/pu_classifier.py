"""Positive-unlabeled bagging as a scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lithoml.learning.fit.pu import Bagging, fit_bags
from lithoml.learning.pu_scores import THRESHOLD


class PUBaggingClassifier(ClassifierMixin, BaseEstimator):
    """Learn from rows labelled positive (the greater of two labels) and rows not labelled.

    Each bag holds the positives and as many unlabeled rows (Mordelet and Vert 2014). Gaps are
    allowed. `predict_proba` is for new rows.

    Parameters
    ----------
    learner : {"trees", "boosting"}
        What each bag fits.
    bags : int
        The number of bags.
    learner_options : dict, optional
        Passed to scikit-learn's estimator of that kind.
    threshold : float
        Scores above this are called positive.
    random_state, n_jobs : optional
        As in scikit-learn.

    Attributes
    ----------
    oob_scores_ : array
        Each unlabeled training row's score from the bags that did not draw it; NaN for positives.

    Examples
    --------
    >>> x, y = [[0.0], [0.1], [0.2], [0.9], [1.0], [1.1]], [0, 0, 0, 0, 1, 1]
    >>> PUBaggingClassifier(random_state=0).fit(x, y).predict([[0.05], [1.05]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        learner: str = "trees",
        bags: int = 100,
        *,
        learner_options: dict[str, Any] | None = None,
        threshold: float = THRESHOLD,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.bags = bags
        self.learner_options = learner_options
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> "PUBaggingClassifier":
        X, y = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported: positive and unlabeled.")
        self.pipeline_, self.oob_scores_, self.feature_importances_ = fit_bags(
            X,
            y == self.classes_[-1],
            Bagging(self.learner, self.bags, self.learner_options or {}),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            jobs=self.n_jobs or 1,
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        scores = self.pipeline_(validate_data(self, X, ensure_all_finite="allow-nan", reset=False))
        return np.hstack([1 - scores, scores])

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.predict_proba(X)[:, 1] > self.threshold
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags
