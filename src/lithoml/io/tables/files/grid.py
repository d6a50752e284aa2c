"""A rectangle of cells, before anything is known about what they mean."""

import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime, time
from functools import cached_property
from itertools import zip_longest
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lithoml.io.tables.files.limits import check_shape
from lithoml.io.tables.guesses import Guess

Cell = str | float
Cells = NDArray[Any]
"""One column: floats with NaN for blanks, or objects (tidy text, "" for blanks, and floats)."""
TextRows = list[list[str]]

HEAD_ROWS = 200
_INVISIBLE = str.maketrans("\xa0\u202f\u2009\u2007", "    ", "\0\ufeff\u200b\xad")


def tidy(text: str) -> str:
    """Remove differences that cannot be seen: padding, special spaces, split accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.strip()


def to_cell(value: object) -> Cell:
    """Return what a spreadsheet or DataFrame holds as tidy text or a float."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float):
        return value if value == value else ""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 2**53:
        return to_cell(float(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def cell_text(cell: Cell) -> str:
    """Return a cell as a spreadsheet shows it: 12 rather than 12.0."""
    if isinstance(cell, str):
        return cell
    return f"{cell:.15g}" if cell == cell else ""


def column_text(cells: Cells) -> Cells:
    """Return a column with every cell as text."""
    if pd.api.types.infer_dtype(cells) == "string":
        return cells
    return np.array([cell_text(cell) for cell in cells.tolist()], dtype=object)


def is_filled(cells: Cells) -> NDArray[np.bool_]:
    return cells != "" if cells.dtype == object else ~np.isnan(cells)


def series_cells(series: pd.Series) -> Cells:
    """Return a pandas column as `Cells`."""
    if series.dtype.kind in "fiu":
        numbers = series.to_numpy(dtype=float, na_value=np.nan)
        if series.dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return numbers
    values = series.to_numpy(dtype=object)
    if pd.api.types.infer_dtype(values, skipna=False) == "string" and "".join(values).isascii():
        return np.array(list(map(str.strip, values)), dtype=object)
    return np.array([to_cell(value) for value in values], dtype=object)


class Grid:
    """The cells of one sheet. Subclasses give the columns without building every row."""

    names_on_top = False
    """Whether the top row is known to hold the column names."""
    guesses: Sequence[Guess] = ()
    """What was decided in making the grid."""

    def __init__(self, rows: Sequence[Sequence[Cell]] = (), sheet: str | None = None) -> None:
        self._rows = rows
        self.sheet = sheet

    def rows(self, count: int | None = None) -> Sequence[Sequence[Cell]]:
        """Return the first `count` rows, or all of them. They may differ in length."""
        return self._rows[:count]

    def positions(self, indexes: ArrayLike) -> NDArray[np.intp]:
        """Return the numbers by which the user knows the rows at these indexes."""
        return np.asarray(indexes, dtype=np.intp) + 1

    def top(self, count: int) -> TextRows:
        """Return the first `count` rows as text, padded to one length."""
        rows = self.rows(count)
        width = max(map(len, rows), default=0)
        return [[*map(cell_text, row), *[""] * (width - len(row))] for row in rows]

    @cached_property
    def head(self) -> TextRows:
        """The rows in which the header is looked for."""
        return self.top(HEAD_ROWS)

    def columns(self, start: int, as_text: Collection[int]) -> list[Cells]:
        """Return the columns from row index `start` down; those in `as_text` keep their digits."""
        rows = self.rows()[start:]
        check_shape(len(rows), max(map(len, rows), default=0))
        return [np.array(column, dtype=object) for column in zip_longest(*rows, fillvalue="")]

    def check_rows(self, headers: Collection[int], samples: NDArray[np.intp]) -> None:
        """Stop if the rows at the indexes `samples` do not line up with the header rows."""


class FrameGrid(Grid):
    """A DataFrame, with its column names as row 0."""

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__()
        self.frame = frame
        if any(frame.index.names) or frame.index.inferred_type == "string":
            frame = frame.reset_index(allow_duplicates=True)
        check_shape(*frame.shape)
        numbered = list(frame.columns) == list(range(frame.shape[1]))
        self._names = ["" if numbered else _frame_label(name) for name in frame.columns]
        self._columns = [series_cells(series) for _, series in frame.items()]
        self.names_on_top = 2 * sum(map(bool, self._names)) >= max(len(self._names), 1)

    def positions(self, indexes: ArrayLike) -> NDArray[np.intp]:
        return np.asarray(indexes, dtype=np.intp)

    def rows(self, count: int | None = None) -> Sequence[Sequence[Cell]]:
        below = zip(*(column[:count].tolist() for column in self._columns), strict=True)
        rows: list[Sequence[Cell]] = [self._names, *(list(map(to_cell, row)) for row in below)]
        return rows[:count]

    def columns(self, start: int, as_text: Collection[int]) -> list[Cells]:
        if start == 0:
            return super().columns(start, as_text)
        return [column[start - 1 :].copy() for column in self._columns]


def _frame_label(name: object) -> str:
    levels = name if isinstance(name, tuple) else (name,)
    texts = (cell_text(to_cell(level)) for level in levels)
    return " ".join(text for text in texts if text and not text.startswith("Unnamed: "))
