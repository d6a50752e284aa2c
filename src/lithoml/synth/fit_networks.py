"""Training the networks of `score`, against decoys that are drawn afresh in every epoch."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.composition import moved
from lithoml.learning.fit.networks import NetworkPlan, Stack, fit_mean_classifier, train
from lithoml.learning.model.steps import Members, Pipeline, Scale, logistic
from lithoml.learning.parallel import Run
from lithoml.synth.anions import Anions
from lithoml.synth.cleaning import are_doubtful
from lithoml.synth.compounds import Compounds
from lithoml.synth.decoys import Decoys, decoys, draw
from lithoml.synth.features import AMOUNT_COLUMNS, HULL_SCALE, features
from lithoml.synth.options import SynthSizes
from lithoml.synth.smooth_features import smooth_features
from lithoml.synth.solid_solutions import SolidSolutions
from lithoml.tool.materials import blocks_of

_RATE, _DECAY, _WARM_UP = 0.004, 0.1, 0.05
_BATCH_ROWS, _LEAST_BATCHES = 384, 20
_SOLUTIONS_PER_MADE, _DECOYS_PER_SOLUTION = 0.6, 0.5
_DECOY_WEIGHT = 0.4  # Many a decoy could be made, and refusing a real compound is the worse error.
_LARGEST_STEP, _STEP_PENALTY = 0.04, 400
_ONE_DILUTE_IN = 8
_HIGHEST_HULL_EV = 1
# Standardising would blow up the amounts of rare elements. Kept small, they leave more of the
# answer to the elements' properties, which carry over to new systems.
PU_AMOUNT_SPREAD, _PLAUSIBILITY_AMOUNT_SPREAD = 0.3, 1.2
_PLAUSIBILITY_WIDTH = 0.6  # Wider networks only learn the made compounds by heart.


class Examples(NamedTuple):
    """Features, with a target and a weight for each of a network's two outputs."""

    x: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls,
        fractions: np.ndarray,
        first: np.ndarray | float,
        second: np.ndarray | float = np.nan,
        weight: np.ndarray | float = 1.0,
    ) -> Examples:
        """A target of NaN teaches nothing. `weight` is that of the first."""
        targets, weights = np.empty((2, len(fractions), 2), dtype=np.float32)
        targets[:, 0], targets[:, 1] = first, second
        weights[:] = np.isfinite(targets)
        weights[:, 0] *= weight
        x = np.concatenate([smooth_features(block) for block in blocks_of(fractions)])
        return cls(x, np.nan_to_num(targets), weights)

    @classmethod
    def joined(cls, *pieces: Examples) -> Examples:
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))


def fit_plausibility(table: Compounds, further: Compounds, run: Run[SynthSizes]) -> Pipeline:
    """From smooth features to the log-odds of being real, and the root of the hull energy."""
    rng, known = np.random.default_rng(run.seed), (table + further).keys
    trusted = np.split(~are_doubtful(table + further), [len(table)])
    table, further = table[trusted[0]], further[trusted[1]]
    made = np.concatenate([table.fractions[table.made], further.fractions])
    is_element = table.fractions.max(axis=1) == 1  # On the hull by definition, though not listed.
    hull = HULL_SCALE * np.sqrt(np.where(is_element, 0, table.hull).clip(0, _HIGHEST_HULL_EV))
    useful = table.made | np.isfinite(hull)
    is_made = np.where(table.made, 1, np.nan)
    weight = 2 * _emphasis(table.fractions[useful])
    fixed = Examples.joined(
        Examples.of(table.fractions[useful], is_made[useful], hull[useful], weight),
        Examples.of(further.fractions, 1, weight=_emphasis(further.fractions)),
    )
    solutions = SolidSolutions(table, further)

    def epoch() -> tuple[Examples, np.ndarray]:
        mixed = solutions.sample(round(_SOLUTIONS_PER_MADE * len(made)), rng)
        some = mixed[rng.random(len(mixed)) < _DECOYS_PER_SOLUTION]
        wrong = decoys(np.concatenate([made, table.fractions[table.made], some]), known, rng)
        kept = ~solutions.could_be(wrong.fractions)
        wrong = Decoys(wrong.fractions[kept], wrong.belief[kept])
        rows = Examples.joined(
            fixed,
            Examples.of(mixed, 1),
            Examples.of(*wrong, weight=_DECOY_WEIGHT),
        )
        steps = _steps_along_series(np.concatenate([mixed, wrong.fractions]), rng)
        return rows, np.stack([Examples.of(ends, 0).x for ends in steps])

    return _fit(epoch, scaling(fixed.x, _PLAUSIBILITY_AMOUNT_SPREAD), run, rng)


def _emphasis(fractions: np.ndarray) -> np.ndarray:
    """Elements and binaries are few, and much asked about."""
    return np.interp(np.count_nonzero(fractions, axis=1), (1, 2, 3), (8, 2, 1))


