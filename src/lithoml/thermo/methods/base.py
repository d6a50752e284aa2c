"""What a method is: its inputs, and how its members' votes become one estimate."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.assemblage import TARGETS, Assemblage, Mode
from lithoml.thermo.phases.features import features
from lithoml.tool.base import Answers

NOTHING = Assemblage({}, np.zeros(1))
"""A row without analyses, on which the width of any inputs can be read off."""


class Fitted(NamedTuple):
    """One share of a model's parts and arrays, under names without their prefix."""

    parts: Mapping[str, Pipeline]
    arrays: Mapping[str, np.ndarray]


class Pooled(NamedTuple):
    """The members' estimate and their spread, with a column for each of `TARGETS`."""

    value: np.ndarray
    spread: np.ndarray


def only(**columns: np.ndarray) -> np.ndarray:
    """Return a column for each of `TARGETS`, with NaN in those that are not given."""
    return np.column_stack(np.broadcast_arrays(*(columns.get(name, np.nan) for name in TARGETS)))


class Method:
    """A way from analyses to pressure and temperature.

    `words` describes it in a methods paragraph, and `spread` is the ending of the columns that
    show its members' disagreement. A method that `is_published` learns from its paper's rows.
    """

    name: str
    words: str
    references: tuple[str, ...]
    modes: tuple[str, ...] = ("cpx-liquid", "cpx")
    spread = ""
    is_published = True

    def inputs(self, assemblage: Assemblage, mode: Mode) -> np.ndarray:
        """Return what the members see."""
        return features(assemblage, mode)

    def widths(self, mode: Mode, uses_water: bool) -> dict[str, int]:
        """Return the parts that it needs, each with its number of inputs."""
        return {TARGETS[target]: self.inputs(NOTHING, mode).shape[1] for target in mode.targets}

    def predict(self, fitted: Fitted, assemblage: Assemblage, mode: Mode) -> Pooled:
        """Collect and pool the members' votes."""
        x = self.inputs(assemblage, mode)
        pooled = {TARGETS[t]: self.pool(fitted, TARGETS[t], x) for t in mode.targets}
        return Pooled(*(only(**{name: both[i] for name, both in pooled.items()}) for i in (0, 1)))

    def pool(self, fitted: Fitted, part: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the SD of one part's votes."""
        votes = fitted.parts[part](x)
        return votes.mean(axis=1), votes.std(axis=1)

    def working(self, cpx: np.ndarray) -> Answers:
        """Return any further columns and flags that the method's paper gives for a crystal."""
        return Answers()
