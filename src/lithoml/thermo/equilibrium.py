"""The tests of equilibrium between a crystal and its melt, or between two pyroxenes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.minerals import Cations, cations, quadrilateral
from lithoml.thermo.assemblage import KELVIN, MELT, Assemblage, Mode
from lithoml.thermo.methods import putirka
from lithoml.thermo.methods.base import Fitted
from lithoml.thermo.phases.features import needed_cations, phase_features


class Test(NamedTuple):
    """A test's column and flag, and the shares of experiments beyond its two sets of limits."""

    words: str
    column: str
    flag: str
    marginal: float
    rejected: float


TESTS = {
    "Kd": Test("Kd(Fe-Mg) less the expected value", "delta_Kd", "kd_disequilibrium", 0.08, 0.003),
    "DiHd": Test("DiHd less the predicted", "delta_DiHd", "dihd_disequilibrium", 0.03, 0),
    "EnFs": Test("EnFs less the predicted", "delta_EnFs", "enfs_disequilibrium", 0.03, 0),
    "AnAb": Test("Kd(An-Ab)", "Kd_AnAb", "anab_disequilibrium", 0.03, 0.003),
    "partition": Test(
        "the partitioning misfit", "partition_misfit", "partition_disequilibrium", 0.04, 0.01
    ),
}
TESTS_OF = {
    "cpx-liquid": ("Kd", "DiHd", "EnFs", "partition"),
    "opx-liquid": ("Kd", "partition"),
    "amp-liquid": ("Kd", "partition"),
    "cpx-opx": ("Kd",),
    "plag-liquid": ("AnAb", "partition"),
    "ol-liquid": ("Kd",),
}
EXPECTED_KD = {"amp-liquid": 0.28, "ol-liquid": 0.30, "cpx-opx": 1.09}
"""From Putirka (2016) for amphibole, and Putirka (2008) for the others."""
_USUAL_KBAR, _USUAL_CELSIUS = 3.0, 1150.0
"""Stand-ins where a method has no answer. The tests barely depend on them."""


def partitioned(analyses: np.ndarray, tag: str) -> np.ndarray:
    """Return the quantities of a phase that its partner's composition should foretell."""
    c = needed_cations(analyses, tag)
    if tag == MELT:
        return (c["Na"] + c["K"])[:, None]
    if tag == "plag":
        return np.log((c["Ca"] + 0.02) / (c["Na"] + 0.02))[:, None]
    iron = (c["Fe"] + 0.002) / (c["Mg"] + 0.002)
    return np.log(np.column_stack([iron, c["Ti"] + 0.002, c["Al"] + 0.005]))


@dataclass(frozen=True)
class Equilibrium:
    """The tests of one mode.

    Its array `limits` has a row for each test: the low limit of rejection, the low limit of a
    good pair, the experiments' median, and the two high limits. The partitioning misfit is the
    Mahalanobis distance of what each phase holds from what the other phase foretells.
    """

    mode: Mode
    fitted: Fitted
    without: tuple[str, ...] = ()

    @property
    def limits(self) -> dict[str, np.ndarray]:
        """The five numbers of each test that this model has."""
        return dict(zip(TESTS_OF[self.mode.name], self.fitted.arrays["limits"], strict=False))

    def with_kd_limit(self, limit: float | None) -> Equilibrium:
        """Return the tests with a user's own tolerance for Kd(Fe-Mg)."""
        if limit is None or "Kd" not in self.limits:
            return self
        limits = self.fitted.arrays["limits"].copy()
        limits[0] = min(limits[0, 0], -limit), -limit, 0, limit, max(limits[0, 4], limit)
        arrays = {**self.fitted.arrays, "limits": limits}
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
            foretold = self.fitted.parts[f"from_{tag}"](phase_features(analyses, tag))
            terms["mean"], log_scale = np.hsplit(foretold, 2)
            terms["scale"] = np.exp(log_scale)
        return terms

    def values(
        self, first: Cations, second: Cations, kbar: np.ndarray, celsius: np.ndarray
    ) -> Cations:
        """Return each test's value, with all iron divalent. The arguments may broadcast."""
        c, x, name = first, second, self.mode.name
        with np.errstate(divide="ignore", invalid="ignore"):
            found = {"Kd": c["Fe"] / c["Mg"] * (x["Mg"] / x["Fe"])}
            if name == "plag-liquid":
                found["AnAb"] = c["Na"] / c["Ca"] * (x["Al"] * x["Ca"] / (x["Na"] * x["Si"]))
        if name == "cpx-liquid":
            kelvin = np.where(np.isnan(celsius), _USUAL_CELSIUS, celsius) + KELVIN
            expected = putirka.predicted(c, x, np.nan_to_num(kbar, nan=_USUAL_KBAR), kelvin)
            found = {test: (c | found)[test] - expected[test] for test in expected}
        elif name == "opx-liquid":
            found["Kd"] = found["Kd"] - (0.4805 - 0.3733 * x["Si"])  # Putirka (2008)
        else:
            found["Kd"] = found["Kd"] - EXPECTED_KD.get(name, 0)
        if "partition" in self.limits:
            whitened = self.residuals(c, x) @ self.fitted.arrays["whitener"]
            found["partition"] = np.sqrt(np.square(whitened).sum(axis=-1))
        return {test: np.where(np.isinf(found[test]), np.nan, found[test]) for test in self.limits}

    @staticmethod
    def residuals(first: Cations, second: Cations) -> np.ndarray:
        """Return what each phase holds less what the other foretells, in typical errors."""
        pairs = ((first, second), (second, first))
        return np.concatenate([(a["held"] - b["mean"]) / b["scale"] for a, b in pairs], axis=-1)

    def judged(self, values: Cations, first: Cations) -> Cations:
        """Return the values to hold against the limits. Pigeonite has no DiHd or EnFs test."""
        return {
            test: np.where(first["is_augite"], value, self.limits[test][2])
            if test in ("DiHd", "EnFs")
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
