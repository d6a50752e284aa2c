"""Sizing the 90% intervals from errors on held-out studies."""

import numpy as np
from scipy.optimize import nnls

from lithoml.learning.intervals import LEVEL
from lithoml.thermo.experiments import Experiments
from lithoml.thermo.screening import silicic_melt
from lithoml.thermo.thermobarometer import Opinion

_FEWEST_ROWS = 15
_LEAST_WIDENING, _UNTESTED_WIDENING = 1.4, 2.0
_LEAST_ERROR = (0.25, 8.0)  # kbar and °C: experiments themselves are not known better


def calibrate(
    held_out: Experiments, withheld: Opinion, given: Opinion
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `widths` and `widening` of `with_intervals`.

    `withheld` and `given` are the opinions on `held_out` of models that never saw those studies,
    without and with the water that is known.
    """
    widths, widening = np.empty((2, 3, withheld.error_terms(0).shape[1])), np.empty((2, 2))
    for target in (0, 1):
        everywhere = _Errors(held_out, withheld, target)
        widths[target] = everywhere.covering(everywhere.typical(everywhere.answered))
        widening[target] = [
            everywhere.widening(widths[target, 0], rows)
            for rows in (withheld.distance > 1, silicic_melt(held_out.analyses.liquid))
        ]
    with_water = _Errors(held_out, given, 1)
    for case in (1, 2):
        rows = with_water.answered & (given.water_case == case)
        if rows.sum() >= 3 * _FEWEST_ROWS:
            typical = with_water.typical(with_water.answered & (given.water_case > 0))
            widths[1, case] = with_water.covering(typical, rows)
    return widths, widening


class _Errors:
    """The absolute errors in one target, beside the terms that should foretell them."""

    def __init__(self, held_out: Experiments, opinion: Opinion, target: int) -> None:
        self.errors = np.abs(np.maximum(opinion.value[:, target], 0) - held_out.measured[:, target])
        self.answered = np.isfinite(self.errors)
        self.terms, self.inside = opinion.error_terms(target), ~opinion.outside
        self.weights, self.least = held_out.weights, _LEAST_ERROR[target]
        # The conformal correction counts studies, since the rows of one study err together.
        self.level = min(LEVEL * (1 + 1 / len(set(held_out.study))), 0.99)

    def typical(self, rows: np.ndarray) -> np.ndarray:
        """Return the weights of the terms that best give the size of an error."""
        errors = np.minimum(self.errors[rows], np.quantile(self.errors[rows], 0.99))
        root = np.sqrt(self.weights[rows])
        typical = nnls(self.terms[rows] * root[:, None], errors * root)[0]
        # A constant share keeps an interval open where the members happen to agree.
        typical[0] = max(typical[0], 0.45 * float(np.mean(errors)), self.least)
        return typical

    def covering(self, typical: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """Scale the typical error until it covers 90% of the rows inside the domain."""
        rows = self.answered & among
        inside = rows & self.inside
        return typical * self._factor(typical, inside if inside.sum() >= _FEWEST_ROWS else rows)

    def widening(self, widths: np.ndarray, rows: np.ndarray) -> float:
        """Return by how much intervals must grow to cover these rows too."""
        rows = rows & self.answered
        if rows.sum() < _FEWEST_ROWS:
            return _UNTESTED_WIDENING
        return max(self._factor(widths, rows), _LEAST_WIDENING)

    def _factor(self, widths: np.ndarray, rows: np.ndarray) -> float:
        scores = self.errors[rows] / (self.terms[rows] @ widths)
        weights = self.weights[rows]
        return float(np.quantile(scores, self.level, weights=weights, method="inverted_cdf"))
