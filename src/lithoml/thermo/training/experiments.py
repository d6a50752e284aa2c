"""Experiments of known pressure and temperature, as arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.thermo.assemblage import WET, Assemblage
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.naming import SILICIC, silica
from lithoml.thermo.phases.records import MELT


@dataclass(frozen=True)
class Experiments:
    """Runs: their analyses, and a table of `facts`.

    The table has the `study` of each run, and a column for each target that was set, such as `P`
    and `T`. It may have the name of the `run`; the ppm of `CO2` in its melt; and `wet_arc`, for
    the hydrous runs of the ArcPL compilation, which are the most like most users' volcanoes.
    """

    assemblage: Assemblage
    facts: pd.DataFrame

    def __len__(self) -> int:
        return len(self.assemblage)

    def __getitem__(self, rows: np.ndarray) -> Experiments:
        return Experiments(self.assemblage.take(rows), self.facts.iloc[rows].reset_index(drop=True))

    def __add__(self, other: Experiments) -> Experiments:
        facts = pd.concat([self.facts, other.facts], ignore_index=True)
        return Experiments(Assemblage.joined([self.assemblage, other.assemblage]), facts)

    def in_mode(self, mode: Mode) -> Experiments:
        """Return the runs that hold a mode's phases, with those phases and the melt."""
        kept = self.assemblage.take(slice(None), dict.fromkeys((*mode.phases, MELT)))
        return replace(self, assemblage=kept)[kept.has(*mode.phases)]

    def grouped_by(self, study: np.ndarray) -> Experiments:
        """Return the runs with other groups to be held out."""
        return replace(self, facts=self.facts.assign(study=study))

    @cached_property
    def study(self) -> np.ndarray:
        return self.facts["study"].to_numpy(str)

    @property
    def measured(self) -> np.ndarray:
        """Pressure in kbar and temperature in °C, as two columns."""
        return self.facts[["P", "T"]].to_numpy()

    def truth(self, target: str) -> np.ndarray:
        """Return a target's values, or NaN where they are not known.

        Runs at one atmosphere, or over 10 kbar and from 1300 °C, are dry.
        """
        if target != "H2O":
            return self.facts.reindex(columns=[target])[target].to_numpy(float, copy=True)
        kbar, celsius = self.measured.T
        is_dry = (kbar < 0.01) | ((kbar > 10) & (celsius >= 1300))
        return np.where(np.isnan(self.assemblage.water) & is_dry, 0, self.assemblage.water)

    @cached_property
    def weights(self) -> np.ndarray:
        """Row weights with mean 1, by which repeats of a run and large studies count for less."""
        weights = self.facts.groupby(["study", "P", "T"])["P"].transform("size") ** -0.5
        weights /= weights.groupby(self.study).transform("sum").clip(lower=8) ** 0.5
        return (weights / weights.mean()).to_numpy()

    @property
    def is_silicic(self) -> np.ndarray:
        """Whether each run's melt is known to be silicic."""
        return silica(self.assemblage[MELT]) > SILICIC

    @property
    def is_hydrous(self) -> np.ndarray:
        return self.assemblage.water >= WET


class TrainingData(NamedTuple):
    """All the `runs`, which calibrate every method; and those that `forest` and `gaia` learn."""

    runs: Experiments
    for_published: Experiments

    def in_mode(self, mode: Mode) -> TrainingData:
        """Return the runs that hold a mode's phases."""
        return TrainingData(*(each.in_mode(mode) for each in self))

    def without(self, studies: np.ndarray) -> TrainingData:
        """Return the runs of all other studies."""
        return TrainingData(*(each[~np.isin(each.study, studies)] for each in self))
