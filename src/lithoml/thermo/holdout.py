"""Opinions on experiments from models that never saw their studies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lithoml.learning.intervals import rmse
from lithoml.thermo.experiments import Experiments
from lithoml.thermo.features import OFTEN_UNMEASURED
from lithoml.thermo.fitting import Settings, fit_thermobarometer
from lithoml.thermo.thermobarometer import Opinion


class HeldOut(NamedTuple):
    """Opinions on some `rows` of the experiments.

    Water is `withheld`, then `given` where it is known. `sparse` has it withheld too, along with
    the oxides that often go unmeasured.
    """

    rows: np.ndarray
    withheld: Opinion
    given: Opinion
    sparse: Opinion

    def where(self, keep: np.ndarray) -> "HeldOut":
        """Return the part whose experiments are marked in `keep`."""
        kept = keep[self.rows]
        return HeldOut(self.rows[kept], *(opinion.take(kept) for opinion in self[1:]))


def hold_out(
    data: Experiments, held: np.ndarray, method: str, with_liquid: bool, settings: Settings
) -> HeldOut:
    """Fit without the rows marked in `held`, and give opinions on the core rows among them."""
    model = fit_thermobarometer(data[~held], method, with_liquid, settings)
    rows = np.flatnonzero(held & data.core & (data.analyses.has_liquid | (not with_liquid)))
    given = data[rows].with_known_water
    withheld = given.with_water(np.nan)
    versions = (withheld, given, withheld.without(OFTEN_UNMEASURED))
    return HeldOut(rows, *map(model.opinion, versions))


def gathered(pieces: Sequence[HeldOut]) -> HeldOut:
    """Join the opinions on several folds."""
    rows, *opinions = zip(*pieces, strict=True)
    return HeldOut(np.concatenate(rows), *(Opinion.joined(list(each)) for each in opinions))


def errors_of(opinion: Opinion, data: Experiments) -> np.ndarray:
    """Return the reported minus the measured P and T."""
    return np.maximum(opinion.value, 0) - data.measured


def rmse_pair(errors: np.ndarray) -> list[float]:
    """Return the RMSE of P and of T over the rows that have an answer."""
    return [round(rmse(column[np.isfinite(column)]), 2) for column in errors.T]
