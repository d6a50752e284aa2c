"""A quick look at what each column of a table could be used for."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lithoml.automl.data import targets
from lithoml.automl.data.grouping import could_group
from lithoml.automl.data.selection import IN_TOTAL_IRON, select_features
from lithoml.automl.data.targets import TargetColumn
from lithoml.automl.settings import Settings
from lithoml.chemistry.oxides import TOTAL_IRON
from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns
from lithoml.io.tables import (
    DEFAULT_READING,
    InputColumn,
    ReadOptions,
    Role,
    Source,
    Table,
    read_table,
)

_TARGETS: dict[str, Callable[[Table, InputColumn], TargetColumn]] = {
    "classify": targets.class_target,
    "regress": targets.number_target,
    "pu": targets.pu_target,
}
_TARGET_ROLES = {
    "classify": (Role.TEXT, Role.NUMBER, Role.ID),
    "regress": (Role.NUMBER, Role.ANALYTE),
    "pu": (Role.TEXT, Role.NUMBER),
}


def describe_columns(
    source: Source,
    tool: str = "classify",
    target: str | None = None,
    *,
    group: str | None = None,
    reading: ReadOptions = DEFAULT_READING,
) -> pd.DataFrame:
    """Say, without training anything, how "classify", "regress", "pu" or "cluster" sees a table.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    tool : str
        The tool that would learn from it.
    target, group : str, optional
        Give these once they are known, to find the columns that give the target away.
    reading : ReadOptions, optional
        Overrides for the table reader.

    Returns
    -------
    DataFrame
        A row for each `column`: its `role`, whether it is a `feature` by default, the `reason` if
        not, and whether it `could_be_feature`, `could_be_target` and `could_be_group`.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> describe_columns(ROCKS, "classify", "Setting").set_index("column")["reason"]["Latitude"]
    'a coordinate'
    """
    if tool not in (*_TARGETS, "cluster"):
        raise InputError(f"The tool is {', '.join(_TARGETS)} or cluster, not {tool!r}.")
    if target and tool in _TARGETS:
        table, column = targets.read_with_target(source, target, reading)
        return uses_of_columns(table, tool, column, group)
    return uses_of_columns(read_table(source, reading), tool, None, group)


def uses_of_columns(
    table: Table, tool: str, target: InputColumn | None = None, group: str | None = None
) -> pd.DataFrame:
    """Describe the columns of a table that has been read."""
    answers = _target(tool, table, target) if target else None
    selection = select_features(table, Settings(all_numbers=tool == "pu"), answers, group)
    left_out = selection.left_out
    # Naming FeO and Fe2O3 gives two features, so the one that they make has a row of its own.
    iron = [
        column.name
        for column in table.columns
        if column.analyte in ("FeO", "Fe2O3")
        and column.role is Role.ANALYTE
        and column.name not in left_out
        and len(table.analyses) == 1
    ]
    has_total = any(c.analyte in TOTAL_IRON and c.name not in left_out for c in table.columns)
    is_split = len(iron) + has_total > 1
    left_out |= dict.fromkeys(iron if is_split else (), IN_TOTAL_IRON)
    formulas = formula_columns(table)
    rows: list[dict[str, object]] = [
        {
            "column": column.name,
            "role": column.role.value,
            "feature": column.name not in left_out,
            "reason": left_out.get(column.name, ""),
            "could_be_feature": column.is_numeric or column.name in formulas,
            "could_be_target": _could_be_target(tool, table, column),
            "could_be_group": could_group(table, column),
        }
        for column in table.columns
    ]
    if is_split and not has_total:
        place = [row["column"] for row in rows].index(iron[-1])
        total = {"column": "FeOt", "feature": True, "reason": "", "could_be_target": False}
        rows.insert(place + 1, rows[place] | total)
    return pd.DataFrame(rows)


def _target(tool: str, table: Table, column: InputColumn) -> TargetColumn:
    """Read the target. One whose classes have yet to be chosen is taken as a single class."""
    try:
        return _TARGETS[tool](table, column)
    except InputError:
        return TargetColumn(column, np.zeros(len(table)), ["any"])


def _could_be_target(tool: str, table: Table, column: InputColumn) -> bool:
    if column.role not in _TARGET_ROLES.get(tool, ()):
        return False
    try:
        target = _TARGETS[tool](table, column)
    except InputError:
        return False
    return len(target.classes) <= target.known.sum() / 2
