"""The default method: trees, networks and Gaussian processes, in every mode."""

import numpy as np

from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Method, ModelShare, Values
from lithoml.thermo.modes import MODES, Mode

WITH_WATER = "T_wet"
"""The part that gives the temperature where the melt's water is known. Water is its last input."""


class Ensemble(Method):
    """A weighted mean of votes.

    The part `P` learns its target to the power `exponent_P`, and the array `weights_P` weighs its
    votes; and so on.
    """

    def predict(self, fitted: ModelShare, assemblage: Assemblage, mode: Mode) -> Values:
        x = self.inputs(assemblage, mode)
        known = np.isfinite(assemblage.water)
        found = {}
        for name in (target.name for target in mode.targets):
            pooled = np.full((2, len(x)), np.nan)
            rows = ~known if name == "T" else slice(None)
            pooled[:, rows] = self.pool(fitted, name, x[rows])
            if name == "T" and known.any():
                water = assemblage.water[known] ** fitted.arrays["exponent_H2O"]
                pooled[:, known] = self.pool(fitted, WITH_WATER, np.column_stack([x[known], water]))
            found[name], found[f"{name}_spread"] = pooled
        return found

    def pool(self, fitted: ModelShare, part: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        exponent = fitted.arrays[f"exponent_{part.removesuffix('_wet')}"].item()
        votes = np.maximum(fitted.parts[part](x), 0) ** (1 / exponent)
        weights = fitted.arrays[f"weights_{part}"] / fitted.arrays[f"weights_{part}"].sum()
        mean = votes @ weights
        return mean, np.sqrt((votes - mean[:, None]) ** 2 @ weights)


ENSEMBLE = Ensemble(
    name="ensemble",
    words="a weighted mean of extremely randomised trees (Geurts et al. 2006), neural networks and "
    "Gaussian processes, which take cation proportions",
    references=("geurts2006",),
    mode_names=tuple(MODES),
)
