"""Read a user's table of formulas, marked as made or not."""

import re

from lithoml.errors import InputError
from lithoml.io.tables import ReadOptions, Source
from lithoml.synth.compounds import Compounds
from lithoml.synth.features import is_supported
from lithoml.tool.training import FormulaRows, read_formula_rows
from lithoml.wording import listing

_LABEL_HEADER = re.compile(r"(?i)(is[ _])?(made|synthesi[sz]ed|synt|label|positive|pu[ _]label)\??")


def read_compounds(
    source: Source, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Compounds, list[str]]:
    """The rows with a usable formula, and notes on what was read and left out."""
    rows = read_formula_rows(source, column, reading)
    target = rows.table.column(target).name if target else _label_column(rows)
    labels = f"The column {target!r} says which are made." if target else "All count as made."
    notes = [*rows.notes, labels, *rows.left_out(is_supported(rows.fractions), "a usable formula")]
    return Compounds.of(rows.fractions, rows.truths(target)[0] if target else True), notes


def _label_column(rows: FormulaRows) -> str | None:
    """The column that says what is made; None for a plain list of made compounds."""
    others = [column.name for column in rows.table.columns if column.name != rows.column]
    named = [name for name in others if _LABEL_HEADER.fullmatch(name)]
    likely = [name for name in others if any(rows.table.text(name)) and not rows.strangers(name)]
    if len(named) == 1 or not (named or likely):
        return next(iter(named), None)
    raise InputError(
        f"Cannot tell whether {listing(map(repr, named or likely))} marks the made compounds. "
        "Name the column that does with `target=`."
    )
