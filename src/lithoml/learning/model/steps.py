"""The steps that a model is made of. Each maps a (rows, inputs) array to a (rows, outputs) array.

A step's fields are its whole saved state, so their names are part of the model file format.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

BLOCK_ROWS = 2048
"""Rows evaluated at a time, which keeps memory flat however long the input is."""


def require(condition: object, fault: str) -> None:
    """Raise ValueError(fault) unless `condition` holds."""
    if not condition:
        raise ValueError(fault)


def require_shape(name: str, array: np.ndarray, *shape: int | None) -> None:
    """Check that `array` is finite and has `shape`, where None stands for any size above zero."""
    fits = array.ndim == len(shape) and all(
        size > 0 if wanted is None else size == wanted
        for size, wanted in zip(array.shape, shape, strict=True)
    )
    require(fits, f"{name} has shape {array.shape}, which does not fit the steps around it")
    require(np.isfinite(array).all(), f"{name} holds values that are not numbers")


def require_indices(name: str, indices: np.ndarray, size: int) -> None:
    """Check that `indices` is a list of positions among `size` things."""
    require(indices.ndim == 1 and indices.dtype.kind in "iu", f"{name} is not a list of indices")
    require(((indices >= 0) & (indices < size)).all(), f"{name} points outside its input")


def logistic(x: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(-x)), without overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def softmax(x: np.ndarray) -> np.ndarray:
    """Turn the scores along the last axis into probabilities."""
    raised = np.exp(x - x.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def squared_distances(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the squared Euclidean distance from each row of `x` to each of `points`."""
    x, points = x.astype(np.float64, copy=False), points.astype(np.float64, copy=False)
    squares = x @ (-2 * points.T)
    squares += (x**2).sum(axis=1)[:, None]
    squares += (points**2).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "silu": lambda x: x * logistic(x),
    "logistic": logistic,
    "softmax": softmax,
}


def _matern32(squares: np.ndarray) -> np.ndarray:
    r = np.sqrt(3 * squares)
    return (1 + r) * np.exp(-r)


KERNELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "rbf": lambda squares: np.exp(-0.5 * squares),
    "matern32": _matern32,
}


class Step(ABC):
    """One stage of a model."""

    @abstractmethod
    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Evaluate the step."""

    @abstractmethod
    def width(self, inputs: int) -> int:
        """Return the number of outputs, or raise ValueError if the step cannot take `inputs`."""


@dataclass(frozen=True, eq=False)
class Select(Step):
    """Keep some columns, in the given order."""

    columns: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x[:, self.columns]

    def width(self, inputs: int) -> int:
        require_indices("columns", self.columns, inputs)
        return len(self.columns)


@dataclass(frozen=True, eq=False)
class Impute(Step):
    """Replace each NaN by its column's `fill`."""

    fill: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(x), self.fill, x)

    def width(self, inputs: int) -> int:
        require_shape("fill", self.fill, inputs)
        return inputs


@dataclass(frozen=True, eq=False)
class Mend(Step):
    """Take 2n columns, and fill each NaN of the first n from the last n."""

    def __call__(self, x: np.ndarray) -> np.ndarray:
        given, guess = np.hsplit(x, 2)
        return np.where(np.isnan(given), guess, given)

    def width(self, inputs: int) -> int:
        require(inputs % 2 == 0, "guesses do not pair with their columns")
        return inputs // 2


@dataclass(frozen=True, eq=False)
class Gaps(Step):
    """Give 1 for each NaN and 0 for each number."""

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.isnan(x).astype(np.float64)

    def width(self, inputs: int) -> int:
        return inputs


@dataclass(frozen=True, eq=False)
class Log(Step):
    """Take ln(max(x, floor)) of the given columns; the others, and NaN, pass through."""

    columns: np.ndarray
    floor: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        logged = x.astype(np.float64)
        logged[:, self.columns] = np.log(np.maximum(logged[:, self.columns], self.floor))
        return logged

    def width(self, inputs: int) -> int:
        require_indices("columns", self.columns, inputs)
        require_shape("floor", self.floor, len(self.columns))
        require((self.floor > 0).all(), "floor is not positive")
        return inputs


