"""The look of a point, which is the same in every figure of a run."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from lithoml.report.style import (
    INK,
    NO_LABEL,
    PALETTE,
    Canvas,
    category_styles,
    dots,
    legend_entry,
    short,
)
from lithoml.thermo.assemblage import MODES
from lithoml.thermo.depth import Crust

_MODE_MARKERS = dict(zip(MODES, "s>Dpo^vh<*", strict=True))
_MODE_COLOURS = dict(zip(MODES, (PALETTE[i] for i in (2, 4, 3, 6, 0, 1, 5, 9, 7, 10)), strict=True))
_RARE = 900
"""A set of a few points is never drawn smaller than among so many."""
_MOST_TOLD_APART = 3 * len(PALETTE)


def mode_label(mode: str) -> str:
    """Return a mode as a figure names it: "Cpx + melt"."""
    if mode == "liquid":
        return "Glass"
    return " + ".join(each.capitalize() for each in mode.split("-")).replace("Liquid", "melt")


class Look:
    """Colour stands for the group, or for the mode if there is one group. Shape is the mode's.

    Past twelve groups the colours come round again, so shape then helps to tell groups apart.
    """

    def __init__(self, groups: list[str]) -> None:
        self.styles = category_styles(groups) if 1 < len(groups) <= _MOST_TOLD_APART else {}
        self.shape_is_group = len(self.styles.keys() - {NO_LABEL}) > len(PALETTE)

    def of(self, group: str, mode: str) -> tuple[str, str]:
        """Return a colour and a marker."""
        colour, marker = self.styles.get(group, (_MODE_COLOURS[mode], ""))
        return colour, marker if self.shape_is_group else _MODE_MARKERS[mode]

    def colours(self, points: pd.DataFrame) -> np.ndarray:
        """Return each point's colour."""
        return to_rgba_array([self.of(*key)[0] for key in points[["group", "mode"]].to_numpy()])

    def scatter(self, axes: Axes, points: pd.DataFrame, x: Any, y: Any, among: int) -> None:
        """Draw points, the smallest sets on top. A flagged one is open."""
        placed = points.assign(x=x, y=y, is_open=points["flags"] != "")
        keys = ["group"] * bool(self.styles) + ["mode", "is_open"]
        sets = sorted((rows for _, rows in placed.groupby(keys)), key=len, reverse=True)
        for rows in sets:
            colour, marker = self.of(rows["group"].iloc[0], rows["mode"].iloc[0])
            size = dots(min(among, _RARE) if len(rows) < 20 else among)
            fill: dict[str, Any] = {"color": colour}
            if rows["is_open"].iloc[0]:
                fill = {"facecolors": "none", "edgecolors": colour, "linewidths": 0.6}
            axes.scatter(rows["x"], rows["y"], marker=marker, zorder=3, **size | fill)
        canvas = axes.get_figure(root=True)
        assert isinstance(canvas, Canvas)
        canvas.name_points(axes, placed["x"], placed["y"], points["name"], points.index)

    def legend(self, canvas: Canvas, points: pd.DataFrame, title: str, *more: Any) -> None:
        """Explain the colours, the shapes and the open symbols, each with its number of points."""
        counts, modes = points["group"].value_counts(), points["mode"].value_counts()
        key = [
            legend_entry(f"{short(group, 22)} ({counts[group]:,})", *self.of(group, modes.index[0]))
            for group in self.styles
            if group in counts
        ]
        if not self.shape_is_group and (len(modes) > 1 or not key):
            for mode, count in modes.items():
                colour, marker = self.of("", str(mode))
                label = f"{mode_label(str(mode))} ({count:,})"
                key.append(legend_entry(label, INK if self.styles else colour, marker))
        if flagged := int((points["flags"] != "").sum()):
            marker = _MODE_MARKERS[modes.index[0]]
            key.append(legend_entry(f"flagged ({flagged:,})", INK, marker, is_open=True))
        rows = int(canvas.get_figheight() * 5.5)
        canvas.legend(
            handles=[*key, *more],
            title=short(title, 22) if self.styles else None,
            loc="outside right upper",
            alignment="left",
            ncols=1 + len(key) // rows,
            fontsize=8.5 if len(key) < 14 else 7,
            labelspacing=0.35 if len(key) < 14 else 0.15,
            handletextpad=0.2,
            columnspacing=0.6,
        )


def box(axes: Axes, at: float, values: pd.Series, width: float, **style: Any) -> None:
    """Draw the median of some values and, if there are enough, their middle half."""
    low, middle, high = values.quantile([0.25, 0.5, 0.75])
    sides = at + width / 2 * np.array([-1, 1, 1, -1, -1])
    if len(values) >= 5:
        outline: dict[str, Any] = {
            "facecolor": "none",
            "edgecolor": INK,
            "linewidth": 0.7,
            "zorder": 4,
        }
        axes.fill(sides, [low, low, high, high, low], **outline | style)
    axes.plot(sides[:2], [middle, middle], color=INK, lw=1.6, zorder=5, solid_capstyle="butt")


def name_places(axes: Axes, labels: list[str], is_level: bool) -> None:
    """Name the places 0, 1, 2 and so on, at a slant if there is no room to write them level."""
    axes.set_xticks(range(len(labels)), labels, fontsize=8 if len(labels) < 20 else 7)
    for label in () if is_level else axes.get_xticklabels():
        label.set(rotation=45, ha="right", rotation_mode="anchor")


def add_depths(axes: Axes, crust: Crust) -> None:
    """Give an axis of pressure its depths."""
    axes.secondary_yaxis("right", (crust.km, crust.kbar)).set_ylabel("Depth (km)")
