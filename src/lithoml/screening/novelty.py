"""Which compositions are repeats within the space, and which are known to science."""

import json
import sqlite3

import numpy as np

from lithoml.datasets.known import KnownCompounds
from lithoml.errors import OutputError, download_advice
from lithoml.screening.candidates import Candidates
from lithoml.supercon.known import supercon_records

REPEAT = "Equal to an earlier composition"
MAIN_LISTS = ("mp_made", "cod_formulas", "supercon_stanev", "supercon_mdr")
FETCH_RECORDS = download_advice(*MAIN_LISTS)


class Seen:
    """The keys of the compositions met so far. They are kept on disk, so that memory stays flat."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # A temporary file, which not even a kill leaves behind.
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;"
            "CREATE TABLE seen (key INTEGER PRIMARY KEY, chunk INTEGER)"
        )
        self._chunks = 0

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Remember the keys; return which were met for the first time."""
        distinct, first = np.unique(keys, return_index=True)
        self._chunks += 1
        given, old = [self._chunks, json.dumps(distinct.tolist())], []
        try:
            added = self._db.execute(
                "INSERT OR IGNORE INTO seen SELECT value, ? FROM json_each(?)", given
            )
            if added.rowcount < len(distinct):
                query = "SELECT key FROM seen WHERE chunk < ? AND key IN "
                query += "(SELECT value FROM json_each(?))"
                old = self._db.execute(query, given).fetchall()
        except sqlite3.OperationalError as error:
            raise OutputError(
                f"Cannot write in the temporary folder: {error}. Make room, or set TMPDIR."
            ) from error
        is_new = np.zeros(len(keys), dtype=bool)
        is_new[first] = ~np.isin(distinct, np.array(old, dtype=np.int64))
        return is_new

    def are_new(self, read: Candidates) -> np.ndarray:
        """Mark the first of equal compositions, and each row that could not be read."""
        return self.add(read.keys) | (read.keys == 0)

    def close(self) -> None:
        self._db.close()


class Records:
    """The lists of known compounds and SuperCon's values, as far as they are on this machine."""

    def __init__(self) -> None:
        self._known, self._superconductors = KnownCompounds(), supercon_records()
        self.present = tuple(self._known.listings)

    def marked(self, read: Candidates) -> Candidates:
        """Add what is on record. What no data set on this machine can tell stays NaN."""
        order, gaps = np.argsort(read.keys.view(np.uint64)), np.full(len(read), np.nan)
        keys, back = (
            read.keys.view(np.uint64)[order],
            np.argsort(order),
        )  # Sorted, they are found sooner.
        sources, made = self._known.sources(keys), self._known.listings.get("mp_made")
        found = self._superconductors.look_up(keys) if self._superconductors else {}
        tc = found.get("Tc_known_K", gaps)
        sources[np.isfinite(tc) & (sources == "")] = "SuperCon"
        columns = {
            "known": (sources != "").astype(float) if self.present else gaps,
            "recorded_as_made": made.holds(keys).astype(float) if made else gaps,
            "Tc_known_K": tc.round(3),
            "known_from": sources,
        }
        flags = {"under_pressure": found["under_pressure"][back]} if found else {}
        return read.adding({name: values[back] for name, values in columns.items()}, flags)
