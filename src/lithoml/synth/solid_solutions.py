"""Synthetic solid solutions of made compounds, of which the data sets hold too few.

Which element replaces which is learned from the training compounds themselves.
"""

import numpy as np
from scipy.sparse import csr_array

from lithoml.chemistry.charges import USUAL_CHARGES
from lithoml.chemistry.composition import moved, property_table
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.valences import Valences
from lithoml.synth.anions import Anions
from lithoml.synth.compounds import Compounds
from lithoml.synth.decoys import draw, frequencies
from lithoml.synth.features import is_stoichiometric
from lithoml.synth.hosts import ionic_likeness, likest_pairs

METALS = np.isin(SYMBOLS, (*SETS["metals"], "Si", "Ge", "Sb", "Th", "U"))
_MOBILE = [INDEX[symbol] for symbol in ("Li", "Na", "K", "Ag")]
_WITH_ANOTHER = (1, 0.45, 0.2, 0.08)
"""The shares of the solutions with at least one, two, three and four substitutions."""
_ALLOYS = 0.2
_MOST_HOST_ELEMENTS = 5
_MIXING_HULL_EV = 0.03
_ALIKE = 0.25
_MOST_IMBALANCE = 0.05  # per atom
_SIZE_MISMATCH, _LIKE_SIZE = 0.1, 0.85


