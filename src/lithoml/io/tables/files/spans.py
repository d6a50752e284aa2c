"""Cells that hold for several samples: the merged cells of a workbook."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from lithoml.io.tables.files.grid import Cell, Cells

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
