"""Read a user's table of formulas, marked as made or not."""

import re

import numpy as np

from lithoml.errors import InputError
from lithoml.io.tables import ReadOptions, Source, Table, listing
from lithoml.synth.compounds import Compounds
from lithoml.synth.features import is_supported
from lithoml.tool.training import read_formula_rows

_LABEL_HEADER = re.compile(r"(?i)(is[ _])?(made|synthesi[sz]ed|synt|label|positive|pu[ _]label)\??")
_MADE = re.compile(r"(?i)1([.,]0*)?|true|yes|y|made|p|positive")
_UNLABELED = re.compile(r"(?i)0([.,]0*)?|-1|false|no|n|u|unlabell?ed|unknown|n/?a|nan|[-?]?")


def read_compounds(
    source: Source, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Compounds, list[str]]:
    """The rows with a usable formula, and notes on what was read and left out."""
    rows = read_formula_rows(source, column, reading)
    target = rows.table.column(target).name if target else _label_column(rows.table, rows.column)
    labels = f"The column {target!r} says which are made." if target else "All count as made."
    notes = [*rows.notes, labels, *rows.left_out(is_supported(rows.fractions), "a usable formula")]
    return Compounds.of(rows.fractions, _made(rows.table, target) if target else True), notes


def _label_column(table: Table, formulas: str) -> str | None:
    """The column that says what is made; None for a plain list of made compounds."""
    others = [column.name for column in table.columns if column.name != formulas]
    named = [name for name in others if _LABEL_HEADER.fullmatch(name)]
    likely = [name for name in others if any(table.text(name)) and not _strangers(table, name)]
    if len(named) == 1 or not (named or likely):
        return next(iter(named), None)
    raise InputError(
        f"Cannot tell whether {listing(map(repr, named or likely))} marks the made compounds. "
        "Name the column that does with `target=`."
    )


def _strangers(table: Table, name: str) -> list[str]:
    """The cells of a column that are no label."""
    cells = {cell.strip() for cell in table.text(name)}
    return sorted(
        cell for cell in cells if not (_MADE.fullmatch(cell) or _UNLABELED.fullmatch(cell))
    )


def _made(table: Table, target: str) -> np.ndarray:
    if strangers := _strangers(table, target):
        raise InputError(
            f"The column {target!r} holds {listing(map(repr, strangers))}. "
            "Mark made compounds with 1, and the others with 0 or nothing.",
            "target",
        )
    return np.array([bool(_MADE.fullmatch(cell.strip())) for cell in table.text(target)])
