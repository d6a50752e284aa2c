"""Matching crystals to the melts with which they are in equilibrium.

Among many melts, some pass the tests by chance, and on held-out experiments such a melt adds only
error. So unless the user says which melts belong to a crystal, its estimate moves from that of the
crystal alone towards that of its pairs only by a calibrated share: its *trust*.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.learning.model.steps import logistic
from lithoml.progress import Progress, silent
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.equilibrium import USUAL_KBAR, Equilibrium
from lithoml.thermo.methods import putirka
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT
from lithoml.thermo.targets import KELVIN

MAX_PAIRS = 500_000_000
BEST_MELTS = 3
"""A crystal's estimate comes from at most this many melts: those that fit it best."""
TRUST_TERMS = 3
_BLOCK_PAIRS = 100_000
_BLOCK_ESTIMATES = 20_000
_LEAST_KELVIN = 700


class Melts(NamedTuple):
    """The melts on offer, their names, and the sample of each ("" if samples do not matter)."""

    assemblage: Assemblage
    names: np.ndarray
    sample: np.ndarray


class Matches(NamedTuple):
    """The `pairs` that are kept, best first, and what is known of each of the `crystals`.

    A pair has its `crystal` and `melt_row`. A crystal has `n_melts`, the `share` of those on offer
    that this is, its `nearest` melt (-1 for none) and that melt's `misfit`, its `failed_test` and
    `failed_by`.
    """

    pairs: pd.DataFrame
    crystals: pd.DataFrame

    @property
    def trust_terms(self) -> np.ndarray:
        """The signs that a crystal's melts are its own: most of them match, and the best well."""
        share, misfit = self.crystals[["share", "misfit"]].to_numpy().T
        return np.column_stack([np.ones(len(share)), share, misfit])


def match_melts(
    crystals: Assemblage,
    sample: np.ndarray,
    conditions: np.ndarray,
    melts: Melts,
    equilibrium: Equilibrium,
    progress: Progress = silent,
) -> Matches:
    """Test each crystal against the melts of its sample. A pair matches if it passes every test.

    `conditions` are the kbar and °C that each crystal gives alone. A clinopyroxene is tested at
    that pressure and the temperature of Putirka's equation 33, or failing that at its own.
    """
    of_crystals = equilibrium.terms(crystals, 0)
    of_melts = equilibrium.terms(melts.assemblage, 1)
    window, norm = equilibrium.fitted.arrays["ranking"]
    pairs = [np.empty((2, 0), dtype=int)]
    found = np.tile([0.0, 0, -1, 0, 0, np.nan], (len(crystals), 1))
    done = 0
    for block, offered in _blocks(sample, melts.sample):
        c = {name: values[block, None] for name, values in of_crystals.items()}
        x = {name: values[offered] for name, values in of_melts.items()}
        kbar, celsius = np.hsplit(conditions[block], 2)
        if "DiHd" in c:
            water = _water(crystals.water[block, None], melts.assemblage.water[offered])
            kbar = np.nan_to_num(kbar, nan=USUAL_KBAR)
            kelvin = putirka.equation_33(c, x, np.nan_to_num(water), kbar)
            celsius = np.where(kelvin > _LEAST_KELVIN, kelvin - KELVIN, celsius)
        judged = equilibrium.judged(equilibrium.values(c, x, kbar, celsius), c)
        misfits = equilibrium.misfits(judged)
        misfits[np.isnan(misfits)] = np.inf
        passes = (misfits <= 1).all(axis=0)
        # Those that pass come first, by all their tests together; the rest, by their worst.
        overall = np.linalg.norm(misfits, norm, axis=0)
        misfit = np.where(passes, overall, len(misfits) + misfits.max(axis=0))
        best = np.argsort(misfit, axis=1, kind="stable")[:, :BEST_MELTS]
        ranked = np.take_along_axis(misfit, best, axis=1)
        kept, ranks = np.nonzero(ranked <= np.minimum(ranked[:, :1] + window, len(misfits)))
        pairs.append(np.array([block[kept], offered[best[kept, ranks]]]))
        at_best = np.arange(len(block)), best[:, 0]
        worst = misfits[:, *at_best].argmax(axis=0)
        value = np.array(list(judged.values()))[worst, *at_best]
        found[block] = np.column_stack(
            [
                *(passes.sum(axis=1), passes.sum(axis=1) / (len(offered) + 1), offered[best[:, 0]]),
                *(np.minimum(ranked[:, 0], len(misfits)), worst, value),
            ]
        )
        done += len(block)
        progress("Matching melts", done, len(crystals))
    counts, share, nearest, misfit, worst, value = found.T
    limits = np.array(list(equilibrium.limits.values()))[worst.astype(int)]
    described = {
        "n_melts": counts,
        "share": share,
        "nearest": nearest.astype(int),
        "misfit": misfit,
        "failed_test": np.array(list(equilibrium.limits), dtype=object)[worst.astype(int)],
        "failed_by": value - np.clip(value, limits[:, 1], limits[:, 3]),
    }
    matched = pd.DataFrame(np.hstack(pairs).T, columns=["crystal", "melt_row"])
    return Matches(matched, pd.DataFrame(described))


