"""Overrides for each guess of the table reader. Light enough to import for `--help`."""

import codecs
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lithoml.options import Option, check_fields, column, count, switch

_DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ROW_SPAN = re.compile(r"(\d{1,7})(?:-(\d{1,7}))?")


def _decimal_mark(typed: str) -> str:
    if str(typed).lower() not in _DECIMAL_MARKS:
        raise ValueError(f"point or comma; not {typed!r}.")
    return _DECIMAL_MARKS[typed.lower()]


def _separator(typed: str) -> str | None:
    separator = _SEPARATORS.get(str(typed).lower(), str(typed))
    if separator and (len(separator) != 1 or separator in '"\r\n' or not separator.isascii()):
        raise ValueError(f"one character, tab or space; not {typed!r}.")
    return separator or None


def _encoding(typed: str) -> str | None:
    try:
        return typed if typed and codecs.lookup(typed) else None
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"the name of an encoding, such as cp1251; not {typed!r}.") from None


def _meanings(typed: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    if isinstance(typed, Mapping):
        return {str(name): str(meaning) for name, meaning in typed.items()}
    meanings = {}
    for pair in typed:
        name, _, meaning = (part.strip() for part in str(pair).rpartition("="))
        if not name or not meaning:
            raise ValueError(f"COLUMN=MEANING, such as Na20=Na2O; not {pair!r}.")
        meanings[name] = meaning
    return meanings


def _rows(typed: str | int | Iterable[int]) -> frozenset[int]:
    items = [typed] if isinstance(typed, str) or not isinstance(typed, Iterable) else typed
    rows: set[int] = set()
    for span in filter(None, ",".join(map(str, items)).replace(" ", "").split(",")):
        if not (match := _ROW_SPAN.fullmatch(span)) or not int(match[1]):
            raise ValueError(f"row numbers from 1, such as 5,20-24; not {span!r}.")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        rows.update(range(first, last + 1))
    return frozenset(rows)


_ROWS = Option("rows", "", "", default=(), parse=_rows, metavar="ROWS")
_SHEET = Option(
    "sheet", "Sheet", "The sheet to read, by name or number.", metavar="NAME", widget="sheet"
)
_OVERRIDES = (
    count(
        "header_row",
        "Header row",
        "The row of column names; 0 if there is none.",
        None,
        0,
        5_000_000,
    ),
    Option(
        "samples_in",
        "Samples are in",
        "Whether each sample is a row or a column.",
        choices=("rows", "columns"),
    ),
    column("id_column", "Samples are named by", "The column that names the samples."),
    Option(
        "read_as",
        "Read columns as",
        "What a column holds: Na20=Na2O, Au=ppb, P=number.",
        default={},
        many=True,
        parse=_meanings,
        metavar="COLUMN=MEANING",
        widget="lines",
    ),
    _ROWS.but(name="skip_rows", label="Rows to leave out", help="Leave out rows: 5,20-24."),
    _ROWS.but(name="keep_rows", label="Rows to keep", help="Read skipped rows as samples."),
    Option(
        "missing",
        "Means not measured",
        "Text for 'not measured'.",
        default=(),
        many=True,
        widget="lines",
    ),
    switch(
        "keep_negatives",
        "Keep negative numbers",
        "Negative concentrations are not detection limits.",
    ),
    Option(
        "decimal",
        "Decimal mark",
        "The decimal mark: point or comma.",
        parse=_decimal_mark,
        metavar="[point|comma]",
    ),
    Option(
        "separator",
        "Between cells",
        "Between cells: a character, tab or space.",
        parse=_separator,
        metavar="CHAR",
    ),
    Option(
        "encoding",
        "Encoding",
        "A text file's encoding, such as cp1251.",
        parse=_encoding,
        metavar="NAME",
    ),
)
READING = (_SHEET, *(option.but(advanced=True) for option in _OVERRIDES))


@dataclass(frozen=True)
class ReadOptions:
    """What you know about a table. Whatever is left unset is worked out from the file.

    Rows count from 1, as a spreadsheet shows them. Where samples stand in columns, `header_row`,
    `skip_rows` and `keep_rows` count columns instead.

    Parameters
    ----------
    sheet : str or int, optional
        The sheet's name, or its number from 1.
    encoding : str, optional
        A text file's encoding, such as "cp1251".
    separator : str, optional
        What stands between cells: one character, "tab" or "space".
    decimal : {"point", "comma", ".", ","}, optional
        The decimal mark.
    header_row : int, optional
        The row of column names; 0 when there is none.
    samples_in : {"rows", "columns"}, optional
        Whether each sample is a row or a column. With "rows", a long table is not pivoted.
    id_column : str, optional
        The column that names the samples.
    read_as : dict
        What a column holds: an analyte ("Na2O", "SiO2 cpx", "Au ppb"), a unit, "text" or "number".
    missing : str or list of str
        Further cell contents that mean "not measured".
    keep_negatives : bool
        Read negative concentrations as numbers rather than as detection limits.
    skip_rows, keep_rows : int, list of int, or text such as "5,20-24"
        Rows to leave out, and rows to read though they look like headings, notes or statistics.

    Examples
    --------
    >>> options = ReadOptions(decimal="comma", missing="99", skip_rows="5,7-8")
    >>> options.decimal, options.missing, options.rows("skip_rows")
    (',', ('99',), [5, 7, 8])
    """

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ",", "point", "comma"] | None = None
    header_row: int | None = None
    samples_in: Literal["rows", "columns"] | None = None
    id_column: str | None = None
    read_as: Mapping[str, str] = field(default_factory=dict)
    missing: Collection[str] = ()
    keep_negatives: bool = False
    skip_rows: Collection[int] | str | int = frozenset()
    keep_rows: Collection[int] | str | int = frozenset()

    def __post_init__(self) -> None:
        check_fields(self, READING)

    def __repr__(self) -> str:
        given = (f"{k}={v!r}" for k, v in vars(self).items() if v or (v == 0 and v is not False))
        return f"ReadOptions({', '.join(given)})"

    def rows(self, option: Literal["skip_rows", "keep_rows"]) -> list[int]:
        """Return the rows that an option names."""
        return sorted(getattr(self, option))


DEFAULT_READING = ReadOptions()
