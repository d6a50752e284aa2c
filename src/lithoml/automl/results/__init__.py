"""Answers, scores, words and figures."""

from collections.abc import Callable
from typing import Any


def drawn_by(plot: str, **arguments: Any) -> Callable[[Any], object]:
    """Return the drawing of one of `plots`. Most runs draw nothing, and need no matplotlib."""

    def draw(canvas: Any) -> object:
        from lithoml.automl.results import plots

        return getattr(plots, plot)(canvas, **arguments)

    return draw
