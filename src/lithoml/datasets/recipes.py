"""The solid-state recipes that Kononova et al. (2019) text-mined from papers."""

import json
import lzma
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def read_recipes(path: Path) -> pd.DataFrame:
    """Return a row for each target of each recipe. The index numbers the recipes."""
    with lzma.open(path) as file:
        recipes = json.load(file, object_hook=_condensed)["reactions"]
    return (
        pd.DataFrame(recipes).explode("formula").dropna(subset="formula").astype({"formula": str})
    )


def _condensed(item: dict[str, Any]) -> dict[str, Any]:
    """Cut each recipe down as soon as it is parsed, since the whole takes half a gigabyte."""
    if "doi" not in item:
        return item
    firings = [x["conditions"] or {} for x in item["operations"] if x["type"] == "HeatingOperation"]
    stated = (x["max_value"] for step in firings for x in step.get("heating_temperature") or ())
    return {
        "formula": item["targets_string"],
        "doi": item["doi"],
        "precursors": [
            x["material"] for x in item["reaction"]["left_side"] if x["material"] != "[OH-]"
        ],
        "T_C": max(filter(None, stated), default=np.nan),
        "gases": {gas for step in firings for gas in step.get("heating_atmosphere") or ()},
    }
