"""One record for each mode: the phases that an estimate rests on, and what they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.minerals import Cations, positions, ratio
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.phases import features
from lithoml.thermo.phases.features import Columns
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.targets import PRESSURE, TEMPERATURE, WATER, Quantity


@dataclass(frozen=True)
class Mode:
    """Some phases, of which the first is the one that a row is named for.

    Parameters
    ----------
    phases : tuple of str
        Their tags.
    words : str
        What a sentence calls the mode.
    targets : tuple of Quantity
        What it gives. A mode has no pressure if, on held-out experiments, it cannot tell one
        depth in the crust from another.
    exchange : callable
        The terms of a pair on which the classical equations rest, from the cations of both.
    tests : tuple of str
        The tests of equilibrium that a pair must pass.
    expected_kd : (float, float)
        The Kd(Fe-Mg) of a pair in equilibrium: a constant, and its change with the melt's Si.
    kd_source : (str, str)
        Whose value that is: in words, and as the key of the reference.
    """

    phases: tuple[str, ...]
    words: str
    targets: tuple[Quantity, ...] = (PRESSURE, TEMPERATURE)
    exchange: Callable[..., Columns] | None = None
    tests: tuple[str, ...] = ()
    expected_kd: tuple[float, float] = (0, 0)
    kd_source: tuple[str, str] = ("Putirka (2008)", "putirka2008")

    @property
    def name(self) -> str:
        """The value of the `mode` column."""
        return "-".join(self.phases).replace(MELT, "liquid")

    @property
    def has_melt(self) -> bool:
        """Whether the melt is one of the phases."""
        return MELT in self.phases

    @property
    def takes_melt(self) -> bool:
        """Whether it pairs a crystal with a melt."""
        return MELT in self.phases[1:]

    @property
    def subjects(self) -> tuple[str, ...]:
        """Its phases, without a melt that only stands beside a crystal."""
        return self.phases[:1] if self.has_melt else self.phases

    def features(self, assemblage: Assemblage) -> np.ndarray:
        """Return the inputs that come from the oxides that everyone measures."""
        each: list[Cations] = [PHASES[tag].cations(assemblage[tag]) for tag in self.phases]
        own = (PHASES[tag].terms(c) for tag, c in zip(self.phases, each, strict=True))
        shared = self.exchange(*each) if self.exchange else []
        return np.column_stack([*(column for terms in own for column in terms), *shared])

    def minor_features(self, assemblage: Assemblage) -> np.ndarray:
        """Return the root of each minor oxide over SiO2; NaN where it is zero or not measured."""
        shares = np.hstack(
            [
                ratio(assemblage[tag][:, positions(PHASES[tag].minor)], assemblage[tag][:, :1])
                for tag in self.phases
            ]
        )
        return np.sqrt(np.where(shares > 0, shares, np.nan))


MODES = {
    mode.name: mode
    for mode in (
        Mode(("cpx", "opx", "gt"), "two pyroxenes and garnet"),
        Mode(
            ("cpx", MELT),
            "clinopyroxene and melt",
            exchange=features.calcic_with_melt,
            tests=("Kd", "DiHd", "EnFs", "partition"),
        ),
        Mode(
            ("opx", MELT),
            "orthopyroxene and melt",
            exchange=features.orthopyroxene_with_melt,
            tests=("Kd", "partition"),
            expected_kd=(0.4805, -0.3733),
        ),
        Mode(
            ("amp", MELT),
            "amphibole and melt",
            exchange=features.calcic_with_melt,
            tests=("Kd", "partition"),
            expected_kd=(0.28, 0),
            kd_source=("Putirka (2016)", "putirka2016"),
        ),
        Mode(
            ("cpx", "opx"),
            "two pyroxenes",
            exchange=features.two_pyroxenes,
            tests=("Kd",),
            expected_kd=(1.09, 0),
        ),
        Mode(("cpx",), "clinopyroxene"),
        Mode(("amp",), "amphibole"),
        Mode(
            ("plag", MELT),
            "plagioclase and melt",
            targets=(TEMPERATURE, WATER),
            exchange=features.plagioclase_with_melt,
            tests=("AnAb", "partition"),
        ),
        Mode(
            ("ol", MELT),
            "olivine and melt",
            targets=(TEMPERATURE,),
            exchange=features.olivine_with_melt,
            tests=("Kd",),
            expected_kd=(0.30, 0),
        ),
        Mode(("opx",), "orthopyroxene", targets=(TEMPERATURE,)),
        Mode((MELT,), "glass", targets=(TEMPERATURE,)),
    )
}
"""Every mode, the best first: those with a pressure, by their skill in the crust."""


def chosen_modes(modes: Sequence[Mode], phases: Sequence[str]) -> list[Mode]:
    """Return the modes that use only these phases, beside a melt; or that are named among them."""
    return [
        mode
        for mode in modes
        if not phases or mode.name in phases or set(mode.subjects) <= set(phases)
    ]
