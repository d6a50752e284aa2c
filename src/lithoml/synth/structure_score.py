"""The score of a crystal structure: is it like the made ones, and is it possible at all?"""

from collections.abc import Mapping

import numpy as np

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.learning.model.file import Model
from lithoml.progress import Progress
from lithoml.synth.features import AMOUNT_COLUMNS, features, is_supported
from lithoml.synth.structure_features import Atoms, Described


def structure_inputs(described: Described, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """Geometry and symmetry, how common the prototype is, and the composition, its amounts last."""
    prototypes, counts = arrays["prototypes"]
    places = np.searchsorted(prototypes, described.prototype).clip(max=len(prototypes) - 1)
    count = np.where(prototypes[places] == described.prototype, counts[places], 0)
    composition = np.roll(features(described.fractions), -AMOUNT_COLUMNS, axis=1)
    return np.hstack([described.geometry, np.log1p(count)[:, None], composition], dtype=np.float32)


def described_scores(described: Described, model: Model) -> np.ndarray:
    """Score structures that have been described."""
    x = structure_inputs(described, model.arrays)
    made, odds = model.parts["structure_pu"](x)[:, 0], model.arrays["structure_odds"]
    return odds * made / (odds * made + 1 - made) * model.parts["structure_possible"](x)[:, 0]


def score_structures(
    crystals: Mapping[int, Crystal], model: Model, progress: Progress
) -> dict[int, float]:
    """Score each crystal that can be; none, if the model has not learned structures."""
    rows: dict[int, Described] = {}
    for row, crystal in crystals.items() if "structure_pu" in model.parts else ():
        progress("Scoring structures", len(rows), len(crystals))
        try:
            if is_supported((atoms := Atoms.of(crystal)).fractions[None])[0]:
                rows[row] = Described.of([atoms])
        except CrystalError:
            continue
    if not rows:
        return {}
    described = Described(*map(np.concatenate, zip(*rows.values(), strict=True)))
    return dict(zip(rows, described_scores(described, model).tolist(), strict=True))
