"""What a screen asks of each composition: which tools judge it, and what it must pass."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.element_sets import elements_in
from lithoml.errors import InputError
from lithoml.options import one_of
from lithoml.report.columns import Column
from lithoml.screening.judges import CHEAPEST_FIRST, Judge

MERIT = Column("merit", "Merit", decimals=4)
EXPECTED_TC = Column("Tc_expected_K", "Tc × probability", "K", 3)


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

    @property
    def has_supercon(self) -> bool:
        return any(judge.name == "supercon" for judge in self.judges)

    @property
    def ranked(self) -> Column:
        """The column that orders the rows."""
        return next(column for column in number_columns(self.judges) if column.name == self.rank_by)

    @property
    def ranks_by_tc(self) -> bool:
        """Whether a Tc or one of its bounds ranks, which then counts times its probability."""
        return self.rank_by in ("Tc_K", "Tc_low", "Tc_high")

    @property
    def spares_rows(self) -> bool:
        """Whether a row that the first tool rules out of the top need not meet the others."""
        is_filtered = self.in_domain or self.minimum or self.maximum
        return self.lazy and self.rank_by == MERIT.name and len(self.judges) > 1 and not is_filtered

    def worth(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """The rank of each row as a number of which more is better, or NaN.

        A Tc counts only as far as the compound is likely to superconduct.
        """
        values = np.asarray(columns[self.rank_by], dtype=float)
        if self.ranks_by_tc:
            return values * np.asarray(columns["p_superconductor"])
        return -values if self.ranked.low_is_best else values

    def wanted(self, judge: Judge) -> set[str]:
        """The columns and flags that a tool must give for every row."""
        tool, named = judge.tool, {self.rank_by, *self.minimum, *self.maximum}
        named |= {"Tc_K"} if EXPECTED_TC.name in named else set()
        columns = named.intersection(tool.screened) if self.lazy else tool.screened
        return {tool.score, *columns, *tool.screened_flags}

    def in_running_order(self) -> list[Judge]:
        """Tools that can reject a composition come first, and of those the cheapest."""

        def cost(judge: Judge) -> tuple[bool, int]:
            if self.spares_rows:  # Its score rules out least, and without Tc supercon is cheap.
                return judge.name == "synth", CHEAPEST_FIRST.index(judge.name)
            bounded = self.minimum.keys() & {MERIT.name, *judge.tool.screened}
            rejects = self.in_domain or bounded or self.maximum.keys() & {*judge.tool.screened}
            return not rejects, CHEAPEST_FIRST.index(judge.name)

        return sorted(self.judges, key=cost)


def number_columns(judges: Sequence[Judge]) -> list[Column]:
    """The columns of numbers that these tools give."""
    declared = {column.name: column for judge in judges for column in judge.tool.columns}
    columns = [MERIT, *(declared[name] for judge in judges for name in judge.tool.screened)]
    return columns + [EXPECTED_TC] * ("Tc_K" in declared)


def choose_column(judges: Sequence[Judge], typed: str, option: str) -> str:
    """The column that is meant by its name, or by the name of the tool whose score it is."""
    scores = {judge.name: judge.tool.score for judge in judges}
    try:
        return scores.get(typed.lower()) or one_of([x.name for x in number_columns(judges)], typed)
    except ValueError as error:
        raise InputError(f"With the chosen `tools=`, `{option}=` takes {error}", option) from None


def read_bounds(judges: Sequence[Judge], given: Iterable[str], option: str) -> dict[str, float]:
    """Read texts such as "Tc_K=10.0". Of two bounds on one column, the tighter holds."""
    bounds: dict[str, float] = {}
    for typed, _, number in (text.rpartition("=") for text in given):
        name, tighter = choose_column(judges, typed, option), max if option == "minimum" else min
        bounds[name] = tighter(float(number), bounds.get(name, float(number)))
    return dict(sorted(bounds.items()))


def read_excluded(given: Iterable[str]) -> tuple[str, ...]:
    """The elements of symbols, names, ranges and named sets."""
    try:
        return tuple(sorted(elements_in(",".join(given))))
    except InputError as error:
        raise InputError(str(error), "exclude") from None
