"""Matching crystals to the melts with which they are in equilibrium."""

import numpy as np

from lithoml.errors import InputError
from lithoml.progress import Progress
from lithoml.thermo import putirka
from lithoml.thermo.analyses import Analyses

MAX_PAIRS = 500_000_000
BEST_MELTS = 25
"""A crystal's estimate comes from at most this many melts: those that fit it best."""
_BLOCK_PAIRS = 200_000


def match_melts(
    crystals: Analyses,
    melts: Analyses,
    conditions: np.ndarray,
    kd_limit: float,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the crystal and the melt of each pair kept, best first, and each crystal's matches.

    A pair matches when it passes all three equilibrium tests. They are run at the pressure that
    the crystal alone gives (the first column of `conditions`) and the temperature of Putirka's
    equation 33 for the pair, or failing that the crystal's own.
    """
    if len(crystals) * len(melts) > MAX_PAIRS:
        raise InputError(
            f"{len(crystals):,} crystals and {len(melts):,} melts make more than {MAX_PAIRS:,} "
            "pairs. Average the crystals with --by, or give fewer melts."
        )
    x, limits = putirka.melt_terms(melts.liquid), putirka.equilibrium_limits(kd_limit)
    none = np.empty(0, dtype=np.intp)
    crystal_of, melt_of, matches = [none], [none], np.zeros(len(crystals), dtype=int)
    step = max(1, _BLOCK_PAIRS // len(melts))
    for start in range(0, len(crystals), step):
        block = slice(start, start + step)
        c = {k: v[:, None] for k, v in putirka.crystal_terms(crystals.cpx[block]).items()}
        kbar, own = conditions[block, :1], conditions[block, 1:] + putirka.KELVIN
        water = np.nan_to_num(water_of_pairs(crystals.water[block, None], melts.water))
        kelvin = putirka.equation_33(c, x, water, kbar)
        offsets = putirka.disequilibrium(c, x, kbar, np.where(kelvin > 700, kelvin, own))
        misfit = np.max([np.abs(offsets[name]) / limit for name, limit in limits.items()], axis=0)
        matches[block] = (misfit <= 1).sum(axis=1)
        best = np.argsort(misfit, axis=1, kind="stable")[:, :BEST_MELTS]
        rows, ranks = np.nonzero(np.take_along_axis(misfit, best, axis=1) <= 1)
        crystal_of.append(rows + start)
        melt_of.append(best[rows, ranks])
        progress("Matching melts", min(start + step, len(crystals)), len(crystals))
    return np.concatenate(crystal_of), np.concatenate(melt_of), matches


def water_of_pairs(of_crystal: np.ndarray, of_melt: np.ndarray) -> np.ndarray:
    """Return the melt's own water where it has one, else what was given with the crystal."""
    return np.where(np.isnan(of_melt), of_crystal, of_melt)
