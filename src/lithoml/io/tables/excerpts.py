"""Recognise a sheet that only repeats rows of another."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from lithoml.io.tables.table import Table
from lithoml.io.tables.words.meanings import Role

SheetContent = dict[object, Sequence[object]]


def without_excerpts(tables: list[Table]) -> list[Table]:
    """Drop each table that another repeats in full; of two alike, the first stays."""
    content = cache(_content)

    def is_excerpt(part: Table, whole: Table) -> bool:
        # A copy made for another program may have gained phase tags.
        by_phase = set(part.phases) <= set(whole.phases)
        return _is_contained(content(part, by_phase), content(whole, by_phase))

    kept: list[Table] = []
    for table in tables:
        if not any(is_excerpt(table, earlier) for earlier in kept):
            kept = [table if is_excerpt(earlier, table) else earlier for earlier in kept] + [table]
    return list(dict.fromkeys(kept))


def _content(table: Table, by_phase: bool) -> SheetContent:
    """A table's analytes, or else all its columns, under keys that two sheets can share."""
    analytes = [column for column in table.columns if column.role is Role.ANALYTE]
    if not analytes:
        return {column.name: table.text(column.name) for column in table.columns}
    seen: Counter[object] = Counter()
    content: SheetContent = {}
    for column in analytes:
        key = (column.analyte or "").replace("FeOt", "FeO"), column.phase if by_phase else None
        seen[key] += 1
        content[key, seen[key]] = np.nan_to_num(table.numbers(column.name).values).round(4).tolist()
    return content


def _is_contained(part: SheetContent, whole: SheetContent) -> bool:
    shared = [key for key in part if key in whole]
    if len(shared) < 0.8 * len(part):
        return False
    rows = set(zip(*(whole[key] for key in shared), strict=True))
    return rows.issuperset(zip(*(part[key] for key in shared), strict=True))
