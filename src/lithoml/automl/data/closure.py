"""Recasting the major elements to 100% without volatiles, so that hydration changes no answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from typing import TypedDict, cast

import numpy as np

from lithoml.automl.data.features import ANALYTE, Feature, FeatureFields, FeatureValues, read_values
from lithoml.chemistry.oxides import MAJOR_OXIDES, element_of, usual_unit
from lithoml.io.tables import Table

_FEWEST_OXIDES, _FEWEST_USED = 5, 3
_WHOLE = (80.0, 106.0)
"""The median total, in wt%, of a table of whole analyses."""
_LEEWAY = 1.5
"""A row is closed if the oxides that it lacks vary by less than this in all, in wt%."""
_STEADY, _SOMETIMES, _OFTEN = 0.75, 0.01, 0.1
_FACTORS = (0.87, 1.43)
"""Beyond totals of 70 to 115, a row is something else or in another unit, and is left as it is."""


class Closure(TypedDict):
    """The `oxides` of one phase are scaled to `total`, and the `features` with them.

    `typical` and `spread` are each oxide's median and its scatter. `factor` serves the rows that
    lack too much.
    """

    oxides: list[FeatureFields]
    typical: list[float]
    spread: list[float]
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
        spread = 1.48 * np.array([_median(column) for column in np.abs(x - typical).T])
        totals = _sums(x, typical, spread)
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
        # Closing some rows with an oxide and some without would show which lack it. So one that
        # is often missing, or sometimes and varies little, is scaled but has no part in the sum.
        is_whole = bool(used[typical > 0].all())
        analysed = ~np.isnan(x[:, typical.argmax()])
        lacking = np.isnan(x[analysed]).mean(axis=0)
        steady = used & (lacking <= np.where(spread < _STEADY, _SOMETIMES, _OFTEN))
        used = (
            steady
            if steady.sum() >= _FEWEST_USED and typical @ steady > 0.7 * typical @ used
            else used
        )
        sums = _sums(x[:, used], typical[used], spread[used])
        if scaled and used.sum() >= _FEWEST_USED and _median(sums) > 0:
            # Without a barred oxide the rest keep their usual sum, and so their usual size.
            share = typical[used].sum() / typical.sum()
            total = round(float(100 * share if is_whole else _median(sums)), 1)
            yield Closure(
                oxides=[
                    cast(FeatureFields, asdict(each))
                    for each, is_used in zip(oxides, used, strict=True)
                    if is_used
                ],
                typical=typical[used].round(4).tolist(),
                spread=spread[used].round(4).tolist(),
                total=total,
                factor=round(total / _median(sums), 4),
                features=scaled,
            )


def closed(values: FeatureValues, table: Table, closures: Sequence[Closure]) -> FeatureValues:
    """Return the values with each closure applied. A row's factor depends on that row alone."""
    x = values.x.copy()
    for closure in closures:
        oxides = read_values(table, list(map(Feature.of, closure["oxides"]))).x
        sums = _sums(oxides, np.array(closure["typical"]), np.array(closure["spread"]))
        factors = closure["total"] / np.where(sums > 0, sums, np.nan)
        # A part of an analysis varies more than the whole, so only a gross slip shows in it.
        low, high = _FACTORS if closure["total"] > _WHOLE[0] else (0.02, 50)
        factors[(factors < low) | (factors > high)] = 1
        factors[np.isnan(sums)] = closure["factor"]
        x[:, closure["features"]] *= np.nan_to_num(factors, nan=1)[:, None]
    return replace(values, x=x)


def closure_words(closures: Sequence[Closure]) -> str:
    """Say what was closed, in a sentence; "" if nothing was."""
    parts = [
        f"{', '.join(oxide['name'] for oxide in closure['oxides'])} to {closure['total']:g} wt%"
        for closure in closures
    ]
    return f"The majors were closed without volatiles ({'; '.join(parts)})." if parts else ""


def _sums(x: np.ndarray, typical: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Add up each row, allowing for the usual share of what it lacks; NaN if that is too unsure."""
    share = 1 - np.isnan(x) @ typical / (typical.sum() or 1)
    is_sure = (np.isnan(x) @ spread < _LEEWAY) & (share > 0.7)
    return np.nansum(x, axis=1) / np.where(is_sure, share, np.nan)


def _median(values: np.ndarray) -> float:
    given = values[~np.isnan(values)]
    return float(np.median(given)) if len(given) else 0.0
