"""Groups against each other, and methods against each other."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from lithoml.report.style import GREY, INK, PALETTE, Canvas, legend_entry, short
from lithoml.thermo.depth import Crust
from lithoml.thermo.plots.marks import add_depths, box, mode_label, name_places
from lithoml.thermo.results.figures import MOST_CONTRASTS

_METHOD_COLOURS = ("#9970AB", "#A6761D", "#8DA0CB", "#A6B840")  # unlike those of the groups
_MOST_SETS = 12
_DIFFERENCES = {"P": "Pressure difference (kbar)", "T": "Temperature difference (°C)"}


def methods(stacked: pd.DataFrame, crust: Crust, title: str, canvas: Canvas) -> None:
    """Draw each method's pressures and temperatures for each group."""
    names = list(stacked["method"].unique())
    is_only_kind = stacked.groupby(["mode", "group"])["outside"].transform("all")
    sets = [
        rows for _, rows in stacked[stacked["outside"] == is_only_kind].groupby(["mode", "order"])
    ]
    smallest = sorted(map(len, sets))[-_MOST_SETS:][0]
    sets = [rows for rows in sets if len(rows) >= smallest][:_MOST_SETS]
    upper, lower = canvas.subplots(2, sharex=True)
    width, labels = 0.8 / len(names), []
    for place, rows in enumerate(sets):
        for method, theirs in rows.groupby("method"):
            number = names.index(str(method))
            at, colour = place + width * (number - (len(names) - 1) / 2), _METHOD_COLOURS[number]
            for axes, column in ((upper, "P_kbar"), (lower, "T_C")):
                axes.vlines(at, *theirs[column].quantile([0.05, 0.95]), color=colour, lw=0.9)
                box(axes, at, theirs[column], 0.85 * width, facecolor=colour, edgecolor="none")
                if len(theirs) < 5:
                    axes.scatter(np.full(len(theirs), at), theirs[column], s=16, color=colour)
        first = rows.iloc[0]
        words = [short(first["group"], 20)] * (stacked["group"].nunique() > 1)
        words += [mode_label(first["mode"])] * (stacked["mode"].nunique() > 1 or not words)
        count = f"n = {rows['method'].value_counts().max():,}" + ", out of domain" * bool(
            first["outside"]
        )
        labels.append(
            f"{', '.join(words)}\n{count}" if len(sets) <= 5 else f"{', '.join(words)}, {count}"
        )
    name_places(lower, labels, len(sets) <= 5)
    upper.set(ylabel="Pressure (kbar)", ylim=(upper.get_ylim()[1], -0.2))
    lower.set(ylabel="Temperature (°C)", xlabel=short(title, 40), xlim=(-0.6, len(sets) - 0.4))
    add_depths(upper, crust)
    for axes in (upper, lower):
        axes.grid(axis="y")
    key = [
        Patch(color=colour, label=name)
        for name, colour in zip(names, _METHOD_COLOURS, strict=False)
    ]
    whisker = legend_entry("5th to 95th percentile", GREY, "|")
    canvas.legend(
        handles=[*key, whisker],
        loc="outside upper center",
        ncols=5 if len(sets) > 4 else 3,
        fontsize=7.5,
        columnspacing=0.8,
        handlelength=1,
    )


def contrasts(table: pd.DataFrame, canvas: Canvas) -> None:
    """Draw the difference of each pair, mode by mode."""
    targets = [t for t in _DIFFERENCES if table[f"delta_{t}"].notna().any()]
    clearness = pd.DataFrame(
        {
            t: table[f"delta_{t}"].abs() / (table[f"delta_{t}_high"] - table[f"delta_{t}"])
            for t in targets
        }
    )
    shown = table.loc[sorted(clearness.max(axis=1).nlargest(MOST_CONTRASTS).index)]
    heading = shown["mode"] != shown["mode"].shift()
    place = np.arange(len(shown)) + heading.cumsum()
    row = canvas.subplots(1, len(targets), sharey=True, squeeze=False)[0]
    for axes, target in zip(row, targets, strict=True):
        delta, is_resolved = shown[f"delta_{target}"], clearness[target][shown.index] > 1
        axes.hlines(
            place, shown[f"delta_{target}_low"], shown[f"delta_{target}_high"], PALETTE[0], lw=1
        )
        fill = np.where(is_resolved, PALETTE[0], "white")
        axes.scatter(delta, place, s=22, c=fill, edgecolors=PALETTE[0], zorder=3)
        axes.axvline(0, color=INK, lw=0.8)
        axes.set_xlabel(_DIFFERENCES[target])
        axes.grid(axis="x")
        axes.tick_params(axis="y", left=False)
    pairs = shown[["first", "second", "n_first", "n_second"]].to_numpy()
    labels = [f"{short(a, 18)} ({n:,}) − {short(b, 18)} ({m:,})" for a, b, n, m in pairs]
    headings = [mode_label(mode) for mode in shown["mode"][heading]]
    row[0].set_yticks([*place, *(place[heading] - 1)], labels + headings, fontsize=8)
    for label in row[0].get_yticklabels()[len(labels) :]:
        label.set_fontweight("bold")
    row[0].set_ylim(place.max() + 0.6, -0.6)
    key = [
        legend_entry(n, PALETTE[0], is_open=n != "resolved") for n in ("resolved", "not resolved")
    ]
    canvas.legend(handles=key, loc="outside upper right", ncols=2, handletextpad=0)
