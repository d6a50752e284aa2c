"""Sizing the 90% intervals, of estimates and of differences, from errors on held-out studies."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar, nnls

from lithoml.learning.intervals import LEVEL
from lithoml.thermo.assemblage import TARGETS, WET, Mode
from lithoml.thermo.phases.features import features
from lithoml.thermo.results.contrasts import (
    CONTRAST_TERMS,
    FEW_SPOTS,
    UNLIKE_TERMS,
    Groups,
    contrast_terms,
    grouped,
)
from lithoml.thermo.thermobarometer import ERROR_TERMS, Estimates, Prediction, with_intervals
from lithoml.thermo.training.experiments import Experiments

_FEWEST_ROWS = 15
_LEAST_WIDENING, _UNTESTED_WIDENING = 1.4, 2.0
_LEAST_ERROR = (0.25, 8.0, 0.15)  # kbar, °C and wt%: experiments themselves are not known better
_HARD_CASES_LEVEL, _MOST_LEVEL = 0.885, 0.925
"""Hydrous runs and silicic ones are each covered this well, unless the whole would pass this."""
_CRUST_AND_BELOW = 15.0
"""The kbar to which pairs of groups calibrate the differences."""
_GROUP_STEPS = (0.5, 50)  # kbar and °C
_BETWEEN_STUDIES = 0.3
"""The share of the calibrating pairs whose groups come from two laboratories."""
_MOST_GROUPS_A_STUDY = 40


def calibrate(
    held_out: Experiments, mode: Mode, withheld: Prediction, given: Prediction
) -> dict[str, np.ndarray]:
    """Return the arrays of `with_intervals` and of `differences`.

    `withheld` and `given` are the predictions for `held_out` by models that never saw those
    studies, without and with the water that is known.
    """
    widths, widening = np.zeros((len(TARGETS), 3, ERROR_TERMS)), np.ones((len(TARGETS), 2))
    for target in mode.targets:
        errors = _Errors(held_out, withheld, target)
        widths[target] = errors.widths(errors.answered)
        for reason, rows in enumerate((withheld.distance > 1, withheld.untrained)):
            widening[target, reason] = errors.widening(widths[target, 0], rows)
    with_water = _Errors(held_out, given, 1)
    for case in (1, 2):
        rows = with_water.answered & (given.water_case == case)
        if rows.sum() >= 3 * _FEWEST_ROWS:
            widths[1, case] = with_water.widths(rows)
            # Water narrows an interval, but does not make strange chemistry any better known.
            for reason, strange in enumerate((given.distance > 1, given.untrained)):
                if (rows & strange).sum() >= 3 * _FEWEST_ROWS:
                    needed = with_water.widening(widths[1, case], rows & strange)
                    widening[1, reason] = max(widening[1, reason], needed)
    arrays = {"widths": widths, "widening": widening}
    estimates = [with_intervals(each, arrays) for each in (withheld, given)]
    return arrays | _calibrate_contrasts(held_out, mode, estimates)


def _quantile(scores: np.ndarray, level: float, weights: np.ndarray) -> float:
    return float(np.quantile(scores, level, weights=weights, method="inverted_cdf"))


def _typical(terms: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weights of the terms that best give the size of an error."""
    errors, root = np.minimum(errors, np.quantile(errors, 0.99)), np.sqrt(weights)
    return nnls(terms * root[:, None], errors * root)[0]


class _Errors:
    """The absolute errors in one target, beside the terms that should foretell them."""

    def __init__(self, held_out: Experiments, prediction: Prediction, target: int) -> None:
        self.errors = np.abs(np.maximum(prediction.value, 0) - held_out.truth)[:, target]
        self.answered = np.isfinite(self.errors)
        self.terms, self.inside = prediction.error_terms(target), ~prediction.outside
        self.weights, self.least = held_out.weights, _LEAST_ERROR[target]
        self.hydrous, self.silicic = held_out.assemblage.water >= WET, held_out.is_silicic
        # The conformal correction counts studies, since the rows of one study err together.
        self.correction = 1 + 1 / len(set(held_out.study))

    def widths(self, rows: np.ndarray) -> np.ndarray:
        """Return the weights of the terms in a half-width that covers 90% of these rows."""
        typical = _typical(self.terms[rows], self.errors[rows], self.weights[rows])
        # A constant share keeps an interval open where the members happen to agree.
        typical[0] = max(typical[0], 0.35 * float(np.mean(self.errors[rows])), self.least)
        rows = rows & self.inside if (rows & self.inside).sum() >= _FEWEST_ROWS else rows
        hard = [
            x for x in (rows & self.hydrous, rows & self.silicic) if x.sum() >= 3 * _FEWEST_ROWS
        ]
        # The last term is the chance of a silicic melt: widen those rows first, and then all.
        for _ in range(12 * bool((rows & self.silicic).sum() >= 3 * _FEWEST_ROWS)):
            if self._factor(typical, hard[-1], _HARD_CASES_LEVEL) <= self._factor(typical, rows):
                break
            typical[-1] += 0.1 * float(np.mean(self.errors[rows]))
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
        return _quantile(scores, min(level * self.correction, 0.99), self.weights[rows])


class GroupPairs(NamedTuple):
    """Groups of runs, and pairs of them with their true differences in P and T."""

    groups: Groups
    pairs: np.ndarray
    truth: np.ndarray
    study: np.ndarray
    """Of both groups of each pair, as a number."""


