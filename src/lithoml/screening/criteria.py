"""What a screen asks of each composition: which tools judge it, and what it must pass."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lithoml.chemistry.element_sets import elements_in
from lithoml.errors import InputError, suggestion
from lithoml.learning.model.file import load_model
from lithoml.screening.tools import CHEAPEST_FIRST, TOOLS, Judge

MERIT = "merit"
"""The column that holds the product of the tools' scores."""

Listed = str | Iterable[str]
"""Names in a list, or in a text with commas between them."""


@dataclass(frozen=True)
class Criteria:
    """`minimum` holds the least value that a column may have."""

    judges: tuple[Judge, ...]
    excluded: tuple[str, ...]
    charge_balanced: bool
    in_domain: bool
    new_only: bool
    minimum: Mapping[str, float]
    rank_by: str

    def in_running_order(self) -> list[Judge]:
        """Tools that can reject a composition come first, and of those the cheapest."""

        def cost(judge: Judge) -> tuple[bool, int]:
            rejects = self.in_domain or self.minimum.keys() & {MERIT, *judge.tool.columns}
            return not rejects, CHEAPEST_FIRST.index(judge.name)

        return sorted(self.judges, key=cost)


def choose_judges(tools: Listed, models: Iterable[Path]) -> tuple[Judge, ...]:
    """The tools named, each with the model that was made for it or else its shipped one."""
    names = {_one_of(TOOLS, name, "--with") for name in _items(tools)}
    if not names:
        raise InputError(f"Name a tool for --with: {', '.join(TOOLS)}.")
    own: dict[str, Path] = {}
    for path in models:
        tool = load_model(path, *sorted(names)).tool
        if own.setdefault(tool, path) != path:
            raise InputError(f"{own[tool]} and {path} are both {tool} models. Give one.")
    return tuple(Judge.of(name, own.get(name)) for name in TOOLS if name in names)


def score_columns(judges: Iterable[Judge]) -> list[str]:
    """The columns of numbers that these tools give."""
    return [MERIT, *(name for judge in judges for name in judge.tool.columns)]


def choose_column(judges: Iterable[Judge], typed: str, option: str) -> str:
    """The column that is meant by its name, or by the name of the tool whose score it is."""
    scores = {judge.name: judge.tool.score for judge in judges}
    return scores.get(typed.lower()) or _one_of(score_columns(judges), typed, option)


def read_minimum(judges: Iterable[Judge], given: Mapping[str, float] | Listed) -> dict[str, float]:
    """Read a mapping, or texts such as "Tc_K=10"."""
    texts = [f"{k}={v}" for k, v in given.items()] if isinstance(given, Mapping) else _items(given)
    minimum: dict[str, float] = {}
    for text in texts:
        try:
            name, number = re.split(r"\s*>?=\s*", text)
            least = float(number)
        except ValueError:
            least = math.nan
        if not math.isfinite(least):
            raise InputError(f"--min takes COLUMN=NUMBER, such as merit=0.5; not {text!r}.")
        column = choose_column(judges, name, "--min")
        minimum[column] = max(least, minimum.get(column, least))
    return dict(sorted(minimum.items()))


def read_excluded(given: Listed) -> tuple[str, ...]:
    """The elements of symbols, ranges and named sets."""
    return tuple(sorted(elements_in(",".join(_items(given)))))


def _items(given: Listed) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return [item.strip() for item in text.split(",") if item.strip()]


def _one_of(choices: Collection[str], typed: str, option: str) -> str:
    for choice in choices:
        if choice.lower() == typed.lower():
            return choice
    hint = suggestion(typed, choices)
    raise InputError(f"{option} takes {', '.join(choices)}; not {typed!r}.{hint}")
