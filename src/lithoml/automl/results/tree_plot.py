"""The decision tree as a figure: whole if it is small, and else its largest branches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from lithoml.automl.results.tree_rules import Branch, opened_splits
from lithoml.report.columns import oxide_text
from lithoml.report.style import GREY, PALETTE, Canvas, short
from lithoml.wording import counted


def draw_tree(canvas: Canvas, root: Branch, classes: Sequence[str], unit: str) -> None:
    """Draw the splits that `opened_splits` chooses, from left to right."""
    axes, (opened, depth) = canvas.subplots(), opened_splits(root)
    _Drawing(axes, classes, unit, opened, depth).branch(root, 0, 1)
    axes.set(xlim=(-0.5, depth + 1.5), ylim=(len(opened) + 0.6, -0.6))
    axes.set_axis_off()


@dataclass
class _Drawing:
    axes: Axes
    classes: Sequence[str]
    unit: str
    opened: set[int]
    depth: int
    places: Iterator[int] = field(default_factory=count)

    def branch(self, branch: Branch, level: int, first_leaf: int) -> float:
        """Draw a branch and all that grows from it; return how far down it stands."""
        if id(branch) not in self.opened:
            return self._end(branch, level, first_leaf)
        yes, no = branch.children
        downs = (
            self.branch(yes, level + 1, first_leaf),
            self.branch(no, level + 1, first_leaf + yes.leaves),
        )
        down = float(np.mean(downs))
        for child in downs:
            self.axes.plot([level, level, level + 1], [down, child, child], color=GREY, lw=0.9)
        text = f"{oxide_text(short(branch.feature, 14))} ≤ {branch.limit}"
        text += f"\n{branch.unit}" if len(branch.unit) > 3 else f" {branch.unit}"
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": GREY, "lw": 0.6}
        self.axes.text(level, down, text.strip(), size=6.5, ha="center", va="center", bbox=box)
        return down

    def _end(self, branch: Branch, level: int, first: int) -> float:
        down, rows = next(self.places), counted(len(branch.targets), "row")
        leaves = (
            f"leaves {first}-{first + branch.leaves - 1}" if branch.children else f"leaf {first}"
        )
        text, colour = f"Mean {branch.targets.mean():.4g}{self.unit}\n{rows}; {leaves}", "#EEF3F8"
        if self.classes:
            share = np.mean(branch.targets == branch.majority)
            text = f"{short(self.classes[branch.majority], 26)}\n{share:.0%} of {rows}; {leaves}"
            tint = 0.75 + 0.25 * np.array(to_rgb(PALETTE[branch.majority % len(PALETTE)]))
            colour = to_hex(tuple(tint))
        self.axes.plot([level, self.depth], [down, down], color=GREY, lw=0.9)
        box = {"boxstyle": "round,pad=0.2", "fc": colour, "ec": GREY, "lw": 0.6}
        self.axes.text(self.depth - 0.3, down, text, size=6.5, va="center", bbox=box)
        return down
