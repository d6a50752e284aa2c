"""Coexisting phases as arrays of analyses, and the modes in which they give an estimate."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lithoml.chemistry.minerals import PROBE_OXIDES, positions, zeroed

MELT = "liq"
WET = 0.5
"""The wt% H2O from which a melt counts as hydrous."""
MAX_WATER = 20.0
KELVIN = 273.15
TARGETS = ("P", "T", "H2O")
"""The columns of every array of estimates: kbar, °C and wt%."""


@dataclass(frozen=True)
class Phase:
    """A phase that can give an estimate: its name, and the oxides that must be measured."""

    name: str
    needs: tuple[str, ...]


_PYROXENE = ("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O")
PHASES = {
    "cpx": Phase("clinopyroxene", _PYROXENE),
    "opx": Phase("orthopyroxene", _PYROXENE[:-1]),
    "amp": Phase("amphibole", _PYROXENE),
    "plag": Phase("plagioclase", ("SiO2", "Al2O3", "CaO", "Na2O")),
    "ol": Phase("olivine", ("SiO2", "FeOt", "MgO")),
    MELT: Phase("glass", (*_PYROXENE, "K2O")),
}
"""The phases by the tag that heads their columns, as in SiO2_Cpx."""


@dataclass(frozen=True)
class Mode:
    """The phases that an estimate rests on. The first is the one that the row is named for."""

    phases: tuple[str, ...]
    words: str
    gives_pressure: bool = False
    gives_water: bool = False

    @property
    def name(self) -> str:
        """The value of the `mode` column."""
        return "-".join(self.phases).replace(MELT, "liquid")

    @property
    def targets(self) -> list[int]:
        """The places among `TARGETS` of what it estimates."""
        return [i for i, given in enumerate((self.gives_pressure, True, self.gives_water)) if given]

    @property
    def conditions(self) -> list[int]:
        """Its targets without water."""
        return self.targets[: 1 + self.gives_pressure]

    @property
    def subjects(self) -> tuple[str, ...]:
        """Its phases, without a melt that only stands beside a crystal."""
        return self.phases[:1] if self.has_melt else self.phases

    @property
    def is_pair(self) -> bool:
        """Whether two phases must be in equilibrium."""
        return len(self.phases) == 2

    @property
    def has_melt(self) -> bool:
        """Whether the melt is one of the phases."""
        return MELT in self.phases


MODES = {
    mode.name: mode
    for mode in (
        Mode(("cpx", MELT), "clinopyroxene and melt", gives_pressure=True),
        Mode(("opx", MELT), "orthopyroxene and melt", gives_pressure=True),
        Mode(("amp", MELT), "amphibole and melt", gives_pressure=True),
        Mode(("cpx", "opx"), "two pyroxenes", gives_pressure=True),
        Mode(("cpx",), "clinopyroxene alone", gives_pressure=True),
        Mode(("amp",), "amphibole alone", gives_pressure=True),
        Mode(("plag", MELT), "plagioclase and melt", gives_water=True),
        Mode(("ol", MELT), "olivine and melt"),
        Mode(("opx",), "orthopyroxene alone"),
        Mode((MELT,), "glass alone"),
    )
}
"""Every mode, the best first: those with a pressure, by their skill in the crust."""


@dataclass(frozen=True)
class Assemblage:
    """For each row, the analyses of its phases and its melt's H2O in wt%; NaN where it has none."""

    phases: Mapping[str, np.ndarray]
    water: np.ndarray

    @classmethod
    def of(cls, **phases: np.ndarray) -> Assemblage:
        """Return an assemblage whose water is unknown."""
        return cls(phases, np.full(len(next(iter(phases.values()))), np.nan))

    @classmethod
    def joined(cls, parts: Iterable[Assemblage]) -> Assemblage:
        """Return several assemblages one under the other."""
        parts = list(parts)
        tags = [tag for tag in PHASES if any(tag in part.phases for part in parts)]
        phases = {tag: np.vstack([part[tag] for part in parts]) for tag in tags}
        return cls(phases, np.concatenate([part.water for part in parts]))

    def __len__(self) -> int:
        return len(self.water)

    def __getitem__(self, tag: str) -> np.ndarray:
        if tag in self.phases:
            return self.phases[tag]
        return np.broadcast_to(np.nan, (len(self), len(PROBE_OXIDES)))

    def take(self, rows: np.ndarray | slice, tags: Iterable[str] | None = None) -> Assemblage:
        """Return some rows, with all their phases or only those of `tags`."""
        kept = self.phases if tags is None else tags
        return Assemblage({tag: self[tag][rows] for tag in kept}, self.water[rows])

    def has(self, *tags: str) -> np.ndarray:
        """Say which rows hold every one of these phases."""
        return np.all([np.isfinite(self[tag][:, 0]) for tag in tags], axis=0)

    def without(self, oxides: Iterable[str]) -> Assemblage:
        """Return the assemblage as a model that was trained without these oxides sees it."""
        names = tuple(oxides)
        return replace(self, phases={tag: zeroed(each, names) for tag, each in self.phases.items()})

    def with_water(self, water: float | np.ndarray) -> Assemblage:
        """Return the assemblage with other water contents; NaN withholds water."""
        return replace(self, water=np.broadcast_to(water, len(self)).astype(float))


def is_complete(analyses: np.ndarray, tag: str, without: Iterable[str] = ()) -> np.ndarray:
    """Say for each analysis whether the oxides that this phase needs were measured."""
    needs = set(PHASES[tag].needs) - set(without)
    return ~np.isnan(analyses[:, positions(needs)]).any(axis=1)


def has_fair_total(analyses: np.ndarray, tag: str) -> np.ndarray:
    """Say which totals are believable. A melt's can be low, since water is not in it."""
    total = np.nansum(analyses, axis=1)
    least, most = (75, 110) if tag == MELT else (90, 107)
    return (total >= least) & (total <= most)
