"""The top of the decision tree, drawn with thresholds in the units of the table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from lithoml.automl.data.features import ANALYTE
from lithoml.automl.data.samples import Samples
from lithoml.automl.models.validation import Fitted
from lithoml.automl.settings import SearchSettings
from lithoml.io.tables import counted
from lithoml.learning.model.trees import LEAF, Trees
from lithoml.report.result import Figure
from lithoml.report.style import GREY, PALETTE, Canvas, short

LEVELS = 3


@dataclass(frozen=True)
class Branch:
    """A node: the targets of the rows that reach it, and its question unless it is an end."""

    targets: np.ndarray
    question: str = ""
    children: tuple["Branch", ...] = ()


def top_of_tree(samples: Samples, fitted: Fitted, transform: str) -> Branch:
    """Send the training rows down the first levels of the fitted tree."""
    tree = next(step for step in fitted.models["tree"].steps if isinstance(step, Trees))
    preparation = fitted.preparation
    z, y = preparation.values(samples.x).astype(np.float32), samples.y
    split_number = np.cumsum(tree.feature != LEAF) - 1

    def question(column: int, threshold: float) -> str:
        feature, value = samples.features[column], preparation.real_value(column, threshold)
        is_ratio = transform == "clr" and feature.kind == ANALYTE and preparation.logged[column]
        # An isotope ratio varies only in its later digits.
        spread = abs(preparation.real_value(column, threshold + 1) - value)
        digits = 3 + int(np.log10(max(abs(value) / spread, 1)))
        number = np.format_float_positional(value, digits, fractional=False, trim="-")
        unit = "× geometric mean" if is_ratio else feature.unit
        return f"{short(feature.name, 20)} ≤ {number} {unit}".strip()

    def grow(node: int, rows: np.ndarray, level: int) -> Branch:
        column, split = int(tree.feature[node]), split_number[node]
        if column == LEAF or level == LEVELS:
            return Branch(y[rows])
        threshold = float(tree.threshold[split])
        sides = rows[z[rows, column] <= threshold], rows[z[rows, column] > threshold]
        children = tuple(grow(1 + 2 * split + i, sides[i], level + 1) for i in (0, 1))
        return Branch(y[rows], question(column, threshold), children)

    return grow(0, np.arange(len(y)), 0)


def figure(samples: Samples, fitted: Fitted, settings: SearchSettings) -> Figure:
    """Return the figure of the tree."""
    caption = (
        f"The first {LEVELS} levels of the decision tree, with the training rows that reach each "
        "end. Yes goes up. A gap takes its filled-in value."
    )

    def draw(canvas: Canvas) -> None:
        axes, places = canvas.subplots(), count()
        root = top_of_tree(samples, fitted, settings.transform)
        _draw(axes, root, 0, places, samples.target.classes)
        axes.set(xlim=(-0.45, LEVELS + 0.55), ylim=(next(places) - 0.4, -0.6))
        axes.set_axis_off()

    return Figure("tree", caption, draw, (8, 5))


def _draw(
    axes: Axes, branch: Branch, level: int, places: Iterator[int], classes: Sequence[str]
) -> float:
    """Draw a branch and all that grows from it; return how far down it stands."""
    downs = [_draw(axes, child, level + 1, places, classes) for child in branch.children]
    down = float(np.mean(downs)) if downs else next(places)
    for child, word in zip(downs, ("yes", "no"), strict=False):
        axes.plot([level, level, level + 1], [down, child, child], color=GREY, linewidth=1)
        axes.text(level + 0.04, child - 0.04, word, size=7.5, color="#555555", va="bottom")
    text, colour = (branch.question, "white") if downs else _verdict(branch.targets, classes)
    box = {"boxstyle": "round,pad=0.35", "fc": colour, "ec": GREY}
    axes.text(level, down, text, size=8.5, ha="center", va="center", bbox=box)
    return down


def _verdict(targets: np.ndarray, classes: Sequence[str]) -> tuple[str, str]:
    """Describe the rows at an end, and give its box a colour."""
    rows = counted(len(targets), "row")
    if not classes:
        return f"mean {targets.mean():.4g}\n{rows}", "#EEF3F8"
    sizes = np.bincount(targets.astype(int))
    top = int(sizes.argmax())
    tint = 0.75 + 0.25 * np.array(to_rgb(PALETTE[top % len(PALETTE)]))
    return f"{short(classes[top], 24)}\n{sizes[top] / len(targets):.0%} of {rows}", to_hex(
        tuple(tint)
    )
