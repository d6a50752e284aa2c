"""Is a composition like the Materials Project's made entries, rather than its unlabeled ones?"""

import numpy as np

from lithoml.learning.model.file import Model
from lithoml.synth.features import features, has_f_block


def pu_score(fractions: np.ndarray, model: Model) -> np.ndarray:
    """Return the mean of the bagged trees and the networks."""
    x, f_block, bags = features(fractions), has_f_block(fractions), model.parts["bags"]
    bagged = np.empty(len(x))
    bagged[~f_block] = bags(x[~f_block])[:, 0]
    bagged[f_block] = model.parts.get("bags_f_block", bags)(x[f_block])[:, 0]
    return (bagged + model.parts["pu_networks"](x)[:, 0]) / 2
