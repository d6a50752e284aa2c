"""The records of made compounds that are too doubtful to learn from."""

import numpy as np

from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.valences import Valences
from lithoml.synth.anions import Anions
from lithoml.synth.compounds import Compounds
from lithoml.synth.hosts import OXYGEN
from lithoml.synth.solid_solutions import METALS

_MISSING_CHARGE = 0.3
_NEAR_HULL_EV, _METASTABLE_EV = 0.05, 0.1
_FEW_REPORTS = 2


def are_doubtful(compounds: Compounds) -> np.ndarray:
    """Which rows are marked as made, though hardly as their formula is written."""
    return compounds.made & (_lacks_hydrogen(compounds) | _is_lone_mixture(compounds))


def _lacks_hydrogen(compounds: Compounds) -> np.ndarray:
    """Hydrates that were recorded without their protons, as CaO10 is. A peroxide is on the hull."""
    is_oxide = Anions.of(compounds.fractions).element == OXYGEN
    far_out = Valences.of(compounds.fractions).imbalance < -_MISSING_CHARGE
    return is_oxide & far_out & ~(compounds.hull < _NEAR_HULL_EV)


def _is_lone_mixture(compounds: Compounds) -> np.ndarray:
    """Lone reports on two metals that no computed binary shows to mix, as on BiW: mostly films."""
    is_binary = np.count_nonzero(compounds.fractions, axis=1) == 2
    rows = np.flatnonzero(is_binary & (compounds.fractions @ ~METALS == 0))
    system = np.unique(chemical_systems(compounds.fractions[rows]), return_inverse=True)[1]
    reports = np.bincount(system, compounds.made[rows])
    near_hull = np.bincount(system, compounds.hull[rows] < _METASTABLE_EV)
    lone = np.zeros(len(compounds), dtype=bool)
    lone[rows] = (reports[system] <= _FEW_REPORTS) & (near_hull[system] == 0)
    return lone