def _steps_along_series(
    fractions: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of compositions that differ by a hundredth of the cations, or of an alloy's atoms."""
    chances = 3.0 ** -np.count_nonzero(fractions, axis=1).clip(2, 5)
    first = rng.choice(fractions, len(fractions) // 8, p=chances / chances.sum())
    first[::_ONE_DILUTE_IN] = _any_two_elements(first[::_ONE_DILUTE_IN], rng)
    old, new = draw(first, rng), draw(first > 0, rng)
    along = moved(first, old, new, rng.beta(0.3, 0.6, len(first)))
    anions = Anions.of(along)
    step = 0.01 * np.where(anions.charge < 0, np.maximum(1 - anions.share, 0.4), 1)
    share = np.minimum(step / np.maximum(along[np.arange(len(along)), old], 1e-9), 1)
    return along, moved(along, old, new, share)


def _any_two_elements(fractions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An element of each row, with a little of another's: the score falls fastest there."""
    host, guest = np.eye(fractions.shape[1])[[draw(fractions > 0, rng) for _ in range(2)]]
    return host + 0.15 * rng.random((len(host), 1)) * (np.roll(guest, 1, axis=0) - host)


def fit_pu_networks(table: Compounds, run: Run[SynthSizes]) -> Pipeline:
    """From `features` to the probability of being made, rather than unlabeled."""
    x, sizes = features(table.fractions), run.settings
    plan = NetworkPlan(
        (sizes.width, sizes.width // 2),
        sizes.members,
        max(1, sizes.epochs // 2),
        batch=min(_BATCH_ROWS, len(x) // _LEAST_BATCHES + 1),
        rate=_RATE,
        decay=_DECAY,
        output="logistic",
        warm_up=_WARM_UP,
    )
    return fit_balanced(x, table.made, plan, run.seed, scaling(x, PU_AMOUNT_SPREAD))


def fit_balanced(
    x: np.ndarray, made: np.ndarray, plan: NetworkPlan, seed: int, scale: Scale
) -> Pipeline:
    """Fit networks for which the unlabeled rows weigh as much as the made ones."""
    balance = np.where(made, 1, made.sum() / (~made).sum())
    return fit_mean_classifier(x, made, plan, seed, scale, balance)


def scaling(x: np.ndarray, amount_spread: float) -> Scale:
    """Standardise features that start with the elements' amounts."""
    scale = Scale.standardising(x)
    least = np.where(np.arange(x.shape[1]) < AMOUNT_COLUMNS, amount_spread, 0.05)
    return Scale(scale.centre, np.maximum(scale.spread, least, dtype=np.float32))


def _fit(
    epoch: Callable[[], tuple[Examples, np.ndarray]],
    scale: Scale,
    run: Run[SynthSizes],
    rng: np.random.Generator,
) -> Pipeline:
    """Fit networks whose first output is a log-odds, and the second a plain number.

    `epoch` also gives (2, pairs, features) of neighbours, whose first outputs must stay close.
    """
    width = max(round(_PLAUSIBILITY_WIDTH * run.settings.width), 4)
    sizes = (len(scale.centre), width, width // 2, 2)
    stack = Stack(sizes, run.settings.members, rng)

    def batches() -> list[tuple[Examples, np.ndarray, np.ndarray]]:
        rows, pairs = epoch()
        count = max(len(rows.x) // _BATCH_ROWS, _LEAST_BATCHES)
        places = np.array_split(rng.permutation(len(rows.x)), count)
        return [
            (rows, *dealt) for dealt in zip(places, np.array_split(pairs, count, 1), strict=True)
        ]

    def backward(batch: tuple[Examples, np.ndarray, np.ndarray]) -> None:
        (x, targets, weights), rows, ends = batch
        answers = stack.forward(scale(np.concatenate([x[rows], *ends])), training=True)
        answers[..., 0] = logistic(answers[..., 0])
        plain, paired = np.split(answers, [len(rows)], axis=1)
        errors = (plain - targets[rows]) * weights[rows], _step_errors(paired)
        stack.backward(np.concatenate(errors, axis=1) / len(rows))

    plan = NetworkPlan((), 1, run.settings.epochs, rate=_RATE, decay=_DECAY, warm_up=_WARM_UP)
    for number in train([stack], plan, batches, backward):
        run.progress("Real against decoys", number + 1, plan.epochs)
    members = tuple(stack.export(member) for member in range(run.settings.members))
    return Pipeline(sizes[0], (scale, Members(members, "mean")))


def _step_errors(answers: np.ndarray) -> np.ndarray:
    """The gradient, in log-odds, of a penalty on large steps between the two halves' scores."""
    score, errors = answers[..., 0], np.zeros_like(answers)
    step = np.subtract(*np.split(score, 2, axis=1))
    excess = _STEP_PENALTY * (step - step.clip(-_LARGEST_STEP, _LARGEST_STEP))
    errors[..., 0] = np.hstack([excess, -excess]) * score * (1 - score)
    return errors
