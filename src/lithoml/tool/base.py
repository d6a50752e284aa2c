"""The interface that every tool with a shipped model shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lithoml.report.columns import Column
from lithoml.report.flags import join_flags
from lithoml.tool.recipe import Recipe

FLAGS_COLUMN = Column("flags", "Flags")


@dataclass(frozen=True)
class Answers:
    """What a tool says of some rows: an array for each column, and a mask for each flag."""

    columns: dict[str, Any] = field(default_factory=dict)
    flags: dict[str, np.ndarray] = field(default_factory=dict)

    def __or__(self, other: Self) -> "Answers":
        """Join two sets of answers about the same rows. A flag is raised if either raises it."""
        raised = {code: mask | self.flags.get(code, False) for code, mask in other.flags.items()}
        return Answers(self.columns | other.columns, self.flags | raised)

    def spread(self, answered: np.ndarray) -> "Answers":
        """Put these answers in the rows of a mask, and leave the other rows empty."""
        if answered.all():
            return self

        def placed(values: Any, gap: Any, kind: Any) -> np.ndarray:
            column = np.full(len(answered), gap, kind)
            column[answered] = values
            return column

        return Answers(
            {
                name: placed(x, np.nan, float if np.asarray(x).dtype.kind == "f" else object)
                for name, x in self.columns.items()
            },
            {code: placed(mask, False, bool) for code, mask in self.flags.items()},
        )

    @staticmethod
    def stacked(blocks: Sequence["Answers"]) -> "Answers":
        """Join the answers of blocks of rows, one under another."""
        first = blocks[0]
        return Answers(
            {name: np.concatenate([b.columns[name] for b in blocks]) for name in first.columns},
            {code: np.concatenate([b.flags[code] for b in blocks]) for code in first.flags},
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Tool:
    """A tool, as the screens, the reports and the front ends know it.

    Parameters
    ----------
    name, title : str
        Its command, and the heading of its results.
    columns : sequence of Column
        All that it can write, in order, with units and decimals.
    flags : mapping
        The meaning of each flag, in order.
    recipe : Recipe
        What it expects of a model; `recipe.open` opens one.
    """

    name: str
    title: str
    columns: Sequence[Column]
    flags: Mapping[str, str]
    recipe: Recipe

    def __repr__(self) -> str:
        return f"<the tool {self.name}>"

    def tabulate(self, answers: Answers) -> pd.DataFrame:
        """Return the answers in the declared order, rounded and typed.

        `flags` stands where it is declared, or else last.
        """
        unknown = answers.columns.keys() - {column.name for column in self.columns}
        unknown |= answers.flags.keys() - self.flags.keys()
        if unknown:
            raise KeyError(f"{self.name} does not declare {sorted(unknown)}")
        raised = {code: answers.flags[code] for code in self.flags if code in answers.flags}
        rows = len(next(iter(answers.columns.values())))
        values = answers.columns | {"flags": join_flags(rows, raised)}
        given = [column for column in (*self.columns, FLAGS_COLUMN) if column.name in values]
        return pd.DataFrame({column.name: column.typed(values[column.name]) for column in given})
