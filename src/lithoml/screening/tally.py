"""All that is remembered of the chunks that have gone by. Its size is bounded."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import SYMBOLS
from lithoml.screening.criteria import MERIT, Criteria
from lithoml.screening.stages import FAULTS_NOTED, Scored


class TradeOff(NamedTuple):
    """Two columns to be traded. More is better, except for `up` with a `sign` of -1."""

    across: str
    up: str
    sign: int = 1

    def front(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that no other equals or beats in both, by falling `across`; of twins, the first.

        >>> TradeOff("a", "b").front(pd.DataFrame({"a": [1, 2, 3], "b": [1, 5, 4]})).index.tolist()
        [2, 1]
        """
        across, up = table[self.across].to_numpy(), self.sign * table[self.up].to_numpy()
        order = np.lexsort((-up, -across))
        order = order[np.isfinite(across + up)[order]]
        record = np.maximum.accumulate(np.append(-np.inf, up[order]))
        return table.iloc[order[up[order] > record[:-1]]]


def trade_off_of(criteria: Criteria) -> TradeOff:
    """With supercon, the chance of success against the prize; otherwise the two best measures."""
    return {
        ("synth", "perovskite"): TradeOff("score", "p_perovskite"),
        ("synth",): TradeOff("score", "e_hull_eV", -1),
        ("perovskite",): TradeOff("p_perovskite", "tau", -1),
    }.get(tuple(judge.name for judge in criteria.judges), TradeOff(MERIT, "Tc_K"))


class Tally:
    """Counts, the `most` best rows, the trade-off front, and figures for each element."""

    def __init__(self, criteria: Criteria, most: int) -> None:
        self.rank_by, self.trade_off, self._most = criteria.rank_by, trade_off_of(criteria), most
        self.kept = self.known = 0
        self.dropped: Counter[str] = Counter()
        self.faults: list[str] = []
        self.front = pd.DataFrame()
        self._contenders: list[pd.DataFrame] = []
        self._sums, self._largest = np.zeros((2, len(SYMBOLS))), np.full(len(SYMBOLS), -np.inf)

    def add(self, chunk: Scored) -> None:
        table = chunk.table
        self.front = self.trade_off.front(pd.concat([self.front, table]) if self.kept else table)
        self.kept += len(table)
        self.known += int(table["known"].sum())
        self.dropped.update(chunk.dropped)
        self.faults = [*self.faults, *chunk.faults][:FAULTS_NOTED]
        self._sums += chunk.elements[:2]
        self._largest = np.maximum(self._largest, chunk.elements[2])
        if len(table) or not self._contenders:
            self._contenders.append(table)
        if sum(map(len, self._contenders)) > 2 * self._most:
            self._contenders = [self.best()]

    def best(self) -> pd.DataFrame:
        """The best rows, best first; equal ones stay in the order of the space."""
        rows = pd.concat(self._contenders, ignore_index=True)
        order = np.argsort(-rows[self.rank_by].to_numpy(), kind="stable")
        return rows.iloc[order[: self._most]].reset_index(drop=True)

    def elements(self) -> pd.DataFrame:
        """For each element of the kept rows, their number and their mean and best rank value."""
        counts, sums = self._sums
        columns = {
            "element": SYMBOLS,
            "compositions": counts.astype(int),
            "mean": (sums / np.maximum(counts, 1)).round(4),
            "best": self._largest,
        }
        return pd.DataFrame(columns)[counts > 0].reset_index(drop=True)
