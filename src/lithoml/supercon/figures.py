"""The figures: a doping curve or map, ranked candidates, and predicted against measured Tc."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.report.result import Figure

if TYPE_CHECKING:
    from lithoml.io.materials import Sweep
    from lithoml.report.style import Canvas

MOST_CURVES, MOST_SWEEPS = 6, 8
_TC, _P = "Tc (K)", "p(superconductor)"


def result_figures(
    sweeps: Sequence[Sweep], table: pd.DataFrame, best: pd.DataFrame, labels: Sequence[str]
) -> list[Figure]:
    """The figures that suit a table of predictions, whose `best` rows go by `labels`."""
    drawn = []
    for number, sweep in enumerate(sweeps[:MOST_SWEEPS], 1):
        grid, rows = sweep.variables, table.loc[sweep.rows]
        suffix = f"_{number}" if len(sweeps) > 1 else ""
        if grid.shape[1] == 1:
            name = f"doping_curve{suffix}"
            drawn.append(doping_curve(name, sweep.template, grid.iloc[:, 0], rows))
        elif grid.shape[1] == 2 and not grid.duplicated().any():
            drawn.append(doping_map(f"doping_map{suffix}", sweep.template, grid, rows))
    if len(best):
        drawn.append(candidates_figure(best, labels))
    seen = table.dropna(subset="Tc_known_K")
    if len(seen) > 1:
        caption = "Inputs that are in SuperCon. The shipped model trained on them: this is recall."
        measured, predicted = seen["Tc_known_K"].to_numpy(), seen["Tc_K"].to_numpy()
        name = "predicted_against_measured"
        drawn.append(parity_figure(name, caption, measured, predicted, list(seen["formula"])))
    return drawn


def parity_figure(
    name: str, caption: str, measured: np.ndarray, predicted: np.ndarray, names: Sequence[str] = ()
) -> Figure:
    """Predicted against measured Tc."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import predicted_against_measured

        axes = canvas.subplots()
        predicted_against_measured(axes, measured, predicted, _TC)
        canvas.name_points(axes, measured, predicted, names)

    return Figure(name, caption, draw, (4.8, 4.8))


def candidates_figure(best: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """The Tc intervals and probabilities of some result rows, the first on top."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import GREY, PALETTE, short

        tc, p = canvas.subplots(1, 2, sharey=True, width_ratios=(3, 1))
        places = np.arange(len(best))
        tc.hlines(places, best["Tc_low"], best["Tc_high"], color=PALETTE[0], alpha=0.5, linewidth=3)
        tc.plot(best["Tc_K"], places, "o", color=PALETTE[0], label="predicted")
        if best["Tc_known_K"].notna().any():
            tc.plot(best["Tc_known_K"], places, "x", color=PALETTE[1], label="in SuperCon")
            canvas.legend(loc="outside upper center", ncols=2)
        tc.set_yticks(places, [short(label, 36) for label in labels])
        tc.set(xlabel=f"{_TC}, if it superconducts", xlim=(0, None), ylim=(len(best) - 0.4, -0.6))
        p.barh(places, best["p_superconductor"], height=0.6, color=GREY)
        p.set(xlabel=_P, xlim=(0, 1))

    caption = "The likeliest superconductors, with 90% intervals."
    return Figure("candidates", caption, draw, (7, 1.3 + 0.24 * len(best)))


def doping_curve(name: str, template: str, x: pd.Series, results: pd.DataFrame) -> Figure:
    """Tc and probability along one variable, with a curve for each of the template's choices."""
    curve_of_row = (x.diff() <= 0).cumsum()

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import short

        tc, p = canvas.subplots(2, sharex=True, height_ratios=(5, 2))
        for _, curve in results[curve_of_row < MOST_CURVES].groupby(curve_of_row):
            along = x[curve.index]
            label = short(curve["formula"].iloc[len(curve) // 2])
            colour = tc.plot(along, curve["Tc_K"], label=label)[0].get_color()
            tc.fill_between(
                along, curve["Tc_low"], curve["Tc_high"], color=colour, alpha=0.15, lw=0
            )
            tc.plot(along, curve["Tc_known_K"], "x", color=colour, markersize=4)
            p.plot(along, curve["p_superconductor"], color=colour)
        if curve_of_row.any():
            tc.legend(title="Curve through")
        tc.set(title=short(template, 70), ylabel=f"{_TC}, if it superconducts", ylim=(0, None))
        p.set(xlabel=x.name, ylabel=_P, ylim=(-0.03, 1.03))

    caption = "Tc with its 90% interval along the series. Crosses are values in SuperCon."
    if curve_of_row.max() >= MOST_CURVES:
        caption += f" The first {MOST_CURVES} choices are drawn."
    return Figure(name, caption, draw, (6.5, 5))


def doping_map(name: str, template: str, grid: pd.DataFrame, results: pd.DataFrame) -> Figure:
    """Tc and probability over the two variables that are the columns of `grid`."""
    x, y = grid.columns

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import short

        panels = {"Tc_K": (_TC, None), "p_superconductor": (_P, 1)}
        for axes, (column, (label, top)) in zip(canvas.subplots(1, 2), panels.items(), strict=True):
            cells = grid.assign(value=results[column]).pivot(index=y, columns=x, values="value")
            mesh = axes.pcolormesh(
                cells.columns, cells.index, cells, vmin=0, vmax=top, rasterized=True
            )
            canvas.colorbar(mesh, label=label)
            axes.set(xlabel=x, ylabel=y)
        canvas.suptitle(short(template, 70))

    return Figure(name, "Tc if it superconducts, and the probability that it does.", draw, (8, 3.6))
