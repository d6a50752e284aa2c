"""Which compositions are repeats within the space."""

import tempfile

import numpy as np
import pandas as pd

from lithoml.errors import OutputError

REPEAT = "Equal to an earlier composition"
_PAGE_OF_ZEROS = bytes(2**20)


class Seen:
    """The keys met so far, in a hash table that is mapped from a temporary file.

    The system keeps in memory as much of it as there is room for.
    """

    def __init__(self, most: int) -> None:
        try:
            with tempfile.TemporaryFile() as file:
                # Writing it out now finds a full disk, which a mapped page could not report.
                file.writelines([_PAGE_OF_ZEROS] * (16 * most // len(_PAGE_OF_ZEROS) + 1))
                file.flush()
                self._slots = np.asarray(np.memmap(file, np.int64, "r+"))
        except OSError as error:
            message = f"Cannot write in the temporary folder: {error}. Make room, or set TMPDIR."
            raise OutputError(message) from error

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Remember the keys. Mark the first of equal ones, and each 0, which is an unread row."""
        is_new = keys == 0
        rows = np.flatnonzero(~pd.Index(keys).duplicated() & ~is_new)
        places = keys[rows] >> 16
        while len(rows):
            places %= len(self._slots)
            is_free = self._slots[places] == 0
            self._slots[places[is_free]] = keys[rows[is_free]]
            is_home = self._slots[places] == keys[rows]
            is_new[rows[is_home & is_free]] = True
            rows, places = rows[~is_home], places[~is_home] + 1
        return is_new
