"""Materials Project ids, which are written with a number (mp-149) or in letters (mp-aaaaaaft)."""

import re
from dataclasses import replace
from functools import reduce
from string import ascii_lowercase

from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns, read_formula_table
from lithoml.io.tables import ReadOptions, Source, Table, read_table

_ID = re.compile(r"(mp|mvc)[-‐‑–](?:([0-9]{1,11})|([a-z]{1,8}))")
_LAST_NUMBERED = 3_347_529
_LETTERS = 8


def material_id(text: str) -> str | None:
    """The id as the Materials Project's own client writes it, or None if `text` is no id.

    >>> material_id("mp-aaaaaaft"), material_id(" MP-149"), material_id("mp-9999999")
    ('mp-149', 'mp-149', 'mp-aaavwyxj')
    """
    match = _ID.fullmatch(text.strip().lower())
    if not match:
        return None
    prefix, digits, letters = match.groups()
    number = int(digits or reduce(lambda n, c: 26 * n + ascii_lowercase.index(c), letters, 0))
    if number <= _LAST_NUMBERED:
        return f"{prefix}-{number}"
    places = reversed(range(_LETTERS))
    return f"{prefix}-{''.join(ascii_lowercase[number // 26**place % 26] for place in places)}"


def read_formula_or_id_table(
    source: Source, column: str | None, reading: ReadOptions
) -> tuple[Table, str]:
    """Read a table, and name its column of formulas or, if it has none, its column of ids."""
    try:
        table, name = read_formula_table(source, column, reading)
    except InputError:
        table = read_table(source, reading, fits=lambda sheet: bool(_id_columns(sheet)))
        names = _id_columns(table)
        if column or len(names) != 1 or formula_columns(table):
            raise
        name = names[0]
    if material_id(name) and reading.header_row is None:
        # What was taken for a header is the first id of a plain list.
        return read_formula_or_id_table(source, None, replace(reading, header_row=0))
    return table, name


def _id_columns(table: Table) -> list[str]:
    return [c.name for c in table.columns if any(map(material_id, table.text(c.name)))]
