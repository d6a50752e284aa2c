"""From rows to a shortlist: the best of each series, then of each host, with doubtful rows last.

The tables here have four working columns beside those that a user sees.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

WORKING = ("series", "host", "doubtful", "worth")
NEARLY_BEST = 0.1
"""The range of a variable holds the rows whose worth is within this share of the best's."""

Rows: TypeAlias = Mapping[str, np.ndarray] | pd.DataFrame


def ranking(rows: Rows) -> np.ndarray:
    """The places of the rows, best first; equal ones stay in order, and unanswered ones go last."""
    worth = np.asarray(rows["worth"])
    return np.lexsort((-worth, np.asarray(rows["doubtful"]), np.isnan(worth)))


def _firsts(numbers: np.ndarray) -> np.ndarray:
    return ~pd.Series(numbers).duplicated().to_numpy()


def contenders(rows: Rows, most: int, every_row: bool) -> np.ndarray:
    """The places of the rows that may yet be among the `most` best, best first."""
    order = ranking(rows)
    if every_row:
        return order[:most]
    order = order[_firsts(np.asarray(rows["series"])[order])]
    # One host more, since a series that goes on in the next chunk may move to another.
    return order[np.cumsum(_firsts(np.asarray(rows["host"])[order])) <= most + 1]


def floors(rows: Rows, assured: np.ndarray, most: int, every_row: bool) -> np.ndarray:
    """For each row, the worth below which it cannot change the shortlist; NaN if there is none.

    `assured` is the worth of some sound rows, and NaN for the others.
    """
    worth, series, host = pd.Series(assured), np.asarray(rows["series"]), np.asarray(rows["host"])

    def last_place(values: pd.Series) -> float:
        return values.nlargest(most + 1).min() if values.count() > most else np.nan

    if every_row or not len(worth):
        return np.full(len(worth), last_place(worth))
    # A series that has two hosts, or may go on in another chunk, assures neither of anything.
    stays = pd.Series(host).groupby(series).transform("nunique") == 1
    stays &= (series != series[0]) & (series != series[-1])
    hosts = worth.where(stays).groupby(host)
    own = np.fmax(worth.groupby(series).transform("max"), hosts.transform("max").where(stays))
    return (1 - NEARLY_BEST) * np.fmax(own.to_numpy(), last_place(hosts.max()))


def shortlist(rows: pd.DataFrame, most: int, every_row: bool) -> pd.DataFrame:
    """The best rows, best first."""
    best = rows.iloc[contenders(rows, most, every_row)]
    return (
        (best if every_row else best[_firsts(best["host"].to_numpy())])
        .head(most)
        .reset_index(drop=True)
    )


def with_ranges(rows: Rows, spans: Mapping[str, Sequence[np.ndarray]]) -> dict[str, np.ndarray]:
    """For each row, how far each variable runs in its series while the worth is nearly the best.

    `spans` gives each variable's least and largest value in each row.
    """
    series, worth = pd.Series(np.asarray(rows["series"])), np.asarray(rows["worth"])
    order = ranking(rows)
    leaders = order[_firsts(series.to_numpy()[order])]
    best = series.map(pd.Series(worth[leaders], series.to_numpy()[leaders])).to_numpy()
    doubt = series.map(pd.Series(np.asarray(rows["doubtful"])[leaders], series.to_numpy()[leaders]))
    near = (worth >= best - NEARLY_BEST * abs(best)) & (np.asarray(rows["doubtful"]) == doubt)
    return {
        f"{name}_{end}": pd.Series(values).where(near).groupby(series).transform(extreme).to_numpy()
        for name, ends in spans.items()
        for values, end, extreme in zip(ends, ("from", "to"), ("min", "max"), strict=True)
    }
