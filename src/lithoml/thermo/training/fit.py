"""Fitting each method's members to a set of experiments."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.fit.export import from_forest
from lithoml.learning.fit.networks import NetworkPlan, fit_networks
from lithoml.learning.model.steps import Dense, Impute, Members, Mend, Pipeline, Scale, Select, Step
from lithoml.thermo.assemblage import NOTHING
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.methods.ensemble import WITH_WATER
from lithoml.thermo.methods.equations import Equations
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.targets import PRESSURE, TARGETS, TEMPERATURE, WATER
from lithoml.thermo.thermobarometer import Thermobarometer
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.process import Process

FEWEST_HYDROUS = 20
_FEWEST_SILICIC = 200
_GAIA = NetworkPlan(
    hidden=(48, 48, 48),
    members=20,
    epochs=40,
    batch=64,
    rate=4e-3,
    dropout=(0.1,),
    batch_norm=True,
    bootstrap=0.8,
)
_GAIA_AS_PUBLISHED = replace(_GAIA, epochs=500, batch=50, rate=5e-5, anneal=False)
_NETWORKS = NetworkPlan((48, 48), 5, 50, rate=6e-3, decay=0.2, noise=0.2)
_NETWORK_STEPS = 1000
_TREES = 36
_REACH_IN_SD = 3.5
_PROCESS = Process(length=1.2, noise=0.2, stretch=0.3)
_PROCESS_OF_WATER = Process(length=1.2, noise=0.4, robust=False)
_SHARES = (0.25, 0.17, 0.58)  # of the trees, the networks and the Gaussian processes
_WATER_COUNTS = 2
"""Where water is an input, it is stretched by this much beside the others."""
_WET_CELSIUS = 850
"""No dry magma is molten below this, so a colder run was hydrous whatever its file says."""
_INFERRED_WEIGHT = 0.2
"""Of a run whose water was not reported, and is inferred from its melt and its conditions."""


@dataclass(frozen=True)
class FitSettings:
    """The choices that a user can make in training."""

    seed: int = 0
    without: tuple[str, ...] = ()
    trees: int = 201
    gaia_members: int = _GAIA.members
    gaia_published_size: bool = False


def fit_thermobarometer(
    training: TrainingData, name: str, mode: Mode, settings: FitSettings
) -> Thermobarometer:
    """Fit a method's members and its domain. The intervals are calibrated separately."""
    method = METHODS[name]
    runs, of_paper = (
        replace(x, assemblage=x.assemblage.without(settings.without)) for x in training
    )
    data = of_paper if method.follows_paper else runs
    members = _FITS[name](data, mode, settings) if name in _FITS else ModelShare({}, {})
    x = mode.features(data.assemblage)
    parts = {
        **members.parts,
        "domain": fit_domain(x, data.study, settings.seed, inside=0.96, blur=0.15),
    }
    if not mode.has_melt and runs.is_silicic.sum() >= FEWEST_HYDROUS:
        parts["silicic"] = _silicic_chance(runs[runs.assemblage.has(MELT)], mode, settings.seed)
    uses_water = WITH_WATER in parts or (isinstance(method, Equations) and mode.has_melt)
    enough = min(_FEWEST_SILICIC, len(data) / 5)
    knows = not method.follows_paper and data.is_silicic.sum() >= enough
    fitted = ModelShare(parts, members.arrays)
    return Thermobarometer(method, mode, fitted, settings.without, uses_water, bool(knows))


def _silicic_chance(data: Experiments, mode: Mode, seed: int) -> Pipeline:
    x = mode.features(data.assemblage)
    scale = Scale.standardising(x)
    y = data.is_silicic[:, None].astype(float)
    process = Process(100, robust=False).fit(scale(x), y, data.weights, seed)
    return Pipeline(x.shape[1], (scale, process))


def _fit_forest(data: Experiments, mode: Mode, settings: FitSettings) -> ModelShare:
    x = METHODS["forest"].inputs(data.assemblage, mode)
    parts = {}
    for target, y in zip("PT", data.measured.T, strict=True):
        forest = ExtraTreesRegressor(settings.trees, max_features=2 / 3, random_state=settings.seed)
        parts[target] = Pipeline(x.shape[1], (from_forest(forest.fit(x, y), x, "votes"),))
    return ModelShare(parts, {})


