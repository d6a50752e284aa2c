"""Table cells as people read them, on a page or in a terminal."""

from typing import Any

import numpy as np
import pandas as pd


def cell_text(cell: Any) -> str:
    """Format one cell: nothing for a gap, `true` or `false`, and six significant digits.

    >>> [cell_text(cell) for cell in (float("nan"), True, 0.1 + 0.2, 1234567.0, "007")]
    ['', 'true', '0.3', '1234567', '007']
    """
    if pd.isna(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, float | np.floating):
        return f"{cell:.0f}" if 1e5 <= abs(float(cell)) < 1e15 else f"{cell:.6g}"
    return str(cell)


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    """Format every cell of a table."""
    return [[cell_text(cell) for cell in row] for row in table.itertuples(index=False, name=None)]


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """Say for each column whether it holds numbers, perhaps among limits such as <0.01."""
    return [
        column.dtype.kind in "iuf" or any(isinstance(c, float) for c in column.head(500).dropna())
        for _, column in table.items()
    ]
