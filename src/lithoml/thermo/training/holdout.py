"""Predictions for experiments by models that never saw their studies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lithoml.learning.intervals import rmse
from lithoml.thermo.assemblage import Mode
from lithoml.thermo.card import Score
from lithoml.thermo.phases.features import OFTEN_UNMEASURED
from lithoml.thermo.thermobarometer import Prediction
from lithoml.thermo.training.experiments import TrainingData
from lithoml.thermo.training.fit import Settings, fit_thermobarometer

FOLDS = 5


class HeldOut(NamedTuple):
    """Predictions for some `rows` of the runs.

    Water is `withheld`, then `given` where it is known. `sparse` has it withheld too, along with
    the oxides that often go unmeasured.
    """

    rows: np.ndarray
    withheld: Prediction
    given: Prediction
    sparse: Prediction

    def where(self, keep: np.ndarray) -> "HeldOut":
        """Return the part whose runs are marked in `keep`."""
        kept = keep[self.rows]
        return HeldOut(self.rows[kept], *(prediction.take(kept) for prediction in self[1:]))


def hold_out(
    data: TrainingData, held: np.ndarray, method: str, mode: Mode, settings: Settings
) -> HeldOut:
    """Fit without the studies of the runs marked in `held`, and predict those runs."""
    runs = data.runs[held]
    model = fit_thermobarometer(data.without(runs.study), method, mode, settings)
    withheld, given = (runs.assemblage.with_water(each) for each in (np.nan, runs.known_water))
    versions = (withheld, given, withheld.without(OFTEN_UNMEASURED))
    return HeldOut(np.flatnonzero(held), *map(model.predict, versions))


def gathered(pieces: Sequence[HeldOut]) -> HeldOut:
    """Join the predictions for several folds."""
    rows, *predictions = zip(*pieces, strict=True)
    return HeldOut(np.concatenate(rows), *map(Prediction.joined, predictions))


def score(measured: np.ndarray, predicted: np.ndarray) -> Score:
    """Score the rows that have both values."""
    both = np.isfinite(measured + predicted)
    measured, predicted = measured[both], np.maximum(predicted[both], 0)
    error, variance = rmse(predicted - measured), max(float(measured.var()), 1e-9)
    slope = float(np.mean((measured - measured.mean()) * predicted)) / variance
    return Score(
        n=len(measured),
        rmse=round(error, 2),
        r2=round(1 - error**2 / variance, 3),
        slope=round(slope, 3),
    )
