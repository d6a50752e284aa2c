"""Long text files of formulas, read a line at a time so that they need not fit in memory.

The table reader decides, from the file's first lines, which column holds the formulas.
"""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from lithoml.errors import InputError
from lithoml.io.formula_column import read_formula_table
from lithoml.io.read_options import ReadOptions

LONG_BYTES = 500_000
_HEAD_LINES = 1000
_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_SEPARATORS = "\x1f,;\t"  # No file holds the first, which so reads each line whole.


@dataclass(frozen=True)
class LongList:
    """A file's column of formulas: the cells at `position`, but for `skipped` ones at the top."""

    path: Path
    column: str
    separator: str
    position: int
    skipped: int
    size: int = 0

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Yield the first cell and the formula of each row that has a formula."""
        with self.path.open(encoding="utf-8-sig", newline="") as lines:
            yield from islice(_entries(lines, self.separator, self.position), self.skipped, None)


def as_long_list(path: Path, column: str | None, reading: ReadOptions) -> LongList | None:
    """Return None for a file that is short, or that only the table reader can make sense of."""
    is_text = path.suffix.lower() in _SUFFIXES and path.is_file()
    needs_reader = reading.encoding or reading.missing or reading.skip_rows or reading.keep_rows
    if needs_reader or not is_text or path.stat().st_size < LONG_BYTES:
        return None
    try:
        found = _match_head(path, column, reading)
        return found and replace(found, size=sum(1 for _ in found))
    except (UnicodeError, csv.Error, OSError, InputError):
        return None


def _match_head(path: Path, column: str | None, reading: ReadOptions) -> LongList | None:
    """Find the cells that the table reader takes for the formulas of the first lines."""
    with path.open(encoding="utf-8-sig") as lines, TemporaryDirectory() as folder:
        head, copy = list(islice(lines, _HEAD_LINES)), Path(folder, path.name)
        copy.write_text("".join(head), encoding="utf-8")
        table, name = read_formula_table(copy, column, reading)
    formulas = list(filter(None, table.text(name)))
    for separator in _SEPARATORS:
        for position in range(head[-1].count(separator) + 1):
            cells = [formula for _, formula in _entries(head, separator, position)]
            if formulas and cells[-len(formulas) :] == formulas:
                return LongList(path, name, separator, position, len(cells) - len(formulas))
    return None


def _entries(lines: Iterable[str], separator: str, position: int) -> Iterator[tuple[str, str]]:
    for cells in csv.reader(lines, delimiter=separator, strict=True):
        if len(cells) > position and (formula := cells[position].strip()):
            yield cells[0].strip(), formula
