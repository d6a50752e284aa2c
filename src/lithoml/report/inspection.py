"""Show how a table is read."""

from pathlib import Path

import pandas as pd

from lithoml.chemistry.oxides import usual_unit
from lithoml.io.tables import (
    DEFAULT_READING,
    InputColumn,
    ReadOptions,
    Role,
    Source,
    Table,
    check_table,
    clean_table,
    converted_headers,
    folded_iron,
    read_table,
    unreadable_cells,
)
from lithoml.report.columns import Column, oxide_text
from lithoml.report.result import Result
from lithoml.wording import column_letters, counted, listing

EXAMPLE = Path(__file__).with_name("inspection_example.csv")

_SHOWN_ANALYTES = 10


def inspect_table(source: Source, reading: ReadOptions = DEFAULT_READING) -> Result:
    """Read a table, and return it clean with an account of how it was understood.

    Parameters
    ----------
    source : path or DataFrame
        A csv, tsv, txt, xlsx, xls or ods file.
    reading : ReadOptions, optional
        Overrides for the reader's guesses.

    Returns
    -------
    Result
        Its table has oxides in wt% and elements in ppm, under their usual names. Its further
        tables give each column's meaning, each guess with its evidence, and what was skipped.

    Examples
    --------
    >>> inspect_table(EXAMPLE).table.loc[3, ["sample", "Rock", "Ni"]].tolist()
    ['010', 'dacite', '<5']
    """
    return describe_table(read_table(source, reading))


def describe_table(table: Table) -> Result:
    """Return a table clean, with an account of how it was understood."""
    clean = clean_table(table)
    headers = converted_headers(table)
    notes = list(table.notes)
    if iron := folded_iron(table):
        notes.append(f"The iron of {listing(iron)} is written as FeOt.")
    if headers:
        notes.append(f"Converted, and written as {listing(headers.values(), most=60)}.")
    described = pd.DataFrame([describe_column(table, column) for column in table.columns])
    details = {
        "Columns": described.rename(columns={"unit": "unit in the input"}),
        "Guesses": _guesses(table),
        "Skipped": _skipped(table),
        "Unreadable cells": _unreadable(table),
    }
    return Result(
        title=f"How {table.path.name if table.path else 'the table'} is read",
        table=clean,
        shown=_shown(table, clean),
        answer=_answer(table),
        doubts=[*table.doubts, *(f"Check: {finding}" for finding in check_table(table))],
        notes=notes,
        tables={title: detail for title, detail in details.items() if len(detail)},
        inputs=[table.path] if table.path else [],
        columns=[
            Column(name, oxide_text(name), usual_unit(name))
            for name in dict.fromkeys(n for block in table.analyses.values() for n in block.names)
            if name in clean
        ],
        row_numbers=table.row_numbers,
        headers=headers,
    )


def _answer(table: Table) -> list[str]:
    analytes = sum(column.role is Role.ANALYTE for column in table.columns)
    sheet = f" of the sheet {table.sheet!r}" if table.sheet else ""
    found = (
        f"Read {counted(len(table), 'sample')} from the "
        f"{'columns' if table.layout.transposed else 'rows'}{sheet}, with "
        f"{counted(analytes, 'analyte')} among {counted(len(table.columns), 'field')}."
    )
    if table.confirmed:
        return [found, "The reading is confirmed: the chemistry bears it out."]
    why = "" if analytes else ", since no column was read as a concentration"
    return [found, f"The reading is not confirmed{why}."]


def _guesses(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {"guess": g.what, "evidence": g.evidence, "option": g.option.partition("=")[0]}
        for g in table.guesses
    )


def _shown(table: Table, clean: pd.DataFrame) -> list[str]:
    texts = sum(column.role is Role.TEXT for column in table.columns) if table.phases else 0
    return ["sample", *clean.columns[1 + texts :][:_SHOWN_ANALYTES]]


def describe_column(table: Table, column: InputColumn) -> dict[str, str]:
    """Say in words how one column was read."""
    return {
        "column": column.name,
        "read as": _meaning(column),
        "phase": column.phase or "",
        "unit": f"{column.unit} (assumed)" if column.unit_assumed else column.unit or "",
        "holds": _contents(table, column),
    }


def _contents(table: Table, column: InputColumn) -> str:
    if not column.is_numeric:
        filled = sum(map(bool, table.text(column.name)))
        return counted(filled, "text") if filled else "nothing"
    measured = table.numbers(column.name)
    kinds = {
        "measured": measured.detected,
        "below a limit": measured.below,
        "above a limit": measured.above,
        "unreadable": measured.unreadable,
    }
    counts = [f"{rows.sum():,} {kind}" for kind, rows in kinds.items() if rows.any()]
    return ", ".join(counts) or "nothing"


def _meaning(column: InputColumn) -> str:
    if column.role is Role.ANALYTE:
        return (
            f"{column.analyte}, block {column.block + 1}" if column.block else str(column.analyte)
        )
    if column.resembles:
        return f"number (or {column.resembles}?)"
    return f"{column.role} of {column.analyte}" if column.analyte else str(column.role)


def _position(table: Table, row: int) -> dict[str, object]:
    return {"column": column_letters(row)} if table.layout.transposed else {"row": row}


def _skipped(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {**_position(table, skipped.row), "why": skipped.reason, "starts with": skipped.text}
        for skipped in table.layout.skipped
    )


def _unreadable(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {**_position(table, cell.row), "under": cell.column, "text": cell.text}
        for cell in unreadable_cells(table)
    )
