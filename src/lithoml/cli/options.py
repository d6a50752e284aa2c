"""Options that several commands share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lithoml.progress import Progress, silent

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from lithoml.report.result import Result

PATH = click.Path(path_type=Path)
Sizes = TypeVar("Sizes", bound="DataclassInstance")

seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=0,
    show_default=True,
    metavar="N",
    help="Random seed.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)
example_option = click.option(
    "--example", is_flag=True, help="Run on the bundled example in place of an input."
)
model_option = click.option(
    "--model", type=PATH, metavar="MODEL", help="Use a model saved by `lithoml train`."
)
json_option = click.option(
    "--json", type=PATH, metavar="FILE", help="Write the model's card, with its scores, as JSON."
)
column_option = click.option("--column", metavar="COLUMN", help="A table's column of formulas.")
step_option = click.option(
    "--step", default=0.01, show_default=True, help="The step of a template's variables."
)
repeats_option = click.option(
    "--repeats",
    type=click.IntRange(1, 20),
    default=3,
    show_default=True,
    metavar="N",
    help="Splits to average over.",
)


def own_data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--data` and `--add-data` to a `train` command."""
    alone = click.option("--data", type=PATH, metavar="FILE", help="Train on this table alone.")
    also = click.option("--add-data", type=PATH, metavar="FILE", help="Add it to the public data.")
    return alone(also(command))


def save_option(required: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Add `--save`, which `presents_result` acts on."""
    text = "Save the trained model to this .lithoml file."
    return click.option("--save", type=PATH, metavar="MODEL", required=required, help=text)


def size_option(
    defaults: object, name: str, least: int, most: int, text: str
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Add an option for a field of a tool's settings, which `with_sizes` takes up."""
    text = f"{text}  [default: {getattr(defaults, name)}]"
    return click.option(f"--{name}", type=click.IntRange(least, most), metavar="N", help=text)


def with_sizes(settings: Sizes, options: dict[str, Any]) -> Sizes:
    """Move the sizes that were given out of `options` and into the settings."""
    sizes = {each.name: options.pop(each.name, None) for each in fields(settings)}
    return replace(settings, **{name: size for name, size in sizes.items() if size})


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

    Adds `-o`, `--report` and `--figures`, checks them before the work starts, and shows and
    saves the result. Put it directly above the function. A function whose table can outgrow memory
    takes `output` too, and writes that file itself.
    """
    writes_table = "output" in inspect.signature(command).parameters

    @click.option("-o", "--output", type=PATH, metavar="FILE", help="Write a .csv or .xlsx table.")
    @click.option(
        "--report", type=PATH, metavar="FILE", help="Write a self-contained .html report."
    )
    @click.option("--figures", type=PATH, metavar="FOLDER", help="Write SVG and PNG figures.")
    @functools.wraps(command)
    def run(
        output: Path | None,
        report: Path | None,
        figures: Path | None,
        save: Path | None = None,
        json: Path | None = None,
        **options: Any,
    ) -> None:
        if caller := click.get_current_context().find_object(Caller):
            caller.result = command(progress=caller.progress, **options)
            return
        from lithoml.cli import terminal
        from lithoml.report.result import check_outputs

        inputs = [value for value in options.values() if isinstance(value, Path)]
        check_outputs(output, report, figures, save, json, inputs)
        if writes_table:
            options["output"] = output
        with terminal.progress_bar() as progress:
            result = command(progress=progress, **options)
        result.save(
            None if writes_table else output, report=report, figures=figures, model=save, card=json
        )
        terminal.show(result, with_table=output is None)
        for path in filter(None, (output, report, figures, save, json)):
            terminal.tell(f"Wrote {path}")

    return run
