"""What a synthesizability model holds, and how an older one is brought up to date."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Dense, Pipeline, Select
from lithoml.synth.features import features
from lithoml.synth.mixing import HALF_MISMATCH
from lithoml.synth.smooth_features import smooth_features
from lithoml.tool.recipe import Recipe, need_array, need_part

SynthCard = TypedDict(
    "SynthCard",
    {
        "data sets": dict[str, str],
        "table sha256": str,
        "compositions": dict[str, int],
        "held-out scores": dict[str, float],
        "settings": dict[str, Any],
        "seed": int,
    },
)

CHECKS = {"threshold": [0.5], "charge_weight": [20.0], "strain_weight": [HALF_MISMATCH**-2]}
"""The score of a yes, and how steeply a net charge and a mismatch of sizes lower the score."""


def _from_recipe_1(model: Model) -> Model:
    """One network had four outputs: made, real, beyond the table, and the hull energy."""
    need_part(model, "networks", None, 4)
    for name, size in (("pu_weight", 1), ("beyond_ramp", 2), ("beyond_ceiling", 1)):
        need_array(model, name, size)
    networks = model.parts["networks"]
    plausibility = Pipeline(networks.inputs, (networks, Select(np.array([1, 3]))))
    numbers = {"blends": np.ones(1), "threshold": np.array([0.5])}
    parts = model.parts | {"plausibility": plausibility}
    return replace(model, parts=parts, arrays=model.arrays | numbers)


def _from_recipe_2(model: Model) -> Model:
    """Its first output was the log-odds of being made, and neither charge nor size counted."""
    need_part(model, "networks", None)
    networks = model.parts["networks"]
    made = Dense(np.eye(networks.outputs, 1), np.zeros(1), "logistic")
    parts = model.parts | {"pu_networks": Pipeline(networks.inputs, (networks, made))}
    numbers = dict.fromkeys(("charge_weight", "strain_weight", "ordered_pairs"), np.zeros(1))
    return replace(model, parts=parts, arrays=model.arrays | numbers)


def _check(model: Model) -> None:
    for name in (*CHECKS, "knows_hull"):
        need_array(model, name, 1)
    need_array(model, "elements", len(SYMBOLS))
    need_array(model, "ordered_pairs", None)
    nothing = np.zeros((0, len(SYMBOLS)))
    width = features(nothing).shape[1]
    own = width if "blends" in model.arrays else smooth_features(nothing).shape[1]
    need_part(model, "pu_networks", width, 1)
    need_part(model, "bags", width, 1)
    need_part(model, "plausibility", own, 2)
    need_part(model, "domain", own, 1)
    if "bags_f_block" in model.parts:
        need_part(model, "bags_f_block", width, 1)
    if "structure_pu" in model.parts:
        need_part(model, "structure_pu", None, 1)
        need_part(model, "structure_possible", model.parts["structure_pu"].inputs, 1)
        need_array(model, "prototypes", 2, None)
        need_array(model, "structure_odds", 1)


RECIPE = Recipe(
    ["synth"],
    SynthCard,
    _check,
    [_from_recipe_1, _from_recipe_2],
    Path(__file__).parent / "models" / "synth.lithoml",
)
