"""Experiments of known pressure and temperature, as arrays."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.thermo.assemblage import MELT, Assemblage, Mode
from lithoml.thermo.phases.naming import SILICIC, silica


@dataclass(frozen=True)
class Experiments:
    """Runs, with `measured` kbar and °C as two columns, and the `study` and name of each.

    `wet_arc` marks the hydrous runs of the ArcPL compilation, which are the most like the
    volcanoes of most users.
    """

    assemblage: Assemblage
    measured: np.ndarray
    study: np.ndarray
    run: np.ndarray
    wet_arc: np.ndarray

    def __len__(self) -> int:
        return len(self.study)

    def __getitem__(self, rows: np.ndarray) -> Experiments:
        return Experiments(self.assemblage.take(rows), *(each[rows] for each in self._arrays))

    def __add__(self, other: Experiments) -> Experiments:
        arrays = map(np.concatenate, zip(self._arrays, other._arrays, strict=True))
        return Experiments(Assemblage.joined([self.assemblage, other.assemblage]), *arrays)

    @property
    def _arrays(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def in_mode(self, mode: Mode) -> Experiments:
        """Return the runs that hold a mode's phases, with those phases and the melt."""
        rows = self.assemblage.has(*mode.phases)
        kept = self.assemblage.take(rows, dict.fromkeys((*mode.phases, MELT)))
        return Experiments(kept, *(each[rows] for each in self._arrays))

    @cached_property
    def weights(self) -> np.ndarray:
        """Row weights with mean 1, by which repeats of a run and large studies count for less."""
        runs = pd.DataFrame(self.measured).groupby([self.study, 0, 1])[0]
        weights = runs.transform("size") ** -0.5
        weights /= weights.groupby(self.study).transform("sum").clip(lower=8) ** 0.5
        return (weights / weights.mean()).to_numpy()

    @property
    def truth(self) -> np.ndarray:
        """Pressure, temperature and known water, as the three columns of an estimate."""
        return np.column_stack([self.measured, self.known_water])

    @property
    def is_silicic(self) -> np.ndarray:
        """Whether each run's melt is known to be silicic."""
        return silica(self.assemblage[MELT]) > SILICIC

    @property
    def known_water(self) -> np.ndarray:
        """The melts' water. Runs at one atmosphere, or over 10 kbar and from 1300 °C, are dry."""
        (kbar, celsius), water = self.measured.T, self.assemblage.water
        return np.where(
            np.isnan(water) & ((kbar < 0.01) | ((kbar > 10) & (celsius >= 1300))), 0, water
        )


class TrainingData(NamedTuple):
    """All the `runs`, which calibrate every method; and those that the published methods learn."""

    runs: Experiments
    for_published: Experiments

    def in_mode(self, mode: Mode) -> TrainingData:
        """Return the runs that hold a mode's phases."""
        return TrainingData(*(each.in_mode(mode) for each in self))

    def without(self, studies: np.ndarray) -> TrainingData:
        """Return the runs of all other studies."""
        return TrainingData(*(each[~np.isin(each.study, studies)] for each in self))
