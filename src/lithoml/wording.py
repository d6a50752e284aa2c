"""Counts, lists and positions as notes and messages give them."""

from collections.abc import Iterable
from itertools import groupby


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[str], most: int = 6) -> str:
    """Join items with commas, and count those beyond the first `most`."""
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def shortened(text: str, length: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 3] + "..."


def column_letters(number: int) -> str:
    """Return a spreadsheet's name for a column: 1 is A and 27 is AA."""
    letters = ""
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters


def column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(reversed(letters)))


def positions(numbers: Iterable[int], transposed: bool = False) -> str:
    """Name rows as "rows 3-5, 9", or the columns that stand for them as "columns C-E, I"."""
    numbers = sorted(set(numbers))
    name = column_letters if transposed else str
    spans = []
    for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        spans.append(f"{name(first)}-{name(rest[-1])}" if rest else name(first))
    noun = "column" if transposed else "row"
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listing(spans)}"
