"""Training the two pairs of networks, on rows that are drawn afresh in every epoch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.balance import Anions
from lithoml.learning.fit.networks import NetworkPlan, Stack, train
from lithoml.learning.model.steps import BLOCK_ROWS, Members, Pipeline, Scale, logistic
from lithoml.learning.parallel import Run
from lithoml.synth.cleaning import are_doubtful
from lithoml.synth.compounds import Compounds
from lithoml.synth.decoys import Decoys, decoys, draw
from lithoml.synth.features import AMOUNT_COLUMNS, HULL_SCALE, features, is_stoichiometric
from lithoml.synth.hosts import is_ceramic, moved
from lithoml.synth.options import Settings
from lithoml.synth.overoxidised import overoxidised
from lithoml.synth.smooth_features import smooth_features
from lithoml.synth.solid_solutions import SolidSolutions

_RATE, _DECAY, _WARM_UP = 0.004, 0.1, 0.05
_BATCH_ROWS, _LEAST_BATCHES = 384, 20
_SOLUTIONS_PER_MADE, _DECOYS_PER_SOLUTION = 0.6, 0.5
_DECOY_WEIGHT = 0.5  # Many a decoy could be made, and refusing a real compound is the worse error.
_OVEROXIDISED_WEIGHT = 4
_LARGEST_STEP, _STEP_PENALTY = 0.04, 400
_ONE_DILUTE_IN = 8
_HIGHEST_HULL_EV = 1
# Standardising would blow up the amounts of rare elements. Kept small, they leave more of the
# answer to the elements' properties, which carry over to new systems.
PU_AMOUNT_SPREAD, _PLAUSIBILITY_AMOUNT_SPREAD = 0.3, 1.2
_PLAUSIBILITY_WIDTH = 0.6  # Wider networks only learn the made compounds by heart.


class Rows(NamedTuple):
    """Features, with a target and a weight for each of a network's two outputs."""

    x: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls,
        featurize: Callable[[np.ndarray], np.ndarray],
        fractions: np.ndarray,
        first: np.ndarray | float,
        second: np.ndarray | float = np.nan,
        weight: np.ndarray | float = 1.0,
    ) -> Rows:
        """A target of NaN teaches nothing. `weight` is that of the first."""
        targets, weights = np.empty((2, len(fractions), 2), dtype=np.float32)
        targets[:, 0], targets[:, 1] = first, second
        weights[:] = np.isfinite(targets)
        weights[:, 0] *= weight
        starts = range(0, max(len(fractions), 1), BLOCK_ROWS)
        x = np.concatenate([featurize(fractions[at : at + BLOCK_ROWS]) for at in starts])
        return cls(x, np.nan_to_num(targets), weights)

    @classmethod
    def joined(cls, *pieces: Rows) -> Rows:
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))


def fit_plausibility(table: Compounds, further: Compounds, run: Run[Settings]) -> Pipeline:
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
    fixed = Rows.joined(
        Rows.of(smooth_features, *overoxidised(made, known), weight=_OVEROXIDISED_WEIGHT),
        Rows.of(smooth_features, table.fractions[useful], is_made[useful], hull[useful], weight),
        Rows.of(smooth_features, further.fractions, 1, weight=_emphasis(further.fractions)),
    )
    solutions = SolidSolutions(table, further)

    def epoch() -> tuple[Rows, np.ndarray]:
        mixed = solutions.sample(round(_SOLUTIONS_PER_MADE * len(made)), rng)
        some = mixed[rng.random(len(mixed)) < _DECOYS_PER_SOLUTION]
        wrong = decoys(np.concatenate([made, table.fractions[table.made], some]), known, rng)
        kept = ~solutions.could_be(wrong.fractions)
        wrong = Decoys(wrong.fractions[kept], wrong.belief[kept])
        rows = Rows.joined(
            fixed,
            Rows.of(smooth_features, mixed, 1),
            Rows.of(smooth_features, *wrong, weight=_DECOY_WEIGHT),
        )
        steps = _steps_along_series(np.concatenate([mixed, wrong.fractions]), rng)
        return rows, np.stack([Rows.of(smooth_features, ends, 0).x for ends in steps])

    narrow = replace(run.settings, width=max(round(_PLAUSIBILITY_WIDTH * run.settings.width), 4))
    scale = _scale(fixed.x, _PLAUSIBILITY_AMOUNT_SPREAD)
    return _fit("Real against decoys", epoch, scale, 1, replace(run, settings=narrow), rng)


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


