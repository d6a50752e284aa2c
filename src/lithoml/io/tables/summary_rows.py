"""Find rows of statistics. A name alone is weak proof: "Max" and "SD-1" can be samples."""

import re
import string
from collections import Counter
from dataclasses import dataclass

import numpy as np

from lithoml.io.tables.column import Role
from lithoml.io.tables.column_values import Floats, Mask
from lithoml.io.tables.fields import Field, analytes_of
from lithoml.io.tables.grid import column_text

_NAMES = {
    "mean": "mean means average averages avg ave av aver media promedio moyenne mittelwert",
    "median": "median",
    "min": "min minimum",
    "max": "max maximum",
    "sum": "total totals sum subtotal",
    "count": "n count",
    "spread": "sd stdev stddev std dev deviation sigma σ s se sem esd rsd error err variance "
    "uncertainty uncertainties ±",
    "limit": "lod loq dl mdl lld detection",
}
_STATISTICS = {word: name for name, words in _NAMES.items() for word in words.split()}
_AMBIGUOUS_WORDS = {"n", "s", "se"}
_FILLER = {"standard", "st", "of", "all", "the", "limit", "limits", "grand", "overall", "n"}
_FILLER |= {"analyses", "samples", "values", "value", "relative", "rel", "abs", "wt", "lower"}
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + string.digits, " "))
_COUNT = re.compile(r"\(? ?n ?= ?\d+ ?\)?|\(\d+\)|of \d+|^[123](?= ?[sσ])")
_LONGEST_SUMMARY = 12
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class _Claim:
    """What a row's text says that it is."""

    statistic: str
    is_whole_name: bool
    """Whether the row has no name but that of the statistic."""


def find_summary_rows(fields: list[Field], candidates: Mask) -> list[int]:
    """Return the indexes of the rows among `candidates` that hold statistics."""
    analytes = analytes_of(fields)
    numeric = analytes or [field for field in fields if field.column.is_numeric]
    rows = np.flatnonzero(candidates)
    claims = _claims(fields, candidates) if numeric else {}
    if not claims:
        return []
    numbers = np.column_stack([field.values.numbers[rows] for field in numeric])
    # Where most rows are means, the means are the samples.
    means = sum(claim.statistic == "mean" for claim in claims.values())
    has_single_analyses = len(rows) - len(claims) >= 2 * means
    found = set()
    start = stop = after_claim = 0
    for place, claim in sorted(claims.items()):
        if place > after_claim:
            start, stop = after_claim, place
        after_claim = place + 1
        group = numbers[start : stop if place - stop < _LONGEST_SUMMARY else start]
        if _is_computed(claim, numbers[place], group) or (
            analytes and _is_evident(claims, place, numbers, has_single_analyses)
        ):
            found.add(place)
    for place in (*sorted(claims), *sorted(claims, reverse=True)):
        claim = claims[place]
        may_be_sample = claim.statistic == "mean" and not has_single_analyses
        if claim.is_whole_name and not may_be_sample and found & {place - 1, place + 1}:
            found.add(place)
    return list(rows[sorted(found)].tolist())


def _claims(fields: list[Field], candidates: Mask) -> dict[int, _Claim]:
    """Return the claim of each row that mentions a statistic, by its place among `candidates`."""
    ids = next((field for field in fields if field.column.role is Role.ID), None)
    has_id = ids.filled[candidates] if ids else np.zeros(candidates.sum(), dtype=bool)
    claims: dict[int, _Claim] = {}
    for field in fields:
        names_rows = field is ids or field is fields[0]
        if field.cells.dtype != object or (field.column.is_numeric and not names_rows):
            continue
        texts = column_text(field.cells[candidates])
        if not (by_text := _claims_by_text(set(texts))):
            continue
        for place, text in enumerate(texts):
            if claim := by_text.get(text):
                is_whole = claim.is_whole_name and (names_rows or not has_id[place])
                if is_whole or place not in claims:
                    claims[place] = _Claim(claim.statistic, is_whole)
    return claims


