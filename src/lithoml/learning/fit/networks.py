"""Training ensembles of small dense networks with numpy alone.

The members of an ensemble train side by side: every array has a leading member axis.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from lithoml.learning.model.steps import ACTIVATIONS, Dense, Members, Pipeline, Scale, logistic

Batch = TypeVar("Batch")
_EPSILON = 1e-3  # added to the variance in batch normalisation


class Stack:
    """Dense layers of the given `sizes` (inputs first), the last of them linear.

    `dropout` gives the rate after each hidden layer in turn. `batch_norm` standardises the output
    of the first. `parameters` and `gradient` are (members, n) arrays that the layers are views of.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        members: int,
        rng: np.random.Generator,
        activation: str = "relu",
        dropout: Sequence[float] = (),
        batch_norm: bool = False,
    ) -> None:
        self.rng, self.activation, self.dropout = rng, activation, dropout
        self.shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        self.parameters = np.zeros((members, sum(a * b for a, b in self.shapes)), np.float32)
        self.gradient = np.zeros_like(self.parameters)
        self.layers, self._gradients = self._views(self.parameters), self._views(self.gradient)
        for layer in self.layers:  # the last row of a layer is its bias
            gain = 1.0 if activation == "tanh" or layer is self.layers[-1] else 2.0
            inputs = layer.shape[1] - 1
            layer[:, :-1] = rng.normal(0, np.sqrt(gain / inputs), layer[:, :-1].shape)
        self.batch_norm = batch_norm
        self.moments = np.zeros((members, 2, sizes[1]), np.float32)  # running mean and variance
        self.moments[:, 1] = 1
        self._inputs: list[np.ndarray] = []
        self._slopes: list[np.ndarray] = []
        self._normalised = self._mask = np.empty(0)

    def _views(self, flat: np.ndarray) -> list[np.ndarray]:
        pieces = np.split(flat, np.cumsum([a * b for a, b in self.shapes])[:-1], axis=1)
        return [p.reshape(len(flat), *shape) for p, shape in zip(pieces, self.shapes, strict=True)]

    def forward(self, x: np.ndarray, training: bool = False) -> np.ndarray:
        """Map (members, rows, inputs), or (rows, inputs), to (members, rows, outputs)."""
        self._inputs, self._slopes = [], []
        for depth, layer in enumerate(self.layers):
            self._inputs.append(x)
            x = x @ layer[:, :-1]
            x += layer[:, -1:]
            if layer is not self.layers[-1]:
                x = self._hidden(x, depth, training)
        return x

    def _hidden(self, z: np.ndarray, depth: int, training: bool) -> np.ndarray:
        x, slope = _activate(z, self.activation)
        normalise = self.batch_norm and depth == 0
        if normalise:
            mean, variance = self.moments[:, :1], self.moments[:, 1:]
            if training:
                mean, variance = x.mean(axis=1, keepdims=True), x.var(axis=1, keepdims=True)
                self.moments += 0.05 * (np.concatenate([mean, variance], axis=1) - self.moments)
            inverse = 1 / np.sqrt(variance + _EPSILON)
            x = self._normalised = (x - mean) * inverse
            slope, self._mask = slope * inverse, np.ones(1, np.float32)
        rate = self.dropout[depth] if training and depth < len(self.dropout) else 0
        if rate:
            mask = (self.rng.random(x.shape, dtype=np.float32) >= rate) / np.float32(1 - rate)
            x = x * mask
            if normalise:
                self._mask = mask
            else:
                slope = slope * mask
        self._slopes.append(slope)
        return x

    def backward(self, error: np.ndarray) -> np.ndarray:
        """Fill `gradient` from d(loss)/d(output) of a training pass.

        Return d(loss)/d(the first layer's sums), which `to_inputs` can take further.
        """
        for depth in reversed(range(len(self.layers))):
            gradient = self._gradients[depth]
            np.matmul(np.swapaxes(self._inputs[depth], -1, -2), error, out=gradient[:, :-1])
            error.sum(axis=1, out=gradient[:, -1])
            if not depth:
                break
            error = self.to_inputs(error, depth)
            if self.batch_norm and depth == 1:
                error *= self._mask
                along = (error * self._normalised).mean(axis=1, keepdims=True)
                error -= error.mean(axis=1, keepdims=True) + along * self._normalised
            error *= self._slopes[depth - 1]
        return error

    def to_inputs(self, error: np.ndarray, depth: int = 0) -> np.ndarray:
        """Turn d(loss)/d(a layer's sums) into d(loss)/d(its inputs)."""
        return np.asarray(error @ np.swapaxes(self.layers[depth][:, :-1], 1, 2))

    def export(self, member: int, output: str = "identity") -> Pipeline:
        """Return one member as array steps, with `output` as its last activation."""
        layers = [(layer[member, :-1].copy(), layer[member, -1].copy()) for layer in self.layers]
        if self.batch_norm:
            mean, variance = self.moments[member]
            weights = layers[1][0] / np.sqrt(variance + _EPSILON)[:, None]
            layers[1] = (weights, layers[1][1] - mean @ weights)
        steps = [Dense(weights, bias, self.activation) for weights, bias in layers[:-1]]
        return Pipeline(len(layers[0][0]), (*steps, Dense(*layers[-1], output)))


