"""The scores that training and validation report."""

import numpy as np
from sklearn.metrics import r2_score

from lithoml.learning.intervals import rmse
from lithoml.learning.pu_scores import auc
from lithoml.tool.training import calibration_error


def tc_scores(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Errors of Tc."""
    errors = predicted - measured
    return {
        "RMSE (K)": rmse(errors),
        "MAE (K)": float(abs(errors).mean()),
        "R2": float(r2_score(measured, predicted)),
    }


def probability_scores(positive: np.ndarray, p: np.ndarray) -> dict[str, float]:
    """How well probabilities rank, and how near they are to the shares found."""
    return {"AUC": auc(p, positive), "calibration error": calibration_error(p, positive)}
