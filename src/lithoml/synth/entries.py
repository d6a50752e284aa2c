"""What the Materials Project's tables on this machine say of a composition. It enters no score."""

import numpy as np

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.derived import Arrays
from lithoml.datasets.download import fetch_dataset
from lithoml.datasets.known import listed_by
from lithoml.datasets.materials_project import entry_listings, hull_energies
from lithoml.learning.model.file import Model


def is_recorded_as_made(fractions: np.ndarray) -> np.ndarray:
    """Which rows of a fraction matrix have a polymorph that the Materials Project records as made.

    If its table is not on this machine, this downloads it.
    """
    fetch_dataset("mp_made")
    return np.array(["Materials Project" in x for x in listed_by(composition_keys(fractions))])


def entry_records(keys: np.ndarray, _model: Model, fractions: np.ndarray | None) -> Arrays:
    """Return each composition's entries, its hull energy, and the nearest made compounds."""
    found = dict.fromkeys(("mp_ids", "mp_ids_made", "nearest_made"), np.full(len(keys), "", object))
    if entries := entry_listings():
        made, unlabeled = (each.texts("ids", keys) for each in entries)
        every = map(list.__add__, made, unlabeled)
        for name, ids in (("mp_ids", every), ("mp_ids_made", made)):
            found[name] = np.array([" ".join(sorted(each)) for each in ids], dtype=object)
        if fractions is not None:
            found["nearest_made"] = entries[0].closest(fractions)
    return found | {"mp_e_hull_eV": hull_energies(keys)}
