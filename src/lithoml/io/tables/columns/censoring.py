"""Turn the numbers that laboratories use as codes into what they stand for."""

from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.oxides import PPM_PER_UNIT
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.words.cell_values import Kind
from lithoml.io.tables.words.column_values import Mask
from lithoml.io.tables.words.meanings import Role

_NO_DATA = (-9999.0, -9999.9, -9999.99, -99999.0, -999999.0)
# An elevation can be -999; a concentration cannot.
_NO_CONCENTRATION = (*_NO_DATA, -99.0, -99.9, -99.99, -999.0, -999.25, -999.9, -999.99)


@dataclass(frozen=True)
class Codes:
    """Where a column's numbers mean something else."""

    no_data: Mask
    negative_limit: Mask
    zero_with_error: Mask


def find_codes(field: Field, error: Field | None, keep_negatives: bool) -> Codes:
    """Find -9999, negative detection limits, and zeros whose `error` shows a non-detect."""
    numbers = field.values.numbers
    nowhere = np.zeros(len(numbers), dtype=bool)
    is_analyte = field.column.role is Role.ANALYTE
    no_data = negative = numbers < 0
    if negative.any():
        no_data = np.isin(numbers, _NO_CONCENTRATION if is_analyte else _NO_DATA)
    # A rock that gains weight as its iron oxidises has a negative loss on ignition.
    has_limits = is_analyte and field.column.analyte != "LOI" and not keep_negatives
    return Codes(
        no_data,
        negative & ~no_data if has_limits else nowhere,
        (numbers == 0) & (error.values.numbers > 0) if error else nowhere,
    )


def measure(field: Field, codes: Codes) -> Measured:
    """Return a column's measurements in the column's own unit."""
    values = field.values
    numbers = np.where(codes.negative_limit, -values.numbers, values.numbers)
    numbers[codes.no_data | codes.zero_with_error] = np.nan
    if values.ppm_per_unit is not None and field.column.unit:
        numbers *= np.nan_to_num(values.ppm_per_unit / PPM_PER_UNIT[field.column.unit], nan=1.0)
    below = values.are(Kind.BELOW) | codes.negative_limit | codes.zero_with_error
    return Measured(numbers, below, values.are(Kind.ABOVE), values.are(Kind.WORDS))


def error_columns(fields: list[Field]) -> dict[str, Field]:
    """Return, by the name of each analyte column, the uncertainty that is named after it."""
    errors = {
        (field.column.analyte, field.column.phase): field
        for field in fields
        if field.column.role is Role.UNCERTAINTY
    }
    pairs = ((f.name, errors.get((f.column.analyte, f.column.phase))) for f in analytes_of(fields))
    return {name: error for name, error in pairs if error}
