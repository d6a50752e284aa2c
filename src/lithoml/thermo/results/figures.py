"""The figures of a run. Points, boxes and legends are those of `lithoml.report.marks`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.columns import Column
from lithoml.report.figure import Figure
from lithoml.report.marks import Axis, Points, draw_distributions, draw_scatter
from lithoml.thermo.about import COLUMNS
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.depth import Crust
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.saturation import MOST_KBAR, SATURATION
from lithoml.thermo.results import diagrams, narrative
from lithoml.thermo.results.contrasts import clearest_first
from lithoml.thermo.results.findings import DEPTHS, MODE_OF, Findings
from lithoml.thermo.results.validation import validation_figure
from lithoml.thermo.targets import PRESSURE, TEMPERATURE, WATER

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_MOST_SETS = 24
"""Only so many groups or contrasts are drawn side by side."""
_COLUMNS: dict[str, Column] = {column.name: column for column in COLUMNS}
_OPEN = "Open symbols are flagged rows."


def of_estimates(findings: Findings, assemblage: Assemblage) -> list[Figure]:
    """Return the figures of a run, the one that carries its answer first."""
    points = findings.gist
    if not findings.by:  # Single spots are drawn even if out of domain.
        points = findings.points[findings.points["mode"].isin(points["mode"])]
    points = points.assign(source=points["mode"].map({x: _mode_label(x) for x in MODE_OF}))
    points.loc[(points["mode"] == SATURATION) & (points["P_kbar"] >= MOST_KBAR), "source"] = (
        "Inclusions, deeper than this"
    )
    own = points[points["method"] == findings.methods[0]]
    is_grouped = findings.is_grouped or (findings.by and own["name"].nunique() <= _MOST_SETS)
    key = "group" if findings.is_grouped or not is_grouped else "name"
    boxes = [
        _boxes(
            name, own[own["mode"] != SATURATION] if name != "depth" else own, columns, key, findings
        )
        for name, columns in (
            ("depth", DEPTHS),
            ("temperature", TEMPERATURE.columns),
            ("water", WATER.columns),
        )
    ]
    scatters = _pressure_temperature(own, findings)
    figures = [*boxes[0], *scatters] if is_grouped else [*scatters, *boxes[0]]
    if len(findings.methods) > 1:
        figures[:0] = _boxes("methods", points, PRESSURE.columns, "method", findings)
    figures += [*boxes[1], *boxes[2]]
    if findings.contrasts is not None and len(findings.contrasts):
        table = clearest_first(findings.contrasts).head(_MOST_SETS)
        caption = (
            "Differences between the groups' medians, first less second, with 90% intervals. A "
            "filled symbol is resolved: its interval excludes zero."
        )
        size = (7.2, 1.2 + 0.24 * len(table))
        figures.append(Figure("contrasts", caption, partial(_draw_contrasts, table), size))
    figures += diagrams.of_phases(findings, assemblage)
    model = findings.answerer.model
    method = findings.answerer.method
    for mode in findings.modes:
        if mode.name in set(own["mode"]) and not METHODS[method].errors(mode):
            arrays = model.thermobarometer(method, mode).fitted.arrays
            scores = model.card["methods"][f"{method}/{mode.name}"]["scores"]
            figures.append(validation_figure(method, mode, arrays, scores))
    return figures


def _mode_label(mode: str) -> str:
    """Return a mode as a figure names it: "Cpx + melt"."""
    named = {"liquid": "Glass", SATURATION: "Inclusions (a minimum)"}
    return named.get(mode) or " + ".join(mode.title().split("-")).replace("Liquid", "melt")


def _axis(points: pd.DataFrame, columns: list[str]) -> Axis:
    values, *bounds = points[columns].to_numpy().T
    column = _COLUMNS[columns[0]]
    return Axis(column.name, column.label, values, np.array(bounds), column.downward)


def _marks(x: Axis, y: Axis, points: pd.DataFrame, findings: Findings) -> Points:
    """Colour is the group, and shape the mode; or, with no groups, colour is the mode."""
    source = Axis("source", "From", points["source"].to_numpy(object))
    colour = diagrams.group_axis(findings, points.index)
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


def _pressure_temperature(points: pd.DataFrame, findings: Findings) -> list[Figure]:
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
    name: str, points: pd.DataFrame, columns: list[str], key: str, findings: Findings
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
        f"{marks.y.label}. Boxes span the middle half of the estimates, with their median. Bars "
        f"show the {marks.bounds_are} of one estimate. {_OPEN}"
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


def _draw_contrasts(table: pd.DataFrame, canvas: Canvas) -> None:
    from lithoml.report.style import INK, PALETTE, short

    targets = [each for each in (PRESSURE, TEMPERATURE) if table[each.name].notna().any()]
    places = np.arange(len(table))
    row = canvas.subplots(1, len(targets), sharey=True, squeeze=False)[0]
    for axes, target in zip(row, targets, strict=True):
        delta, low, high = table.filter(like=f"delta_{target.name}").to_numpy().T
        fill = np.where(table[target.name] > 1, PALETTE[0], "white")
        axes.hlines(places, low, high, PALETTE[0], lw=1)
        axes.scatter(delta, places, s=22, c=fill, edgecolors=PALETTE[0], zorder=3)
        axes.axvline(0, color=INK, lw=0.8)
        axes.set_xlabel(f"{target.words} difference ({target.unit})")
    labels = [
        f"{short(first, 18)} − {short(second, 18)} ({_mode_label(mode)})"
        for first, second, mode in table[["first", "second", "mode"]].to_numpy()
    ]
    row[0].set_yticks(places, labels, fontsize=8)
    row[0].set_ylim(len(table) - 0.4, -0.6)
