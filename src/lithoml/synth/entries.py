"""What the Materials Project records about a composition or an id. None of it enters the score."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.download import local_dataset
from lithoml.errors import DatasetError
from lithoml.learning.model.steps import BLOCK_ROWS
from lithoml.synth.compounds import plain_fractions
from lithoml.synth.data import ENTRY_SETS, read_entries

FETCH_TABLE = "run `lithoml data fetch mp_made mp_unlabeled`"
NOT_LISTED = {"recorded_as_made": None, "mp_ids": "", "mp_ids_made": ""}
"""What stands in for `list_entries` on a machine without the table."""


def has_table() -> bool:
    """Whether the Materials Project's table is on this machine. Nothing here downloads it."""
    return all(map(local_dataset, ENTRY_SETS))


@cache
def _entries() -> pd.DataFrame:
    """Each entry's id, formula and label, indexed by the key of its composition."""
    entries = read_entries()
    formula_of_entry, formulas = pd.factorize(entries["composition"])
    keys = [
        composition_keys(plain_fractions(formulas[start : start + BLOCK_ROWS].tolist()))
        for start in range(0, len(formulas), BLOCK_ROWS)
    ]
    return entries.set_index(np.concatenate(keys)[formula_of_entry])


@cache
def _made_keys() -> pd.Index:
    return _entries().query("made").index.unique()


def is_recorded_as_made(fractions: np.ndarray) -> np.ndarray:
    """Which rows of a fraction matrix have a polymorph that is recorded as made.

    Ask `has_table` first: without the table, this downloads it.
    """
    return _made_keys().get_indexer(composition_keys(fractions)) >= 0


def list_entries(fractions: np.ndarray) -> dict[str, np.ndarray]:
    """For each row, whether it is recorded as made, the ids of its entries, and of those made."""
    keys = composition_keys(fractions)
    found = _entries()[_entries().index.isin(keys)]
    return {
        "recorded_as_made": is_recorded_as_made(fractions),
        "mp_ids": _joined_ids(found, keys),
        "mp_ids_made": _joined_ids(found[found["made"]], keys),
    }


def _joined_ids(entries: pd.DataFrame, keys: np.ndarray) -> np.ndarray:
    ids = defaultdict(list)
    for key, name in entries["id"].items():
        ids[key].append(name)
    return np.array([" ".join(sorted(ids.get(key, ()))) for key in keys.tolist()], dtype=object)


def look_up_ids(ids: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The formulas of ids, from the API if MP_API_KEY is set and else from the table; and notes."""
    found, notes = {}, []
    if offline := has_table():
        entries = _entries()[_entries()["id"].isin(ids)]
        formulas = entries["composition"].str.replace(r"(?<=[A-Za-z])1(?!\d)", "", regex=True)
        found = dict(zip(entries["id"], formulas, strict=True))
    if key := os.environ.get("MP_API_KEY", "").strip():
        from lithoml.synth.api import live_formulas

        try:
            found.update(live_formulas(ids, key))
        except DatasetError as error:
            notes.append(str(error))
    elif not offline:
        notes.append(f"To look up Materials Project ids, set MP_API_KEY, or {FETCH_TABLE}.")
    return found, notes
