"""Find rows of statistics. A name alone is weak proof: "Max" and "SD-1" can be samples."""

import re
import string
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lithoml.io.tables.columns.chemistry import percent_oxides, row_sums
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import column_text
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.column_values import Floats, Mask
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import NOT_BY_WEIGHT

_NAMES = {
    "mean": "mean means average averages avg ave av aver media promedio moyenne mittelwert",
    "median": "median",
    "min": "min minimum",
    "max": "max maximum",
    "sum": "total totals sum subtotal",
    "count": "n count",
    "spread": "sd sdev stdev stddev std dev deviation sigma σ s se sem esd rsd error err serr "
    "stderr sigmamean variance unc uncertainty uncertainties ± stabw standardabweichung écart "
    "desviación desvío",
    "range": "range",
    "limit": "lod loq dl mdl lld detection limit limits",
    "comparison": "recovery recoveries accuracy bias difference diff offset precision rpd cv",
    "reference": "preferred recommended certified accepted expected published literature georem "
    "reference ref",
}
_STATISTICS = {word: name for name, words in _NAMES.items() for word in words.split()}
_OF_STANDARDS = ("comparison", "reference")
_AMBIGUOUS_WORDS = {"n", "s", "se"}
_SHORT_NAMES = {*_AMBIGUOUS_WORDS, "s d"}
_SURE_WORDS = _STATISTICS.keys() - _AMBIGUOUS_WORDS
_FILLER = {"standard", "st", "of", "all", "the", "reporting", "grand", "overall", "n"}
_FILLER |= {"analyses", "samples", "values", "value", "relative", "rel", "abs", "wt", "lower"}
_FILLER |= {"percent", "pct", "from", "to", "vs", "ppm"}
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + string.digits, " "))
_BETWEEN_TEXTS = "\x1f"
_COUNT = re.compile(r"\(? ?n ?= ?\d+ ?\)?|\(\d+\)|of \d+|(?<![a-z\d])[123](?= ?[sσ])")
_LONGEST_SUMMARY = 12
_LONGEST_LABEL = 60
_NO_ANALYSIS = 35
"""wt%. Even a carbonate's oxides total more."""


@dataclass(frozen=True)
class _Claim:
    """What a row's text says that it is."""

    statistic: str
    is_whole_name: bool
    """Whether the row has no name but that of the statistic."""
    needs_neighbour: bool = False
    """N, S and Se name statistics only beside another statistic."""
    may_be_name: bool = False
    """STD also names a reference material, so its numbers must decide."""


def find_summary_rows(fields: list[Field], candidates: Mask) -> list[int]:
    """Return the indexes of the rows among `candidates` that hold statistics."""
    analytes = analytes_of(fields)
    numeric = analytes or [field for field in fields if field.column.is_numeric]
    rows = np.flatnonzero(candidates)
    claims = _claims(fields, candidates) if numeric else {}
    found = _no_analyses(fields, rows)
    if not claims:
        return list(rows[sorted(found)].tolist())
    numbers = np.column_stack([field.values.numbers[rows] for field in numeric])
    # "Literature" or "ref. 3" beside a sample's name says where it came from, and no more.
    claims = {
        place: claim
        for place, claim in claims.items()
        if claim.statistic not in _OF_STANDARDS
        or claim.is_whole_name
        or _are_ratios(numbers[place])
    }
    # Where most rows are means, the means are the samples.
    means = sum(claim.statistic == "mean" for claim in claims.values())
    has_single_analyses = len(rows) - sum(not c.may_be_name for c in claims.values()) >= 2 * means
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


def _are_ratios(row: Floats) -> bool:
    given = row[~np.isnan(row)]
    near = (((given > 0.8 * whole) & (given < 1.25 * whole)).mean() for whole in (1, 100))
    return len(given) > 2 and max(near) >= 0.8


def _no_analyses(fields: list[Field], rows: NDArray[np.intp]) -> set[int]:
    """Find the rows of errors, recoveries and side calculations, which no label gives away.

    Their oxides are all about 100; or they are small copies of an analysis, and stand without a
    name or after the last analysis and a gap. A spreadsheet turns an error of "(0.12)" into -0.12.
    """
    analytes = analytes_of(fields)
    oxides = percent_oxides(analytes)
    named = [field.filled[rows] for field in fields if not field.column.is_numeric]
    if len(analytes) < 3 or len(rows) < 2:
        return set()
    sums = row_sums(oxides)[rows] if oxides else np.zeros(len(rows))
    is_whole = (sums > 85) & (sums < 110)
    none = np.zeros(len(rows), int)
    given = sum((field.values.is_value[rows] for field in oxides), none)
    near = sum(abs(field.values.numbers[rows] - 100) < 20 for field in oxides)
    is_recovery = (near >= np.maximum(3, 0.7 * given)) & is_whole.any()
    found = set(np.flatnonzero(is_recovery).tolist())
    last = np.flatnonzero(is_whole)[-1] if is_whole.any() else len(rows)
    after = slice(last + 1, None)
    is_apart = last + 1 < len(rows) and rows[last + 1] > rows[last] + 1
    if is_apart and (sums[after] < _NO_ANALYSIS).all() and (given[after] == len(oxides)).all():
        found.update(range(last + 1, len(rows)))
    is_named = np.any([np.zeros(len(rows), bool), *named], axis=0)
    places = np.flatnonzero(is_named[:-1] & ~is_named[1:]) + 1
    pairs = rows[np.column_stack([places - 1, places])]
    numbers = np.abs(np.stack([field.values.numbers[pairs] for field in analytes], axis=-1))
    # A row that holds only the minor oxides of another sample has no number under the main one.
    return found | {
        int(place)
        for place, pair in zip(places, numbers, strict=True)
        if _has_small_copy(pair, 1) and pair[1, np.nanargmax(pair[0])] > 0
    }


