"""Published equations as a method. Nothing of them is fitted but their intervals.

Within an equation, temperatures are in kelvin and pressures in kbar. Where a logarithm has no
value, the answer is NaN.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lithoml.thermo.assemblage import NOTHING, Assemblage
from lithoml.thermo.methods.base import Method, ModelShare, Values
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.targets import KELVIN, TARGETS

Filters = dict[str, np.ndarray]
"""For each of the authors' filters, in words, the rows that pass it."""
_FIRST_KELVIN = 1300.0
_SENSIBLE_KELVIN = (700, 2500)


@dataclass(frozen=True)
class Equation:
    """A method's equations in one mode.

    `solve` gives kbar and °C by the targets' names, and the filters. `ranges` are those of the
    authors' calibration. `errors` are theirs too, and stand in for an interval.
    """

    solve: Callable[[Assemblage], tuple[Values, Filters]]
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)

    def __call__(self, assemblage: Assemblage) -> tuple[Values, Filters]:
        with np.errstate(all="ignore"):
            return self.solve(assemblage)


@dataclass(frozen=True, kw_only=True, eq=False)
class Equations(Method):
    """A method that is a set of equations, by the name of their mode."""

    by_mode: Mapping[str, Equation]

    @cached_property
    def modes(self) -> list[Mode]:
        return [
            replace(MODES[name], targets=tuple(map(TARGETS.__getitem__, equation(NOTHING)[0])))
            for name, equation in self.by_mode.items()
        ]

    def predict(self, fitted: ModelShare, assemblage: Assemblage, mode: Mode) -> Values:
        """Also give the `reason` why a row has no answer."""
        values, filters = self.by_mode[mode.name](assemblage)
        tests = {f"The authors of {self.name} require {words}.": x for words, x in filters.items()}
        tests[f"The equations of {self.name} have no solution."] = np.isfinite(sum(values.values()))
        passes = np.array([*tests.values(), np.zeros(len(assemblage), dtype=bool)])
        reason = np.array([*tests, ""], dtype=object)[passes.argmin(axis=0)]
        return {x: np.where(reason == "", values[x], np.nan) for x in values} | {"reason": reason}

    def ranges(self, mode: Mode) -> Mapping[str, tuple[float, float]]:
        return self.by_mode[mode.name].ranges

    def errors(self, mode: Mode) -> Mapping[str, float]:
        return self.by_mode[mode.name].errors


def ln(x: np.ndarray) -> np.ndarray:
    """Return the natural logarithm, or NaN where there is none."""
    return np.log(np.where(x > 0, x, np.nan))


def between(x: np.ndarray, low: ArrayLike, high: ArrayLike) -> np.ndarray:
    """Say which values lie within two limits."""
    return np.greater_equal(x, low) & np.less_equal(x, high)


def alternate(
    barometer: Callable[[np.ndarray], np.ndarray], thermometer: Callable[[np.ndarray], np.ndarray]
) -> Values:
    """Solve a barometer and a thermometer together, each from the other's last answer."""
    kelvin = np.array([_FIRST_KELVIN])
    for _ in range(60):
        previous = kelvin
        kbar = barometer(kelvin)
        kelvin = thermometer(kbar)
    solved = (np.abs(kelvin - previous) < 0.05) & between(kelvin, *_SENSIBLE_KELVIN)
    return {"P": np.where(solved, kbar, np.nan), "T": np.where(solved, kelvin - KELVIN, np.nan)}
