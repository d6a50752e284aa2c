"""Text files: find the separator, and split the lines into cells."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from lithoml.errors import InputError
from lithoml.io.read_options import ReadOptions
from lithoml.io.tables.files.grid import HEAD_ROWS, Cell, Cells, Grid, is_filled, series_cells, tidy
from lithoml.io.tables.files.limits import MAX_ROWS, check_shape, refuse_above

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_SEPARATORS = ("\t", ";", "|", ",")
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
_NUMBER = re.compile(r"\s*[<>-]?\d*[.,]?\d+\s*")
_SHORT_BRACKETS = re.compile(r"\([^()\n]{1,40}\)")
_ENDS_IN_COMMENT = re.compile(r"(?im)^.+ comments?$")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text of a file, with "\\n" for every kind of line end, and its encoding."""
    if encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            message = f"The file cannot be read as {encoding}: {error}."
            raise InputError(message, option="encoding") from error
    else:
        # Left to rank them itself, the library takes a short UTF-8 file with one σ for cp1252.
        matches = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=100)
        match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
        text, encoding = (str(match), _ENCODINGS[match.encoding]) if match else ("\0", "")
    if len(_CONTROL.findall(text[:4096])) > 0.05 * len(text[:4096]):
        raise InputError(
            "The file is not a text table or a workbook. Save it as .csv or .xlsx; "
            "if it is text in an unusual encoding, name that with `encoding=`."
        )
    text = text.removeprefix("\ufeff").removesuffix("\x1a").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, encoding


class DelimitedGrid(Grid):
    """The cells of a csv, tsv or txt file."""

    def __init__(self, text: str, options: ReadOptions) -> None:
        super().__init__()
        self._line_count = text.count("\n")
        refuse_above(MAX_ROWS, self._line_count, "rows")
        declared = None
        if match := _SEP_LINE.match(text):
            declared, text = match[1], text[match.end() :]
        self.separator = options.separator or declared or _guess_separator(text)
        if self.separator == " ":
            text = re.sub(r"(?m)^ +|(?<! ) +$", "", text.replace("\t", " "))
            text = _with_quoted_comments(text)
        self._data = text.encode(errors="replace")
        self._widths = [len(row) for row in islice(self._records(), HEAD_ROWS)]
        self._ragged = False
        if self._omits_name_of_row_labels():
            self._data = f'""{self.separator}'.encode() + self._data
            self._widths[0] += 1

    def _omits_name_of_row_labels(self) -> bool:
        """R's write.table gives the header one cell fewer than every row."""
        if self.separator == "," or len(self._widths) < 2 or self._widths[0] < 2:
            return False
        below = self.rows(HEAD_ROWS)[1:]
        return set(self._widths[1:]) == {self._widths[0] + 1} and any(row[-1] for row in below)

    def _records(self, stream: io.BytesIO | None = None) -> Iterator[list[str]]:
        lines = map(bytes.decode, stream or io.BytesIO(self._data))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            yield from reader
        except csv.Error as error:
            raise InputError(
                f"Line {reader.line_num} cannot be split into cells ({error}). "
                "Look for a quotation mark that is never closed."
            ) from error

    def rows(self, count: int | None = None) -> Sequence[Sequence[Cell]]:
        return [[tidy(cell) for cell in row] for row in islice(self._records(), count)]

    def columns(self, start: int, as_text: Collection[int]) -> list[Cells]:
        stream = io.BytesIO(self._data)
        for _ in islice(self._records(stream), start):
            pass
        width = max(self._widths, default=1)
        check_shape(self._line_count, width)
        try:
            # pandas can cut an overlong row in silence; a spare column catches what spills over.
            *columns, spare = self._parse(stream, width + 1, as_text)
            self._ragged = bool(is_filled(spare).any())
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                raise InputError(
                    "The file ends inside a quotation: it is cut short, or a quotation mark is "
                    "never closed. Mend it, or export it again."
                ) from error
            self._ragged = True
        return super().columns(start, as_text) if self._ragged else columns

    def _parse(self, stream: io.BytesIO, width: int, as_text: Collection[int]) -> list[Cells]:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                stream,
                sep=self.separator,
                names=range(width),
                dtype=dict.fromkeys(as_text, object),
                keep_default_na=False,
                na_values={index: [""] for index in range(width) if index not in as_text},
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        return [series_cells(series) for _, series in frame.items()]

    def check_rows(self, headers: Collection[int], samples: NDArray[np.intp]) -> None:
        records = enumerate(islice(self._records(), max(headers) + 1))
        width = max(len(row) for index, row in records if index in headers)
        if self._ragged or width < max(self._widths):
            self._refuse_long_rows(width, set(samples.tolist()))
        if not self._data.endswith(b"\n"):
            self._refuse_cut_row(width, samples)

    def _refuse_long_rows(self, width: int, samples: set[int]) -> None:
        for index, row in enumerate(self._records()):
            if index in samples and any(map(str.strip, row[width:])):
                raise InputError(
                    f"Row {index + 1} has {len(row)} cells but the header has {width}, so its "
                    f"values cannot be matched to columns. Put quotes around any cell that "
                    f"contains {self.separator!r} (as a decimal comma does), or name the column."
                )

    def _refuse_cut_row(self, width: int, samples: NDArray[np.intp]) -> None:
        """A last line with no line end, and shorter than all before it, was cut in transit."""
        if self._data[self._data.rfind(b"\n") :].count(self.separator.encode()) >= width - 1:
            return
        widths = np.array([len(row) for row in self._records()])
        is_last = samples[-1] == len(widths) - 1
        if is_last and len(samples) > 1 and widths[samples[:-1]].min() >= width > 2:
            raise InputError(
                f"The file is cut short: its last row ({len(widths)}) stops after {widths[-1]} "
                f"of {width} cells. Copy it again, or leave that row out with `skip_rows=`."
            )


