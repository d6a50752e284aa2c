"""How the models of earlier recipes become today's. Nothing else knows their layout."""

from dataclasses import replace
from typing import NotRequired

import numpy as np

from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Dense, Pipeline
from lithoml.thermo.assemblage import NOTHING
from lithoml.thermo.card import Calibrated, Provenance
from lithoml.thermo.methods.ensemble import WITH_WATER
from lithoml.thermo.modes import MODES
from lithoml.thermo.thermobarometer import ERROR_TERMS
from lithoml.tool.recipe import DamageError, need_array, need_card

_STACKED = {
    "widths": "widths",
    "widening": "widening",
    "contrast": "contrast",
    "exponents": "exponent",
}
"""The arrays of recipe 2 that had a row for each of P, T and H2O, and the stems of today's."""


def from_recipe_2(model: Model) -> Model:
    """Give each target and each test of equilibrium arrays of its own."""
    arrays = {}
    for name, array in model.arrays.items():
        share, _, kind = name.rpartition("/")
        mode = MODES.get(share.rpartition("/")[2])
        if mode and (kind in _STACKED or kind == "limits"):
            keys = mode.tests if kind == "limits" else ("P", "T", "H2O")
            for key, row in zip(keys, np.atleast_1d(array), strict=False):
                arrays[f"{share}/{_STACKED.get(kind, kind)}_{key}"] = np.atleast_1d(row)
        else:
            arrays[name] = array
    return replace(model, arrays=arrays)


class _EntryOne(Calibrated):
    rmse: list[float]
    rmse_hydrous: NotRequired[list[float]]


class _CardOne(Provenance):
    methods: dict[str, _EntryOne]


_LIMITS_ONE = (0.08, 0.06, 0.05)  # of Kd, DiHd and EnFs; no pair was ever rejected
_NEW_MELT_FEATURES = range(29, 33)
_UNKNOWN_WATER_ONE = (1.5, 1.5, 1.0)


def from_recipe_1(model: Model) -> Model:
    """Migrate a model of clinopyroxene alone, whose one thermometer took water as three inputs."""
    need_card(model, _CardOne)
    parts = dict(model.parts)
    arrays = dict(model.arrays)
    entries = {}
    for name, old in model.card["methods"].items():
        method, _, mode = name.partition("/")
        if mode not in ("cpx", "cpx-liquid") or len(old["rmse"]) != 2:
            raise DamageError(f"the card's {name!r} is not a method")
        scores = {
            t: {"n": old["scored"], "rmse": x} for t, x in zip("PT", old["rmse"], strict=True)
        }
        entries[name] = old | {"knows_silicic": False, "scores": scores}
        if f"{name}/domain" not in parts:  # left unread
            continue
        need_array(model, f"{name}/widths", 2, 3, 4)
        need_array(model, f"{name}/widening", 2, 2)
        arrays[f"{name}/widths"] = np.pad(
            arrays[f"{name}/widths"], [(0, 1), (0, 0), (0, ERROR_TERMS - 4)]
        )
        arrays[f"{name}/widening"] = np.vstack([arrays[f"{name}/widening"], np.ones(2)])
        width = MODES[mode].features(NOTHING).shape[1]
        kept = np.eye(width)[:, [i for i in range(width) if i not in _NEW_MELT_FEATURES]]
        parts[f"{name}/domain"] = _behind(kept, (), parts[f"{name}/domain"])
        if method == "ensemble":
            need_array(model, f"{name}/weights_T", None)
            parts |= _ensemble(model, name, kept)
            arrays[f"{name}/weights_{WITH_WATER}"] = arrays[f"{name}/weights_T"]
            arrays[f"{name}/exponents"] = np.array([0.7, 1, 0.73])
    limits = np.array([(-np.inf, -each, 0, each, np.inf) for each in _LIMITS_ONE])
    arrays |= {
        "equilibrium/cpx-liquid/limits": limits,
        "equilibrium/cpx-liquid/least_wo": np.zeros(1),
        "equilibrium/cpx-liquid/ranking": np.array([1, np.inf]),
    }
    new = {"methods": entries, "names_phases": False, "limits_from_experiments": False}
    return replace(model, card=model.card | new, parts=parts, arrays=arrays)


def _ensemble(model: Model, name: str, kept: np.ndarray) -> dict[str, Pipeline]:
    pressure, temperature = (model.parts.get(f"{name}/{target}") for target in "PT")
    wet = np.pad(kept, [(0, 1), (0, 2)])
    wet[-1, -2:] = 1
    return {
        f"{name}/P": _behind(kept, (), pressure),
        f"{name}/T": _behind(kept, _UNKNOWN_WATER_ONE, temperature),
        f"{name}/{WITH_WATER}": _behind(wet, (0.0,), temperature),
    }


def _behind(picked: np.ndarray, constants: tuple[float, ...], part: Pipeline | None) -> Pipeline:
    """Feed a part the inputs that a matrix picks, followed by some constants."""
    weights = np.pad(picked, [(0, 0), (0, len(constants))])
    if part is None or part.inputs != weights.shape[1]:
        raise DamageError("a part is missing or has the wrong width")
    bias = np.concatenate([np.zeros(picked.shape[1]), constants])
    return Pipeline(len(weights), (Dense(weights, bias), part))
