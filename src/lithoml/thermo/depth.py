"""From pressure to depth, through a crust of layers."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from lithoml.errors import InputError
from lithoml.options import Option

if TYPE_CHECKING:
    import numpy as np

EARTH_GRAVITY = 9.81
_DEEPEST_KM = 6000.0
_DENSITY = Option("density", "", "", float, between=(1000, 5000), unit="kg/m³")
_DEPTH = Option("density", "", "", float, between=(0.001, 1000), unit="km")


@dataclass(frozen=True)
class Crust:
    """Densities in kg/m³ from the top, the depth in km at which each but the last ends, and the
    gravity in m/s², which is taken as constant."""

    densities: tuple[float, ...]
    bottoms: tuple[float, ...]
    gravity: float = EARTH_GRAVITY

    @classmethod
    def parse(cls, given: Any) -> "Crust":
        """Read one density, or layers as "2400:5,2800:30,3300".

        >>> str(Crust.parse("2400:5, 3300"))
        '2400 kg/m³ to 5 km and 3300 kg/m³ below'
        """
        if isinstance(given, Crust):
            return given
        layers = [each.split(":") for each in re.split("[,;]", str(given))]
        try:
            if [len(layer) for layer in layers] == [2] * (len(layers) - 1) + [1]:
                densities = tuple(_DENSITY.checked(layer[0]) for layer in layers)
                bottoms = tuple(_DEPTH.checked(layer[1]) for layer in layers[:-1])
                if all(upper < lower for upper, lower in pairwise(bottoms)):
                    return cls(densities, bottoms)
        except InputError:
            pass
        raise ValueError(
            "a density from 1000 to 5000 kg/m³, or layers from the top as 2400:5,2800:30,3300, "
            f"each down to its depth in km and the last without one; not {given!r}."
        )

    def __str__(self) -> str:
        layers = zip(self.densities, self.bottoms, strict=False)
        upper = ", ".join(f"{density:g} kg/m³ to {km:g} km" for density, km in layers)
        last = f"{self.densities[-1]:g} kg/m³"
        return f"{upper} and {last} below" if upper else last

    def km(self, kbar: Any) -> "np.ndarray":
        """Return the depth at each pressure."""
        import numpy as np

        return np.interp(kbar, *self._profile[::-1])

    def kbar(self, km: Any) -> "np.ndarray":
        """Return the pressure at each depth."""
        import numpy as np

        return np.interp(km, *self._profile)

    @property
    def _profile(self) -> tuple[list[float], list[float]]:
        """Depths and pressures at the layers' ends. The top layer goes on upwards, for axes."""
        depths = [0.0, *self.bottoms, _DEEPEST_KM]
        loads = [
            density * self.gravity * (bottom - top) / 1e5
            for density, (top, bottom) in zip(self.densities, pairwise(depths), strict=True)
        ]
        pressures = [math.fsum(loads[:i]) for i in range(len(depths))]
        return [-100.0, *depths], [-self.densities[0] * self.gravity / 1e3, *pressures]
