"""Running independent jobs on several cores or a cluster, with results that depend on neither."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits

from lithoml.errors import LithomlError
from lithoml.learning.dask_cluster import connect
from lithoml.progress import Progress, silent

T = TypeVar("T")
Sizes = TypeVar("Sizes")
_IDLE_SECONDS = 300


class WorkerLostError(LithomlError):
    """A worker process was killed."""


@dataclass(frozen=True)
class Run(Generic[Sizes]):
    """How to train: a tool's settings, the seed, the cores to use and where to report progress."""

    settings: Sizes
    seed: int = 0
    jobs: int | None = None
    progress: Progress = silent

    def each(self, task: str, fit: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> list[T]:
        """Return `fit(*call)` for each call, in parallel."""
        return run_jobs(fit, calls, jobs=self.jobs, progress=self.progress, task=task)


@dataclass(frozen=True)
class Workers:
    """Somewhere to make calls: an executor with `cores` cores, or else this process."""

    executor: Executor | None = None
    cores: int = 1

    def stream(
        self, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]], ahead: int = 0
    ) -> Iterator[T]:
        """Yield `function(*args)` in order, drawing on `arguments` a little, or so far, `ahead`."""
        pending: deque[Future[T]] = deque()
        for args in arguments:
            if self.executor is None:
                yield _on_one_thread(function, args)
                continue
            # Dask would look into bare arguments, and may run a tuple that starts with a function.
            pending.append(self.executor.submit(partial(_on_one_thread, function, args)))
            if len(pending) > max(ahead, 2 * self.cores):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


_CLUSTER: ContextVar[Workers | None] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within the block, send jobs to the Dask cluster at this address, if one is given."""
    if not scheduler:
        yield
        return
    with connect(scheduler) as (executor, cores):
        token = _CLUSTER.set(Workers(executor, cores))
        try:
            yield
        finally:
            _CLUSTER.reset(token)


@contextmanager
def workers(jobs: int | None, most: int) -> Iterator[Workers]:
    """The cluster of `on_cluster`, or `jobs` cores (None: all) but no more than `most`."""
    cluster, cores = _CLUSTER.get(), jobs or cpu_count()
    if cluster or min(cores, most) <= 1:
        yield cluster or Workers()
        return
    executor = _pool(cores)
    try:
        yield Workers(executor, min(cores, most))
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        _pool.cache_clear()
        if isinstance(error, TerminatedWorkerError):
            raise WorkerLostError(
                "A worker process was killed, most often for lack of memory. Run the same command "
                "again, with fewer cores (`jobs=`) if memory is short. A screen that writes to a "
                "file resumes where it stopped."
            ) from error
        raise


@lru_cache(maxsize=1)
def _pool(cores: int) -> ProcessPoolExecutor:
    """The one pool of processes. They wait a while for further work, with their imports done."""
    return ProcessPoolExecutor(
        cores,
        timeout=_IDLE_SECONDS,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
        env=dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    )


def run_jobs(
    function: Callable[..., T],
    arguments: Sequence[tuple[Any, ...]],
    *,
    jobs: int | None = None,
    progress: Progress = silent,
    task: str = "Fitting",
) -> list[T]:
    """Return `function(*args)` for each of `arguments`, in order, on `jobs` cores (None: all).

    Each call runs on one thread, since threaded sums round differently from run to run.
    """
    progress(task, 0, len(arguments))
    results: list[T] = []
    with workers(jobs, len(arguments)) as place:
        for result in place.stream(function, arguments, ahead=len(arguments)):
            results.append(result)
            progress(task, len(results), len(arguments))
    return results


def _on_one_thread(function: Callable[..., T], args: tuple[Any, ...]) -> T:
    with threadpool_limits(1):
        return function(*args)


def _end_with_parent(parent: int) -> None:
    """Keep a worker from living on, with its models in memory, after its parent is killed."""

    def watch() -> None:
        _wait_for_end(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for_end(parent: int) -> None:
    if sys.platform == "win32":
        # Windows gives an orphan no new parent, and a launcher may stand between the two.
        import _winapi

        with suppress(OSError):  # It has ended already.
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
