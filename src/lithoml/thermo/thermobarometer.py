"""One trained method in one mode: its predictions, and their intervals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.minerals import cations, mg_number, zeroed
from lithoml.learning.model.steps import logistic
from lithoml.thermo.assemblage import MELT, TARGETS, WET, Assemblage, Mode
from lithoml.thermo.methods.base import Fitted, Method
from lithoml.thermo.phases.features import OFTEN_UNMEASURED, features
from lithoml.thermo.phases.naming import SILICIC, silica

MOST_WATER = 15.0
"""The wt% H2O beyond which hardly any experiment reaches."""
ERROR_TERMS = 8
_BLOCK_ROWS = 4096


class Prediction(NamedTuple):
    """What a method's members say, before calibration.

    `value` and `spread` have a column for each of `TARGETS`. `distance` is above 1 for chemistry
    unlike the training data. `silicic` is the chance that the melt was, and `untrained` marks
    the silicic rows of a method that learned from few such. `water_case` is 0, 1 or 2 for
    unknown, dry or wet.
    """

    value: np.ndarray
    spread: np.ndarray
    distance: np.ndarray
    silicic: np.ndarray
    untrained: np.ndarray
    water_case: np.ndarray

    @property
    def outside(self) -> np.ndarray:
        """Whether each row lies outside the calibration."""
        return (self.distance > 1) | self.untrained

    def take(self, rows: np.ndarray) -> Prediction:
        """Return the prediction for some rows."""
        return Prediction(*(field[rows] for field in self))

    @staticmethod
    def joined(pieces: Sequence[Prediction]) -> Prediction:
        """Return several predictions one after the other."""
        return Prediction(*(np.concatenate(field) for field in zip(*pieces, strict=True)))

    def error_terms(self, target: int) -> np.ndarray:
        """Return the signs of a large error; an interval's half-width is a weighted sum of them."""
        kbar, celsius, water = np.maximum(np.nan_to_num(self.value), 0).T
        hotter = (celsius - 1100) / 100
        return np.column_stack(
            [
                *(np.ones(len(kbar)), self.spread[:, target], self.distance, np.sqrt(kbar)),
                *(np.maximum(hotter, 0), np.maximum(-hotter, 0), np.sqrt(water), self.silicic),
            ]
        )


class Estimates(NamedTuple):
    """Calibrated answers, with a column for each of `TARGETS`; NaN where there is none."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    spread: np.ndarray
    outside: np.ndarray

    @staticmethod
    def joined(pieces: Sequence[Estimates]) -> Estimates:
        """Return several estimates one after the other."""
        return Estimates(*(np.concatenate(field) for field in zip(*pieces, strict=True)))


def with_intervals(prediction: Prediction, arrays: Mapping[str, np.ndarray]) -> Estimates:
    """Add 90% intervals, and move negative values to zero.

    `widths[target, water_case]` weighs the error terms, and `widening[target]` holds the factors
    for unfamiliar chemistry and for silicic magmas.
    """
    half = np.column_stack(
        [
            (prediction.error_terms(t) * arrays["widths"][t, prediction.water_case]).sum(axis=1)
            for t in range(len(TARGETS))
        ]
    )
    reasons = np.column_stack([prediction.distance > 1, prediction.untrained])
    half *= np.where(reasons[:, None, :], arrays["widening"], 1).max(axis=2)
    value = np.maximum(prediction.value, 0)
    low = np.maximum(value - half, 0)
    return Estimates(value, low, value + half, prediction.spread, prediction.outside)


@dataclass(frozen=True)
class Thermobarometer:
    """A method in one mode, with its share of a model."""

    method: Method
    mode: Mode
    fitted: Fitted
    without: tuple[str, ...]
    uses_water: bool
    knows_silicic: bool

    @property
    def name(self) -> str:
        """The prefix of its parts and arrays in a model file, and its key on the card."""
        return f"{self.method.name}/{self.mode.name}"

    def estimate(self, assemblage: Assemblage) -> Estimates:
        """Return the estimates with their 90% intervals."""
        return with_intervals(self.predict(assemblage), self.fitted.arrays)

    def predict(self, assemblage: Assemblage) -> Prediction:
        """Collect the members' votes, a block of rows at a time."""
        blocks = (slice(i, i + _BLOCK_ROWS) for i in range(0, max(1, len(assemblage)), _BLOCK_ROWS))
        return Prediction.joined(
            [self._predict(assemblage.take(rows, self.mode.phases)) for rows in blocks]
        )

    def _predict(self, assemblage: Assemblage) -> Prediction:
        assemblage = assemblage.without(self.without)
        if not self.uses_water:
            assemblage = assemblage.with_water(np.nan)
        x, water, parts = features(assemblage, self.mode), assemblage.water, self.fitted.parts
        distance = np.fmax(parts["domain"](x)[:, 0], water / MOST_WATER * (water > MOST_WATER))
        if self.mode.has_melt:
            silicic = logistic((silica(assemblage[MELT]) - SILICIC) / 2)
        elif "silicic" in parts:
            silicic = np.clip(parts["silicic"](x)[:, 0], 0, 1)
        else:
            silicic = _is_silicic_cpx(assemblage["cpx"]).astype(float)
        return Prediction(
            *self.method.predict(self.fitted, assemblage, self.mode),
            distance=distance,
            silicic=silicic,
            untrained=(silicic > 0.5) & (not self.knows_silicic),
            water_case=(water >= 0).astype(np.intp) + (water >= WET),
        )


def _is_silicic_cpx(cpx: np.ndarray) -> np.ndarray:
    """Where no melts taught the signs of a silicic magma: a crystal poor in Al and rich in Fe."""
    c = cations(zeroed(cpx, OFTEN_UNMEASURED), oxygens=6)
    magnesian = mg_number(cpx) / 100
    poor = ((c["Al"] < 0.06) & (magnesian < 0.75)) | ((c["Al"] < 0.11) & (magnesian < 0.58))
    return poor & (c["Si"] > 0)
