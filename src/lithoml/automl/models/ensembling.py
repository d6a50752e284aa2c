"""Joining the models' answers into one, with weights learned from held-out rows."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls

from lithoml.learning.model.steps import Dense, Log, Members, Pipeline, softmax

_LEAST_PROBABILITY = 1e-3
_PULL = 60.0  # towards the likely shares, so that a few rows cannot make the weights wild
_LIGHT_PULL = 2.0
_LEAST_WEIGHT = 0.02
_SHARPNESS = 16  # a model that errs 4% more than the best has half its weight
_TILTS = {"none": 0.0, "slight": 0.3}
"""The power of the class sizes by which probabilities are divided; balancing makes it 1."""


class Pool(NamedTuple):
    """A weight for each model, a mask of the `members`, and the `steps` that join their answers."""

    weights: np.ndarray
    members: np.ndarray
    steps: Pipeline


def pool_classes(answers: np.ndarray, y: np.ndarray, balance: str) -> Pool:
    """Multiply probabilities, shaped (models, rows, classes), each raised to its model's weight.

    The weights maximise the likelihood of `y`, so they also calibrate the result.
    """
    models, _, classes = answers.shape
    prior = np.log((y.sum(axis=0) + 1) / (len(y) + classes))
    logs = np.log(np.maximum(answers, _LEAST_PROBABILITY))
    terms = np.concatenate([logs, np.broadcast_to(prior, y.shape)[None]])
    shares, restraint = _restraint(answers, y)
    start = np.append(shares, 0.0 if balance in _TILTS else 1.0)
    penalty = np.pad(_PULL * restraint.T @ restraint, (0, 1)) + _LIGHT_PULL * np.eye(models + 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        pooled, offset = softmax(np.tensordot(weights, terms, 1)), weights - start
        misfit = -np.log((pooled * y).sum(axis=1) + 1e-12).sum()
        slope = np.tensordot(terms, pooled - y) + 2 * penalty @ offset
        return misfit + offset @ penalty @ offset, slope

    fitted = minimize(loss, start, jac=True, bounds=[(0, None)] * models + [(None, None)]).x
    weights = _pruned(fitted[:-1])
    used = weights[weights > 0]
    width = len(used) * classes
    bias = (fitted[-1] - _TILTS.get(balance, 1.0)) * prior
    steps = (
        Log(np.arange(width), np.full(width, _LEAST_PROBABILITY)),
        Dense(np.kron(used[:, None], np.eye(classes)), bias, "softmax"),
    )
    return Pool(weights, weights > 0, Pipeline(width, steps))


def pool_numbers(answers: np.ndarray, y: np.ndarray, power: int) -> Pool:
    """Add up estimates by least squares or, with a `power` of 1, by their absolute errors.

    A second output says how far the models disagree. All of them count equally in that, so that it
    means the same whatever weights a fold chose.
    """
    mean, models = y.mean(), len(answers)
    if power == 1:
        errors = abs(answers - y).mean(axis=(1, 2)) + 1e-300
        weights = _pruned((errors.min() / errors) ** _SHARPNESS)
        weights /= weights.sum()
    else:
        pull = np.sqrt(2 * _PULL * np.square(answers - y).mean(axis=(1, 2)).min())
        system = np.vstack([answers[:, :, 0].T - mean, pull * _restraint(answers, y)[1]])
        weights = _pruned(nnls(system, np.append(y[:, 0] - mean, np.zeros(models)))[0])
    estimate = Dense(weights[:, None], np.array([mean * (1 - weights.sum())]))
    # The mean absolute deviation is twice the mean of the positive ones.
    above = Dense(np.eye(models) - 1 / models, np.zeros(models), "relu")
    disagreement = Pipeline(models, (above, Dense(np.full((models, 1), 2 / models), np.zeros(1))))
    steps = Pipeline(models, (Members((estimate, disagreement)),))
    return Pool(weights, np.ones(models, dtype=bool), steps)


def _restraint(answers: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each model's likely share, by its own error, and the matrix of departures from it."""
    errors = np.square(answers - y).mean(axis=(1, 2)) + 1e-300
    merits = (errors.min() / errors) ** 4
    shares = merits / merits.sum()
    return shares, np.eye(len(shares)) - shares[:, None]


def _pruned(weights: np.ndarray) -> np.ndarray:
    """Drop the models that hardly count, but never the last."""
    kept = np.where(weights >= _LEAST_WEIGHT * weights.sum(), weights, 0.0)
    kept[weights.argmax()] = max(weights.max(), 1e-6)
    return kept
