"""Decide whether "1,234" and "1.234" hold a decimal mark or a thousands separator."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from lithoml.errors import InputError
from lithoml.io.tables.files.grid import Cells
from lithoml.io.tables.words.cell_values import digits_of, numbers_meant

_STARTS_AS_NUMBER = re.compile(r"[<>≤≥~+−-]? ?[.,]?\d")
_COMMA_IN_NUMBER = re.compile(r"[^,a-zA-Z]*,\d")
_POINT_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_LEAST_PATTERN = 3


@dataclass
class _Evidence:
    sure: Counter[str] = field(default_factory=Counter)
    """How many numbers show each decimal mark beyond doubt."""
    doubtful: dict[str, list[str]] = field(default_factory=lambda: {".": [], ",": []})
    """Numbers such as "1.234" and "1,234", by the sign in them."""


def may_hide_separators(columns: Sequence[Collection[str]]) -> bool:
    """Whether there are commas in numbers, or only such points as in "912, 5.967, 28.813"."""
    numbers = [[text for text in texts if _STARTS_AS_NUMBER.match(text)] for texts in columns]
    if any(_COMMA_IN_NUMBER.match(text) for texts in numbers for text in texts):
        return True
    pointed = [text for texts in numbers for text in texts if "." in text]
    return all(map(_POINT_THOUSANDS.fullmatch, pointed)) and any(
        min(sum("." in text for text in texts), sum(map(str.isdigit, texts))) >= _LEAST_PATTERN
        for texts in numbers
    )


def decimal_marks(columns: Mapping[str, Cells]) -> dict[str, str]:
    """Return the decimal mark of each numeric column, or stop where the numbers leave it open."""
    texts = {name: _distinct_texts(cells) for name, cells in columns.items()}
    if not may_hide_separators(list(texts.values())):
        return dict.fromkeys(columns, ".")
    evidence = {name: _weigh(column) for name, column in texts.items()}
    in_table = sum((found.sure for found in evidence.values()), Counter[str]())
    if any(cells.dtype != object and (cells % 1 > 0).any() for cells in columns.values()):
        in_table["."] += 1
    return {name: _mark(name, found, in_table) for name, found in evidence.items()}


def _mark(name: str, column: _Evidence, in_table: Counter[str]) -> str:
    with_point, with_comma = column.doubtful["."], column.doubtful[","]
    shown = set(column.sure or in_table)
    if with_point and not with_comma and in_table["."]:
        return "."
    # One slip of the finger, "48,5", must not turn every "48.123" into thousands.
    is_outnumbered = shown == {","} and len(with_point) > in_table[","] + len(with_comma)
    is_unsettled = not shown and len(with_point) >= _LEAST_PATTERN
    if is_outnumbered or is_unsettled or (with_comma and len(shown) != 1):
        raise InputError(
            f"In column {name!r}, {(with_comma or with_point)[0]!r} could hold a decimal mark or "
            "a thousands separator. Give `decimal='comma'` or `decimal='point'`.",
            option="decimal",
        )
    return "," if shown == {","} else "."


def _distinct_texts(cells: Cells) -> list[str]:
    distinct = pd.unique(cells) if cells.dtype == object else ()
    return [cell for cell in distinct if isinstance(cell, str)]


def _weigh(texts: list[str]) -> _Evidence:
    evidence = _Evidence()
    for text in texts:
        digits = digits_of(text) or ""
        if sign := re.search("[.,]", digits):
            meant = numbers_meant(digits)
            if len(meant) == 1:
                evidence.sure.update(list(meant))
            elif meant:
                evidence.doubtful[sign[0]].append(text)
    return evidence
