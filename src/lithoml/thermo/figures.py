"""The figures of a thermobarometry result, and the counts that a model stores to draw them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.learning.model.file import Model
from lithoml.report.result import Figure
from lithoml.thermo.analyses import quadrilateral

if TYPE_CHECKING:
    from lithoml.thermo.narrative import Story

MOST_GROUPS = 12
QUADRILATERAL_EDGES = np.linspace(0, 100, 41)
_BINS = 40


@dataclass(frozen=True)
class Spots:
    """Single analyses with their estimates, names and groups."""

    columns: pd.DataFrame
    cpx: np.ndarray
    names: Sequence[str]
    labels: pd.Series
    km_per_kbar: float

    @cached_property
    def points(self) -> pd.DataFrame:
        """The answered rows, with `name`, `group`, `Wo` and `Fs`."""
        wo, fs = quadrilateral(self.cpx)
        group = self.labels.replace("", "(blank)")
        every = self.columns.assign(name=self.names, group=group, Wo=wo, Fs=fs)
        return every.dropna(subset="P_kbar")

    def by_group(self) -> pd.DataFrame:
        """Return the median estimate and interval of each group."""
        groups = self.points.groupby("group", sort=False)
        medians = groups[["P_kbar", "P_low", "P_high", "T_C", "T_low", "T_high"]].median()
        medians["depth_km"] = medians["P_kbar"] * self.km_per_kbar
        medians.insert(0, "n_analyses", groups.size())
        return medians.round(1).reset_index()


def _draw(name: str, *arguments: object) -> partial[None]:
    """Name a function of `plots`, which is imported, with matplotlib, only if it is drawn."""

    def draw(*all_arguments: object) -> None:
        from lithoml.thermo import plots

        getattr(plots, name)(*all_arguments)

    return partial(draw, *arguments)


def of_estimates(
    spots: Spots, means: pd.DataFrame | None, names: Sequence[str], story: Story
) -> list[Figure]:
    """Return the figures of a run. `means` are the groups' own estimates, if any."""
    if story.answered.empty:
        return []
    name = f"{story.method}/{next(iter(story.cards))}"
    points, title = spots.points, str(spots.labels.name or "")
    plotted = points if means is None else means.assign(name=names, group=names)
    return [
        Figure(
            "pressure_temperature",
            "Pressure against temperature. Bars are 90% intervals: each point's own when there "
            "are few, otherwise the median interval of each group.",
            _draw(
                "pressure_temperature", plotted.dropna(subset="P_kbar"), spots.km_per_kbar, title
            ),
            (7.2, 5.0),
        ),
        Figure(
            "depth",
            "Depths of the single analyses, with each group's median and median 90% interval. "
            "Much of the scatter within a group can be analytical noise.",
            _draw("depths", points, spots.km_per_kbar, title),
            (7.2, 4.6),
        ),
        Figure(
            "quadrilateral",
            "The analyses in the pyroxene quadrilateral, over the calibration experiments "
            "(grey; darker where there are more).",
            _draw("quadrilateral", points, story.model.arrays[f"{name}/quadrilateral"], title),
            (7.2, 3.7),
        ),
        validation(story.model, name),
    ]


def validation(model: Model, name: str) -> Figure:
    """Return predicted against measured for one method and mode, from the model's own counts."""
    counts = {key.rpartition("/")[2]: v for key, v in model.arrays.items() if f"{name}/" in key}
    return _validation(name, counts)


def held_out(name: str, measured: np.ndarray, predicted: np.ndarray) -> Figure:
    """Return predicted against measured for a cross-validation."""
    return _validation(name, count_validation(measured, predicted))


def _validation(name: str, counts: Mapping[str, np.ndarray]) -> Figure:
    return Figure(
        f"validation_{name.replace('/', '_')}",
        "Predicted against measured for experiments held out of training "
        f"({name.replace('/', ', ')}; water withheld). Darker cells hold more experiments.",
        _draw("validation", counts),
        (7.2, 3.6),
    )


def count_validation(measured: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Bin held-out predictions, so that a model can show them without holding any experiment."""
    counts = {}
    for target, truth, guess in zip("PT", measured.T, predicted.T, strict=True):
        edges = np.histogram_bin_edges(truth, _BINS)
        known = np.isfinite(guess)
        inside = np.clip(guess[known], edges[0], edges[-1])
        counts[f"edges_{target}"] = edges
        counts[f"counts_{target}"] = np.histogram2d(truth[known], inside, [edges, edges])[0]
    return counts


def count_quadrilateral(wo: np.ndarray, fs: np.ndarray) -> np.ndarray:
    """Bin the calibration crystals by Wo and Fs."""
    return np.histogram2d(wo, fs, [QUADRILATERAL_EDGES, QUADRILATERAL_EDGES])[0]
