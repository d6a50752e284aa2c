"""Recognise several analyses of one sample under names of their own: S1_1, S1_2 and so on."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from lithoml.automl.data.targets import label_codes

_ENDING = (
    r"(?i)(?<=[^\W_])(?:[\W_]{1,3}(?:(?:[a-z]{1,8}[ _]?)?\d{1,3}|[a-z]{1,9})\)?|(?<=\d)[a-z])$"
)
_MOST_ENDINGS = 3
_FEWEST_SAMPLES, _FEWEST_IN_A_CLASS = 10, 3
_ROWS_ASKED, _BLOCK = 256, 32


def find_replicates(names: pd.Series, x: np.ndarray, classes: np.ndarray) -> pd.Series | None:
    """Return the rows' names less their endings, if those name samples.

    Names alone cannot tell the spots of a sample from the samples of a survey, so the values
    must bear them out. Endings come off one at a time: the spot, then the grain.
    """
    found, distinct = None, ~names.duplicated().to_numpy()
    for _ in range(_MOST_ENDINGS):
        stems = names.str.replace(_ENDING, "", regex=True)
        names = stems.mask(names.isin(stems[stems != names]), names)  # S-1 beside S-1 dup
        codes = label_codes(names)
        if not _leaves_enough_samples(codes, classes):
            break
        if _are_alike(codes[distinct], x[distinct]):
            found, distinct = names, ~names.duplicated().to_numpy()
    return found


def _leaves_enough_samples(codes: np.ndarray, classes: np.ndarray) -> bool:
    """Stems that nearly spell the classes, as in GR-1 and BA-1, are not samples."""
    in_class = pd.Series(codes).groupby(classes).transform("nunique")
    is_spread = (in_class >= _FEWEST_IN_A_CLASS).mean() > 0.9
    return bool(is_spread and codes.max() + 1 >= _FEWEST_SAMPLES)


def _are_alike(codes: np.ndarray, x: np.ndarray) -> bool:
    """Whether, of the rows that share a code, two in three share it with their nearest row."""
    shared = np.flatnonzero(pd.Series(codes).duplicated(keep=False))
    if not len(shared):
        return False
    asked = shared[:: 1 + len(shared) // _ROWS_ASKED]
    ranks = pd.DataFrame(x).rank(pct=True).fillna(0.5).to_numpy()
    agreeing = 0
    for rows in np.split(asked, range(_BLOCK, len(asked), _BLOCK)):
        distances = cdist(ranks[rows], ranks, "cityblock")
        distances[np.arange(len(rows)), rows] = np.inf
        agreeing += np.sum(codes[distances.argmin(axis=1)] == codes[rows])
    return bool(agreeing > 2 / 3 * len(asked))
