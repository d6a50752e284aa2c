"""Tell samples from blank rows, headings, footnotes and statistics."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.files.grid import cell_text, column_text
from lithoml.io.tables.rows.summary_rows import find_summary_rows
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.column_values import Mask, spread_sample
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import names_other_quantity
from lithoml.io.tables.words.vocabulary import looks_like_formula

HEADING, NOTE, STATISTIC = "headings", "notes", "statistics"
RESTATED = "the same samples in other terms"
ROW_EVIDENCE = {
    HEADING: "no analysis, and no name like the samples'",
    NOTE: "prose, or the end of the table",
    STATISTIC: "the label and the numbers",
    RESTATED: "the heading names another quantity",
}

_STARTS_A_NOTE = re.compile(
    r"(?:foot)?notes?\b|references?\b|abbreviations?\b|sources?:|legend\b|key:|end of\b|```"
    r"|[*†‡#§]+(?: |[a-z]{3})|[^:=]{1,30}(?:: |：| = )|[-=_]{3,}",
    re.IGNORECASE,
)
_WORDS_IN_PROSE = 4


def find_other_rows(fields: list[Field], title: str) -> tuple[Mask, dict[int, str]]:
    """Return which rows are blank, and why each other row that is no sample is left out.

    `title` is the line above the header.
    """
    rows = _Rows(fields)
    others = {}
    in_footer = False
    for index in np.flatnonzero(rows.doubtful).tolist():
        reason = (
            NOTE if in_footer and not rows.is_sparse_sample(index) else rows.reason_to_skip(index)
        )
        if reason:
            below_table = index > rows.last_full
            others[index] = NOTE if below_table else reason
            in_footer = below_table and reason == NOTE and bool(rows.numeric)
    candidates = ~rows.blank
    candidates[list(others)] = False
    restated = _restated(rows, candidates, sorted(others), title)
    candidates[restated] = False
    others.update(dict.fromkeys(restated, RESTATED))
    others.update(dict.fromkeys(find_summary_rows(fields, candidates), STATISTIC))
    return rows.blank, others


def _restated(rows: "_Rows", candidates: Mask, headings: list[int], title: str) -> list[int]:
    """Find the rows under a heading such as "1 sigma" or "Cations" that name samples again."""
    if not headings or not rows.analytes:
        return []
    names = column_text((rows.id or rows.fields[0]).cells)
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


class _Rows:
    """How much each row holds, and what the names of sure samples look like."""

    def __init__(self, fields: list[Field]) -> None:
        self.fields = fields
        self._words: dict[Field, int] = {}
        self.length = len(fields[0].cells)
        self.numeric = [field for field in fields if field.column.is_numeric]
        self.analytes = analytes_of(fields)
        self.id = next((field for field in fields if field.column.role is Role.ID), None)
        self.filled = self._count(field.filled for field in fields)
        self.blank = self.filled == 0
        self.values = self._count(field.values.is_value for field in self.numeric)
        self.measured = self._count(field.values.is_value for field in self.analytes) > 0
        valued = self.values[self.values > 0]
        self.is_full = self.values >= (np.median(valued) / 2 if len(valued) else 1)
        full = np.flatnonzero(self.is_full)
        self.last_full = int(full[-1]) if len(full) else -1

    def _count(self, masks: Iterable[Mask]) -> NDArray[np.int16]:
        counts = np.zeros(self.length, dtype=np.int16)
        for mask in masks:
            counts += mask
        return counts

    @property
    def doubtful(self) -> Mask:
        """Rows with no analysis, or with one cell, or with few values below the last full row."""
        if not self.numeric:
            return self.filled == 1
        lone = (self.filled == 1) & (len(self.numeric) > 2)
        below_table = np.arange(self.length) > self.last_full
        unmeasured = ~self.measured & (self._likeness < 3) if self.measured.any() else False
        return ~self.blank & ((self.values == 0) | unmeasured | lone | below_table)

    @cached_property
    def _likeness(self) -> NDArray[np.int16]:
        """Score the columns that samples fill besides their analysis: 2 a number, and 1 a text."""
        score = np.zeros(self.length, dtype=np.int16)
        for field in self.fields if not self.measured.all() else ():
            if field.column.role in (Role.TEXT, Role.NUMBER, Role.COORDINATE):
                given = field.values.is_value if field.column.is_numeric else field.filled
                if given[self.measured].mean() > 0.75:
                    score += given * np.int16(1 + field.column.is_numeric)
        return score

    def reason_to_skip(self, index: int) -> str | None:
        cells = [(f, cell_text(f.cells[index])) for f in self.fields if f.filled[index]]
        field, first = cells[0]
        if self.measured[index] and field is not self.fields[0]:
            return None
        if self._is_note(field, first) and not self._is_described(cells):
            return None if self.measured[index] else NOTE
        if len(cells) == 1:
            return None if self._is_lone_sample(field, first) else HEADING
        if self.measured.any() and not self.measured[index]:
            return self._reason_without_analysis(index, cells)
        if len(cells) == 2 and not any(f.column.is_numeric for f, _ in cells) and field is self.id:
            is_name = re.search(r"\d", first) or self._is_lone_sample(field, first)
            return None if is_name else HEADING
        is_named = any(not f.column.is_numeric for f, _ in cells)
        return None if is_named or self.values[index] or self._is_unmeasured(index) else HEADING

    def _reason_without_analysis(self, index: int, cells: list[tuple[Field, str]]) -> str | None:
        """A row with no analysis must plainly be a sample: named or described as the others are."""
        if self._is_described(cells) or self._is_unmeasured(index):
            return None
        name = next((text for field, text in cells if field is self.id), "")
        is_prose = any(self._is_prose(*cell) for cell in cells)
        if self.id and name:
            is_sample = self._is_lone_sample(self.id, name) or self._likeness[index] >= 2
            return None if is_sample and not (is_prose and index > self.last_full) else HEADING
        has_label = any(field.values.kinds[index] == Kind.WORDS for field in self.numeric)
        return None if self._likeness[index] >= 2 and not (has_label or is_prose) else HEADING

    def _is_prose(self, field: Field, text: str) -> bool:
        return len(text.split()) > self._most_words(field) + 3

    def _most_words(self, field: Field) -> int:
        if field not in self._words:
            sure = column_text(spread_sample(field.cells[self.is_full]))
            self._words[field] = max((len(text.split()) for text in sure), default=0)
        return self._words[field]

    def is_sparse_sample(self, index: int) -> bool:
        """Whether a row among the footnotes is a short name with measurements, and no more."""
        name = cell_text(self.id.cells[index]) if self.id else ""
        has_words = any(field.values.kinds[index] == Kind.WORDS for field in self.numeric)
        return bool(self.measured[index]) and len(name.split()) <= 2 and not has_words

    def _is_unmeasured(self, index: int) -> bool:
        """Whether the row says "n.a." or the like, as a sample's row would."""
        return any(field.values.kinds[index] == Kind.MISSING for field in self.numeric)

    def _is_note(self, field: Field, text: str) -> bool:
        if not self.numeric:
            return bool(_STARTS_A_NOTE.match(text)) and not looks_like_formula(text)
        if field is self.id and re.search(r"\d", text) and _shape(text) in self._id_shapes:
            return False
        longest_name = self._most_words(field) if field is self.id else 0
        is_prose = len(text.split()) >= max(_WORDS_IN_PROSE, longest_name + 2)
        return bool(is_prose or _STARTS_A_NOTE.match(text)) and not looks_like_formula(text)

    def _is_described(self, cells: list[tuple[Field, str]]) -> bool:
        """Whether the text columns are filled in as they are for samples."""
        texts = {field: text for field, text in cells if not field.column.is_numeric}
        is_named = not self.id or (self.id in texts and not self._is_prose(self.id, texts[self.id]))
        return len(texts) >= 3 and is_named

    def _is_lone_sample(self, field: Field, text: str) -> bool:
        """Whether the only cell of a row is the name of a sample that has no values."""
        if not self.analytes:
            return True
        if field is not self.id:
            return False
        if re.search(r"\d", text):
            return _shape(text) in self._id_shapes or not (" " in text or text.isdigit())
        return _shape(text) in self._id_shapes and not self._ids_have_digits

    @cached_property
    def _sure_ids(self) -> list[str]:
        sure = spread_sample(self.id.cells[self.is_full]) if self.id else ()
        return list(map(cell_text, sure))

    @cached_property
    def _id_shapes(self) -> set[str]:
        return set(map(_shape, self._sure_ids))

    @cached_property
    def _ids_have_digits(self) -> bool:
        return 2 * sum(bool(re.search(r"\d", text)) for text in self._sure_ids) > len(
            self._sure_ids
        )


def _shape(text: str) -> str:
    """Reduce a name to its pattern: "KL-12b" and "AGR-7c" are both "A-9a"."""
    return re.sub(r"\d+", "9", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", text)))
