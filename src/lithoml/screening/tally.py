"""All that is remembered of the chunks that have gone by. Its size is bounded."""

from collections import Counter

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import SYMBOLS
from lithoml.screening import shortlist
from lithoml.screening.candidates import FAULTS_NOTED
from lithoml.screening.criteria import Criteria
from lithoml.screening.stages import Scored
from lithoml.screening.trade_off import trade_off_of

_CHUNKS_BETWEEN_SORTS = 16


class Tally:
    """Counts, the best rows, the trade-off front, and figures for each element."""

    def __init__(self, criteria: Criteria) -> None:
        self.criteria, self.trade_off = criteria, trade_off_of(criteria)
        self.kept = self.known = 0
        self.dropped: Counter[str] = Counter()
        self.faults: list[str] = []
        self._contenders: list[pd.DataFrame] = []
        self._fronts: list[pd.DataFrame] = []
        self._sums, self._largest = np.zeros((2, len(SYMBOLS))), np.full(len(SYMBOLS), -np.inf)

    def add(self, chunk: Scored) -> None:
        self.kept += chunk.kept
        self.known += chunk.known
        self.dropped.update(chunk.dropped)
        self.faults = [*self.faults, *chunk.faults][:FAULTS_NOTED]
        self._sums += chunk.elements[:2]
        self._largest = np.maximum(self._largest, chunk.elements[2])
        self._contenders.append(chunk.best)
        self._fronts.append(chunk.front)
        waiting = sum(map(len, self._contenders[1:]))
        if len(self._fronts) > _CHUNKS_BETWEEN_SORTS and (
            waiting >= self.criteria.most or len(self._fronts) > 1000
        ):
            rows = self._merged()
            places = shortlist.contenders(rows, self.criteria.most, self.criteria.every_row)
            self._contenders, self._fronts = [rows.iloc[np.sort(places)]], [self.front()]

    def _merged(self) -> pd.DataFrame:
        """The contenders, with the ranges of a series that crossed from chunk to chunk joined."""
        rows = pd.concat(self._contenders, ignore_index=True)
        names = [name.removesuffix("_from") for name in rows if name[1:] == "_from"]
        spans = {x: [rows[f"{x}_from"].to_numpy(), rows[f"{x}_to"].to_numpy()] for x in names}
        return rows.assign(**shortlist.with_ranges(rows, spans)) if spans else rows

    def best(self) -> pd.DataFrame:
        """The shortlist, with its working columns."""
        return shortlist.shortlist(self._merged(), self.criteria.most, self.criteria.every_row)

    def front(self) -> pd.DataFrame:
        """The trade-off front of the rows that are not doubtful."""
        return self.trade_off.front(pd.concat(self._fronts, ignore_index=True))

    def elements(self) -> pd.DataFrame:
        """For each element of the kept rows, their number and their mean and best ranked value."""
        (counts, sums), sign = self._sums, -1 if self.criteria.ranked.low_is_best else 1
        columns = {
            "element": SYMBOLS,
            "compositions": counts.astype(int),
            "mean": sign * (sums / np.maximum(counts, 1)).round(4),
            "best": sign * self._largest,
        }
        table = pd.DataFrame(columns)[counts > 0].reset_index(drop=True)
        return table.drop(columns="mean") if self.criteria.spares_rows else table
