"""Which compositions are repeats within the space, and which are known to science."""

import json
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd

from lithoml.screening.stages import KNOWN_COLUMNS, Candidates
from lithoml.supercon.known import known_superconductors, measured_tc
from lithoml.synth import entries

REPEAT = "Equal to an earlier composition"
FETCH_RECORDS = "`lithoml data fetch` with mp_made, mp_unlabeled, supercon_stanev and supercon_mdr"


class Seen:
    """The keys of the compositions met so far. They are kept on disk, so that memory stays flat."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # A temporary file, which not even a kill leaves behind.
        self._db.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE seen (key INTEGER PRIMARY KEY)"
        )

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Remember the keys; return which were met for the first time."""
        distinct, first = np.unique(keys, return_index=True)
        listed, given = "SELECT value FROM json_each(?)", [json.dumps(distinct.tolist())]
        old = self._db.execute(f"{listed} WHERE value IN seen", given).fetchall()
        self._db.execute(f"INSERT OR IGNORE INTO seen {listed}", given)
        is_new = np.zeros(len(keys), dtype=bool)
        is_new[first] = ~np.isin(distinct, np.array(old, dtype=np.int64))
        return is_new

    def without_repeats(self, read: Candidates) -> Candidates:
        """Keep the first of equal compositions, and each row that could not be read."""
        return read.keeping(self.add(read.keys) | (read.keys == 0), REPEAT)

    def close(self) -> None:
        self._db.close()


class Records:
    """The compounds of the Materials Project and SuperCon, as far as they are on this machine."""

    def __init__(self) -> None:
        self._superconductors = known_superconductors()
        self.present = (entries.has_table(), self._superconductors is not None)

    def marked(self, new: Candidates) -> Candidates:
        """Add `KNOWN_COLUMNS`. What no data set on this machine can tell stays empty."""
        fractions, index = new.fractions.toarray(), new.table.index
        made = pd.Series(pd.NA, index, "boolean")
        tc = pd.Series(np.nan, index)
        if self.present[0]:
            made[:] = entries.is_recorded_as_made(fractions)
        if self._superconductors:
            tc[:] = measured_tc(fractions, self._superconductors).round(3)
        known = made.fillna(False) | tc.notna() if any(self.present) else made
        columns = dict(zip(KNOWN_COLUMNS, (known, made, tc), strict=True))
        return replace(new, table=new.table.assign(**columns))
