"""Writing result files: whole or not at all, never over an input, and text kept as text."""

import datetime
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from lithoml.errors import OutputError

TABLE_SUFFIXES = (".csv", ".xlsx")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH = 1_048_576, 16_384, 32_767
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*(?:[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?|-)\s*")


def check_target(
    path: str | Path, suffixes: Iterable[str] = (), inputs: Iterable[str | Path] = ()
) -> Path:
    """Return `path` if a result may be written there; otherwise say why not."""
    path, suffixes = Path(path), tuple(suffixes)
    if suffixes and path.suffix.lower() not in suffixes:
        raise OutputError(f"Cannot write {path}: end its name in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise OutputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise OutputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is an input, and is never overwritten. Choose another name.")
    return path


@contextmanager
def staged(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces it only if the block ends without error."""
    target = Path(os.path.realpath(check_target(path)))
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Close it if it is open in another program, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def beside_input(inputs: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Put `results` after the input's columns. An input name that clashes gets `_input`."""
    reserved = {name.casefold() for name in results.columns}
    taken = reserved | {str(name).casefold() for name in inputs.columns}
    names = []
    for name in inputs.columns:
        if str(name).casefold() in reserved:
            while str(name).casefold() in taken:
                name = f"{name}_input"
            taken.add(name.casefold())
        names.append(name)
    kept = inputs.set_axis(names, axis=1).reset_index(drop=True)
    return pd.concat([kept, results.reset_index(drop=True)], axis=1)


def _csv_ready(table: pd.DataFrame) -> pd.DataFrame:
    """Spell booleans `true` and `false`, and put ' before text that a spreadsheet would run."""
    ready = table.set_axis([_csv_cell(name) for name in table.columns], axis=1)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind not in "iufM":
            column = table.iloc[:, position].astype(object)
            ready.isetitem(position, pd.Series(map(_csv_cell, column), column.index, object))
    return ready


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _HARMLESS.fullmatch(value) else value
    return str(value).lower() if isinstance(value, bool | np.bool_) else value


def write_csv(target: Path | BinaryIO, table: pd.DataFrame, header: bool = True) -> None:
    """Write a table as UTF-8 CSV. Lines end in CRLF, so that any line break in a cell is quoted."""
    _csv_ready(table).to_csv(target, header=header, index=False, lineterminator="\r\n")


def write_xlsx(path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """Write each table to a sheet of a workbook."""
    import xlsxwriter

    for table in sheets.values():
        if len(table) >= EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
            raise OutputError(
                f"{len(table):,} rows by {table.shape[1]:,} columns do not fit a worksheet. "
                "Write a .csv file instead."
            )
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # equal runs, equal files
        bold = book.add_format({"bold": True, "bottom": 1})
        for title, table in sheets.items():
            name = re.sub(r"[\[\]:*?/\\']", " ", title)[:31]
            sheet = book.add_worksheet(None if book.get_worksheet_by_name(name) else name)
            sheet.freeze_panes(1, 0)
            for position, header in enumerate(table.columns):
                sheet.set_column(position, position, _column_width(table.iloc[:50, position]))
                sheet.write_string(0, position, str(header), bold)
            for row, cells in enumerate(table.itertuples(index=False, name=None), start=1):
                for position, cell in enumerate(cells):
                    _write_cell(sheet, row, position, cell)


def _column_width(column: pd.Series) -> int:
    texts = [column.name, *(cell for cell in column if isinstance(cell, str))]
    return int(np.clip(max(len(str(text)) for text in texts) + 2, 10, 60))


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, column, bool(cell))
    elif isinstance(cell, int | float | np.number) and np.isfinite(float(cell)):
        sheet.write_number(row, column, cell)
    elif pd.isna(cell) or cell == "":
        return
    elif isinstance(cell, datetime.date) and not getattr(cell, "tzinfo", None):
        sheet.write_datetime(row, column, cell)
    else:
        sheet.write_string(row, column, str(cell)[:EXCEL_CELL_LENGTH])
