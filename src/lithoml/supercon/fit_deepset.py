"""Training Deep Sets with numpy alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from lithoml.chemistry.composition import moved
from lithoml.learning.fit.networks import NetworkPlan, Stack, train
from lithoml.learning.model.steps import (
    Dense,
    Members,
    Pipeline,
    Scale,
    Select,
    logistic,
)
from lithoml.supercon.deepset import Sets, member_outputs
from lithoml.supercon.options import SuperconSizes
from lithoml.tool.materials import blocks_of

_HUBER = 0.5  # in standard deviations: SuperCon's misprints should not pull hard
_DECAY = 0.05
_WARM_UP = 0.05
_LEAST_BATCHES = 16


class DeepSet(NamedTuple):
    """The two networks of one Deep Set, or of several side by side."""

    phi: Pipeline
    rho: Pipeline


def fit_deepset(
    sets: Sets, rows: np.ndarray, target: np.ndarray, settings: SuperconSizes, seed: Sequence[int]
) -> DeepSet:
    """Fit one member on `rows`: a regressor, or for a boolean `target` a classifier of log-odds."""
    rng = np.random.default_rng(seed)
    hidden = [settings.width] * settings.depth
    phi = Stack([sets.inputs.shape[1], *hidden, settings.width], 1, rng)
    rho = Stack([settings.width, *hidden, 1], 1, rng)
    rho.layers[-1] *= 0.1
    classify = target.dtype == bool
    scale = Scale.standardising(target[rows, None].astype(np.float64))
    wanted = (target[:, None] if classify else scale(target[:, None])).astype(np.float32)
    count = min(len(rows), max(_LEAST_BATCHES, len(rows) // settings.batch))

    def backward(batch: np.ndarray) -> None:
        places, pooling = _pooling(sets, batch)
        output = rho.forward(pooling @ phi.forward(sets.inputs[places], True), True)
        error = (logistic(output) if classify else output) - wanted[batch]
        error = error if classify else error.clip(-_HUBER, _HUBER)
        phi.backward(pooling.T @ rho.to_inputs(rho.backward(error / len(batch))))

    plan = NetworkPlan((), 1, settings.epochs, rate=settings.rate, decay=_DECAY, warm_up=_WARM_UP)
    list(train([phi, rho], plan, lambda: np.array_split(rng.permutation(rows), count), backward))
    unscale = () if classify else (scale.inverse(),)
    return DeepSet(
        Pipeline(sets.inputs.shape[1], _compact_layers(phi)),
        Pipeline(settings.width, (*_compact_layers(rho), *unscale)),
    )


def distil(teacher: DeepSet, fractions: np.ndarray, settings: SuperconSizes, seed: int) -> DeepSet:
    """Fit one Deep Set to the mean of several, on their compounds and on variants of those."""
    rng = np.random.default_rng(seed)
    old = (rng.random(fractions.shape) * (fractions > 0)).argmax(axis=1)
    new = rng.choice(fractions.nonzero()[1], len(old))
    shares = np.minimum(2 * rng.random(len(old)), 1)
    both = np.vstack([fractions, moved(fractions, old, new, shares)])
    taught = np.vstack([member_outputs(*teacher, Sets.of(block)) for block in blocks_of(both)])
    target = taught.clip(-10, None).mean(axis=1)
    return fit_deepset(Sets.of(both), np.arange(len(both)), target, settings, (seed, 2**20))


def _pooling(sets: Sets, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inputs that a batch uses, and the matrix that sums their outputs into its rows."""
    rows, slots = sets.weights[batch].nonzero()
    pooling = np.zeros((len(batch), len(rows)), np.float32)
    pooling[rows, np.arange(len(rows))] = sets.weights[batch[rows], slots]
    return sets.places[batch[rows], slots], pooling


def _compact_layers(stack: Stack) -> tuple[Dense, ...]:
    """The layers with weights rounded to half precision, which halves the zipped file."""
    layers = cast(tuple[Dense, ...], stack.export(0).steps)
    return tuple(replace(layer, weights=half_precision(layer.weights)) for layer in layers)


def half_precision(values: np.ndarray) -> np.ndarray:
    """Round to the 11 bits of float16, but keep float32, which numpy multiplies quickly."""
    return values.astype(np.float16).astype(np.float32)


def side_by_side(members: Sequence[DeepSet]) -> DeepSet:
    """Join members so that one pooling serves them all, and rho gives a column for each."""
    width, total = members[0].rho.inputs, members[0].rho.inputs * len(members)
    rhos = tuple(
        Pipeline(total, (Select(np.arange(i * width, (i + 1) * width)), member.rho))
        for i, member in enumerate(members)
    )
    phis = Members(tuple(member.phi for member in members))
    return DeepSet(Pipeline(members[0].phi.inputs, (phis,)), Pipeline(total, (Members(rhos),)))
