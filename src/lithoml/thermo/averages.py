"""One estimate for each crystal or sample: averaging the analyses that share a label."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lithoml.io.output import beside_input
from lithoml.thermo.analyses import OXIDES, Analyses
from lithoml.thermo.answers import Answers

_SCATTER = ["P_scatter", "T_scatter"]


def by_label(
    labels: pd.Series, analyses: Analyses, spots: Answers, answer: Callable[[Analyses], Answers]
) -> tuple[pd.DataFrame, Answers]:
    """Answer for the mean of each label's answered `spots`; also return columns that describe it.

    A row with no label belongs to no known crystal, so it stands alone.
    """
    codes = pd.factorize(labels.astype(object).where(labels != "", labels.index))[0]
    names = labels.iloc[np.unique(codes, return_index=True)[1]].reset_index(drop=True)

    def count(rows: np.ndarray) -> np.ndarray:
        return np.bincount(codes[rows], minlength=len(names))

    def mean(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        means = pd.DataFrame(values[rows]).groupby(codes[rows]).mean()
        return means.reindex(names.index).to_numpy()

    used = spots.answered
    paired = used & (spots.columns["mode"] != "cpx").to_numpy()
    cpx, water = mean(analyses.cpx, used), mean(analyses.water, used)[:, 0]
    answers = answer(Analyses(cpx, mean(analyses.liquid, paired), water))
    empty = count(used) == 0
    for code, rows in spots.raised.items():  # a group with no estimate has its members' reasons
        answers.raised[code] = np.where(empty, count(rows) > 0, answers.raised.get(code, False))
    answers.raised["analyses_left_out"] = (count(~used) > 0) & ~empty
    answers.raised["no_label"] = (names == "").to_numpy()
    described = [
        pd.Series(count(used), name="n_analyses"),
        pd.DataFrame(cpx, columns=OXIDES).dropna(axis=1, how="all").round(3),
        spots.columns[["P_kbar", "T_C"]].groupby(codes).std().round(2).set_axis(_SCATTER, axis=1),
    ]
    return beside_input(names.to_frame(), pd.concat(described, axis=1)), answers