def fit_pu_networks(table: Compounds, further: Compounds, run: Run[Settings]) -> Pipeline:
    """From `features` to the log-odds of being made, and of a kind that the table lacks."""
    rng = np.random.default_rng(run.seed)
    balance = np.where(table.made, 1, table.made.sum() / (~table.made).sum())
    in_both = np.isin(table.keys, further.keys)
    beyond = is_ceramic(further.fractions) | ~is_stoichiometric(further.fractions)
    mixed = SolidSolutions(table, further).sample(int(table.made.sum()) // 2, rng)
    rows = Rows.joined(
        Rows.of(features, table.fractions, table.made, np.where(in_both, np.nan, 0), balance),
        Rows.of(features, further.fractions, np.nan, beyond),
        Rows.of(features, mixed, np.nan, 1),
    )
    brief = replace(run.settings, epochs=max(1, run.settings.epochs // 2))
    fixed, scale = (rows, np.stack([rows.x[:0]] * 2)), _scale(rows.x, PU_AMOUNT_SPREAD)
    return _fit(
        "Made against unlabeled", lambda: fixed, scale, 2, replace(run, settings=brief), rng
    )


def _scale(x: np.ndarray, amount_spread: float) -> Scale:
    scale = Scale.standardising(x)
    least = np.where(np.arange(x.shape[1]) < AMOUNT_COLUMNS, amount_spread, 0.05)
    return Scale(scale.centre, np.maximum(scale.spread, least, dtype=np.float32))


def _fit(
    task: str,
    epoch: Callable[[], tuple[Rows, np.ndarray]],
    scale: Scale,
    classifiers: int,
    run: Run[Settings],
    rng: np.random.Generator,
) -> Pipeline:
    """Fit networks whose first `classifiers` outputs are log-odds, and the rest plain numbers.

    `epoch` also gives (2, pairs, features) of neighbours, whose first outputs must stay close.
    """
    sizes = (len(scale.centre), run.settings.width, run.settings.width // 2, 2)
    stack = Stack(sizes, run.settings.members, rng)

    def batches() -> list[tuple[Rows, np.ndarray, np.ndarray]]:
        rows, pairs = epoch()
        count = max(len(rows.x) // _BATCH_ROWS, _LEAST_BATCHES)
        places = np.array_split(rng.permutation(len(rows.x)), count)
        return [
            (rows, *dealt) for dealt in zip(places, np.array_split(pairs, count, 1), strict=True)
        ]

    def backward(batch: tuple[Rows, np.ndarray, np.ndarray]) -> None:
        (x, targets, weights), rows, ends = batch
        answers = stack.forward(scale(np.concatenate([x[rows], *ends])), training=True)
        answers[..., :classifiers] = logistic(answers[..., :classifiers])
        plain, paired = np.split(answers, [len(rows)], axis=1)
        errors = (plain - targets[rows]) * weights[rows], _step_errors(paired)
        stack.backward(np.concatenate(errors, axis=1) / len(rows))

    plan = NetworkPlan((), 1, run.settings.epochs, rate=_RATE, decay=_DECAY, warm_up=_WARM_UP)
    for number in train([stack], plan, batches, backward):
        run.progress(task, number + 1, plan.epochs)
    members = tuple(stack.export(member) for member in range(run.settings.members))
    return Pipeline(sizes[0], (scale, Members(members, "mean")))


def _step_errors(answers: np.ndarray) -> np.ndarray:
    """The gradient, in log-odds, of a penalty on large steps between the two halves' scores."""
    score, errors = answers[..., 0], np.zeros_like(answers)
    step = np.subtract(*np.split(score, 2, axis=1))
    excess = _STEP_PENALTY * (step - step.clip(-_LARGEST_STEP, _LARGEST_STEP))
    errors[..., 0] = np.hstack([excess, -excess]) * score * (1 - score)
    return errors
