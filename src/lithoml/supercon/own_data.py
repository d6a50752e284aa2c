"""Read a user's table of formulas and critical temperatures."""

import re

import numpy as np

from lithoml.errors import InputError
from lithoml.io.tables import ReadOptions, Source, Table
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.features import ELEMENTS
from lithoml.tool.training import read_formula_rows
from lithoml.wording import listing

MAX_TC_K = 1000
_TC_HEADER = re.compile(
    r"(?<![a-z])t[ _]?c(?![a-z])|(critical|transition)[ _.]*temp", re.IGNORECASE
)
_OTHER_UNITS = re.compile(r"(?<![A-Za-z])mK|°\s*[CF]|℃|[(\[]C[)\]]|(?i:celsius)")


def read_measurements(
    source: Source, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Transitions, list[str]]:
    """The rows with a readable formula and a Tc in K, and notes on what was read and left out."""
    rows = read_formula_rows(source, column, reading)
    target = rows.table.column(target).name if target else _tc_column(rows.table)
    if _OTHER_UNITS.search(target):
        message = f"The column {target!r} is not in kelvin. Convert it, and rename it."
        raise InputError(message, "target")
    measured = rows.table.numbers(target)
    tc = np.where(measured.below, 0, measured.values)  # "<1.8": no transition was found
    is_supported = rows.fractions[:, :ELEMENTS].sum(axis=1) > 1 - 1e-6
    usable = is_supported & (tc >= 0) & (tc <= MAX_TC_K) & ~measured.above
    notes = [
        *rows.notes,
        f"Tc is the column {target!r}, in K.",
        *rows.left_out(usable, f"a usable formula or a Tc from 0 to {MAX_TC_K} K"),
    ]
    return Transitions(rows.fractions, rows.formulas, tc, np.ones(len(tc), int))[usable], notes


def _tc_column(table: Table) -> str:
    numeric = [column.name for column in table.columns if column.is_numeric]
    named = [name for name in numeric if _TC_HEADER.search(name)]
    exact = [name for name in named if re.fullmatch(r"(?i)t_?c[\W_]*k?\W*", name)]
    choices = exact or named or numeric
    if len(choices) != 1:
        columns = listing((repr(name) for name in choices or table.frame), most=12)
        raise InputError(f"Cannot tell which column is Tc among {columns}. Name it with `target=`.")
    return choices[0]
