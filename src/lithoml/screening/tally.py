"""All that is remembered of the chunks that have gone by. Its size is bounded."""

from collections import Counter

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import SYMBOLS
from lithoml.screening import shortlist
from lithoml.screening.candidates import FAULTS_NOTED
from lithoml.screening.criteria import Criteria
from lithoml.screening.stages import Scored

_CHUNKS_BETWEEN_SORTS = 16


class Tally:
    """Counts, the best rows, and figures for each element."""

    def __init__(self, criteria: Criteria) -> None:
        self.criteria = criteria
        self.kept = self.known = 0
        self.dropped: Counter[str] = Counter()
        self.faults: list[str] = []
        self._contenders: list[pd.DataFrame] = []
        self._sums, self._largest = np.zeros((2, len(SYMBOLS))), np.full(len(SYMBOLS), -np.inf)

    def add(self, chunk: Scored) -> None:
        self.kept += chunk.kept
        self.known += chunk.known
        self.dropped.update(chunk.dropped)
        self.faults = [*self.faults, *chunk.faults][:FAULTS_NOTED]
        self._sums += chunk.elements[:2]
        self._largest = np.maximum(self._largest, chunk.elements[2])
        self._contenders.append(chunk.best)
        waiting = sum(map(len, self._contenders[1:]))
        if len(self._contenders) > _CHUNKS_BETWEEN_SORTS and (
            waiting >= self.criteria.most or len(self._contenders) > 1000
        ):
            rows = self._merged()
            places = shortlist.contenders(rows, self.criteria.most, self.criteria.every_row)
            self._contenders = [rows.iloc[np.sort(places)]]

    def _merged(self) -> pd.DataFrame:
        """The contenders, with the ranges of a series that crossed from chunk to chunk joined."""
        rows = pd.concat(self._contenders, ignore_index=True)
        names = [name.removesuffix("_from") for name in rows if name[1:] == "_from"]
        spans = {x: [rows[f"{x}_from"].to_numpy(), rows[f"{x}_to"].to_numpy()] for x in names}
        return rows.assign(**shortlist.with_ranges(rows, spans)) if spans else rows

    def best(self) -> pd.DataFrame:
        """The shortlist, with its working columns."""
        return shortlist.shortlist(self._merged(), self.criteria.most, self.criteria.every_row)

    def elements(self) -> pd.DataFrame:
        """For each element of the kept rows, their best and their mean ranked value."""
        (counts, sums), sign = self._sums, -1 if self.criteria.ranked.low_is_best else 1
        columns = {"best": sign * self._largest}
        if not self.criteria.spares_rows:
            columns["mean"] = sign * (sums / np.maximum(counts, 1)).round(4)
        return pd.DataFrame(columns, SYMBOLS)[counts > 0]
