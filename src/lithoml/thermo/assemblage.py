"""Coexisting phases as arrays of analyses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lithoml.chemistry.minerals import PROBE_OXIDES, zeroed
from lithoml.thermo.phases.records import PHASES

WET = 0.5
"""The wt% H2O from which a melt counts as hydrous."""
MAX_WATER = 20.0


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
        if not names:
            return self
        return replace(self, phases={tag: zeroed(each, names) for tag, each in self.phases.items()})

    def with_water(self, water: float | np.ndarray) -> Assemblage:
        """Return the assemblage with other water contents; NaN withholds water."""
        return replace(self, water=np.broadcast_to(water, len(self)).astype(float))


NOTHING = Assemblage({}, np.zeros(1))
"""A row without analyses, on which the width of any inputs can be read off."""
