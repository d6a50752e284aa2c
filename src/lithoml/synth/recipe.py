"""What a synthesizability model holds, and how an older one is brought up to date."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, Select
from lithoml.synth.features import features
from lithoml.synth.smooth_features import smooth_features
from lithoml.tool.recipe import Recipe, need_array, need_part

Card = TypedDict(
    "Card",
    {
        "data sets": dict[str, str],
        "table sha256": str,
        "compositions": dict[str, int],
        "held-out scores": dict[str, float],
        "settings": dict[str, Any],
        "seed": int,
    },
)

BLEND = {
    "pu_weight": [0.0],
    "beyond_ramp": [0.3, 0.65],
    "beyond_ceiling": [1.0],
    "host_weight": [0.0],
    "smooth": [True],
    "threshold": [0.5],
}
"""How `estimate` makes one score of the parts. With these numbers it is `score_swap` itself."""


def _from_recipe_1(model: Model) -> Model:
    """One network had four outputs: made, real, beyond the table, and the hull energy."""
    need_part(model, "networks", None, 4)
    need_array(model, "beyond_ceiling", 1)
    networks = model.parts["networks"]
    parts = model.parts | {
        name: Pipeline(networks.inputs, (networks, Select(np.array(outputs))))
        for name, outputs in (("networks", [0, 2]), ("plausibility", [1, 3]))
    }
    numbers = {
        "host_weight": model.arrays["beyond_ceiling"],
        "smooth": np.array([False]),
        "threshold": np.array([0.5]),
    }
    return replace(model, parts=parts, arrays=model.arrays | numbers)


def _check(model: Model) -> None:
    for name, values in (BLEND | {"knows_hull": [0], "elements": SYMBOLS}).items():
        need_array(model, name, len(values))  # type: ignore[arg-type]
    nothing = np.zeros((0, len(SYMBOLS)))
    width = features(nothing).shape[1]
    own = smooth_features(nothing).shape[1] if model.arrays["smooth"][0] else width
    wanted = {
        "networks": (width, 2),
        "bags": (width, 1),
        "plausibility": (own, 2),
        "domain": (own, 1),
    }
    for name, widths in wanted.items():
        need_part(model, name, *widths)
    if "bags_f_block" in model.parts:
        need_part(model, "bags_f_block", width, 1)
    if "structure_pu" in model.parts:
        need_part(model, "structure_pu", None, 1)
        need_part(model, "structure_possible", model.parts["structure_pu"].inputs, 1)
        need_array(model, "prototypes", 2, None)
        need_array(model, "structure_odds", 1)


RECIPE = Recipe(
    ["synth"], Card, _check, [_from_recipe_1], Path(__file__).parent / "models" / "synth.lithoml"
)
