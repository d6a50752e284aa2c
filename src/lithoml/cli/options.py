"""Commands made from declared options, and the showing and saving of what they return."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.errors import LithomlError, reword
from lithoml.options import PLOT, Option
from lithoml.progress import Progress, silent

if TYPE_CHECKING:
    from lithoml.report.result import Result

PATH = click.Path(path_type=Path, readable=False)
Command = Callable[..., Any]


class Declared(click.Option):
    """The click option of a declared one, whose checks it runs."""

    def __init__(self, *arguments: Any, declared: Option, **details: Any) -> None:
        super().__init__(*arguments, callback=self._checked, **details)
        self.declared = declared
        self.advanced = declared.advanced

    def _checked(self, context: click.Context, _parameter: click.Parameter, typed: Any) -> Any:
        option = self.declared
        if option.kind is bool:
            return bool(typed) != bool(option.default)
        with _in_terminal_words(context):
            return option.default if typed in (None, ()) else option.checked(typed)


def with_options(*options: Option) -> Callable[[Command], Command]:
    """Give a command these options. Its function gets their checked values by keyword."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            listed = f"[{'|'.join(option.choices)}]" if option.choices else "TEXT"
            default = ",".join(option.default) if option.many and option.default else option.default
            words = speller(options)(option.help)
            if option.many and not (option.commas or option.choices):
                words += " Repeatable."
            if option.kind is not bool and default not in (None, (), "", {}):
                words += f"  [default: {default}]"
            command = click.option(
                option.switch,
                option.name,
                cls=Declared,
                declared=option,
                is_flag=option.kind is bool,
                multiple=option.many,
                metavar=None if option.kind is bool else option.metavar or listed,
                help=words,
            )(command)
        return command

    return decorate


def declared_options(command: click.Command) -> list[Option]:
    """Return the declared options of a command."""
    return [each.declared for each in command.params if isinstance(each, Declared)]


def speller(options: Iterable[Option] = ()) -> Callable[[str], str]:
    """Return a function that words a message for the command line."""
    known = {option.name: option for option in options}

    def option(name: str, value: str) -> str:
        switch = known[name].switch if name in known else f"--{name.replace('_', '-')}"
        if value in ("", "True", "False"):
            return switch
        return f'{switch} "{value}"' if " " in value else f"{switch} {value}"

    def download(names: list[str]) -> str:
        return f"`{' '.join(['lithoml data fetch', *names])}`"

    return lambda text: reword(text, option, download, "`lithoml {}`".format)


@contextmanager
def _in_terminal_words(context: click.Context) -> Iterator[Callable[[str], str]]:
    """Word the faults of the block as this command writes its options, unless a `Caller` will."""
    spelling = speller(declared_options(context.command))
    try:
        yield spelling
    except LithomlError as error:
        if context.find_object(Caller):
            raise
        raise LithomlError(spelling(str(error)), error.option) from error


example_option = click.option(
    "--example", is_flag=True, help="Run on the bundled example in place of an input."
)
json_option = click.option(
    "--json", type=PATH, metavar="FILE", help="Write the model's card, with its scores, as JSON."
)


def save_option(required: bool) -> Callable[[Command], Command]:
    """Add `--save`, which `presents_result` acts on."""
    text = "Save the trained model to this .lithoml file."
    return click.option("--save", type=PATH, metavar="MODEL", required=required, help=text)


def require_one_input(given: object, example: bool) -> None:
    """Stop unless there is either an input or `--example`."""
    if bool(given) == example:
        raise click.UsageError(
            "Give an input or --example, not both." if example else "Give an input, or --example."
        )


@dataclass
class Caller:
    """As a click context's `obj`, takes a command's progress and result from the terminal."""

    progress: Progress = silent
    result: Result | None = None


def presents_result(command: Callable[..., Result]) -> Callable[..., None]:
    """Turn a function that takes `progress` and returns a Result into a command's body.

    Adds `--plot`, `-o`, `--report` and `--figures`, checks the outputs before the work starts,
    and shows and saves the result. Put it directly above the function. A function whose table can
    outgrow memory takes `output` too, and writes that file itself.
    """

    @with_options(PLOT)
    @click.option("-o", "--output", type=PATH, metavar="FILE", help="Write a .csv or .xlsx table.")
    @click.option(
        "--report", type=PATH, metavar="FILE", help="Write a self-contained .html report."
    )
    @click.option(
        "--figures", type=PATH, metavar="FOLDER", help="Write each figure as SVG, PDF and PNG."
    )
    @functools.wraps(command)
    def run(**options: Any) -> None:
        context = click.get_current_context()
        plots = options.pop("plot")
        outputs = {name: options.pop(name, None) for name in _OUTPUTS}
        if caller := context.find_object(Caller):
            caller.result = command(progress=caller.progress, **options).with_plots(plots)
            return
        with _in_terminal_words(context) as spelling:
            _present(command, options, outputs, plots, spelling)

    return run


_OUTPUTS = ("output", "report", "figures", "save", "json")


def _present(
    command: Callable[..., Result],
    options: dict[str, Any],
    outputs: Mapping[str, Path | None],
    plots: Any,
    spelling: Callable[[str], str],
) -> None:
    from lithoml.cli import terminal
    from lithoml.report.result import check_outputs

    table, report, figures, model, card = outputs.values()
    inputs = [value for value in options.values() if isinstance(value, Path)]
    check_outputs(table, report, figures, model, card, inputs)
    if "output" in inspect.signature(command).parameters:
        options["output"], table = table, None
    with terminal.progress_bar() as progress:
        result = command(progress=progress, **options).with_plots(plots).reworded(spelling)
    result.save(table, report=report, figures=figures, model=model, card=card)
    if plots and not (report or figures):
        advice = "To see the plots, add --figures FOLDER or --report FILE.html."
        result = replace(result, doubts=[*result.doubts, advice])
    terminal.show(result, list(filter(None, outputs.values())))
