"""Training the networks, which learn four things at once from rows that change every epoch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lithoml.learning.fit.networks import Adam, Stack
from lithoml.learning.model.steps import Members, Pipeline, Scale, logistic
from lithoml.progress import Progress
from lithoml.synth.compounds import Compounds
from lithoml.synth.estimate import BEYOND, HEADS, HULL, HULL_SCALE, PU, SWAP
from lithoml.synth.features import AMOUNT_COLUMNS, features, is_stoichiometric
from lithoml.synth.settings import Settings
from lithoml.synth.variants import Doping, decoys, is_ceramic

_RATE, _DECAY, _WARM_UP = 0.004, 0.1, 0.05
_BATCH_ROWS, _LEAST_BATCHES = 384, 20
_DOPED_PER_HOST = 2
_HIGHEST_HULL_EV = 1
_LEAST_AMOUNT_SPREAD = 0.3  # Standardising would blow up the amounts of rare elements.


class Lesson(NamedTuple):
    """Rows of features, with a target for each head: NaN where the head has nothing to learn."""

    x: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, fractions: np.ndarray, answers: Mapping[int, np.ndarray | float]) -> Lesson:
        targets = np.full((len(fractions), len(HEADS)), np.nan, dtype=np.float32)
        for head, answer in answers.items():
            targets[:, head] = answer
        return cls(features(fractions), targets)

    @classmethod
    def joined(cls, *lessons: Lesson) -> Lesson:
        return cls(*map(np.concatenate, zip(*lessons, strict=True)))


def fit_networks(
    table: Compounds, further: Compounds, settings: Settings, seed: int, progress: Progress
) -> Pipeline:
    """Fit a pipeline from features to `HEADS`. `further` are made compounds beyond the table."""
    rng, known = np.random.default_rng(seed), (table + further).keys
    made = np.concatenate([table.fractions[table.made], further.fractions])
    doping, fixed = Doping(made), _fixed_lesson(table, further)
    scale = _scale(fixed.x)
    sizes = (fixed.x.shape[1], settings.width, settings.width // 2, len(HEADS))
    adam = Adam(Stack(sizes, settings.members, rng), _DECAY)
    for epoch in range(settings.epochs):
        progress("Training the networks", epoch, settings.epochs)
        doped = doping.sample(_DOPED_PER_HOST * len(doping.hosts), rng)
        wrong = decoys(np.concatenate([made, doped]), known, rng)
        fresh = Lesson.of(doped, {SWAP: 1, BEYOND: 1}), Lesson.of(wrong, {SWAP: 0})
        lesson = Lesson.joined(fixed, *fresh)
        _run_epoch(adam, lesson, scale, np.array([epoch, epoch + 1]) / settings.epochs, rng)
    members = tuple(adam.stack.export(member) for member in range(settings.members))
    return Pipeline(sizes[0], (scale, Members(members, "mean")))


def _fixed_lesson(table: Compounds, further: Compounds) -> Lesson:
    answers = {
        PU: table.made,
        SWAP: np.where(table.made, 1, np.nan),
        BEYOND: np.where(np.isin(table.keys, further.keys), np.nan, 0),
        HULL: HULL_SCALE * np.sqrt(table.hull.clip(0, _HIGHEST_HULL_EV)),
    }
    beyond = is_ceramic(further.fractions) | ~is_stoichiometric(further.fractions)
    return Lesson.joined(
        Lesson.of(table.fractions, answers), Lesson.of(further.fractions, {SWAP: 1, BEYOND: beyond})
    )


def _scale(x: np.ndarray) -> Scale:
    scale = Scale.standardising(x)
    least = np.where(np.arange(x.shape[1]) < AMOUNT_COLUMNS, _LEAST_AMOUNT_SPREAD, 0.05)
    return Scale(scale.centre, np.maximum(scale.spread, least, dtype=np.float32))


def _run_epoch(
    adam: Adam, lesson: Lesson, scale: Scale, span: np.ndarray, rng: np.random.Generator
) -> None:
    """Pass once over the rows. `span` is the share of all training done before and after."""
    weights = np.isfinite(lesson.targets).astype(np.float32)
    made, unlabeled = (lesson.targets[:, PU] == label for label in (1, 0))
    weights[unlabeled, PU] = made.sum() / unlabeled.sum()
    targets = np.nan_to_num(lesson.targets)
    count = max(len(targets) // _BATCH_ROWS, _LEAST_BATCHES)
    batches = np.array_split(rng.permutation(len(targets)), count)
    for rows, done in zip(
        batches, np.linspace(span[0], span[1], count, endpoint=False), strict=True
    ):
        answers = adam.stack.forward(scale(lesson.x[rows]), training=True)
        answers[..., :HULL] = logistic(answers[..., :HULL])
        adam.stack.backward((answers - targets[rows]) * weights[rows] / len(rows))
        adam.step(_RATE * float(min(0.05 + done / _WARM_UP, 1 - done)))
