"""What a screen asks of each composition: which tools judge it, and what it must pass."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.element_sets import elements_in
from lithoml.errors import InputError
from lithoml.options import one_of
from lithoml.report.columns import Column
from lithoml.screening.about import MERIT
from lithoml.screening.judges import Judge
from lithoml.tool.materials import MaterialsTool


@dataclass(frozen=True)
class Criteria:
    """`minimum` and `maximum` hold the bounds of columns. `most` is the length of the shortlist.

    With `lazy`, the columns that neither filter nor rank are worked out only for the shortlist.
    """

    judges: tuple[Judge, ...]
    excluded: tuple[str, ...]
    charge_balanced: bool
    in_domain: bool
    new_only: bool
    minimum: Mapping[str, float]
    maximum: Mapping[str, float]
    rank_by: str
    every_row: bool
    most: int
    lazy: bool
    has_lists: bool

    @property
    def tools(self) -> list[MaterialsTool]:
        return [judge.tool for judge in self.judges]

    @property
    def measured(self) -> Column | None:
        """The column of measurements on record, if a tool has one."""
        return next((tool.column(tool.measured) for tool in self.tools if tool.measured), None)

    @property
    def ranked(self) -> Column:
        """The column that orders the rows."""
        return next(column for column in number_columns(self.judges) if column.name == self.rank_by)

    @property
    def spares_rows(self) -> bool:
        """Whether a row that the first tool rules out of the top need not meet the others."""
        is_filtered = self.in_domain or self.minimum or self.maximum
        return self.lazy and self.rank_by == MERIT.name and len(self.judges) > 1 and not is_filtered

    def worth(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """The rank of each row as a number of which more is better, or NaN."""
        owners = (tool for tool in self.tools if self.rank_by in screened(tool))
        return next((tool.worth(columns, self.rank_by) for tool in owners), columns[MERIT.name])

    def wanted(self, tool: MaterialsTool) -> set[str]:
        """The columns and flags that a tool must give for every row."""
        named = {self.rank_by, *self.minimum, *self.maximum}.intersection(screened(tool))
        named |= {tool.column(name).unless_no for name in named.intersection(self.minimum)}
        return {tool.score, *(named if self.lazy else screened(tool)), *tool.screened_flags}

    def in_running_order(self) -> list[Judge]:
        """Tools that can reject a composition come first, and of those the cheapest."""

        def cost(judge: Judge) -> tuple[bool, float]:
            tool, bounded = judge.tool, {*self.minimum, *self.maximum}
            if self.spares_rows:
                return tool.is_general or not tool.score, tool.cost
            rejects = self.in_domain or MERIT.name in self.minimum or bounded & {*screened(tool)}
            return not rejects, tool.cost

        return sorted(self.judges, key=cost)


def screened(tool: MaterialsTool) -> list[str]:
    """All the columns that a tool gives in a screen."""
    return [*tool.screened, *tool.screened_last]


def number_columns(judges: Sequence[Judge]) -> list[Column]:
    """The columns of numbers that these tools give."""
    columns = (judge.tool.column(name) for judge in judges for name in screened(judge.tool))
    return [MERIT, *(column for column in columns if column.decimals is not None)]


def choose_column(judges: Sequence[Judge], typed: str, option: str) -> Column:
    """The column that is meant by its name, by its label, or by the tool whose score it is.

    "own" stands for the property of the first of a user's own models.
    """
    columns = number_columns(judges)
    meant = {words.casefold(): x for x in columns[::-1] for words in (x.words, x.label, x.name)}
    for judge in reversed(judges):
        main = judge.tool.column(judge.tool.score or judge.tool.plotted[0])
        meant["own" if judge.is_property else judge.name] = main
    try:
        return meant.get(typed.casefold()) or meant[one_of([x.name for x in columns], typed)]
    except ValueError as error:
        raise InputError(f"With the chosen `tools=`, `{option}=` takes {error}", option) from None


def read_bounds(judges: Sequence[Judge], given: Iterable[str], option: str) -> dict[str, float]:
    """Read texts such as "Tc_K=10 K". Of two bounds on one column, the tighter holds."""
    bounds: dict[str, float] = {}
    tighter = max if option == "minimum" else min
    for typed, _, text in (each.rpartition("=") for each in given):
        from lithoml.report.conditions import typed_value  # It loads the slow table reader.

        column = choose_column(judges, typed, option)
        try:
            value = typed_value(text, column)
        except InputError as error:
            raise InputError(str(error), option) from None
        bounds[column.name] = tighter(value, bounds.get(column.name, value))
    return dict(sorted(bounds.items()))


def read_excluded(given: Iterable[str]) -> tuple[str, ...]:
    """The elements of symbols, names, ranges and named sets."""
    try:
        return tuple(sorted(elements_in(",".join(given))))
    except InputError as error:
        raise InputError(str(error), "exclude") from None
