"""The one look-up of what the data sets on this machine record. Nothing here enters a score."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix, nearest_rows
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import REMARKS, FormulaError, parse_formula
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.derived import Arrays, remembered
from lithoml.datasets.download import fetch_dataset, local_dataset
from lithoml.datasets.recipes import read_recipes
from lithoml.datasets.registry import dataset
from lithoml.errors import download_advice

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
    "recipes_solid_state": ("Kononova 2019", "formula"),
}
"""The data sets of compounds that exist: the source to name, and the column of formulas."""

ENTRY_SETS = {"mp_made": True, "mp_unlabeled": False}
"""The Materials Project's tables, and whether their entries are recorded as made."""
FETCH_EVIDENCE = download_advice("evidence")

_SOURCES = tuple(dict.fromkeys(source for source, _ in MADE_LISTS.values()))
_HARMLESS = {"deuterium", "equal_shares", "variable_assumed", "oxygen_estimated", "shared_site"}
_BLOCK_ROWS = 8192
_NEAREST = 3


def read_public(name: str) -> pd.DataFrame:
    """Return a public table of compounds, downloading it if need be. NaN is a formula in it."""
    path = fetch_dataset(name)
    if name == "recipes_solid_state":
        return read_recipes(path)
    if name == "filip_non_perovskites":  # Its rows have a second cell that its header lacks.
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = [row[:2] for row in csv.reader(lines) if row][1:]
        return pd.DataFrame(rows, columns=["Compound", "Structure"])
    separator, skipped = ("\t", 2) if name == "supercon_mdr" else (",", 0)
    table = pd.read_csv(path, sep=separator, skiprows=skipped, keep_default_na=False)
    return table.rename(columns=str.strip)


def read_entries() -> pd.DataFrame:
    """The entries' `id`, `composition`, and whether each is `made`. Downloads if need be."""
    tables = (read_public(name).assign(made=made) for name, made in ENTRY_SETS.items())
    return pd.concat(tables, ignore_index=True)[["id", "composition", "made"]]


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


def with_few_organics(formulas: pd.Series, one_in: int) -> list[str]:
    """Keep the inorganic formulas, and some of the organic ones, which would swamp the rest."""
    organic = formulas.str.contains("C(?![a-z])") & formulas.str.contains("[HD](?![a-z])")
    return [*formulas[~organic], *formulas[organic].iloc[::one_in]]


@dataclass(frozen=True, eq=False)
class Listing:
    """Compounds in the order of their keys, with columns of numbers or of encoded text."""

    stored: Arrays

    def values(self, name: str, keys: np.ndarray, gap: object = np.nan) -> np.ndarray:
        """Return the first value on record for each key, or else `gap`."""
        places = np.searchsorted(self.stored["keys"], keys)
        found = self.stored["keys"].take(places, mode="clip") == keys
        return np.where(found, self.stored[name].take(places, mode="clip"), np.array(gap))

    def texts(self, name: str, keys: np.ndarray) -> list[list[str]]:
        """Return all the texts on record for each key."""
        starts, stops = (np.searchsorted(self.stored["keys"], keys, x) for x in ("left", "right"))
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        return [[x.decode() for x in self.stored[name][start:stop]] for start, stop in spans]

    def closest(self, fractions: np.ndarray) -> np.ndarray:
        """For each row, the `labels` of the nearest compounds that share an element with it."""
        labels = self.stored["labels"]
        nearest = nearest_rows(fractions, self.fractions, _NEAREST).tolist()
        return np.array(
            [b"; ".join(labels[x] for x in row if x >= 0).decode() for row in nearest], "O"
        )

    @cached_property
    def fractions(self) -> np.ndarray:
        """The fraction matrix, with zeros for each composition's rows but its first."""
        return self.shares_of(np.arange(len(SYMBOLS)))

    def shares_of(self, elements: np.ndarray) -> np.ndarray:
        """Some columns of `fractions`, without building the others."""
        column = np.full(len(SYMBOLS), len(elements))  # The others go to a spare one.
        column[elements] = np.arange(len(elements))
        matrix = np.zeros((len(self.stored["keys"]), len(elements) + 1), np.float32, order="F")
        matrix[self.stored["rows"], column[self.stored["elements"]]] = self.stored["shares"]
        return matrix[:, :-1]


def indexed(
    fractions: np.ndarray, searched: np.ndarray | bool = True, **columns: Iterable
) -> Arrays:
    """Lay out rows for a `Listing`, less the unread. `closest` sees only those `searched`."""
    keys = composition_keys(fractions)
    order = np.argsort(keys, kind="stable")[np.count_nonzero(keys == 0) :]
    is_first = np.diff(keys[order], prepend=0) != 0
    rows, elements = ((fractions.T > 0) & searched).T[order].nonzero()
    rows, elements = rows[is_first[rows]], elements[is_first[rows]]
    arrays = {name: np.array([*values])[order] for name, values in columns.items()}
    return {name: np.char.encode(x) if x.dtype.kind == "U" else x for name, x in arrays.items()} | {
        "keys": keys[order],
        "rows": rows.astype(np.int32),
        "elements": elements.astype(np.uint8),
        "shares": fractions[order[rows], elements].astype(np.float32),
    }


def listing(compute: Callable[..., Arrays], *names: str) -> Listing | None:
    """Return `compute(*names)` if those data sets are all on this machine. Never downloads."""
    if not (names and all(map(local_dataset, names))):
        return None
    return _listing(compute, names, tuple(dataset(name).sha256 for name in names))


@cache
def _listing(compute: Callable[..., Arrays], names: Sequence[str], hashes: object) -> Listing:
    return Listing(remembered(compute.__name__.strip("_"), hashes, lambda: compute(*names)))


def lists_present() -> list[str]:
    """Return the `MADE_LISTS` that are on this machine."""
    return [name for name in MADE_LISTS if local_dataset(name)]


def made_compounds() -> Listing | None:
    """Return the compounds of the lists that are on this machine, if any is."""
    return listing(_made_compounds, *lists_present())


def listed_by(keys: np.ndarray, made: Listing | None = None) -> np.ndarray:
    """For each composition's key, the sources that list it as made; "" if none does."""
    made = made or made_compounds()
    bits = made.values("sources", keys, 0) if made else np.zeros(len(keys), dtype=int)
    row_of, distinct = pd.factorize(bits)
    texts = [", ".join(x for i, x in enumerate(_SOURCES) if each >> i & 1) for each in distinct]
    return np.array(texts, dtype=object)[row_of]


def _made_compounds(*names: str) -> Arrays:
    """A record must be of this very composition, so one with a guessed amount is left out."""
    keys, bits = [], []
    for name in names:
        source, column = MADE_LISTS[name]
        formulas = read_public(name)[column].str.strip().unique()
        for block in np.array_split(formulas, len(formulas) // _BLOCK_ROWS + 1):
            keys.append(composition_keys(plain_fractions(block, REMARKS)))
            bits.append(np.full(len(block), 1 << _SOURCES.index(source), np.int16))
    distinct, row_of = np.unique(np.concatenate(keys), return_inverse=True)
    sources = np.zeros(len(distinct), np.int16)
    np.bitwise_or.at(sources, row_of, np.concatenate(bits))
    return {"keys": distinct, "sources": sources * (distinct != 0)}
