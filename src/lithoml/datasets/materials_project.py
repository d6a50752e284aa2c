"""What the Materials Project records about an id or a composition."""

import os
from collections.abc import Sequence

import numpy as np

from lithoml.chemistry.formula import written
from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import (
    ENTRY_SETS,
    Listing,
    indexed,
    listing,
    plain_fractions,
    read_public,
)
from lithoml.datasets.mp_structures import open_structures
from lithoml.errors import DatasetError, download_advice
from lithoml.io.materials import ProjectEntry
from lithoml.io.structure import Structure


def entry_listings() -> list[Listing]:
    """The made and the unlabeled entries, if both tables are on this machine."""
    found = [each for name in ENTRY_SETS if (each := listing(_entries, name))]
    return found if len(found) == len(ENTRY_SETS) else []


def _entries(name: str) -> Arrays:
    table = read_public(name)
    formulas = table["composition"].str.replace(r"(?<=[A-Za-z])1(?!\d)", "", regex=True)
    labels = formulas + " (" + table["id"] + ")"
    fractions = plain_fractions(table["composition"])
    return indexed(fractions, ENTRY_SETS[name], ids=table["id"], formulas=formulas, labels=labels)


def hull_energies(keys: np.ndarray) -> np.ndarray:
    """The computed energy of each composition's lowest polymorph; NaN if none is on the machine."""
    found = listing(_hull_energies, "mp_hull")
    return found.values("energies", keys) if found else np.full(len(keys), np.nan)


def _hull_energies(name: str) -> Arrays:
    table = read_public(name).sort_values("ehull_target")
    return indexed(plain_fractions(table["composition"]), False, energies=table["ehull_target"])


def look_up_ids(ids: Sequence[str], structures: bool) -> tuple[dict[str, ProjectEntry], list[str]]:
    """Find ids through the API if MP_API_KEY is set, and else on this machine; and give notes."""
    found, notes = _on_this_machine(ids, structures), []
    if key := os.environ.get("MP_API_KEY", "").strip():
        from lithoml.datasets.mp_api import live_entries

        try:
            for name, entry in live_entries(ids, key, structures):
                stored = found[name].structure if name in found else None
                found[name] = ProjectEntry(
                    entry.formula, entry.structure or stored, entry.is_deprecated
                )
        except DatasetError as error:
            notes.append(str(error))
    elif not entry_listings() and len(found) < len(ids):
        advice = download_advice(*ENTRY_SETS)
        notes.append(f"Materials Project ids need its tables, or a key in MP_API_KEY: {advice}.")
    return found, notes


def _on_this_machine(ids: Sequence[str], structures: bool) -> dict[str, ProjectEntry]:
    formulas: dict[str, str] = {}
    for entries in entry_listings():
        rows = np.flatnonzero(np.isin(entries.stored["ids"], np.array(ids, "S")))
        formulas |= zip(
            *(entries.stored[x][rows].astype(str) for x in ("ids", "formulas")), strict=True
        )
    found = {name: ProjectEntry(str(formula)) for name, formula in formulas.items()}
    if pack := structures and open_structures():
        for row in np.flatnonzero(np.isin(pack.id, ids)):
            name, crystal = str(pack.id[row]), pack.crystal(row)
            formula = formulas.get(name) or written(crystal.formula_unit)
            found[name] = ProjectEntry(formula, Structure(name, crystal=crystal))
    return found
