"""Show how a table is read."""

from pathlib import Path

import pandas as pd

from lithoml.chemistry.oxides import usual_unit
from lithoml.io.tables import (
    DEFAULT_READING,
    Column,
    ReadOptions,
    Role,
    Source,
    Table,
    check_table,
    clean_table,
    folded_iron,
    listing,
    read_table,
    unreadable_cells,
)
from lithoml.io.tables.wording import column_letters, counted
from lithoml.report import columns as labels
from lithoml.report.result import Result

EXAMPLE = Path(__file__).with_name("inspection_example.csv")

_SHOWN_ANALYTES = 10
_COLUMNS_A_TABLE = 60
"""A terminal shows a table of this length whole."""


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
    findings = [f"Check: {finding}" for finding in check_table(table)]
    notes = [note for note in table.notes if note not in table.doubts]
    if iron := folded_iron(table):
        notes.append(f"The iron of {listing(iron)} is written as FeOt.")
    details = {
        **_column_tables(table),
        "Guesses": _guesses(table),
        "Skipped": _skipped(table),
        "Unreadable cells": _unreadable(table),
    }
    return Result(
        title=f"How {table.path.name if table.path else 'the table'} is read",
        table=clean,
        shown=_shown(table, clean),
        summary=[*table.doubts, _overview(table), *(findings or _verdict(table))],
        notes=notes,
        tables={title: detail for title, detail in details.items() if len(detail)},
        inputs=[table.path] if table.path else [],
        columns=[
            labels.Column(name, labels.oxide_text(name), usual_unit(name))
            for name in dict.fromkeys(n for block in table.analyses.values() for n in block.names)
            if name in clean
        ],
    )


def _overview(table: Table) -> str:
    analytes = sum(column.role is Role.ANALYTE for column in table.columns)
    direction = "columns" if table.layout.transposed else "rows"
    return (
        f"{counted(len(table), 'sample')} in {direction}, with {counted(analytes, 'analyte')} "
        f"among {counted(len(table.columns), 'field')}."
    )


def _verdict(table: Table) -> list[str]:
    if not table.phases:
        return ["No column was read as a concentration, so no chemistry was checked."]
    if table.near_misses or unreadable_cells(table):
        return ["Some headers or cells could not be read: see the notes."]
    return [] if table.doubts else ["The checks found nothing amiss."]


def _guesses(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {"guess": g.what, "evidence": g.evidence, "option": g.option.partition("=")[0]}
        for g in table.guesses
    )


def _shown(table: Table, clean: pd.DataFrame) -> list[str]:
    texts = sum(column.role is Role.TEXT for column in table.columns) if table.phases else 0
    return ["sample", *clean.columns[1 + texts :][:_SHOWN_ANALYTES]]


def _column_tables(table: Table) -> dict[str, pd.DataFrame]:
    described = pd.DataFrame([describe_column(table, column) for column in table.columns])
    described = described.loc[:, described.astype(bool).any()]
    if len(described) <= _COLUMNS_A_TABLE:
        return {"Columns": described}
    starts = range(0, len(described), _COLUMNS_A_TABLE)
    parts = (described.iloc[start : start + _COLUMNS_A_TABLE] for start in starts)
    return {f"Columns {part.index[0] + 1}-{part.index[-1] + 1}": part for part in parts}


def describe_column(table: Table, column: Column) -> dict[str, str]:
    """Say in words how one column was read."""
    return {
        "column": column.name,
        "read as": _meaning(column),
        "phase": column.phase or "",
        "unit": f"{column.unit} (assumed)" if column.unit_assumed else column.unit or "",
        "holds": _contents(table, column),
    }


def _contents(table: Table, column: Column) -> str:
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


def _meaning(column: Column) -> str:
    if column.role is Role.ANALYTE:
        return (
            f"{column.analyte}, block {column.block + 1}" if column.block else str(column.analyte)
        )
    if column.resembles:
        return f"number (mistyped {column.resembles}?)"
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
