"""Open a file by what it contains, whatever its extension says."""

from collections.abc import Iterator
from pathlib import Path

from lithoml.errors import InputError
from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.files import limits
from lithoml.io.tables.files.delimited import DelimitedGrid, decode
from lithoml.io.tables.files.formats import refuse_other_format
from lithoml.io.tables.files.grid import Grid
from lithoml.io.tables.files.workbook import is_workbook, workbook_grids
from lithoml.io.tables.guesses import Guess


def open_grids(path: Path, options: ReadOptions) -> Iterator[Grid]:
    """Yield the one grid of a text file, or the grids of a workbook's sheets."""
    data = _read_bytes(path)
    if is_workbook(data):
        yield from workbook_grids(data, None if options.sheet is None else str(options.sheet))
    else:
        yield _text_grid(data, options)


def open_text(path: Path, options: ReadOptions) -> Grid | None:
    """Return the grid of a text file; None for a workbook, whose sheets stay unread."""
    data = _read_bytes(path)
    return None if is_workbook(data) else _text_grid(data, options)


def _text_grid(data: bytes, options: ReadOptions) -> Grid:
    text, encoding = decode(data, options.encoding)
    grid = DelimitedGrid(text, options)
    if encoding != "UTF-8" and not options.encoding:
        grid.guesses = [Guess(f"Read the text as {encoding}", "it is not UTF-8", "encoding=")]
    return grid


def _read_bytes(path: Path) -> bytes:
    try:
        limits.refuse_above(limits.MAX_FILE_BYTES, path.stat().st_size, "bytes")
        with path.open("rb") as stream:
            data = stream.read(limits.MAX_LINE_BYTES + 1)
            refuse_other_format(data)
            if not (is_workbook(data) or b"\n" in data or b"\r" in data):
                limits.refuse_above(limits.MAX_LINE_BYTES, len(data), "or more bytes in one line")
            data += stream.read()
    except FileNotFoundError as error:
        raise InputError("There is no such file. Check its name and folder.") from error
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    if not data.strip(b"\xef\xbb\xbf\xff\xfe \t\r\n"):
        raise InputError("The file is empty. Export or copy it again.")
    return data
