"""`lithoml data`: the public data sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from lithoml.cli.groups import cli
from lithoml.cli.options import presents_result
from lithoml.progress import Progress

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.group()
def data() -> None:
    """List and download the public data sets."""


@data.command("list")
def list_datasets() -> None:
    """Show every data set, its licence, and whether it is on this machine."""
    from lithoml.cli.terminal import show_table
    from lithoml.datasets.download import list_datasets

    show_table(list_datasets()[["name", "on_this_machine", "licence", "description"]])


@data.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def fetch(names: tuple[str, ...]) -> None:
    """Download data sets, check their hashes, and print where they are.

    With no name, get all whose records the results show: known compounds, recipes and energies.
    """
    from lithoml.cli.terminal import say, tell
    from lithoml.datasets.download import fetch_dataset
    from lithoml.datasets.registry import datasets_named

    for entry in datasets_named(names):
        say(str(fetch_dataset(entry.name)))
        tell(f"Licence: {entry.licence}. Please cite: {entry.citation}")


@data.command()
@presents_result
def experiments(progress: Progress) -> Result:
    """Merge the published experiments into one table, a run to a row."""
    from lithoml.thermo.data import thermo_experiments

    return thermo_experiments()
