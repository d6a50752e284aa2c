"""The pressure at which a melt was saturated in its dissolved H2O and CO2.

Each volatile alone would need a pressure: a power law, times a factor that is learned from the
melt's composition. The two are joined as a q-norm, so the answer rises with both volatiles and is
zero for a degassed glass. The constants were fitted to the runs of Hughes and Saper.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.targets import PRESSURE

SATURATION = "saturation"
INCLUSIONS = Mode((MELT,), "H2O and CO2 (a minimum)", targets=(PRESSURE,))
MOST_KBAR = 7.0
"""Above this estimate, held-out experiments are missed by half or more, so no number is given."""
_LEAST_KBAR = 0.02  # the high end of a degassed glass's interval
_NORM = 1.56
_STRANGE_WIDENING = 1.4  # of ln P, for a melt unlike the experiments'
_ELEMENTS = ("Si", "Ti", "Al", "Fe", "Mg", "Ca", "Na", "K")


def fractions(melts: np.ndarray) -> np.ndarray:
    """Return the eight anhydrous cation fractions."""
    return np.column_stack([PHASES[MELT].cations(melts)[element] for element in _ELEMENTS])


def joined(factors: np.ndarray, volatiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ln kbar, and the share of it that CO2 carries.

    Both arguments have a column for H2O and one for CO2: ln factors, and wt% and ppm.
    """
    water, carbon = volatiles.T + 1e-9
    wet = factors[:, 0] + 2.13 * np.log(water) - 1.23 * np.log1p(water / 5) - 2.2
    carbonic = factors[:, 1] + 0.87 * np.log(carbon) - 0.23 * np.log1p(carbon / 3000) - 5.5
    both = np.logaddexp(_NORM * wet, _NORM * carbonic)
    return both / _NORM, np.exp(_NORM * carbonic - both)


@dataclass(frozen=True)
class Saturation:
    """A trained model. Its interval is a factor, whose logarithm is `widths` for H2O and CO2."""

    fitted: ModelShare

    def estimate(self, melts: np.ndarray, volatiles: np.ndarray) -> pd.DataFrame:
        """Return the pressures with their 90% intervals, and which melts are `outside`."""
        x = fractions(melts)
        ln_kbar, carbonic = joined(self.fitted.parts["factors"](x), volatiles)
        outside = self.fitted.parts["domain"](x)[:, 0] > 1
        reach = np.interp(carbonic, (0, 1), self.fitted.arrays["widths"])
        reach[outside] *= _STRANGE_WIDENING
        kbar, low, high = np.exp([ln_kbar, ln_kbar - reach, ln_kbar + reach])
        return pd.DataFrame(
            {"P_kbar": kbar, "P_low": low, "P_high": high.clip(_LEAST_KBAR), "outside": outside}
        )
