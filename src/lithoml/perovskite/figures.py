"""The figures of perovskites: tau against t, and how often a probability comes true."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT
from lithoml.report.columns import Column, formula_text
from lithoml.report.flags import doubted
from lithoml.report.marks import Points, draw_scatter
from lithoml.report.result import Figure
from lithoml.tool.figures import numbers

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_LARGEST_TAU = 9
_MOST_LABELS = 25


def tolerance_figures(
    table: pd.DataFrame, columns: Sequence[Column], meanings: Mapping[str, str]
) -> list[Figure]:
    """Return tau against t, if any row has them. `columns` are the probability, t and tau."""
    rows = np.flatnonzero(table["tau"].notna())

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import INK, label_points, short

        p, t, tau = (
            numbers(table.assign(tau=table["tau"].clip(0, _LARGEST_TAU)), x) for x in columns
        )
        names = table["formula"].to_numpy()
        axes = draw_scatter(
            Points(t, tau, p, None, doubted(table["flags"], meanings), names, rows), canvas
        )
        axes.axvspan(*T_RANGE, color="#EEF1F4")
        axes.axhline(TAU_LIMIT, color=INK, linewidth=0.8, linestyle="--")
        if len(rows) <= _MOST_LABELS:
            axes.margins(0.14)
            labels = (short(formula_text(name), 20) for name in names[rows])
            label_points(axes, t.values[rows], tau.values[rows], labels)

    caption = (
        f"Bartel's τ against Goldschmidt's t. Most perovskites lie below τ = {TAU_LIMIT}, in "
        f"the shaded range of t. Values of τ over {_LARGEST_TAU} are drawn at the top."
    )
    return [Figure("tau_t", caption, draw, (5.2, 4))] if len(rows) else []


def reliability_figure(families: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """For each family's probabilities and labels, how often a probability comes true."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import INK

        axes = canvas.subplots()
        axes.plot((0, 1), (0, 1), color=INK, linewidth=0.8)
        for name, (p, label) in families.items():
            fifths = pd.DataFrame({"p": p, "found": label}).groupby(np.minimum(p // 0.2, 4)).mean()
            axes.plot(
                fifths["p"], fifths["found"], "o-", ms=4, lw=1, label=f"{name} (n = {len(p):,})"
            )
        axes.set(xlabel="Held-out probability of a perovskite", ylabel="Share that are perovskites")
        axes.legend(fontsize=7.5)

    return Figure("calibration", "Probabilities against the shares found.", draw, (3.8, 3.6))
