"""The look of every figure, and the plots that several tools share."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#6A3D9A", "#8C564B", "#E31A5C", "#999933", "#882255", "#44AA99"),
)
"""Colours for categories; the first six are Okabe and Ito's, safe for colour-blind readers."""
MARKERS = "os^Dv<>Phpd*"
GREY, INK = "#9AA3AB", "#222222"
NO_LABEL = "(no label)"
DPI = 300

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
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "lithoml",
    "text.parse_math": False,  # a $ in a sample's name is a dollar sign
}
_METADATA: dict[str, dict[str, None]] = {  # equal runs, equal files
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_LABEL_PLACES = ((1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
_SIDES, _HEIGHTS = {1: "left", 0: "center", -1: "right"}, {1: "bottom", 0: "center", -1: "top"}
_DRAWING = threading.Lock()  # matplotlib's settings are global

NamedPoint = tuple[float, float, str, int]
"""Across and down as shares of the image, the name of what is drawn there, and its row or -1."""


class Canvas(Figure):
    """A matplotlib figure that also remembers which sample each point stands for."""

    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(figsize=size, layout="constrained")
        self._named: list[tuple[Axes, np.ndarray, list[str], list[int]]] = []

    def name_points(
        self,
        axes: Axes,
        x: ArrayLike,
        y: ArrayLike,
        names: Iterable[Any],
        rows: Iterable[int] | None = None,
    ) -> None:
        """Let a reader see a point's name by pointing at it. `rows` are places in the table."""
        texts = [str(name) for name in names]
        places = [-1] * len(texts) if rows is None else list(map(int, rows))
        self._named.append((axes, np.column_stack([x, y]), texts, places))

    def named_points(self) -> list[NamedPoint]:
        """Return where the named points ended up, once the figure has been drawn."""
        points = []
        for axes, positions, names, rows in self._named:
            to_image = axes.transData + self.transFigure.inverted()
            shares = to_image.transform(positions.astype(float)).round(4).tolist()
            points += [
                (across, round(1 - up, 4), name, row)
                for (across, up), name, row in zip(shares, names, rows, strict=False)
                if 0 <= across <= 1 and 0 <= up <= 1
            ]
        return points


@contextmanager
def drawn(draw: Callable[[Canvas], object], size: tuple[float, float]) -> Iterator[Canvas]:
    """Draw a figure, and keep the house style in force while it is used."""
    with _DRAWING, mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # names come in any script
        canvas = Canvas(size)
        draw(canvas)
        yield canvas


def render(
    draw: Callable[[Canvas], object], size: tuple[float, float], kind: str
) -> tuple[bytes, list[NamedPoint]]:
    """Return a figure as "svg", "pdf" or "png", with its named points."""
    image = io.BytesIO()
    with drawn(draw, size) as canvas:
        canvas.savefig(image, format=kind, dpi=DPI, metadata=_METADATA[kind])
        content = image.getvalue()
        # XML cannot hold a control character, even escaped.
        return _CONTROL.sub(b" ", content) if kind == "svg" else content, canvas.named_points()


def category_styles(labels: Iterable[Any]) -> dict[Any, tuple[str, str]]:
    """Give each label a colour and a marker, in order of first appearance; a blank one is grey.

    Numbered groups go by their numbers. Pass the whole column, so that every figure agrees. Beyond
    twelve labels the colours come round again, with other markers.
    """
    distinct = list(dict.fromkeys(labels))
    if all(str(label).isdecimal() for label in distinct if label != ""):
        distinct.sort(key=lambda label: int(label) if label != "" else np.inf)
    named = [label for label in distinct if label not in ("", NO_LABEL)]
    styles = {
        label: (PALETTE[i % len(PALETTE)], MARKERS[i // len(PALETTE) % len(MARKERS)])
        for i, label in enumerate(named)
    }
    return {label: styles.get(label, (GREY, MARKERS[0])) for label in distinct}


def legend_entry(label: str, colour: str, marker: str = "o", is_open: bool = False) -> Line2D:
    """Return a legend's entry for points of this look. An open symbol marks a flagged row."""
    fill, size = "none" if is_open else colour, 9 if marker in "|_+" else 5
    # matplotlib hides a label that starts with an underscore.
    text = f"\u200b{label}" if label.startswith("_") else label
    return Line2D(
        [], [], ls="", label=text, color=colour, marker=marker, ms=size, mfc=fill, mew=0.8
    )


def label_points(axes: Axes, x: ArrayLike, y: ArrayLike, labels: Iterable[str]) -> None:
    """Write labels beside points, the first first; one that has no room anywhere is left out.

    Call it last, when the axes' limits are settled.
    """
    axes.figure.canvas.figure.draw_without_rendering()
    points, inside = np.column_stack([x, y]).astype(float), axes.get_window_extent()
    taken = [Bbox([at - 3, at + 3]) for at in axes.transData.transform(points)]
    for point, label in zip(points, labels, strict=True):
        text = axes.annotate(label, point, (0, 0), textcoords="offset points", fontsize=7.5)
        text.set(in_layout=False, zorder=5, bbox={"fc": "white", "lw": 0, "pad": 0.6, "alpha": 0.7})
        for across, up in _LABEL_PLACES:
            text.set(position=(3 * across, 2.5 * up), ha=_SIDES[across], va=_HEIGHTS[up])
            box = text.get_window_extent()
            fits = inside.contains(box.x0, box.y0) and inside.contains(box.x1, box.y1)
            if fits and not box.count_overlaps(taken):
                taken.append(box.padded(2))
                break
        else:
            text.remove()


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
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def predicted_against_measured(
    axes: Axes, measured: np.ndarray, predicted: np.ndarray, quantity: str
) -> None:
    """Plot held-out predictions against the truth, with the 1:1 line, RMSE, R² and n.

    `quantity` ends in its unit, if it has one: "pressure (kbar)".
    """
    both = np.isfinite(measured) & np.isfinite(predicted)
    measured, predicted = measured[both], predicted[both]
    axes.set(xlabel=f"Measured {quantity}", ylabel=f"Predicted {quantity}")
    if not both.any():
        return
    axes.scatter(measured, predicted, **dots(len(measured)))
    ends = np.min([measured, predicted]), np.max([measured, predicted])
    axes.plot(ends, ends, color=INK, linewidth=0.8)
    square, spread = np.mean((predicted - measured) ** 2), np.var(measured)
    unit = re.search(r"\(([^()]*)\)$", quantity)
    lines = [
        f"RMSE {float(f'{np.sqrt(square):.3g}'):g} {unit[1] if unit else ''}",
        *([f"R² {1 - square / spread:.2f}"] if spread else []),
        f"n = {len(measured):,}",
    ]
    axes.text(0.04, 0.97, "\n".join(lines), transform=axes.transAxes, va="top", fontsize=8.5)


def parity_with_residuals(
    canvas: FigureBase, measured: np.ndarray, predicted: np.ndarray, quantity: str
) -> Axes:
    """Draw `predicted_against_measured` over its residuals; return the upper axes."""
    upper, lower = canvas.subplots(2, sharex=True, height_ratios=(3, 1))
    predicted_against_measured(upper, measured, predicted, quantity)
    lower.scatter(measured, predicted - measured, **dots(len(measured)))
    lower.axhline(0, color=INK, linewidth=0.8)
    unit = re.search(r" \([^()]*\)$", quantity)
    lower.set(xlabel=upper.get_xlabel(), ylabel=f"Residual{unit[0] if unit else ''}")
    upper.set_xlabel("")
    return upper
