"""Synthetic compositions that a chemist would doubt, each with how believable it still is."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.composition import moved
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.valences import Valences
from lithoml.synth.anions import Anions
from lithoml.synth.features import ELEMENTS
from lithoml.synth.hosts import OXYGEN, is_ceramic

_UNBELIEVABLE_SHARE = 0.3
"""A stranger is absurd once it is this share of the commonest cation; a trace of it is not."""
_UNBELIEVABLE_CHARGE = 0.12
_ANY_ELEMENT = (np.arange(len(SYMBOLS)) < ELEMENTS).astype(float)
# For each real composition:
_PARTIAL_SWAPS, _SWAPS_FOR_ANY, _WRONG_VALENCES, _RANDOM = 0.25, 0.12, 0.3, 0.12


class Decoys(NamedTuple):
    """Compositions, and the answer from 0 to 1 that each should get."""

    fractions: np.ndarray
    belief: np.ndarray


def frequencies(fractions: np.ndarray) -> np.ndarray:
    """The number of rows that hold each element."""
    return np.count_nonzero(fractions, axis=0)


def draw(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw an element for each row by its weight; oxygen where no element has any."""
    running = np.cumsum(weights, axis=1, dtype=np.float32)
    total = running[:, -1:]
    drawn = (running > total * rng.random(total.shape, dtype=np.float32)).argmax(axis=1)
    return np.where(total[:, 0] > 0, drawn, OXYGEN)


def swapped(
    fractions: np.ndarray,
    frequency: np.ndarray,
    known: np.ndarray,
    rng: np.random.Generator,
    partly: bool = False,
) -> Decoys:
    """Replace one element of each row, other than oxygen, by one that it lacks.

    The newcomer is drawn by `frequency`. A decoy whose key is among the `known` is dropped.
    """
    present, eligible = fractions > 0, np.arange(len(SYMBOLS)) != OXYGEN
    old = draw(present & eligible, rng)
    new = draw(~present * (frequency * eligible).astype(np.float32), rng)
    swaps = moved(fractions, old, new, 0.7 * rng.random(len(old)) if partly else 1.0)
    rows, anions = np.arange(len(swaps)), Anions.of(fractions)
    cations = fractions.copy()
    cations[rows, anions.element] *= (anions.charge == 0) | (anions.share == 1)
    belief = (1 - swaps[rows, new] / cations.max(axis=1) / _UNBELIEVABLE_SHARE).clip(0)
    kept = (old != OXYGEN) & (new != OXYGEN) & ~np.isin(composition_keys(swaps), known)
    return Decoys(swaps[kept], belief[kept])


def decoys(real: np.ndarray, known: np.ndarray, rng: np.random.Generator) -> Decoys:
    """Swap an element in each row, and add wrong valences and random formulas.

    Half of the ceramics draw their newcomer among ceramics, or its rarity would give them away.
    """

    def some(share: float, weights: np.ndarray | None = None) -> np.ndarray:
        chances = None if weights is None else weights / weights.sum()
        return real[rng.choice(len(real), round(share * len(real)), p=chances)]

    hard, frequency = is_ceramic(real) & (rng.random(len(real)) < 0.5), frequencies(real)
    simplicity = 3.0 ** -np.count_nonzero(real, axis=1).clip(2, 5)
    kinds = [
        swapped(real[hard], frequencies(real[hard]), known, rng),
        swapped(real[~hard], frequency, known, rng),
        swapped(some(_PARTIAL_SWAPS, simplicity), frequency**0.5 + _ANY_ELEMENT, known, rng, True),
        swapped(some(_SWAPS_FOR_ANY, simplicity), _ANY_ELEMENT, known, rng),
        _wrong_valences(some(_WRONG_VALENCES, simplicity), rng),
        _random(round(_RANDOM * len(real)), known, rng),
    ]
    return Decoys(*map(np.concatenate, zip(*kinds, strict=True)))


def _wrong_valences(real: np.ndarray, rng: np.random.Generator) -> Decoys:
    """Give each salt too much or too little of its anion for any valences to balance."""
    salts = real[np.abs(Valences.of(real).imbalance) < 1e-3]
    salts[np.arange(len(salts)), Anions.of(salts).element] *= np.exp(rng.normal(0, 0.7, len(salts)))
    salts /= salts.sum(axis=1, keepdims=True)
    belief = 1 - np.abs(Valences.of(salts).imbalance) / _UNBELIEVABLE_CHARGE
    return Decoys(salts[belief < 0.9], belief[belief < 0.9].clip(0))


def _random(count: int, known: np.ndarray, rng: np.random.Generator) -> Decoys:
    """Two or three elements in small whole numbers."""
    amounts = np.zeros((count, len(SYMBOLS)))
    for chance in (1, 1, 0.35):
        atoms = rng.integers(1, 4, count) * (rng.random(count) < chance)
        amounts[np.arange(count), rng.integers(ELEMENTS, size=count)] += atoms
    fractions = amounts / amounts.sum(axis=1, keepdims=True)
    fractions = fractions[~np.isin(composition_keys(fractions), known)]
    return Decoys(fractions, np.zeros(len(fractions)))
