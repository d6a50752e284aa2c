"""What one cell says: a number, a detection limit, "not measured", or words."""

import math
import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from lithoml.io.tables.words.vocabulary import fold, unit_named


class Kind(IntEnum):
    BLANK = 0
    NUMBER = 1
    ANNOTATED = 2
    """A number with an uncertainty, a unit or a footnote mark."""
    BELOW = 3
    ABOVE = 4
    MISSING = 5
    WORDS = 6


VALUE_KINDS = (Kind.NUMBER, Kind.ANNOTATED, Kind.BELOW, Kind.ABOVE)


class CellValue(NamedTuple):
    kind: Kind
    number: float = math.nan
    unit: str | None = None


# Markers are compared in lower case, without their points, slashes and spaces.
_BELOW = re.compile(
    r"<|[<≤b]?(?:dl|ld|lod|loq|lld|mdl|rl)|[<b](?:ql|ll?q|lloq|lor)|bd|nd|tr|traces?|notdetected|undetected"
    r"|below(?:detection(?:limit)?|dl|lod|loq)|u?dl|<?nwg"
)
_ABOVE = re.compile(r">|>(?:dl|ul|udl|uld|lod|max)|over(?:range|limit)|adl")
_MISSING = re.compile(
    r"[-‒–—_?*]*|#?na|nan|null|none|nm|nr|ns|nss|is|ins|lnr|missing|nodata|unknown|<na>"
    r"|not(?:analy[sz]ed|measured|determined|reported|available|applicable)"
)
_SIGNS = str.maketrans("−–＋－．，＜＞’", "--+-.,<>'")
_DIGITS = r"[+-]?[.,]?\d(?:[\d.,']| (?=\d{3}))*+(?:[eE][+-]?\d{1,3})?"
_VALUE = re.compile(
    rf"(?P<sign>< ?LOD ?[:=]?|[<>]=?|[≤≥~≈])? ?(?P<number>{_DIGITS})"
    r"(?P<error> ?\(±? ?[\d.,]+\)| ?(?:±|\+/?-) ?[\d.,]+%?)?"
    r"(?P<unit> ?[^\d*†‡]{1,8}?)??(?P<mark> ?[*†‡§ᵃᵇᶜᵈᵉ]{1,3})?"
)
_WITH_ERROR = re.compile(r"(\d+\.?\d*)[,;] (\d*\.\d+|\d\d?)")
_PLAIN = re.compile(r"-?\d{1,20}(?:(?P<mark>[.,])\d+)?")
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_POINT_DECIMAL = re.compile(
    rf"[+-]?(?:\d+\.?\d*|\.\d+|[1-9]\d{{0,2}}(?:[,' ]\d{{3}})+(?:\.\d*)?){_EXPONENT}"
)
_COMMA_DECIMAL = re.compile(
    rf"[+-]?(?:\d+(?:,\d+)?|,\d+|[1-9]\d{{0,2}}(?:[.' ]\d{{3}})+(?:,\d+)?){_EXPONENT}"
)
_WITHOUT_GROUPS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_LONGEST_VALUE = 60


def numbers_meant(digits: str) -> dict[str, float]:
    """Return the number that `digits` spell under each decimal mark that they can have.

    >>> numbers_meant("1,234"), numbers_meant("1.234,5")
    ({'.': 1234.0, ',': 1.234}, {',': 1234.5})
    """
    meant = {}
    if _POINT_DECIMAL.fullmatch(digits):
        meant["."] = float(digits.translate(_WITHOUT_GROUPS["."]))
    if _COMMA_DECIMAL.fullmatch(digits):
        meant[","] = float(digits.translate(_WITHOUT_GROUPS[","]))
    return meant


def digits_of(text: str) -> str | None:
    """Return the number in a cell as it is written, without sign of censoring or uncertainty."""
    if _PLAIN.fullmatch(text):
        return text
    match = _match_value(text)
    return match["number"] if match else None


def _match_value(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST_VALUE:
        return None
    if (pair := _WITH_ERROR.fullmatch(text)) and 2 * float(pair[2]) < float(pair[1]):
        text = f"{pair[1]} ± {pair[2]}"
    match = _VALUE.fullmatch(text.translate(_SIGNS).removeprefix("'"))
    return None if match and match["unit"] and not unit_named(match["unit"]) else match


@lru_cache(maxsize=1 << 16)
def read_cell(text: str, decimal: str = ".") -> CellValue:
    """Read tidy text. `decimal` settles only what could be either, such as "1,234"."""
    if not text:
        return CellValue(Kind.BLANK)
    if (plain := _PLAIN.fullmatch(text)) and plain["mark"] in (None, decimal):
        return CellValue(Kind.NUMBER, float(text.replace(",", ".")))
    match = _match_value(text)
    if not match:
        return CellValue(_marker_kind(text))
    meant = numbers_meant(match["number"])
    number = meant.get(decimal, next(iter(meant.values()), math.nan))
    if not math.isfinite(number):
        return CellValue(Kind.WORDS)
    unit = unit_named(match["unit"]) if match["unit"] else None
    sign = (match["sign"] or " ")[0]
    if sign in "<≤>≥":
        return CellValue(Kind.BELOW if sign in "<≤" else Kind.ABOVE, number, unit)
    annotated = any(match.group("sign", "error", "unit", "mark"))
    return CellValue(Kind.ANNOTATED if annotated else Kind.NUMBER, number, unit)


def marker_key(text: str) -> str:
    """Return what the spellings of one marker share: "N.D." and "n/d" are both "nd"."""
    return re.sub(r"[./ ]", "", fold(text).casefold())


def _marker_kind(text: str) -> Kind:
    key = marker_key(text).rstrip("*†")
    for pattern, kind in ((_BELOW, Kind.BELOW), (_ABOVE, Kind.ABOVE), (_MISSING, Kind.MISSING)):
        if pattern.fullmatch(key):
            return kind
    return Kind.WORDS


def is_value(text: str) -> bool:
    """Whether a cell holds a number or a censored value."""
    return read_cell(text).kind in VALUE_KINDS


def is_number(text: str) -> bool:
    """Whether a cell holds digits that can be read; unlike "nd", no column is named so."""
    return not math.isnan(read_cell(text).number)


def is_words(text: str) -> bool:
    return read_cell(text).kind is Kind.WORDS