def named_as_statistics(names: list[str]) -> Mask:
    """Mark the few samples, if any, whose names speak of a statistic or of no weights."""
    marked = np.zeros(len(names), dtype=bool)
    for place in _mentions(names):
        claim = _claim_of(re.sub(r"[^\W\d_]+[-_]?\d+", "", names[place]))  # SD-1 is of a series.
        marked[place] = bool(claim and not (claim.may_be_name or claim.needs_neighbour))
    marked |= [bool(NOT_BY_WEIGHT.search(name)) for name in names]
    return marked & (marked.mean() < 0.9)


def _claims(fields: list[Field], candidates: Mask) -> dict[int, _Claim]:
    """Return the claim of each row that mentions a statistic, by its place among `candidates`."""
    ids = next((field for field in fields if field.column.role is Role.ID), fields[0])
    is_unnamed = ~ids.filled[candidates]
    claims: dict[int, _Claim] = {}
    for field in fields:
        if field.cells.dtype != object:
            continue
        cells = field.cells[candidates]
        if field.column.is_numeric and field is not fields[0]:
            # A row with no name may have its label in any column.
            is_label = is_unnamed & field.values.are(Kind.WORDS)[candidates]
            cells = np.where(is_label, cells, "") if is_label.any() else cells[:0]
        texts = column_text(cells).tolist()
        for place in _mentions(texts):
            if claim := _claim_of(texts[place]):
                is_whole = claim.is_whole_name and bool(field is ids or is_unnamed[place])
                if is_whole or place not in claims:
                    claims[place] = replace(claim, is_whole_name=is_whole)
    sure = {place for place, claim in claims.items() if not claim.needs_neighbour}
    return {place: c for place, c in claims.items() if sure & {place - 1, place, place + 1}}


def _mentions(texts: list[str]) -> list[int]:
    """Return the places of the texts that may name a statistic; quick on a million names."""
    joined = _BETWEEN_TEXTS.join(texts).casefold().translate(_TO_SPACES).replace("±", " ± ")
    if _STATISTICS.keys().isdisjoint(joined.split()):
        return []
    lines = zip(range(len(texts)), joined.split(_BETWEEN_TEXTS), strict=False)
    places = [
        place
        for place, line in lines
        if len(line) <= _LONGEST_LABEL
        and (line.strip() in _SHORT_NAMES or _SURE_WORDS.intersection(line.split()))
    ]
    # A word in hundreds of names, and in nearly all, is how the samples are named.
    return places if len(places) < max(200, 0.9 * len(texts)) else []


def _claim_of(text: str) -> _Claim | None:
    if text.startswith("±"):
        return _Claim("spread", True)
    label = _COUNT.sub("", text.casefold().replace("s.d", "sd"))
    parts = label.translate(_TO_SPACES).split()
    has_digits = any(map(str.isdigit, label))
    named = [part for part in parts if part in _SURE_WORDS]
    if not named:
        is_alone = len(parts) == 1 and parts[0] in _AMBIGUOUS_WORDS and not has_digits
        return _Claim(_STATISTICS[parts[0]], True, needs_neighbour=True) if is_alone else None
    is_plain = all(part in _STATISTICS or part in _FILLER for part in parts)
    is_whole = is_plain and not has_digits and parts != ["std"]
    return _Claim(_STATISTICS[named[0]], is_whole, may_be_name=named == ["std"] and not is_whole)


def _is_computed(claim: _Claim, row: Floats, group: Floats) -> bool:
    """Whether the row is that statistic of `group`, or of however many of its last rows."""
    compared = ~np.isnan(row) & ~np.isnan(group).all(axis=0)
    is_wide = compared.sum() >= 3
    if len(group) < 2 or not (is_wide or (claim.is_whole_name and compared.any())):
        return False
    row = row[compared]
    tolerance = 0 if claim.statistic in ("min", "max", "count") else _rounding(row)
    # In a column or two, some number of last rows would match by chance.
    tried = slice(1 if is_wide else -1, None)
    return any(
        (np.abs(expected[tried] - row) <= tolerance).mean(axis=1).max() >= 0.8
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
    row, above = numbers[place], numbers[max(place - 1, 0)]
    if claim.statistic in _OF_STANDARDS:
        return claim.statistic == "comparison" or not claim.is_whole_name
    if claim.statistic == "limit" and not claim.is_whole_name:
        return any(_has_small_copy(numbers[[place - up, place]], 1) for up in (1, 2) if up <= place)
    if claim.statistic == "spread":
        is_small = np.nansum(row) < 0.3 * np.nansum(above)
        if claim.is_whole_name:  # One uncertain trace element can outweigh all the rest.
            return bool(is_small or (row < above / 2).sum() > 2 * (row >= above / 2).sum())
        return bool(is_small and _has_small_copy(numbers, place))
    if not claim.is_whole_name:
        return False
    if claim.statistic in ("mean", "median"):
        return has_single_analyses
    if claim.statistic == "count":
        return len(np.unique(numbers[place][~np.isnan(numbers[place])])) <= 1
    if claim.statistic == "sum":
        return place == len(numbers) - 1
    return claim.statistic == "limit" or bool(np.isnan(numbers[place]).all())


def _has_small_copy(numbers: Floats, place: int) -> bool:
    """Whether a row is under a tenth of the analysis above it, and smaller in every column."""
    row, above = numbers[place], numbers[place - 1]
    compared = (row >= 0) & (above > 0)
    is_smaller = compared.sum() >= 3 and (row[compared] <= above[compared]).mean() >= 0.8
    return bool(is_smaller and row[compared].sum() < 0.1 * above[compared].sum())
