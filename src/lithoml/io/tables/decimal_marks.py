"""Decide whether "1,234" and "1.234" hold a decimal mark or a thousands separator."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from lithoml.errors import InputError
from lithoml.io.tables.cell_values import digits_of, numbers_meant
from lithoml.io.tables.grid import Cells


@dataclass
class _Evidence:
    marks: set[str] = field(default_factory=set)
    """The marks shown by numbers that can be read one way only."""
    doubtful: str | None = None
    """A number such as "1,234", which needs other numbers to settle it."""


def decimal_marks(columns: Mapping[str, Cells]) -> dict[str, str]:
    """Return the decimal mark of each numeric column: by its own cells, else by the table's."""
    texts = {name: _distinct_texts(cells) for name, cells in columns.items()}
    if not any("," in text for column in texts.values() for text in column):
        return dict.fromkeys(columns, ".")
    evidence = {name: _weigh(column) for name, column in texts.items()}
    in_table = set().union(*(found.marks for found in evidence.values()))
    if any(cells.dtype != object and (cells % 1 > 0).any() for cells in columns.values()):
        in_table.add(".")
    marks = {}
    for name, found in evidence.items():
        shown = found.marks or in_table
        if len(shown) != 1 and found.doubtful:
            raise InputError(
                f"In column {name!r}, {found.doubtful!r} could have a decimal comma or a "
                "thousands separator. Give the decimal mark with --decimal comma or "
                "--decimal point."
            )
        marks[name] = "," if shown == {","} else "."
    return marks


def _distinct_texts(cells: Cells) -> list[str]:
    distinct = pd.unique(cells) if cells.dtype == object else ()
    return [cell for cell in distinct if isinstance(cell, str)]


def _weigh(texts: list[str]) -> _Evidence:
    evidence = _Evidence()
    for text in texts:
        digits = digits_of(text) or ""
        if re.search("[.,]", digits):
            meant = numbers_meant(digits)
            if len(meant) == 1:
                evidence.marks.update(meant)
            elif meant and "," in digits:
                evidence.doubtful = text
    return evidence
