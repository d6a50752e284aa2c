"""A form's table, read as its tool will read it, and kept so that the file is read only once."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from lithoml.errors import LithomlError
from lithoml.io.formula_table import read_material_table
from lithoml.io.tables import ReadOptions, Table, check_table, read_table, sheet_names
from lithoml.report.inspection import describe_column, describe_table
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.melts import melt_spots, offered
from lithoml.thermo.inputs.reading import as_one, read_melts, read_sheets
from lithoml.thermo.inputs.spots import SpotReader
from lithoml.web.results import grid

_PREVIEW_ROWS = 5
Corrections = tuple[tuple[str, Any], ...]
"""The keywords of `ReadOptions` with their values, as typed."""


@dataclass(eq=False)
class FormReading:
    """A table, a fault, or both: a table that can be shown may still be of no use to the tool."""

    table: Table | None = None
    fault: LithomlError | None = None
    _uses: dict[tuple[str, str, str], pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def warnings(self) -> list[str]:
        """What the checks of the chemistry found."""
        return [] if self.table is None else [f"Check: {x}" for x in check_table(self.table)]

    @cached_property
    def account(self) -> dict[str, Any]:
        """How the table was read."""
        assert self.table is not None
        described, table = describe_table(self.table), self.table
        details = {k: v for k, v in described.tables.items() if not k.startswith("Col")}
        return {
            "lines": list(dict.fromkeys([*described.summary, *described.notes])),
            "preview": grid(described.brief, _PREVIEW_ROWS),
            "columns": [describe_column(table, x) | {"meant": x.resembles} for x in table.columns],
            "tables": {
                k: grid(v.drop(columns="option", errors="ignore")) for k, v in details.items()
            },
        }

    @property
    def names(self) -> list[str]:
        """The headers."""
        return [] if self.table is None else [column.name for column in self.table.columns]

    def uses(self, tool: str, target: str, group: str) -> pd.DataFrame | None:
        """What each column could be used for, as `describe_columns` gives it."""
        from lithoml.automl.columns import uses_of_columns

        target, group = (name if name in self.names else "" for name in (target, group))
        if self.table is not None and (tool, target, group) not in self._uses:
            with suppress(LithomlError):  # The run will say what is wrong.
                column = self.table.column(target) if target else None
                found = uses_of_columns(self.table, tool, column, group or None)
                self._uses[tool, target, group] = found
        return self._uses.get((tool, target, group))


@lru_cache(maxsize=4)
def read(
    path: Path, kind: str, corrections: Corrections = (), model: Path | None = None
) -> FormReading:
    """Read a "table", "crystals", "melts", "formulas", or a table "for a model".

    A correction that fails still leaves a table to look at, where one can be had without it.
    """
    reading = FormReading()
    try:
        _fill(reading, path, kind, ReadOptions(**dict(corrections)), model)
    except LithomlError as error:
        reading.fault = error.with_traceback(None)
        fewer = tuple(pair for pair in corrections if pair[0] != (error.option or "read_as"))
        if reading.table is None and (fewer != corrections or kind != "table"):
            reading.table = read(
                path, "table" if fewer == corrections else kind, fewer, model
            ).table
    return reading


def _fill(
    reading: FormReading, path: Path, kind: str, options: ReadOptions, model: Path | None
) -> None:
    name, _, detail = kind.partition(":")
    if name == "crystals":
        trained = ThermoModel(model)
        sheets = read_sheets(path, options, trained)
        reading.table = as_one(sheets)
        for sheet in sheets:
            SpotReader(trained, uses_melt_columns=not detail).read(sheet, [])
    elif name == "melts":
        trained = ThermoModel(model)
        reading.table = read_melts(path, options, trained)
        offered(reading.table, melt_spots(reading.table, SpotReader(trained), []), None)
    elif name == "formulas":
        reading.table = read_material_table(path, detail or None, options).table
    elif name == "for a model" and model:
        from lithoml.automl.card import RECIPE
        from lithoml.automl.predict import read_for_model

        reading.table = read_for_model(path, options, RECIPE.open(model).card)
    else:
        reading.table = read_table(path, options)


@lru_cache(maxsize=16)
def sheets_of(path: Path) -> list[str]:
    """Return a workbook's sheets; none for another file."""
    with suppress(LithomlError):
        return sheet_names(path.read_bytes())
    return []
