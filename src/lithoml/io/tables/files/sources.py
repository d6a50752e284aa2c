"""Open a file by what it contains, whatever its extension says."""

from collections.abc import Iterator
from pathlib import Path

from lithoml.errors import InputError
from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.files import limits
from lithoml.io.tables.files.delimited import DelimitedGrid, decode
from lithoml.io.tables.files.grid import Grid
from lithoml.io.tables.files.workbook import is_workbook, workbook_grids


def open_grids(path: Path, options: ReadOptions) -> Iterator[Grid]:
    """Yield the one grid of a text file, or the grids of a workbook's sheets."""
    data = _read_bytes(path)
    if is_workbook(data):
        yield from workbook_grids(data, options.sheet)
    else:
        yield _text_grid(data, options)


def open_text(path: Path, options: ReadOptions) -> Grid | None:
    """Return the grid of a text file; None for a workbook, whose sheets stay unread."""
    data = _read_bytes(path)
    return None if is_workbook(data) else _text_grid(data, options)


def _text_grid(data: bytes, options: ReadOptions) -> Grid:
    return DelimitedGrid(decode(data, options.encoding), options)


def _read_bytes(path: Path) -> bytes:
    try:
        limits.refuse_above(limits.MAX_FILE_BYTES, path.stat().st_size, "bytes")
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise InputError("There is no such file. Check its name and folder.") from error
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    if not data.strip(b"\xef\xbb\xbf\xff\xfe \t\r\n"):
        raise InputError("The file is empty. Export or copy it again.")
    return data
