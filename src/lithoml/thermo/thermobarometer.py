"""One method in one mode: its predictions, and their intervals.

A *prediction* is a table of what a method says before calibration. It has a column for each
target, such as `P`, and `P_spread` for its members' disagreement. `distance` is above 1 for
chemistry unlike the training data. `silicic` is the chance that the melt was, and `untrained`
marks the silicic rows of a method that learned from few such. `water_case` is 0, 1 or 2 for
unknown, dry or wet.

An *estimate* has the columns of a result, such as `P_kbar`, `P_low` and `P_high`, and `outside`.
The published equations add to both the `reason` why a row has no answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import cations, mg_number, zeroed
from lithoml.learning.model.steps import logistic
from lithoml.thermo.assemblage import WET, Assemblage
from lithoml.thermo.methods.base import Method, ModelShare
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.naming import SILICIC, silica
from lithoml.thermo.phases.records import MELT, OFTEN_UNMEASURED

MOST_WATER = 15.0
"""The wt% H2O beyond which hardly any experiment reaches."""
ERROR_TERMS = 8
_BLOCK_ROWS = 4096


def error_terms(prediction: pd.DataFrame, target: str) -> np.ndarray:
    """Return the signs of a large error. An interval's half-width is a weighted sum of them."""
    names = ["P", "T", "H2O", f"{target}_spread"]
    kbar, celsius, water, spread = prediction.reindex(columns=names).fillna(0).clip(0).to_numpy().T
    hotter = (celsius - 1100) / 100
    return np.column_stack(
        [
            *(np.ones(len(kbar)), spread, prediction["distance"], np.sqrt(kbar)),
            *(hotter.clip(0), (-hotter).clip(0), np.sqrt(water), prediction["silicic"]),
        ]
    )


def unfamiliar(prediction: pd.DataFrame) -> np.ndarray:
    """Return two columns: whether a row's chemistry is strange, and whether it is `untrained`."""
    return np.column_stack([prediction["distance"] > 1, prediction["untrained"]])


def with_intervals(
    prediction: pd.DataFrame, mode: Mode, arrays: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """Add 90% intervals, and move negative values to zero.

    For pressure, `widths_P[water_case]` weighs the error terms, and `widening_P` holds the factors
    for the two kinds of `unfamiliar` rows.
    """
    reasons = unfamiliar(prediction)
    columns: dict[str, pd.Series] = {}
    for target in mode.targets:
        widths = arrays[f"widths_{target.name}"][prediction["water_case"]]
        half = (error_terms(prediction, target.name) * widths).sum(axis=1)
        half *= np.where(reasons, arrays[f"widening_{target.name}"], 1).max(axis=1)
        value = prediction[target.name].clip(0)
        columns |= zip(target.columns, (value, (value - half).clip(0), value + half), strict=True)
    return pd.DataFrame(columns).assign(outside=reasons.any(axis=1))


@dataclass(frozen=True)
class Thermobarometer:
    """A method in one mode, with its share of a model."""

    method: Method
    mode: Mode
    fitted: ModelShare
    without: tuple[str, ...] = ()
    uses_water: bool = False
    knows_silicic: bool = False

    def estimate(self, assemblage: Assemblage) -> pd.DataFrame:
        """Return the estimates with their 90% intervals, or else with the published errors."""
        if self.method.errors(self.mode):
            return self._as_published(assemblage)
        prediction = self.predict(assemblage)
        found = with_intervals(prediction, self.mode, self.fitted.arrays)
        for target in self.mode.targets if self.method.spread else ():
            found[f"{target.name}_{self.method.spread}"] = prediction[f"{target.name}_spread"]
        if self.uses_water and np.isfinite(assemblage.water).any():
            found["H2O_used"] = assemblage.water
        return found.join(prediction.filter(["reason"]))

    def _as_published(self, assemblage: Assemblage) -> pd.DataFrame:
        values = self.method.predict(self.fitted, assemblage, self.mode)
        found = pd.DataFrame({"reason": values["reason"], "outside": False})
        for target in self.mode.targets:
            error = self.method.errors(self.mode)[target.name]
            found[target.columns] = np.maximum(values[target.name][:, None] + [0, -error, error], 0)
        return found

    def predict(self, assemblage: Assemblage) -> pd.DataFrame:
        """Collect the members' votes, a block of rows at a time."""
        blocks = (slice(i, i + _BLOCK_ROWS) for i in range(0, max(1, len(assemblage)), _BLOCK_ROWS))
        pieces = [self._predict(assemblage.take(rows, self.mode.phases)) for rows in blocks]
        return pd.concat(pieces, ignore_index=True)

    def _predict(self, assemblage: Assemblage) -> pd.DataFrame:
        assemblage = assemblage.without(self.without)
        if not self.uses_water:
            assemblage = assemblage.with_water(np.nan)
        x = self.mode.features(assemblage)
        water = assemblage.water
        too_wet = np.where(water > MOST_WATER, water / MOST_WATER, 0)
        if self.mode.has_melt:
            silicic = logistic((silica(assemblage[MELT]) - SILICIC) / 2)
        elif "silicic" in self.fitted.parts:
            silicic = np.clip(self.fitted.parts["silicic"](x)[:, 0], 0, 1)
        else:
            silicic = _is_silicic_cpx(assemblage["cpx"]).astype(float)
        context = {
            "distance": np.maximum(self.fitted.parts["domain"](x)[:, 0], too_wet),
            "silicic": silicic,
            "untrained": (silicic > 0.5) & (not self.knows_silicic),
            "water_case": (water >= 0).astype(np.intp) + (water >= WET),
        }
        return pd.DataFrame(self.method.predict(self.fitted, assemblage, self.mode) | context)


def _is_silicic_cpx(cpx: np.ndarray) -> np.ndarray:
    """Where no melts taught the signs of a silicic magma: a crystal poor in Al and rich in Fe."""
    c = cations(zeroed(cpx, OFTEN_UNMEASURED), oxygens=6)
    magnesian = mg_number(cpx) / 100
    poor = ((c["Al"] < 0.06) & (magnesian < 0.75)) | ((c["Al"] < 0.11) & (magnesian < 0.58))
    return poor & (c["Si"] > 0)
