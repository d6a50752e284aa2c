"""The experiments on the solubility of H2O and CO2, and the fitting of the saturation pressure."""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.model.steps import Dense, Kernel, Members, Pipeline, Scale
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.methods.saturation import INCLUSIONS, MOST_KBAR, Saturation, fractions, joined
from lithoml.thermo.phases.records import MELT
from lithoml.thermo.training.calibration import calibrate_contrasts, typical_error
from lithoml.thermo.training.compilation.sources import SOLUBILITY, read_sheet
from lithoml.thermo.training.experiments import Experiments
from lithoml.thermo.training.holdout import FOLDS
from lithoml.thermo.training.process import cluster_centres

DATASETS = tuple(sheet.dataset for sheet in SOLUBILITY)
_CENTRES = 60
_LENGTH = 0.12  # in cation fractions
_PROCESS_SD = (0.03, 0.3)  # in ln P, for H2O and for CO2: water's solubility varies far less
_TREND_PENALTY = 3.0
_ERROR_SD = 0.2  # in ln P, of a Student t with
_DEGREES = 4
_STEPS = 25


def solubility_runs() -> Experiments:
    """Return the public runs, downloading them if need be."""
    first, second = (Experiments(*read_sheet(sheet)[::-1]) for sheet in SOLUBILITY)
    return first + second


def _volatiles(runs: Experiments) -> np.ndarray:
    return np.column_stack([runs.assemblage.water, runs.facts["CO2"]])


def _factors(runs: Experiments, seed: int) -> Pipeline:
    """Fit each volatile's factor as a trend plus a Gaussian process, by Gauss-Newton steps."""
    x = fractions(runs.assemblage[MELT])
    kernel = Kernel(cluster_centres(x, _CENTRES, seed), _LENGTH)
    expand = Members((Scale(x.mean(axis=0), np.full(x.shape[1], 0.1)), kernel))
    basis = np.column_stack([np.ones(len(x)), expand(x)])
    covariance = kernel(kernel.points) + 1e-4 * np.eye(len(kernel.points))
    trend = _TREND_PENALTY * np.eye(x.shape[1])
    prior = block_diag(*(block_diag(1e-4, trend, covariance / sd**2) for sd in _PROCESS_SD))
    weights = np.zeros((2, basis.shape[1]))
    for _ in range(_STEPS):
        ln_kbar, carbonic = joined(basis @ weights.T, _volatiles(runs))
        errors = np.log(runs.truth("P")) - ln_kbar
        slopes = np.hstack([basis * share[:, None] for share in (1 - carbonic, carbonic)])
        trusted = slopes.T * (_DEGREES + 1) / (_DEGREES * _ERROR_SD**2 + errors**2)
        step = np.linalg.solve(trusted @ slopes + prior, trusted @ errors - prior @ weights.ravel())
        weights += step.reshape(weights.shape)
    return Pipeline(x.shape[1], (expand, Dense(weights[:, 1:].T, weights[:, 0])))


def fit_saturation(runs: Experiments, seed: int) -> tuple[ModelShare, dict[str, float]]:
    """Return the model, with intervals calibrated on held-out studies, and its scores there."""
    x = fractions(runs.assemblage[MELT])
    factors = np.empty((len(runs), 2))
    for trained, held in train_test_rows(group_folds(runs.study, FOLDS, seed)):
        factors[held] = _factors(runs[trained], seed)(x[held])
    ln_kbar, carbonic = joined(factors, _volatiles(runs))
    errors = ln_kbar - np.log(runs.truth("P"))
    terms = np.column_stack([1 - carbonic, carbonic])
    given = ln_kbar <= np.log(MOST_KBAR)
    widths = typical_error(terms, np.abs(errors), given).clip(0.05)
    widths *= conformal_quantile((np.abs(errors) / (terms @ widths))[given])
    ends = np.exp(ln_kbar[:, None] + np.outer(terms @ widths, [0, -1, 1]))
    estimates = pd.DataFrame(ends, columns=INCLUSIONS.targets[0].columns)
    arrays = calibrate_contrasts(runs[given], INCLUSIONS, [estimates[given]])
    parts = {"factors": _factors(runs, seed), "domain": fit_domain(x, runs.study, seed, blur=0.3)}
    error = 100 * float(np.median(np.abs(np.expm1(errors))))
    scores = {
        "experiments": len(runs),
        "groups": len(set(runs.study)),
        "median_error": round(error, 1),
    }
    return ModelShare(parts, {"widths": widths, **arrays}), scores


def cross_validate(runs: Experiments, seed: int) -> pd.DataFrame:
    """Estimate each run by a model that neither learned nor was calibrated on its study."""
    pieces = []
    for trained, held in train_test_rows(group_folds(runs.study, FOLDS, seed)):
        model = Saturation(fit_saturation(runs[trained], seed)[0])
        found = model.estimate(runs.assemblage[MELT][held], _volatiles(runs)[held])
        pieces.append(found.drop(columns="outside").set_axis(held))
    return pd.concat(pieces).sort_index()
