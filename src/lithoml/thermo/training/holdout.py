"""Predictions for experiments by models that never saw their studies."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.learning.intervals import rmse
from lithoml.learning.splits import group_folds
from lithoml.thermo.card import Score
from lithoml.thermo.methods import METHODS
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import OFTEN_UNMEASURED
from lithoml.thermo.training.experiments import TrainingData
from lithoml.thermo.training.fit import FitSettings, fit_thermobarometer

FOLDS = 5


class Predictions(NamedTuple):
    """Predictions for some of the runs, with the places of those as their index.

    Water is `withheld`, then `given` where it is known. `sparse` has it withheld too, along with
    the oxides that often go unmeasured.
    """

    withheld: pd.DataFrame
    given: pd.DataFrame
    sparse: pd.DataFrame


def runs_for(data: TrainingData, method: str, mode: Mode) -> TrainingData:
    """Return the runs of a mode, within the ranges for which a method's authors meant it."""
    data = data.in_mode(mode)
    inside = np.ones(len(data.runs), dtype=bool)
    for target, (low, high) in METHODS[method].ranges(mode).items():
        inside &= data.runs.facts[target].between(low, high).to_numpy()
    return data._replace(runs=data.runs[inside])


def hold_out(
    data: TrainingData, held: np.ndarray, method: str, mode: Mode, settings: FitSettings
) -> Predictions:
    """Fit without the studies of the runs marked in `held`, and predict those runs."""
    runs = data.runs[held]
    model = fit_thermobarometer(data.without(runs.study), method, mode, settings)
    withheld, given = (runs.assemblage.with_water(each) for each in (np.nan, runs.truth("H2O")))
    versions = (withheld, given, withheld.without(OFTEN_UNMEASURED))
    return Predictions(*(model.predict(each).set_axis(np.flatnonzero(held)) for each in versions))


def gathered(pieces: Iterable[Predictions]) -> Predictions:
    """Join the predictions for several folds, in the order of the runs."""
    return Predictions(*(pd.concat(each).sort_index() for each in zip(*pieces, strict=True)))


def cross_predict(
    data: TrainingData, method: str, mode: Mode, settings: FitSettings
) -> Predictions:
    """Predict every run, in folds by study."""
    folds = group_folds(data.runs.study, FOLDS, settings.seed)
    return gathered(hold_out(data, folds == k, method, mode, settings) for k in range(FOLDS))


def score(measured: np.ndarray, predicted: np.ndarray) -> Score:
    """Score the rows that have both values."""
    both = np.isfinite(measured + predicted)
    measured = measured[both]
    predicted = np.maximum(predicted[both], 0)
    error = rmse(predicted - measured)
    variance = max(float(measured.var()), 1e-9)
    slope = float(np.mean((measured - measured.mean()) * predicted)) / variance
    return Score(
        n=len(measured),
        rmse=round(error, 2),
        r2=round(1 - error**2 / variance, 3),
        slope=round(slope, 3),
    )
