"""The plot of any two columns of a stored result, and what stands at a point of any figure."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.report.columns import interval_of
from lithoml.report.figure import Figure
from lithoml.report.plot import plot
from lithoml.report.result import Result
from lithoml.web.rows import StoredRows, View
from lithoml.web.store import NotFoundError, read_json

_REACH = 12  # pixels
_TOLD_VALUES = 8


@dataclass(frozen=True)
class Targets:
    """What can be pointed at on a figure, as `Figure.drawing` lists it, and the columns to tell."""

    points: list[Any]
    columns: list[str]

    @cached_property
    def places(self) -> np.ndarray:
        """Each point's way across and down, as shares of the image."""
        return np.array([point[:2] for point in self.points]).reshape(-1, 2)

    def at(self, table: StoredRows, across: float, down: float, size: tuple[float, float]) -> Any:
        """Describe the point under the pointer, on an image of this size; None if there is none."""
        away = np.hypot(*((self.places - (across, down)) * size).T)
        if not (away < _REACH).any():
            return None
        *place, name, row = [*self.points[away.argmin()], -1][:4]  # Version 0.1 stored no rows.
        if row < 0:
            return {"place": place, "name": name, "row": None, "values": []}
        told = {"number": int(table.numbers()[row]), "values": table.values_of(row, self.columns)}
        return {"place": place, "name": name, "row": row} | told


@lru_cache(maxsize=8)
def stored_points(folder: Path, number: int) -> Targets:
    """Return the points of one of the result's own figures."""
    table = StoredRows(folder)
    if number not in range(len(figures := table.result["figures"])):
        raise NotFoundError(number)
    points = (figures[number] | read_json(folder / f"{number}.json")).get("points", [])
    return Targets(points, table.shown[:_TOLD_VALUES])


def plot_of(folder: Path, view: View) -> tuple[Figure, Targets]:
    """Draw the plot that a view asks for, of the rows that it keeps."""
    asked = view.model_dump(include={"search", "filter", "x", "y", "colour"})
    return _plot(folder, View(**asked))


@lru_cache(maxsize=4)
def _plot(folder: Path, view: View) -> tuple[Figure, Targets]:
    table = StoredRows(folder)
    names = [table.named(name) for name in (view.x, view.y, *filter(None, [view.colour]))]
    bounds = [end for name in names for end in interval_of(name, table.names) or ()]
    wanted = {table.shown[0], *names, *bounds, "mode", "phase", "flags"}
    kept = table.kept(view)
    if not kept.any():
        raise InputError("The filters leave no row to plot.")
    result = Result(
        "",
        pd.DataFrame({name: table.column(name) for name in table.names if name in wanted}),
        shown=table.shown[:1],
        named=table.result["named"],
        flags=table.meanings,
        columns=list(table.declared.values()),
        row_numbers=table.numbers().tolist(),
    )
    figure = plot(result, names[0], names[1], names[2] if view.colour else None, kept)
    return figure, Targets(figure.drawing[1], names)
