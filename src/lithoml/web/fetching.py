"""Downloading public data sets in the background, one after another."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lithoml.datasets.download import fetch_dataset
from lithoml.errors import LithomlError


class Fetching:
    """`waiting` holds the data sets that are on their way, and `errors` why others did not come."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.errors: dict[str, str] = {}
        self._news: dict[str, Any] = {}
        self._pool = ThreadPoolExecutor(1)

    def start(self, name: str) -> None:
        """Fetch a data set when its turn comes."""
        if name not in self.waiting:
            self.waiting.append(name)
            self.errors.pop(name, None)
            self._pool.submit(self._fetch, name)

    def _fetch(self, name: str) -> None:
        def progress(task: str, done: int, total: int) -> None:
            self._news = {
                "task": f"{task} ({len(self.waiting)} to go)",
                "done": done,
                "total": total,
            }

        try:
            progress(f"Downloading {name}", 0, 0)
            fetch_dataset(name, progress=progress)
        except LithomlError as error:
            self.errors[name] = str(error)
        finally:
            self.waiting.remove(name)

    def status(self) -> dict[str, Any]:
        """Say how it stands, as a run does."""
        return {"state": "running" if self.waiting else "done", "task": "Starting"} | self._news

    def stop(self) -> None:
        """Drop the downloads that have not begun."""
        self._pool.shutdown(wait=False, cancel_futures=True)
