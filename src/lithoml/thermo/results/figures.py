"""The figures of a run. Points, boxes and legends are those of `lithoml.report.marks`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.columns import Column
from lithoml.report.figure import Figure
from lithoml.report.marks import Axis, Points, draw_distributions, draw_scatter
from lithoml.thermo.about import COLUMNS
from lithoml.thermo.depth import Crust
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.saturation import MOST_KBAR, SATURATION
from lithoml.thermo.results import narrative
from lithoml.thermo.results.contrasts import clearest_first
from lithoml.thermo.results.findings import DEPTHS, MODE_OF, ThermoFindings
from lithoml.thermo.results.validation import validation_figure
from lithoml.thermo.targets import PRESSURE, TEMPERATURE, WATER

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_MOST_SETS = 24
"""Only so many groups or contrasts are drawn side by side."""
_COLUMNS: dict[str, Column] = {column.name: column for column in COLUMNS}
_OPEN = "Open symbols are flagged rows."


def of_estimates(findings: ThermoFindings) -> list[Figure]:
    """Return the figures of the estimates, the one that carries the answer first."""
    points = findings.gist
    if not findings.by:  # Single spots are drawn even if out of domain.
        points = findings.points[findings.points["mode"].isin(points["mode"].unique())]
    is_bound = (points["mode"] == SATURATION) & (points["P_kbar"] >= MOST_KBAR)
    source = points["mode"].map({mode: _mode_label(mode) for mode in MODE_OF})
    points = points.assign(source=source.mask(is_bound, "Inclusions, deeper than this"))
    own = points[points["method"] == findings.methods[0]]
    key = "name" if findings.key == "name" and own["name"].nunique() <= _MOST_SETS else "group"
    figures = [*_pressure_temperature(own, findings), *_boxes("depth", own, DEPTHS, key, findings)]
    if findings.key == "method":
        figures[:0] = _boxes("methods", points, PRESSURE.columns, "method", findings)
    elif findings.key == key:
        figures.reverse()
    for name, target in (("temperature", TEMPERATURE), ("water", WATER)):
        figures += _boxes(name, own[own["mode"] != SATURATION], target.columns, key, findings)
    if findings.contrasts is not None and len(findings.contrasts):
        figures += _contrasts(clearest_first(findings.contrasts))
    return figures


def of_validation(findings: ThermoFindings) -> Iterator[Figure]:
    """Yield how each mode that was used fares on held-out experiments."""
    answerer = findings.answerer
    for mode in findings.modes:
        entry = answerer.model.card["methods"].get(f"{answerer.method}/{mode.name}")
        if entry and mode.name in findings.gist["mode"].unique():
            yield validation_figure(answerer.method, mode, answerer.arrays(mode), entry["scores"])


def _mode_label(mode: str) -> str:
    """Return a mode as a figure names it: "Cpx + melt"."""
    named = {"liquid": "Glass", SATURATION: "Inclusions (a minimum)"}
    return named.get(mode) or " + ".join(mode.title().split("-")).replace("Liquid", "melt")


def _axis(points: pd.DataFrame, columns: list[str]) -> Axis:
    values, *bounds = points[columns].to_numpy().T
    column = _COLUMNS[columns[0]]
    return Axis(column.name, column.label, values, np.array(bounds), column.downward)


def _marks(x: Axis, y: Axis, points: pd.DataFrame, findings: ThermoFindings) -> Points:
    """Colour is the group, and shape the mode; or, with no groups, colour is the mode."""
    source = Axis("source", "From", points["source"].to_numpy(object))
    colour = findings.rows.colours(points.index.to_numpy())
    return Points(
        x,
        y,
        colour or source,
        source if colour and len(set(source.values)) > 1 else None,
        points["flagged"].to_numpy(),
        points["name"].to_numpy(),
        np.flatnonzero(x.present & y.present),
        "published error" if "not 90%" in narrative.ranges(findings) else "90% interval",
        points.index.to_numpy(),
    )


def _pressure_temperature(points: pd.DataFrame, findings: ThermoFindings) -> list[Figure]:
    marks = _marks(
        _axis(points, TEMPERATURE.columns), _axis(points, PRESSURE.columns), points, findings
    )
    if not len(marks.rows):
        return []
    versions = {"pressure_temperature": marks}
    if spread := METHODS[findings.methods[0]].spread:  # as the method's paper draws it
        reach = np.array([[-1], [1]]) * (0.5 if spread == "iqr" else 1)
        votes = findings.columns.iloc[points.index]
        x, y = (
            replace(axis, bounds=axis.values + reach * votes[f"{axis.name[0]}_{spread}"].to_numpy())
            for axis in (marks.x, marks.y)
        )
        words = f"{spread.upper()} of the votes"
        versions[f"pressure_temperature_{spread}"] = replace(marks, x=x, y=y, bounds_are=words)
    return [
        Figure(
            name,
            f"Pressure against temperature. Bars show the {each.bounds_are}. {_OPEN}",
            partial(_draw, each, findings.crust),
            (each.size[0] + 0.9, 3.9),
        )
        for name, each in versions.items()
    ]


def _boxes(
    name: str, points: pd.DataFrame, columns: list[str], key: str, findings: ThermoFindings
) -> list[Figure]:
    """Draw one quantity for each mode and each value of a `key`, side by side."""
    points = points.dropna(subset=columns[0])
    if points.empty:
        return []
    parts = [points[key].replace("", "(no label)")] if points[key].nunique() > 1 else []
    if points["source"].nunique() > 1 or not parts:
        parts.append(points["source"])
    sets = parts[0] if len(parts) == 1 else parts[0] + "\n" + parts[1].to_numpy()
    largest = sets.value_counts().head(_MOST_SETS).index
    across = Axis(
        "group" if key != "method" else key, "", sets.where(sets.isin(largest), "").to_numpy(object)
    )
    marks = _marks(across, _axis(points, columns), points, findings)
    caption = (
        f"{marks.y.label}. Bars show the {marks.bounds_are} of one estimate. Any box spans the "
        f"middle half of a group, with its median. {_OPEN}"
    )
    size = (min(3.6 + 0.45 * len(largest), 8), 4.2)
    return [Figure(name, caption, partial(_draw, marks, findings.crust), size)]


def _draw(marks: Points, crust: Crust, canvas: Canvas) -> None:
    """Draw the points, and give pressure its depths or depth its pressures."""
    axes = (draw_distributions if marks.x.is_text else draw_scatter)(marks, canvas)
    scales = {
        "P_kbar": ("depth_km", (crust.km, crust.kbar)),
        "depth_km": ("P_kbar", (crust.kbar, crust.km)),
    }
    if marks.y.name in scales:
        other, functions = scales[marks.y.name]
        deepest = axes.get_ylim()[0]
        axes.set_ylim(deepest, -0.02 * deepest)
        axes.secondary_yaxis("right", functions).set_ylabel(_COLUMNS[other].label)
    axes.grid(axis="y")


def _contrasts(table: pd.DataFrame) -> Iterator[Figure]:
    """Draw the contrasts of the leading mode."""
    table = table[table["mode"] == table["mode"].iloc[0]].head(_MOST_SETS)
    pairs = table["first"] + "\n− " + table["second"]
    for name, target in (("contrasts", PRESSURE), ("contrasts_temperature", TEMPERATURE)):
        delta, *bounds = table.filter(like=f"delta_{target.name}").to_numpy(float).T
        x = Axis("", f"{target.words}, first less second ({target.unit})", delta, np.array(bounds))
        y = Axis("", "", pairs.to_numpy(object))
        rows = np.flatnonzero(x.present)
        flagged = np.zeros(len(table), dtype=bool)
        marks = Points(
            x, y, None, None, flagged, y.values, rows, table_rows=np.full(len(table), -1)
        )
        words = MODE_OF[table["mode"].iloc[0]].words
        caption = f"Differences of medians, from {words}. A bar that excludes zero is resolved."
        if len(rows):
            yield Figure(
                name, caption, partial(_draw_contrasts, marks), (6.5, 1.3 + 0.4 * len(rows))
            )


def _draw_contrasts(marks: Points, canvas: Canvas) -> None:
    draw_distributions(marks, canvas).axvline(0, color="black", linewidth=0.8)
