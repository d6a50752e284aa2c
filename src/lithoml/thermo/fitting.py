"""Fitting each method's members to a set of experiments."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesRegressor

from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.fit.export import from_forest
from lithoml.learning.fit.networks import Recipe, fit_networks
from lithoml.learning.model.steps import Dense, Kernel, Members, Pipeline, Scale, Select, Step
from lithoml.thermo.experiments import Experiments
from lithoml.thermo.features import (
    FEATURES,
    PRESSURE_EXPONENT,
    WATER_EXPONENT,
    ensemble_features,
    melt_features,
    with_water,
)
from lithoml.thermo.thermobarometer import TARGETS, WET, Thermobarometer

GAIA = Recipe(
    hidden=(48, 48, 48),
    members=20,
    epochs=40,
    batch=64,
    rate=4e-3,
    dropout=(0.1,),
    batch_norm=True,
    bootstrap=0.8,
)
_GAIA_AS_PUBLISHED = replace(GAIA, hidden=(100,) * 3, epochs=500, batch=50, rate=5e-5, anneal=False)
_NETWORKS = Recipe((64, 64), 6, 50, rate=5e-3, decay=0.2, noise=0.2)
_NETWORK_STEPS = 2000
_TREES = 80
_SHARES = (0.3, 0.4, 0.3)  # of the trees, the networks and the Gaussian process in the ensemble
_FEWEST_HYDROUS = 20


@dataclass(frozen=True)
class Settings:
    """The choices that a user can make in training."""

    seed: int = 0
    without: tuple[str, ...] = ()
    trees: int = 201
    gaia_members: int = GAIA.members
    gaia_published_size: bool = False


def fit_thermobarometer(
    data: Experiments, method: str, with_liquid: bool, settings: Settings
) -> Thermobarometer:
    """Fit a method's members and its domain. The intervals are calibrated separately."""
    data = replace(data, analyses=data.analyses.without(settings.without))
    data = data[
        (data.core | (method == "ensemble")) & (data.analyses.has_liquid | (not with_liquid))
    ]
    chemistry = ensemble_features(data.analyses, with_liquid)
    parts = {"domain": fit_domain(chemistry, data.study, settings.seed, inside=0.96, blur=0.15)}
    arrays: dict[str, np.ndarray] = {}
    uses_water = method == "putirka" and with_liquid
    if method == "ensemble":
        uses_water = int(np.sum(data.analyses.water >= WET)) >= _FEWEST_HYDROUS
        y = data.measured ** [PRESSURE_EXPONENT, 1]
        parts["P"], arrays["weights_P"] = _blend(chemistry, y, data.weights, settings)
        x, rows = _wet_and_unknown(data, chemistry, uses_water, settings.seed)
        parts["T"], arrays["weights_T"] = _blend(x, y[rows, ::-1], data.weights[rows], settings)
    elif method != "putirka":
        x = FEATURES[method](data.analyses, with_liquid)
        fit = _forest if method == "forest" else _gaia
        parts |= {t: fit(x, y, t, settings) for t, y in zip(TARGETS, data.measured.T, strict=True)}
    return Thermobarometer(method, with_liquid, settings.without, uses_water, parts, arrays)


def _forest(x: np.ndarray, y: np.ndarray, _target: str, settings: Settings) -> Pipeline:
    forest = ExtraTreesRegressor(settings.trees, max_features=2 / 3, random_state=settings.seed)
    return Pipeline(x.shape[1], (from_forest(forest.fit(x, y), x, "votes"),))


def _gaia(x: np.ndarray, y: np.ndarray, target: str, settings: Settings) -> Pipeline:
    recipe = replace(_lengthened(GAIA, len(x), 1000), members=settings.gaia_members)
    largest = np.abs(x).max(axis=0)
    inputs = Scale(np.zeros(x.shape[1]), np.where(largest > 0, largest, 1))
    output = Scale.standardising(y[:, None])
    if settings.gaia_published_size:
        width = 100 if target == "P" else 1000
        recipe = replace(_GAIA_AS_PUBLISHED, hidden=(width,) * 3, members=settings.gaia_members)
        output = Scale(np.zeros(1), np.array([max(y.max(), 1e-3)]))
    networks = fit_networks(inputs(x), output(y[:, None]), recipe, settings.seed)
    members = tuple(Pipeline(x.shape[1], (net, output.inverse())) for net in networks.members)
    return Pipeline(x.shape[1], (inputs, Members(members)))


