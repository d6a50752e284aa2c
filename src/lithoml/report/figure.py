"""A figure of a result. matplotlib is imported only when one is drawn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lithoml.errors import InputError

if TYPE_CHECKING:
    from lithoml.report.style import Canvas, NamedPoint

KINDS = ("svg", "pdf", "png")


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure that is drawn only when asked for.

    Parameters
    ----------
    name : str
        Its file name, without the ending.
    caption : str
        What it shows.
    draw : callable
        Draws it on an empty matplotlib figure.
    size : (float, float)
        Width and height in inches.

    Examples
    --------
    >>> figure = Figure("line", "A line.", lambda canvas: canvas.subplots().plot([1, 2]))
    >>> len(figure.to_matplotlib().axes), figure.render("pdf")[:4]
    (1, b'%PDF')
    """

    name: str
    caption: str
    draw: Callable[[Canvas], object]
    size: tuple[float, float] = (6.5, 4.5)

    def __repr__(self) -> str:
        return f"<Figure {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """`draw` is often a closure, which only cloudpickle can store."""
        import cloudpickle

        return _unpickled, (self.name, self.caption, cloudpickle.dumps(self.draw), self.size)

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()

    @cached_property
    def drawing(self) -> tuple[bytes, list[NamedPoint]]:
        """The figure as SVG, with its named points; drawn once, for all who show it."""
        from lithoml.report.style import render

        return render(self.draw, self.size, "svg")

    def render(self, kind: str = "svg") -> bytes:
        """Return the figure as "svg", "pdf", or "png" at 300 dpi."""
        from lithoml.report.style import render

        if kind not in KINDS:
            raise InputError(f"A figure is drawn as {', '.join(KINDS)}; not {kind!r}.")
        return (self.drawing if kind == "svg" else render(self.draw, self.size, kind))[0]

    def to_matplotlib(self) -> Canvas:
        """Return a new `matplotlib.figure.Figure` of it, to change and save as you like."""
        from lithoml.report.style import drawn

        with drawn(self.draw, self.size) as canvas:
            canvas.draw_without_rendering()  # Ticks are made on demand, in the style of the moment.
            return canvas


def _unpickled(name: str, caption: str, draw: bytes, size: tuple[float, float]) -> Figure:
    import cloudpickle

    return Figure(name, caption, cloudpickle.loads(draw), size)
