"""Find the column of a table that holds formulas."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lithoml.chemistry.formula import FormulaError, is_formula, parse_formula
from lithoml.errors import InputError
from lithoml.io.tables import InputColumn, ReadOptions, Source, Table, open_text, read_table
from lithoml.wording import listing

_SAMPLE_CELLS = 200
# La0,7Sr0,3MnO3, (Mg,Fe)O and "Fe1-xS, x = 0.1"; but MgB2,39 is a row with a Tc.
_INNER_COMMA = re.compile(r"\d,\d+[A-Z][a-z]?\d|\([^()]*,|,\s*[a-zδ]\s*=")
# From the most telling header down, each with the share of cells that must be formulas.
_HEADERS = (
    (r"(chemical |pretty |reduced )?formulae?s?( pretty)?", 0.0),
    (r"ima chemistry plain", 0.0),
    (r"ima chemistry concise", 0.0),
    (r"ima chemistry.*", 0.0),
    (r".*(formul|fórmul|formel).*", 0.2),
    (r"(chemical )?(composition|compound|material|chemistry)s?|.*chemistry plain", 0.2),
)


def read_formula_table(
    source: Source, column: str | None, reading: ReadOptions
) -> tuple[Table, str]:
    """Read a table, and return it with the name of its formula column."""

    def fits(table: Table) -> bool:
        try:
            return bool(table.column(column) if column else formula_columns(table))
        except InputError:
            return False

    by_lines = replace(reading, separator="tab")
    if reading.separator is None and _is_list_with_commas(source, by_lines):
        reading = by_lines
    table = read_table(source, reading, fits=fits)
    if column:
        return table, table.column(column).name
    name = _only_candidate(table)
    if table.layout.header_row == 1 and reading.header_row is None and _elements_in(name) > 1:
        # What was taken for a header is the first formula of a plain list.
        return read_formula_table(source, None, replace(reading, header_row=0))
    return table, name


def _is_list_with_commas(source: Source, by_lines: ReadOptions) -> bool:
    """Whether each line of a text file is one formula, with commas that are no separators."""
    if isinstance(source, pd.DataFrame):
        return False
    try:
        grid = open_text(Path(source).expanduser(), by_lines)
    except InputError:
        return False  # The table reader names the fault, if there is one.
    rows = grid.head if grid else []
    lines = [line for line in ("\t".join(row).strip() for row in rows) if "," in line]
    whole = [line for line in lines if _INNER_COMMA.search(line) and is_formula(line)]
    return len(whole) > len(lines) / 2


def _only_candidate(table: Table) -> str:
    names = formula_columns(table)
    where = table.path.name if table.path else "the table"
    if not names:
        columns = listing((repr(column.name) for column in table.columns), most=12)
        raise InputError(
            f"No column of {where} holds formulas such as MgB2. Its columns are {columns}. "
            "Name the right one with `column=`."
        )
    if any(table.text(name) != table.text(names[0]) for name in names[1:]):
        raise InputError(
            f"Several columns of {where} hold formulas: {listing(map(repr, names))}. "
            "Choose one with `column=`."
        )
    return names[0]


def formula_columns(table: Table) -> list[str]:
    """The columns with the most telling header or, failing that, all that look like formulas."""
    samples = {c: _sample(table.text(c.name)) for c in table.columns if not c.is_numeric}
    readable = {
        column: sum(_elements_in(cell) > 0 for cell in cells) / max(len(cells), 1)
        for column, cells in samples.items()
    }
    for pattern, least in _HEADERS:
        named = [
            c.name for c, share in readable.items() if share >= least and _is_headed(c, pattern)
        ]
        if named:
            return named
    return [c.name for c, share in readable.items() if share >= 0.5 and not _are_codes(samples[c])]


def _sample(cells: list[str]) -> list[str]:
    filled = [cell for cell in cells if cell]
    return filled[:: len(filled) // _SAMPLE_CELLS + 1]


def _is_headed(column: InputColumn, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, " ".join(re.findall(r"[^\W_]+", column.name.casefold()))))


def _are_codes(cells: list[str]) -> bool:
    """Sample names such as S1 and S2, a unit such as K, and Y or N all pass for formulas."""
    return all(
        re.fullmatch(r"[A-Z]{1,2}\d+|[A-Z]|No|NO|Tc", c) or not _elements_in(c) for c in cells
    )


def _elements_in(text: str) -> int:
    try:
        return len(parse_formula(text).amounts)
    except FormulaError:
        return 0
