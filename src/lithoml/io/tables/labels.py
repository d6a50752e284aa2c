"""What a label is, for every tool that groups, compares or classifies rows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lithoml.io.tables.files.grid import Cells, is_filled

# A bare NA or ND may be North America or North Dakota.
_NO_LABEL = re.compile(r"[-–—?]*|#?n/[ad]|n\.[ad]\.?|nan|null|-9999?")
_IDLE = re.compile(r"(?<!\d) | (?!\d)|(?<=\d)[.,]0*$")
"""Spaces, except between two numbers, and the zeros of a whole number."""
_FOLLOWED_BY_BLANKS = 0.75
"""The least share of names written once that must head several rows."""


def label_key(text: str) -> str:
    """Return what the spellings of one label share.

    >>> label_key(" Outer  Rim") == label_key("outerrim"), label_key("1 12") == label_key("11 2")
    (True, False)
    """
    return _IDLE.sub("", " ".join(text.split()).casefold())


def as_labels(texts: Sequence[str] | Cells) -> list[str]:
    """Give each label its commonest spelling, and "" to a cell that says there is none.

    >>> as_labels(["Core ", "core", "core", "n.d.", "rim"])
    ['core', 'core', 'core', '', 'rim']
    """
    counts = Counter(texts)
    usual = {"-": "-"} if "+" in counts else {}
    spellings = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        key = label_key(text)
        tidy = "" if _NO_LABEL.fullmatch(key) else " ".join(text.split())
        spellings[text] = usual.setdefault(key, tidy)
    return [spellings[text] for text in texts]


def carried_down(cells: Cells) -> Cells | None:
    """Fill in names that stand only on the first of their rows; None if the blanks are just gaps.

    Such names start in the first row, are nearly all followed by a blank, and never recur.
    """
    filled = is_filled(cells)
    starts = np.flatnonzero(filled)
    if not filled[0] or len(starts) < 2:
        return None
    if (np.diff(starts, append=len(cells)) > 1).mean() < _FOLLOWED_BY_BLANKS:
        return None
    names = cells[starts]
    is_once = len({label_key(str(name)) for name in names}) == len(names)
    return names[np.cumsum(filled) - 1] if is_once else None
