"""The connection to a Dask cluster. Dask itself moves the jobs of a lost worker to the others."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from lithoml.errors import InputError, LithomlError
from lithoml.version import __version__

CONNECT_SECONDS, WORKER_SECONDS = 10, 60


@contextmanager
def connect(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor for the cluster at this address, and its number of cores."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import get_address_host_port
    except ImportError as error:
        raise InputError('`scheduler=` needs Dask: pip install "lithoml[cluster]".') from error
    try:
        get_address_host_port(scheduler)  # A client with a misspelt address hangs on closing.
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}. Start one with `dask scheduler`, and "
            "give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        _check_workers(client, scheduler)
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (KilledWorker, CancelledError, ConnectionError) as error:
            raise LithomlError(
                f"The cluster at {scheduler} lost the job. See its logs, then run it again."
            ) from error


def _check_workers(client: Any, scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(
            f"The scheduler has no workers. Start some with `dask worker {scheduler}`."
        ) from error
    for worker, version in client.run(
        lambda: __import__("lithoml").__version__, on_error="return"
    ).items():
        if version != __version__:
            raise InputError(f"Install lithoml {__version__} on the worker {worker} ({version}).")
