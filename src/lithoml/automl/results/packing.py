"""Make the model that `predict` applies from what a tool has learned."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from lithoml.automl.card import RECIPE
from lithoml.automl.data.features import guessed_units
from lithoml.automl.data.samples import Samples
from lithoml.automl.models.preparation import fit_domain_test
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline
from lithoml.tool.card import fingerprint

_OFTEN = 0.2


def packed(
    tool: str,
    samples: Samples,
    answer: Pipeline,
    importance: np.ndarray,
    card: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> Model:
    """`card` and `arrays` are what the tool has to add."""
    x, groups = samples.x, samples.grouping.codes
    weight = np.maximum(importance, 0) if (importance > 0).any() else np.ones(len(importance))
    described = {
        **card,
        "target": samples.target.column.name,
        "features": [asdict(feature) for feature in samples.features],
        "units": [feature.unit for feature in samples.features],
        "closures": list(samples.closures),
        "guessed_units": guessed_units(samples.table),
        "importance": (weight / weight.sum()).round(6).tolist(),
        "often_missing": (np.isnan(x).mean(axis=0) >= _OFTEN).tolist(),
        "fewest_values": int(np.quantile((~np.isnan(x)).sum(axis=1), 0.01) * 2 / 3),
        "rows": len(x),
        "groups": samples.grouping.count,
        "data_sha256": fingerprint(
            np.nan_to_num(x, nan=np.inf), samples.y, samples.target.classes, groups
        ),
        "settings": dict(samples.settings.recorded),
    }
    parts = {
        "answer": answer,
        **fit_domain_test(x, samples.is_analyte, groups, samples.settings.seed),
    }
    return replace(RECIPE.model(described, parts, arrays), tool=tool)
