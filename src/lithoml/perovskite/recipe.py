"""What a perovskite model holds, and how an older one is brought up to date."""

from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import numpy as np

from lithoml.chemistry.elements import INDEX, SYMBOLS, oxidation_states
from lithoml.chemistry.valences import ANIONS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, Select
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.options import NETWORK
from lithoml.tool.recipe import Recipe, need_array, need_part

MEAN_FEATURES = 22
"""The first features are the sites' means, in which distance from the training data is measured."""
LEAST_RADIUS_RATIOS = (0.53, 0.25)
"""rA/rX and rB/rX, below which no known perovskite lies."""
OXYGEN_LOSS = 0.7
"""The share of Fe4+ and Co4+ that firing in air reduces: BSCF is left with about O2.65."""
_NETWORK_FEATURES = 48
# The lowest and the highest state of each element that had more than its highest common one.
_OLD_RANGES = """
    H11 C44 Si44 Hg22 N35 P35 S46 Cl57 Ti24 V25 Cr26 Mn27 Fe24 Co24 Ni24 Cu13 Ge24 As35 Se46 Br57
    Nb35 Mo36 Tc47 Ru37 Rh35 Pd24 Ag13 In13 Sn24 Sb35 Te46 I57 Ce34 Pr34 Nd23 Sm23 Eu23 Tb34 Dy23
    Tm23 Yb23 Ta35 W46 Re47 Os47 Ir36 Pt24 Au13 Tl13 Pb24 Bi35 Pa45 U36 Np37 Pu36 Am34
"""


class PerovskiteCard(TypedDict):
    """What is said of a model."""

    compositions: int
    anions: list[str]
    data: dict[str, str]
    seed: int
    validation: dict[str, float]


def _width() -> int:
    return assign_sites(np.zeros((0, len(SYMBOLS)))).features.shape[1]


def _from_recipe_1(model: Model) -> Model:
    """It saw only the sites' means, and had no limits of size, and took the oxygen as written."""
    need_part(model, "formability", MEAN_FEATURES)
    means = Pipeline(_width(), (Select(np.arange(MEAN_FEATURES)), model.parts["formability"]))
    arrays = model.arrays | {"least_radius_ratios": np.zeros(2), "oxygen_loss": np.zeros(1)}
    parts, card = model.parts | {"formability": means}, {"validation": {}, **model.card}
    return replace(model, card=card, parts=parts, arrays=arrays)


def _from_recipe_2(model: Model) -> Model:
    """Its cations could take the same states beside every anion."""
    ranges = np.tile([max(oxidation_states(symbol), default=0) for symbol in SYMBOLS], (2, 1))
    for each in _OLD_RANGES.split():
        ranges[:, INDEX[each[:-2]]] = int(each[-2]), int(each[-1])
    arrays = {"valences": np.repeat(ranges[:, None], len(ANIONS), axis=1)}
    return replace(model, arrays=model.arrays | arrays)


def _check(model: Model) -> None:
    need_part(model, "formability", _width(), 1)
    need_part(model, "domain", MEAN_FEATURES, 1)
    need_array(model, "least_radius_ratios", 2)
    need_array(model, "oxygen_loss", 1)
    need_array(model, "valences", 2, len(ANIONS), len(SYMBOLS))
    for name in NETWORK.choices:
        need_part(model, f"network/{name}", _NETWORK_FEATURES, 1)


RECIPE = Recipe(
    ["perovskite"],
    PerovskiteCard,
    _check,
    [_from_recipe_1, _from_recipe_2],
    Path(__file__).parent / "models" / "perovskite.lithoml",
)
