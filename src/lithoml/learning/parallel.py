"""Running independent jobs on several cores, with results that do not depend on how many."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from lithoml.progress import Progress, silent

T = TypeVar("T")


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
    calls = (delayed(_on_one_thread)(function, args) for args in arguments)
    for result in Parallel(n_jobs=jobs or -1, return_as="generator")(calls):
        results.append(result)
        progress(task, len(results), len(arguments))
    return results


def _on_one_thread(function: Callable[..., T], args: tuple[Any, ...]) -> T:
    with threadpool_limits(1):
        return function(*args)
