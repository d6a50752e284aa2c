"""The `lithoml` program."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import click

from lithoml.cli import commands
from lithoml.cli.groups import cli
from lithoml.errors import LithomlError


def program() -> click.Group:
    """Return the top command with every command attached."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return cli


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. A fault that the user can mend is one message and exit status 1."""
    try:
        program()(arguments, prog_name="lithoml")
    except LithomlError as error:
        from lithoml.cli.terminal import tell

        tell(f"Error: {error}")
        sys.exit(1)
