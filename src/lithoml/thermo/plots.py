"""Drawing the thermobarometry figures."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm

from lithoml.report.style import GREY, MARKERS, PALETTE, Canvas, dots, short
from lithoml.thermo.figures import MOST_GROUPS, QUADRILATERAL_EDGES

_OWN_BARS = 40
_MOST_COLUMNS = 30


def _groups(points: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Split the points by group, unless there are too many groups to tell apart by colour."""
    if points["group"].nunique() > MOST_GROUPS:
        return [("All", points)]
    return list(points.groupby("group", sort=False))


def _scatter(canvas: Canvas, axes: Axes, points: pd.DataFrame, x: str, y: str, title: str) -> None:
    groups = _groups(points)
    marks = [
        axes.scatter(rows[x], rows[y], color=colour, marker=marker, zorder=3, **dots(len(points)))
        for (_, rows), colour, marker in zip(groups, PALETTE, MARKERS, strict=False)
    ]
    canvas.name_points(axes, points[x], points[y], points["name"])
    if len(groups) > 1:
        labels = [short(name, 22) for name, _ in groups]
        legend = canvas.legend(marks, labels, title=short(title, 22), loc="outside right upper")
        for handle in legend.legend_handles:
            handle.set(alpha=1, sizes=[28])  # type: ignore[union-attr]


def _reach(rows: pd.DataFrame, value: str) -> np.ndarray:
    low, high = rows[f"{value[0]}_low"], rows[f"{value[0]}_high"]
    return np.array([rows[value] - low, high - rows[value]])


def _medians(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["P_kbar", "P_low", "P_high", "T_C", "T_low", "T_high"]].median().to_frame().T


def pressure_temperature(
    points: pd.DataFrame, km_per_kbar: float, title: str, canvas: Canvas
) -> None:
    """Draw P against T, with depth on a second axis."""
    axes, few = canvas.subplots(), len(points) <= _OWN_BARS
    style: dict[str, Any] = {"fmt": "o", "capsize": 3, "zorder": 4}
    if few:
        style = {"fmt": "none", "alpha": 0.35}
    for (_, rows), colour in zip(_groups(points), PALETTE, strict=False):
        bars = rows if few else _medians(rows)
        axes.errorbar(
            bars["T_C"],
            bars["P_kbar"],
            yerr=_reach(bars, "P_kbar"),
            xerr=_reach(bars, "T_C"),
            color=colour,
            elinewidth=1.1,
            markeredgecolor="#222222",
            **style,
        )
    _scatter(canvas, axes, points, "T_C", "P_kbar", title)
    axes.set(xlabel="Temperature (°C)", ylabel="Pressure (kbar)", ylim=(axes.get_ylim()[1], -0.1))
    axes.grid()
    there_and_back = partial(np.multiply, km_per_kbar), partial(np.multiply, 1 / km_per_kbar)
    axes.secondary_yaxis("right", there_and_back).set_ylabel("Depth (km)")


def depths(points: pd.DataFrame, km_per_kbar: float, title: str, canvas: Canvas) -> None:
    """Draw the depths of each group side by side: the plumbing system."""
    largest = points["group"].value_counts().index[:_MOST_COLUMNS]
    groups = list(points[points["group"].isin(largest)].groupby("group", sort=False))
    axes, rng = canvas.subplots(), np.random.default_rng(0)
    for place, (_, rows) in enumerate(groups):
        colour = PALETTE[place] if len(groups) <= MOST_GROUPS else PALETTE[0]
        km = rows["P_kbar"].to_numpy() * km_per_kbar
        if len(km) >= 8 and np.ptp(km) > 0:
            violin = axes.violinplot(km[:20_000], [place], widths=0.8, showextrema=False)
            for body in violin["bodies"]:  # type: ignore[attr-defined]
                body.set(facecolor=colour, alpha=0.2)
        across = place + rng.uniform(-0.14, 0.14, len(km))
        axes.scatter(across, km, color=colour, **dots(len(points)))
        canvas.name_points(axes, across, km, rows["name"])
        middle = _medians(rows) * km_per_kbar
        reach = _reach(middle, "P_kbar")
        axes.errorbar(place, middle["P_kbar"], reach, fmt="_", color="#222222", ms=16, capsize=3)
    axes.set_xticks(range(len(groups)), [short(name, 22) for name, _ in groups])
    for label in axes.get_xticklabels() if len(groups) > 5 else ():
        label.set(rotation=40, ha="right", rotation_mode="anchor")
    if points["group"].nunique() > len(groups):
        title = f"{title} (the {len(groups)} largest groups)"
    axes.set(xlabel=short(title, 60), ylabel="Depth (km)", ylim=(axes.get_ylim()[1], -0.3))
    axes.set_xlim(-0.7, len(groups) - 0.3)
    axes.grid(axis="y")


def _ternary(wo: np.ndarray, fs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return fs + wo / 2, wo * np.sqrt(3) / 2


def quadrilateral(points: pd.DataFrame, counts: np.ndarray, title: str, canvas: Canvas) -> None:
    """Draw the analyses over the calibration's range of Wo and Fs."""
    axes = canvas.subplots()
    corners = _ternary(*np.meshgrid(QUADRILATERAL_EDGES, QUADRILATERAL_EDGES, indexing="ij"))
    greys = LinearSegmentedColormap.from_list("greys", ["#EBEEF0", GREY])
    cells = np.ma.masked_equal(counts, 0)
    axes.pcolormesh(*corners, cells, cmap=greys, norm=LogNorm(1, cells.max() + 1), rasterized=True)
    axes.plot(*_ternary(np.array([0, 0, 50, 50, 0]), np.array([0, 100, 50, 0, 0])), "#222222", lw=1)
    for wo in (5, 20, 45):
        x, y = _ternary(np.array([wo, wo]), np.array([0, 100 - wo]))
        axes.plot(x, y, color=GREY, linewidth=0.6)
        axes.text(x[0] - 1.5, y[0], f"Wo {wo}", ha="right", va="center", size=8, color="#5A6672")
    for text, across, up in (("En", 0, -4), ("Fs", 100, -4), ("Di", 22, 45), ("Hd", 78, 45)):
        axes.text(across, up, text, ha="center")
    for text, up in (("pigeonite", 10), ("augite", 28)):
        axes.text(72, up, text, ha="center", style="italic", color="#5A6672", size=8)
    x, y = _ternary(points["Wo"], points["Fs"])
    _scatter(canvas, axes, points.assign(x=x, y=y), "x", "y", title)
    axes.set(aspect="equal", xlim=(-8, 104), ylim=(-6, max(54, y.max() + 2)))
    axes.set_axis_off()


def validation(counts: Mapping[str, np.ndarray], canvas: Canvas) -> None:
    """Draw binned held-out predictions against the measured P and T."""
    blues = LinearSegmentedColormap.from_list("blues", ["#BFDCEE", PALETTE[0], "#04263B"])
    quantities = {"P": "pressure (kbar)", "T": "temperature (°C)"}
    for axes, (target, quantity) in zip(canvas.subplots(1, 2), quantities.items(), strict=True):
        edges, cells = counts[f"edges_{target}"], np.ma.masked_equal(counts[f"counts_{target}"], 0)
        norm = LogNorm(1, cells.max() + 1)
        axes.pcolormesh(edges, edges, cells.T, cmap=blues, norm=norm, rasterized=True)
        axes.plot(edges[[0, -1]], edges[[0, -1]], color="#222222", linewidth=0.8)
        axes.set(xlabel=f"Measured {quantity}", ylabel=f"Predicted {quantity}", aspect="equal")
