"""Fitting a model of routes, with its intervals calibrated on held-out chemical systems."""

from collections import Counter

import numpy as np
from scipy.optimize import nnls
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from lithoml.learning.fit.export import from_boosting
from lithoml.learning.fit.networks import NetworkPlan, Stack, train
from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Members, Pipeline, logistic
from lithoml.progress import Progress
from lithoml.route.data import Syntheses
from lithoml.route.planning import CELSIUS, Forecast, fitting, is_oxide
from lithoml.route.recipe import ATMOSPHERES, RECIPE
from lithoml.synth.features import features
from lithoml.synth.fit_networks import scaling

FOLDS = 5
NETWORKS = NetworkPlan((256, 256), 5, 16, 128, 0.003, decay=0.5, dropout=(0.4, 0.2), warm_up=0.05)
ROUNDS = 700
_LEAST_RECIPES = 3
_AMOUNT_SPREAD = 0.1
_HUBER = 0.3  # in the networks' units of temperature


def fit_routes(rows: Syntheses, seed: int, progress: Progress) -> Model:
    """Fit once without a fifth of the systems, which sets the intervals, and once on everything."""
    training, held = rows.split(FOLDS, 0, seed)
    test = rows[held & np.isfinite(rows.celsius)]
    forecast = Forecast.of(fit_forecasts(training, seed, progress), test.fractions)
    errors = abs(forecast.celsius - test.celsius)
    weights = nnls(forecast.predictors, errors)[0]
    scores, oxides = errors / (forecast.predictors @ weights), is_oxide(test.fractions)
    multiples = [
        conformal_quantile(scores[some] if some.any() else scores) for some in (~oxides, oxides)
    ]
    model = fit_forecasts(rows, seed, progress)
    arrays = model.arrays | {"error_weights": weights, "multiples": multiples}
    return RECIPE.model(model.card, model.parts, arrays)


@threadpool_limits.wrap(1)
def fit_forecasts(rows: Syntheses, seed: int, progress: Progress) -> Model:
    """Fit the networks, and boosted trees for the temperature."""
    counts = Counter(name for names in rows.precursors for name in names)
    precursors = sorted(name for name, count in counts.items() if count >= _LEAST_RECIPES)
    x, stated = features(rows.fractions), np.isfinite(rows.celsius)
    parts = {"networks": _fit_networks(x, rows, precursors, seed, progress)}
    trees = HistGradientBoostingRegressor(
        loss="absolute_error",
        max_iter=ROUNDS,
        max_leaf_nodes=48,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    parts["boosting"] = from_boosting(trees.fit(x[stated], rows.celsius[stated]), x)
    card = {"precursors": precursors, "recipes": len(rows)}
    return RECIPE.model(card, parts, {"recipes_with": np.count_nonzero(rows.fractions, axis=0)})


def _fit_networks(
    x: np.ndarray, rows: Syntheses, precursors: list[str], seed: int, progress: Progress
) -> Pipeline:
    """An output learns only from the rows that state it, or that its precursor would fit."""
    used = [[name in names for name in precursors] for names in rows.precursors]
    atmospheres = rows.atmosphere[:, None] == np.arange(len(ATMOSPHERES))
    celsius = np.nan_to_num(rows.celsius - CELSIUS[0]) / CELSIUS[1]
    wanted = np.column_stack([celsius, atmospheres, used]).astype(np.float32)
    stated = np.repeat(rows.atmosphere[:, None] >= 0, len(ATMOSPHERES), axis=1)
    counted = np.column_stack(
        [np.isfinite(rows.celsius), stated, fitting(precursors, rows.fractions)]
    )
    rng, scale, plan = np.random.default_rng(seed), scaling(x, _AMOUNT_SPREAD), NETWORKS
    stack = Stack(
        (x.shape[1], *plan.hidden, wanted.shape[1]), plan.members, rng, dropout=plan.dropout
    )

    def backward(batch: np.ndarray) -> None:
        answers = stack.forward(scale(x[batch]), training=True)
        answers[..., 1:] = logistic(answers[..., 1:])
        errors = (answers - wanted[batch]) * counted[batch]
        errors[..., 0] = errors[..., 0].clip(-_HUBER, _HUBER) / _HUBER
        stack.backward(errors / len(batch))

    def batches() -> list[np.ndarray]:
        return np.array_split(rng.permutation(len(x)), len(x) // plan.batch + 1)

    for epoch in train([stack], plan, batches, backward):
        progress("Learning routes", epoch + 1, plan.epochs)
    return Pipeline(
        x.shape[1], (scale, Members(tuple(map(stack.export, range(plan.members))), "mean"))
    )
