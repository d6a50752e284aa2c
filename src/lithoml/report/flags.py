"""The `flags` column: short codes joined by semicolons. A flag means "doubt this row"."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np


class Remark(str):
    """The meaning of a code that only informs. It marks no point, and is no caveat."""

    __slots__ = ()


def join_flags(rows: int, raised: Mapping[str, np.ndarray]) -> np.ndarray:
    """Build the column from one boolean mask for each code.

    >>> join_flags(2, {"a": np.array([True, False]), "b": np.array([True, False])}).tolist()
    ['a;b', '']
    """
    flags = np.full(rows, "", dtype=object)
    for code, mask in raised.items():
        marked = flags[mask]
        flags[mask] = np.where(marked == "", code, marked + f";{code}")
    return flags


def split_flags(flags: Iterable[str]) -> dict[str, np.ndarray]:
    """Return a mask for each code of the column, in order of first appearance."""
    numbers: dict[str, int] = {}
    row_of = np.array([numbers.setdefault(cell, len(numbers)) for cell in flags], dtype=int)
    cells = [cell.split(";") for cell in numbers]
    codes = dict.fromkeys(code for cell in cells for code in cell if code)
    return {code: np.array([code in cell for cell in cells])[row_of] for code in codes}


def count_flags(flags: Iterable[str]) -> Counter[str]:
    """Count the rows that carry each code."""
    counts: Counter[str] = Counter()
    for cell, rows in Counter(flags).items():
        for code in filter(None, cell.split(";")):
            counts[code] += rows
    return counts


def doubted(flags: Iterable[str], meanings: Mapping[str, str]) -> np.ndarray:
    """Return which rows carry a flag that is more than a `Remark`.

    >>> doubted(["", "gap", "gap;far"], {"gap": Remark("A gap was filled.")}).tolist()
    [False, False, True]
    """
    cells = list(flags)
    is_doubted = {cell: bool(doubting(cell, meanings)) for cell in set(cells)}
    return np.array([is_doubted[cell] for cell in cells], dtype=bool)


def doubting(cell: object, meanings: Mapping[str, str]) -> list[str]:
    """Return the codes of one cell that are reasons to doubt its row."""
    codes = cell.split(";") if isinstance(cell, str) else []
    return [code for code in codes if code and not isinstance(meanings.get(code), Remark)]
