"""Matching crystals to the melts with which they are in equilibrium."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.progress import Progress
from lithoml.thermo.assemblage import KELVIN, Assemblage
from lithoml.thermo.equilibrium import Equilibrium
from lithoml.thermo.methods import putirka

MAX_PAIRS = 500_000_000
BEST_MELTS = 25
"""A crystal's estimate comes from at most this many melts: those that fit it best."""
_BLOCK_PAIRS = 100_000


class Melts(NamedTuple):
    """The melts on offer, their names, and the sample of each ("" if samples do not matter)."""

    assemblage: Assemblage
    names: np.ndarray
    sample: np.ndarray


class Matches(NamedTuple):
    """The `crystal` and the `melt` of each pair that is kept, best first; and for each crystal:

    how many melts match, the nearest one (-1 for none), and its worst test with the amount by
    which that is beyond the limit.
    """

    crystal: np.ndarray
    melt: np.ndarray
    counts: np.ndarray
    nearest: np.ndarray
    worst_test: np.ndarray
    beyond: np.ndarray


def match_melts(
    crystals: Assemblage,
    sample: np.ndarray,
    conditions: np.ndarray,
    melts: Melts,
    equilibrium: Equilibrium,
    progress: Progress,
) -> Matches:
    """Test each crystal against the melts of its sample. A pair matches if it passes every test.

    Clinopyroxene's tests are run at the pressure that the crystal alone gives (the first column of
    `conditions`) and the temperature of Putirka's equation 33, or failing that the crystal's own.
    """
    of_crystals, of_melts = equilibrium.terms(crystals, 0), equilibrium.terms(melts.assemblage, 1)
    rows, limits, done = len(crystals), np.array(list(equilibrium.limits.values())), 0
    crystal_of, melt_of = [np.empty(0, dtype=int)], [np.empty(0, dtype=int)]
    counts, nearest, worst = np.zeros(rows, dtype=int), np.full(rows, -1), np.zeros(rows, dtype=int)
    beyond, (window, norm) = np.full(rows, np.nan), equilibrium.fitted.arrays["ranking"]
    for block, offered in _blocks(sample, melts.sample):
        c = {name: x[block, None] for name, x in of_crystals.items()}
        x = {name: x[offered] for name, x in of_melts.items()}
        kbar, celsius = conditions[block, :1], conditions[block, 1:]
        if "DiHd" in c:
            water = water_of_pairs(crystals.water[block, None], melts.assemblage.water[offered])
            kelvin = putirka.equation_33(c, x, np.nan_to_num(water), np.nan_to_num(kbar, nan=3))
            celsius = np.where(kelvin > 700, kelvin - KELVIN, celsius)
        judged = equilibrium.judged(equilibrium.values(c, x, kbar, celsius), c)
        misfits = np.nan_to_num(equilibrium.misfits(judged), nan=np.inf)
        passes = (misfits <= 1).all(axis=0)
        # Those that pass come first, by all their tests together; the rest, by their worst.
        overall = np.linalg.norm(misfits, norm, axis=0)
        misfit = np.where(passes, overall, len(misfits) + misfits.max(axis=0))
        best = np.argsort(misfit, axis=1, kind="stable")[:, :BEST_MELTS]
        ranked = np.take_along_axis(misfit, best, axis=1)
        kept, ranks = np.nonzero(ranked <= np.minimum(ranked[:, :1] + window, len(misfits)))
        crystal_of.append(block[kept])
        melt_of.append(offered[best[kept, ranks]])
        at_best = np.arange(len(block)), best[:, 0]
        counts[block], nearest[block] = passes.sum(axis=1), offered[best[:, 0]]
        worst[block] = misfits[:, *at_best].argmax(axis=0)
        value = np.array(list(judged.values()))[worst[block], *at_best]
        beyond[block] = value - np.clip(value, *limits[worst[block]][:, [1, 3]].T)
        progress("Matching melts", done := done + len(block), rows)
    tests = np.array(list(equilibrium.limits), dtype=object)[worst]
    return Matches(
        np.concatenate(crystal_of), np.concatenate(melt_of), counts, nearest, tests, beyond
    )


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


def water_of_pairs(of_crystal: np.ndarray, of_melt: np.ndarray) -> np.ndarray:
    """Return the melt's own water where it has one, else what was given with the crystal."""
    return np.where(np.isnan(of_melt), of_crystal, of_melt)
