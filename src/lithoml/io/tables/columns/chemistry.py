"""What chemistry says of columns: whether they add up, and whether they agree."""

from collections.abc import Sequence

import numpy as np

from lithoml.io.tables.columns.fields import Field
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.column_values import Floats
from lithoml.io.tables.words.species import ELEMENTS


def row_sums(fields: Sequence[Field]) -> Floats:
    """Add up what was detected, in the file's own numbers."""
    parts = ((f.values.numbers > 0) & ~f.values.are(Kind.BELOW) for f in fields)
    return np.sum([np.where(p, f.values.numbers, 0) for p, f in zip(parts, fields, strict=True)], 0)


def sums_to(whole: float, fields: Sequence[Field], leeway: float = 0.04) -> bool:
    """Whether most of the rows that hold anything add up to `whole`."""
    sums = np.atleast_1d(row_sums(fields))
    return bool(sums.any() and (np.abs(sums[sums > 0] / whole - 1) < leeway).mean() >= 0.7)


def percent_oxides(fields: Sequence[Field]) -> list[Field]:
    """Return the oxides that may be in per cent."""
    oxides = (field for field in fields if field.column.analyte not in ELEMENTS)
    return [f for f in oxides if f.column.unit in (None, "wt%") and not f.typical > 101]


def is_whole_analysis(fields: Sequence[Field]) -> bool:
    oxides = percent_oxides(fields)
    return len(oxides) >= 3 and sums_to(95, oxides, leeway=0.12)
