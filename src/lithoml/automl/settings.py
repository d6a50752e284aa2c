"""The choices of one run, as the stages of a table tool read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias

from lithoml.automl.options import MODELS
from lithoml.options import Option

__all__ = ["MODELS", "Grid", "Settings", "split_names"]

Grid: TypeAlias = Mapping[str, Sequence[Any]] | Sequence[str]
"""Values to try, as {"svm.C": [1, 10]} or ["svm.C=1,10"]."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The checked options that several stages need. `recorded` holds all of them, for the card."""

    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    all_numbers: bool = False
    column: str | None = None
    coordinates: Sequence[str] = ()
    close: bool = True
    impute: str = "regression"
    transform: str = "log"
    learn_gaps: bool = False
    group: str | None = None
    blocks: float | None = None
    folds: int = 5
    test_share: float | None = None
    models: Sequence[str] = ()
    grid: Grid = ()
    budget: int | None = None
    balance: str = "none"
    target_scale: str | None = None
    seed: int = 0
    jobs: int | None = None
    recorded: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, arguments: Mapping[str, Any], options: Iterable[Option]) -> Self:
        """Take them from the arguments of a tool's function."""
        given = {each.name: arguments[each.name] for each in fields(cls) if each.name in arguments}
        kept = {option.name for option in options} - {"jobs", "scheduler", "parents"}
        return cls(**given, recorded={name: arguments[name] for name in sorted(kept)})


def split_names(typed: Iterable[str], whole: Iterable[str] = ()) -> list[str]:
    """Split lists at their commas, except where an item is one of the names in `whole`.

    >>> split_names(["Sr, Y", "Age, Ma"], whole=["Age, Ma"])
    ['Sr', 'Y', 'Age, Ma']
    """
    known = {name.casefold() for name in whole}
    parts = ([item] if item.casefold() in known else item.split(",") for item in typed)
    return list(dict.fromkeys(name.strip() for names in parts for name in names if name.strip()))
