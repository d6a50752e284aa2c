"""The plain sentences that the materials tools answer in."""

from collections.abc import Sequence

import pandas as pd

from lithoml.report.columns import interval_of, reduced
from lithoml.report.display import ranged
from lithoml.wording import shortened

_NAMED = 2


def who(table: pd.DataFrame, verdicts: pd.Series, says: Sequence[str]) -> str:
    """Name the rows with a yes, a no and neither, each followed by its words of `says`.

    >>> table = pd.DataFrame({"formula": ["Nb", "Pb", "Sn", "Cu"]})
    >>> who(table, pd.Series([True, True, True, False]), ("should", "should not", "may"))
    'Nb, Pb and 1 more should; Cu should not.'
    """
    kinds = verdicts.astype("boolean").astype(float).fillna(-1).to_numpy()
    clauses = []
    for kind, words in zip((1, 0, -1), says, strict=True):
        formulas = table["formula"][kinds == kind]
        names = [shortened(reduced(x), 28) or "an unread row" for x in formulas.head(_NAMED)]
        if len(formulas) > _NAMED:
            names = [", ".join(names), f"{len(formulas) - _NAMED:,} more"]
        if names:
            clauses.append(f"{' and '.join(names)} {words}")
    return f"{'; '.join(clauses)}."


def estimate_of(row: pd.Series, name: str) -> str:
    """Write one row's estimate, with its interval if it has one."""
    low, high = interval_of(name, row.index) or (name, name)
    return ranged(row[name], row[low], row[high])