def _blocks(
    of_crystals: np.ndarray, of_melts: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some crystals of one sample, with all its melts."""
    crystals, melts = (pd.Series(x).groupby(x).indices for x in (of_crystals, of_melts))
    shared = [(rows, melts[sample]) for sample, rows in crystals.items() if sample in melts]
    if (pairs := sum(len(rows) * len(offered) for rows, offered in shared)) > MAX_PAIRS:
        raise InputError(
            f"The crystals and melts make {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. Match "
            "inside each sample with `within=`, or give fewer melts."
        )
    for rows, offered in shared:
        step = max(1, _BLOCK_PAIRS // len(offered))
        for start in range(0, len(rows), step):
            yield rows[start : start + step], offered


def _water(of_crystal: np.ndarray, of_melt: np.ndarray) -> np.ndarray:
    """Return the melt's own water where it has one, else what was given with the crystal."""
    return np.where(np.isnan(of_melt), of_crystal, of_melt)


def estimate_pairs(
    pairs: pd.DataFrame,
    crystals: Assemblage,
    melts: Assemblage,
    estimate: Callable[[Assemblage], pd.DataFrame],
) -> pd.DataFrame:
    """Return the pairs, each with the columns that `estimate` gives it."""
    pieces = []
    for start in range(0, max(len(pairs), 1), _BLOCK_ESTIMATES):
        crystal, melt = pairs[["crystal", "melt_row"]].to_numpy()[start:][:_BLOCK_ESTIMATES].T
        phases = {**crystals.take(crystal).phases, MELT: melts[MELT][melt]}
        water = _water(crystals.water[crystal], melts.water[melt])
        pieces.append(estimate(Assemblage(phases, water)))
    return pairs.join(pd.concat(pieces, ignore_index=True))


def with_trust(
    paired: pd.DataFrame,
    alone: pd.DataFrame,
    terms: np.ndarray,
    mode: Mode,
    arrays: Mapping[str, np.ndarray],
    are_own: bool,
) -> pd.DataFrame:
    """Temper estimates from melts that were chosen from those of many samples.

    If they `are_own`, those of the same magmas, the interval widens by a factor such as `own_T`.
    If not, what the crystal gives `alone` moves by the trust, and its interval stretches that way;
    that of any other target widens by a factor such as `foreign_T`.
    """
    tempered = paired.copy()
    for target in mode.targets:
        value = paired[[target.column]].to_numpy()
        if target.column in alone and not are_own:
            start = alone[target.columns].to_numpy()
            move = logistic(terms @ arrays["trust"])[:, None] * (value - start[:, :1])
            ends = start + np.hstack([move, move.clip(max=0), move.clip(0)])
        else:
            half = paired[target.columns[2:]].to_numpy() - value
            factor = arrays[f"{'own' if are_own else 'foreign'}_{target.name}"]
            ends = value + factor * half * [0, -1, 1]
        tempered[target.columns] = ends.clip(0)
    return tempered
