"""The tools that judge compositions, each with the model and the options of one run."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lithoml.datasets.derived import Arrays
from lithoml.errors import InputError, ModelFileError
from lithoml.learning.model.file import Model, load_model, made_by
from lithoml.screening import about
from lithoml.screening.tools import DECLARATIONS
from lithoml.tool.base import Answers
from lithoml.tool.materials import READING_FLAGS, MaterialsTool, Wanted

_LEARNERS = ("regress", "classify")


class Question(NamedTuple):
    """A tool to ask, with a user's own model, if any, and its options."""

    tool: MaterialsTool
    source: Path | Model | None
    options: Mapping[str, Any]


def questions(
    names: Iterable[str], models: Iterable[Any], given: Mapping[str, Any]
) -> list[Question]:
    """Give each model and option to its tool. A model of a property is a tool of its own."""
    chosen = [each for name, each in DECLARATIONS.items() if name in names]
    sources: dict[str, Path | Model] = {}
    properties = []
    for source in models:
        if not isinstance(source, Model | Path):
            kind = type(source).__name__
            raise InputError(f"`models=` takes Models or their paths; not a {kind}.")
        model = source if isinstance(source, Model) else load_model(source, only=())
        maker = made_by(model, source, *names, *_LEARNERS).tool
        if maker in _LEARNERS:
            properties.append(Question(_property_tool(source), source, {}))
        elif sources.setdefault(maker, source) != source:
            raise InputError(f"{sources[maker]} and {source} are both {maker} models.", "models")
    defaults = {x.name: x.default for each in DECLARATIONS.values() for x in each.options}
    taken = {option.name for each in chosen for option in each.options}
    for name in given.keys() - taken:
        if name not in defaults or given[name] not in (None, defaults[name]):
            raise InputError(f"`{name}=` is an option of none of the chosen `tools=`.")
    asked = [
        Question(
            x.tool, sources.get(x.name), {y.name: y.checked(given.get(y.name)) for y in x.options}
        )
        for x in chosen
    ] + properties
    if not asked:
        raise InputError(f"Name a tool for `tools=`: {', '.join(DECLARATIONS)}.")
    columns = Counter(x.name for each in asked for x in each.tool.columns)
    if twice := [x.tool.name for x in properties if columns[x.tool.name] > 1]:
        raise InputError(f"Two columns would be named {twice[0]!r}. Rename that target.", "models")
    return asked


def _property_tool(source: Path | Model) -> MaterialsTool:
    from lithoml.screening.own_property import property_tool

    return property_tool(source if isinstance(source, Model) else load_model(source))


def flag_meanings(tools: Iterable[MaterialsTool]) -> dict[str, str]:
    """What each flag means that these tools can raise together, in the order of a `flags` cell."""
    cheapest = sorted(tools, key=lambda tool: tool.cost)
    return READING_FLAGS | {k: v for tool in cheapest for k, v in tool.flags.items()} | about.FLAGS


def one_flag_each(
    flags: dict[str, np.ndarray], tools: Iterable[MaterialsTool]
) -> dict[str, np.ndarray]:
    """Where two tools have raised their own codes for one condition, keep one."""
    flags = dict(flags)
    for own, other in (pair for tool in tools for pair in tool.same_flags.items()):
        if own in flags and other in flags:
            flags[own] = flags[own] & ~flags[other]
    return flags


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Judge:
    """A tool and its model, named by content so that every worker is sure to use the same one.

    `path` is None for the shipped model, which a worker has in a place of its own.
    """

    name: str
    sha256: str
    path: Path | None = field(repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    is_property: bool = False

    @classmethod
    def of(cls, question: Question, path: Path | None) -> "Judge":
        tool = question.tool
        sha256 = digest(path or tool.recipe.shipped)  # type: ignore[arg-type]
        is_property = tool.recipe.shipped is None
        return cls(tool.name, sha256, path and path.resolve(), question.options, is_property)

    @property
    def tool(self) -> MaterialsTool:
        return _opened(self)[0]

    @property
    def model(self) -> Model:
        return _opened(self)[1]

    def __call__(self, fractions: np.ndarray, wanted: Wanted, known: Arrays) -> Answers:
        """The screened columns that are wanted, rounded, and a mask for each screened flag."""
        tool = self.tool
        found = tool.answer(fractions, self.model, wanted, known, **self.options)
        names = [x for x in (*tool.screened, *tool.screened_last) if x in found.columns]
        return Answers(
            {name: tool.column(name).typed(found.columns[name]).to_numpy() for name in names},
            {code: mask for code, mask in found.flags.items() if code in tool.screened_flags},
        )


@lru_cache(maxsize=16)
def _opened(judge: Judge) -> tuple[MaterialsTool, Model]:
    path = judge.path or DECLARATIONS[judge.name].tool.recipe.shipped
    if not (path and path.is_file()) or digest(path) != judge.sha256:
        raise ModelFileError(
            f"The model {path} is not the one that the screen began with. It must stay unchanged "
            "and, on a cluster, be at that path on every worker."
        )
    tool = _property_tool(path) if judge.is_property else DECLARATIONS[judge.name].tool
    return tool, tool.recipe.open(judge.path)
