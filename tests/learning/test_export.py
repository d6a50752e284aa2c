import numpy as np
import pytest
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from lithoml.errors import LithomlError
from lithoml.learning.fit.export import from_boosting, from_forest, verify
from lithoml.learning.model.steps import Dense, Kernel, Neighbours, Pipeline

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 400, 5)).astype(np.float32)
Y = X[:, 0] * X[:, 1] + X[:, 2]


def with_gaps(x):
    return np.where(np.random.default_rng(1).random(x.shape) < 0.2, np.float32("nan"), x)


def test_every_tree_votes_as_in_scikit_learn_even_on_its_thresholds():
    forest = ExtraTreesRegressor(30, random_state=0).fit(X, Y)
    trees = from_forest(forest, X, "votes")
    edges = np.repeat(trees.threshold[:200, None], 5, axis=1)
    rows = np.vstack([NEW, edges, np.nextafter(edges, np.float32(9))])
    expected = np.column_stack([tree.predict(rows) for tree in forest.estimators_])
    np.testing.assert_array_equal(trees(rows), expected.astype(np.float32))


def test_class_probabilities_with_missing_values():
    forest = RandomForestClassifier(10, min_samples_leaf=3, random_state=0)
    forest.fit(with_gaps(X), np.digitize(Y, [-1, 1]))
    rows = with_gaps(NEW)
    np.testing.assert_allclose(from_forest(forest, X)(rows), forest.predict_proba(rows), atol=1e-6)


def test_a_tree_that_is_one_leaf():
    tree = DecisionTreeRegressor().fit(X, np.full(len(X), 3.0))
    assert set(Pipeline(5, (from_forest(tree, X),))(NEW).ravel()) == {3.0}


@pytest.mark.parametrize("edges", [None, [0], [-1, 1]])
def test_boosting(edges):
    x, rows = with_gaps(X), with_gaps(NEW)
    if edges is None:
        booster = HistGradientBoostingRegressor(max_iter=20).fit(x, Y + 3 * np.isnan(x[:, 4]))
        expected = booster.predict(rows)[:, None]
    else:
        booster = HistGradientBoostingClassifier(max_iter=20).fit(x, np.digitize(Y, edges))
        expected = booster.predict_proba(rows)[:, 1 if len(edges) == 1 else 0 :]
    np.testing.assert_allclose(from_boosting(booster, x)(rows), expected, atol=1e-5)


def test_kernel_and_neighbours_steps_match_scikit_learn():
    svm = SVR(gamma=0.125).fit(X, Y)
    steps = (Kernel(svm.support_vectors_, 2.0), Dense(svm.dual_coef_.T, svm.intercept_))
    np.testing.assert_allclose(Pipeline(5, steps)(NEW)[:, 0], svm.predict(NEW), atol=1e-6)
    nearest = KNeighborsRegressor(4, weights="distance").fit(X, Y)
    ours = Neighbours(X, Y[:, None], 4, weighted=True)
    np.testing.assert_allclose(ours(NEW)[:, 0], nearest.predict(NEW), atol=1e-5)


def test_a_rows_answer_does_not_depend_on_the_other_rows():
    forest = ExtraTreesRegressor(20, random_state=0).fit(X, Y)
    pipeline = Pipeline(5, (from_forest(forest, X),))
    many = np.tile(NEW, (12, 1))
    np.testing.assert_allclose(pipeline(many)[-1:], pipeline(many[-1:]), rtol=1e-12)
    assert pipeline(many[:0]).shape == (0, 1)


def test_an_export_that_disagrees_is_refused():
    with pytest.raises(RuntimeError, match="could not be exported"):
        verify(np.array([[1.0]]), np.array([[1.01]]))


def test_a_changed_private_attribute_gets_a_clear_message():
    x = np.arange(40.0, dtype=np.float32).reshape(20, 2)
    fitted = HistGradientBoostingRegressor(max_iter=2).fit(x, x[:, 0])
    del fitted._predictors
    with pytest.raises(LithomlError, match="install an earlier scikit-learn"):
        from_boosting(fitted, x)
