"""A value typed in a filter or a limit, and how the cells of a column compare with it."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.io.tables.words.cell_values import Kind, read_cell
from lithoml.io.tables.words.vocabulary import unit_named
from lithoml.options import Option
from lithoml.report.columns import Column

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_IN_PPM = {"wt%": 1e4, "ppm": 1.0, "ppb": 1e-3}
_TYPED = re.compile(r"(.*\d\.?)\s*(\D*)")


def typed_value(text: str, column: Column) -> float:
    """Return a typed number in the column's unit.

    Concentrations are converted. A percentage is a share only where the column has no unit.

    >>> silica, score = Column("SiO2", "SiO2", "wt%"), Column("score", "Score", decimals=2)
    >>> typed_value("50%", silica), typed_value("500 ppm", silica), typed_value("50 %", score)
    (50.0, 0.05, 0.5)
    """
    match = _TYPED.fullmatch(text.strip())
    digits, unit = match.groups() if match else (text, "")
    try:
        number = Option("value", "", "", float).checked(digits)
    except InputError:
        raise InputError(f"{column.label} holds numbers; {text!r} is none.") from None
    if _bare(unit) in ("", _bare(column.unit)):
        return number
    given, own = (_IN_PPM.get(unit_named(each) or "") for each in (unit, column.unit))
    if given and own:
        return number * given / own
    if unit == "%" and not column.unit and column.decimals is not None:
        return number / 100
    held = f"is in {column.unit}" if column.unit else "has no stated unit"
    raise InputError(f"{column.words} {held}. Type the number without {unit!r}.")


def compared(cells: pd.Series, relation: str, value: float) -> np.ndarray:
    """Return which cells surely stand in this relation to the value.

    A cell such as "<0.5" passes if every value that it allows would pass.

    >>> compared(pd.Series([0.2, "<0.5", "<2", 3.0, None]), "<", 1).tolist()
    [True, True, False, False, False]
    """
    least = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    most = least.copy()
    for row in np.flatnonzero(np.isnan(least) & cells.notna().to_numpy()):
        kind, number, _ = read_cell(str(cells.iloc[row]))
        least[row] = most[row] = number
        if kind is Kind.BELOW:  # With no limit given, it is below anything that was measured.
            least[row] = 0
            most[row] = np.nextafter(number, 0) if number > 0 else 0
        elif kind is Kind.ABOVE:
            least[row] = np.nextafter(number, np.inf)
            most[row] = np.inf
    if relation == "!=":
        return (most < value) | (least > value)
    return RELATIONS[relation](least, value) & RELATIONS[relation](most, value)


def _bare(unit: str) -> str:
    return re.sub(r"[\s.°]", "", unit).casefold()
