"""What a method is, whether it is learned or a published equation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.modes import MODES, Mode
from lithoml.tool.base import Answers

Values = dict[str, np.ndarray]
"""An array for each target's name, such as "P"; and for its members' disagreement, "P_spread"."""


class ModelShare(NamedTuple):
    """One share of a model's parts and arrays, under names without their prefix."""

    parts: Mapping[str, Pipeline]
    arrays: Mapping[str, np.ndarray]


@dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    """A way from analyses to estimates. This one takes the mean of its members' votes.

    Parameters
    ----------
    name, words, references
        Its value of `method=`, and how a methods paragraph describes and cites it.
    mode_names : tuple of str
        The modes in which it answers.
    spread : str
        The ending of the columns that show its members' disagreement, if its paper shows that.
    follows_paper : bool
        Whether it learns from the rows of Jorgenson et al. (2022) alone.
    uses_minor_oxides : bool
        Whether it takes a clinopyroxene's Cr2O3 and MnO as zero where they were not measured.
    for_mantle : bool
        Whether it is for crystals of the mantle, and not for those that a magma grew.
    by_name_only : bool
        Whether `method="all"` leaves it out.
    caution : str
        What the user must make sure of.
    """

    name: str
    words: str
    references: tuple[str, ...]
    mode_names: tuple[str, ...] = ("cpx-liquid", "cpx")
    spread: str = ""
    follows_paper: bool = False
    uses_minor_oxides: bool = False
    for_mantle: bool = False
    by_name_only: bool = False
    caution: str = ""

    @cached_property
    def modes(self) -> list[Mode]:
        """Its modes, the best first, each with the targets that it gives there."""
        return [mode for name, mode in MODES.items() if name in self.mode_names]

    def inputs(self, assemblage: Assemblage, mode: Mode) -> np.ndarray:
        """Return what the members see."""
        return np.hstack([mode.features(assemblage), mode.minor_features(assemblage)])

    def predict(self, fitted: ModelShare, assemblage: Assemblage, mode: Mode) -> Values:
        """Collect and pool the members' votes."""
        x = self.inputs(assemblage, mode)
        found = {}
        for name in (target.name for target in mode.targets):
            found[name], found[f"{name}_spread"] = self.pool(fitted, name, x)
        return found

    def pool(self, fitted: ModelShare, part: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the estimate and the spread of one part's votes."""
        votes = fitted.parts[part](x)
        return votes.mean(axis=1), votes.std(axis=1)

    def working(self, assemblage: Assemblage) -> Answers:
        """Return any further columns and flags that the method's paper gives."""
        return Answers()

    def ranges(self, mode: Mode) -> Mapping[str, tuple[float, float]]:
        """Return the range of each target in which its authors calibrated it, if they say."""
        return {}

    def errors(self, mode: Mode) -> Mapping[str, float]:
        """Return its published errors, if there are no experiments to calibrate an interval."""
        return {}
