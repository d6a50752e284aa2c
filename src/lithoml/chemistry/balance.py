"""Can the formal charges of a composition sum to zero? For many compositions at once."""

import numpy as np

from lithoml.chemistry.valences import Valences


def is_charge_balanced(fractions: np.ndarray) -> np.ndarray:
    """Which rows of a fraction matrix can be neutral, or have no formal charges to balance."""
    return Valences.of(fractions).excess == 0
