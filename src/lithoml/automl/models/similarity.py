"""The similarity coefficient that tephra workers quote, between samples' mean analyses.

References
----------
Borchardt, Aruscavage and Millard (1972), Journal of Sedimentary Petrology 42, 301-306.
"""

from collections.abc import Sequence

import numpy as np

_LEAST_OXIDE = 1.0
"""wt%. By custom, lesser oxides are left out: a probe measures them too roughly."""
_FEWEST_COMPARED = 3
_LEAST_SHARED = 0.8


def similarity(asked: np.ndarray, known: np.ndarray, units: Sequence[str]) -> np.ndarray:
    """Return the mean ratio of the lesser to the greater concentration: 1 for identical analyses.

    It compares the oxides of 1 wt% or more in `asked` or, with under three of those, all its
    analytes. It is NaN where `known` lacks too many of them. The two arrays are broadcast.

    >>> glass, other = np.array([[70.0, 10, 4, 0.1], [70.0, 8, 4, 0.3]])
    >>> float(similarity(glass, other, ["wt%"] * 4).round(3))
    0.933
    """
    majors = (np.array(units) == "wt%") & (asked >= _LEAST_OXIDE)
    has_majors = majors.sum(axis=-1, keepdims=True) >= _FEWEST_COMPARED
    wanted = np.where(has_majors, majors, (np.array(units) != "") & (asked > 0))
    shared = wanted & (known > 0)
    ratios = np.where(shared, np.minimum(asked, known), 0) / np.where(
        shared, np.maximum(asked, known), 1
    )
    counts = shared.sum(axis=-1)
    is_enough = counts >= np.maximum(_LEAST_SHARED * wanted.sum(axis=-1), _FEWEST_COMPARED)
    return ratios.sum(axis=-1) / np.where(is_enough, counts, np.nan)
