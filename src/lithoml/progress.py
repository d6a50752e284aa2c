"""How long jobs report progress. The library never prints; it calls one of these."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of the task, the steps done and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing: the default for every `progress` argument."""
