"""The commands of the materials tools, made from their declarations; `assess` and `screen`."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli.groups import cli, train, validate
from lithoml.cli.options import (
    Command,
    example_option,
    presents_result,
    require_one_input,
    save_option,
    with_options,
)
from lithoml.cli.reading import reading_options
from lithoml.options import COLUMN, DATA, MODEL, STEP, Option
from lithoml.screening import options
from lithoml.screening.tools import DECLARATIONS
from lithoml.tool.declaration import Declaration, Subcommand

if TYPE_CHECKING:
    from lithoml.report.result import Result

_INPUTS = (
    'An INPUT is a formula (MgB2), a template in quotes ("La{2-x}Sr{x}CuO4"), a Materials Project '
    "id, a table of those, a CIF or POSCAR, or a folder of them."
)


def _takes_materials(*declared: Option) -> Callable[[Callable[..., Result]], Command]:
    def decorate(command: Callable[..., Result]) -> Command:
        command = with_options(*declared)(example_option(reading_options(presents_result(command))))
        return click.argument("inputs", nargs=-1, metavar="INPUT...")(command)

    return decorate


def add_commands(tool: Declaration) -> None:
    """Add a tool's command, and those that train and validate it."""

    @cli.command(tool.name, help=f"{tool.question}\n\n{_INPUTS}")
    @_takes_materials(*tool.options, *tool.own_options, MODEL, COLUMN, STEP)
    def predict(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
        require_one_input(inputs or any(given[name] for name in tool.inputs_in), example)
        examples = import_module(f"{tool.package}.predict").EXAMPLE
        return tool.function("predict")(examples if example else inputs, **given)

    if tool.train:
        command = _task(tool, "train", tool.train)
        command = reading_options(command) if DATA in tool.train.options else command
        train.command(tool.name, help=tool.train.help)(save_option(required=True)(command))
    if tool.validate:
        validate.command(tool.name, help=tool.validate.help)(_task(tool, "validate", tool.validate))


def _task(tool: Declaration, verb: str, task: Subcommand) -> Command:
    @with_options(*task.options, *(size.but(advanced=True) for size in task.sizes))
    @presents_result
    def run(**given: Any) -> Result:
        sizes = {size.name: value for size in task.sizes if (value := given.pop(size.name))}
        settings = {"settings": task.settings(**sizes)} if task.settings else {}
        return tool.function(verb)(**given, **settings)

    return run


for declaration in DECLARATIONS.values():
    add_commands(declaration)


@cli.command()
@_takes_materials(*options.SCREEN, *options.OF_TOOLS)
def screen(
    inputs: tuple[str, ...], example: bool, output: Path | None = None, **given: Any
) -> Result:
    """Search a space of compositions for those worth trying.

    An INPUT is a file of formulas, or a template in quotes with choices, named sets and amounts:
    "{Ca|Sr}{1-x}{lanthanides except Pm}{x}{transition_metals}O3". With -o, a stopped run resumes.
    """
    from lithoml.cli.terminal import tell
    from lithoml.screening.screen import EXAMPLE, screen

    require_one_input(inputs, example)
    return screen(EXAMPLE if example else inputs, output=output, announce=tell, **given)


@cli.command(help=f"Ask several materials tools about the same compounds.\n\n{_INPUTS}")
@_takes_materials(*options.ASSESS, *options.OF_TOOLS)
def assess(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
    from lithoml.screening.assess import EXAMPLE, assess

    require_one_input(inputs, example)
    return assess(EXAMPLE if example else inputs, **given)
