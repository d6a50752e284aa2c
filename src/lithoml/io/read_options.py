"""Overrides for each guess of the table reader. Light enough to import for `--help`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows about a table. Whatever is left unset is worked out from the file.

    Rows count from 1, as a spreadsheet shows them. Where samples stand in columns, `header_row`,
    `skip_rows` and `keep_rows` count columns instead.
    """

    sheet: str | None = None
    """The sheet's name, or its number from 1."""
    encoding: str | None = None
    separator: str | None = None
    """One character, "tab" or "space"."""
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    """The row of column names; 0 when there is none."""
    samples_in: Literal["rows", "columns"] | None = None
    id_column: str | None = None
    read_as: Mapping[str, str] = field(default_factory=dict)
    """Header -> an analyte ("Na2O", "SiO2 cpx", "Au ppb"), a unit, "text" or "number"."""
    missing: Collection[str] = ()
    """Further cell contents that mean "not measured"."""
    keep_negatives: bool = False
    """Read negative concentrations as numbers rather than as detection limits."""
    skip_rows: Collection[int] = ()
    keep_rows: Collection[int] = ()


DEFAULT_READING = ReadOptions()
