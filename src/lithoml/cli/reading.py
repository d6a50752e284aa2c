"""The options with which any command's reading of a table can be overridden."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from lithoml.cli.options import with_options
from lithoml.io.read_options import READING, ReadOptions

T = TypeVar("T")


def reading_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add `--sheet` and the other overrides, and pass them to the command as `reading`."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> T:
        given = {option.name: options.pop(option.name) for option in READING}
        return command(*arguments, reading=ReadOptions(**given), **options)

    return with_options(*READING)(run)
