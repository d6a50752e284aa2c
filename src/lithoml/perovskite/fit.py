"""Fitting the site networks and the formability model."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from lithoml.learning.fit.export import from_boosting, from_forest
from lithoml.learning.fit.networks import NetworkPlan, fit_mean_classifier
from lithoml.learning.model.steps import Dense, Members, Pipeline, Select
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.perovskite.abx3 import FAMILIES, assign_sites
from lithoml.perovskite.data import Compositions
from lithoml.perovskite.features import FEATURE_NAMES, NETWORK_INPUTS, SITES, Sites, features_of
from lithoml.perovskite.solid_solutions import solid_solutions

_HIDDEN = {"A": (108, 36), "B": (84, 126), "C": (132, 132)}  # as published
_SITE_NETWORKS = NetworkPlan(
    hidden=(),
    members=3,
    epochs=150,
    rate=0.01,
    decay=0.02,
    activation="tanh",
    output="logistic",
    dropout=(0.1, 0.1),
)
_SMALL_NETWORKS = NetworkPlan(
    (48, 48), 3, 60, 64, rate=0.01, decay=0.05, noise=0.1, output="logistic"
)
_CALIBRATION_FOLDS = 4


def fit_network(sites: Sites, label: np.ndarray, name: str, seed: int) -> Pipeline:
    """Fit network A, B or C; it maps all 48 features of ordered sites to one probability."""
    select = Select(NETWORK_INPUTS[name])
    x, plan = select(features_of(sites.ordered())), replace(_SITE_NETWORKS, hidden=_HIDDEN[name])
    return Pipeline(len(FEATURE_NAMES), (select, fit_mean_classifier(x, label, plan, seed)))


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


def fit_formability(rows: Compositions, seed: int) -> Pipeline:
    """Fit trees, boosting and small networks, and calibrate their mean by family of anions."""
    x, label, held_out = assign_sites(rows.fractions).features, rows.label, np.empty((len(rows), 1))
    for train, test in train_test_rows(group_folds(rows.groups, _CALIBRATION_FOLDS, seed)):
        held_out[test] = _members(rows[train], seed)(x[test])
    families = Select(np.arange(x.shape[1] - len(FAMILIES), x.shape[1]))
    # The families' shares are scaled down, so that the penalty holds a small family near the rest.
    # Weights of 100 are a penalty of 1 / 100, whose keyword differs between versions.
    scores = np.hstack([held_out, families(x) / 10])
    platt = LogisticRegression().fit(scores, label, sample_weight=np.full(len(label), 100))
    weights = platt.coef_.T / np.array([1, *[10] * len(FAMILIES)])[:, None]
    inputs = Members((_members(rows, seed), families))
    return Pipeline(x.shape[1], (inputs, Dense(weights, platt.intercept_, "logistic")))


def _members(rows: Compositions, seed: int) -> Pipeline:
    simple = rows[np.count_nonzero(rows.fractions, axis=1) == 3]  # Much asked about: count twice.
    rows += simple + solid_solutions(rows, len(rows), np.random.default_rng(seed))
    x, label = assign_sites(rows.fractions).features.astype(np.float32), rows.label
    forest = ExtraTreesClassifier(100, max_features=0.4, random_state=seed).fit(x, label)
    booster = HistGradientBoostingClassifier(
        max_iter=150, max_depth=5, min_samples_leaf=8, max_features=0.4, random_state=seed
    ).fit(x, label)
    members = (
        Pipeline(x.shape[1], (from_forest(forest, x), Select(np.array([1])))),
        from_boosting(booster, x),
        fit_mean_classifier(x, label, _SMALL_NETWORKS, seed),
    )
    return Pipeline(x.shape[1], (Members(members, "mean"),))
