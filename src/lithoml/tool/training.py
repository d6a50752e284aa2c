"""A user's own training data, which means the same in every tool."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lithoml.io.tables import ReadOptions, Source, Table


@dataclass(frozen=True, eq=False)
class OwnData:
    """`data` stands in place of the public data; `add_data` is added to whichever is used."""

    data: Source | None = None
    add_data: Source | None = None

    @property
    def uses_public(self) -> bool:
        """Whether the public data are trained on."""
        return self.data is None

    @property
    def sources(self) -> list[Source]:
        """The user's tables."""
        return [source for source in (self.data, self.add_data) if source is not None]

    @property
    def paths(self) -> list[Path]:
        """Those that are files, for `Result.inputs`."""
        return [Path(source) for source in self.sources if isinstance(source, str | Path)]


class FormulaRows(NamedTuple):
    """A user's table of formulas. A row that could not be read has no fractions."""

    table: Table
    column: str
    formulas: np.ndarray
    fractions: np.ndarray
    notes: list[str]

    def left_out(self, usable: np.ndarray, lacking: str) -> list[str]:
        """Return a note on the rows that are not `usable`, if there are any."""
        rows = self.table.layout.name_rows(self.table.source_rows[~usable])
        return [] if usable.all() else [f"Left out, for want of {lacking}: {rows}."]


def read_formula_rows(source: Source, column: str | None, reading: ReadOptions) -> FormulaRows:
    """Read a table whose rows are compounds to train on."""
    from lithoml.io.formula_table import read_material_table
    from lithoml.io.materials import Materials

    listed, materials = read_material_table(source, column, reading), Materials()
    materials.add_listed(listed)
    (fractions,) = materials.fraction_blocks(len(materials))
    formulas = np.array(materials.texts, dtype=object)
    return FormulaRows(listed.table, listed.column, formulas, fractions, materials.all_notes())
