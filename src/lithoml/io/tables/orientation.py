"""Recognise a table whose samples stand in columns, and turn it."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoml.chemistry.oxides import MAJOR_OXIDES
from lithoml.io.tables.cell_values import is_value, is_words
from lithoml.io.tables.grid import Cell, Grid, TextRows, cell_text
from lithoml.io.tables.header_row import count_analytes
from lithoml.io.tables.headers import names_analyte, read_header
from lithoml.io.tables.identifiers import id_rank, names_formulas
from lithoml.io.tables.limits import check_shape

_LABEL_COLUMNS = 8


def has_samples_in_columns(head: TextRows) -> bool:
    """Whether a column near the left lists more analytes, with values beside it, than any row."""
    width = min(len(head[0]), _LABEL_COLUMNS)
    down = max((_analytes_down(head, place) for place in range(width)), default=0)
    return down >= 3 and down > max(map(count_analytes, head))


def _analytes_down(head: TextRows, place: int) -> int:
    labelled = [row for row in head if is_words(row[place])]
    if not any(names_analyte(row[place]) for row in labelled[:40]):
        return 0
    valued = [row for row in labelled if any(map(is_value, row[place + 1 :]))]
    named = [read_header(row[place]).analyte for row in valued if names_analyte(row[place])]
    distinct = set(named)
    # In a list of single measurements, the analytes repeat in a column but name no rows.
    parts = max(1, sum(not any(map(is_value, row)) for row in head))
    if 3 * len(named) < len(valued) or len(named) > (parts + 0.5) * len(distinct):
        return 0
    majors = len(distinct.intersection(MAJOR_OXIDES))
    if "SiO2" in distinct and majors >= 6:
        return len(distinct)
    # Nb, Pb and MgO beside their Tc are formulas, one to a row.
    names = [cell for row in head[:3] for cell in row]
    is_list = any(names_formulas(cell) or cell.casefold().startswith("tc") for cell in names)
    has_samples = any(sum(map(is_value, row[place + 1 :])) > 1 for row in valued)
    is_analysis = has_samples or majors >= 3
    return len(distinct) if is_analysis and not is_list else 0


class TurnedGrid(Grid):
    """A grid's columns as rows. A table that is continued further down gives further rows."""

    def __init__(self, grid: Grid) -> None:
        rows = grid.rows()
        self._width = max(map(len, rows), default=1)
        check_shape(self._width, len(rows))
        padded = [[*row, *[""] * (self._width - len(row))] for row in rows]
        parts = (padded[start:stop] for start, stop in pairwise([0, *_restarts(padded), len(rows)]))
        super().__init__([line for part in parts for line in zip(*part, strict=True)], grid.sheet)

    def positions(self, indexes: ArrayLike) -> NDArray[np.intp]:
        return np.asarray(indexes, dtype=np.intp) % self._width + 1


def _restarts(rows: list[list[Cell]]) -> list[int]:
    """Find the rows that carry the label of the first row of sample names, over other names."""
    labels = [cell_text(next((cell for cell in row if cell != ""), "")) for row in rows]
    label = next((label for label in labels if id_rank(label) == 0), None)
    found = [index for index, other in enumerate(labels) if other == label]
    return [new for old, new in pairwise(found) if new > old + 2 and rows[new] != rows[old]]
