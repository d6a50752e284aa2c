"""Synthetic variants of made compounds: element swaps as decoys, and plausibly doped oxides."""

from functools import cache

import numpy as np

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.charges import usual_charge
from lithoml.chemistry.elements import INDEX, SYMBOLS, ionic_radii
from lithoml.chemistry.keys import composition_keys

OXYGEN = INDEX["O"]
_NOT_IN_CERAMICS = [INDEX[s] for s in ("H", "C", "N", "F", "S", "Cl", "Se", "Br", "I", "Xe")]
_CHARGES = np.array([usual_charge(symbol) for symbol in SYMBOLS])
_DOPANT_SHARES = (0.01, 0.02, 0.03, 0.05, 0.05, 0.08, 0.1, 0.1, 0.15, 0.2, 0.2, 0.25, 0.3, 0.4, 0.5)
_WITH_ANOTHER_DOPANT = (1, 0.45, 0.15)
_MOST_HOST_ELEMENTS = 5
_CUPRATE_APPEAL = 1 / 3  # SuperCon already supplies thousands of doped cuprates.
_LEAST_LIKENESS = 0.25  # La and Sr just pass.
_SIZE_MISMATCH, _PER_UNIT_OF_CHARGE = 0.17, 0.4


def is_ceramic(fractions: np.ndarray) -> np.ndarray:
    """Which rows are oxides with no other anion, no hydrogen and no carbon."""
    oxygen = fractions[:, OXYGEN]
    return (oxygen > 0.3) & (oxygen < 1) & ~fractions[:, _NOT_IN_CERAMICS].any(axis=1)


def frequencies(fractions: np.ndarray) -> np.ndarray:
    """The number of rows that hold each element."""
    return np.count_nonzero(fractions, axis=0)


def swapped(
    fractions: np.ndarray, frequency: np.ndarray, known: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Decoys: each row with one element, other than oxygen, replaced by one that it lacks.

    The newcomer is drawn by `frequency`. A decoy whose key is among the `known` is dropped.
    """
    present = fractions > 0
    old, new = _draw(present, rng), _draw(~present * frequency.astype(np.float32), rng)
    swaps = _moved(fractions, old, new, 1.0)
    return swaps[(old != OXYGEN) & (new != OXYGEN) & ~np.isin(composition_keys(swaps), known)]


def decoys(real: np.ndarray, known: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A swap of each row, to train on.

    Half of the ceramics draw their newcomer among ceramics, or its rarity would give them away.
    """
    hard = is_ceramic(real) & (rng.random(len(real)) < 0.5)
    pairs = (real[hard], real[hard]), (real[~hard], real)
    return np.concatenate([swapped(rows, frequencies(pool), known, rng) for rows, pool in pairs])


class Doping:
    """Makes doped ceramics from made ones, preferring hosts of common elements as chemists do."""

    def __init__(self, made: np.ndarray) -> None:
        ceramics = made[is_ceramic(made)]
        self.frequency = frequencies(ceramics)
        simple = np.count_nonzero(ceramics, axis=1) <= _MOST_HOST_ELEMENTS
        self.hosts = ceramics[simple & is_charge_balanced(ceramics)]
        cations = self.hosts > 0
        cations[:, OXYGEN] = False
        self.appeal = np.exp(cations @ np.log1p(self.frequency) / cations.sum(axis=1))
        self.appeal[cations[:, INDEX["Cu"]]] *= _CUPRATE_APPEAL

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw `count` rows, each with one to three dopants; none if there is no host."""
        if not len(self.hosts):
            return self.hosts
        rows = rng.choice(self.hosts, count, p=self.appeal / self.appeal.sum())
        for share in _WITH_ANOTHER_DOPANT:
            some = round(share * count)
            rows[:some] = _doped(rows[:some], self.frequency, rng)
        return rows


def _doped(oxides: np.ndarray, frequency: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each oxide with part of one cation replaced by a likely substitute.

    In half of the rows oxygen makes up for the change of charge; mixed valence does in the rest.
    """
    host = _draw(oxides, rng)
    dopant = _draw(_likeness()[host] * frequency, rng)
    share = rng.choice(_DOPANT_SHARES, len(oxides)) * (dopant != OXYGEN)
    result = _moved(oxides, host, dopant, share)
    result[:, OXYGEN] += (result - oxides) @ _CHARGES / 2 * rng.integers(2, size=len(oxides))
    return result / result.sum(axis=1, keepdims=True)


def end_members(oxides: np.ndarray) -> np.ndarray:
    """Undo substitutions: give the share of each cation to a commoner one that is much like it.

    The likest pair goes first, so La0.6Sr0.4Co0.2Fe0.8O3 becomes La0.6Sr0.4FeO3, then LaFeO3.
    """
    rows = np.arange(len(oxides))
    for _ in _WITH_ANOTHER_DOPANT:
        cations = np.where(np.arange(len(SYMBOLS)) == OXYGEN, 0, oxides)
        ranked = np.argsort(-cations, axis=1, kind="stable")[:, : _MOST_HOST_ELEMENTS + 1]
        pairs = np.triu_indices(ranked.shape[1], 1)
        host, dopant = ranked[:, pairs[0]], ranked[:, pairs[1]]
        likeness = _likeness()[host, dopant] * (np.take_along_axis(cations, dopant, axis=1) > 0)
        best = likeness.argmax(axis=1)
        alike = likeness[rows, best] > _LEAST_LIKENESS
        oxides = _moved(oxides, dopant[rows, best], host[rows, best], alike)
    return oxides


@cache
def _likeness() -> np.ndarray:
    """Goldschmidt's rules: how readily each cation replaces another, by radius and charge."""
    radii = [ionic_radii(symbol, usual_charge(symbol)) or {6: np.nan} for symbol in SYMBOLS]
    size = np.log([abs(ion[min(ion, key=lambda sites: abs(sites - 6))]) for ion in radii])
    likeness = np.exp(-(((size[:, None] - size) / _SIZE_MISMATCH) ** 2) / 2)
    likeness *= _PER_UNIT_OF_CHARGE ** np.abs(_CHARGES[:, None] - _CHARGES)
    np.fill_diagonal(likeness, 0)
    return np.nan_to_num(likeness)


def _draw(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw an element for each row by its weight; oxygen only where there is no other."""
    running = weights.astype(np.float32)
    running[:, OXYGEN] = 0
    np.cumsum(running, axis=1, out=running)
    total = running[:, -1:]
    drawn = (running > total * rng.random(total.shape, dtype=np.float32)).argmax(axis=1)
    return np.where(total[:, 0] > 0, drawn, OXYGEN)


def _moved(
    fractions: np.ndarray, old: np.ndarray, new: np.ndarray, share: np.ndarray | float
) -> np.ndarray:
    result, rows = fractions.copy(), np.arange(len(fractions))
    amount = result[rows, old] * share
    result[rows, old] -= amount
    result[rows, new] += amount
    return result
