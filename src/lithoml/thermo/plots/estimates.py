"""The estimates themselves: pressure against temperature, distributions, and the quadrilateral."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm

from lithoml.report.style import GREY, INK, Canvas, dots, legend_entry, short
from lithoml.thermo.about import COLUMNS
from lithoml.thermo.depth import Crust
from lithoml.thermo.plots.marks import Look, add_depths, box, mode_label, name_places
from lithoml.thermo.results.figures import MOST_STRIPS, QUADRILATERAL_EDGES
from lithoml.thermo.results.summaries import by_mode

_OWN_BARS = 20
_LABELS = {column.name: column.label for column in COLUMNS}
_FAINT = "#5A6672"


def pressure_temperature(
    points: pd.DataFrame, groups: list[str], crust: Crust, title: str, spread: str, canvas: Canvas
) -> None:
    """Draw P against T, with depth on a second axis; bars are intervals, or else the `spread`."""
    look = Look(groups)
    panels = list(by_mode(points)) if look.shape_is_group else [("", points)]
    row = canvas.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (mode, rows) in zip(row, panels, strict=True):
        look.scatter(axes, rows, rows["T_C"], rows["P_kbar"], len(points))
        bars = (
            _spread_bars(axes, rows, look, spread)
            if spread
            else _intervals(axes, rows, look, len(points))
        )
        axes.set(xlabel=_LABELS["T_C"], title=mode_label(mode) if mode else "")
        axes.grid()
    row[0].set(ylabel=_LABELS["P_kbar"], ylim=(row[0].get_ylim()[1], -0.15))
    add_depths(row[-1], crust)
    look.legend(canvas, points, title, bars)


def _spread_bars(axes: Axes, points: pd.DataFrame, look: Look, spread: str) -> Any:
    shown = points.iloc[:: 1 + len(points) // 2000]
    (kbar, celsius), half = shown[["P_kbar", "T_C"]].to_numpy().T, 0.5 if spread == "iqr" else 1
    up, across = (half * shown[f"{target}_{spread}"].to_numpy() for target in "PT")
    style = {"colors": look.colours(shown), "lw": 0.5, "alpha": np.clip(25 / len(shown), 0.06, 0.6)}
    axes.vlines(celsius, kbar - up, kbar + up, **style)
    axes.hlines(kbar, celsius - across, celsius + across, **style)
    return legend_entry("IQR of the votes" if spread == "iqr" else "± 1 SD of the votes", GREY, "+")


def _intervals(axes: Axes, points: pd.DataFrame, look: Look, among: int) -> Any:
    """Draw each point's interval or, among many, that of a central point of the main modes."""
    style: dict[str, Any] = {"colors": look.colours(points), "lw": 0.7, "alpha": 0.45}
    key = legend_entry("90% interval", GREY, "+")
    if among > _OWN_BARS:
        style = {"colors": INK, "lw": 0.7, "zorder": 4}
        main = [rows for _, rows in by_mode(points)][:2]
        points = points.loc[[_most_central(rows) for rows in main if 5 * len(rows) >= len(main[0])]]
        key = legend_entry("90% interval of\na typical point", INK, "+")
    axes.vlines(points["T_C"], points["P_low"], points["P_high"], **style)
    axes.hlines(points["P_kbar"], points["T_low"], points["T_high"], **style)
    return key


def _most_central(points: pd.DataFrame) -> Any:
    rows = points if points["outside"].all() else points[~points["outside"]]
    ranks = rows[["P_kbar", "T_C", "P_high", "T_high"]].rank(pct=True)
    return ((ranks - 0.5) ** 2).sum(axis=1).idxmin()


