"""Materials Project ids, which are written with a number (mp-149) or in letters (mp-aaaaaaft)."""

import re
from functools import reduce
from string import ascii_lowercase

_ID = re.compile(r"(mp|mvc)[-‐‑–](?:([0-9]{1,11})|([a-z]{1,8}))")
_LAST_NUMBERED = 3_347_529
_LETTERS = 8


def material_id(text: str) -> str | None:
    """The id as the Materials Project's own client writes it, or None if `text` is no id.

    >>> material_id("mp-aaaaaaft"), material_id(" MP-149"), material_id("mp-9999999")
    ('mp-149', 'mp-149', 'mp-aaavwyxj')
    """
    match = _ID.fullmatch(text.strip().lower())
    if not match:
        return None
    prefix, digits, letters = match.groups()
    number = int(digits or reduce(lambda n, c: 26 * n + ascii_lowercase.index(c), letters, 0))
    if number <= _LAST_NUMBERED:
        return f"{prefix}-{number}"
    places = reversed(range(_LETTERS))
    return f"{prefix}-{''.join(ascii_lowercase[number // 26**place % 26] for place in places)}"
