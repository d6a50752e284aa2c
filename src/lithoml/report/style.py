"""The look of every figure, and the plots that several tools share."""

import io
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#6A3D9A", "#8C564B", "#222222", "#999933", "#882255", "#44AA99"),
)
"""Colours for categories; the first six are Okabe and Ito's, safe for colour-blind readers."""
MARKERS = "os^Dv<>Phpd*"
GREY = "#9AA3AB"
MAX_NAMED_POINTS = 5000

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#E4E7EA",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "lithoml",
    "text.parse_math": False,  # a $ in a sample's name is a dollar sign
}
_DRAWING = threading.Lock()  # matplotlib's settings are global

NamedPoint = tuple[float, float, str]
"""Across and down as shares of the image, and the name of what is drawn there."""


class Canvas(Figure):
    """A matplotlib figure that also remembers which sample each point stands for."""

    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(figsize=size, layout="constrained")
        self._named: list[tuple[Axes, np.ndarray, list[str]]] = []

    def name_points(self, axes: Axes, x: ArrayLike, y: ArrayLike, names: Iterable[Any]) -> None:
        """Let a reader of the report or the app see a point's name by pointing at it."""
        self._named.append((axes, np.column_stack([x, y]), [str(name) for name in names]))

    def named_points(self) -> list[NamedPoint]:
        """Return where the named points ended up, once the figure has been drawn."""
        points = []
        for axes, positions, names in self._named:
            to_image = axes.transData + self.transFigure.inverted()
            shares = to_image.transform(positions[:MAX_NAMED_POINTS]).round(4).tolist()
            points += [
                (across, round(1 - up, 4), name)
                for (across, up), name in zip(shares, names, strict=False)
                if 0 <= across <= 1 and 0 <= up <= 1
            ]
        return points


def render(
    draw: Callable[[Canvas], object], size: tuple[float, float], kind: str
) -> tuple[bytes, list[NamedPoint]]:
    """Draw a figure in the house style; return it as "svg" or "png", with its named points."""
    with _DRAWING, mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # names come in any script
        canvas, image = Canvas(size), io.BytesIO()
        draw(canvas)
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        canvas.savefig(image, format=kind, dpi=200, metadata=metadata)
        return image.getvalue(), canvas.named_points()


def dots(count: int) -> dict[str, Any]:
    """Return `scatter` options that keep `count` points readable and their file small."""
    return {
        "s": float(np.clip(400 / np.sqrt(max(count, 1)), 4, 36)),
        "alpha": 0.9 if count < 200 else 0.55,
        "linewidths": 0,
        "rasterized": count > 3000,
    }


def short(label: object, length: int = 28) -> str:
    """Cut a user's label to a length that leaves room for the plot."""
    text = " ".join(str(label).split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def predicted_against_measured(
    axes: Axes, measured: np.ndarray, predicted: np.ndarray, quantity: str
) -> None:
    """Plot held-out predictions against the truth, with the 1:1 line."""
    axes.scatter(measured, predicted, **dots(len(measured)))
    ends = np.nanmin([measured, predicted]), np.nanmax([measured, predicted])
    axes.plot(ends, ends, color="#222222", linewidth=0.8)
    axes.set(xlabel=f"Measured {quantity}", ylabel=f"Predicted {quantity}", aspect="equal")
