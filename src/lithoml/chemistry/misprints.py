"""Letters and digits that print, scanning and typing confuse: O and 0; l, I and 1."""

import re
from collections.abc import Callable, Mapping

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.valences import Valences

# Each pattern, and what it may stand for.
_SLIPS = {
    r"(?<=[A-Za-z)]\d)0(?=[1-9]\d?(?!\d))|(?<=[A-Za-z)]\d\d)0(?=[1-9]\d?(?!\d))": "O",
    r"(?<=[A-Za-z)])O(?=\.\d)": "0",
    r"(?<=C)(?:I(?![a-z])|1(?=[2-9]?$))": "l",
    r"(?:(?<=Pb|Sn|Ge|Bi|Sb)|(?<=(?:Pb|Sn|Ge|Bi|Sb)[2-9]))1(?=[2-9]$)": "I",
}
SUSPECT = re.compile("|".join(_SLIPS))
"""A quick test that nearly all formulas fail."""
_STATES_ONES = re.compile(r"[A-BD-Za-z]1(?![\d.])")
_BARE_POINT, _FULL_DECIMAL = re.compile(r"[A-Za-z]\.\d"), re.compile(r"\d\.\d")


def likely_meaning(text: str, read: Callable[[str], Mapping[str, float]]) -> str | None:
    """Return `text` with one kind of slip mended, if that is a more plausible formula.

    `read` gives a formula's amounts, or none if it is unreadable.
    """
    if _STATES_ONES.search(text):  # Whoever writes Ti1C1 means the ones.
        return None
    for slip, meant in _SLIPS.items():
        mended = re.sub(slip, meant, text)
        # Whoever has typed the symbol rightly once has not lost it elsewhere.
        is_new = mended != text and meant not in read(text)
        if is_new and _oddness(mended, read(mended)) < _oddness(text, read(text)):
            return mended
    return None


def _oddness(text: str, amounts: Mapping[str, float]) -> int:
    """It is odd to be no plain salt of usual states, and odder to write decimals in two ways."""
    ions = Valences.of(fraction_matrix([amounts]))
    is_salt = -2 <= ions.charges.min(initial=0) < 0 and not ions.rare[0]
    return (not is_salt) + 2 * bool(_BARE_POINT.search(text) and _FULL_DECIMAL.search(text))
