"""The figures of a thermobarometry result, and the counts that a model stores to draw them."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import quadrilateral
from lithoml.report.figure import Figure
from lithoml.thermo.assemblage import MODES, TARGETS, Mode
from lithoml.thermo.card import Score
from lithoml.thermo.inputs.labels import FEW_GROUPS
from lithoml.thermo.methods import METHODS
from lithoml.thermo.results.narrative import Story

QUADRILATERAL_EDGES = np.linspace(0, 100, 41)
PAGE = 7.2
"""The inches of a journal's two columns."""
MOST_STRIPS, MOST_CONTRASTS = 36, 24
_BINS = 40
_OPEN = "Open symbols are flagged rows."
_BOXES = (
    "Boxes span the middle half of the estimates inside the calibration's domain, with their "
    "median and their number; the grey bar is the typical 90% interval of one. Rows out of domain "
    "stand beside the box, as crosses."
)


def _drawn_by(module: str, name: str, *arguments: object) -> partial[None]:
    """Name a function that draws, which is imported, with matplotlib, only when it is called."""
    return partial(_draw, module, name, *arguments)


def _draw(module: str, name: str, *arguments: object) -> None:
    from importlib import import_module

    getattr(import_module(f"lithoml.thermo.plots.{module}"), name)(*arguments)


def of_estimates(story: Story, title: str) -> list[Figure]:
    """Return the figures of a run. `title` is what the groups are called."""
    points, method = story.points, story.answerer.method
    if points.empty:
        return []
    groups = list(points.sort_values("order")["group"].unique())
    figures, deep = [], points.dropna(subset="P_kbar")
    if len(deep):
        figures += _pressure_temperature(deep, groups, story, title)
    quantities = {"depth": "depth_km", "temperature": "T_C", "water": "H2O_wt"}
    for name, column in quantities.items():
        rows = points.dropna(subset=column) if column in points else points[:0]
        if len(rows) and (name != "temperature" or len(deep) < len(points) or len(groups) > 1):
            caption = f"{name.capitalize()} by mode{' and group' * bool(title)}. {_BOXES} {_OPEN}"
            draw = _drawn_by("estimates", "strips", rows, groups, column, story.crust, title)
            strips = min(len(rows[["mode", "group"]].drop_duplicates()), MOST_STRIPS)
            width = 1.6 + 0.42 * strips + 0.35 * rows["mode"].nunique()
            figures.append(Figure(name, caption, draw, (float(np.clip(width, 3.5, PAGE)), 4.3)))
    figures += _quadrilateral(story, groups, title)
    if story.side_by_side is not None and len(story.side_by_side):
        caption = f"The same clinopyroxenes by each method. {_BOXES.partition('; the grey')[0]}."
        draw = _drawn_by("comparisons", "methods", story.side_by_side, story.crust, title)
        sets = len(story.side_by_side[["mode", "group"]].drop_duplicates())
        figures.append(Figure("methods", caption, draw, (min(PAGE, 3.0 + 0.7 * sets), 5.2)))
    if story.contrasts is not None and len(story.contrasts):
        rows = min(len(story.contrasts), MOST_CONTRASTS) + story.contrasts["mode"].nunique()
        caption = (
            "Differences between the groups' medians, first less second, with 90% intervals. A "
            "filled symbol is resolved: its interval excludes zero."
        )
        if len(story.contrasts) > MOST_CONTRASTS:
            caption += f" These are the {MOST_CONTRASTS} clearest of {len(story.contrasts)} pairs."
        draw = _drawn_by("comparisons", "contrasts", story.contrasts)
        figures.append(Figure("contrasts", caption, draw, (PAGE, 1.1 + 0.22 * rows)))
    for name in points["mode"].value_counts().index:
        used = story.answerer.model.thermobarometer(method, MODES[name])
        scores = story.answerer.model.card["methods"][f"{method}/{name}"]["scores"]
        figures.append(validation(method, used.mode, used.fitted.arrays, scores))
    return figures


def _pressure_temperature(
    points: pd.DataFrame, groups: list[str], story: Story, title: str
) -> list[Figure]:
    size = (PAGE, 4.4) if len(groups) > FEW_GROUPS else (6.2, 3.9)

    def figure(spread: str, bars: str) -> Figure:
        name = "_".join(filter(None, ("pressure_temperature", spread)))
        draw = _drawn_by(
            "estimates", "pressure_temperature", points, groups, story.crust, title, spread
        )
        return Figure(name, f"Pressure against temperature. {bars} {_OPEN}", draw, size)

    figures = [
        figure("", "Bars are 90% intervals: each point's if there are few, else a typical point's.")
    ]
    if spread := METHODS[story.answerer.method].spread:
        bars = (
            f"Bars show the {spread.upper()} of the members' votes, as in the method's paper. They "
            "are narrower than its real error."
        )
        figures.append(figure(spread, bars))
    return figures


def _quadrilateral(story: Story, groups: list[str], title: str) -> list[Figure]:
    pyroxenes = story.points.dropna(subset="Wo_pct")
    if pyroxenes.empty:
        return []
    model, method = story.answerer.model, story.answerer.method
    commonest = pyroxenes.groupby("phase")["mode"].agg(lambda modes: modes.mode()[0])
    held = (model.thermobarometer(method, MODES[name]).fitted.arrays for name in commonest)
    empty = np.zeros((len(QUADRILATERAL_EDGES) - 1,) * 2)
    counts = sum(
        (x for a in held if (x := a.get("quadrilateral", empty)).shape == empty.shape), empty
    )
    caption = (
        "The pyroxenes in the quadrilateral, over the calibration experiments (grey; darker where "
        f"there are more). {_OPEN}"
    )
    draw = _drawn_by("estimates", "quadrilateral", pyroxenes, groups, counts, title)
    return [Figure("quadrilateral", caption, draw, (PAGE, 3.3))]


def validation(
    method: str, mode: Mode, counts: Mapping[str, np.ndarray], scores: Mapping[str, Score]
) -> Figure:
    """Return predicted against measured, and the residuals, from binned held-out predictions."""
    targets = [TARGETS[target] for target in mode.targets]
    binned = {t: (counts[f"edges_{t}"], counts[f"counts_{t}"], scores[t]) for t in targets}
    return Figure(
        f"validation_{method}_{mode.name}",
        f"The {method} method on {mode.words}: predictions for experiments held out of training, "
        "with water withheld, and their residuals. Darker cells hold more experiments, and the "
        "orange line is the median residual.",
        _drawn_by("validation", "validation", binned),
        (PAGE / 2 * len(targets), 4.4),
    )


def count_validation(mode: Mode, truth: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Bin held-out predictions, so that a model can show them without holding any experiment."""
    counts = {}
    for target in mode.targets:
        known = np.isfinite(truth + predicted)[:, target]
        measured, name = truth[known, target], TARGETS[target]
        edges = counts[f"edges_{name}"] = np.histogram_bin_edges(measured, _BINS)
        inside = np.clip(predicted[known, target], edges[0], edges[-1])
        counts[f"counts_{name}"] = np.histogram2d(measured, inside, [edges, edges])[0]
    return counts


def count_quadrilateral(pyroxenes: np.ndarray) -> np.ndarray:
    """Bin the calibration crystals by Wo and Fs."""
    return np.histogram2d(*quadrilateral(pyroxenes), [QUADRILATERAL_EDGES] * 2)[0]
