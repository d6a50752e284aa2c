"""The finished chunks of a run, kept beside its output until that is written, to resume from."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.errors import OutputError
from lithoml.screening.stages import Scored
from lithoml.version import __version__

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS chunks (about BLOB, csv BLOB, keys BLOB);
COMMIT;
"""

Packed = tuple[bytes, bytes, bytes]
"""A chunk as the journal stores it: plain data, since loading a pickle could run code."""


def packed(chunk: Scored) -> Packed:
    """Pack a chunk, which a worker can do."""
    tables = [
        [{name: str(kind) for name, kind in table.dtypes.items()}, table.to_json(orient="values")]
        for table in (chunk.best, chunk.rows)
    ]
    counts = [chunk.faults, chunk.dropped, chunk.kept, chunk.known]
    about = json.dumps([tables, chunk.elements.tolist(), counts]).encode()
    return zlib.compress(about, 1), chunk.csv, chunk.keys.tobytes()


class Journal:
    """Scored chunks, in order. Each is stored whole or not at all."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.executescript(_SCHEMA)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM chunks").fetchone()[0])

    def append(self, chunk: Packed) -> None:
        with self._db:
            self._db.execute("INSERT INTO chunks VALUES (?, ?, ?)", chunk)

    def chunks(self) -> Iterator[Scored]:
        """The chunks stored so far, without their CSV."""
        for about, keys in self._db.execute("SELECT about, keys FROM chunks ORDER BY rowid"):
            tables, elements, counts = json.loads(zlib.decompress(about))
            best, rows = (
                pd.DataFrame(json.loads(cells), columns=list(kinds), dtype=object).astype(kinds)
                for kinds, cells in tables
            )
            yield Scored(
                best, rows, b"", np.frombuffer(keys, np.int64), np.array(elements), *counts
            )

    def csv(self) -> Iterator[bytes]:
        """The CSV lines of each chunk."""
        return (lines for (lines,) in self._db.execute("SELECT csv FROM chunks ORDER BY rowid"))


def journal_path(output: Path, job: object) -> Path:
    """The name holds a hash of all that decides the answer, so no other job can take it up."""
    fingerprint = hashlib.sha256(repr((__version__, job)).encode()).hexdigest()[:20]
    return output.with_name(f"{output.name[:50]}.{fingerprint}.resume")


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Open or start a journal. It is deleted if the block ends well, or if it holds nothing."""
    is_spent = not path.exists()
    try:
        with closing(sqlite3.connect(path, timeout=1)) as db:
            journal = Journal(db)
            try:
                is_spent = False
                yield journal
                is_spent = True
            finally:
                is_spent = is_spent or not len(journal)
    except (sqlite3.Error, zlib.error) as error:
        raise OutputError(
            f"Cannot keep the run's progress in {path}: {error}. See that the same screen is not "
            "already running and that the disk has room, or delete that file to start afresh."
        ) from error
    finally:
        if is_spent:
            path.unlink(missing_ok=True)
