"""Digits that stand where a letter was meant, as print and scanned text have them."""

import re
from collections.abc import Callable, Iterator, Mapping

from lithoml.chemistry.balance import valence_limits
from lithoml.chemistry.elements import INDEX

SUSPECT = re.compile(r"[A-Za-z)][1-9]\d?0[1-9]|C1(?![.\d]*\.)|(?:Pb|Sn|Ge|Bi|Sb)\d?1\d")
"""A quick test that nearly all formulas fail."""
# What may have been misread, the element that it hides, and that element's charge.
_SLIPS = (
    (re.compile(r"(?<=[A-Za-z)])([1-9]\d?)0(?=[1-9]\d?(?!\d))"), "O", -2),
    (re.compile(r"()C1(?=\d?(?![\d.]))"), "Cl", -1),
    (re.compile(r"(?<=Pb|Sn|Ge|Bi|Sb)([2-9]?)1(?=[2-9](?![\d.]))"), "I", -1),
)
_STATES_ONES = re.compile(r"[A-BD-Za-z]1(?![\d.])")


def likely_meaning(text: str, read: Callable[[str], Mapping[str, float]]) -> str | None:
    """Return the neutral salt that `text` would be with O for a 0, or l or I for a 1.

    `read` gives a formula's amounts, or none if it is unreadable.
    """
    if _STATES_ONES.search(text):  # Whoever writes Ti1C1 means the ones.
        return None
    return next(_mended(text, read), None)


def _mended(text: str, read: Callable[[str], Mapping[str, float]]) -> Iterator[str]:
    for slip, anion, charge in _SLIPS:
        mended = slip.sub(rf"\g<1>{anion}", text)
        if mended != text and anion not in read(text) and len(amounts := dict(read(mended))) > 1:
            needed = -charge * amounts.pop(anion, 0)
            limits = valence_limits()[[INDEX[symbol] for symbol in amounts]].clip(1)
            least, most = list(amounts.values()) @ limits
            if least - 1e-6 <= needed <= most + 1e-6:
                yield mended
