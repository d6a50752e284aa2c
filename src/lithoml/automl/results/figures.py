"""Figures of answers against the truth, for held-out rows and for a new table alike."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from lithoml.report.figure import Figure


def drawn_by(plot: str, **arguments: Any) -> Callable[[Any], object]:
    """Return the drawing of one of `plots`. Most runs draw nothing, and need no matplotlib."""

    def draw(canvas: Any) -> object:
        from lithoml.automl.results import plots

        return getattr(plots, plot)(canvas, **arguments)

    return draw


def confusion_figure(counts: pd.DataFrame, rows: str) -> Figure:
    """Return the confusion matrix of some `rows`, such as "Held-out rows"."""
    return Figure(
        "confusion",
        f"{rows} (n = {counts.to_numpy().sum():,}) by true and predicted class. Shades give the "
        "share of each true class.",
        drawn_by("confusion", counts=counts),
        (min(3.2 + 0.2 * len(counts), 7.5), min(2.8 + 0.2 * len(counts), 6.8)),
    )


def agreement_figure(predictions: str, flags: pd.Series, **arguments: Any) -> Figure:
    """Return some `predictions` against the truth. The arguments are those of `plots.agreement`."""
    flagged = flags.str.contains("out_of_domain").to_numpy(bool)
    return Figure(
        "predicted",
        f"{predictions} against the measured values, and their residuals.",
        drawn_by("agreement", flagged=flagged, **arguments),
        (3.6, 4.6),
    )
