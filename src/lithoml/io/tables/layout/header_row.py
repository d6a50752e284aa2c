"""Find the row of column names among titles, metadata and data."""

import re

from lithoml.io.tables.files.grid import TextRows
from lithoml.io.tables.words.cell_values import is_number, is_value, is_words
from lithoml.io.tables.words.headers import names_analyte, read_header
from lithoml.io.tables.words.identifiers import is_familiar_name
from lithoml.io.tables.words.species import ELEMENTS
from lithoml.io.tables.words.vocabulary import is_unit, looks_like_formula

_LOOK_BELOW = 12
_DIGITS_ALONE = re.compile(r"[\d.,eE<>+-]+")


def find_header_row(head: TextRows) -> int | None:
    """Return the index of the header row, or None when the table starts without one."""
    by_analytes = _row_of_analytes(head)
    if by_analytes is not None:
        return by_analytes
    filled = sorted(count for row in head if (count := _filled(row)))
    usual = filled[len(filled) * 3 // 4]
    wide = [index for index, row in enumerate(head) if _filled(row) > usual / 2]
    numeric = numeric_columns([head[index] for index in wide[len(wide) // 2 :]])
    if numeric:
        return _row_above_numbers(head, wide, numeric)
    return _row_above_text(head, wide)


def count_analytes(row: list[str]) -> int:
    """Count the different analytes that a row names, if it can be a header at all."""
    texts = [cell for cell in row if cell and not _DIGITS_ALONE.fullmatch(cell)]
    if 2 * len(texts) < _filled(row):
        return 0
    named = [read_header(cell).analyte for cell in texts if names_analyte(cell)]
    return len(set(named)) if len(named) > 2 * sum(map(is_number, row)) else 0


def numeric_columns(rows: TextRows) -> set[int]:
    """Return the indexes of the columns in which values outnumber words."""
    columns = enumerate(zip(*rows[:: len(rows) // 40 + 1], strict=True))
    return {i for i, cells in columns if sum(map(is_value, cells)) > sum(map(is_words, cells))}


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _row_of_analytes(head: TextRows) -> int | None:
    """Return the row that names the most analytes above the first of their values."""
    counts = {index: count for index, row in enumerate(head) if (count := count_analytes(row)) > 1}
    rivals = [index for index in counts if 3 * counts[index] >= max(counts.values())]
    for first in rivals:
        named = [place for place, cell in enumerate(head[first]) if names_analyte(cell)]
        below = range(first + 1, min(first + 1 + _LOOK_BELOW, len(head)))
        values = {index: sum(is_value(head[index][p]) for p in named) for index in below}
        is_header_alone = not below and len(rivals) == 1 and not any(map(is_number, head[first]))
        if any(values.values()) or is_header_alone:
            data = min((index for index in below if values[index] > 1), default=below.stop)
            above_values = [index for index in rivals if first <= index < data]
            # A probe may print the elements just above their oxides.
            return max(above_values, key=lambda index: (counts[index], _oxides(head[index])))
    return None


def _oxides(row: list[str]) -> int:
    return sum(names_analyte(cell) and read_header(cell).analyte not in ELEMENTS for cell in row)


def _row_above_numbers(head: TextRows, wide: list[int], numeric: set[int]) -> int | None:
    def names_columns(index: int) -> bool:
        cells = [head[index][place] for place in numeric if head[index][place]]
        return any(map(is_words, cells)) and 2 * sum(map(is_number, cells)) < len(cells)

    def holds_data(index: int) -> bool:
        return index in wide and all(
            (place in numeric) == is_value(cell) for place, cell in enumerate(head[index]) if cell
        )

    def is_metadata(index: int) -> bool:
        """A line such as "Rows, 20" has the look of data, but a header follows."""
        following = (other for other in range(index + 1, index + 4) if other in wide)
        if any(names_columns(other) and _has_familiar_name(head[other]) for other in following):
            return not _starts_data(head[index])
        return not (run or _starts_data(head[index]) or holds_data(index + 1))

    run: list[int] = []
    for index in wide:
        if names_columns(index) and not (run and _starts_with_formula(head[index])):
            run = [*run, index] if run and run[-1] == index - 1 else [index]
        elif holds_data(index) and not is_metadata(index):
            break
    if run:
        return max(run, key=lambda index: (*_merit(head[index]), index))
    # Names such as years or wavelengths are numbers themselves.
    first = head[wide[0]]
    return wide[0] if _has_familiar_name(first) or not holds_data(wide[0]) else None


def _merit(row: list[str]) -> tuple[bool, int, int]:
    names = {cell for cell in row if cell}
    mostly_units = 2 * sum(map(is_unit, names)) >= len(names)
    return not mostly_units, len(names), sum(map(is_familiar_name, names))


def _has_familiar_name(row: list[str]) -> bool:
    return any(map(is_familiar_name, row))


def _starts_with_formula(row: list[str]) -> bool:
    first = next(filter(None, row))
    return looks_like_formula(first) and not is_unit(first)


def _starts_data(row: list[str]) -> bool:
    return _starts_with_formula(row) or any(map(str.isdigit, next(filter(None, row))))


def _row_above_text(head: TextRows, wide: list[int]) -> int | None:
    """With no numbers to go by, a header is made of words where the data are formulas or codes."""
    leading = []
    for index in wide[:_LOOK_BELOW]:
        cells = [cell for cell in head[index] if cell]
        if any(looks_like_formula(cell) and len(cell) > 1 for cell in cells):
            break
        if _has_familiar_name(cells) or any(re.search(r"[^\W\d_]{3}", cell) for cell in cells):
            leading.append(index)
    for index in leading:
        if any(is_familiar_name(cell) and len(cell.split()) <= 2 for cell in head[index]):
            return index
    return leading[0] if leading and leading[0] == wide[0] else None
