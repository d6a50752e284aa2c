"""The scores that training and validation report."""

import numpy as np
from sklearn.metrics import r2_score, roc_auc_score

from lithoml.learning.intervals import rmse

_BINS = 10


def tc_scores(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Errors of Tc."""
    errors = predicted - measured
    return {
        "RMSE (K)": rmse(errors),
        "MAE (K)": float(abs(errors).mean()),
        "R2": float(r2_score(measured, predicted)),
    }


def probability_scores(positive: np.ndarray, p: np.ndarray) -> dict[str, float]:
    """How well probabilities rank, and their mean distance from the shares found, over ten bins."""
    bins = np.minimum(p * _BINS, _BINS - 1).astype(int)
    return {
        "AUC": float(roc_auc_score(positive, p)),
        "calibration error": float(abs(np.bincount(bins, p - positive)).sum() / len(p)),
    }
