"""Table cells as people read them, on a page or in a terminal."""

from typing import Any

import numpy as np
import pandas as pd

_MOST_DECIMALS, _DIGITS = 6, 4


def cell_text(cell: Any, decimals: int | None = None) -> str:
    """Format one cell: nothing for a gap, `true` or `false`, and `decimals` or else six digits.

    >>> [cell_text(cell) for cell in (float("nan"), True, 0.1 + 0.2, 1234567.0, "007")]
    ['', 'true', '0.3', '1234567', '007']
    """
    if pd.isna(cell) is True or cell is pd.NA:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, float | np.floating):
        size = abs(float(cell))
        if decimals is not None and size < 1e15 and not 0 < size < 0.5 * 10.0**-decimals:
            return f"{cell:.{decimals}f}"
        return f"{cell:.0f}" if 1e5 <= size < 1e15 else f"{cell:.6g}"
    return str(cell)


def decimals_of(column: pd.Series) -> int | None:
    """Return the decimals that all of a column's numbers are shown with; None if it has none.

    They are as many as the numbers were written with or, for computed ones, four digits' worth.

    >>> decimals_of(pd.Series([1.5, 2.25, 3.0])), decimals_of(pd.Series([100 / 3, 50.0]))
    (2, 2)
    """
    if column.dtype.kind != "f":
        return None
    values = column.to_numpy(float, na_value=np.nan)
    values = np.abs(values[np.isfinite(values) & (values != 0)])
    for decimals in range(_MOST_DECIMALS + 1):
        if np.allclose(values, values.round(decimals), rtol=1e-11, atol=0):
            return decimals
    return int(np.clip(_DIGITS - 1 - np.floor(np.log10(np.median(values))), 0, _MOST_DECIMALS))


def is_numeric(column: pd.Series) -> bool:
    """Say whether a column holds numbers, perhaps among limits such as <0.01."""
    cells = column.dropna().head(500) if column.dtype == object else ()
    return column.dtype.kind in "iuf" or any(isinstance(cell, float) for cell in cells)
