"""Tell formulas that stand side by side from one formula with spaces in it."""

import re
from itertools import pairwise

from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.notation import FormulaError

_NONMETALS = frozenset(SETS["nonmetals"])
_ANIONS = _NONMETALS - {"H", "C"} | {"B", "As", "Te"}
_SYMBOL = re.compile(r"[A-Z][a-z]?")
_WORD = re.compile(r"\S+")
_WHOLE_WORD = re.compile(r"(?!OH$|H[2₂]O$)[A-Z].*[\w)\]]")


def settle_spaces(text: str) -> list[str]:
    """Refuse what looks like a list, and give the flags of a text that might be one.

    >>> settle_spaces("YBa2 Cu3 O7"), settle_spaces("YBa2 Cu3O7")
    ([], ['words_joined'])
    """
    if len(text.split()) < 2:
        return []
    first = len(text) - len(text.lstrip("0123456789. "))  # A multiplier, as in 3CaO Al2O3.
    words = [(word.start(), _compound(word[0])) for word in _WORD.finditer(text, first)]
    only_compounds = all(symbols for _, symbols in words)
    unbracketed = only_compounds and "(" not in text  # Sites in brackets do repeat a metal.
    for (_, left), (start, right) in pairwise(words):
        repeats_metal = unbracketed and set(left).intersection(right) - _NONMETALS
        if repeats_metal or (_is_finished(left) and right and right[0] not in _NONMETALS):
            reason = "a second formula seems to start here; give each by itself, or both as one"
            raise FormulaError(text, start + 1, reason)
    return ["words_joined"] if only_compounds else []


def _compound(word: str) -> list[str]:
    """The symbols of a word that could be a compound by itself; otherwise none."""
    symbols = _SYMBOL.findall(word)
    closed = word.count("(") == word.count(")") and word.count("[") == word.count("]")
    return symbols if closed and len(set(symbols)) > 1 and _WHOLE_WORD.fullmatch(word) else []


def _is_finished(symbols: list[str]) -> bool:
    return bool(symbols) and symbols[-1] in _ANIONS