class SolidSolutions:
    """Draws believable solid solutions, preferring simple hosts of common elements."""

    def __init__(self, table: Compounds, further: Compounds) -> None:
        made = np.concatenate([table.fractions[table.made], further.fractions])
        self._known = composition_keys(made)
        elements = np.count_nonzero(made, axis=1)
        plain = is_stoichiometric(made) & (elements <= _MOST_HOST_ELEMENTS)
        self._hosts = made[plain & ~(np.abs(Valences.of(made).imbalance) > 1e-3) & (elements > 1)]
        frequency = self._frequency = frequencies(made[plain])
        present = self._hosts > 0
        counts = present.sum(axis=1)
        self._appeal = np.exp(present @ np.log1p(frequency) / counts / 2) * 3.0**-counts
        self._binaries = made[plain & (elements == 2)]
        exchange = _exchange_likeness(made[plain])
        self._in_compounds = exchange**2 * np.sqrt(frequency)
        like_ions = ionic_likeness() * (
            np.outer(USUAL_CHARGES, USUAL_CHARGES) > 0
        )  # K is no stand-in for O.
        self._in_salts = np.maximum(exchange**2, like_ions) * np.sqrt(frequency)
        likeness = np.maximum.reduce([exchange, exchange.T, like_ions])
        self._likeness = likeness * (likeness > _ALIKE)
        self._mixes = _mixing_metals(table + further)
        size = np.log(property_table(("atomic_volume",))[:, 0]) / 3
        self._in_alloys = np.exp(-np.square((size[:, None] - size) / _SIZE_MISMATCH) / 2)
        self._metal_appeal = METALS * np.sqrt(frequency) * self._mixes.any(axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw about `count` rows: compounds with some elements partly replaced, and alloys."""
        drawn = [np.zeros((0, len(SYMBOLS)))]
        if len(self._hosts):
            rows = rng.choice(self._hosts, count, p=self._appeal / self._appeal.sum())
            for share in _WITH_ANOTHER:
                rows[: round(share * count)] = self._substituted(rows[: round(share * count)], rng)
            drawn.append(rows[~(np.abs(Valences.of(rows).imbalance) > _MOST_IMBALANCE)])
        if len(self._binaries):
            drawn.append(self._between_binaries(count, rng))
        if self._metal_appeal.any():
            count, chances = round(_ALLOYS * count), self._metal_appeal / self._metal_appeal.sum()
            rows = np.eye(len(SYMBOLS))[rng.choice(len(SYMBOLS), count, p=chances)]
            for share in _WITH_ANOTHER:
                rows[: round(share**0.5 * count)] = self._alloyed(
                    rows[: round(share**0.5 * count)], rng
                )
            drawn.append(rows)
        return np.concatenate(drawn)

    def could_be(self, fractions: np.ndarray) -> np.ndarray:
        """Which rows are alloys, or lie between two made compounds of like elements."""
        found = self._are_alloys(fractions)
        rows = np.flatnonzero(~found)
        one, other, likeness = likest_pairs(fractions[rows], self._likeness)
        rows, one, other = (each[likeness > 0] for each in (rows, one, other))
        ends = (moved(fractions[rows], *pair, 1.0) for pair in ((one, other), (other, one)))
        found[rows] = np.all([np.isin(composition_keys(x), self._known) for x in ends], axis=0)
        return found

    def _are_alloys(self, fractions: np.ndarray) -> np.ndarray:
        """Which rows hold only metals of like size that mix: any ratio of those can be made."""
        present = (fractions > 0).astype(np.float32)
        unlike = ~(self._mixes & (self._in_alloys > _LIKE_SIZE)) & ~np.eye(len(SYMBOLS), dtype=bool)
        return ((present @ unlike.astype(np.float32)) * present).sum(axis=1) == 0

    def _substituted(self, hosts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Replace up to half of one element, or any share if the other end member is made too."""
        is_salt = np.isfinite(Valences.of(hosts).imbalance)
        willing = np.where(is_salt[:, None], *(x.sum(axis=1) for x in self._tables()))
        old = draw((hosts > 0) * np.sqrt(willing), rng)
        weights = np.where(is_salt[:, None], *(x[old] for x in self._tables()))
        new = np.where(weights.any(axis=1), draw(weights, rng), old)
        whole_series = np.isin(composition_keys(moved(hosts, old, new, 1.0)), self._known)
        share = rng.random(len(hosts))
        mixed = moved(hosts, old, new, np.where(whole_series, share, 0.5 * share**1.3))
        return _balanced(mixed, (mixed - hosts) @ USUAL_CHARGES * is_salt * ~whole_series, rng)

    def _between_binaries(self, tries: int, rng: np.random.Generator) -> np.ndarray:
        """Points on series such as GaN to InN: above all of salts, and of AB compounds."""
        binaries = self._binaries
        is_salt, is_ab = np.isfinite(Valences.of(binaries).imbalance), binaries.max(axis=1) == 0.5
        appeal = np.exp((binaries > 0) @ np.log1p(self._frequency) / 2) * 4.0**is_salt * 4.0**is_ab
        ends = rng.choice(binaries, tries, p=appeal / appeal.sum())
        old = draw(ends > 0, rng)
        new = draw((self._likeness * np.sqrt(self._frequency))[old], rng)
        mixed = moved(ends, old, new, rng.random(tries))
        return mixed[self.could_be(mixed)]

    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        return self._in_salts, self._in_compounds

    def _alloyed(self, alloys: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Add a metal that mixes with those present: much of a like one, a little of another."""
        base = alloys.argmax(axis=1)
        mixes = (alloys @ self._mixes) > 0.7
        new = draw(mixes * (self._in_alloys[base] + 0.15) * self._metal_appeal, rng)
        most = (0.08 + 0.5 * self._in_alloys[base, new]) * mixes.any(axis=1)
        share = most * rng.random(len(alloys))
        alloys = alloys * (1 - share)[:, None]
        alloys[np.arange(len(alloys)), new] += share
        return alloys


def _balanced(mixed: np.ndarray, excess: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Make up a change of charge with a mobile cation, the anion, or mixed valence."""
    rows, anions = np.arange(len(mixed)), Anions.of(mixed)
    needs_help = np.abs(Valences.of(mixed).imbalance) > 0.015
    excess = excess * (needs_help | (rng.random(len(mixed)) < 0.5))
    mobile = np.array(_MOBILE)[mixed[:, _MOBILE].argmax(axis=1)]
    by_cation = (mixed[rows, mobile] > 1.5 * abs(excess)) & (rng.random(len(mixed)) < 0.8)
    mixed[rows, mobile] -= excess * by_cation
    change = -excess * ~by_cation / np.minimum(anions.charge, -1)
    mixed[rows, anions.element] += change.clip(-0.15 * anions.share, 0.15 * anions.share)
    return mixed / mixed.sum(axis=1, keepdims=True)


def _exchange_likeness(made: np.ndarray) -> np.ndarray:
    """From 0 to 1: how often two elements stand in the same place of two made formulas."""
    rows, elements = made.nonzero()
    rest = composition_keys(made)[rows] - composition_keys(np.eye(len(SYMBOLS)) / 1e6)[
        elements
    ] * np.rint(made[rows, elements] * 1e6).astype(np.uint64)
    place = np.unique(rest, return_inverse=True)[1]
    fills = csr_array((np.ones(len(rows)), (place, elements)), (len(rows), len(SYMBOLS)))
    fills = fills[np.flatnonzero((fills.sum(axis=1) > 1) & (fills.sum(axis=1) < 40))]
    together = (fills.T @ fills).toarray()
    alone = np.sqrt(together.diagonal() + 5)
    likeness = together / alone / alone[:, None]
    np.fill_diagonal(likeness, 0)
    return likeness / np.maximum(likeness.max(axis=1, keepdims=True), 0.1)


def _mixing_metals(compounds: Compounds) -> np.ndarray:
    """Which two metals mix: they have a made binary, or a computed one close to the hull."""
    binary = np.count_nonzero(compounds.fractions, axis=1) == 2
    concentrated = compounds.fractions.max(axis=1) < 0.9
    stable = (compounds.made & ~(compounds.hull > 2 * _MIXING_HULL_EV)) | (
        compounds.hull < _MIXING_HULL_EV
    )
    present = compounds.fractions[binary & concentrated & stable] > 0
    mixes = (present.T.astype(float) @ present > 0) & METALS & METALS[:, None]
    np.fill_diagonal(mixes, False)
    return mixes
