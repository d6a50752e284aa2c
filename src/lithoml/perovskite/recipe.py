"""What a perovskite model holds, and how an older one is brought up to date."""

from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import numpy as np

from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, Select
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.options import NETWORK
from lithoml.tool.recipe import Recipe, need_array, need_part

MEAN_FEATURES = 22
"""The first features are the sites' means, in which distance from the training data is measured."""
LEAST_RADIUS_RATIOS = (0.53, 0.25)
"""rA/rX and rB/rX, below which no known perovskite lies."""
OXYGEN_LOSS = 0.7
"""The share of Fe4+ and Co4+ that firing in air reduces: BSCF is left with about O2.65."""
_NETWORK_FEATURES = 48


class Card(TypedDict):
    """What is said of a model."""

    compositions: int
    anions: list[str]
    data: dict[str, str]
    seed: int
    validation: dict[str, float]


def _width() -> int:
    return assign_sites(np.zeros((0, len(SYMBOLS)))).features.shape[1]


def _from_recipe_1(model: Model) -> Model:
    """It saw only the sites' means, and had no limits of size, and took the oxygen as written."""
    need_part(model, "formability", MEAN_FEATURES)
    means = Pipeline(_width(), (Select(np.arange(MEAN_FEATURES)), model.parts["formability"]))
    arrays = model.arrays | {"least_radius_ratios": np.zeros(2), "oxygen_loss": np.zeros(1)}
    parts, card = model.parts | {"formability": means}, {"validation": {}, **model.card}
    return replace(model, card=card, parts=parts, arrays=arrays)


def _check(model: Model) -> None:
    need_part(model, "formability", _width(), 1)
    need_part(model, "domain", MEAN_FEATURES, 1)
    need_array(model, "least_radius_ratios", 2)
    need_array(model, "oxygen_loss", 1)
    for name in NETWORK.choices:
        need_part(model, f"network/{name}", _NETWORK_FEATURES, 1)


RECIPE = Recipe(
    ["perovskite"],
    Card,
    _check,
    [_from_recipe_1],
    Path(__file__).parent / "models" / "perovskite.lithoml",
)
