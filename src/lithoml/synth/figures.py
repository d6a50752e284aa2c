"""The figure of training and validation: the scores of held-out rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from lithoml.report.result import Figure

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_BINS = np.linspace(0, 1, 26).tolist()


def histograms(scores: Mapping[str, np.ndarray]) -> Figure:
    """How the scores of each named set of compounds are spread."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for label, values in scores.items():
            shares = np.ones(len(values)) / max(len(values), 1)
            words = f"{label} (n = {len(values):,})"
            axes.hist(values, _BINS, weights=shares, histtype="step", lw=1.5, label=words)
        axes.set(xlabel="Synthesis score", ylabel="Share of compositions", xlim=(0, 1))
        axes.legend(loc="upper center")

    return Figure("held_out", "Scores in chemical systems held out of training.", draw, (4.8, 3.6))
