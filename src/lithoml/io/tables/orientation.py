"""Recognise a table whose samples stand in columns, and turn it."""

from itertools import zip_longest

from lithoml.chemistry.oxides import MAJOR_OXIDES
from lithoml.io.tables.cell_values import is_value
from lithoml.io.tables.grid import Grid, TextRows
from lithoml.io.tables.header_row import count_analytes
from lithoml.io.tables.headers import names_analyte, read_header
from lithoml.io.tables.identifiers import names_formulas
from lithoml.io.tables.limits import check_shape

_LABEL_COLUMNS = 8


def has_samples_in_columns(head: TextRows) -> bool:
    """Whether a column near the left lists more analytes, with values beside it, than any row."""
    width = min(len(head[0]), _LABEL_COLUMNS)
    down = max((_analytes_down(head, place) for place in range(width)), default=0)
    return down >= 3 and down > max(map(count_analytes, head))


def _analytes_down(head: TextRows, place: int) -> int:
    labelled = [row for row in head if row[place] and not row[place][0].isdigit()]
    if not any(names_analyte(row[place]) for row in labelled[:40]):
        return 0
    valued = [row for row in labelled if any(map(is_value, row[place + 1 :]))]
    named = [read_header(row[place]).analyte for row in valued if names_analyte(row[place])]
    distinct = set(named)
    if 3 * len(named) < len(valued) or len(named) > 8 * len(distinct):
        return 0
    if "SiO2" in distinct and len(distinct.intersection(MAJOR_OXIDES)) >= 6:
        return len(distinct)
    # Nb, Pb and MgO beside their Tc are formulas, one to a row.
    names = [cell for row in head[:3] for cell in row]
    is_list = any(names_formulas(cell) or cell.casefold().startswith("tc") for cell in names)
    has_samples = any(sum(map(is_value, row[place + 1 :])) > 1 for row in valued)
    is_analysis = has_samples or len(distinct.intersection(MAJOR_OXIDES)) >= 3
    return len(distinct) if is_analysis and not is_list and len(named) < 2 * len(distinct) else 0


def turned(grid: Grid) -> Grid:
    """Return the grid with its rows as columns."""
    rows = grid.rows()
    check_shape(max(map(len, rows), default=0), len(rows))
    return Grid(list(zip_longest(*rows, fillvalue="")), grid.sheet)
