"""The clean form of a table: usual names, usual units, one spelling for censored values."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import MAJOR_OXIDES, TOTAL_IRON, usual_unit
from lithoml.io.tables.columns.analysis import Analysis
from lithoml.io.tables.columns.look_alikes import NO_CHEMISTRY, UNLIKE_ISOTOPES
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.files.grid import Cells
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.headers import read_header
from lithoml.io.tables.words.meanings import InputColumn, Role

_SIGNIFICANT_DIGITS = 12


def clean_table(table: Table) -> pd.DataFrame:
    """Return `sample`, the other text columns, the analytes, and then the other numbers.

    Oxides are in wt% and elements in ppm. Where there are several phases or blocks, names take
    a suffix: `SiO2_cpx`, `SiO2_2`. Last, as the file has them, come the columns that share
    their analyte with another: a second method, or each isotope.
    """
    analytes = {
        header: _cells(measured)
        for header, name, analysis in _analytes(table)
        if (measured := analysis.as_given(name))
    }
    taken = {"sample", *map(str.casefold, analytes)}
    texts = {
        _free_name(column, taken): table.cells(column.name)
        for column in table.columns
        if column.role is Role.TEXT
    }
    numbers = {
        _free_name(column, taken): _numbers(table, column.name)
        for column in table.columns
        if column.is_numeric and column.role is not Role.ANALYTE
    }
    ids = pd.Series(table.ids, dtype=object)
    merged = {_free_name(column, taken): _numbers(table, column.name) for column in _merged(table)}
    clean = pd.DataFrame({"sample": ids, **texts, **analytes, **numbers, **merged})
    return clean.set_axis(table.index)


def converted_headers(table: Table) -> dict[str, str]:
    """Return, for each converted column of `clean_table`, its header with its unit."""
    return {
        header: f"{header} ({usual_unit(name)})"
        for header, name, analysis in _analytes(table)
        if analysis.is_converted(name)
    }


def _analytes(table: Table) -> Iterator[tuple[str, str, Analysis]]:
    """Yield each clean header, with its analyte and the analysis that has it."""
    for (phase, block), analysis in table.analyses.items():
        suffix = f"_{phase}" if phase and len(table.phases) > 1 else ""
        suffix += f"_{block + 1}" if block else ""
        yield from ((name + suffix, name, analysis) for name in _clean_names(analysis))


def _merged(table: Table) -> Iterator[InputColumn]:
    for analysis in table.analyses.values():
        repeated = {column.analyte for column in analysis.repeats}
        for column in analysis.columns:
            if column.analyte in repeated and table.numbers(column.name).reported.any():
                yield column


def folded_iron(table: Table) -> list[str]:
    """Return the columns of iron that are written only as part of FeOt."""
    return [
        column.name
        for analysis in table.analyses.values()
        for column in analysis.columns
        if column.analyte not in _clean_names(analysis)
        and table.numbers(column.name).reported.any()
    ]


def _clean_names(analysis: Analysis) -> list[str]:
    """The major oxides in their customary order, then the rest as the file has them."""
    names = analysis.names
    is_split = {"FeO", "Fe2O3"} <= set(names) and not analysis.whole_iron
    in_total = {*TOTAL_IRON, *(() if is_split else ("FeO", "Fe2O3"))}
    majors = [name for name in MAJOR_OXIDES if name in names]
    return majors + [name for name in names if name not in {*majors, *in_total}]


def _free_name(column: InputColumn, taken: set[str]) -> str:
    """Cations called Si, or a second Cu, must not pass for an analyte in the output."""
    name = column.name
    header = read_header(name)
    is_isotope = header.is_isotope and column.evidence in ("", UNLIKE_ISOTOPES)
    # The columns beside a pressure P, a coordinate Y or a count N will show again what it is.
    is_safe = is_isotope or header.qualifier or header.phase or header.spelling in [*"PYNpyn"]
    if (
        column.is_numeric
        and header.role is Role.ANALYTE
        and not is_safe
        and column.evidence != NO_CHEMISTRY
    ):
        name += "_input"
    while name.casefold() in taken:
        name += "_input"
    taken.add(name.casefold())
    return name


def _numbers(table: Table, name: str) -> Cells | pd.Series:
    cells = table.cells(name)
    is_counted = cells.dtype.kind == "i" and not table.codes(name).no_data.any()
    return cells if is_counted or table.holds_labels(name) else _cells(table.numbers(name))


def _cells(measured: Measured) -> Cells | pd.Series:
    values = _rounded(measured.values)
    if not (measured.below | measured.above).any():
        return values
    cells = values.astype(object)
    for sign, censored, unknown in (("<", measured.below, "DL"), (">", measured.above, "UL")):
        limits = values[censored].tolist()
        cells[censored] = [f"{sign}{x:.6g}" if x == x else sign + unknown for x in limits]
    return pd.Series(cells, dtype=object)


def _rounded(values: Cells) -> Cells:
    """Remove the binary noise of a conversion: 0.07 wt% is 700 ppm, not 700.0000000000001."""
    size = np.abs(values)
    usual = (size > 1e-10) & (size < 1e11)
    exponent = np.ceil(np.log10(size, out=np.zeros_like(size), where=usual))
    scale = 10.0 ** (_SIGNIFICANT_DIGITS - exponent)
    return np.where(usual, np.rint(np.where(usual, values, 0) * scale) / scale, values)
