"""Tell samples from blank rows, headings, footnotes and statistics."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import Cells, cell_text, column_text
from lithoml.io.tables.rows.summary_rows import find_summary_rows
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.column_values import Mask, spread_sample
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import names_other_quantity
from lithoml.io.tables.words.vocabulary import looks_like_formula

HEADING, NOTE, STATISTIC = "headings", "notes", "statistics"
RESTATED = "the same samples in other terms"

_STARTS_A_NOTE = re.compile(
    r"(?:foot)?notes?\b|references?\b|abbreviations?\b|sources?:|legend\b|key:|end of\b|```"
    r"|[*†‡#§]+(?: |[a-z]{3})|[^:=]{1,30}(?:: |：| = )|[-=_]{3,}",
    re.IGNORECASE,
)
_DESCRIBED = 3


def find_other_rows(fields: list[Field], title: str) -> tuple[Mask, dict[int, str]]:
    """Return which rows are blank, and why each other row that is no sample is left out.

    `title` is the line above the header.
    """
    rows = _RowEvidence(fields)
    others = {}
    in_footer = False
    for index in np.flatnonzero(rows.doubtful).tolist():
        if not rows.is_sample(index, in_footer):
            is_note = rows.is_note(index)
            below_table = index > rows.last_full
            others[index] = NOTE if below_table or is_note else HEADING
            in_footer |= below_table and is_note and bool(rows.numeric)
    candidates = ~rows.blank
    candidates[list(others)] = False
    restated = _restated(rows, candidates, sorted(others), title)
    candidates[restated] = False
    others.update(dict.fromkeys(restated, RESTATED))
    others.update(dict.fromkeys(find_summary_rows(fields, candidates), STATISTIC))
    return rows.blank, others


def _restated(rows: "_RowEvidence", candidates: Mask, headings: list[int], title: str) -> list[int]:
    """Find the rows under a heading such as "1 sigma" or "Cations" that name samples again."""
    if not headings or not rows.analytes:
        return []
    names = column_text(rows.id.cells)
    samples: set[str] = set()
    doubted: list[NDArray[np.intp]] = []
    is_other = names_other_quantity(title)
    for start, stop in pairwise([-1, *headings, rows.length]):
        if start >= 0:
            line = " ".join(cell_text(field.cells[start]) for field in rows.fields)
            is_other = is_other or names_other_quantity(line)
        if len(section := start + 1 + np.flatnonzero(candidates[start + 1 : stop])):
            if is_other:
                doubted.append(section)
            else:
                samples.update(names[section])
            is_other = False
    # With no heading that says otherwise, the first table is the one of concentrations.
    if doubted and not samples:
        samples.update(names[doubted.pop(0)])
    return [int(i) for section in doubted if names[section[0]] in samples for i in section]


class _RowEvidence:
    """How much each row holds, and what the rows that are surely samples look like."""

    def __init__(self, fields: list[Field]) -> None:
        self.fields = fields
        self.length = len(fields[0].cells)
        self.numeric = [field for field in fields if field.column.is_numeric]
        self.analytes = analytes_of(fields)
        self.id = next((field for field in fields if field.column.role is Role.ID), fields[0])
        self.filled = self._count(field.filled for field in fields)
        self.blank = self.filled == 0
        self.values = self._count(field.values.is_value for field in self.numeric)
        self.measured = self._count(field.values.is_value for field in self.analytes) > 0
        valued = self.values[self.values > 0]
        self.is_full = self.values >= (np.median(valued) / 2 if len(valued) else 1)
        self.last_full = int(np.flatnonzero(self.is_full).max(initial=-1))

    def _count(self, masks: Iterable[np.ndarray]) -> NDArray[np.int16]:
        return sum(masks, np.zeros(self.length, dtype=np.int16))

    @property
    def doubtful(self) -> Mask:
        """Rows with no analysis, or with few values below the last full row."""
        if not self.numeric:
            return self.filled == 1
        is_unmeasured = ~self.measured if self.measured.any() else self.values == 0
        return ~self.blank & (is_unmeasured | (np.arange(self.length) > self.last_full))

    def is_sample(self, index: int, in_footer: bool) -> bool:
        """A row with no analysis must be named or described as the others are, or say "n.a."."""
        name = cell_text(self.id.cells[index])
        kinds = {field.values.kinds[index] for field in self.numeric}
        if self.measured[index]:
            return not in_footer or (len(name.split()) <= 2 and Kind.WORDS not in kinds)
        if in_footer or self.is_note(index):
            return False
        if not self.measured.any() or Kind.MISSING in kinds:
            return bool(name or self.values[index] or self.filled[index] > 1)
        is_code = bool(re.search(r"\d", name)) and not (" " in name or name.isdigit())
        has_label = not name and Kind.WORDS in kinds
        return (
            is_code
            or _shape(name) in self._name_shapes
            or (self._likeness[index] >= 2 and not has_label)
        )

    def is_note(self, index: int) -> bool:
        """Whether a row's first text starts as a note does, or a text is far longer than usual."""
        cells = [(f, cell_text(f.cells[index])) for f in self.fields if f.filled[index]]
        field, first = cells[0]
        if looks_like_formula(first) or self._likeness[index] >= _DESCRIBED:
            return False
        is_name = field is self.id and _shape(first) in self._name_shapes
        if not is_name and _STARTS_A_NOTE.match(first):
            return True
        is_prose = any(len(text.split()) > self._most_words[each] + 2 for each, text in cells)
        return is_prose and bool(self.numeric) and (not is_name or index > self.last_full)

    @cached_property
    def _likeness(self) -> NDArray[np.int16]:
        """Score the columns that samples fill besides their analysis: 2 a number, and 1 a text."""
        score = np.zeros(self.length, dtype=np.int16)
        for field in self.fields if self.is_full.any() else ():
            if field.column.role in (Role.TEXT, Role.NUMBER, Role.COORDINATE):
                given = field.values.is_value if field.column.is_numeric else field.filled
                if given[self.is_full].mean() > 0.75:
                    score += given * np.int16(1 + field.column.is_numeric)
        return score

    @cached_property
    def _most_words(self) -> dict[Field, int]:
        return {f: max((len(x.split()) for x in self._sure(f)), default=1) for f in self.fields}

    @cached_property
    def _name_shapes(self) -> set[str]:
        """The patterns of the samples' names. Where most have digits, a bare word is a heading."""
        shapes = list(map(_shape, self._sure(self.id)))
        numbered = [shape for shape in shapes if "9" in shape]
        return set(numbered if 2 * len(numbered) > len(shapes) else shapes)

    def _sure(self, field: Field) -> Cells:
        return column_text(spread_sample(field.cells[self.is_full]))


def _shape(text: str) -> str:
    """Reduce a name to its pattern: "KL-12b" and "AGR-7c" are both "A-9a"."""
    return re.sub(r"\d+", "9", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", text)))
