"""What a tool found, in the shape that every front end reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from lithoml.report.cells import cell_text
from lithoml.report.columns import Column, plain_column
from lithoml.report.display import display
from lithoml.report.figure import Figure
from lithoml.report.flags import Remark, count_flags, split_flags
from lithoml.wording import shortened

if TYPE_CHECKING:
    from lithoml.learning.model.file import Model

_MOST_CAVEATS = 3
_NAMED_ROWS = 3


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """The content of a `Result`, which describes these fields and can also draw and save them."""

    title: str
    table: pd.DataFrame
    shown: Sequence[str] = ()
    summary: Sequence[str] = ()
    notes: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    flags: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""
    citations: Sequence[str] = ()
    card: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None
    inputs: Sequence[Path] = ()
    columns: Sequence[Column] = ()
    answer: Sequence[str] = ()
    key_table: pd.DataFrame | None = None
    doubts: Sequence[str] = ()
    own_model: str = ""
    named: bool = True
    row_numbers: Sequence[int] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    ranges: str = "Ranges are 90% intervals."

    def __post_init__(self) -> None:
        for name, lines in (
            ("summary", [*self.answer, *self.summary, *self.doubts]),
            ("notes", [*self.doubts, *self.notes]),
            ("citations", self.citations),
        ):
            object.__setattr__(self, name, list(dict.fromkeys(lines)))

    @property
    def headline(self) -> str:
        """The answer as one paragraph, which names the model if that is the user's own."""
        credit = [f"The model is your own, {self.own_model}."] if self.own_model else []
        return " ".join([*(self.answer or self.summary[:1]), *credit])

    @property
    def details(self) -> list[str]:
        """What the summary holds beyond the answer and the doubts."""
        return [line for line in self.summary[len(self.answer) or 1 :] if line not in self.doubts]

    @property
    def caveats(self) -> list[str]:
        """At most three things that could make the answer wrong: doubts, then common flags."""
        # Where the key table picks some rows, the flags of the others are no concern.
        picked = None if self.key_table is None else self.key_table.get("flags")
        seen = self.flags if picked is None else count_flags(picked.fillna(""))
        flagged = [
            f"{self._rows_with(code, rows)}{meaning}"
            for code, rows, meaning in self.flag_counts()
            if code in seen and not isinstance(meaning, Remark)
        ]
        return list(dict.fromkeys([*self.doubts, *flagged]))[:_MOST_CAVEATS]

    def _rows_with(self, code: str, rows: int) -> str:
        """Start a caveat with the names of a few rows, or the number of many."""
        if len(self.table) == 1:
            return ""
        if rows > _NAMED_ROWS:
            return f"{rows:,} of {len(self.table):,} rows: "
        names = self.row_names()[split_flags(self.table["flags"].fillna(""))[code]]
        return f"{', '.join(shortened(name, 24) for name in names)}: "

    def row_names(self) -> np.ndarray:
        """Return what each row is called: its cell in the first shown column, or its number."""
        cells = with_names(self.brief).iloc[:, 0]
        numbers = self.row_numbers or range(1, len(cells) + 1)
        names = map(cell_text, cells) if self.named or _has_names(self.table) else [""] * len(cells)
        named = [name or f"Row {number}" for name, number in zip(names, numbers, strict=True)]
        return np.array(named, dtype=object)

    def readable(self, table: pd.DataFrame | None, rows: int) -> pd.DataFrame:
        """Return the first rows of a further table, or else of `brief`, as people read them."""
        if table is None:
            table = with_names(self.table.head(rows))
            names = table.columns[: table.shape[1] - self.table.shape[1]]
            return display(table, self.columns, self.flags, [*names, *self.brief.columns])
        return display(table.head(rows), self.columns, self.flags)

    def column(self, name: str) -> Column:
        """Return the words and the unit of one of the table's columns."""
        return next((each for each in self.columns if each.name == name), plain_column(name))

    def reworded(self, spelling: Callable[[str], str]) -> Self:
        """Return the result with its messages in a front end's terms."""
        return replace(
            self,
            summary=list(map(spelling, self.summary)),
            notes=list(map(spelling, self.notes)),
            answer=list(map(spelling, self.answer)),
            doubts=list(map(spelling, self.doubts)),
            flags={code: type(text)(spelling(text)) for code, text in self.flags.items()},
            methods=spelling(self.methods),
        )

    @property
    def brief(self) -> pd.DataFrame:
        """The table, cut to the columns that matter most."""
        return self.table[list(self.shown)] if self.shown else self.table

    def flag_counts(self) -> list[tuple[str, int, str]]:
        """Return each code that was raised, with its number of rows and its meaning."""
        if not self.flags or "flags" not in self.table:
            return []
        counts = count_flags(self.table["flags"].fillna(""))
        return [(code, rows, self.flags.get(code, "")) for code, rows in counts.most_common()]


def _has_names(table: pd.DataFrame) -> bool:
    return any(table.index.names) or table.index.dtype.kind not in "iu"


def with_names(table: pd.DataFrame) -> pd.DataFrame:
    """Make a column of an index that names the samples."""
    return table.reset_index(allow_duplicates=True) if _has_names(table) else table
