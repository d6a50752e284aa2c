"""The plot of any two columns of a stored result, and what stands at a point of any figure."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lithoml.errors import InputError
from lithoml.report.columns import interval_of
from lithoml.report.figure import Figure
from lithoml.report.result import Result
from lithoml.web.rows import Rows, View
from lithoml.web.store import NotFoundError, read_json

_REACH = 12  # pixels
_TOLD_VALUES = 8


@dataclass(frozen=True)
class Points:
    """A figure's named points: (across, down) as shares of the image, and rows, or -1 for none."""

    places: np.ndarray
    names: list[str]
    rows: np.ndarray
    columns: list[int]

    @classmethod
    def of(cls, points: list[Any], columns: list[int], rows: np.ndarray | None = None) -> "Points":
        """Take `Figure.drawing`'s points. Version 0.1 stored them without rows."""
        own = np.array([point[3] if len(point) > 3 else -1 for point in points], dtype=int)
        places = np.array([point[:2] for point in points]).reshape(-1, 2)
        return cls(places, [x[2] for x in points], own if rows is None else rows[own], columns)

    def at(self, table: Rows, across: float, down: float, size: tuple[float, float]) -> Any:
        """Describe the point under the pointer, on an image of this size; None if there is none."""
        away = np.hypot(*((self.places - (across, down)) * size).T)
        if not (away < _REACH).any():
            return None
        row = int(self.rows[nearest := int(away.argmin())])
        return {
            "place": self.places[nearest].tolist(),
            "name": self.names[nearest],
            "row": row if row >= 0 else None,
            "values": table.values_of(row, self.columns) if row >= 0 else [],
        }


@lru_cache(maxsize=8)
def stored_points(folder: Path, number: int) -> Points:
    """Return the points of one of the result's own figures."""
    table = Rows(folder)
    if number not in range(len(figures := table.result["figures"])):
        raise NotFoundError(number)
    points = (figures[number] | read_json(folder / f"{number}.json")).get("points", [])
    bounds = {end for name in table.names for end in interval_of(name, table.names) or ()}
    shown = [at for at in table.result["shown"] if table.names[at] not in bounds]
    return Points.of(points, shown[:_TOLD_VALUES])


def plot_of(folder: Path, view: View) -> tuple[Figure, Points]:
    """Draw the plot that a view asks for, of the rows that it keeps."""
    asked = view.model_dump(include={"search", "filter", "x", "y", "colour"})
    return _plot(folder, View(**asked))


@lru_cache(maxsize=4)
def _plot(folder: Path, view: View) -> tuple[Figure, Points]:
    table = Rows(folder)
    chosen = [table.position(name) for name in (view.x, view.y, *filter(None, [view.colour]))]
    names = [table.names[at] for at in chosen]
    bounds = [end for name in names for end in interval_of(name, table.names) or ()]
    wanted = {*table.names[:3], *names, *bounds, "formula", "mode", "phase", "flags"}
    frame = table.frame(view, [at for at, name in enumerate(table.names) if name in wanted])
    if frame.empty:
        raise InputError("The filters leave no row to plot.")
    rows = frame.index.to_numpy()
    result = Result("", frame.reset_index(drop=True), columns=list(table.declared.values()))
    figure = result.plot(*names)
    return figure, Points.of(figure.drawing[1], list(dict.fromkeys(chosen)), rows)
