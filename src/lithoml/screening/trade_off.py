"""The trade-off front: the compositions that no other beats in both of two measures."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.screening.criteria import EXPECTED_TC, MERIT, Criteria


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
    }.get(tuple(judge.name for judge in criteria.judges), TradeOff(MERIT.name, EXPECTED_TC.name))