def _activate(z: np.ndarray, activation: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the activation of `z` and its slope there."""
    if activation == "silu":
        gate = logistic(z)
        x = z * gate
        return x, gate + x * (1 - gate)
    x = ACTIVATIONS[activation](z)
    return x, (1 - x * x if activation == "tanh" else z > 0)


class _Adam:
    """Adam with decoupled weight decay, for one Stack."""

    def __init__(self, stack: Stack, decay: float = 0.0) -> None:
        self.stack, self.decay, self.steps = stack, decay, 0
        self.mean, self.square = np.zeros_like(stack.gradient), np.zeros_like(stack.gradient)

    def step(self, rate: float) -> None:
        """Move the parameters against the gradient, which is used up."""
        self.steps += 1
        gradient, parameters = self.stack.gradient, self.stack.parameters
        gradient += 1e-12  # keeps the averages of dead units out of the slow subnormal range
        self.mean *= 0.9
        self.mean += gradient
        self.square *= 0.999
        self.square += np.square(gradient, out=gradient)
        move = np.sqrt(self.square, out=gradient)
        move += 1e-7
        np.divide(self.mean, move, out=move)
        move *= rate * 0.1 / (1 - 0.9**self.steps) * ((1 - 0.999**self.steps) / 0.001) ** 0.5
        if self.decay:
            parameters *= 1 - rate * self.decay
        parameters -= move


@dataclass(frozen=True)
class NetworkPlan:
    """How an ensemble is built and trained.

    `output` sets the loss: squared error for "identity", cross-entropy for "logistic" and
    "softmax". The rate falls to zero along a cosine when `anneal` is set; with a `warm_up`, it
    climbs for that share of the training and then falls along a line. `noise` is the SD of
    the jitter added to the inputs. With `bootstrap`, each member trains on that share of the
    rows, drawn with replacement, and keeps its best epoch on the rows that it did not draw.
    """

    hidden: tuple[int, ...]
    members: int
    epochs: int
    batch: int = 64
    rate: float = 3e-3
    anneal: bool = True
    decay: float = 0.0
    noise: float = 0.0
    activation: str = "relu"
    output: str = "identity"
    dropout: tuple[float, ...] = ()
    batch_norm: bool = False
    bootstrap: float | None = None
    warm_up: float = 0.0

    def rate_at(self, epoch: int, part: float) -> float:
        """Return the learning rate when `part` of an epoch is done."""
        if self.warm_up:
            done = (epoch + part) / self.epochs
            return self.rate * min(done / self.warm_up, (1 - done) / (1 - self.warm_up))
        fall = 0.5 + 0.5 * np.cos(np.pi * epoch / self.epochs) if self.anneal else 1
        return float(self.rate * fall)


def train(
    stacks: Sequence[Stack],
    plan: NetworkPlan,
    batches: Callable[[], Sequence[Batch]],
    backward: Callable[[Batch], object],
) -> Iterator[int]:
    """Train networks of any shape and loss, and yield the number of each epoch as it ends.

    `batches` deals an epoch's rows. `backward` fills the stacks' gradients from one batch.
    """
    optimisers = [_Adam(stack, plan.decay) for stack in stacks]
    for epoch in range(plan.epochs):
        dealt = batches()
        for step, batch in enumerate(dealt):
            backward(batch)
            for optimiser in optimisers:
                optimiser.step(plan.rate_at(epoch, (step + 0.5) / len(dealt)))
        yield epoch


def fit_mean_classifier(
    x: np.ndarray,
    label: np.ndarray,
    plan: NetworkPlan,
    seed: int,
    scale: Scale | None = None,
    weights: np.ndarray | None = None,
) -> Pipeline:
    """Train on unscaled inputs, and return what gives the members' mean probability."""
    scale = scale or Scale.standardising(x)
    members = fit_networks(scale(x), label[:, None], plan, seed, weights).members
    return Pipeline(x.shape[1], (scale, Members(members, "mean")))


def fit_networks(
    x: np.ndarray, y: np.ndarray, plan: NetworkPlan, seed: int, weights: np.ndarray | None = None
) -> Members:
    """Train an ensemble on scaled inputs `x` and (rows, outputs) targets `y`, by row `weights`."""
    rng = np.random.default_rng(seed)
    x, y = x.astype(np.float32), y.astype(np.float32)
    weight = np.ones(len(x)) if weights is None else weights / weights.mean()
    weight = weight.astype(np.float32)[:, None]
    sizes = (x.shape[1], *plan.hidden, y.shape[1])
    stack = Stack(sizes, plan.members, rng, plan.activation, plan.dropout, plan.batch_norm)
    link = ACTIVATIONS[plan.output]
    rows = np.tile(np.arange(len(x)), (plan.members, 1))
    if plan.bootstrap:
        rows = rng.integers(len(x), size=(plan.members, round(plan.bootstrap * len(x))))
    best = _BestEpoch(stack, rows, len(x))

    def batches() -> list[np.ndarray]:
        count = max(1, rows.shape[1] // plan.batch)
        return np.array_split(rng.permuted(rows, axis=1), count, axis=1)

    def backward(batch: np.ndarray) -> None:
        inputs = x[batch]
        if plan.noise:
            inputs += plan.noise * rng.standard_normal(inputs.shape, dtype=np.float32)
        error = link(stack.forward(inputs, training=True)) - y[batch]
        stack.backward(error * weight[batch] / batch.shape[1])

    for epoch in train([stack], plan, batches, backward):
        if plan.bootstrap and (plan.epochs - 1 - epoch) % 5 == 0:
            best.offer((np.square(link(stack.forward(x)) - y) * weight).sum(axis=2))
    if plan.bootstrap:
        best.restore()
    return Members(tuple(stack.export(i, plan.output) for i in range(plan.members)))


class _BestEpoch:
    """Remembers each member's state when it did best on the rows that it does not train on."""

    def __init__(self, stack: Stack, rows: np.ndarray, total: int) -> None:
        self.stack, self.loss = stack, np.full(len(rows), np.inf)
        self.held_out = np.ones((len(rows), total), dtype=bool)
        np.put_along_axis(self.held_out, rows, False, axis=1)
        self.parameters, self.moments = stack.parameters.copy(), stack.moments.copy()

    def offer(self, row_losses: np.ndarray) -> None:
        loss = (row_losses * self.held_out).sum(axis=1)
        better = loss <= self.loss
        self.loss[better] = loss[better]
        self.parameters[better] = self.stack.parameters[better]
        self.moments[better] = self.stack.moments[better]

    def restore(self) -> None:
        self.stack.parameters[:], self.stack.moments[:] = self.parameters, self.moments
