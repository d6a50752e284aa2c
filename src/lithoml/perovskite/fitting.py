"""Fitting the site networks and the formability model."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from lithoml.learning.fit.export import from_boosting, from_forest
from lithoml.learning.fit.networks import Recipe, fit_networks
from lithoml.learning.model.steps import Dense, Members, Pipeline, Scale, Select
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.perovskite.features import FEATURE_NAMES, NETWORK_INPUTS, SITES, Sites, features_of

_HIDDEN = {"A": (108, 36), "B": (84, 126), "C": (132, 132)}  # as published
_SITE_NETWORKS = Recipe(
    hidden=(),
    members=3,
    epochs=150,
    rate=0.01,
    decay=0.02,
    activation="tanh",
    output="logistic",
    dropout=(0.1, 0.1),
)
_SMALL_NETWORKS = Recipe((32, 32), 3, 80, 32, rate=0.01, decay=0.05, noise=0.1, output="logistic")


def fit_network(sites: Sites, label: np.ndarray, name: str, seed: int) -> Pipeline:
    """Fit network A, B or C; it maps all 48 features of ordered sites to one probability."""
    select = Select(NETWORK_INPUTS[name])
    x = select(features_of(sites.ordered()))
    scale = Scale.standardising(x)
    recipe = replace(_SITE_NETWORKS, hidden=_HIDDEN[name])
    networks = fit_networks(scale(x), label[:, None], recipe, seed)
    return Pipeline(len(FEATURE_NAMES), (select, scale, Members(networks.members, "mean")))


def with_fragments(sites: Sites, label: np.ndarray, seed: int) -> tuple[Sites, np.ndarray]:
    """Add synthetic crystals of one or two sites, none of them perovskites.

    The published crystals all have three or four. A fragment keeps some sites of one of them,
    squeezed to a random density of atoms.
    """
    rng = np.random.default_rng(seed)
    rows = rng.integers(len(label), size=len(label) // 3)
    chi, radius, filling, sums, density = (field[rows] for field in sites)
    rank = (rng.random(chi.shape) + (filling == 0)).argsort(axis=1).argsort(axis=1)
    kept = rank < rng.choice([1, 2], size=(len(rows), 1), p=[0.2, 0.8])
    squeeze = rng.uniform(1, SITES, len(rows))
    sums = sums * kept[:, :, None] * kept[:, None, :] * squeeze[:, None, None]
    fragments = Sites(chi * kept, radius * kept, filling * kept, sums, density * squeeze / 2)
    both = Sites(*(np.concatenate(pair) for pair in zip(sites, fragments, strict=True)))
    return both, np.concatenate([label, np.zeros(len(rows), dtype=bool)])


def fit_formability(x: np.ndarray, label: np.ndarray, groups: np.ndarray, seed: int) -> Pipeline:
    """Fit trees, boosting and small networks, and calibrate their mean on held-out groups."""
    held_out = np.empty((len(x), 1))
    for train, test in train_test_rows(group_folds(groups, 5, seed)):
        held_out[test] = _members(x[train], label[train], seed)(x[test])
    platt = LogisticRegression(C=100).fit(held_out, label)
    calibration = Dense(platt.coef_.T, platt.intercept_, "logistic")
    return Pipeline(x.shape[1], (_members(x, label, seed), calibration))


def _members(x: np.ndarray, label: np.ndarray, seed: int) -> Pipeline:
    x = x.astype(np.float32)
    forest = ExtraTreesClassifier(100, max_features=0.4, random_state=seed).fit(x, label)
    booster = HistGradientBoostingClassifier(
        max_iter=100, max_depth=4, min_samples_leaf=8, max_features=0.4, random_state=seed
    ).fit(x, label)
    scale = Scale.standardising(x)
    networks = fit_networks(scale(x), label[:, None], _SMALL_NETWORKS, seed)
    members = (
        Pipeline(x.shape[1], (from_forest(forest, x), Select(np.array([1])))),
        from_boosting(booster, x),
        Pipeline(x.shape[1], (scale, Members(networks.members, "mean"))),
    )
    return Pipeline(x.shape[1], (Members(members, "mean"),))
