"""The `flags` column: short codes joined by semicolons."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np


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
