"""What the commands that take formulas and structures have in common."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli.options import Command, example_option, presents_result, with_options
from lithoml.cli.reading import reading_options
from lithoml.options import JOBS, SEED, Option

if TYPE_CHECKING:
    from lithoml.report.result import Result


def materials_command(*options: Option) -> Callable[[Callable[..., Result]], Command]:
    """Give a command its inputs, these options and the usual ones. It draws no random numbers."""

    def decorate(command: Callable[..., Result]) -> Command:
        @click.argument("inputs", nargs=-1, metavar="INPUT...")
        @with_options(*options, SEED, JOBS)
        @example_option
        @reading_options
        @presents_result
        @functools.wraps(command)
        def run(seed: int, jobs: int | None, **given: Any) -> Result:
            if jobs is None:
                return command(**given)
            import numpy  # noqa: F401 - Its threads can be limited only once it is loaded.
            from threadpoolctl import threadpool_limits

            with threadpool_limits(jobs):
                return command(**given)

        return run

    return decorate
