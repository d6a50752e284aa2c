"""The list of public data sets, each with its address, hash, licence and citation."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from lithoml.errors import DatasetError, suggestion


@dataclass(frozen=True)
class Dataset:
    """One public file. If `member` is set, it is that file inside the zip at `url`."""

    name: str
    file: str
    description: str
    licence: str
    citation: str
    url: str
    sha256: str
    member: str | None = None
    archive_sha256: str | None = None
    evidence: bool = False
    """Whether results show what it holds, when it is on the machine."""


@cache
def registry() -> dict[str, Dataset]:
    """Return every data set by name."""
    subjects = sorted((files(__package__) / "sources").iterdir(), key=str)
    entries = tomllib.loads("\n".join(each.read_text(encoding="utf-8") for each in subjects))
    return {name: Dataset(name, **entry) for name, entry in entries.items()}


def datasets_named(names: Iterable[str]) -> list[Dataset]:
    """Look up data sets. "evidence", or no name, stands for all whose records the results show."""
    evidence = [entry for entry in registry().values() if entry.evidence]
    named = (evidence if name == "evidence" else [dataset(name)] for name in names)
    return [entry for entries in named for entry in entries] or evidence


def dataset(name: str) -> Dataset:
    """Look up a data set by its name or its file name."""
    try:
        return registry()[PurePosixPath(name).name.partition(".")[0].lower()]
    except KeyError:
        raise DatasetError(
            f"There is no data set {name!r}.{suggestion(name, registry())} "
            "The list of data sets shows them all."
        ) from None
