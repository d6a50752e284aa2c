"""Spot major oxides that have changed places, in a whole table or in single samples."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from lithoml.io.tables.column_values import Floats
from lithoml.io.tables.table import Table

# The highest value that is at all usual in silicate rocks, glasses and minerals, in wt%.
_CEILINGS = {
    "SiO2": 100, "TiO2": 14, "Al2O3": 40, "FeOt": 45, "MnO": 3, "MgO": 58, "CaO": 50,
    "Na2O": 16, "K2O": 17, "P2O5": 5,
}  # fmt: skip
_LEAST_SILICA = 25
_LEAST_SAMPLES = 4


def swapped_columns(table: Table, oxides: Mapping[str, Floats]) -> Iterator[str]:
    """Yield a sentence for each pair of `oxides` that would be plausible the other way round."""
    if "SiO2" not in oxides:
        return
    typical = {name: float(pd.Series(values).median()) for name, values in oxides.items()}
    yield from _whole_columns(typical)
    if len(table) < _LEAST_SAMPLES:
        return
    for first, second in combinations(oxides, 2):
        rows = _crossed(oxides[first], oxides[second], typical[first], typical[second])
        rows &= (oxides[first] > _ceiling(first, typical)) | (
            oxides[second] > _ceiling(second, typical)
        )
        if rows.any():
            where = table.layout.name_rows(table.source_rows[rows])
            name = table.ids[int(rows.argmax())]
            yield f"{first} and {second} look swapped in {where} (first in {name!r})."


def _ceiling(oxide: str, typical: Mapping[str, float]) -> float:
    return min(_CEILINGS[oxide], 8 * typical[oxide] + 3)


def _whole_columns(typical: Mapping[str, float]) -> Iterator[str]:
    largest = max(typical, key=lambda name: np.nan_to_num(typical[name]))
    for name, value in typical.items():
        if not value > _CEILINGS[name]:
            continue
        if (name == largest and 1 < typical["SiO2"] < _LEAST_SILICA) or value > 45 > typical[
            "SiO2"
        ] > 0.3:
            yield f"SiO2 and {name} look swapped: {name} is typically {value:.3g} wt%."
        elif typical["SiO2"] >= _LEAST_SILICA:
            low = [other for other in ("MgO", "CaO", "Al2O3", "FeOt") if typical.get(other, 9) < 1]
            partner = f" with {' or '.join(low)}" if low else " with another column"
            yield f"{name} is typically {value:.3g} wt%: it may be swapped{partner}."


def _crossed(first: Floats, second: Floats, usual_first: float, usual_second: float) -> np.ndarray:
    """Where each value is near the other column's usual one, and those are far apart."""
    low, high = sorted((usual_first, usual_second))
    if not high > 3 * low > 0:
        return np.zeros(len(first), dtype=bool)
    return _near(first, usual_second) & _near(second, usual_first)


def _near(values: Floats, usual: float) -> np.ndarray:
    return np.abs(values - usual) < 0.4 * usual + 0.1
