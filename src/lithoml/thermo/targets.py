"""What can be estimated: one record for each quantity."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quantity:
    """A quantity that a mode can give.

    Parameters
    ----------
    name, column : str
        What its parts and arrays are called in a model, and its column in a result.
    words, unit, decimals
        How it is written.
    least_error : float
        How well the experiments themselves know it. No interval is narrower.
    exponent : float
        The ensemble learns it to this power.
    hydrous_weight : float
        How much more a hydrous run counts, as most volcanoes are wetter than most experiments.
    more : str
        The word for more of it, if groups are compared in it.
    step : float
        Runs that agree within this much are one group, when comparisons are calibrated.
    edges : tuple of float
        The ranges in which validation scores it apart.
    """

    name: str
    column: str
    words: str
    unit: str
    decimals: int
    least_error: float
    exponent: float = 1
    hydrous_weight: float = 1
    more: str = ""
    step: float = 1
    edges: tuple[float, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The estimate's column, and the two of its interval."""
        return [self.column, f"{self.name}_low", f"{self.name}_high"]


# The power 0.7 gives the crust its due beside the mantle.
PRESSURE = Quantity(
    *("P", "P_kbar", "Pressure", "kbar", 2),
    least_error=0.25,
    exponent=0.7,
    hydrous_weight=1.4,
    more="deeper",
    step=0.5,
    edges=(0, 2, 5, 10, 15, 30),
)
TEMPERATURE = Quantity(
    *("T", "T_C", "Temperature", "°C", 1),
    least_error=8,
    hydrous_weight=1.8,
    more="hotter",
    step=50,
    edges=(650, 900, 1000, 1100, 1200, 1300, 1700),
)
# Water lowers a liquidus by about its weight percent to the power 0.73.
WATER = Quantity("H2O", "H2O_wt", "H₂O of the melt", "wt%", 2, least_error=0.15, exponent=0.73)

TARGETS = {target.name: target for target in (PRESSURE, TEMPERATURE, WATER)}
P_AND_T = [*PRESSURE.columns, *TEMPERATURE.columns]
KELVIN = 273.15
