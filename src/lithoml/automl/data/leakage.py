"""Columns that would raise a score without teaching anything: row numbers, and the target again."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lithoml.io.tables import id_rank

_NEAR_CERTAIN = 0.99
_SAME_ORDER = 0.999
_FEWEST_ROWS = 10
_NAMELESS = re.compile(r"column \d+|unnamed.*|row.{0,7}|idx|level_0|.*[ _](?:no\.?|nr|index)")
_ALWAYS_OURS = re.compile(r"prediction(?:_low|_high)?|probability|typicality|cluster")
_OURS_BESIDE_FLAGS = re.compile(
    r"(?:p|score|delta|n|check|by)_.+|.+_(?:low|high|sd|iqr|scatter|score|known_K)|PC\d+|score|rank"
    r"|merit|P_kbar|T_C|depth_km|H2O_(?:wt|used)|Mg_number|(?:Wo|En|Fs|An)_pct|Tc_K|t|tau|[AB]_charge"
    r"|[ABX]_radius|tilt_deg|(?:mp_)?e_hull_eV|Tc_(?:expected_K|known_m..)|beyond_mp|charge_imbalance"
)


def own_results(names: Sequence[str]) -> set[str]:
    """Return the columns that lithoml wrote, when a table is the output of an earlier run.

    >>> sorted(own_results(["Sr", "score", "rank", "flags"])), own_results(["Sr", "score"])
    (['rank', 'score'], set())
    """
    stems = {name: re.sub(r"(?:_input)+$", "", name) for name in names}
    is_output = not {"flags", "prediction", "cluster"}.isdisjoint(stems.values())
    return {
        name
        for name, stem in stems.items()
        if _ALWAYS_OURS.fullmatch(stem)
        or (is_output and _OURS_BESIDE_FLAGS.fullmatch(name))
        or (is_output and re.fullmatch(r"p_.+|PC\d+|score|rank", stem))
    }


def is_row_number(header: str, values: np.ndarray) -> bool:
    """Whether whole numbers only tell rows apart, even after rows were sorted or removed.

    >>> is_row_number("x", np.arange(20.0)[::-1]), is_row_number("x", np.arange(20.0) ** 2)
    (True, False)
    """
    given = values[~np.isnan(values)]
    if len(given) < 3 or (given != np.rint(given)).any():
        return False
    distinct = len(np.unique(given))
    if id_rank(header) is not None or _NAMELESS.fullmatch(header.casefold()):
        return distinct >= len(given) / 2
    # Measurements so close together would repeat, but for one time in a thousand.
    is_packed = np.ptp(given) < max(len(given), len(given) ** 2 / 14)
    return distinct == len(given) >= _FEWEST_ROWS and bool(is_packed)


def restates_classes(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether numbers are a code for the classes, or are filled in for some classes alone.

    A catalogue number or a year is often 0 or -1, rather than blank, where there is none.
    """
    gaps = np.isnan(values)
    if _predicts(gaps, classes) or _predicts(gaps | (values == 0) | (values == -1), classes):
        return True
    given, classes = pd.Series(values[~gaps]), classes[~gaps]
    if len(given) < _FEWEST_ROWS or len(np.unique(classes)) < 2:
        return False
    if given.nunique() <= len(given) / 5 and _predicts(given.to_numpy(), classes):
        return True
    return bool(given.groupby(classes).transform("mean").var() > _NEAR_CERTAIN * given.var())


def restates_numbers(values: np.ndarray, target: np.ndarray) -> bool:
    """Whether numbers rank the rows just as the target does, as it would in another unit."""
    ranks = pd.DataFrame({"values": values, "target": target}).dropna().rank()
    return len(ranks) >= _FEWEST_ROWS and bool(abs(ranks.corr().iloc[0, 1]) > _SAME_ORDER)


def _predicts(codes: np.ndarray, classes: np.ndarray) -> bool:
    """Whether knowing a row's code mends nearly every error of guessing the largest class."""
    right = pd.Series(classes).groupby(codes).value_counts().groupby(level=0).max().sum()
    wrong_by_guessing = len(classes) - pd.Series(classes).value_counts().max()
    return bool(len(classes) - right < (1 - _NEAR_CERTAIN) * wrong_by_guessing)