def _with_quoted_comments(text: str) -> str:
    """A probe that aligns its columns by spaces puts spaces in its titles and last column too."""
    header = _ENDS_IN_COMMENT.search(text[:100_000])
    if not header or '"' in text:
        return text
    before = len(header[0].split()) - 1

    def quoted(line: str) -> str:
        cells = line.split(maxsplit=before)
        is_prose = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) < before
        if line and is_prose and not _ENDS_IN_COMMENT.match(line):
            cells = [line]
        return " ".join(f'"{cell}"' for cell in cells)

    return "\n".join(map(quoted, text.split("\n")))


def _guess_separator(text: str) -> str:
    """Return the separator that gives the most even rows and the most whole numbers."""
    lines = [line for line in text[:100_000].split("\n")[:HEAD_ROWS] if line.strip()]
    # The comma in "(Ba,La)2CuO4" separates nothing.
    lines = [_SHORT_BRACKETS.sub("", line) for line in lines]
    scores = {separator: _score(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if _is_aligned_by_spaces(lines) and _score(lines, " ") > 1.5 * scores[best]:
        return " "
    return best


def _score(lines: list[str], separator: str) -> int:
    if not any(separator in line for line in lines):
        return 0
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    split = [row for row in rows if len(row) > 1]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for row in split[-30:] for cell in row)
    if not split or (not numbers and len(rows[0]) < 2 and 2 * len(split) <= len(rows)):
        return 0
    return max(Counter(map(len, split)).values()) + numbers


def _is_aligned_by_spaces(lines: list[str]) -> bool:
    rows = [line.split() for line in lines]
    header = next((i for i, x in enumerate(lines) if _ENDS_IN_COMMENT.match(x.rstrip())), None)
    if header is not None:  # Neither the titles above it nor the words of a comment are columns.
        rows = [line.split(maxsplit=len(rows[header]) - 1) for line in lines[header:]]
    widths = Counter(len(row) for row in rows if any(map(_NUMBER.fullmatch, row[1:])))
    if not widths:
        return False
    [(width, count)] = widths.most_common(1)
    named = any(len(row) in (width, width - 1) and len(row) > 1 for row in rows[:-count])
    return count >= 0.5 * len(rows) and (named or count == len(rows) > 2)
