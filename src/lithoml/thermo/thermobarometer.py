"""One trained method, for crystals alone or with their melts: estimates and their intervals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lithoml.errors import InputError, ModelFileError, suggestion
from lithoml.learning.model.file import Model, load_model
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo import putirka
from lithoml.thermo.analyses import Analyses
from lithoml.thermo.features import FEATURES, PRESSURE_EXPONENT, ensemble_features, with_water
from lithoml.thermo.screening import looks_silicic

METHODS = ("ensemble", "forest", "gaia", "putirka")
TARGETS = ("P", "T")
WET = 0.5
"""The wt% H2O from which a melt counts as hydrous."""
MOST_WATER = 15.0
"""The wt% H2O beyond which no experiment reaches."""
SHIPPED = Path(__file__).parent / "models" / "thermo.lithoml"
_BLOCK_ROWS = 4096


class Opinion(NamedTuple):
    """What a method's members say, before calibration. Pairs of columns are P and T.

    `spread` is the SD of the votes (their IQR for the forest), `distance` is above 1 for
    chemistry unlike the training data, and `water_case` is 0, 1 or 2 for unknown, dry or wet.
    """

    value: np.ndarray
    spread: np.ndarray
    distance: np.ndarray
    silicic: np.ndarray
    water_case: np.ndarray

    @property
    def outside(self) -> np.ndarray:
        """Whether each row lies outside the calibration."""
        return (self.distance > 1) | self.silicic

    def take(self, rows: np.ndarray) -> Opinion:
        """Return the opinion on some rows."""
        return Opinion(*(field[rows] for field in self))

    @staticmethod
    def joined(opinions: list[Opinion]) -> Opinion:
        """Return several opinions one after the other."""
        return Opinion(*(np.concatenate(field) for field in zip(*opinions, strict=True)))

    def error_terms(self, target: int) -> np.ndarray:
        """Return the signs of a large error; an interval's half-width is a weighted sum of them."""
        depth = np.sqrt(np.maximum(self.value[:, 0], 0))
        return np.column_stack([np.ones(len(depth)), self.spread[:, target], self.distance, depth])


class Estimates(NamedTuple):
    """Calibrated answers. Pairs of columns are P in kbar and T in °C; NaN where there is none."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    spread: np.ndarray
    outside: np.ndarray


def with_intervals(opinion: Opinion, widths: np.ndarray, widening: np.ndarray) -> Estimates:
    """Add 90% intervals, and move negative pressures to zero.

    `widths[target, water_case]` weighs the error terms, and `widening[target]` holds the factors
    for unfamiliar chemistry and for silicic magmas.
    """
    half = np.column_stack(
        [(opinion.error_terms(t) * widths[t, opinion.water_case]).sum(axis=1) for t in (0, 1)]
    )
    reasons = np.column_stack([opinion.distance > 1, opinion.silicic])
    half *= np.where(reasons[:, None, :], widening, 1).max(axis=2)
    floor = np.array([0, -putirka.KELVIN])
    value = np.maximum(opinion.value, floor)
    low = np.maximum(value - half, floor)
    return Estimates(value, low, value + half, opinion.spread, opinion.outside)


def mode_name(with_liquid: bool) -> str:
    """Return "cpx" or "cpx-liquid"."""
    return "cpx-liquid" if with_liquid else "cpx"


@dataclass(frozen=True)
class Thermobarometer:
    """A method in one mode, with its share of a model's parts and arrays."""

    method: str
    with_liquid: bool
    without: tuple[str, ...]
    uses_water: bool
    parts: Mapping[str, Pipeline]
    arrays: Mapping[str, np.ndarray]

    @property
    def name(self) -> str:
        """The prefix of its parts and arrays in a model file, and its key on the card."""
        return f"{self.method}/{mode_name(self.with_liquid)}"

    def estimate(self, analyses: Analyses) -> Estimates:
        """Return pressure and temperature with 90% intervals."""
        return with_intervals(
            self.opinion(analyses), self.arrays["widths"], self.arrays["widening"]
        )

    def opinion(self, analyses: Analyses) -> Opinion:
        """Collect the members' votes, a block of rows at a time."""
        starts = range(0, max(1, len(analyses)), _BLOCK_ROWS)
        return Opinion.joined([self._opinion(analyses[i : i + _BLOCK_ROWS]) for i in starts])

    def _opinion(self, analyses: Analyses) -> Opinion:
        analyses = analyses.without(self.without)
        if not self.uses_water:
            analyses = analyses.with_water(np.nan)
        if self.method == "putirka":
            value = np.column_stack(putirka.solve(analyses, self.with_liquid))
            spread = np.zeros_like(value)
        else:
            x = FEATURES[self.method](analyses, self.with_liquid)
            wet = with_water(x, analyses.water) if self.method == "ensemble" else x
            pressure, temperature = self._pool("P", x), self._pool("T", wet)
            value, spread = (
                np.column_stack(pair) for pair in zip(pressure, temperature, strict=True)
            )
        distance = self.parts["domain"](ensemble_features(analyses, self.with_liquid))[:, 0]
        distance = np.fmax(distance, analyses.water / MOST_WATER * (analyses.water > MOST_WATER))
        water_case = (analyses.water >= 0).astype(np.intp) + (analyses.water >= WET)
        return Opinion(
            value, spread, distance, looks_silicic(analyses, self.with_liquid), water_case
        )

    def _pool(self, target: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        votes = self.parts[target](x)
        if self.method == "forest":
            lower, median, upper = np.quantile(votes, [0.25, 0.5, 0.75], axis=1)
            return median, upper - lower
        if self.method == "ensemble" and target == "P":
            votes = np.maximum(votes, 0) ** (1 / PRESSURE_EXPONENT)
        weights = self.arrays.get(f"weights_{target}", np.ones(votes.shape[1]))
        mean = np.average(votes, axis=1, weights=weights)
        return mean, np.sqrt(np.average((votes - mean[:, None]) ** 2, axis=1, weights=weights))


def check_method(method: str) -> str:
    """Return `method` if it is one of the four."""
    if method not in METHODS:
        raise InputError(
            f"There is no method {method!r}.{suggestion(method, METHODS)} "
            f"Choose from {', '.join(METHODS)}."
        )
    return method


def open_model(path: str | Path | None, method: str) -> Model:
    """Open the parts of a model (the shipped one for None) that `method` needs."""
    model = load_model(path or SHIPPED, "thermo", only=f"{check_method(method)}/")
    if not model.parts:
        held = sorted({name.split("/")[0] for name in model.card.get("methods", ())})
        raise ModelFileError(f"{path} has no {method} model. Use --method {' or '.join(held)}.")
    return model


def thermobarometer(model: Model, method: str, with_liquid: bool) -> Thermobarometer | None:
    """Return a model's method in one mode, or None if it was not trained in that mode."""
    name = f"{method}/{mode_name(with_liquid)}"
    if name not in model.card["methods"]:
        return None
    parts = {k.removeprefix(f"{name}/"): v for k, v in model.parts.items() if f"{name}/" in k}
    arrays = {k.removeprefix(f"{name}/"): v for k, v in model.arrays.items() if f"{name}/" in k}
    uses_water = model.card["methods"][name]["uses_water"]
    return Thermobarometer(
        method, with_liquid, tuple(model.card["without"]), uses_water, parts, arrays
    )
