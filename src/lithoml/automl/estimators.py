"""The table tools as scikit-learn estimators, for pipelines and `cross_val_score`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import InputTags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from lithoml.automl import options
from lithoml.automl.classify import classify
from lithoml.automl.data.features import formula_features
from lithoml.automl.data.formulas import FORMULA_FEATURES
from lithoml.automl.predict import model_values
from lithoml.automl.regress import regress
from lithoml.automl.results.answers import bounds
from lithoml.automl.settings import Grid, split_names
from lithoml.errors import InputError
from lithoml.io.formula_column import read_formula_table
from lithoml.io.tables import DEFAULT_READING, ReadOptions
from lithoml.io.tables.labels import as_labels
from lithoml.learning.splits import group_folds
from lithoml.learning.strata import stratified_folds
from lithoml.options import Listed, Option, documented
from lithoml.report.result import Result

_TARGET, _GROUP = "the target", "the group"


@dataclass(eq=False, repr=False, kw_only=True)
class _Auto(BaseEstimator):
    features: Listed = ()
    exclude: Listed = ()
    all_numbers: bool = True
    column: str | None = None
    coordinates: Listed = ()
    close: bool = False
    impute: str = "regression"
    feature_transform: str = "log"
    group: str | None = None
    blocks: float | None = None
    learn_gaps: bool = False
    folds: int = 5
    test_share: float | None = None
    models: Listed = ()
    grid: Grid = ()
    budget: int | None = None
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    reading: ReadOptions | None = None

    def _learn(self, tool: Callable[..., Result], X: Any, y: Any, groups: Any, **own: Any) -> Self:
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y)
        keywords = self.get_params(deep=False) | own
        keywords["transform"] = keywords.pop("feature_transform")
        keywords["reading"] = self._reading(frame)
        if self._is_plain and not self.features:
            named = [self.group or (), self.exclude, self.coordinates]
            apart = split_names(
                x for each in named for x in ([each] if isinstance(each, str) else each)
            )
            keywords["features"] = [x for x in frame.select_dtypes("number") if x not in apart]
        frame[_TARGET] = y
        if groups is not None:
            frame[_GROUP], keywords["group"] = np.asarray(groups).astype(str), _GROUP
        self.result_ = tool(frame, _TARGET, **keywords)
        assert self.result_.model
        self.model_ = self.result_.model
        return self

    @property
    def _is_plain(self) -> bool:
        """Numbers are plain numbers, unless an option asks for their chemistry or their places."""
        return self.all_numbers and not (
            self.close or self.blocks or self.feature_transform == "clr"
        )

    def _reading(self, frame: pd.DataFrame) -> ReadOptions:
        reading = self.reading or DEFAULT_READING
        plain = dict.fromkeys(frame.select_dtypes("number") if self._is_plain else (), "number")
        return replace(reading, read_as=plain | dict(reading.read_as))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """A DataFrame's columns are matched by name, and an array's by place."""
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            if reset:
                validate_data(self, X, skip_check_array=True)
            return X.reset_index(drop=True)
        values = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
        names = getattr(self, "feature_names_in_", None)
        return pd.DataFrame(values, columns=names).add_prefix("feature " if names is None else "")

    def _values(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return model_values(self.model_, frame, self._reading(frame))[1].x

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class AutoClassifier(ClassifierMixin, _Auto):
    """`classify` as a scikit-learn classifier: it prepares, tunes and joins several models.

    X is taken as it is: every numeric column is a feature, and none is read as chemistry unless
    `close`, `all_numbers=False` or centred log-ratios ask for that. After `fit`, `result_` holds
    the validation and its figures, and `model_` can be saved for `predict`.

    Parameters
    ----------
    reading : ReadOptions, optional
        Overrides for the table reader.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> rocks = pd.read_csv(ROCKS)
    >>> X, y = rocks[["TiO2", "Nb", "La", "Yb"]], rocks["Setting"]
    >>> model = AutoClassifier(models="linear", jobs=1).fit(X, y, groups=rocks["Site"])
    >>> model.predict(X.head(1)).tolist()
    ['Synthetic ridge']
    """

    classes: Listed = ()
    balance: str = "slight"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the classes `y`. Rows that share one of the `groups` are held out together."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        texts = self.classes_.astype(str).tolist()
        # Every label is a class of its own, even one that a table's reader would merge or drop.
        names = texts if as_labels(texts) == texts else [f"class {n}" for n in range(len(texts))]
        self._learn(classify, X, np.array(names)[codes], groups, classes=self.classes or names)
        self._places = [names.index(name) for name in self.result_.card["classes"]]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return a probability for each of `classes_`; 0 for one too small to have been learned."""
        x = self._values(X)
        outputs = self.model_.parts["answer"](x)
        probabilities = np.zeros((len(outputs), len(self.classes_)))
        probabilities[:, self._places] = outputs
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


