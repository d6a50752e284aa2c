"""Telling whether two compositions are the same."""

import numpy as np


def composition_keys(fractions: np.ndarray) -> np.ndarray:
    """A number for each row, the same for rows whose fractions agree to six decimals."""
    millionths = np.rint(fractions * 1e6).astype(np.uint64)
    multipliers = np.random.PCG64(0).random_raw(fractions.shape[1])
    return millionths @ multipliers
