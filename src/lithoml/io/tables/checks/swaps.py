"""Spot major oxides that have changed places, in a whole table or in single samples."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from lithoml.io.tables.table import Table
from lithoml.io.tables.words.column_values import Floats

# The highest value that is at all usual in silicate rocks, glasses and minerals, in wt%.
_CEILINGS = {
    "SiO2": 100, "TiO2": 14, "Al2O3": 40, "FeOt": 45, "MnO": 3, "MgO": 58, "CaO": 50,
    "Na2O": 16, "K2O": 17, "P2O5": 5,
}  # fmt: skip
_LEAST_SILICA = 25
_LEAST_SAMPLES = 4
_MOST_ODD = 4


def swapped_columns(table: Table, oxides: Mapping[str, Floats]) -> Iterator[str]:
    """Yield a sentence for each pair of `oxides` that would be plausible the other way round."""
    if "SiO2" not in oxides:
        return
    typical = {name: float(pd.Series(values).median()) for name, values in oxides.items()}
    yield from _whole_columns(typical)
    if len(table) < _LEAST_SAMPLES:
        return
    # A different rock or mineral is odd in many oxides; a slip of the hand in just two.
    is_odd = {
        name: np.abs(oxides[name] - usual) > _leeway(usual) for name, usual in typical.items()
    }
    odd_count = np.sum(list(is_odd.values()), axis=0)
    for first, second in combinations(oxides, 2):
        rows = (odd_count <= _MOST_ODD) & is_odd[first] & is_odd[second]
        rows &= np.abs(oxides[first] - typical[second]) < _leeway(typical[second])
        rows &= np.abs(oxides[second] - typical[first]) < _leeway(typical[first])
        is_absurd = (oxides[first] > _CEILINGS[first]) | (oxides[second] > _CEILINGS[second])
        rows &= is_absurd | ((odd_count == 2) & ((odd_count < 2).mean() >= 0.75))
        low, high = sorted((typical[first], typical[second]))
        if rows.any() and high > 3 * low + 1 and typical["SiO2"] >= _LEAST_SILICA:
            where = table.layout.name_rows(table.source_rows[rows])
            name = table.ids[int(rows.argmax())]
            yield f"{first} and {second} look swapped in {where} (first in {name!r})."


def _leeway(usual: float) -> float:
    return 0.35 * usual + 0.3


def _whole_columns(typical: Mapping[str, float]) -> Iterator[str]:
    silica = typical["SiO2"]
    # Ilmenite, magnetite, spessartine and kyanite pass the ceilings, but hold next to no alkalis.
    alkalis = [typical[name] for name in ("Na2O", "K2O") if typical.get(name, -1) >= 0]
    is_mineral = sum(alkalis) < 0.2 if alkalis else silica < 2
    for name, value in typical.items():
        if not value > _CEILINGS[name] or is_mineral:
            continue
        if value > 40 and 0.3 < silica < _LEAST_SILICA:
            yield f"SiO2 and {name} look swapped: {name} is typically {value:.3g} wt%."
        elif silica >= _LEAST_SILICA:
            low = [other for other in ("MgO", "CaO", "Al2O3", "FeOt") if typical.get(other, 9) < 2]
            partner = " or ".join(low) or "another column"
            yield f"{name} is typically {value:.3g} wt%: it may be swapped with {partner}."
