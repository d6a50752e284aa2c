"""A user's own training data, which means the same in every tool."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from lithoml.chemistry.keys import composition_keys
from lithoml.errors import InputError
from lithoml.io.read_options import ReadOptions
from lithoml.wording import listing

if TYPE_CHECKING:  # The table reader is slow to load, and predictions import this module.
    from lithoml.io.tables import Source, Table

_YES = re.compile(r"(?i)1([.,]0*)?|true|y(es)?|made|p|positive|perovskite")
_NO = re.compile(r"(?i)0([.,]0*)?|-1|false|no?|u|unlabell?ed|non-?perovskite")
_UNKNOWN = re.compile(r"(?i)unknown|n/?a|nan|[-?]?")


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


@dataclass(frozen=True, eq=False)
class CompositionRows:
    """A fraction matrix to train or score on. A subclass adds arrays with a value for each row."""

    fractions: np.ndarray

    def __len__(self) -> int:
        return len(self.fractions)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = (each.name for each in fields(self))
        return type(self)(*(np.concatenate([getattr(self, x), getattr(other, x)]) for x in names))

    @property
    def keys(self) -> np.ndarray:
        return composition_keys(self.fractions)

    def without(self, other: Self) -> Self:
        """The rows whose composition is not in `other`."""
        return self[~np.isin(self.keys, other.keys)]


class FormulaRows(NamedTuple):
    """A user's table of formulas. An unread or misprinted row has no fractions."""

    table: Table
    column: str
    formulas: np.ndarray
    fractions: np.ndarray
    notes: list[str]

    def strangers(self, name: str) -> list[str]:
        """Return the cells of a column that are neither a yes, a no nor a blank."""
        cells = {cell.strip() for cell in self.table.text(name)}
        return sorted(x for x in cells if not any(k.fullmatch(x) for k in (_YES, _NO, _UNKNOWN)))

    def truths(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Return which rows have a yes in this column, and which a no."""
        if strangers := self.strangers(name):
            held = listing(map(repr, strangers))
            raise InputError(f"The column {name!r} holds {held}. Use 1 or 0, yes or no.", "target")
        cells = [cell.strip() for cell in self.table.text(name)]
        yes, no = (np.array([bool(kind.fullmatch(x)) for x in cells]) for kind in (_YES, _NO))
        return yes, no

    def left_out(self, usable: np.ndarray, lacking: str) -> list[str]:
        """Return a note on the rows that are not `usable`, if there are any."""
        rows = self.table.layout.name_rows(self.table.source_rows[~usable])
        return [] if usable.all() else [f"Left out, for want of {lacking}: {rows}."]


def calibration_error(p: np.ndarray, positive: np.ndarray) -> float:
    """Return the mean distance of probabilities from the shares found, over ten bins."""
    tenth = np.minimum(p * 10, 9).astype(int)
    return float(abs(np.bincount(tenth, p - positive)).sum() / len(p))


def scores_table(scores: Mapping[str, object]) -> pd.DataFrame:
    """Return the figures of a training run, one to a row."""
    return pd.DataFrame(scores.items(), columns=["measure", "value"], dtype=object)


def read_formula_rows(source: Source, column: str | None, reading: ReadOptions) -> FormulaRows:
    """Read a table whose rows are compounds to train on."""
    from lithoml.io.formula_table import read_material_table
    from lithoml.io.materials import Materials

    listed, materials = read_material_table(source, column, reading), Materials()
    materials.add_listed(listed)
    (fractions,) = materials.fraction_blocks(len(materials))
    formulas = np.array(materials.texts, dtype=object)
    return FormulaRows(listed.table, listed.column, formulas, fractions, materials.all_notes())
