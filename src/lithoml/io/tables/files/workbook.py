"""Workbooks (xlsx, xlsm, xlsb, xls, ods): one grid for each sheet."""

import io
import re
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
from lithoml.io.tables.files.grid import Grid, to_cell
from lithoml.io.tables.files.spans import cover
from lithoml.io.tables.wording import column_number, listing

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PROTECTED = "The workbook is protected by a password. Save a copy without one."
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def workbook_grids(data: bytes, sheet: str | None) -> Iterator[Grid]:
    """Yield the sheet that is asked for, or else every visible sheet."""
    if data.startswith(_OLE) and _ENCRYPTED in data:
        raise InputError(_PROTECTED)
    try:
        if data.startswith(_ZIP):
            _check_unpacked_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in _sheet_names(book, sheet):
            yield _grid(book, name)
    except PasswordError as error:
        raise InputError(_PROTECTED) from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            "The file is damaged, cut short or not a workbook. Copy it again, or open it in a "
            "spreadsheet program and save it as .xlsx."
        ) from error


def sheet_names(data: bytes) -> list[str]:
    """Return the visible sheets of a workbook; none for any other file, or a damaged one."""
    with suppress(
        InputError, CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError
    ):
        if data.startswith(_ZIP):
            _check_unpacked_size(data)
        if is_workbook(data):
            return _sheet_names(CalamineWorkbook.from_filelike(io.BytesIO(data)), None)
    return []


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        limits.refuse_above(limits.MAX_UNPACKED_BYTES, size, "bytes when unpacked")
        for member in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                limits.check_shape(*_extent(archive, member))


def _extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, int]:
    """Find a sheet's last row and column: calamine allocates the whole rectangle up to them."""
    rows = columns = 0
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 24):
            if cells := _FILLED_CELL.findall(chunk):
                rows = max(rows, int(cells[-1][1]))
                letters = {letters for letters, _ in cells}
                columns = max(columns, *(column_number(name.decode()) for name in letters))
    return rows, columns


def _sheet_names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        return [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return [name]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return [names[int(wanted) - 1]]
    raise InputError(
        f"There is no sheet {wanted!r}.{suggestion(wanted, names)} "
        f"The sheets are {listing(map(repr, names), most=40)}."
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
