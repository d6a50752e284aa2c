"""Find the column that names the samples."""

import re
from collections.abc import Collection, Mapping

from lithoml.io.tables.files.grid import Cells, is_filled
from lithoml.io.tables.words.column_values import share_of_values
from lithoml.io.tables.words.vocabulary import PHASES, fold, split_words

_SAMPLE = r"(?>samples?|samp|smpl|specimen|muestra|amostra|probe|[ée]chantillon|campione)"
_TAG = r"(?:id|ids|name|no|nr|num|number|code|label|#)"
_RANKED_NAMES = [
    re.compile(pattern)
    for pattern in (
        rf"{_SAMPLE}{_TAG}?|{_TAG}{_SAMPLE}|样品号?|试样",
        rf"id|ident|identifier|(?:field|lab|material){_TAG}",
        rf"{_SAMPLE}(?!type|weight|wt|mass|size|date|depth|prep|loc|count|rate)\w+",
        r"name|comments?",
        rf"(?:analysis|reading|experiment|exp|run|spot|point){_TAG}",
        rf"(?:grain|test|data){_TAG}",
        r"analysis|reading|spot|point|dataset/?point|label|index|no|nr|#",
    )
]
_LAST_SURE_RANK = 2
_CELLS_COMPARED = 2000
_CODE_NAMES = re.compile(r"(?:(?:\b|_)(?i:id)|[a-z]ID|^(?i:site|hole|station)ID)$")
_LABEL_NAMES = re.compile(
    r"(?:crystal|xtal|xl|grain|shard|clast|inclusion|zone|site|station|locality|stop|hole|core|"
    rf"section|unit|layer|bed|horizon|flow|run|experiment|session|batch|group|class|mount|traverse|"
    rf"profile|transect|line|code|plot|well){_TAG}?"
)
_COUNTER = re.compile(r"(?:\d+(?:\.[1-9]\d?|[Ee]\d+)?)?")
_FORMULA_NAMES = re.compile(r"formula|compound|composition|material|matter|chemistry", re.I)


def _key(header: str) -> str:
    parts = split_words(fold(header).casefold().replace("#", " no "))
    return "".join(part for part in parts if part not in PHASES)


def id_rank(header: str) -> int | None:
    """Return how surely a header names the samples, from 0 (surest), or None."""
    key = _key(header)
    return next((rank for rank, names in enumerate(_RANKED_NAMES) if names.fullmatch(key)), None)


def names_codes(header: str) -> bool:
    """Whether a header such as "UNIQUE_ID" stands over names, even if they are all digits."""
    return bool(_CODE_NAMES.search(header))


def may_be_labels(header: str, texts: Collection[str]) -> bool:
    """Whether digits may be labels such as 1.10 or 1E5, by their header or by their form."""
    if id_rank(header) is not None or _LABEL_NAMES.fullmatch(_key(header)):
        return True
    # Measurements have zeros after the point (1.05), or the same number of decimals throughout.
    return all(map(_COUNTER.fullmatch, texts)) and (
        any(re.fullmatch(r"\d+\.\d|\d+[Ee]\d+", text) for text in texts)
    )


def names_formulas(header: str) -> bool:
    return len(header) < 40 and bool(_FORMULA_NAMES.search(header))


def is_familiar_name(header: str) -> bool:
    """Whether a cell is a usual name for a column of samples or formulas."""
    return id_rank(header) is not None or names_formulas(header)


def find_id_column(columns: Mapping[str, Cells]) -> str | None:
    """Choose among `columns` by header, else take the first one of mostly distinct texts."""
    ranked = []
    for place, (name, cells) in enumerate(columns.items()):
        rank = id_rank(name)
        if rank is None or not (filled := is_filled(cells).mean()):
            continue
        if rank <= _LAST_SURE_RANK or (filled >= 0.5 and _is_varied(name, cells)):
            # An "ID" that is the same in every row names nothing.
            is_constant = len(cells) > 1 and bool((cells == cells[0]).all())
            ranked.append((is_constant and rank > 0, filled < 0.5, rank, is_constant, place, name))
    if ranked and not min(ranked)[0]:
        return min(ranked)[-1]
    for name, cells in columns.items():
        is_text = cells.dtype == object and share_of_values(cells) < 0.5
        needed = 0.4 if names_formulas(name) or re.search(f".{_TAG}$", _key(name)) else 0.75
        if is_text and is_filled(cells).mean() >= 0.5 and _distinct_share(cells) > needed:
            return name
    return min(ranked)[-1] if ranked else None


def _is_varied(name: str, cells: Cells) -> bool:
    """A "Label" that repeats is a class; a probe's "Comment" repeats for each spot of a grain."""
    may_repeat = re.search("^comment|id$|name$", _key(name)) and share_of_values(cells) < 0.5
    return _distinct_share(cells) >= (0.03 if may_repeat else 0.75)


def _distinct_share(cells: Cells) -> float:
    first = cells[is_filled(cells)][:_CELLS_COMPARED]
    return len(set(first.tolist())) / max(len(first), 1)
