"""Workbooks (xlsx, xlsm, xlsb, xls, ods): one grid for each sheet."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lithoml.errors import InputError, suggestion
from lithoml.io.tables.files import limits
from lithoml.io.tables.files.formats import refuse_other_archive
from lithoml.io.tables.files.grid import Grid, to_cell
from lithoml.io.tables.files.spans import cover
from lithoml.io.tables.files.stray_cells import without_strays
from lithoml.io.tables.guesses import Guess
from lithoml.wording import listing

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError)
_PROTECTED = "The workbook is protected by a password. Save a copy without one."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def workbook_grids(data: bytes, sheet: str | None) -> Iterator[Grid]:
    """Yield the sheet that is asked for, or else every visible sheet."""
    if data.startswith(_OLE) and _ENCRYPTED in data:
        raise InputError(_PROTECTED)
    try:
        strays: list[str] = []
        if data.startswith(_ZIP):
            data, strays = without_strays(data, _checked_archive(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in _sheet_names(book, sheet):
            grid = _grid(book, name)
            if strays:
                what = f"Left out the workbook's stray cells ({listing(strays)})"
                grid.guesses = [Guess(what, "they are far from any table", "")]
            yield grid
    except PasswordError as error:
        raise InputError(_PROTECTED) from error
    except _DAMAGE as error:
        raise InputError(
            "The file is damaged, cut short or not a workbook. Copy it again, or open it in a "
            "spreadsheet program and save it as .xlsx."
        ) from error


def sheet_names(data: bytes) -> list[str]:
    """Return the visible sheets of a workbook; none for any other file, or a damaged one."""
    with suppress(InputError, *_DAMAGE):
        if data.startswith(_ZIP):
            _checked_archive(data)
        if is_workbook(data):
            return _sheet_names(CalamineWorkbook.from_filelike(io.BytesIO(data)), None)
    return []


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    refuse_other_archive(archive.namelist())
    size = sum(member.file_size for member in archive.infolist())
    limits.refuse_above(limits.MAX_UNPACKED_BYTES, size, "bytes when unpacked")
    return archive


def _sheet_names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if not wanted:
        return [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return [name]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return [names[int(wanted) - 1]]
    raise InputError(
        f"There is no sheet {wanted!r}.{suggestion(wanted, names)} "
        f"The sheets are {listing(map(repr, names), most=40)}.",
        option="sheet",
    )


def _grid(book: CalamineWorkbook, name: str) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        spans = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # ods
        sheet, spans = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [
        [cell.value if isinstance(cell, CellError) else to_cell(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    cover(rows, spans)
    return Grid(rows, name)
