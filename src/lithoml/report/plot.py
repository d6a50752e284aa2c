"""The one general plot: any two columns of a result, coloured by a third."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from lithoml.errors import InputError, suggestion
from lithoml.report.cells import cell_text, is_numeric
from lithoml.report.columns import formula_text, interval_of
from lithoml.report.figure import Figure
from lithoml.report.findings import Findings
from lithoml.report.flags import doubted
from lithoml.report.marks import Axis, Points, draw_counts, draw_distributions, draw_scatter

MOST_CATEGORIES = 60
_FEW_INTEGERS = 12
_KIND_COLUMNS = ("mode", "phase")


def columns_asked(result: Findings, asked: str | Sequence[str]) -> list[str]:
    """Read "X,Y" or "X,Y,COLOUR". A column's name may hold commas of its own."""
    known = {str(name).casefold() for name in result.table.columns}
    pieces, names = asked.split(",") if isinstance(asked, str) else list(asked), []
    while pieces:
        ends = range(len(pieces), 0, -1) if isinstance(asked, str) else ()
        end = next((n for n in ends if ",".join(pieces[:n]).strip().casefold() in known), 1)
        names.append(",".join(pieces[:end]).strip())
        del pieces[:end]
    if len(names := list(filter(None, names))) not in (2, 3):
        raise InputError(
            f"`plot=` takes two or three columns, as X,Y or X,Y,COLOUR; not {asked!r}."
        )
    return names


def plot(
    result: Findings, x: str, y: str, colour: str | None = None, kept: np.ndarray | None = None
) -> Figure:
    """Return the figure of `Result.plot`. A mask of `kept` rows changes no group's colour."""
    asked = [_found(result, name) for name in (x, y, *([colour] if colour else []))]
    across, up = (_axis(result, name) for name in asked[:2])
    kept = np.ones(len(result.table), dtype=bool) if kept is None else kept
    shown = across.present & up.present & kept
    if not shown.any():
        raise InputError(f"No row has both {asked[0]} and {asked[1]} to plot.", "plot")
    hue = _axis(result, asked[2], _FEW_INTEGERS) if colour else None
    for axis in filter(None, (across, up, hue)):
        if axis.is_text and (count := len(set(axis.values[shown]))) > MOST_CATEGORIES:
            raise InputError(
                f"{axis.name} has {count:,} different values, and a plot can tell "
                f"{MOST_CATEGORIES} apart. Choose another column.",
                "plot",
            )
    table, declared = result.table, {column.name for column in result.columns}
    kinds = [_axis(result, name) for name in _KIND_COLUMNS if name in declared and name in table]
    flagged = doubted(table.get("flags", [""] * len(table)), result.flags)
    points = Points(
        across,
        up,
        hue,
        next((kind for kind in kinds if len(set(kind.values[shown])) > 1), None),
        flagged,
        result.row_names(),
        np.flatnonzero(shown),
    )
    words = [re.sub(r"[^\w-]+", "_", str(name)).strip("_")[:40] for name in asked]
    name = f"{words[1]}_against_{words[0]}" + (f"_by_{words[2]}" if colour else "")
    texts = across.is_text + up.is_text
    draw = (draw_scatter, draw_distributions, draw_counts)[texts]
    return Figure(name, _caption(points, texts, kept.sum()), partial(draw, points), points.size)


def _found(result: Findings, typed: str) -> str:
    names = list(result.table.columns)
    for fold in (str, lambda name: str(name).casefold()):
        for name in names:
            if fold(name) == fold(typed):
                return name
    hint = suggestion(str(typed), map(str, names))
    listed = hint or f" Its columns are {', '.join(map(str, names[:40]))}."
    raise InputError(f"The result has no column {typed!r} to plot.{listed}", "plot")


def _axis(result: Findings, name: str, few_integers: int = 0) -> Axis:
    """A column as numbers or as text. So few whole numbers as `few_integers` are labels."""
    table, column = result.table, result.column(name)
    cells = table.iloc[:, list(table.columns).index(name)]
    if is_numeric(cells) and not _are_labels(_numbers(cells), few_integers):
        ends = interval_of(str(name), table.columns)
        bounds = np.array([_numbers(table[end]) for end in ends]) if ends else None
        return Axis(str(name), column.label, _numbers(cells), bounds, column.downward)
    codes, distinct = pd.factorize(cells)
    write = (lambda cell: formula_text(str(cell))) if name == "formula" else cell_text
    texts = np.array([*map(write, distinct), ""], dtype=object)
    return Axis(str(name), column.words, texts[codes])


def _are_labels(numbers: np.ndarray, most: int) -> bool:
    distinct = np.unique(numbers[np.isfinite(numbers)])
    return 0 < len(distinct) <= most and not (distinct % 1).any()


def _numbers(cells: pd.Series) -> np.ndarray:
    return pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)


def _caption(points: Points, texts: int, rows: int) -> str:
    x, y, drawn = points.x, points.y, len(points.rows)
    value, group = (y, x) if x.is_text else (x, y)
    what = (
        f"{y.label} against {x.label}",
        f"{value.label} by {group.label}; boxes span the middle half, with the median",
        f"The number of rows for each {x.label} and {y.label}",
    )[texts]
    sentences = [f"{what}.", f"n = {drawn:,}."]
    if drawn < rows:
        sentences.append(f"{rows - drawn:,} rows lack a value and are not drawn.")
    if texts < 2 and points.flagged[points.rows].any():
        sentences.append("Open symbols are flagged rows.")
    return " ".join(sentences)
