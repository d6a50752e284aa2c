"""Finding a data set on this machine, and downloading it when it is not there."""

import hashlib
import os
import tempfile
import zipfile
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from lithoml.datasets.registry import Dataset, dataset, datasets_named, registry
from lithoml.errors import DatasetError
from lithoml.io.output import staged
from lithoml.progress import Progress, silent

TIMEOUT_SECONDS = 30


def data_folder() -> Path:
    """Return the folder that LITHOML_DATA names, or else the user's cache."""
    return Path(os.environ.get("LITHOML_DATA") or user_cache_path("lithoml")).expanduser()


def local_dataset(name: str) -> Path | None:
    """Return the data set's file if it is on this machine and intact. Never downloads."""
    entry = dataset(name)
    path = data_folder() / entry.file
    intact = path.is_file() and _digest(path, path.stat().st_ctime_ns) == entry.sha256
    return path if intact else None


@cache
def _digest(path: Path, _changed: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fetch_dataset(name: str = "evidence", *others: str, progress: Progress = silent) -> Path:
    """Return the data set's file, downloading it first if need be.

    Parameters
    ----------
    name : str
        One of those of `list_datasets`, or "evidence" for all whose records the results show.
    *others : str
        Further data sets to download.
    progress : callable, optional
        Called with the task, the bytes that have come and the bytes in all, or 0 if unknown.

    Examples
    --------
    >>> fetch_dataset("etna_cpx").suffix  # doctest: +SKIP
    '.xlsx'
    """
    first, *_ = [_fetched(entry, progress) for entry in datasets_named([name, *others])]
    return first


def _fetched(entry: Dataset, progress: Progress) -> Path:
    path = data_folder() / entry.file
    if local_dataset(entry.name):
        return path
    if path.exists():
        raise DatasetError(
            f"{path} is not the published {entry.name}: its hash differs. "
            "Move or delete it, and it will be downloaded afresh."
        )
    try:
        content = _download(entry, progress)
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DatasetError(
            f"Could not download {entry.name} from {entry.url}: {_cause(error)}, or set "
            f"LITHOML_DATA to a folder that holds {entry.file}."
        ) from error
    except ValueError as error:
        raise DatasetError(
            f"What {entry.url} sent is not the published {entry.name}: its hash differs. "
            "Nothing was kept. Try again, or on another network."
        ) from error
    with staged(path) as draft:
        draft.write_bytes(content)
    return path


def _cause(error: OSError) -> str:
    """Say whose fault a failure is (the server's, the network's or the disk's), and the mend."""
    from requests import HTTPError, RequestException

    if isinstance(error, HTTPError) and error.response is not None:
        status = error.response.status_code
        if status in (404, 410):
            return f"the server no longer has that file ({status}). Upgrade lithoml"
        if status in (401, 403, 407, 451):
            return f"the server or a proxy refused it ({status}). Try another network"
        return f"the server could not send it ({status}). Try again later"
    if isinstance(error, RequestException):
        return f"there was no answer ({type(error).__name__}). Check the connection"
    place = error.filename or "the disk"
    return f"it cannot be written to {place} ({error.strerror}). Make room or allow writing there"


@dataclass
class _Bar:
    """What pooch takes for a progress bar."""

    task: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, more: int) -> None:
        self.done += more
        self.progress(self.task, min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """There is nothing to close."""


def _download(entry: Dataset, progress: Progress) -> bytes:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    bar = _Bar(f"Downloading {entry.name}", progress)
    with tempfile.TemporaryDirectory() as scratch:
        downloaded = pooch.retrieve(
            entry.url,
            f"sha256:{entry.archive_sha256 or entry.sha256}",
            fname="download",
            path=scratch,
            downloader=pooch.HTTPDownloader(bar, 2**16, timeout=TIMEOUT_SECONDS),
        )
        if entry.member is None:
            return Path(downloaded).read_bytes()
        with zipfile.ZipFile(downloaded) as archive:
            return archive.read(entry.member)


def list_datasets() -> pd.DataFrame:
    """Return the registry as a table, saying which data sets are on this machine.

    Examples
    --------
    >>> "etna_cpx" in list_datasets()["name"].tolist()
    True
    """
    return pd.DataFrame(
        {**asdict(entry), "on_this_machine": local_dataset(name) is not None}
        for name, entry in registry().items()
    )