def pairs_of_groups(
    data: Experiments, estimates: Estimates, z: np.ndarray, target: int
) -> Iterator[GroupPairs]:
    """Yield pairs of groups of runs, from one study and from two.

    A study's runs are grouped by their pressure. For temperature they are grouped by that too,
    since groups of one pressure seldom differ much in it.
    """
    rows = np.isfinite(estimates.value[:, 1]) & (data.measured[:, 0] <= _CRUST_AND_BELOW)
    rows = rows if rows.sum() > len(rows) / 4 else np.isfinite(estimates.value[:, 1])
    for level in np.round(data.measured[rows] / _GROUP_STEPS).T[: 1 + target]:
        yield _pairs(data, estimates, z, rows, level)


def _pairs(
    data: Experiments, estimates: Estimates, z: np.ndarray, rows: np.ndarray, level: np.ndarray
) -> GroupPairs:
    study = pd.factorize(data.study[rows])[0]
    codes = pd.MultiIndex.from_arrays([study, level]).factorize()[0]
    groups = grouped(codes, estimates.value[rows], estimates.high[rows], z[rows])
    truth = pd.DataFrame(data.measured[rows]).groupby(codes).median().to_numpy()
    study_of = pd.Series(study).groupby(codes).first()
    members = study_of.groupby(study_of).indices.values()
    within = [pair for each in members for pair in combinations(each[:_MOST_GROUPS_A_STUDY], 2)]
    drawn = np.random.default_rng(0).integers(len(truth), size=(4000, 2))
    across = drawn[np.ptp(study_of.to_numpy()[drawn], axis=1) > 0]
    pairs = np.vstack([np.array(within, dtype=int).reshape(-1, 2), across])
    return GroupPairs(
        groups, pairs, truth[pairs[:, 0]] - truth[pairs[:, 1]], study_of.to_numpy()[pairs]
    )


class _Compared(NamedTuple):
    """Pairs of groups in one target. Both groups of a full pair have `FEW_SPOTS` or more runs."""

    delta: np.ndarray
    terms: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    study: np.ndarray
    is_within: np.ndarray
    is_full: np.ndarray

    def factor(self, widths: np.ndarray, rows: np.ndarray) -> float:
        """Return by how much to scale `widths` to cover these rows; more, if of few studies."""
        scores = np.abs(self.delta - self.truth)[rows] / (self.terms[rows] @ widths)
        level = min(LEVEL * (1 + 0.5 / len(set(self.study[rows]))), 0.98)
        return _quantile(scores, level, self.weights[rows])


def _calibrate_contrasts(
    data: Experiments, mode: Mode, estimates: list[Estimates]
) -> dict[str, np.ndarray]:
    x = features(data.assemblage, mode)
    feature_sd, contrast = np.maximum(x.std(axis=0), 1e-6), np.ones((2, CONTRAST_TERMS + 1))
    for target in mode.conditions:
        # Water changes the temperature alone, whose differences are learned with and without it.
        sets = [
            _compared(found, target)
            for each in estimates
            for found in pairs_of_groups(data, each, x / feature_sd, target)
        ]
        contrast[target] = _contrast(_Compared(*map(np.concatenate, zip(*sets, strict=True))))
    return {"contrast": contrast, "feature_sd": feature_sd}


def _compared(found: GroupPairs, target: int) -> _Compared:
    """Weigh pairs so that those of a large study, and those across studies, count for less."""
    first, second = found.study.T
    within = first == second
    is_full = (found.groups.size[found.pairs] >= FEW_SPOTS).all(axis=1)
    weights = np.where(within, np.bincount(first, within)[first].clip(1) ** -0.5, 1)
    for rows, share in ((within, 1 - _BETWEEN_STUDIES), (~within, _BETWEEN_STUDIES)):
        for some in (rows & is_full, rows & ~is_full):
            weights[some] *= share / max(weights[some].sum(), 1e-9)
    delta, terms = contrast_terms(found.groups, found.pairs, target)
    return _Compared(delta, terms, found.truth[:, target], weights, first, within, is_full)


def _contrast(pairs: _Compared) -> np.ndarray:
    """Return the weights of the terms of a half-width, and then the slope of the probability.

    Pairs from one study set the scale. The terms for unlike compositions then grow until pairs
    from two studies are covered as well.
    """
    errors, terms, weights = np.abs(pairs.delta - pairs.truth), pairs.terms, pairs.weights
    widths = _typical(terms, errors, weights)
    widths[0] = max(widths[0], 0.4 * np.average(errors / terms[:, 0], weights=weights), 0.05)
    widths[1] = max(widths[1], 0.05 * widths[0])
    rows = pairs.is_full | (pairs.is_full.sum() < 3 * _FEWEST_ROWS)
    near, far = (
        rows & x if (rows & x).sum() >= _FEWEST_ROWS else rows
        for x in (pairs.is_within, ~pairs.is_within)
    )
    for _ in range(8):
        widths *= pairs.factor(widths, near)
        if (short := pairs.factor(widths, far)) <= 1.005:
            break
        widths[UNLIKE_TERMS] *= short**3
    widths *= max(short, 1) ** 0.5
    agreement = (np.sign(pairs.truth) * pairs.delta / (terms @ widths))[rows]
    return np.append(widths, _logistic_slope(agreement, weights[rows]))


def _logistic_slope(agreement: np.ndarray, weights: np.ndarray) -> float:
    """Fit the chance that a difference has the right sign, given its size in half-widths."""

    def loss(slope: float) -> float:
        return float(weights @ np.logaddexp(0, -slope * agreement))

    return float(minimize_scalar(loss, bounds=(0, 8), method="bounded").x)
