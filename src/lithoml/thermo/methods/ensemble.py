"""The default method: trees, networks and Gaussian processes, in every mode."""

import numpy as np

from lithoml.thermo.assemblage import MODES, TARGETS, Assemblage, Mode
from lithoml.thermo.methods.base import Fitted, Method, Pooled
from lithoml.thermo.phases.features import features, minor_features

WITH_WATER = "T_wet"
"""The part that gives the temperature where the melt's water is known. Water is its last input."""


class Ensemble(Method):
    """A weighted mean of votes.

    Each target is learned to a power, which the array `exponents` holds; the array `weights_P`
    weighs the votes of the part `P`, and so on.
    """

    name = "ensemble"
    words = (
        "a weighted mean of extremely randomised trees (Geurts et al. 2006), neural networks and "
        "Gaussian processes, which take cation proportions"
    )
    references = ("geurts2006",)
    modes = tuple(MODES)
    is_published = False

    def inputs(self, assemblage: Assemblage, mode: Mode) -> np.ndarray:
        return np.hstack([features(assemblage, mode), minor_features(assemblage, mode)])

    def widths(self, mode: Mode, uses_water: bool) -> dict[str, int]:
        widths = super().widths(mode, uses_water)
        return widths | ({WITH_WATER: widths["T"] + 1} if uses_water else {})

    def predict(self, fitted: Fitted, assemblage: Assemblage, mode: Mode) -> Pooled:
        x, known = self.inputs(assemblage, mode), np.isfinite(assemblage.water)
        value, spread = np.full((2, len(x), len(TARGETS)), np.nan)
        for target in mode.targets:
            rows = ~known if TARGETS[target] == "T" else slice(None)
            value[rows, target], spread[rows, target] = self.pool(fitted, TARGETS[target], x[rows])
        if known.any():
            water = assemblage.water[known] ** fitted.arrays["exponents"][2]
            wet = np.column_stack([x[known], water])
            value[known, 1], spread[known, 1] = self.pool(fitted, WITH_WATER, wet)
        return Pooled(value, spread)

    def pool(self, fitted: Fitted, part: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        exponent = fitted.arrays["exponents"][TARGETS.index(part.partition("_")[0])]
        votes = np.maximum(fitted.parts[part](x), 0) ** (1 / exponent)
        weights = fitted.arrays[f"weights_{part}"] / fitted.arrays[f"weights_{part}"].sum()
        mean = votes @ weights
        return mean, np.sqrt((votes - mean[:, None]) ** 2 @ weights)
