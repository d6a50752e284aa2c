"""Synthetic solid solutions of labelled compositions. The lists hold ordered compounds only."""

import numpy as np
import pandas as pd

from lithoml.perovskite.abx3 import FAMILIES, assign_sites
from lithoml.perovskite.data import Compositions

_DILUTE = 0.12
_FURTHER = 0.35
"""The share of the solutions that are mixed again, as for BaSrCoFeO6."""


def solid_solutions(rows: Compositions, count: int, rng: np.random.Generator) -> Compositions:
    """Mix pairs that share a site's main ion and their kind of anion.

    Two perovskites give a perovskite, and a little of anything else changes nothing. Two that are
    none may well give one, as BiMnO3 and BiCoO3 average to BiFeO3.
    """
    first = _mixed(rows, rows, round((1 - _FURTHER) * count), rng)
    return first + _mixed(first, rows, count - len(first), rng) if len(first) else first


def _mixed(
    hosts: Compositions, guests: Compositions, count: int, rng: np.random.Generator
) -> Compositions:
    both = hosts + guests
    abx3 = assign_sites(both.fractions)
    main, family = abx3.amounts[:, :2].argmax(axis=2), abx3.families.argmax(axis=1)
    # Simple compounds are the usual end members, and double perovskites crowd the lists.
    appeal = 4.0 ** -np.count_nonzero(both.fractions, axis=1).clip(3, 4)
    # Nor should the many compounds of one charge and anion leave out the few of another.
    kind = (
        np.unique(10 * family + abx3.charges[:, 0].round(), return_inverse=True)[1] * 2 + both.label
    )
    appeal /= np.bincount(kind, appeal)[kind] ** 0.7
    one = rng.choice(len(hosts), 4 * count, p=appeal[: len(hosts)] / appeal[: len(hosts)].sum())
    other, shared = one.copy(), rng.integers(2, size=len(one))
    sites = (main * 2 + [0, 1]) * len(FAMILIES) + family[:, None]
    for site, draws in pd.Series(one).groupby(sites[one, shared]).indices.items():
        related = len(hosts) + np.flatnonzero((sites[len(hosts) :] == site).any(axis=1))
        if len(related):
            other[draws] = rng.choice(
                related, len(draws), p=appeal[related] / appeal[related].sum()
            )
    one, other = one[one != other], other[one != other]
    label = both.label[one]
    alike = label & both.label[other]
    kept = np.flatnonzero(alike | (rng.random(len(one)) < 0.3))[:count]
    share = (rng.random(len(kept)) * np.where(alike[kept], 1, _DILUTE))[:, None]
    mixed = (1 - share) * both.fractions[one[kept]] + share * both.fractions[other[kept]]
    return Compositions(mixed, label[kept]).usable()
