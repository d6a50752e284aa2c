"""`lithoml screen` and `lithoml assess`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli.groups import cli
from lithoml.cli.materials import materials_command
from lithoml.cli.options import example_option, presents_result, require_one_input, with_options
from lithoml.cli.reading import reading_options
from lithoml.options import SEED
from lithoml.screening import options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@click.argument("inputs", nargs=-1, metavar="TEMPLATE...")
@with_options(*options.SCREEN, SEED)
@example_option
@reading_options
@presents_result
def screen(
    inputs: tuple[str, ...], example: bool, seed: int, output: Path | None = None, **given: Any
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
    return screen(EXAMPLE if example else inputs, output=output, announce=tell, **given)


@cli.command()
@materials_command(*options.ASSESS)
def assess(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
    """Ask synth, supercon and perovskite about the same compounds, in one table.

    An INPUT is as for those commands.
    """
    from lithoml.screening.assess import EXAMPLE, assess

    require_one_input(inputs, example)
    return assess(EXAMPLE if example else inputs, **given)
