"""Take stray cells out of an xlsx file: calamine holds the whole rectangle up to the last cell."""

import io
import re
import zipfile
from itertools import chain, pairwise

from lithoml.io.tables.files import limits
from lithoml.wording import column_number

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_SMALL_SHEET = 500_000
_ROW_GAP, _COLUMN_GAP, _MOST_STRAYS = 1000, 100, 100


def without_strays(data: bytes, archive: zipfile.ZipFile) -> tuple[bytes, list[str]]:
    """Return the workbook without the few cells that lie far from all others, and their names."""
    sheets = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/.+\.xml", name)]
    strays = {name: found for name in sheets if (found := _strays(archive, name))}
    if not strays:
        return data, []
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as written:
        for name in archive.namelist():
            content = archive.read(name)
            if name in strays:
                cells = "|".join(strays[name]).encode()
                content = re.sub(rb'(?s)<c r="(?:%b)"[^>/]*>.*?</c>' % cells, b"", content)
            written.writestr(name, content)
    return copy.getvalue(), list(chain(*strays.values()))


def _strays(archive: zipfile.ZipFile, member: str) -> list[str]:
    rows: set[bytes] = set()
    letters: set[bytes] = set()
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 24):
            cells = _FILLED_CELL.findall(chunk)
            letters.update(cell[0] for cell in cells)
            rows.update(cell[1] for cell in cells)
    columns = {name: column_number(name.decode()) for name in letters}
    extent = max(map(int, rows), default=0), max(columns.values(), default=0)
    height = _before_gap(sorted(map(int, rows)), _ROW_GAP)
    width = _before_gap(sorted(columns.values()), _COLUMN_GAP)
    if extent[0] * extent[1] > _SMALL_SHEET and (height, width) != extent:
        cells = _FILLED_CELL.findall(archive.read(member))
        strays = [(c + r).decode() for c, r in cells if int(r) > height or columns[c] > width]
        if len(strays) <= min(_MOST_STRAYS, len(cells) // 3):
            limits.check_shape(height, width)
            return strays
    limits.check_shape(*extent)
    return []


def _before_gap(places: list[int], gap: int) -> int:
    return next((a for a, b in pairwise(places) if b - a > gap), places[-1] if places else 0)
