"""The `lithoml` program."""

import atexit
import gc
import importlib
import io
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from lithoml.cli import commands
from lithoml.cli.groups import cli
from lithoml.cli.options import speller
from lithoml.errors import LithomlError


def program() -> click.Group:
    """Return the top command with every command attached."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return cli


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. A fault that the user can mend is one message and exit status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # An old console lacks letters such as ³.
    gc.set_threshold(20_000)  # Imports make many objects and no garbage.
    atexit.register(_skip_last_collection)
    with _stopping_cleanly():
        try:
            program()(arguments, prog_name="lithoml")
        except LithomlError as error:
            _fail(speller()(str(error)))
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            _fail(
                f"{error.strerror or error}{place}. Check the name, the rights and the free space."
            )


def _skip_last_collection() -> None:
    """Looking for garbage at the end takes a tenth of a short command, and gains nothing."""
    if "gemmi" not in sys.modules:  # It would report its uncollected objects as leaks.
        gc.freeze()


def _fail(message: str) -> NoReturn:
    from lithoml.cli.terminal import tell

    tell(f"Error: {message}")
    sys.exit(1)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Let SIGTERM unwind the stack as Ctrl+C does, so that drafts and workers are cleared away."""

    def stop(number: int, _frame: object) -> None:
        print("Stopped. No unfinished file was kept.", file=sys.stderr)  # noqa: T201
        sys.exit(128 + number)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
