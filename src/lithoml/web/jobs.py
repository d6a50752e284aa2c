"""Starting, watching and stopping the processes that do the work."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from lithoml.datasets.download import data_folder
from lithoml.errors import InputError, OutputError
from lithoml.web.store import Run, Store, read_json

MOST_JOBS = 4
_SILENCE_SECONDS = 10


class Jobs:
    """The worker processes of one server."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, **description: Any) -> Run:
        """Record a run, and start its worker."""
        if len(self._processes) >= MOST_JOBS:
            raise InputError(f"{MOST_JOBS} jobs are running. Wait for one, or cancel it.")
        run = self.store.new_run(**description)
        with (run.folder / "log.txt").open("wb") as log:
            self._processes[run.id] = subprocess.Popen(
                [sys.executable, "-m", "lithoml.web.worker", str(run.folder)],
                cwd=self.store.uploads,
                env=os.environ | {"LITHOML_DATA": str(data_folder().resolve())},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._watch, args=(run,), daemon=True).start()
        return run

    def _watch(self, run: Run) -> None:
        with self._processes[run.id] as process:
            process.wait()
            _kill(process)  # whatever it left behind
        if not run.outcome:
            with suppress(OutputError):  # it may have been deleted meanwhile
                run.end("failed")
        del self._processes[run.id]

    def status(self, run: Run) -> dict[str, Any]:
        """Return a run's `state`, with its progress or its `error`, which a killed job lacks."""
        alive, pulse = run.id in self._processes, run.folder / "progress.json"
        with suppress(OSError):  # another copy of the app may be running it
            alive |= time.time() - pulse.stat().st_mtime < _SILENCE_SECONDS
        if outcome := run.outcome:
            return outcome
        if alive:
            return {"state": "running", "task": "Starting", "done": 0, "total": 0} | read_json(
                pulse
            )
        return {"state": "failed", "error": ""}

    def cancel(self, run: Run) -> None:
        """Stop a run's worker, if it has one."""
        if process := self._processes.get(run.id):
            if not run.outcome:
                run.end("cancelled")
            _kill(process)
            process.wait()

    def stop_all(self) -> None:
        """Stop every worker; their runs will show as failed."""
        for process in list(self._processes.values()):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
