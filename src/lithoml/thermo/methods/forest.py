"""The random forest of Jorgenson et al. (2022)."""

import numpy as np

from lithoml.chemistry.minerals import normalised, positions
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods.base import Method, ModelShare
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT

WIDE_IQR = 7.0
"""The IQR of the pressure votes, in kbar, above which Jorgenson discards an estimate."""
_CPX = positions(("SiO2", "TiO2", "Al2O3", "Cr2O3", "FeOt", "MgO", "MnO", "CaO", "Na2O"))
_MELT = positions(("SiO2", "TiO2", "Al2O3", "K2O", "FeOt", "MgO", "MnO", "CaO", "Na2O"))


class Forest(Method):
    """The median vote of extremely randomised trees on oxides, with the votes' IQR."""

    def inputs(self, assemblage: Assemblage, mode: Mode) -> np.ndarray:
        """Return oxides in wt%: the crystal as measured, the melt scaled to 100."""
        blocks = [np.nan_to_num(assemblage["cpx"][:, _CPX])]
        if mode.has_melt:
            blocks.append(normalised(assemblage[MELT])[:, _MELT])
        return np.hstack(blocks)

    def pool(self, fitted: ModelShare, part: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lower, median, upper = np.quantile(fitted.parts[part](x), [0.25, 0.5, 0.75], axis=1)
        return median, upper - lower


FOREST = Forest(
    name="forest",
    words="the median vote of {trees} extremely randomised trees, after Jorgenson et al. (2022)",
    references=("jorgenson2022", "geurts2006"),
    spread="iqr",
    follows_paper=True,
    uses_minor_oxides=True,
)
