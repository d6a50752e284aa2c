"""The compounds that the data sets on this machine list. Nothing here enters a score."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import FormulaError, parse_formula
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.derived import Arrays, remembered
from lithoml.datasets.download import fetch_dataset, local_dataset
from lithoml.datasets.registry import dataset

MADE_LISTS = {
    "mp_made": ("Materials Project", "composition"),
    "cod_formulas": ("COD", "matter"),
    "supercon_stanev": ("SuperCon", "name"),
    "supercon_mdr": ("SuperCon", "element"),
    "ima_minerals": ("IMA", "IMA Chemistry (plain)"),
    "band_gaps": ("Konno 2020", "composition"),
    "hosono": ("Hosono 2015", "matter"),
    "bartel_abx3": ("Bartel 2019", "ABX3"),
    "bartel_double": ("Bartel 2019", "A2BBX6"),
    "filip_perovskites": ("Filip 2018", "Compound"),
    "filip_non_perovskites": ("Filip 2018", "Compound"),
    "chalcogenide_abx3": ("Sopiha 2022", "material"),
}
"""The data sets of compounds that exist: the source to name, and the column of formulas."""

_FORMULA_COLUMNS = {name: column for name, (_, column) in MADE_LISTS.items()} | {
    "mp_unlabeled": "composition"
}
_HARMLESS = {"deuterium", "variable_assumed", "oxygen_estimated", "shared_site"}
_GUESSED_AMOUNTS = {"variable_assumed", "oxygen_estimated"}
_BLOCK_ROWS = 8192


def read_public(name: str) -> pd.DataFrame:
    """Return a public table of compounds, downloading it if need be. NaN is a formula in it."""
    path = fetch_dataset(name)
    if name == "filip_non_perovskites":  # Its rows have a second cell that its header lacks.
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = [row[:2] for row in csv.reader(lines) if row][1:]
        return pd.DataFrame(rows, columns=["Compound", "Structure"])
    separator, skipped = ("\t", 2) if name == "supercon_mdr" else (",", 0)
    table = pd.read_csv(path, sep=separator, skiprows=skipped, keep_default_na=False)
    return table.rename(columns=str.strip)


def plain_fractions(formulas: Iterable[str], allowed: Iterable[str] = _HARMLESS) -> np.ndarray:
    """The fraction matrix of formulas; zeros for one that is unreadable or doubtful."""
    flags = set(allowed)

    def amounts(text: str) -> dict[str, float]:
        try:
            formula = parse_formula(text)
        except FormulaError:
            return {}
        return formula.amounts if flags.issuperset(formula.flags) else {}

    return fraction_matrix([amounts(text) for text in formulas])


@dataclass(frozen=True, eq=False)
class Listing:
    """A data set's compounds in the order of their keys, with their formulas and any ids."""

    stored: Arrays

    @property
    def keys(self) -> np.ndarray:
        return self.stored["keys"]

    def text(self, name: str, rows: np.ndarray) -> list[str]:
        """Return the "formulas" or the "ids" of some rows."""
        return [each.decode() for each in self.stored[name][rows].tolist()]

    def spans(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return where the rows with each key start and stop."""
        return np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, "right")

    def holds(self, keys: np.ndarray) -> np.ndarray:
        """Which keys are those of a listed compound."""
        return self.keys.take(np.searchsorted(self.keys, keys), mode="clip") == keys

    @cached_property
    def fractions(self) -> np.ndarray:
        """The fraction matrix, with zeros for each polymorph but a composition's first."""
        matrix = np.zeros((len(self.keys), len(SYMBOLS)), np.float32, order="F")
        matrix[self.stored["rows"], self.stored["elements"]] = self.stored["shares"]
        return matrix


def listing(name: str) -> Listing | None:
    """Return a data set's compounds if it is on this machine. Never downloads."""
    path = local_dataset(name)
    return _listing(name, path) if path else None


@cache
def _listing(name: str, _path: Path) -> Listing:
    return Listing(remembered(name, dataset(name).sha256, lambda: _indexed(name)))


def _indexed(name: str) -> Arrays:
    """A record must be of this very composition, so one with a guessed amount is left out."""
    table = read_public(name)
    formulas, has_ids = table[_FORMULA_COLUMNS[name]].str.strip().tolist(), "id" in table
    keys, cells = [], []
    for start in range(0, len(formulas), _BLOCK_ROWS):
        block = plain_fractions(formulas[start : start + _BLOCK_ROWS], _HARMLESS - _GUESSED_AMOUNTS)
        rows, elements = block.nonzero()
        keys.append(composition_keys(block))
        cells.append((rows + start, elements, block[rows, elements]))
    every = np.concatenate(keys)
    order = np.argsort(every, kind="stable")[np.count_nonzero(every == 0) :]
    if not has_ids:
        return {"keys": np.unique(every[order])}
    rows, elements, shares = map(np.concatenate, zip(*cells, strict=True))
    place = np.empty(len(every), np.int32)
    place[order] = np.arange(len(order))
    # Only the first polymorph stands for its composition in a search of neighbours.
    is_first = np.zeros(len(every), dtype=bool)
    is_first[order[np.unique(every[order], return_index=True)[1]]] = True
    rows, elements, shares = (each[is_first[rows]] for each in (rows, elements, shares))
    return {
        "keys": every[order],
        "formulas": np.array(formulas, "S")[order],
        "ids": table["id"].to_numpy().astype("S")[order],
        "rows": place[rows],
        "elements": elements.astype(np.uint8),
        "shares": shares.astype(np.float32),
    }


class KnownCompounds:
    """All the lists of made compounds that are on this machine."""

    def __init__(self) -> None:
        self.listings = {name: found for name in MADE_LISTS if (found := listing(name))}

    def sources(self, keys: np.ndarray) -> np.ndarray:
        """For each composition's key, the sources that list it; "" if none does."""
        names = list(dict.fromkeys(MADE_LISTS[name][0] for name in self.listings))
        bits = np.zeros(len(keys), dtype=np.int64)
        for name, found in self.listings.items():
            bits |= found.holds(keys) << names.index(MADE_LISTS[name][0])
        distinct, row_of = np.unique(bits, return_inverse=True)
        texts = [", ".join(x for i, x in enumerate(names) if each >> i & 1) for each in distinct]
        return np.array(texts, dtype=object)[row_of]
