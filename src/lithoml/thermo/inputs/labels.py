"""What each row of a result is called, and the groups that it belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.io.output import beside_input
from lithoml.io.tables import Role, Table
from lithoml.thermo.answers import Answered
from lithoml.thermo.inputs.averages import Averages
from lithoml.thermo.results.summaries import NO_LABEL

FEW_GROUPS = 12
EVERY_ROW = "All"
_NAMES_A_PHASE = {"phase", "mineral", "min", "mineral name", "phase name"}


def column_names(table: Table, given: Iterable[str]) -> list[str]:
    """Find the columns in texts such as "Sample,Crystal". A name may hold commas of its own."""
    known = {column.name.casefold() for column in table.columns}
    texts = [given] if isinstance(given, str) else list(given)
    typed = [x for text in texts for x in ([text] if text.casefold() in known else text.split(","))]
    return list(dict.fromkeys(table.column(name.strip()).name for name in typed if name.strip()))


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
class Rows:
    """The columns that stand `before` and `after` the answers, and the labels of each row.

    `group` tells rows apart in figures and tables, under a `title`; `compared` is for contrasts,
    and `sample` for matching melts. `shown` are the places of the columns that name a row.
    """

    before: pd.DataFrame
    after: pd.DataFrame | None
    shown: Sequence[int]
    names: np.ndarray
    title: str
    is_guessed: bool
    group: np.ndarray
    compared: np.ndarray
    sample: np.ndarray

    @classmethod
    def of_table(
        cls, table: Table, group: str | None, compare: str | None, within: str | None
    ) -> Rows:
        """Return the rows of single analyses."""
        asked = group or compare
        title = table.column(asked).name if asked else _first_with_few_groups(table)
        named = [
            i
            for i, name in enumerate(table.frame.columns)
            if table.id_column and str(name) == table.id_column.name
        ]
        return cls(
            before=table.frame,
            after=None,
            shown=named[:1] or [0],
            names=np.array(table.ids, dtype=object),
            title=title,
            is_guessed=not asked,
            group=cls.samples(table, title) if title else np.full(len(table), EVERY_ROW, object),
            compared=cls.samples(table, compare),
            sample=cls.samples(table, within),
        )

    @staticmethod
    def samples(table: Table, column: str | None) -> np.ndarray:
        """Return a column's labels, or blanks if there is no column."""
        return np.array(table.labels(column) if column else [""] * len(table), dtype=object)

    def of_averages(self, averages: Averages, table: Table) -> Rows:
        """Return the rows of the groups. Each keeps the labels on which its analyses agree."""
        labels, is_lone = averages.labels, np.bincount(averages.codes) == 1
        kept = {}
        for column in table.columns:
            if column.name not in labels and column.role in _LABEL_ROLES:
                values = (
                    table.numbers(column.name).values
                    if column.is_numeric
                    else table.labels(column.name)
                )
                constant = averages.constant(pd.Series(values).replace("", np.nan))
                if constant[~is_lone | is_lone.all()].notna().mean() >= 0.5:
                    kept[column.name] = constant if column.is_numeric else constant.fillna("")

        def carried(values: np.ndarray) -> np.ndarray:
            return averages.constant(pd.Series(values)).fillna("").to_numpy(object)

        names = np.array([" ".join(filter(None, row)) for row in labels.to_numpy()], dtype=object)
        title, group = self.title, carried(self.group)
        if self.is_guessed and (not title or (group[~is_lone] == "").any()):
            first = labels.iloc[:, 0]
            is_few = first.nunique() <= FEW_GROUPS
            title, group = (
                (str(first.name), first.to_numpy()) if is_few else ("", names * 0 + EVERY_ROW)
            )
        return Rows(
            before=averages.described,
            after=pd.DataFrame(kept, index=labels.index),
            shown=range(labels.shape[1] + 1),
            names=np.where(names == "", self.names[averages.first], names),
            title=title,
            is_guessed=self.is_guessed,
            group=group,
            compared=carried(self.compared),
            sample=carried(self.sample),
        )

    def around(self, columns: pd.DataFrame) -> pd.DataFrame:
        """Return the whole table of a result."""
        table = beside_input(self.before, columns)
        if self.after is None:
            return table
        renamed = beside_input(self.after, table).iloc[:, : self.after.shape[1]]
        return pd.concat([table, renamed], axis=1)

    def points(self, columns: pd.DataFrame, answered: Answered) -> pd.DataFrame:
        """Return the rows that have an estimate, by their place, with all that sums them up."""
        flags, none = answered.answers.flags, np.zeros(len(columns), dtype=bool)
        unlabelled = flags.get("no_label", none)
        group = np.where((self.group == "") | (unlabelled & bool(self.title)), NO_LABEL, self.group)
        every = columns.assign(
            name=self.names,
            group=group,
            order=np.where(group == NO_LABEL, len(group), pd.factorize(group)[0]),
            compared=np.where(unlabelled & ~unlabelled.all(), "", self.compared),
            outside=flags["out_of_domain"],
            unlabelled=unlabelled,
        )
        return every[answered.has_estimate]


_LABEL_ROLES = (Role.ID, Role.TEXT, Role.NUMBER, Role.COORDINATE)


def _first_with_few_groups(table: Table) -> str:
    """Return the first text column that makes a few large groups, other than the phases."""
    for column in table.columns:
        if column.role in (Role.ID, Role.TEXT) and column.name.casefold() not in _NAMES_A_PHASE:
            labels = pd.Series(table.text(column.name))
            given = labels[labels != ""]
            is_few = 2 <= given.nunique() <= min(FEW_GROUPS, len(given) / 3)
            if is_few and len(given) >= 0.9 * len(labels):
                return column.name
    return ""
