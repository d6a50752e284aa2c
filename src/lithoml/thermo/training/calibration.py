"""Sizing the 90% intervals, of estimates and of differences, from errors on held-out studies."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar, nnls

from lithoml.learning.intervals import LEVEL, grouped_quantile
from lithoml.thermo.differences import CONTRAST_TERMS, FEW_SPOTS, UNLIKE_TERMS, contrast_terms
from lithoml.thermo.modes import Mode
from lithoml.thermo.targets import PRESSURE, TEMPERATURE, Quantity
from lithoml.thermo.thermobarometer import error_terms, unfamiliar, with_intervals
from lithoml.thermo.training.experiments import Experiments

TERMS = [f"term {number}" for number in range(CONTRAST_TERMS)]
_FEWEST_ROWS = 15
_ENOUGH_ROWS = 45
"""A kind of run is calibrated apart if there are so many."""
_LEAST_WIDENING = 1.4
_UNTESTED_WIDENING = 2.0
_HARD_CASES_LEVEL = 0.885
_MOST_LEVEL = 0.925
"""Hydrous runs and silicic ones are each covered that well, unless the whole would pass this."""
_CRUST_AND_BELOW = 15.0
"""The kbar to which pairs of groups calibrate the differences."""
_BETWEEN_STUDIES = 0.3
"""The share of the calibrating pairs whose groups come from two laboratories."""
_MOST_GROUPS_A_STUDY = 40
_DRAWN_PAIRS = 4000


def calibrate(
    held_out: Experiments, mode: Mode, withheld: pd.DataFrame, given: pd.DataFrame
) -> dict[str, np.ndarray]:
    """Return the arrays of `with_intervals` and of `differences`.

    `withheld` and `given` are the predictions for `held_out` by models that never saw those
    studies, without and with the water that is known.
    """
    arrays: dict[str, np.ndarray] = {}
    for target in mode.targets:
        errors = _Errors(held_out, withheld, target)
        widths = np.tile(errors.widths(errors.answered), (3, 1))
        widening = np.array([errors.widening(widths[0], rows) for rows in errors.unfamiliar])
        errors = _Errors(held_out, given, target)
        for case in (1, 2) if target == TEMPERATURE else ():
            rows = errors.answered & (given["water_case"].to_numpy() == case)
            if rows.sum() >= _ENOUGH_ROWS:
                widths[case] = errors.widths(rows)
                # Water narrows an interval, but does not make strange chemistry any better known.
                for reason, strange in enumerate(rows & errors.unfamiliar):
                    if strange.sum() >= _ENOUGH_ROWS:
                        needed = errors.widening(widths[case], strange)
                        widening[reason] = max(widening[reason], needed)
        arrays |= {f"widths_{target.name}": widths, f"widening_{target.name}": widening}
    estimates = [with_intervals(each, mode, arrays) for each in (withheld, given)]
    return arrays | calibrate_contrasts(held_out, mode, estimates)


def typical_error(terms: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weights of the terms that best give the size of an error."""
    root = np.sqrt(weights, dtype=float)
    return nnls(terms * root[:, None], np.minimum(errors, np.quantile(errors, 0.99)) * root)[0]


class _Errors:
    """The absolute errors in one target, beside the terms that should foretell them."""

    def __init__(self, held_out: Experiments, prediction: pd.DataFrame, target: Quantity) -> None:
        self.runs = held_out
        self.least = target.least_error
        self.errors = np.abs(
            prediction[target.name].clip(0).to_numpy() - held_out.truth(target.name)
        )
        self.answered = np.isfinite(self.errors)
        self.terms = error_terms(prediction, target.name)
        self.unfamiliar = unfamiliar(prediction).T
        self.studies = len(set(held_out.study))

    def widths(self, rows: np.ndarray) -> np.ndarray:
        """Return the weights of the terms in a half-width that covers 90% of these rows."""
        typical = typical_error(self.terms[rows], self.errors[rows], self.runs.weights[rows])
        # A constant share keeps an interval open where the members happen to agree.
        typical[0] = max(typical[0], 0.35 * float(np.mean(self.errors[rows])), self.least)
        if (inside := rows & ~self.unfamiliar.any(axis=0)).sum() >= _FEWEST_ROWS:
            rows = inside
        silicic = rows & self.runs.is_silicic
        # The last term is the chance of a silicic melt: widen those rows first, and then all.
        for _ in range(12 if silicic.sum() >= _ENOUGH_ROWS else 0):
            if self._factor(typical, silicic, _HARD_CASES_LEVEL) <= self._factor(typical, rows):
                break
            typical[-1] += 0.1 * float(np.mean(self.errors[rows]))
        hard = [x for x in (rows & self.runs.is_hydrous, silicic) if x.sum() >= _ENOUGH_ROWS]
        wanted = max([self._factor(typical, x, _HARD_CASES_LEVEL) for x in hard], default=0)
        most = self._factor(typical, rows, _MOST_LEVEL)
        return typical * max(self._factor(typical, rows), min(wanted, most))

    def widening(self, widths: np.ndarray, rows: np.ndarray) -> float:
        """Return by how much intervals must grow to cover these rows too."""
        rows = rows & self.answered
        if rows.sum() < _FEWEST_ROWS:
            return _UNTESTED_WIDENING
        return max(self._factor(widths, rows), _LEAST_WIDENING)

    def _factor(self, widths: np.ndarray, rows: np.ndarray, level: float = LEVEL) -> float:
        scores = self.errors[rows] / (self.terms[rows] @ widths)
        return grouped_quantile(scores, self.runs.weights[rows], self.studies, level)


