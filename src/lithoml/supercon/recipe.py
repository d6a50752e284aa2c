"""What a superconductor model holds, and how an older one is brought up to date."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.supercon.deepset import element_inputs
from lithoml.supercon.features import DOMAIN_COLUMNS, tree_features
from lithoml.tool.recipe import Recipe, need_array, need_part

SuperconCard = TypedDict(
    "SuperconCard",
    {
        "data sets": dict[str, str],
        "training rows sha256": str,
        "superconductors": int,
        "others": int,
        "held out": str,
        "held-out scores": dict[str, float],
        "settings": dict[str, Any],
        "seed": int,
    },
)

BLEND = {
    "blend_low": [0.65, 0.35],
    "blend_high": [0.55, 0.35, 0.1],
    "blend_between_K": [10.0, 30.0],
    "threshold": [0.5],
}
"""The weights of forest and Deep Set at low Tc, and of forest, boosting and Deep Set at high.

Models of the first recipe depend on these."""
NO_RECORDS = {
    **dict.fromkeys(("ambient_keys", "pressed_keys", "own_keys"), np.ones(1, np.uint64)),
    "own_tc": np.full(1, np.nan),
}
"""The compositions whose Tc the training data give: at ambient pressure, probably not, and by the
user's own measurement, with its value. An array is never empty, so a key of nothing fills it."""
_UNCALIBRATED_CUT = 0.03


def _from_recipe_1(model: Model) -> Model:
    """It had the weights in the code, and all its Deep Sets in the blend."""
    names = [(f"{half}_{net}", f"{half}_blend_{net}") for half in ("tc", "p") for net in _NETWORKS]
    parts = {new: model.parts[old] for old, new in names if old in model.parts}
    arrays = {name: np.array(values) for name, values in BLEND.items()}
    return replace(model, parts=model.parts | parts, arrays=model.arrays | arrays)


def _from_recipe_2(model: Model) -> Model:
    """Its no came from rules. It has no held-out probabilities left, so it gets a cautious cut."""
    return replace(model, arrays=NO_RECORDS | model.arrays | {"cut": np.full(1, _UNCALIBRATED_CUT)})


_NETWORKS = ("phi", "rho")


def _check(model: Model) -> None:
    features = tree_features(np.zeros((0, len(SYMBOLS)))).shape[1]
    of_element = element_inputs(np.zeros(0, dtype=int), np.zeros(0)).shape[1]
    for half in ("tc", "p"):
        for sets in (half, f"{half}_blend"):
            need_part(model, f"{sets}_phi", of_element)
            need_part(model, f"{sets}_rho", model.parts[f"{sets}_phi"].outputs)
        need_part(model, f"{half}_forest", features)
        need_part(model, f"{half}_boosting", features, 1)
        need_part(model, f"{half}_domain", len(DOMAIN_COLUMNS), 1)
        need_array(model, f"{half}_elements", len(SYMBOLS))
    need_part(model, "p_calibration", 3, 1)
    for method, predictors in (("ensemble", 5), ("deepset", 2)):
        need_array(model, f"{method}_error_weights", predictors)
        need_array(model, f"{method}_interval", 3, None)
    for name, values in (BLEND | {"prior": [0], "cut": [0], "knows_polyhydrides": [0]}).items():
        need_array(model, name, len(values))
    for name in NO_RECORDS:
        need_array(model, name, len(model.arrays["own_keys"]) if name == "own_tc" else None)


RECIPE = Recipe(
    ["supercon"],
    SuperconCard,
    _check,
    [_from_recipe_1, _from_recipe_2],
    Path(__file__).parent / "models" / "supercon.lithoml",
)
