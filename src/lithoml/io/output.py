"""Writing result files: whole or not at all, never over an input, and text kept as text."""

import csv
import datetime
import errno
import io
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from lithoml.errors import OutputError

TABLE_SUFFIXES = (".csv", ".xlsx")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH = 1_048_576, 16_384, 32_767
_ADVICE = {
    errno.ENOSPC: "Make room on the disk, or choose another.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
    errno.EACCES: "Close it if it is open in another program, or choose another place.",
}
_CSV_BLOCK_ROWS = 16_384
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_FORMULA_IN_LINES = re.compile(r"\n(?:[^\S\n]*[=+\-@]|[\t\r])")
_HARMLESS = re.compile(r"\s*(?:[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?|-)\s*")


def check_target(
    path: str | Path, suffixes: Iterable[str] = (), inputs: Iterable[str | Path] = ()
) -> Path:
    """Return `path` if a result may be written there; otherwise say why not."""
    path, suffixes = Path(path), tuple(suffixes)
    if suffixes and path.suffix.lower() not in suffixes:
        raise OutputError(f"Cannot write {path}: end its name in {' or '.join(suffixes)}.")
    with _writing(path):
        if path.is_dir():
            raise OutputError(f"Cannot write {path}: it is a folder. Give a file name.")
        if not path.parent.is_dir():
            raise OutputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if path.exists():
            if any(os.path.exists(each) and path.samefile(each) for each in inputs):  # noqa: PTH110
                raise OutputError(
                    f"{path} is an input, and is never overwritten. Choose another name."
                )
            if not path.is_file():
                raise OutputError(f"Cannot write {path}: it is not an ordinary file.")
            path.open("r+b").close()  # On Windows, this fails while Excel has the file open.
        _probe(Path(os.path.realpath(path)).parent)
    return path


def check_folder(folder: str | Path) -> None:
    """Refuse a folder that could not be made, or written in."""
    folder = Path(folder)
    with _writing(folder):
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        if not nearest.is_dir():
            raise OutputError(
                f"Cannot put figures in {folder}: {nearest} is a file. Give a folder."
            )
        _probe(nearest)


def _probe(folder: Path) -> None:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b"?")


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    """Word a failure of the file system."""
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno or 0, "Choose another place.")
        raise OutputError(f"Cannot write {path}: {error.strerror or error}. {advice}") from error


class Drafts:
    """Files that are written beside their targets, and then replace all of them or none."""

    def __init__(self) -> None:
        self._targets: dict[Path, Path] = {}
        self._folders: list[Path] = []

    def __enter__(self) -> "Drafts":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        try:
            if kind is None:
                self._replace()
        finally:
            for draft in self._targets:
                with suppress(OSError):
                    draft.unlink()
            for folder in self._folders:
                with suppress(OSError):  # It stays if it got its files.
                    folder.rmdir()

    @contextmanager
    def of(self, path: str | Path) -> Iterator[Path]:
        """Yield the draft of `path` to write."""
        target = Path(os.path.realpath(check_target(path)))
        draft = _beside(target, Path(path).suffix)
        self._targets[draft] = target
        with _writing(path):
            yield draft

    def folder(self, path: str | Path) -> Path:
        """Make a folder, which is taken away again if nothing comes to be in it."""
        path = Path(path)
        with _writing(path):
            self._folders += [each for each in (path, *path.parents) if not each.exists()]
            path.mkdir(parents=True, exist_ok=True)
        return path

    def _replace(self) -> None:
        """Set the old files aside until the last draft is in place, which takes one step."""
        old: list[Path] = []
        with ExitStack() as undo:
            for number, (draft, target) in enumerate(self._targets.items(), start=1):
                with _writing(target):
                    if number < len(self._targets) and target.exists():
                        old.append(_beside(target, ".old"))
                        undo.callback(_put_back, old[-1], target)
                        target.replace(old[-1])
                    elif number < len(self._targets):
                        undo.callback(target.unlink, missing_ok=True)
                    draft.replace(target)
            undo.pop_all()
        for each in old:
            each.unlink()


def _beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".draft-{secrets.token_hex(6)}{suffix[:16]}")


def _put_back(old: Path, target: Path) -> None:
    if old.exists():
        old.replace(target)


@contextmanager
def staged(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces it only if the block ends without error."""
    with Drafts() as drafts, drafts.of(path) as draft:
        yield draft


def beside_input(inputs: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Put `results` after the input's columns, row by row, under the input's index.

    An input name that clashes gets `_input`.
    """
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
    joined = pd.concat([kept, results.reset_index(drop=True)], axis=1)
    return joined.set_axis(inputs.index) if len(inputs) == len(joined) else joined


def _csv_column(column: pd.Series) -> list[Any]:
    """Spell booleans `true` and `false`, and put ' before text that a spreadsheet would run."""
    if column.dtype.kind in "biufM":  # Rounded numbers repeat, so each is spelt once.
        codes, distinct = pd.factorize(column)
        spelt = (
            distinct.astype(str) if column.dtype.kind == "M" else distinct.to_numpy().astype(str)
        )
        texts = [*map(str.lower, spelt.tolist()), ""]
        return list(np.array(texts, dtype=object)[codes].tolist())
    cells = column.to_numpy(object)
    is_text = pd.api.types.infer_dtype(cells, skipna=False) == "string"
    # One search of a whole column of text is far quicker than one of each cell.
    if is_text and not _FORMULA_IN_LINES.search("\n" + "\n".join(cells)):
        return list(cells.tolist())
    return list(map(_csv_cell, np.where(column.isna(), "", cells).tolist()))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _HARMLESS.fullmatch(value) else value
    return str(value).lower() if isinstance(value, bool | np.bool_) else value


def write_csv(target: Path | BinaryIO, table: pd.DataFrame, header: bool = True) -> None:
    """Write a table as UTF-8 CSV. Lines end in CRLF, so that any line break in a cell is quoted."""
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as file:
        text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        lines = csv.writer(text)
        lines.writerows([map(_csv_cell, table.columns)] * header)
        for start in range(0, len(table), _CSV_BLOCK_ROWS):
            block = table.iloc[start : start + _CSV_BLOCK_ROWS]
            lines.writerows(zip(*(_csv_column(column) for _, column in block.items()), strict=True))
        text.detach()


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
    packed = io.BytesIO()
    # The rows wait beside the target, so that only that disk needs room.
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as waiting:
        book = xlsxwriter.Workbook(packed, options | {"tmpdir": waiting})
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # equal runs, equal files
        bold = book.add_format({"bold": True, "bottom": 1})
        for title, table in sheets.items():
            name = re.sub(r"[\[\]:*?/\\']", " ", title)[:31]
            sheet = book.add_worksheet(None if book.get_worksheet_by_name(name) else name)
            sheet.freeze_panes(1, 0)
            for position, header in enumerate(table.columns):
                sheet.set_column(position, position, _column_width(table.iloc[:50, position]))
                sheet.write_string(0, position, _cell_text(header), bold)
            for row, cells in enumerate(table.itertuples(index=False, name=None), start=1):
                for position, cell in enumerate(cells):
                    _write_cell(sheet, row, position, cell)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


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
        sheet.write_string(row, column, _cell_text(cell))


def _cell_text(cell: object) -> str:
    """A file's name may hold bytes that are no characters."""
    return str(cell)[:EXCEL_CELL_LENGTH].encode(errors="replace").decode()