def _claims_by_text(texts: set[str]) -> dict[str, _Claim]:
    counts = Counter(" ".join(texts).casefold().translate(_TO_SPACES).split())
    # A word in hundreds of different names, and in nearly all, is how the samples are named.
    telling = [w for w in _STATISTICS if 0 < counts[w] < max(200, 0.9 * len(texts))]
    if not telling and not {"S.D.", "s.d."} & texts:
        return {}
    claims = {text: _claim_of(text) for text in texts if len(text) <= _LONGEST_LABEL}
    return {text: claim for text, claim in claims.items() if claim}


def _claim_of(text: str) -> _Claim | None:
    label = _COUNT.sub("", text.casefold().replace("s.d.", "sd"))
    parts = label.translate(_TO_SPACES).split()
    has_digits = any(map(str.isdigit, label))
    if len(parts) > 1 or has_digits:
        parts = [part for part in parts if part not in _AMBIGUOUS_WORDS]
    named = [_STATISTICS[part] for part in parts if part in _STATISTICS]
    if not named:
        return None
    is_plain = all(part in _STATISTICS or part in _FILLER for part in parts)
    # "STD" and "Standard" also name reference materials, so their numbers must decide.
    return _Claim(named[0], is_plain and not has_digits and parts != ["std"])


def _is_computed(claim: _Claim, row: Floats, group: Floats) -> bool:
    """Whether the row is that statistic of the last few rows of `group`, however many."""
    compared = ~np.isnan(row) & ~np.isnan(group).all(axis=0)
    if len(group) < 2 or compared.sum() < (1 if claim.is_whole_name else 3):
        return False
    row = row[compared]
    tolerance = 0 if claim.statistic in ("min", "max", "count") else _rounding(row)
    return any(
        (np.abs(expected[1:] - row) <= tolerance).mean(axis=1).max() >= 0.8
        for expected in _running(claim.statistic, group[::-1, compared])
    )


def _rounding(row: Floats) -> Floats:
    """Half of the last digit that each number shows."""
    digits = [len(f"{number:.6f}".rstrip("0").partition(".")[2]) for number in row]
    return np.minimum(0.51 * 10.0 ** -np.array(digits), 0.006 + 0.02 * np.abs(row))


def _running(statistic: str, numbers: Floats) -> list[Floats]:
    """Return the statistic of the first row, of the first two, and so on, in each of its forms."""
    count = np.cumsum(~np.isnan(numbers), axis=0, dtype=float)
    total = np.nancumsum(numbers, axis=0)
    mean = total / np.maximum(count, 1)
    if statistic == "spread":
        squares = np.maximum(np.nancumsum(numbers**2, axis=0) - total * mean, 0)
        return [np.sqrt(squares / np.maximum(count - lost, 1)) for lost in (0, 1)]
    if statistic in ("min", "max"):
        return [(np.fmin if statistic == "min" else np.fmax).accumulate(numbers, axis=0)]
    return {"mean": [mean], "sum": [total], "count": [count]}.get(statistic, [])


def _is_evident(
    claims: dict[int, _Claim], place: int, numbers: Floats, has_single_analyses: bool
) -> bool:
    """Whether a row of a chemical table is a statistic though it cannot be recomputed."""
    claim = claims[place]
    if claim.statistic == "spread":
        is_small = place > 0 and np.nansum(numbers[place]) < 0.3 * np.nansum(numbers[place - 1])
        return bool(is_small and (claim.is_whole_name or _has_small_copy(numbers, place)))
    if not claim.is_whole_name:
        return False
    if claim.statistic in ("mean", "median"):
        return has_single_analyses
    if claim.statistic == "count":
        return len(np.unique(numbers[place][~np.isnan(numbers[place])])) <= 1
    return claim.statistic == "limit" or (claim.statistic == "sum" and place == len(numbers) - 1)


def _has_small_copy(numbers: Floats, place: int) -> bool:
    """Whether a row is under a tenth of the analysis above it, and smaller in every column."""
    row, above = numbers[place], numbers[place - 1]
    compared = (row >= 0) & (above > 0)
    is_smaller = compared.sum() >= 3 and (row[compared] <= above[compared]).mean() >= 0.8
    return bool(is_smaller and row[compared].sum() < 0.1 * above[compared].sum())