def _fit_gaia(data: Experiments, mode: Mode, settings: FitSettings) -> ModelShare:
    x = METHODS["gaia"].inputs(data.assemblage, mode)
    parts = {}
    largest = np.abs(x).max(axis=0)
    inputs = Scale(np.zeros(x.shape[1]), np.where(largest > 0, largest, 1))
    for target, y in zip("PT", data.measured.T[:, :, None], strict=True):
        plan = _lengthened(_GAIA, len(x), 1000, 25)
        output = Scale.standardising(y)
        if settings.gaia_published_size:
            plan = replace(_GAIA_AS_PUBLISHED, hidden=(100 if target == "P" else 1000,) * 3)
            output = Scale(np.zeros(1), np.array([max(y.max(), 1e-3)]))
        plan = replace(plan, members=settings.gaia_members)
        networks = fit_networks(inputs(x), output(y), plan, settings.seed)
        members = tuple(Pipeline(x.shape[1], (net, output.inverse())) for net in networks.members)
        parts[target] = Pipeline(x.shape[1], (inputs, Members(members)))
    return ModelShare(parts, {})


def _lengthened(plan: NetworkPlan, rows: int, steps: int, fewest: int) -> NetworkPlan:
    """Give a plan about `steps` updates on few rows, and at least `fewest` epochs on many."""
    return replace(plan, epochs=int(np.clip(steps // max(1, rows // plan.batch), fewest, 400)))


class _Task(NamedTuple):
    """What one part learns: the first column of `y`. The others steady its networks."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    studies: np.ndarray
    last_counts: float = 1
    hidden_water: np.ndarray | None = None


def _fit_ensemble(data: Experiments, mode: Mode, settings: FitSettings) -> ModelShare:
    x = METHODS["ensemble"].inputs(data.assemblage, mode)
    optional = range(mode.features(NOTHING).shape[1], x.shape[1])
    water = np.full(len(data), np.nan)
    if data.is_hydrous.sum() >= FEWEST_HYDROUS:
        water = _completed_water(data, settings.seed)
    given = np.isfinite(water)
    truth = {
        target.name: data.truth(target.name) for target in (PRESSURE, TEMPERATURE, *mode.targets)
    }
    truth["H2O"] = np.where(given, water, np.median(water[given]) if given.any() else 0)
    y = pd.DataFrame({name: values ** TARGETS[name].exponent for name, values in truth.items()})
    trust = data.weights * np.where(np.isfinite(data.truth("H2O")), 1, _INFERRED_WEIGHT)
    is_wet = data.is_hydrous | (data.truth("T") < _WET_CELSIUS)
    tasks = {}
    for target in mode.targets:
        weights = data.weights * np.where(is_wet, target.hydrous_weight, 1)
        first = np.roll(y, -list(y).index(target.name), axis=1)
        tasks[target.name] = _Task(x, first, trust if target == WATER else weights, data.study)
    if given.any() and "T" in tasks:
        tasks["T"] = tasks["T"]._replace(hidden_water=y[["H2O"]].to_numpy())
        wet = (np.column_stack([x, y["H2O"]]), y[["T", "P"]].to_numpy(), trust, data.study)
        tasks[WITH_WATER] = _Task(*(each[given] for each in wet))._replace(
            last_counts=_WATER_COUNTS
        )
    parts = {}
    arrays = {f"exponent_{name}": np.array([TARGETS[name].exponent], float) for name in truth}
    for name, task in tasks.items():
        parts[name] = _blend(task, optional, settings.seed)
        counts = np.array([_TREES, _NETWORKS.members, 1 + (task.hidden_water is not None)])
        arrays[f"weights_{name}"] = np.repeat(_SHARES / counts, counts)
    return ModelShare(parts, arrays)


def _blend(task: _Task, optional: range, seed: int) -> Pipeline:
    """Fit trees, networks and Gaussian processes, and give their votes.

    The trees also see a linear fit, along which they can follow a trend.
    """
    x, y, weights, *_ = task
    weights = weights / weights.mean()
    inputs = _prepared(x, optional, task.last_counts)
    outputs = Scale.standardising(y)
    z = inputs(x)
    width = x.shape[1]
    line = Ridge(10).fit(z, y[:, 0], weights)
    with_line = Dense(
        np.column_stack([np.eye(width), line.coef_]), np.append(np.zeros(width), line.intercept_)
    )
    trees = ExtraTreesRegressor(_TREES, max_features=0.4, min_samples_leaf=2, random_state=seed)
    trees.fit(with_line(z), y[:, 0], weights)
    plan = _lengthened(_NETWORKS, len(x), _NETWORK_STEPS, 12)
    networks = fit_networks(z, outputs(y), plan, seed, weights)
    first = (outputs.inverse(), Select(np.array([0])))
    members: list[Step] = [
        Pipeline(width, (with_line, from_forest(trees, with_line(z), "votes"))),
        *(Pipeline(width, (network, *first)) for network in networks.members),
        _PROCESS.fit(z, y[:, :1], weights, seed, task.studies),
    ]
    if task.hidden_water is not None:
        # In two stages: water is guessed from the chemistry, for a thermometer that takes it.
        water = _WATER_COUNTS * Scale.standardising(task.hidden_water)(task.hidden_water)
        guess = Members((Select(np.arange(width)), _PROCESS_OF_WATER.fit(z, water, weights, seed)))
        wet = _PROCESS.fit(np.hstack([z, water]), y[:, :1], weights, seed, task.studies)
        members.append(Pipeline(width, (guess, wet)))
    return Pipeline(width, (inputs, Members(tuple(members))))


def _prepared(x: np.ndarray, optional: range, last_counts: float) -> Pipeline:
    """Fill gaps in the `optional` columns from the others, standardise, and bend outliers in.

    The bend keeps the linear members from running away on chemistry unlike any experiment.
    """
    width = x.shape[1]
    steps: list[Step] = []
    if len(optional):
        gaps = np.isnan(x)
        whole = ~np.isin(np.arange(width), optional)
        guess = Dense(np.zeros((width, width)), np.zeros(width))
        scale = Scale.standardising(x[:, whole])
        for column in np.flatnonzero(~whole & ~gaps.all(axis=0)):
            known = x[~gaps[:, column]]
            line = Ridge(10).fit(scale(known[:, whole]), known[:, column])
            guess.weights[whole, column] = line.coef_ / scale.spread
            guess.bias[column] = line.intercept_ - scale.centre @ guess.weights[whole, column]
        guessed = Pipeline(width, (Impute(np.zeros(width)), guess))
        steps += [Members((Select(np.arange(width)), guessed)), Mend()]
        x = Pipeline(width, tuple(steps))(x)
    bend = Dense(np.eye(width) / _REACH_IN_SD, np.zeros(width), "tanh")
    stretch = np.append(np.ones(width - 1), last_counts) * _REACH_IN_SD
    return Pipeline(
        width, (*steps, Scale.standardising(x), bend, Scale(np.zeros(width), 1 / stretch))
    )


def _completed_water(data: Experiments, seed: int) -> np.ndarray:
    """Return each run's water: as known, or else inferred from its melt and its conditions.

    Were only reported water learned from, "dry" would come to mean "at one atmosphere".
    """
    water = data.truth("H2O")
    melted = data.assemblage.has(MELT)
    known = melted & np.isfinite(water)
    wanted = melted & np.isnan(water)
    if known.sum() >= FEWEST_HYDROUS and wanted.any():
        melt = PHASES[MELT].features(data.assemblage[MELT])
        x = np.column_stack([melt, data.measured, np.sqrt(data.measured[:, 0])])
        z = Scale.standardising(x[known])(x)
        root = np.sqrt(water[known, None])
        hygrometer = Process(200, 6, 0.003).fit(z[known], root, data.weights[known], seed)
        water[wanted] = np.clip(hygrometer(z[wanted])[:, 0], 0, 4) ** 2
    return water


_FITS: dict[str, Callable[[Experiments, Mode, FitSettings], ModelShare]] = {
    "ensemble": _fit_ensemble,
    "forest": _fit_forest,
    "gaia": _fit_gaia,
}
