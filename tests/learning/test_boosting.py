import numpy as np

from lithoml.learning.fit.boosting import fit_boosting
from lithoml.learning.model.steps import OneVsOne, logistic

X, NEW = np.random.default_rng(0).uniform(-1, 1, (2, 600, 2))


def quadrants(x):
    return (x > 0) @ [1, 2]


def test_classes_that_no_line_parts_are_learned():
    model = fit_boosting(X, np.eye(4)[quadrants(X)], np.ones(600), seed=0, rounds=40)
    assert (model(NEW).argmax(axis=1) == quadrants(NEW)).mean() > 0.95
    np.testing.assert_allclose(model(NEW).sum(axis=1), 1)


def test_numbers_are_learned_and_weightless_rows_are_ignored():
    y, counted = X.prod(axis=1, keepdims=True), np.arange(600) >= 30
    y[~counted] = 1
    model = fit_boosting(X, y, counted * 1.0, seed=0, rounds=80)
    assert np.abs(model(NEW)[:, 0] - NEW.prod(axis=1)).mean() < 0.04


def test_duels_multiply_the_chances_of_winning():
    first, second, third = logistic(np.array([1.0, -2.0, 0.5]))
    chances = np.array([first * second, (1 - first) * third, (1 - second) * (1 - third)])
    np.testing.assert_allclose(
        OneVsOne(3)(np.array([[1.0, -2.0, 0.5]]))[0], chances / chances.sum()
    )
