"""Starting, watching and stopping the processes that do the work."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lithoml.datasets.download import data_folder
from lithoml.errors import InputError, OutputError
from lithoml.web.store import Store, StoredRun, read_json
from lithoml.web.worker import serve_jobs

MOST_JOBS = 4
_SILENCE_SECONDS = 10


class Worker:
    """A process that runs jobs, and the pipe to it. It is spawned, as every system allows."""

    def __init__(self, uploads: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, its_end = context.Pipe()
        places = uploads, data_folder().resolve()
        self.process = context.Process(target=serve_jobs, args=(its_end, *places))
        self.process.start()
        its_end.close()

    def do(self, run: StoredRun) -> bool:
        """Wait until a run has ended, and say whether this worker can take another."""
        with suppress(OSError, EOFError):
            self.pipe.send(run.folder)
            return bool(self.pipe.recv()) and self.process.is_alive()
        return False

    def kill(self) -> None:
        """End the process, and whatever it started."""
        if sys.platform != "win32" and self.process.pid and self.process.is_alive():
            with suppress(OSError):  # It may not lead a group of processes yet.
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()


class Jobs:
    """The worker processes of one server. One is kept waiting, with the models loaded."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._working: dict[str, Worker] = {}
        self._spare: Worker | None = None
        self._lock = threading.RLock()
        self._is_stopped = False
        atexit.register(self.stop_all)  # Python would otherwise wait for the workers.

    def warm_up(self) -> None:
        """Start a worker for the next job, unless one is waiting."""
        with self._lock:
            if not (self._is_stopped or (self._spare and self._spare.process.is_alive())):
                self._spare = Worker(self.store.uploads)

    def start(self, **description: Any) -> StoredRun:
        """Record a run, and give it to a worker."""
        with self._lock:
            if len(self._working) >= MOST_JOBS:
                raise InputError(f"{MOST_JOBS} jobs are running. Wait for one, or cancel it.")
            self.warm_up()
            run, worker, self._spare = self.store.new_run(**description), self._spare, None
            assert worker
            self._working[run.id] = worker
        threading.Thread(target=self._watch, args=(run, worker), daemon=True).start()
        return run

    def _watch(self, run: StoredRun, worker: Worker) -> None:
        is_free = worker.do(run)
        with self._lock:
            if is_free and self._spare is None:
                self._spare = worker
            else:
                worker.kill()
            if not run.outcome:
                with suppress(OutputError):  # It may have been deleted meanwhile.
                    run.end("failed")
            del self._working[run.id]
            self.warm_up()

    def status(self, run: StoredRun) -> dict[str, Any]:
        """Return a run's `state`, with its progress or its `error`, which a killed job lacks."""
        alive, pulse = run.id in self._working, run.folder / "progress.json"
        with suppress(OSError):  # Another copy of the app may be running it.
            alive |= time.time() - pulse.stat().st_mtime < _SILENCE_SECONDS
        if outcome := run.outcome:
            return outcome
        if not alive:
            return {"state": "failed", "error": ""}
        news = {"task": "Starting", "done": 0, "total": 0} | read_json(pulse)
        return {"state": "running", "answered": run.is_answered} | news

    def is_running(self, run: StoredRun) -> bool:
        """Say whether a run may yet write something."""
        return self.status(run)["state"] == "running"

    def wait(self, run: StoredRun, until: Callable[[], bool], seconds: float = 600) -> None:
        """Wait until something holds, the run has ended or the time is up."""
        limit = time.monotonic() + seconds
        while not until() and self.is_running(run) and time.monotonic() < limit:
            time.sleep(0.02)

    def cancel(self, run: StoredRun) -> None:
        """Stop a run's worker, if it has one."""
        with self._lock:
            if (worker := self._working.get(run.id)) and not run.outcome:
                run.end("cancelled")
                worker.kill()

    def stop_all(self) -> None:
        """Stop every worker; their runs will show as failed."""
        with self._lock:
            self._is_stopped = True
            for worker in filter(None, [*self._working.values(), self._spare]):
                worker.kill()
