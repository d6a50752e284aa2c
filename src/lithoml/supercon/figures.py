"""The figure of predicted against measured Tc."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lithoml.report.result import Figure

if TYPE_CHECKING:
    from lithoml.report.style import Canvas


def parity_figure(
    name: str, caption: str, measured: np.ndarray, predicted: np.ndarray, names: Sequence[str] = ()
) -> Figure:
    """Predicted against measured Tc, with the residuals."""

    def draw(canvas: Canvas) -> None:
        from lithoml.report.style import parity_with_residuals

        axes = parity_with_residuals(canvas, measured, predicted, "Tc (K)")
        canvas.name_points(axes, measured, predicted, names)

    return Figure(name, caption, draw, (3.6, 4.4))