def pairs_of_groups(
    runs: Experiments, estimates: pd.DataFrame, z: np.ndarray, target: Quantity
) -> Iterator[pd.DataFrame]:
    """Yield pairs of groups of runs, from one study and from two.

    Each has the estimated `delta`, its `truth`, the `TERMS`, and the first group's `study`. It
    `is_within` one study, and `is_full` if both groups have `FEW_SPOTS` or more runs.

    A study's runs are grouped by their pressure, and then by the target too, since groups of one
    pressure seldom differ much in temperature.
    """
    answered = estimates[target.column].notna().to_numpy()
    rows = answered & (runs.truth("P") <= _CRUST_AND_BELOW)
    rows = rows if rows.sum() > len(rows) / 4 else answered
    study = pd.factorize(runs.study[rows])[0]
    for grouping in dict.fromkeys((PRESSURE, target)):
        level = np.round(runs.truth(grouping.name)[rows] / grouping.step)
        codes = pd.MultiIndex.from_arrays([study, level]).factorize()[0]
        groups = pd.DataFrame({"study": study, "truth": runs.truth(target.name)[rows]}).groupby(
            codes
        )
        study_of, truth = groups.median().to_numpy().T
        members = pd.Series(study_of).groupby(study_of).indices.values()
        within = [pair for each in members for pair in combinations(each[:_MOST_GROUPS_A_STUDY], 2)]
        drawn = np.random.default_rng(0).integers(len(truth), size=(_DRAWN_PAIRS, 2))
        across = drawn[np.ptp(study_of[drawn], axis=1) > 0]
        pairs = np.vstack([np.array(within, dtype=int).reshape(-1, 2), across])
        delta, terms = contrast_terms(estimates[rows], z[rows], codes, pairs, target)
        yield pd.DataFrame(terms, columns=TERMS).assign(
            delta=delta,
            truth=truth[pairs[:, 0]] - truth[pairs[:, 1]],
            study=study_of[pairs[:, 0]],
            is_within=np.ptp(study_of[pairs], axis=1) == 0,
            is_full=(np.bincount(codes)[pairs] >= FEW_SPOTS).all(axis=1),
        )


def calibrate_contrasts(
    runs: Experiments, mode: Mode, estimates: list[pd.DataFrame]
) -> dict[str, np.ndarray]:
    """Return the arrays of `differences`, from one or more sets of held-out estimates."""
    x = mode.features(runs.assemblage)
    arrays = {"feature_sd": np.maximum(x.std(axis=0), 1e-6)}
    for target in (each for each in mode.targets if each.more):
        sets = [
            pairs.assign(weight=_weights(pairs))
            for each in estimates
            for pairs in pairs_of_groups(runs, each, x / arrays["feature_sd"], target)
        ]
        arrays[f"contrast_{target.name}"] = _contrast(pd.concat(sets, ignore_index=True))
    return arrays


def _weights(pairs: pd.DataFrame) -> pd.Series:
    """Weigh pairs so that those of a large study, and those across studies, count for less."""
    is_within = pairs["is_within"]
    weights = is_within.groupby(pairs["study"]).transform("sum").where(is_within, 1) ** -0.5
    weights /= weights.groupby([is_within, pairs["is_full"]]).transform("sum")
    return weights * np.where(is_within, 1 - _BETWEEN_STUDIES, _BETWEEN_STUDIES)


def _contrast(pairs: pd.DataFrame) -> np.ndarray:
    """Return the weights of the terms of a half-width, and then the slope of the probability.

    Pairs from one study set the scale. The terms for unlike compositions then grow until pairs
    from two studies are covered as well.
    """
    delta, truth, weights, study = pairs[["delta", "truth", "weight", "study"]].to_numpy().T
    is_within, is_full = pairs[["is_within", "is_full"]].to_numpy().T
    terms = pairs[TERMS].to_numpy()
    errors = np.abs(delta - truth)

    def factor(rows: np.ndarray) -> float:
        scores = errors[rows] / (terms[rows] @ widths)
        return grouped_quantile(scores, weights[rows], 2 * len(set(study[rows])))

    widths = typical_error(terms, errors, weights)
    widths[0] = max(widths[0], 0.4 * np.average(errors / terms[:, 0], weights=weights), 0.05)
    widths[1] = max(widths[1], 0.05 * widths[0])
    rows = is_full | (is_full.sum() < _ENOUGH_ROWS)
    near, far = (
        rows & x if (rows & x).sum() >= _FEWEST_ROWS else rows for x in (is_within, ~is_within)
    )
    for _ in range(8):
        widths *= factor(near)
        if (short := factor(far)) <= 1.005:
            break
        widths[UNLIKE_TERMS] *= short**3
    widths *= max(short, 1) ** 0.5
    agreement = (np.sign(truth) * delta / (terms @ widths))[rows]

    def loss(slope: float) -> float:
        """Of the chance that a difference has the right sign, given its size in half-widths."""
        return float(weights[rows] @ np.logaddexp(0, -slope * agreement))

    return np.append(widths, minimize_scalar(loss, bounds=(0, 8), method="bounded").x)
