"""`lithoml screen`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli.groups import cli
from lithoml.cli.options import (
    PATH,
    column_option,
    example_option,
    jobs_option,
    presents_result,
    require_one_input,
    scheduler_option,
    seed_option,
    step_option,
)
from lithoml.cli.reading import reading_options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@click.argument("inputs", nargs=-1, metavar="TEMPLATE...")
@click.option(
    "--with",
    "tools",
    default="supercon,synth",
    show_default=True,
    metavar="TOOLS",
    help="Any of supercon, synth and perovskite.",
)
@step_option
@click.option("--exclude", multiple=True, metavar="A,B", help="Leave out these elements or sets.")
@click.option("--charge-balanced", is_flag=True, help="Keep only what can be neutral, and alloys.")
@click.option("--in-domain", is_flag=True, help="Keep only what is like the training data.")
@click.option("--new-only", is_flag=True, help="Leave out known compounds.")
@click.option(
    "--min",
    "minimum",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Keep only rows with at least this value: score=0.5,Tc_K=10.",
)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Keep only the N best.")
@click.option(
    "--rank-by",
    default="merit",
    show_default=True,
    metavar="COLUMN",
    help="What makes a row best. merit is the product of the tools' scores.",
)
@column_option
@click.option(
    "--model",
    "models",
    type=PATH,
    multiple=True,
    metavar="MODEL",
    help="Use a model saved by `lithoml train`. Repeatable.",
)
@example_option
@seed_option
@jobs_option
@scheduler_option
@reading_options
@presents_result
def screen(
    inputs: tuple[str, ...], example: bool, seed: int, output: Path | None = None, **options: Any
) -> Result:
    """Search a space of compositions for those worth trying.

    A TEMPLATE, in quotes, has choices, named sets and amounts to sweep:
    "{Ca|Sr}{1-x}{lanthanides except Pm}{x}{transition_metals}O3". A file of formulas will do too.
    With -o, a run that was stopped resumes when the command is given again. No answer depends on
    --seed, --jobs or --scheduler.
    """
    from lithoml.cli.terminal import tell
    from lithoml.screening.screen import EXAMPLE, screen

    require_one_input(inputs, example)
    return screen(EXAMPLE if example else inputs, output=output, announce=tell, **options)
