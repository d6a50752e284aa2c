"""Recognise a table whose samples stand in columns, and turn it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoml.chemistry.oxides import MAJOR_OXIDES
from lithoml.io.tables.files.grid import HEAD_ROWS, Cell, Grid, TextRows, cell_text
from lithoml.io.tables.files.limits import check_shape
from lithoml.io.tables.guesses import Guess
from lithoml.io.tables.layout.header_row import count_analytes
from lithoml.io.tables.words.cell_values import is_value, is_words
from lithoml.io.tables.words.headers import names_analyte, read_header
from lithoml.io.tables.words.identifiers import id_rank, names_formulas
from lithoml.io.tables.words.vocabulary import unit_named

_LABEL_COLUMNS = 8


def has_samples_in_columns(head: TextRows) -> bool:
    """Whether a column near the left lists more analytes, with values beside it, than any row."""
    head = head[: _start_of_statistics(head)]
    width = min(len(head[0]), _LABEL_COLUMNS)
    down = max((_analytes_down(head, place) for place in range(width)), default=0)
    return down >= 3 and down > max(map(count_analytes, head))


def _start_of_statistics(rows: Sequence[Sequence[Cell]]) -> int:
    """A table of statistics may stand under the analyses, whichever way they run."""
    return next((i for i, row in enumerate(rows) if i and "Statistics" in row[:1]), len(rows))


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
        rows, guesses = grid.rows(), grid.guesses
        if (end := _start_of_statistics(rows)) < len(rows):
            left_out = Guess(f"Skipped the rows from {end + 1} on", "they are statistics", "")
            rows, guesses = rows[:end], [*guesses, left_out]
        width = max(map(len, rows), default=1)
        check_shape(width, len(rows))
        padded = [[*row, *[""] * (width - len(row))] for row in rows]
        lines: list[Sequence[Cell]] = []
        self._positions: list[int] = []
        for part in _parts(padded) if rows else ():
            columns = list(zip(*part, strict=True))
            order = _units_after_names(columns)
            lines += [columns[place] for place in order]
            self._positions += [place + 1 for place in order]
        super().__init__(lines, grid.sheet)
        self.guesses = guesses

    def positions(self, indexes: ArrayLike) -> NDArray[np.intp]:
        return np.array(self._positions or [1])[np.asarray(indexes, dtype=np.intp)]


def _units_after_names(columns: Sequence[Sequence[Cell]]) -> list[int]:
    """Order the columns so that units, wherever they stand, directly follow the analytes."""
    order = list(range(len(columns)))
    texts = [[cell for cell in column[:50] if isinstance(cell, str)] for column in columns]
    names = max(order[:_LABEL_COLUMNS], key=lambda place: count_analytes(texts[place]), default=0)
    for place in order[:names] + order[names + 1 :]:
        if sum(is_words(cell) and bool(unit_named(cell)) for cell in texts[place]) >= 3:
            order.remove(place)
            order.insert(order.index(names) + 1, place)
            break
    return order


def _parts(rows: list[list[Cell]]) -> Iterator[list[list[Cell]]]:
    """Split where the row of names comes again with other names, and line the parts up by it."""
    labels = _row_labels(rows)
    found = _rows_of_names(rows, labels)
    blank: list[Cell] = [""] * len(rows[0])
    start, padding = 0, 0
    for old, new in pairwise(found):
        if new > old + 2 and rows[new] != rows[old]:
            # Rows such as "Mineral" may stand over the names in each part.
            lead = 0
            while lead < found[0] and "" != labels[new - lead - 1] == labels[found[0] - lead - 1]:
                lead += 1
            yield [blank] * padding + rows[start : new - lead]
            start, padding = new - lead, found[0] - lead
    yield [blank] * padding + rows[start:]


def _row_labels(rows: list[list[Cell]]) -> list[str]:
    """Return the first text of each row, as far right as the column of analytes."""
    columns = zip(*(row[:_LABEL_COLUMNS] for row in rows[:HEAD_ROWS]), strict=True)
    counts = [
        count_analytes([cell for cell in cells if isinstance(cell, str)]) for cells in columns
    ]
    width = counts.index(max(counts)) + 1 if counts else 0
    return [next(filter(None, map(cell_text, row[:width])), "") for row in rows]


def _rows_of_names(rows: list[list[Cell]], labels: list[str]) -> list[int]:
    """Find the rows labelled "Sample", or else those that are labelled like the top row."""
    if label := next((label for label in labels if id_rank(label) == 0), None):
        return [index for index, other in enumerate(labels) if other == label]
    wide = [index for index, row in enumerate(rows) if len(row) - row.count("") > 1]
    if not wide or names_analyte(labels[wide[0]]):
        return []
    # A blank corner is known by the label under it.
    depth = 1 if labels[wide[0]] else 2
    found = [i for i in wide if labels[i : i + depth] == labels[wide[0] : wide[0] + depth]]
    # Where each part has the same "Mineral" on top, the names are in the next row.
    is_alike = all(rows[index] == rows[found[0]] for index in found)
    is_above_names = is_alike and id_rank("".join(labels[wide[0] + 1 : wide[0] + 2])) is not None
    return [index + 1 for index in found if index + 1 < len(rows)] if is_above_names else found
