"""Cells that hold for several samples: merged cells, and names written on their first row alone."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from lithoml.io.tables.files.grid import Cell, Cells, is_filled

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column indexes of the first and the last cell of a merged range."""


class Covered(str):
    """A blank under a merged cell. It stays blank until the samples have been told from notes."""

    __slots__ = ("is_beside", "shown")
    shown: Cell
    is_beside: bool

    def __new__(cls, shown: Cell, is_beside: bool) -> Self:
        covered = super().__new__(cls)
        covered.shown, covered.is_beside = shown, is_beside
        return covered


def cover(rows: list[list[Cell]], spans: Iterable[Span]) -> None:
    """Mark the blanks below each merged cell, and those beside it."""
    for (top, left), (bottom, right) in spans:
        if top < len(rows) and left < len(rows[top]) and (shown := rows[top][left]) != "":
            below, beside = Covered(shown, is_beside=False), Covered(shown, is_beside=True)
            for row in rows[top + 1 : bottom + 1]:
                row[left] = below if row[left] == "" else row[left]
            after = slice(left + 1, right + 1)
            rows[top][after] = [beside if cell == "" else cell for cell in rows[top][after]]


def uncovered(cells: Cells, transposed: bool) -> Cells:
    """Give a merged cell to every sample that it spans."""
    if cells.dtype != object or Covered not in set(map(type, cells)):
        return cells
    shown = [
        (cell.shown if cell.is_beside == transposed else "") if isinstance(cell, Covered) else cell
        for cell in cells
    ]
    return np.array(shown, dtype=object)


def carried_down(cells: Cells) -> Cells | None:
    """Fill in names that stand only on the first of their rows; None if the blanks are just gaps.

    Such names start in the first row, are nearly all followed by a blank, and never by themselves.
    """
    filled = is_filled(cells)
    starts = np.flatnonzero(filled)
    if not filled[0] or len(starts) < 2 or (np.diff(starts, append=len(cells)) > 1).mean() < 0.75:
        return None
    names = cells[starts]
    return None if (names[1:] == names[:-1]).any() else names[np.cumsum(filled) - 1]
