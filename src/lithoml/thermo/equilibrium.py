"""The tests of equilibrium between a crystal and its melt, or between two pyroxenes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import Cations, cations, quadrilateral
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods import putirka
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.targets import KELVIN


class EquilibriumTest(NamedTuple):
    """A test's words and column, and the shares of experiments beyond its two sets of limits."""

    words: str
    column: str
    marginal: float
    rejected: float


TESTS = {
    "Kd": EquilibriumTest("Kd(Fe-Mg), observed less expected", "delta_Kd", 0.08, 0.003),
    "DiHd": EquilibriumTest("DiHd, observed less predicted", "delta_DiHd", 0.03, 0),
    "EnFs": EquilibriumTest("EnFs, observed less predicted", "delta_EnFs", 0.03, 0),
    "AnAb": EquilibriumTest("Kd(An-Ab)", "Kd_AnAb", 0.03, 0.003),
    "partition": EquilibriumTest("Partitioning misfit", "partition_misfit", 0.04, 0.01),
}
OF_AUGITE = ("DiHd", "EnFs")
"""The tests of Mollo et al. (2013). They predict an augite, so pigeonite is not held to them."""
USUAL_KBAR = 3.0
USUAL_CELSIUS = 1150.0
"""Stand-ins where a method has no answer. The tests barely depend on them."""


def partitioned(analyses: np.ndarray, tag: str) -> np.ndarray:
    """Return the quantities of a phase that its partner's composition should foretell."""
    return np.column_stack(PHASES[tag].partitioned(PHASES[tag].cations(analyses)))


@dataclass(frozen=True)
class Equilibrium:
    """The tests of one mode.

    An array such as `limits_Kd` holds the low limit of rejection, the low limit of a good
    pair, the experiments' median, and the two high limits. The partitioning misfit is the
    Mahalanobis distance of what each phase holds from what the other phase foretells.
    """

    mode: Mode
    fitted: ModelShare
    without: tuple[str, ...] = ()

    @cached_property
    def limits(self) -> dict[str, np.ndarray]:
        """The five numbers of each test that this model has."""
        held = {test: self.fitted.arrays.get(f"limits_{test}") for test in self.mode.tests}
        return {test: limits for test, limits in held.items() if limits is not None}

    def with_kd_limit(self, limit: float | None) -> Equilibrium:
        """Return the tests with a user's own tolerance for Kd(Fe-Mg)."""
        if limit is None or "Kd" not in self.limits:
            return self
        lowest, *_, highest = self.limits["Kd"]
        limits = np.array([min(lowest, -limit), -limit, 0, limit, max(highest, limit)])
        arrays = {**self.fitted.arrays, "limits_Kd": limits}
        return replace(self, fitted=self.fitted._replace(arrays=arrays))

    def terms(self, assemblage: Assemblage, side: int) -> Cations:
        """Return all that the tests need of the mode's first or second phase."""
        tag = self.mode.phases[side]
        analyses = assemblage.take(slice(None), [tag]).without(self.without)[tag]
        of_phase = {"cpx": putirka.crystal_terms, MELT: putirka.melt_terms}
        terms = of_phase.get(tag, cations)(analyses)
        if tag == "cpx":
            terms["is_augite"] = quadrilateral(analyses)[0] >= self.fitted.arrays["least_wo"][0]
        if "partition" in self.limits:
            terms["held"] = partitioned(analyses, tag)
            foretold = self.fitted.parts[f"from_{tag}"](PHASES[tag].features(analyses))
            terms["mean"], log_scale = np.hsplit(foretold, 2)
            terms["scale"] = np.exp(log_scale)
        return terms

    def values(self, c: Cations, x: Cations, kbar: np.ndarray, celsius: np.ndarray) -> Cations:
        """Return each test's value, with all iron divalent. The arguments may broadcast."""
        constant, slope = self.mode.expected_kd
        with np.errstate(divide="ignore", invalid="ignore"):
            found = {"Kd": c["Fe"] / c["Mg"] * (x["Mg"] / x["Fe"]) - (constant + slope * x["Si"])}
            if "AnAb" in self.limits:
                found["AnAb"] = c["Na"] / c["Ca"] * (x["Al"] * x["Ca"] / (x["Na"] * x["Si"]))
        if "DiHd" in self.limits:
            kelvin = np.nan_to_num(celsius, nan=USUAL_CELSIUS) + KELVIN
            expected = putirka.predicted(c, x, np.nan_to_num(kbar, nan=USUAL_KBAR), kelvin)
            found = {test: (c | found)[test] - expected[test] for test in expected}
        if "partition" in self.limits:
            whitened = self.residuals(c, x) @ self.fitted.arrays["whitener"]
            found["partition"] = np.sqrt(np.square(whitened).sum(axis=-1))
        return {test: np.where(np.isinf(found[test]), np.nan, found[test]) for test in self.limits}

    def of_pairs(self, pairs: Assemblage, estimates: pd.DataFrame) -> tuple[Cations, Cations]:
        """Return the tests' values at the estimated conditions, and as they are to be judged."""
        first = self.terms(pairs, 0)
        kbar, celsius = estimates.reindex(columns=["P_kbar", "T_C"]).to_numpy().T
        values = self.values(first, self.terms(pairs, 1), kbar, celsius)
        return values, self.judged(values, first)

    @staticmethod
    def residuals(first: Cations, second: Cations) -> np.ndarray:
        """Return what each phase holds less what the other foretells, in typical errors."""
        pairs = ((first, second), (second, first))
        return np.concatenate([(a["held"] - b["mean"]) / b["scale"] for a, b in pairs], axis=-1)

    def judged(self, values: Cations, first: Cations) -> Cations:
        """Return the values to hold against the limits. Pigeonite has no DiHd or EnFs test."""
        return {
            test: np.where(first["is_augite"], value, self.limits[test][2])
            if test in OF_AUGITE
            else value
            for test, value in values.items()
        }

    def misfits(self, judged: Cations) -> np.ndarray:
        """Return for each test the way from the median to the limit, as a share: over 1 fails."""
        shares = []
        for test, (_, low, median, high, _) in self.limits.items():
            offset = judged[test] - median
            shares.append(np.maximum(offset / (high - median), offset / (low - median)))
        return np.array(shares)

    def rejects(self, judged: Cations) -> np.ndarray:
        """Say which pairs are further from equilibrium than nearly all experiments."""
        beyond = [(judged[t] < row[0]) | (judged[t] > row[4]) for t, row in self.limits.items()]
        return np.any(beyond, axis=0)