@dataclass(eq=False, repr=False, kw_only=True)
class AutoRegressor(RegressorMixin, _Auto):
    """`regress` as a scikit-learn regressor, with 90% intervals from `predict_interval`.

    After `fit`, `result_` holds the validation and its figures, and `model_` can be saved.

    Parameters
    ----------
    reading : ReadOptions, optional
        Overrides for the table reader.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> rocks = pd.read_csv(ROCKS)
    >>> X, y = rocks[["TiO2", "Nb", "La", "Yb"]], rocks["Depth_km"]
    >>> AutoRegressor(models="linear", jobs=1).fit(X, y).predict_interval(X).shape
    (180, 2)
    """

    target_scale: str = "auto"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the numbers `y`. Rows that share one of the `groups` are held out together."""
        return self._learn(regress, X, column_or_1d(y, dtype=float, warn=True), groups)

    def predict(self, X: Any) -> np.ndarray:
        """Return an estimate for each row."""
        return self._bounds(X)[:, 0]

    def predict_interval(self, X: Any) -> np.ndarray:
        """Return the low and the high end of each row's 90% interval."""
        return self._bounds(X)[:, 1:]

    def _bounds(self, X: Any) -> np.ndarray:
        x = self._values(X)
        return bounds(self.model_.parts["answer"](x), self.model_.card["interval"], x)


def _document(estimator: type[_Auto], declared: Sequence[Option]) -> None:
    renamed = (x.but(name="feature_transform") if x.name == "transform" else x for x in declared)
    estimator.__doc__ = documented(
        estimator.__doc__, [x.but(default=getattr(estimator, x.name)) for x in renamed]
    )


_document(AutoClassifier, options.CLASSIFY)
_document(AutoRegressor, options.REGRESS)


class FormulaFeatures(TransformerMixin, BaseEstimator):
    """Turn chemical formulas into the composition features that lithoml's own models use.

    Nothing is learned. A formula that cannot be read gives a row of NaN.

    Parameters
    ----------
    column : str, optional
        The column of formulas in a DataFrame; by default it is found. A list of formulas will do.

    Examples
    --------
    >>> features = FormulaFeatures().fit_transform(["MgB2", "B4Mg2"])
    >>> bool(np.allclose(features[0], features[1]))
    True
    """

    def __init__(self, column: str | None = None) -> None:
        self.column = column

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: the features depend on each formula alone."""
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return a row of features for each formula."""
        column = self.column
        if not isinstance(X, pd.DataFrame) or X.shape[1] == 1:
            given = list(X) if isinstance(X, Sequence | pd.Series) else np.asarray(X).tolist()
            cells = [x[0] if isinstance(x, list | tuple) and len(x) == 1 else x for x in given]
            X, column = pd.DataFrame({"formula": pd.Series(cells, dtype=object)}), "formula"
        return formula_features(*read_formula_table(X, column, DEFAULT_READING))[0]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the features' names."""
        return np.array(FORMULA_FEATURES, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags = InputTags(one_d_array=True, two_d_array=False, string=True)
        return tags


class GroupFolds(BaseCrossValidator):
    """Folds that keep whole groups on one side, and spread each class over the folds.

    Parameters
    ----------
    n_splits : int
        The number of folds.
    seed : int
        Decides which groups share a fold.

    Examples
    --------
    >>> folds = GroupFolds(2).split(np.zeros((4, 1)), groups=["a", "b", "a", "b"])
    >>> sorted(test.tolist() for _, test in folds)
    [[0, 2], [1, 3]]
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 5, *, seed: int = 0) -> None:
        self.n_splits = n_splits
        self.seed = seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits

    def _iter_test_indices(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[np.ndarray]:
        if groups is None or self.n_splits < 2:
            raise InputError(
                "GroupFolds needs 2 folds or more, and groups: one label for each row."
            )
        codes = pd.factorize(pd.Series(np.asarray(groups)), sort=True)[0]
        codes = np.where(codes < 0, -1 - np.arange(len(codes)), codes)  # A blank stands alone.
        folds = group_folds(codes, self.n_splits, self.seed)  # It checks that there are enough.
        if y is not None and type_of_target(y) in ("binary", "multiclass"):
            folds = stratified_folds(
                codes, pd.factorize(np.ravel(y), sort=True)[0], self.n_splits, self.seed
            )
        return (np.flatnonzero(folds == fold) for fold in range(self.n_splits))
