"""What a model of routes holds."""

from pathlib import Path
from typing import TypedDict

import numpy as np

from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.synth.features import features
from lithoml.tool.recipe import Recipe, need_array, need_part

ATMOSPHERES = ("air", "oxygen", "inert", "reducing")
"""The networks give a temperature, the log-odds of each of these, and those of each precursor."""


class RouteCard(TypedDict):
    """What is said of a model."""

    precursors: list[str]
    recipes: int


def _check(model: Model) -> None:
    width = features(np.zeros((0, len(SYMBOLS)))).shape[1]
    need_part(model, "networks", width, 1 + len(ATMOSPHERES) + len(model.card["precursors"]))
    need_part(model, "boosting", width, 1)
    need_array(model, "recipes_with", len(SYMBOLS))
    need_array(model, "error_weights", 3)
    need_array(model, "multiples", 2)


RECIPE = Recipe(
    ["route"], RouteCard, _check, (), Path(__file__).parent / "models" / "route.lithoml"
)
