"""What each row of a result is called, and the groups that it belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import Role, Table
from lithoml.io.tables.labels import label_key
from lithoml.report.marks import Axis
from lithoml.thermo.averages import Averages
from lithoml.thermo.inputs.reading import SHEET, labels_in
from lithoml.thermo.inputs.spots import NAMES_A_PHASE
from lithoml.wording import listing

FEW_GROUPS = 12
_MOST_COLOURS = 24
_LABEL_ROLES = (Role.ID, Role.TEXT, Role.NUMBER, Role.COORDINATE)


def column_names(table: Table, given: Iterable[str]) -> list[str]:
    """Find the columns in texts such as "Sample,Crystal". A name may hold commas of its own."""
    known = {column.name.casefold() for column in table.columns}
    typed = [x for text in given for x in ([text] if text.casefold() in known else text.split(","))]
    return list(dict.fromkeys(table.column(name.strip()).name for name in typed if name.strip()))


def comparison(table: Table, typed: str | None) -> tuple[str | None, list[str]]:
    """Read "Zone" or "Zone=core,rim" as a column, and the groups that are picked from it."""
    if not typed or "=" not in typed or typed in (column.name for column in table.columns):
        return typed, []
    column, _, picked = typed.partition("=")
    return column.strip(), picked.split(",")


def picked_groups(compared: pd.Series, picked: Sequence[str]) -> list[str]:
    """Return the labels to compare, in order: those that were picked, or else all."""
    labels = {label_key(label): label for label in compared.unique() if label}
    if unknown := [each for each in picked if label_key(each) not in labels]:
        raise InputError(
            f"`compare=` has no group {unknown[0]!r}; there are {listing(labels.values())}."
        )
    return [labels[key] for key in dict.fromkeys(map(label_key, picked)) or labels]


def labels_of(
    table: Table, keys: Sequence[str], others: Iterable[str | None], notes: list[str]
) -> pd.DataFrame:
    """Return the labels to average by. Groups to be compared or matched within are kept apart."""
    labels = pd.DataFrame({name: table.labels(name) for name in keys}, dtype=object)
    for name in dict.fromkeys(table.column(each).name for each in others if each):
        values = pd.Series(table.labels(name), dtype=object)
        labelled = (labels != "").all(axis=1)
        if (values[labelled].groupby([labels[k] for k in labels]).nunique() > 1).any():
            notes.append(f"Analyses with different values of {name} were not averaged together.")
            labels[name] = values
    return labels


@dataclass(frozen=True)
class RowLabels:
    """The columns that stand `before` and `after` the answers, and the `labels` of each row.

    These are its `name`; its `group`, which tells rows apart in figures and tables, under a
    `title`; what it is `compared` as; and its `sample`, for matching melts. `shown` are the places
    of the columns that name a row.
    """

    before: pd.DataFrame
    after: pd.DataFrame
    shown: Sequence[int]
    title: str
    labels: pd.DataFrame

    @classmethod
    def of_table(
        cls, table: Table, group: str | None, compare: str | None, within: str | None
    ) -> RowLabels:
        """Return the rows of single analyses."""
        title = table.column(group).name if group else _first_with_few_groups(table)
        columns = {"group": title, "compared": compare, "sample": within}
        labels = {role: labels_in(table, column) for role, column in columns.items()}
        headers = [str(name) for name in table.frame.columns]
        name = table.id_column.name if table.id_column else None
        shown = [headers.index(name)] if name in headers else [0]
        named = pd.DataFrame({"name": table.ids} | labels, dtype=object)
        return cls(table.frame, pd.DataFrame(), shown, title, named)

    def of_averages(self, averages: Averages, table: Table, is_guessed: bool) -> RowLabels:
        """Return the rows of the groups. Each keeps the labels on which its analyses agree."""
        keys = averages.labels
        is_lone = np.bincount(averages.codes) == 1
        kept = {}
        for column in table.columns:
            if column.name not in keys and column.role in _LABEL_ROLES:
                name = column.name
                values = table.numbers(name).values if column.is_numeric else table.labels(name)
                constant = averages.constant(pd.Series(values).replace("", np.nan))
                if constant[~is_lone | is_lone.all()].notna().mean() >= 0.5:
                    kept[name] = constant if column.is_numeric else constant.fillna("")
        labels = self.labels.apply(averages.constant).fillna("")
        names = pd.Series([" ".join(filter(None, row)) for row in keys.to_numpy()])
        labels["name"] = names.where(names != "", labels["name"])
        title = self.title
        if is_guessed and (labels["group"][~is_lone] == "").any():
            title = ""
            labels["group"] = ""
        shown = range(keys.shape[1] + 1)
        return RowLabels(averages.described, pd.DataFrame(kept), shown, title, labels)

    def colours(self, rows: np.ndarray) -> Axis | None:
        """Return some rows' groups, if they are few enough to colour. All figures colour alike."""
        groups = self.labels["group"]
        every = list(groups.unique())
        if not 1 < len(every) <= _MOST_COLOURS:
            return None
        return Axis("group", self.title, groups.to_numpy(object)[rows], labels=every)

    def around(self, columns: pd.DataFrame) -> pd.DataFrame:
        """Return the whole table of a result."""
        table = beside_input(self.before, columns)
        if self.after.empty:
            return table
        renamed = beside_input(self.after, table).iloc[:, : self.after.shape[1]]
        return pd.concat([table, renamed], axis=1)


def _first_with_few_groups(table: Table) -> str:
    """Return the first text column that makes a few large groups, other than the phases."""
    for column in table.columns:
        names_phase = column.name.casefold() in NAMES_A_PHASE or column.name == SHEET
        if column.role in (Role.ID, Role.TEXT) and not names_phase:
            given = [label for label in table.text(column.name) if label]
            is_few = 2 <= len(set(given)) <= min(FEW_GROUPS, len(given) / 3)
            if is_few and len(given) >= 0.9 * len(table):
                return column.name
    return ""