def _lengthened(recipe: Recipe, rows: int, steps: int) -> Recipe:
    """Give a recipe about `steps` updates on few rows, and no fewer than 25 epochs on many."""
    return replace(recipe, epochs=int(np.clip(steps // max(1, rows // recipe.batch), 25, 400)))


def _blend(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, settings: Settings
) -> tuple[Pipeline, np.ndarray]:
    """Fit trees, networks and a Gaussian process to the first column of `y`.

    The networks learn the second column as well, which steadies them. Returns the members'
    votes as a pipeline, and the weight of each vote.
    """
    inputs, outputs = Scale.standardising(x), Scale.standardising(y)
    z, seed = inputs(x), settings.seed
    trees = ExtraTreesRegressor(_TREES, max_features=0.4, min_samples_split=5, random_state=seed)
    trees.fit(z, y[:, 0], weights)
    recipe = _lengthened(_NETWORKS, len(x), _NETWORK_STEPS)
    networks = fit_networks(z, outputs(y), recipe, seed, weights)
    first = (outputs.inverse(), Select(np.array([0])))
    members: tuple[Step, ...] = (
        from_forest(trees, z, "votes"),
        *(Pipeline(x.shape[1], (network, *first)) for network in networks.members),
        _gaussian_process(z, y[:, 0], weights, length=2, noise=0.12, seed=seed),
    )
    counts = np.array([_TREES, recipe.members, 1])
    return Pipeline(x.shape[1], (inputs, Members(members))), np.repeat(_SHARES / counts, counts)


def _gaussian_process(
    z: np.ndarray, y: np.ndarray, weights: np.ndarray, length: float, noise: float, seed: int
) -> Pipeline:
    """Fit the mean of a sparse Gaussian process whose inducing points are cluster centres."""
    distinct = np.unique(z, axis=0)
    count = int(np.clip(len(distinct) // 4, 1, 450))
    clusters = KMeans(count, init="random", n_init=1, max_iter=10, random_state=seed).fit(distinct)
    shared = np.bincount(clusters.labels_, minlength=count) > min(1, len(distinct) - 1)
    points = clusters.cluster_centers_[shared]  # the centre of a single row would be that row
    kernel = Kernel(points.astype(np.float32), float(length * np.sqrt(z.shape[1])), "matern32")
    basis, mean = kernel(z), np.average(y, weights=weights)
    prior = noise * kernel(kernel.points) + 1e-6 * np.eye(len(points))
    weighted = basis.T * weights
    solution = np.linalg.solve(weighted @ basis + prior, weighted @ (y - mean))
    return Pipeline(z.shape[1], (kernel, Dense(solution[:, None], np.array([mean]))))


def _wet_and_unknown(
    data: Experiments, x: np.ndarray, uses_water: bool, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the temperature model's inputs, and the experiment behind each.

    Every experiment appears with its water hidden and, where possible, with it given. Were water
    given only where it was reported, "dry" would come to mean "at one atmosphere" and "known"
    would name the laboratory. So unreported water is inferred from the melt and its run
    conditions, and jittered by about the error of that inference.
    """
    hidden, rows = with_water(x, np.full(len(x), np.nan)), np.arange(len(x))
    if not uses_water:
        return hidden, rows
    scaled = data.with_known_water.water**WATER_EXPONENT
    known, melted = np.isfinite(scaled), data.analyses.has_liquid
    jitter = np.full(len(x), 0.28)
    if (known & melted).sum() >= _FEWEST_HYDROUS and (~known & melted).any():
        inferred = _infer_water(data, known & melted, ~known & melted, seed) ** WATER_EXPONENT
        scaled[~known & melted], jitter[~known & melted] = inferred, 0.7 * np.clip(inferred, 0.4, 1)
    water = np.abs(np.random.default_rng(seed).normal(scaled, jitter)) ** (1 / WATER_EXPONENT)
    given = np.flatnonzero(np.isfinite(water))
    return np.vstack([hidden, with_water(x, water)[given]]), np.concatenate([rows, given])


def _infer_water(data: Experiments, known: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    x = np.column_stack(
        [melt_features(data.analyses.liquid), data.measured, np.sqrt(data.measured[:, 0])]
    )
    z = Scale.standardising(x[known])(x)
    root = np.sqrt(data.with_known_water.water[known])
    hygrometer = _gaussian_process(z[known], root, data.weights[known], 6, 0.003, seed)
    return np.clip(hygrometer(z[wanted])[:, 0], 0, 4) ** 2
