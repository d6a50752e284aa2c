"""The published recipes, as the model learns from them and is scored on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.formula import REMARKS
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.known import plain_fractions, read_public
from lithoml.learning.splits import group_folds
from lithoml.route.planning import fitting
from lithoml.route.reactions import GASES
from lithoml.synth.features import is_supported
from lithoml.tool.training import CompositionRows

_FIRING_C = (200, 2000)  # A highest temperature beyond these is a drying, or a misreading.
# Each of `ATMOSPHERES` by the gases that mean it. A later one outranks an earlier one.
_GASES = ({"air", "ambient"}, {"oxygen"}, {"argon", "nitrogen"}, {"hydrogen", "carbon monoxide"})


@dataclass(frozen=True, eq=False)
class Syntheses(CompositionRows):
    """Targets, each with its set of precursors, its paper, and any temperature and atmosphere.

    An atmosphere is a place in `ATMOSPHERES`, or -1.
    """

    precursors: np.ndarray
    paper: np.ndarray
    celsius: np.ndarray
    atmosphere: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Syntheses":
        """Keep the rows with no misreading such as LiCO3, and spell each precursor in one way."""
        names = pd.unique(np.array([*GASES, *table["precursors"].explode().value_counts().index]))
        powders = plain_fractions(names, REMARKS)
        keys = pd.Series(composition_keys(powders), names)[
            powders.any(axis=1) & is_charge_balanced(powders)
        ]
        spelling = keys.index.to_series().groupby(keys).transform("first").to_dict()
        table = table[[spelling.keys() >= set(listed) for listed in table["precursors"]]]
        fractions = plain_fractions(table["formula"], ())
        place = {name: number for number, name in enumerate(spelling)}
        # The end member of a series does without one of its precursors.
        sets = [
            frozenset(spelling[x] for x in listed if fits[place[x]]).difference(GASES)
            for listed, fits in zip(table["precursors"], fitting([*place], fractions), strict=True)
        ]
        stated = [
            max((i for i, x in enumerate(_GASES) if x & each), default=-1)
            for each in table["gases"]
        ]
        celsius = table["T_C"].where(table["T_C"].between(*_FIRING_C))
        rows = cls(
            fractions,
            np.array(sets),
            table["doi"].to_numpy(object),
            celsius.to_numpy(float),
            np.array(stated),
        )
        return rows[is_supported(fractions) & rows.precursors.astype(bool)]

    def split(self, folds: int, fold: int, seed: int) -> tuple["Syntheses", np.ndarray]:
        """Return what to train on, and a mask of the systems held out. Their papers go too."""
        held = group_folds(chemical_systems(self.fractions), folds, seed) == fold
        return self[~pd.Series(self.paper).isin(self.paper[held]).to_numpy()], held


def published_syntheses() -> Syntheses:
    """One target of each recipe: of a series, the one that lies halfway."""
    table = read_public("recipes_solid_state")
    series = table.groupby(level=0)
    return Syntheses.of(table[series.cumcount() == series["doi"].transform("size") // 2])
