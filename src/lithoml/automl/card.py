"""What a saved model of `classify`, `regress` or `pu` holds, and how an older one is opened.

Its parts take the features' values, after any closure: `answer`; `strangeness`, above 1 for a row
unlike the training rows; and `excess`, each value's distance above and then below their range. A
model that has a reference set also has the part `space`, and the arrays that go with it.
"""

from dataclasses import replace
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
import pandas as pd

from lithoml.automl.data.closure import Closure
from lithoml.automl.data.features import FeatureFields
from lithoml.automl.models.typicality import Reference
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Dense, Pipeline
from lithoml.tool.recipe import DamageError, Recipe, need_array, need_part


class Interval(TypedDict):
    """Half an interval is `factor` times the sum of `offset` and the models' disagreement.

    For each feature that a row lacks, its entry in `without` is added to that in quadrature.
    """

    without: NotRequired[list[float]]
    log: bool
    never_negative: bool
    offset: float
    factor: float


class TableModelCard(TypedDict):
    """All that `predict` reads. The scores and settings stand beside these."""

    target: str
    headline: str
    methods: str
    features: list[FeatureFields]
    closures: list[Closure]
    importance: list[float]
    often_missing: list[bool]
    fewest_values: int
    contains_training_rows: bool
    guessed_units: dict[str, list[Any]]
    citations: NotRequired[list[str]]
    classes: NotRequired[list[str]]
    least_candidate: NotRequired[float]
    none_below: NotRequired[float]
    calibration_groups: NotRequired[int]
    spreads: NotRequired[list[float]]
    interval: NotRequired[Interval]
    target_unit: NotRequired[Literal["wt%", "g/kg", "ppm", "ppb", "ppt"] | None]
    threshold: NotRequired[float]
    positive: NotRequired[list[str]]


def with_reference(model: Model, reference: Reference, means: pd.DataFrame) -> Model:
    """Add a reference set to a model and, if that names its rows, the `means` of the samples."""
    arrays = {"points": reference.points, "classes": reference.classes.astype(np.int32)}
    if len(reference.names):
        arrays["names"] = np.frombuffer("\n".join(reference.names).encode(), np.uint8)
        in_order = means.loc[pd.unique(reference.names)]
        arrays["means"] = in_order.fillna(0).to_numpy(np.float32)
    parts = {**model.parts, "space": reference.space}
    return replace(model, parts=parts, arrays={**model.arrays, **arrays})


def sample_means(model: Model) -> pd.DataFrame | None:
    """Return the mean values of the training samples, by name, with 0 for a gap; if it has them."""
    reference = reference_of(model)
    if reference is None or "means" not in model.arrays:
        return None
    return pd.DataFrame(model.arrays["means"], pd.unique(reference.names))


def reference_of(model: Model) -> Reference | None:
    """Return a model's reference set; one of the first recipe has none."""
    if "space" not in model.parts:
        return None
    arrays = model.arrays
    names = (
        arrays["names"].tobytes().decode(errors="replace").split("\n") if "names" in arrays else []
    )
    return Reference(
        model.parts["space"], arrays["points"], arrays["classes"], np.array(names, object)
    )


def _second_recipe(model: Model) -> Model:
    """The first recipe closed nothing and kept no ranges; three standard deviations stand in."""
    need_part(model, "strangeness", None)
    width, standardising = model.parts["strangeness"].inputs, model.parts["strangeness"].steps[:1]
    if Pipeline(width, standardising).outputs != width:
        raise DamageError("its test of the domain has unknown steps")
    outside = Dense(np.hstack([np.eye(width), -np.eye(width)]), np.full(2 * width, -3.0), "relu")
    parts = {**model.parts, "excess": Pipeline(width, (*standardising, outside))}
    return replace(model, card={"guessed_units": {}, **model.card, "closures": []}, parts=parts)


def _third_recipe(model: Model) -> Model:
    """The third recipe only adds: features of formulas, spreads, means and wider intervals."""
    return model


def _check(model: Model) -> None:
    card, width = model.card, len(model.card["features"])
    needed = {"classify": "classes", "regress": "interval", "pu": "threshold"}[model.tool]
    if needed not in card:
        raise DamageError(f"the card lacks {needed!r}")
    outputs = len(card["classes"]) if model.tool == "classify" else 1 + (model.tool == "regress")
    need_part(model, "answer", width, outputs)
    need_part(model, "strangeness", width)
    need_part(model, "excess", width, 2 * width)
    fits = {len(card["importance"]), len(card["often_missing"])} == {width}
    fits &= all(len(pair) == 2 for pair in card["guessed_units"].values())
    for closure in card["closures"]:
        fits &= len(closure["oxides"]) == len(closure["typical"]) == len(closure["spread"])
        fits &= set(closure["features"]) <= set(range(width))
    if "space" in model.parts:
        need_part(model, "space", width)
        need_array(model, "points", None, model.parts["space"].outputs)
        need_array(model, "classes", len(model.arrays["points"]))
        reference = reference_of(model)
        fits &= reference is not None and len(reference.names) in (0, len(reference.points))
        fits &= set(model.arrays["classes"].tolist()) <= set(range(len(card.get("classes", "1"))))
        if reference and "means" in model.arrays:
            need_array(model, "means", len(set(reference.names)), width)
    if "spreads" in card:
        fits &= len(card["spreads"]) == outputs
    fits &= len(card.get("interval", {}).get("without", range(width))) == width
    if "none_below" in card:
        need_part(model, "space", width)
        need_array(model, "calibration", None, 4)
    if not fits:
        raise DamageError("its card does not fit its features")


RECIPE = Recipe(
    ("classify", "regress", "pu"),
    TableModelCard,
    _check,
    migrations=(_second_recipe, _third_recipe),
)
