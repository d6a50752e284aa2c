"""Every choice that the table tools offer, declared once.

Each field is a keyword argument of its tool's function and an option of its command. This module
is light enough to import for `--help`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from lithoml.errors import InputError, suggestion

MODELS = ("knn", "tree", "svm", "linear", "mlp", "extratrees", "boosting")


@dataclass(frozen=True)
class Choice:
    """What a setting takes: a `kind` of value, or `many`, `among` some or `between` two."""

    help: str
    kind: type = str
    metavar: str | None = None
    many: bool = False
    among: tuple[str, ...] = ()
    between: tuple[float, float] | None = None

    def checked(self, name: str, given: Any) -> Any:
        """Return the value in its plain form, or say what is wrong with it."""
        option = f"--{name.replace('_', '-')}"
        if given is None or isinstance(given, Mapping):
            return given
        if not self.many:
            return self._one(option, given)
        items = [str(item) for item in ([given] if isinstance(given, str | Real) else given)]
        return tuple(self._one(option, x) for x in (split_names(items) if self.among else items))

    def _one(self, option: str, value: Any) -> Any:
        if self.among:
            value = str(value).lower()
            if value not in self.among:
                hint = suggestion(value, self.among)
                raise InputError(f"{option} takes {', '.join(self.among)}; not {value!r}.{hint}")
        if self.between:
            low, high = self.between
            kind, noun = (Integral, "a whole number") if self.kind is int else (Real, "a number")
            if not (isinstance(value, kind) and low <= float(value) <= high):
                raise InputError(f"{option} takes {noun} from {low} to {high}; not {value!r}.")
        return value


def split_names(typed: Iterable[str], whole: Iterable[str] = ()) -> list[str]:
    """Split lists at their commas, except where an item is one of the names in `whole`.

    >>> split_names(["Sr, Y", "Age, Ma"], whole=["Age, Ma"])
    ['Sr', 'Y', 'Age, Ma']
    """
    known = {name.casefold() for name in whole}
    parts = ([item] if item.casefold() in known else item.split(",") for item in typed)
    return list(dict.fromkeys(name.strip() for names in parts for name in names if name.strip()))


def _setting(default: Any, text: str, kind: type = str, **details: Any) -> Any:
    return field(default=default, metadata={"choice": Choice(text, kind, **details)})


def _names(text: str, metavar: str = "A,B") -> Any:
    return _setting((), text, many=True, metavar=metavar)


def _count(default: int | None, text: str, least: int, most: int) -> Any:
    return _setting(default, text, int, metavar="N", between=(least, most))


def _one_of(text: str, *among: str) -> Any:
    return _setting(among[0], text, among=among)


def choices(settings: type) -> dict[str, Choice]:
    """Return what each setting of a tool takes. Its default is the class attribute of that name."""
    return {each.name: each.metadata["choice"] for each in fields(settings) if each.metadata}


@dataclass(frozen=True, kw_only=True)
class TableSettings:
    """Which columns are learned from."""

    features: Sequence[str] = _names("Learn from these columns.  [default: the analytes]")
    exclude: Sequence[str] = _names("Leave out these columns.")
    all_numbers: bool = _setting(False, "Learn from other numbers beside the analytes.", bool)
    column: str | None = _setting(None, "A column of formulas to learn from.", metavar="COLUMN")
    coordinates: Sequence[str] = _names("The columns that place the samples.", "EAST,NORTH")
    seed: int = 0
    jobs: int | None = None

    def __post_init__(self) -> None:
        for name, choice in choices(type(self)).items():
            object.__setattr__(self, name, choice.checked(name, getattr(self, name)))


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(TableSettings):
    """How values are made fit to learn from."""

    impute: str = _one_of("How gaps are filled; drop loses their rows.", "median", "trees", "drop")
    transform: str = _one_of("Logarithms, centred log-ratios or neither.", "log", "clr", "none")


@dataclass(frozen=True, kw_only=True)
class HoldoutSettings(TableSettings):
    """What is held out together."""

    group: str | None = _setting(None, "Hold out whole samples or papers.", metavar="COLUMN")
    blocks: float | None = _setting(
        None, "Hold out whole map squares this wide.", float, metavar="KM", between=(0.001, 10_000)
    )
    folds: int = _count(5, "Folds of the cross-validation.", 3, 20)
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class SearchSettings(PreparationSettings, HoldoutSettings):
    """Which models are tried, and how they are judged."""

    test_share: float | None = _setting(
        None, "Test on this share, in place of folds.", float, metavar="SHARE", between=(0.05, 0.5)
    )
    models: Sequence[str] = _setting(
        (), f"Only these of {', '.join(MODELS)}.", many=True, metavar="A,B", among=MODELS
    )
    grid: Mapping[str, Sequence[Any]] | Sequence[str] = _names(
        "Try these values: svm.C=1,10. Repeatable.", "MODEL.SETTING=VALUES"
    )
    budget: int | None = _count(None, "Settings tried for each model.  [default: 2 to 4]", 1, 200)
    ignore_gaps: bool = _setting(False, "Do not learn from which values are missing.", bool)


@dataclass(frozen=True, kw_only=True)
class ClassifySettings(SearchSettings):
    """The choices of `classify`."""

    classes: Sequence[str] = _names("Learn only these classes.")
    balance: str = _one_of(
        "How small classes are helped.", "slight", "none", "weights", "upsample", "downsample"
    )


@dataclass(frozen=True, kw_only=True)
class RegressSettings(SearchSettings):
    """The choices of `regress`."""

    target_scale: str = _one_of("auto takes logs of a very skewed target.", "auto", "log", "linear")


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(PreparationSettings):
    """The choices of `cluster`."""

    components: int | None = _count(
        None, "Cluster on this many components.  [default: those with 90% of the variance]", 1, 1000
    )
    k: int | None = _count(None, "The number of clusters.  [default: chosen]", 2, 50)
    choose_k: str = _one_of("How k is chosen.", "silhouette", "elbow")
    max_k: int = _count(10, "The most clusters to consider.", 3, 50)
    biplot: Sequence[str | int] = _names("Plot each pair of these components.  [default: 1,2]")


@dataclass(frozen=True, kw_only=True)
class PuSettings(HoldoutSettings):
    """The choices of `pu`."""

    features: Sequence[str] = _names("Learn from these columns.  [default: all numbers]")
    all_numbers: bool = True
    positive: Sequence[str] = _names("The labels of positive rows.  [default: 1, true, yes]")
    learner: str = _one_of("What each bag fits.", "trees", "boosting")
    bags: int | None = _count(None, "Bags.  [default: 100 trees, or 10 of boosting]", 1, 10_000)
    folds: int = _count(10, "Folds of the cross-validation.", 2, 20)
    repeats: int | None = _count(None, "Repeats of it.  [default: up to 10, by size]", 1, 100)
    threshold: float = _setting(
        0.5, "Scores above this are called positive.", float, metavar="SCORE", between=(0, 1)
    )
    on: Sequence[str] = _names("The columns that a row shares with its parents.")
    k: int | None = _count(None, "Clusters of parent and child pairs.  [default: chosen]", 2, 50)
