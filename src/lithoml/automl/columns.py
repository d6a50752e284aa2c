"""A quick look at what each column of a table could be used for."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lithoml.automl.data import targets
from lithoml.automl.data.grouping import could_group
from lithoml.automl.data.selection import select_features
from lithoml.automl.data.targets import Target
from lithoml.automl.settings import PuSettings, TableSettings
from lithoml.errors import InputError
from lithoml.io.formula_column import formula_columns
from lithoml.io.tables import DEFAULT_READING, Column, ReadOptions, Role, Source, Table, read_table

_TARGETS: dict[str, Callable[[Table, Column], Target]] = {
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

    There is a row for each `column`: its `role`, whether it is a `feature` by default, the
    `reason` if not, and whether it `could_be_feature`, `could_be_target` and `could_be_group`.
    Give the `target` once it is known, to find the columns that give it away.
    """
    if tool not in (*_TARGETS, "cluster"):
        raise InputError(f"The tool is {', '.join(_TARGETS)} or cluster, not {tool!r}.")
    if target and tool in _TARGETS:
        table, column = targets.read_with_target(source, target, reading)
        answers = _target(tool, table, column)
    else:
        table, answers = read_table(source, reading), None
    settings = PuSettings() if tool == "pu" else TableSettings()
    left_out = select_features(table, settings, answers, group).left_out
    formulas = formula_columns(table)
    return pd.DataFrame(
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
    )


def _target(tool: str, table: Table, column: Column) -> Target:
    """Read the target. One whose classes have yet to be chosen is taken as a single class."""
    try:
        return _TARGETS[tool](table, column)
    except InputError:
        return Target(column, np.zeros(len(table)), ["any"])


def _could_be_target(tool: str, table: Table, column: Column) -> bool:
    if column.role not in _TARGET_ROLES.get(tool, ()):
        return False
    try:
        target = _TARGETS[tool](table, column)
    except InputError:
        return False
    return len(target.classes) <= target.known.sum() / 2
