"""Cut the cells under the header out of a grid, joining tables that are stacked in one sheet."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lithoml.errors import InputError
from lithoml.io.tables.files.grid import (
    HEAD_ROWS,
    Cells,
    Grid,
    TextRows,
    cell_text,
    is_filled,
)
from lithoml.io.tables.files.limits import check_shape
from lithoml.io.tables.layout.header_row import count_analytes
from lithoml.io.tables.layout.labels import MOST_HEADER_ROWS, Label, read_labels
from lithoml.io.tables.words.decimal_marks import may_hide_separators
from lithoml.io.tables.words.headers import names_analyte, read_header
from lithoml.io.tables.words.identifiers import id_rank, may_be_labels, names_codes

_LETTERS = re.compile(r"[a-df-zA-DF-Z]")
_DIGITS_OF_A_NAME = re.compile(r"\n(?:0\d+|\d{16,}|\d+E\d+)\n")


class NoTableError(InputError):
    """A sheet or file with nothing that could be a sample."""


@dataclass(frozen=True)
class Body:
    labels: list[Label]
    columns: list[Cells]
    rows: NDArray[np.intp]
    """The index in the grid of each row."""
    further_headers: tuple[int, ...] = ()


def read_body(grid: Grid, header: int | None, as_text: Collection[str], literal: bool) -> Body:
    """Return what stands under the row index `header`; None means that there is no header.

    The columns named in `as_text` keep their digits as written, whatever they look like.
    If `literal`, every row under the header stays, and stays where it is.
    """
    start = 0 if header is None else header + 1
    head = grid.head if start < HEAD_ROWS / 2 else grid.top(start + HEAD_ROWS)
    if start > len(head):
        raise InputError(
            f"`header_row=` is past the end of the table ({len(head)} rows).", option="header_row"
        )
    labels = [Label()] * len(head[0])
    if header is not None:
        labels, depth = read_labels(head[:header], head[header], head[start:])
        start += 0 if literal else depth
    asked = {name.casefold() for name in as_text}
    named = {place for place, label in enumerate(labels) if label.text.casefold() in asked}
    columns = grid.columns(start, named | _text_columns(labels, head[start:]))
    if not columns or not len(columns[0]):
        raise NoTableError("The table has a header but no rows of data.")
    labels += [Label()] * (len(columns) - len(labels))
    columns += [np.full(len(columns[0]), np.nan)] * (len(labels) - len(columns))
    body = Body(labels, columns, np.arange(start, start + len(columns[0])))
    restarts = [] if literal else _further_headers(body)
    return _joined(_split(body, restarts)) if restarts else body


def _text_columns(labels: list[Label], rows: TextRows) -> set[int]:
    """Choose the columns that must not pass through a parser of plain numbers."""
    distinct = [set(cells) for cells in zip(*rows, strict=True)]
    if may_hide_separators(distinct):
        return set(range(len(labels)))
    return {
        place
        for place, (label, cells) in enumerate(zip(labels, distinct, strict=False))
        if not names_analyte(label.text)
        and (
            may_be_labels(label.text, cells)
            or names_codes(label.text)
            or _holds_text("\n".join(["", *cells, ""]))
        )
    }


def _holds_text(lines: str) -> bool:
    return bool(_LETTERS.search(lines) or _DIGITS_OF_A_NAME.search(lines))


def _text_rows(body: Body, start: int, stop: int) -> TextRows:
    parts = [column[max(start, 0) : stop].tolist() for column in body.columns]
    return [list(map(cell_text, row)) for row in zip(*parts, strict=True)]


def _further_headers(body: Body) -> list[int]:
    """Find the rows that repeat the header, or that name analytes where numbers should be."""
    names = [label.text for label in body.labels]
    repeats, analytes = np.zeros((2, len(body.rows)), dtype=int)
    for name, cells in zip(names, body.columns, strict=True):
        if name and cells.dtype == object:
            repeats += cells == name
            if names_analyte(name):
                analytes += _names_analytes(cells)
    found = set(np.flatnonzero(repeats > 0.75 * sum(map(bool, names))).tolist())
    if count_analytes(names) >= 2:
        for index in np.flatnonzero(analytes >= 2).tolist():
            if count_analytes(_text_rows(body, index, index + 1)[0]) >= 2:
                found.add(index)
    return sorted(found)


def _names_analytes(cells: Cells) -> NDArray[np.bool_]:
    codes, distinct = pd.factorize(cells)
    named = [isinstance(c, str) and bool(_LETTERS.search(c)) and names_analyte(c) for c in distinct]
    return np.array(named, dtype=bool)[codes]


def _split(body: Body, restarts: list[int]) -> list[Body]:
    def part(labels: list[Label], start: int, stop: int, header: tuple[int, ...]) -> Body:
        return Body(labels, [c[start:stop] for c in body.columns], body.rows[start:stop], header)

    parts = [part(body.labels, 0, restarts[0], ())]
    for index, stop in zip(restarts, [*restarts[1:], len(body.rows)], strict=True):
        names, *below = _text_rows(body, index, min(stop, index + 4 * MOST_HEADER_ROWS))
        labels, depth = read_labels([], names, below)
        labels = [_continued(new, old) for new, old in zip(labels, body.labels, strict=True)]
        parts.append(part(labels, index + 1 + depth, stop, (int(body.rows[index]),)))
    return parts


def _continued(new: Label, first: Label) -> Label:
    """A repeated header often leaves out the headings, the units and the names of text columns."""
    if new.text.casefold() == first.text.casefold():
        return replace(first, below=new.below if new.unit else first.below)
    return first if not new.text and not names_analyte(first.text) else new


def _joined(parts: list[Body]) -> Body:
    """Stack the parts, matching their columns by meaning rather than by position."""
    rows = np.concatenate([part.rows for part in parts])
    labels: dict[object, Label] = {}
    columns: dict[object, Cells] = {}
    start = 0
    for part in parts:
        seen: Counter[object] = Counter()
        for label, cells in zip(part.labels, part.columns, strict=True):
            meaning = _meaning(label)
            seen[meaning] += 1
            key = meaning, seen[meaning]
            if key not in columns:
                check_shape(len(rows), len(columns) + 1)
                labels[key], columns[key] = label, np.full(len(rows), "", dtype=object)
            filled = is_filled(cells) | (cells.dtype == object)
            columns[key][start : start + len(cells)][filled] = cells[filled]
        start += len(part.rows)
    headers = tuple(row for part in parts for row in part.further_headers)
    return Body(list(labels.values()), list(columns.values()), rows, headers)


def _meaning(label: Label) -> object:
    header = read_header(label.text)
    if names_analyte(label.text):
        return header.analyte, header.phase, header.unit or label.unit
    return "sample" if id_rank(label.text) == 0 else label.text.casefold()
