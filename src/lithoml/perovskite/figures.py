"""The figures of a perovskite result: maps and curves of templates, and tau against t."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.io.materials import Sweep
from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT
from lithoml.report.result import Figure

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_MOST_SWEEPS = 6
_LARGEST_TAU = 9
_PROBABILITY = "RdYlBu"


def of_result(table: pd.DataFrame, sweeps: Sequence[Sweep]) -> list[Figure]:
    """Return a figure for each template with one or two variables, and one for all other rows."""
    figures, listed = [], table
    for number, sweep in enumerate(sweeps[:_MOST_SWEEPS], start=1):
        rows, names = table.loc[sweep.rows], list(sweep.variables)
        if len(names) in (1, 2) and len(rows) > 1 and not sweep.variables.duplicated().any():
            draw, size = (_maps, (7.4, 6.0)) if len(names) == 2 else (_curves, (7.2, 3.4))
            caption = (
                f"{sweep.template}. Where charges cannot balance, p_perovskite is 0 and t and tau "
                "have no value; p_network judges the ideal cubic cell regardless. "
                f"The scale of tau ends at {_LARGEST_TAU}."
            )
            figures.append(
                Figure(f"map_{number}", caption, partial(draw, sweep.variables, rows), size)
            )
            listed = listed.drop(sweep.rows)
    if "tau" in listed and listed["tau"].notna().any():
        caption = (
            f"Bartel's tau against Goldschmidt's t. Perovskites tend to lie below tau = {TAU_LIMIT}"
            f", in the shaded range of t. Values of tau over {_LARGEST_TAU} are drawn at the top."
        )
        figures.append(
            Figure("tau_t", caption, partial(_tau_against_t, listed.dropna(subset="tau")))
        )
    if "family" in table and table["family"].count() > 5:
        figures.append(
            Figure("families", "The crystals by family.", partial(_families, table), (6.5, 3.0))
        )
    return figures


def _maps(variables: pd.DataFrame, rows: pd.DataFrame, canvas: Canvas) -> None:
    across, up = variables.columns
    for axes, name in zip(
        canvas.subplots(2, 2).flat, ("p_perovskite", "p_network", "t", "tau"), strict=True
    ):
        grid = variables.assign(value=rows[name]).pivot(index=up, columns=across, values="value")
        axes.set(title=name, xlabel=across, ylabel=up)
        if grid.isna().all(axis=None):
            axes.text(0.5, 0.5, "No value", ha="center", color="#5A6672", transform=axes.transAxes)
            continue
        scale = {"cmap": _PROBABILITY, "vmin": 0, "vmax": 1} if name.startswith("p_") else {}
        values = grid.clip(upper=_LARGEST_TAU).to_numpy()
        canvas.colorbar(axes.pcolormesh(grid.columns, grid.index, values, rasterized=True, **scale))
        limit = TAU_LIMIT if name == "tau" else 0.5
        if name != "t" and min(values.shape) > 1 and np.nanmin(values) < limit < np.nanmax(values):
            axes.contour(
                grid.columns, grid.index, values, [limit], colors="#222222", linewidths=0.8
            )
        some = slice(None, None, 1 + len(rows) // 1200)
        canvas.name_points(
            axes, variables[across][some], variables[up][some], rows["formula"][some]
        )


def _curves(variables: pd.DataFrame, rows: pd.DataFrame, canvas: Canvas) -> None:
    x = variables.iloc[:, 0]
    left, right = canvas.subplots(1, 2)
    for name in ("p_perovskite", "p_network"):
        left.plot(x, rows[name], label=name)
    left.set(xlabel=x.name, ylabel="Probability", ylim=(-0.03, 1.03))
    left.legend()
    right.plot(x, rows["tau"].clip(upper=_LARGEST_TAU))
    right.axhline(TAU_LIMIT, color="#222222", linewidth=0.8, linestyle="--")
    right.set(xlabel=x.name, ylabel="tau")
    canvas.name_points(left, x, rows["p_perovskite"], rows["formula"])


def _tau_against_t(rows: pd.DataFrame, canvas: Canvas) -> None:
    from lithoml.report.style import dots, short

    axes, tau = canvas.subplots(), rows["tau"].clip(upper=_LARGEST_TAU)
    axes.axvspan(*T_RANGE, color="#EEF1F4")
    axes.axhline(TAU_LIMIT, color="#222222", linewidth=0.8, linestyle="--")
    look = dots(len(rows))
    look.update(edgecolors="#222222", linewidths=0.3 * (len(rows) < 1000))
    points = axes.scatter(
        rows["t"], tau, c=rows["p_perovskite"], cmap=_PROBABILITY, vmin=0, vmax=1, **look
    )
    canvas.colorbar(points, label="p_perovskite")
    canvas.name_points(axes, rows["t"], tau, rows["formula"])
    if len(rows) <= 15:
        for formula, place in zip(rows["formula"], zip(rows["t"], tau, strict=True), strict=True):
            axes.annotate(short(formula, 20), place, (5, 3), textcoords="offset points", size=8)
    axes.set(xlabel="t (Goldschmidt)", ylabel="tau (Bartel)")
    axes.margins(0.12)


def _families(table: pd.DataFrame, canvas: Canvas) -> None:
    counts, axes = table["family"].value_counts(ascending=True), canvas.subplots()
    axes.bar_label(axes.barh(counts.index, counts), padding=3)
    axes.set_xlabel("Crystals")
