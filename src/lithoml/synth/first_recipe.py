"""The score of a model of the first recipe, which blended three parts. No other needs this."""

import numpy as np

from lithoml.chemistry.composition import moved
from lithoml.chemistry.elements import SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import logistic
from lithoml.synth.anions import Anions, valence_limits
from lithoml.synth.features import features
from lithoml.synth.hosts import OXYGEN, ionic_likeness, is_ceramic, likest_pairs
from lithoml.synth.pu_score import pu_score

_MOST_DOPANTS = 3
_LEAST_LIKENESS = 0.25  # La and Sr just pass.
_TOLERANCE = 0.02


def blended_score(fractions: np.ndarray, model: Model) -> np.ndarray:
    """Return the blend, or for a doped oxide what it inherits from its host, if that is more."""
    score, swap = _blend(fractions, model)
    lowest, highest = Anions.of(fractions).net_charge(fractions, valence_limits()).T
    hosts = _end_members(fractions)
    is_doped = is_ceramic(fractions) & (hosts != fractions).any(axis=1)
    is_doped &= abs(np.clip(0, lowest, highest)) <= _TOLERANCE
    inherited = model.arrays["beyond_ceiling"] * swap * _blend(hosts.round(9), model)[0]
    return np.maximum(score, inherited * is_doped)


def _blend(fractions: np.ndarray, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """pu^a swap^(1 - a) ceiling^beyond, where a = weight (1 - beyond); and swap itself."""
    _, swap, beyond, _ = logistic(model.parts["networks"](features(fractions)).astype(float)).T
    beyond = np.interp(beyond, model.arrays["beyond_ramp"], (0, 1))
    share = model.arrays["pu_weight"] * (1 - beyond)
    ceiling = model.arrays["beyond_ceiling"] ** beyond
    return pu_score(fractions, model) ** share * swap ** (1 - share) * ceiling, swap


def _end_members(oxides: np.ndarray) -> np.ndarray:
    """Undo substitutions: give the share of each cation to a commoner one that is much like it.

    The likest pair goes first, so La0.6Sr0.4Co0.2Fe0.8O3 becomes La0.6Sr0.4FeO3, then LaFeO3.
    """
    for _ in range(_MOST_DOPANTS):
        cations = np.where(np.arange(len(SYMBOLS)) == OXYGEN, 0, oxides)
        host, dopant, likeness = likest_pairs(cations, ionic_likeness())
        oxides = moved(oxides, dopant, host, likeness > _LEAST_LIKENESS)
    return oxides
