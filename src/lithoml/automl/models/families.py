"""Each kind of model with its grid of settings, and the user's changes to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from lithoml.automl.models import learners
from lithoml.automl.settings import MODELS, Settings
from lithoml.errors import InputError, suggestion
from lithoml.learning.model.steps import Step

MOST_COMBINATIONS = 10_000
_LARGEST_COUNT = 5000


@dataclass(frozen=True)
class Family:
    """A kind of model.

    Each list of the `grid` starts with its likeliest value, and `tries` combinations are tried by
    default. "view" names one of `views`. No fit takes more than `most_rows`.
    """

    title: str
    fit: Callable[..., Step]
    grid: Mapping[str, Sequence[Any]]
    tries: int
    most_rows: int
    keeps_rows: bool = False
    is_slow: bool = False


FAMILIES = {
    "knn": Family(
        "k-nearest neighbours",
        learners.knn,
        {"k": (5, 15, 2, 40), "view": ("whitened", "plain")},
        tries=4,
        most_rows=10_000,
        keeps_rows=True,
    ),
    "tree": Family(
        "decision tree",
        learners.tree,
        {"depth": (6, 12, 3), "leaf": (3, 10, 1), "view": ("values",)},
        tries=2,
        most_rows=20_000,
    ),
    "svm": Family(
        "support vector machine",
        learners.svm,
        {"gamma": (1.0, 0.2, 3.0), "C": (10.0, 1.0, 100.0), "view": ("whitened", "plain")},
        tries=3,
        most_rows=3000,
        keeps_rows=True,
    ),
    "linear": Family(
        "logistic regression",
        learners.linear,
        {"C": (1.0, 0.1, 10.0, 0.01), "view": ("plain", "whitened")},
        tries=3,
        most_rows=20_000,
    ),
    "mlp": Family(
        "multilayer perceptron",
        learners.mlp,
        {
            "noise": (0.3, 0.1, 0.5),
            "width": (128, 256, 32),
            "decay": (0.05, 0.5),
            "view": ("whitened", "plain"),
        },
        tries=1,
        most_rows=200_000,
        is_slow=True,
    ),
    "extratrees": Family(
        "ExtraTrees",
        learners.extratrees,
        {
            "vote": ("mean", "median"),
            "split_share": (0.25, 0.12, 0.5),
            "leaf": (1, 3),
            "trees": (64, 300),
            "view": ("contrasts", "plain"),
        },
        tries=1,
        most_rows=100_000,
    ),
    "boosting": Family(
        "gradient boosting",
        learners.boosting,
        {
            "depth": (8, 4, 6),
            "rate": (0.18, 0.08),
            "rounds": (110, 400),
            "view": ("contrasts", "plain"),
        },
        tries=1,
        most_rows=100_000,
        is_slow=True,
    ),
}


def title(name: str, has_classes: bool) -> str:
    """Return a model's name in words."""
    return "ridge regression" if name == "linear" and not has_classes else FAMILIES[name].title


def candidates(settings: Settings) -> dict[str, list[dict[str, Any]]]:
    """List the settings to try for each model, those nearest the likeliest first."""
    changes = _grid_changes(settings.grid)
    listed = {}
    for name in (name for name in MODELS if name in (settings.models or MODELS)):
        grid, tries = FAMILIES[name].grid, FAMILIES[name].tries
        if name in changes:
            grid = {key: values[:1] for key, values in grid.items()} | changes[name]
            tries = prod(map(len, grid.values()))
        if tries > MOST_COMBINATIONS:
            raise InputError(f"`grid=` gives {name} over {MOST_COMBINATIONS:,} combinations.")
        if "vote" in grid and settings.target_scale:
            tries += name not in changes
        elif "vote" in grid:  # Classes have no median.
            grid = {key: values for key, values in grid.items() if key != "vote"}
        places = product(*(range(len(values)) for values in grid.values()))
        nearest = sorted(places, key=lambda place: (sum(place), place[::-1]))
        listed[name] = [
            {key: grid[key][i] for key, i in zip(grid, place, strict=True)}
            for place in nearest[: settings.budget or tries]
        ]
    if unused := changes.keys() - listed.keys():
        raise InputError(f"`grid=` changes {min(unused)}, which is not among `models=`.")
    return listed


def _grid_changes(
    given: Mapping[str, Sequence[Any]] | Sequence[str],
) -> dict[str, dict[str, list[Any]]]:
    """Read {"svm.C": [1, 10]} or ["svm.C=1,10"]."""
    if not isinstance(given, Mapping):
        given = {
            text.partition("=")[0].strip(): text.partition("=")[2].split(",") for text in given
        }
    known = {f"{name}.{key}": (name, key) for name in FAMILIES for key in FAMILIES[name].grid}
    spelled = {setting.casefold(): setting for setting in known}
    changes: dict[str, dict[str, list[Any]]] = {}
    for typed, values in given.items():
        if not (setting := spelled.get(typed.casefold())):
            hint = suggestion(typed, known) or f" It knows {', '.join(known)}."
            raise InputError(f"`grid=` has no setting {typed!r}.{hint}")
        name, key = known[setting]
        usual = FAMILIES[name].grid[key]
        changes.setdefault(name, {})[key] = [_value(setting, v, usual) for v in values or [""]]
    return changes


def _value(setting: str, given: Any, usual: Sequence[Any]) -> Any:
    text, kind = str(given).strip(), type(usual[0])
    try:
        value = kind(text)
    except ValueError:
        value = 0
    if value in usual or (kind is not str and 0 < value <= _LARGEST_COUNT):
        return value
    wanted = {str: " or ".join(map(str, usual)), int: "whole numbers", float: "numbers"}[kind]
    limits = "" if kind is str else f" above 0 and up to {_LARGEST_COUNT}"
    raise InputError(f"`grid=` {setting} takes {wanted}{limits}; not {text!r}.")
