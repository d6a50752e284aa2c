"""Recasting the major elements to 100% without volatiles, so that hydration changes no answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import TypedDict, cast

import numpy as np

from lithoml.automl.data.features import ANALYTE, Feature, FeatureFields, Values, read_values
from lithoml.chemistry.oxides import MAJOR_OXIDES, element_of, usual_unit
from lithoml.io.tables import Table

_FEWEST_OXIDES, _FEWEST_USED = 5, 3
_WHOLE = (80.0, 106.0)
"""The median total, in wt%, of a table of whole analyses."""
_MINOR = 1.5
"""A row is closed if the oxides that it lacks usually come to less than this, in wt%."""
_FACTORS = (0.87, 1.43)
"""Beyond totals of 70 to 115, a row is something else or in another unit, and is left as it is."""


class Closure(TypedDict):
    """The `oxides` of one phase are scaled to `total`, and the `features` with them.

    `typical` holds each oxide's median, and `factor` serves the rows that lack a main oxide.
    """

    oxides: list[FeatureFields]
    typical: list[float]
    total: float
    factor: float
    features: list[int]


def plan_closures(
    table: Table, features: Sequence[Feature], barred: Collection[str]
) -> Iterator[Closure]:
    """Plan one closure for each whole analysis, using nothing of the columns that are `barred`."""
    for (phase, block), analysis in table.analyses.items():
        given = {column.analyte or "" for column in analysis.columns}
        names = [name for name in MAJOR_OXIDES if name in analysis.names]
        names += [name for name in ("Cr2O3", "NiO") if name in given]
        tag = "" if len(table.phases) == 1 and not block else f"_{phase}"
        oxides = [Feature(name + tag, ANALYTE, name, phase, block) for name in names]
        x = read_values(table, oxides).x
        typical = np.array([_median(column) for column in x.T])
        totals = _sums(x, typical)
        if (typical > 0).sum() < _FEWEST_OXIDES or not _WHOLE[0] < _median(totals) < _WHOLE[1]:
            continue
        unusable = {element_of(c.analyte or "") for c in analysis.columns if c.name in barred}
        used = np.array([element_of(name) not in unusable for name in names]) & (typical > 0)
        elements = {element_of(name) for name, is_used in zip(names, used, strict=True) if is_used}
        # Ti in ppm beside TiO2 is a trace element; where it stands alone, it is the major.
        as_oxides = {element_of(name) for name in given if usual_unit(name) == "wt%"}
        scaled = [
            place
            for place, each in enumerate(features)
            if (each.kind, each.phase, each.block) == (ANALYTE, phase, block)
            and element_of(each.source) in elements
            and (usual_unit(each.source) == "wt%" or each.source not in as_oxides)
        ]
        sums = _sums(x[:, used], typical[used])
        if scaled and used.sum() >= _FEWEST_USED and _median(sums) > 0:
            # Without a barred oxide the rest keep their usual sum, and so their usual size.
            is_whole = bool(used[typical > 0].all())
            total = 100.0 if is_whole else round(_median(sums), 1)
            yield Closure(
                oxides=[
                    cast(FeatureFields, asdict(each))
                    for each, is_used in zip(oxides, used, strict=True)
                    if is_used
                ],
                typical=typical[used].round(4).tolist(),
                total=total,
                factor=round(total / _median(sums), 4),
                features=scaled,
            )


def closed(values: Values, table: Table, closures: Sequence[Closure]) -> Values:
    """Return the values with each closure applied. A row's factor depends on that row alone."""
    x = values.x.copy()
    for closure in closures:
        oxides = read_values(table, list(map(Feature.of, closure["oxides"]))).x
        sums = _sums(oxides, np.array(closure["typical"]))
        factors = closure["total"] / np.where(sums > 0, sums, np.nan)
        # A part of an analysis varies more than the whole, so only a gross slip shows in it.
        low, high = _FACTORS if closure["total"] == 100 else (0.02, 50)
        factors[(factors < low) | (factors > high)] = 1
        factors[np.isnan(sums)] = closure["factor"]
        x[:, closure["features"]] *= np.nan_to_num(factors, nan=1)[:, None]
    return Values(x, values.raised, values.notes)


def closure_words(closures: Sequence[Closure]) -> str:
    """Say what was closed, in a sentence; "" if nothing was."""
    parts = [
        f"{', '.join(oxide['name'] for oxide in closure['oxides'])} to {closure['total']:g} wt%"
        for closure in closures
    ]
    return f"The majors were closed without volatiles ({'; '.join(parts)})." if parts else ""


def _sums(x: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Add up each row, allowing for the minor oxides that it lacks; NaN if it lacks more."""
    lacking = np.isnan(x) @ typical
    share = 1 - lacking / (typical.sum() or 1)
    return np.nansum(x, axis=1) / np.where((lacking < _MINOR) & (share > 0.5), share, np.nan)


def _median(values: np.ndarray) -> float:
    given = values[~np.isnan(values)]
    return float(np.median(given)) if len(given) else 0.0
