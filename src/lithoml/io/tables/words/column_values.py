"""What a whole column of cells says."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lithoml.chemistry.oxides import PPM_PER_UNIT
from lithoml.io.tables.files.grid import Cell, Cells, cell_text, is_filled
from lithoml.io.tables.words.cell_values import CellValue, Kind, marker_key, read_cell

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

_SAMPLE_SIZE = 300


@dataclass(frozen=True)
class ColumnValues:
    """The number and the `Kind` of each cell."""

    numbers: Floats
    kinds: NDArray[np.int8]
    ppm_per_unit: Floats | None = None
    """For cells that name their own unit; NaN for the others."""

    @property
    def is_value(self) -> Mask:
        """Where there is a number or a censored value."""
        return (self.kinds >= int(Kind.NUMBER)) & (self.kinds <= int(Kind.ABOVE))

    def are(self, kind: Kind) -> Mask:
        return self.kinds == int(kind)


def read_values(cells: Cells, decimal: str = ".", missing: Collection[str] = ()) -> ColumnValues:
    """Read a column. Each distinct text is parsed once."""
    if cells.dtype != object and not missing:
        finite = np.isfinite(cells)
        kinds = finite.astype(np.int8)
        if finite.all():
            return ColumnValues(cells, kinds)
        kinds[np.isinf(cells)] = Kind.WORDS
        return ColumnValues(np.where(finite, cells, np.nan), kinds)
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    readings = [_read(cell, decimal) for cell in distinct.tolist()]
    if missing:
        keys = {_missing_key(text) for text in missing}
        for index, cell in enumerate(distinct.tolist()):
            if readings[index].kind and _missing_key(cell_text(cell)) in keys:
                readings[index] = CellValue(Kind.MISSING)
    numbers = np.array([reading.number for reading in readings], dtype=float)
    kinds = np.array([reading.kind for reading in readings], dtype=np.int8)
    scale = np.array([PPM_PER_UNIT.get(reading.unit or "", np.nan) for reading in readings])
    return ColumnValues(
        numbers[codes], kinds[codes], None if np.isnan(scale).all() else scale[codes]
    )


def _missing_key(text: str) -> Cell:
    reading = read_cell(text)
    return reading.number if reading.kind is Kind.NUMBER else marker_key(text)


def _read(cell: Cell, decimal: str) -> CellValue:
    if isinstance(cell, str):
        return read_cell(cell, decimal)
    if cell - cell == 0:
        return CellValue(Kind.NUMBER, cell)
    return CellValue(Kind.WORDS if cell == cell else Kind.BLANK)


def spread_sample(cells: Cells) -> Cells:
    """Return a few hundred filled cells from all along a column."""
    sample = cells[:: max(1, len(cells) // _SAMPLE_SIZE)]
    if (filled := is_filled(sample)).sum() >= _SAMPLE_SIZE / 2:
        return sample[filled]
    cells = cells[is_filled(cells)]
    return cells[:: max(1, len(cells) // _SAMPLE_SIZE)]


def share_of_values(cells: Cells, missing: Collection[str] = ()) -> float:
    """Return the share of values among values and words; NaN when there are neither."""
    values = read_values(spread_sample(cells), missing=missing)
    count = int(values.is_value.sum())
    total = count + int(values.are(Kind.WORDS).sum())
    return count / total if total else np.nan


def typical(numbers: Floats) -> float:
    """Return the median of the positive numbers, or NaN when there are none."""
    positive = numbers[numbers > 0]
    return float(np.median(positive[:: len(positive) // 2000 + 1])) if len(positive) else np.nan
