"""Setting the tests of equilibrium on the experiments."""

import numpy as np
import pandas as pd

from lithoml.learning.model.steps import Members, Pipeline, Scale
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.thermo.equilibrium import OF_AUGITE, TESTS, Equilibrium, partitioned
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.naming import PIGEONITE_WO
from lithoml.thermo.phases.records import PHASES
from lithoml.thermo.training.experiments import Experiments
from lithoml.thermo.training.holdout import FOLDS
from lithoml.thermo.training.process import Process

_REJECTED_BY_A_SOLE_TEST = 0.01
_LEAST_REACH = {"partition": 0.5}  # from the median to a limit; 0.02 for the others
_RANKING = (0.3, 2)
"""A melt is used only if its misfit is this near the best melt's; and the misfit is this norm of
its tests, each as a share of the limit."""


def fit_equilibrium(
    data: Experiments, mode: Mode, without: tuple[str, ...], seed: int
) -> ModelShare:
    """Fit a mode's tests. The limits are quantiles of their values on held-out studies."""
    held_out = []
    for trained, held in train_test_rows(group_folds(data.study, FOLDS, seed)):
        equilibrium = _unlimited(data[trained], mode, without, seed)
        first, second = (equilibrium.terms(data.assemblage.take(held), side) for side in (0, 1))
        values = pd.DataFrame(equilibrium.values(first, second, *data.measured[held].T))
        if "is_augite" in first:
            values.loc[~first["is_augite"], values.columns.isin(OF_AUGITE)] = np.nan
        held_out.append(values)
    parts, arrays = _unlimited(data, mode, without, seed).fitted
    limits = {
        f"limits_{test}": _limits(str(test), values.to_numpy(), len(mode.tests) == 1)
        for test, values in pd.concat(held_out).items()
    }
    return ModelShare(parts, {**arrays, **limits, "ranking": np.array(_RANKING)})


def _limits(test: str, values: np.ndarray, is_sole: bool) -> np.ndarray:
    values = values[np.isfinite(values)]
    if not len(values):
        return np.array([-np.inf, -np.inf, 0, np.inf, np.inf])
    marginal = TESTS[test].marginal
    rejected = _REJECTED_BY_A_SOLE_TEST if is_sole else TESTS[test].rejected
    below = 0 if test == "partition" else 0.5  # a distance cannot be too small
    shares = [below * rejected, below * marginal, 0.5]
    limits = np.quantile(values, [*shares, 1 - (1 - below) * marginal, 1 - (1 - below) * rejected])
    reach = _LEAST_REACH.get(test, 0.02) * np.array([2, 1])
    limits[:2] = np.minimum(limits[:2], limits[2] - reach) if below else -np.inf
    limits[3:] = np.maximum(limits[3:], limits[2] + reach[::-1])
    if not rejected:
        limits[[0, 4]] = -np.inf, np.inf
    return limits


def _unlimited(data: Experiments, mode: Mode, without: tuple[str, ...], seed: int) -> Equilibrium:
    """Return the tests with all that they learn but their limits."""
    assemblage = data.assemblage.without(without)
    parts: dict[str, Pipeline] = {}
    arrays = {f"limits_{test}": np.zeros(5) for test in mode.tests}
    arrays["least_wo"] = np.array([PIGEONITE_WO])
    equilibrium = Equilibrium(mode, ModelShare(parts, arrays), without)
    if "partition" in mode.tests:
        for tag, other in (mode.phases, mode.phases[::-1]):
            x = PHASES[tag].features(assemblage[tag])
            y = partitioned(assemblage[other], other)
            parts[f"from_{tag}"] = _mean_and_log_scale(x, y, seed)
        residuals = equilibrium.residuals(*(equilibrium.terms(assemblage, i) for i in (0, 1)))
        covariance = np.cov(residuals.T) + 0.01 * np.eye(residuals.shape[1])
        arrays["whitener"] = np.linalg.cholesky(np.linalg.inv(covariance))
    return equilibrium


def _mean_and_log_scale(x: np.ndarray, y: np.ndarray, seed: int) -> Pipeline:
    inputs = Scale.standardising(x)
    z = inputs(x)
    mean = Process(60).fit(z, y, np.ones(len(z)), seed)
    errors = np.abs(y - mean(z))
    log_errors = np.log(errors + 0.1 * errors.mean(axis=0) + 1e-4)
    scale = Process(60, noise=1, robust=False).fit(z, log_errors, np.ones(len(z)), seed)
    return Pipeline(x.shape[1], (inputs, Members((mean, scale))))
