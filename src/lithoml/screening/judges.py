"""The tools that judge compositions, each with the model and the options of one run."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lithoml.errors import InputError, ModelFileError
from lithoml.learning.model.file import Model, load_model, made_by
from lithoml.perovskite.estimate import PEROVSKITE
from lithoml.supercon.estimate import SUPERCON
from lithoml.synth.estimate import SYNTH
from lithoml.tool.base import Answers
from lithoml.tool.materials import MaterialsTool, Wanted

TOOLS = {tool.name: tool for tool in (SUPERCON, SYNTH, PEROVSKITE)}
CHEAPEST_FIRST = ("perovskite", "synth", "supercon")


def chosen_tools(names: Iterable[str]) -> list[MaterialsTool]:
    """The tools named, in the order of their columns."""
    if not (tools := [tool for name, tool in TOOLS.items() if name in names]):
        raise InputError(f"Name a tool for `tools=`: {', '.join(TOOLS)}.")
    return tools


def own_models(tools: Iterable[MaterialsTool], models: Iterable[Any]) -> dict[str, Path | Model]:
    """Give each of a user's models to the tool that made it."""
    names, own = [tool.name for tool in tools], dict[str, Path | Model]()
    for source in models:
        if not isinstance(source, Model | Path):
            raise InputError(
                f"`models=` takes Models or their paths; not a {type(source).__name__}."
            )
        model = source if isinstance(source, Model) else load_model(source, only=())
        tool = made_by(model, source, *names).tool
        if own.setdefault(tool, source) != source:
            raise InputError(
                f"{own[tool]} and {source} are both {tool} models. Give one.", "models"
            )
    return own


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

    @classmethod
    def of(cls, tool: MaterialsTool, path: Path | None, options: Mapping[str, Any]) -> "Judge":
        assert tool.recipe.shipped
        return cls(tool.name, digest(path or tool.recipe.shipped), path and path.resolve(), options)

    @property
    def tool(self) -> MaterialsTool:
        return TOOLS[self.name]

    @property
    def model(self) -> Model:
        return _opened(self)

    def __call__(self, fractions: np.ndarray, wanted: Wanted) -> Answers:
        """The screened columns that are wanted, rounded, and a mask for each screened flag."""
        tool = self.tool
        found = tool.answer(
            fractions, lambda x: tool.estimate(x, self.model, wanted=wanted, **self.options)
        )
        shown = (x for x in tool.columns if x.name in tool.screened and x.name in found.columns)
        return Answers(
            {column.name: column.typed(found.columns[column.name]).to_numpy() for column in shown},
            {code: mask for code, mask in found.flags.items() if code in tool.screened_flags},
        )


@lru_cache(maxsize=len(TOOLS))
def _opened(judge: Judge) -> Model:
    path = judge.path or judge.tool.recipe.shipped
    if not (path and path.is_file()) or digest(path) != judge.sha256:
        raise ModelFileError(
            f"The model {path} is not the one that the screen began with. It must stay unchanged "
            "and, on a cluster, be at that path on every worker."
        )
    return judge.tool.recipe.open(judge.path)
