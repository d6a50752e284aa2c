"""`lithoml inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lithoml.cli.groups import cli
from lithoml.cli.options import (
    PATH,
    example_option,
    presents_result,
    require_one_input,
)
from lithoml.cli.reading import reading_options
from lithoml.io.read_options import ReadOptions
from lithoml.progress import Progress

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@click.argument("file", type=PATH, required=False)
@example_option
@reading_options
@presents_result
def inspect(file: Path | None, example: bool, reading: ReadOptions, progress: Progress) -> Result:
    """Show how a table is read; -o writes it clean.

    FILE is a csv, tsv, txt, xlsx, xls or ods file, as it came from the laboratory, the database
    or the paper. Every other command reads it in the same way.
    """
    from lithoml.report.inspection import EXAMPLE, inspect_table

    require_one_input(file, example)
    return inspect_table(file or EXAMPLE, reading)