@dataclass(frozen=True, eq=False)
class Scale(Step):
    """Compute (x - centre) / spread for each column."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def standardising(cls, x: np.ndarray) -> Scale:
        """Return the step that gives the columns of `x` mean 0 and, unless constant, SD 1."""
        spread = x.std(axis=0)
        return cls(x.mean(axis=0), np.where(spread > 1e-12, spread, 1).astype(spread.dtype))

    def inverse(self) -> Scale:
        """Return the step that undoes this one."""
        return Scale(-self.centre / self.spread, 1 / self.spread)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (x - self.centre) / self.spread

    def width(self, inputs: int) -> int:
        require_shape("centre", self.centre, inputs)
        require_shape("spread", self.spread, inputs)
        require(self.spread.all(), "spread holds a zero")
        return inputs


@dataclass(frozen=True, eq=False)
class Dense(Step):
    """Compute activation(x @ weights + bias): a linear model, or one layer of a network."""

    weights: np.ndarray
    bias: np.ndarray
    activation: str = "identity"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return ACTIVATIONS[self.activation](x @ self.weights + self.bias)

    def width(self, inputs: int) -> int:
        require(self.activation in ACTIVATIONS, f"unknown activation {self.activation!r}")
        require_shape("weights", self.weights, inputs, None)
        require_shape("bias", self.bias, self.weights.shape[1])
        return len(self.bias)


@dataclass(frozen=True, eq=False)
class Kernel(Step):
    """Give the similarity to each of `points`; a Dense after it makes an SVM or a GP."""

    points: np.ndarray
    length: float = 1.0
    shape: str = "rbf"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return KERNELS[self.shape](squared_distances(x, self.points) / self.length**2)

    def width(self, inputs: int) -> int:
        require(self.shape in KERNELS, f"unknown kernel {self.shape!r}")
        require(self.length > 0, "the kernel's length is not positive")
        require_shape("points", self.points, None, inputs)
        return len(self.points)


@dataclass(frozen=True, eq=False)
class OneVsOne(Step):
    """Give each class a probability in proportion to its chance of beating every other.

    The inputs are the log-odds that i beats j, for the pairs (0, 1), (0, 2) ... (1, 2) and so on.
    """

    classes: int

    def __call__(self, x: np.ndarray) -> np.ndarray:
        first, second = np.eye(self.classes)[np.array(np.triu_indices(self.classes, 1))]
        return softmax(-np.logaddexp(0, -x) @ (first + second) - x @ second)

    def width(self, inputs: int) -> int:
        pairs = self.classes * (self.classes - 1) // 2
        require(self.classes > 1 and inputs == pairs, "the inputs do not pair up the classes")
        return self.classes


@dataclass(frozen=True, eq=False)
class Neighbours(Step):
    """Average the `values` of the k nearest `points`, by inverse distance if `weighted`."""

    points: np.ndarray
    values: np.ndarray
    k: int
    weighted: bool = False

    def __call__(self, x: np.ndarray) -> np.ndarray:
        rows = max(1, 2**22 // len(self.points))
        return np.concatenate([self._average(x[i : i + rows]) for i in range(0, len(x), rows)])

    def _average(self, x: np.ndarray) -> np.ndarray:
        squares = squared_distances(x, self.points)
        nearest = np.argpartition(squares, self.k - 1, axis=1)[:, : self.k]
        distance = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
        weights = 1 / np.maximum(distance, 1e-12) if self.weighted else np.ones_like(distance)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("rk,rko->ro", weights, self.values[nearest])

    def width(self, inputs: int) -> int:
        require_shape("points", self.points, None, inputs)
        require_shape("values", self.values, len(self.points), None)
        require(1 <= self.k <= len(self.points), "k does not fit the number of points")
        return int(self.values.shape[1])


@dataclass(frozen=True, eq=False)
class Distance(Step):
    """Give the Mahalanobis distance to the nearest component of a Gaussian mixture.

    `whiteners[c]` maps offsets from `centres[c]` to independent unit normals.
    """

    centres: np.ndarray
    whiteners: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        squares = [
            np.square((x - centre) @ whitener).sum(axis=1)
            for centre, whitener in zip(self.centres, self.whiteners, strict=True)
        ]
        return np.sqrt(np.min(squares, axis=0))[:, None]

    def width(self, inputs: int) -> int:
        require_shape("centres", self.centres, None, inputs)
        require_shape("whiteners", self.whiteners, len(self.centres), inputs, inputs)
        return 1


@dataclass(frozen=True, eq=False)
class Pipeline(Step):
    """Steps applied one after another to `inputs` columns, a block of rows at a time.

    >>> double = Pipeline(1, (Dense(np.array([[2.0]]), np.zeros(1)),))
    >>> double(np.array([[1.0], [3.0]])).ravel().tolist()
    [2.0, 6.0]
    """

    inputs: int
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        self.width(self.inputs)

    @property
    def outputs(self) -> int:
        """The number of columns that come out."""
        return self.width(self.inputs)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        require(x.shape[1:] == (self.inputs,), f"expected {self.inputs} columns, got {x.shape}")
        if len(x) == 0:
            return np.empty((0, self.outputs))
        blocks = [self._through(x[i : i + BLOCK_ROWS]) for i in range(0, len(x), BLOCK_ROWS)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _through(self, x: np.ndarray) -> np.ndarray:
        for step in self.steps:
            x = step(x)
        return x

    def width(self, inputs: int) -> int:
        require(inputs == self.inputs, f"a pipeline of {self.inputs} inputs is given {inputs}")
        for step in self.steps:
            inputs = step.width(inputs)
        return inputs


@dataclass(frozen=True, eq=False)
class Members(Step):
    """Run several steps on the same input and put their outputs side by side, or average them."""

    members: tuple[Step, ...]
    combine: str = "stack"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        outputs = [member(x) for member in self.members]
        return np.hstack(outputs) if self.combine == "stack" else np.mean(outputs, axis=0)

    def width(self, inputs: int) -> int:
        require(self.combine in ("stack", "mean"), f"unknown way to combine: {self.combine!r}")
        require(self.members, "an ensemble has no members")
        widths = [member.width(inputs) for member in self.members]
        if self.combine == "stack":
            return sum(widths)
        require(len(set(widths)) == 1, "members of different widths cannot be averaged")
        return widths[0]
