"""The evidence that the data sets on this machine hold for a composition. It enters no score."""

import numpy as np

from lithoml.chemistry.composition import nearest_rows
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.download import fetch_dataset
from lithoml.datasets.known import KnownCompounds, Listing, listing
from lithoml.datasets.materials_project import entry_formulas, entry_listings, hull_energies

NEAREST = 3


def is_recorded_as_made(fractions: np.ndarray) -> np.ndarray:
    """Which rows of a fraction matrix have a polymorph that the Materials Project records as made.

    If its table is not on this machine, this downloads it.
    """
    fetch_dataset("mp_made")
    made = listing("mp_made")
    assert made
    return made.holds(composition_keys(fractions))


class Evidence:
    """Looks compositions up in whatever is on this machine. Never downloads."""

    def __init__(self) -> None:
        self.entries, self.known = entry_listings(), KnownCompounds()

    def columns(self, fractions: np.ndarray, with_nearest: bool) -> dict[str, np.ndarray]:
        """Return the records of each row; what no data set can tell stays empty."""
        keys, blank = composition_keys(fractions), np.full(len(fractions), "", dtype=object)
        found = {"known_from": self.known.sources(keys), "mp_e_hull_eV": hull_energies(keys)}
        if self.entries is None:
            unknown = {"recorded_as_made": np.full(len(keys), None)}
            return found | unknown | dict.fromkeys(("mp_ids", "mp_ids_made", "nearest_made"), blank)
        made, unlabeled = (_ids(each, keys) for each in self.entries)
        every = [" ".join(sorted(a + b)) for a, b in zip(made, unlabeled, strict=True)]
        return found | {
            "recorded_as_made": self.entries[0].holds(keys),
            "mp_ids": np.array(every, dtype=object),
            "mp_ids_made": np.array([" ".join(sorted(ids)) for ids in made], dtype=object),
            "nearest_made": _nearest(self.entries[0], fractions) if with_nearest else blank,
        }


def _ids(entries: Listing, keys: np.ndarray) -> list[list[str]]:
    spans = zip(*(ends.tolist() for ends in entries.spans(keys)), strict=True)
    return [entries.text("ids", np.arange(*span)) if span[0] < span[1] else [] for span in spans]


def _nearest(made: Listing, fractions: np.ndarray) -> np.ndarray:
    """The nearest made compositions, each by its first entry."""
    nearest = nearest_rows(fractions, made.fractions, NEAREST)
    rows = np.unique(nearest[nearest >= 0])
    pairs = zip(entry_formulas(made, rows), made.text("ids", rows), strict=True)
    named = {row: f"{formula} ({name})" for row, (formula, name) in zip(rows, pairs, strict=True)}
    return np.array(
        ["; ".join(named[x] for x in row if x >= 0) for row in nearest.tolist()], object
    )