def strips(
    points: pd.DataFrame, groups: list[str], column: str, crust: Crust, title: str, canvas: Canvas
) -> None:
    """Draw one quantity for each mode and group, side by side."""
    axes, look = canvas.subplots(), Look(groups)
    largest = points.groupby(["mode", "group"]).size().nlargest(MOST_STRIPS).index
    shown = points[pd.MultiIndex.from_frame(points[["mode", "group"]]).isin(largest)]
    inches = (canvas.get_figwidth() - 1.3) / len(largest)
    is_level = len(groups) == 1 or max(map(len, groups)) < 14 * inches
    labels: list[str] = []
    for mode, rows in by_mode(shown):
        start = len(labels)
        for _, members in rows.groupby("order"):
            count = _strip(axes, len(labels), members, column, look, len(shown))
            name = short(members["group"].iloc[0], 20) if len(groups) > 1 else ""
            labels.append(f"{name}\nn = {count}".strip() if is_level else f"{name}, n = {count}")
        if start:
            axes.axvline(start - 0.5, color=INK, lw=0.6)
        is_narrow = (len(labels) - start) * inches < 0.8
        heading = mode_label(mode).replace(" + ", "\n+ " if is_narrow else " + ")
        above: dict[str, Any] = {
            "transform": axes.get_xaxis_transform(),
            "ha": "center",
            "va": "bottom",
        }
        axes.text((start + len(labels) - 1) / 2, 1.01, heading, size=8, **above)
    name_places(axes, labels, is_level)
    cut = f" (the {MOST_STRIPS} largest)" if len(shown) < len(points) else ""
    axes.set(xlim=(-0.55, len(labels) - 0.45), ylabel=_LABELS[column])
    axes.set_xlabel(short(title, 40) + cut if len(groups) > 1 else "")
    axes.grid(axis="y")
    if column == "depth_km":
        axes.set_ylim(axes.get_ylim()[1], -0.5)
        axes.secondary_yaxis("right", (crust.kbar, crust.km)).set_ylabel(_LABELS["P_kbar"])
    key = [legend_entry("typical 90% interval", GREY, "|")]
    if (shown["flags"] != "")[~shown["outside"]].any():
        key.append(legend_entry("flagged", INK, is_open=True))
    if shown["outside"].any():
        key.append(legend_entry("out of domain (+ n)", INK, "x"))
    spacing: dict[str, Any] = {"handletextpad": 0, "columnspacing": 0.5, "fontsize": 7}
    canvas.legend(handles=key, loc="outside upper center", ncols=3, **spacing)


def _strip(axes: Axes, place: int, rows: pd.DataFrame, column: str, look: Look, among: int) -> str:
    """Draw one group; return its numbers inside the domain and outside."""
    inside, outside = rows[~rows["outside"]], rows[rows["outside"]]
    jitter, stem = np.random.default_rng(0).uniform(-1, 1, len(rows)), column.rpartition("_")[0]
    if len(inside):
        across = place + 0.18 * jitter[: len(inside)] * (len(inside) > 1)
        look.scatter(axes, inside, across, inside[column], 3 * among)
    if len(inside) > 1:
        box(axes, place, inside[column], 0.48)
    typical = (inside if len(inside) else outside)[[f"{stem}_low", f"{stem}_high"]].median()
    axes.vlines(place - 0.32, *typical, color=GREY, lw=1.5)
    if len(outside):
        size: dict[str, Any] = dots(among) | {
            "linewidths": 0.6,
            "color": look.colours(outside[:1])[0],
        }
        across = place + 0.36 * bool(len(inside)) + 0.07 * jitter[: len(outside)]
        axes.scatter(across, outside[column], marker="x", **size)
    return f"{len(inside):,}" + (f" + {len(outside):,}" if len(outside) else "")


def _ternary(wo: Any, fs: Any) -> tuple[Any, Any]:
    return fs + wo / 2, wo * np.sqrt(3) / 2


def quadrilateral(
    points: pd.DataFrame, groups: list[str], counts: np.ndarray, title: str, canvas: Canvas
) -> None:
    """Draw the pyroxenes over the calibration's range of Wo and Fs."""
    axes, look = canvas.subplots(), Look(groups)
    corners = _ternary(*np.meshgrid(QUADRILATERAL_EDGES, QUADRILATERAL_EDGES, indexing="ij"))
    greys = LinearSegmentedColormap.from_list("greys", ["#F0F2F4", "#B4BBC1"])
    norm = LogNorm(1, counts.max() + 2)
    axes.pcolormesh(*corners, np.ma.masked_equal(counts, 0), cmap=greys, norm=norm, rasterized=True)
    axes.plot(*_ternary(np.array([0, 0, 50, 50, 0]), np.array([0, 100, 50, 0, 0])), INK, lw=1)
    for wo in (5, 20, 45):
        x, y = _ternary(np.array([wo, wo]), np.array([0, 100 - wo]))
        axes.plot(x, y, color=GREY, linewidth=0.6)
        axes.text(x[0] - 1.5, y[0], f"Wo {wo}", ha="right", va="center", size=8, color=_FAINT)
    for fs in range(20, 100, 20):
        axes.plot([fs, fs], [0, -0.8], color=INK, lw=0.8)
        axes.text(fs, -1.5, f"Fs {fs}", ha="center", va="top", size=8, color=_FAINT)
    for text, across, up in (("En", 0, -4), ("Fs", 100, -4), ("Di", 22, 45), ("Hd", 78, 45)):
        axes.text(across, up, text, ha="center")
    for text, height in (("orthopyroxene", 1.2), ("pigeonite", 10), ("augite", 28)):
        axes.text(74, height, text, ha="center", style="italic", color=_FAINT, size=8)
    x, y = _ternary(points["Wo_pct"], points["Fs_pct"])
    look.scatter(axes, points, x, y, 3 * len(points))
    axes.set(aspect="equal", xlim=(-8, 104), ylim=(-6, max(50, y.max() + 2)))
    axes.set_axis_off()
    look.legend(canvas, points, title)
