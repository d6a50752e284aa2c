"""Synthetic analyses of the minerals that the public sets hold few of, mixed from end-members."""

import tomllib
from pathlib import Path

import numpy as np

from lithoml.chemistry.formula import parse_formula
from lithoml.chemistry.minerals import from_cations

SERIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_A_SERIES = 1200


def synthetic_analyses(group: str, rng: np.random.Generator) -> np.ndarray:
    """Return random members of a class's series, with traces of the other oxides."""
    made = [np.empty((0, from_cations({}).shape[1]))]
    for total, formulas in SERIES.get(group, ()):
        members = np.vstack(
            [from_cations(parse_formula(each).amounts) for each in formulas.split()]
        )
        mixed = rng.dirichlet(np.full(len(members), 0.7), _A_SERIES) @ members
        varied = mixed * rng.normal(1, 0.012, mixed.shape) + rng.gamma(0.4, 0.25, mixed.shape)
        totals = rng.normal(total, 0.8, (len(varied), 1))
        made.append(varied * totals / varied.sum(axis=1, keepdims=True))
    return np.vstack(made)
