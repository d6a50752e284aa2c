"""What the Materials Project records about an id or a composition."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.derived import Arrays, remembered
from lithoml.datasets.download import local_dataset
from lithoml.datasets.known import Listing, listing, plain_fractions, read_public
from lithoml.datasets.registry import dataset
from lithoml.errors import DatasetError, download_advice
from lithoml.io.materials import Entry
from lithoml.io.structure import Structure

ENTRY_SETS = {"mp_made": True, "mp_unlabeled": False}
"""The Materials Project's tables, and whether their entries are recorded as made."""


def read_entries() -> pd.DataFrame:
    """The entries' `id`, `composition`, and whether each is `made`. Downloads if need be."""
    tables = (read_public(name).assign(made=made) for name, made in ENTRY_SETS.items())
    return pd.concat(tables, ignore_index=True)[["id", "composition", "made"]]


def entry_listings() -> tuple[Listing, Listing] | None:
    """The made and the unlabeled entries, if both tables are on this machine."""
    made, unlabeled = map(listing, ENTRY_SETS)
    return (made, unlabeled) if made and unlabeled else None


def entry_formulas(entries: Listing, rows: np.ndarray) -> list[str]:
    """The formulas of some entries, without the tables' counts of 1."""
    return [re.sub(r"(?<=[A-Za-z])1(?!\d)", "", text) for text in entries.text("formulas", rows)]


def hull_energies(keys: np.ndarray) -> np.ndarray:
    """The computed energy of each composition's lowest polymorph; NaN if none is on the machine."""
    if (path := local_dataset("mp_hull")) is None:
        return np.full(len(keys), np.nan)
    stored = _energies(path)
    places = np.searchsorted(stored["keys"], keys).clip(max=len(stored["keys"]) - 1)
    return np.where(stored["keys"][places] == keys, stored["energies"][places], np.nan)


@cache
def _energies(_path: Path) -> Arrays:
    def lowest() -> Arrays:
        table = read_public("mp_hull")
        keys = composition_keys(plain_fractions(table["composition"]))
        energies = table["ehull_target"].groupby(keys).min().drop(0, errors="ignore")
        return {"keys": energies.index.to_numpy(), "energies": energies.to_numpy()}

    return remembered("mp_hull", dataset("mp_hull").sha256, lowest)


def look_up_ids(ids: Sequence[str], structures: bool) -> tuple[dict[str, Entry], list[str]]:
    """Find ids through the API if MP_API_KEY is set, and else on this machine; and give notes."""
    found, notes = _on_this_machine(ids, structures), []
    if key := os.environ.get("MP_API_KEY", "").strip():
        from lithoml.datasets.mp_api import live_entries

        try:
            for name, entry in live_entries(ids, key, structures):
                stored = found[name].structure if name in found else None
                found[name] = Entry(entry.formula, entry.structure or stored, entry.is_deprecated)
        except DatasetError as error:
            notes.append(str(error))
    elif entry_listings() is None and len(found) < len(ids):
        advice = download_advice(*ENTRY_SETS)
        notes.append(f"Materials Project ids need its tables, or a key in MP_API_KEY: {advice}.")
    return found, notes


def _on_this_machine(ids: Sequence[str], structures: bool) -> dict[str, Entry]:
    formulas: dict[str, str] = {}
    for entries in entry_listings() or ():
        rows = np.flatnonzero(np.isin(entries.stored["ids"], np.array(ids, "S")))
        formulas |= zip(entries.text("ids", rows), entry_formulas(entries, rows), strict=True)
    found = {name: Entry(formula) for name, formula in formulas.items()}
    if structures:
        from lithoml.chemistry.formula import written
        from lithoml.datasets.mp_structures import open_structures

        pack = open_structures()
        for row in np.flatnonzero(np.isin(pack.id, ids)) if pack else ():
            name, crystal = str(pack.id[row]), pack.crystal(row)  # type: ignore[union-attr]
            formula = formulas.get(name) or written(crystal.formula_unit)
            found[name] = Entry(formula, Structure(name, crystal=crystal))
    return found
