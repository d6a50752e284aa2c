"""`lithoml classify`, `regress`, `pu`, `cluster` and `predict`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.automl import examples
from lithoml.automl import options as declared
from lithoml.cli.groups import cli
from lithoml.cli.options import (
    PATH,
    Command,
    example_option,
    json_option,
    presents_result,
    require_one_input,
    save_option,
    with_options,
)
from lithoml.cli.reading import reading_options
from lithoml.options import Option, column

if TYPE_CHECKING:
    from lithoml.report.result import Result

_COMMON = (example_option, reading_options, presents_result)


def _decorated(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _table_command(options: tuple[Option, ...], target: str = "") -> Callable[[Command], Command]:
    """Give a command its file, its options and, if it learns, a target."""
    learning = [with_options(column("target", "What to learn", target)), save_option(False)]
    return _decorated(
        click.argument("file", type=PATH, required=False),
        *(learning if target else []),
        with_options(*options),
        json_option,
        *_COMMON,
    )


def _arguments(options: dict[str, Any], example: Path, **its_own: str) -> dict[str, Any]:
    """Name the source, which for `--example` comes with a target and a group of `its_own`."""
    file, is_example = options.pop("file"), options.pop("example")
    require_one_input(file, is_example)
    if is_example:
        options |= {name: options[name] or value for name, value in its_own.items()}
    if not options.get("target", True):
        raise click.UsageError("Name the column to be learned, with --target COLUMN.")
    return {"source": file or example, **options}


@cli.command()
@_table_command(declared.CLASSIFY, "The column of classes.")
def classify(**options: Any) -> Result:
    """Learn classes from a table, with a score that holds on new samples.

    Seven kinds of model are tuned and joined. If several rows come from one sample, site or paper,
    name that column with --group.
    """
    from lithoml.automl.classify import classify

    return classify(**_arguments(options, examples.ROCKS, target="Setting", group="Site"))


@cli.command()
@_table_command(declared.REGRESS, "The column of numbers.")
def regress(**options: Any) -> Result:
    """Learn a number from a table, with 90% intervals.

    It works as classify does.
    """
    from lithoml.automl.regress import regress

    return regress(**_arguments(options, examples.ROCKS, target="Depth_km", group="Site"))


@cli.command()
@_table_command(declared.PU, "The column that marks the known positives.")
def pu(**options: Any) -> Result:
    """Positive-unlabeled learning: which rows are like the known ones?

    FILE has numeric columns, a column of formulas or both. Its target is 1 for a known positive,
    and 0 or blank for a row to be scored.
    """
    from lithoml.automl.pu import pu_learn

    return pu_learn(**_arguments(options, examples.COMPOUNDS, target="made"))


@cli.command()
@_table_command(declared.CLUSTER)
def cluster(**options: Any) -> Result:
    """Principal components, then k-means."""
    from lithoml.automl.cluster import cluster

    return cluster(**_arguments(options, examples.ROCKS))


@cli.command()
@click.argument("model", type=PATH, required=False)
@click.argument("file", type=PATH, required=False)
@with_options(*declared.PREDICT)
@_decorated(*_COMMON)
def predict(model: Path | None, **options: Any) -> Result:
    """Apply a model saved by classify, regress or pu.

    Columns are matched by meaning and unit. With --example, FILE is the example of the command
    that made MODEL; without a MODEL too, a small one is trained first.
    """
    from lithoml.automl.predict import predict
    from lithoml.learning.model.file import load_model

    if not model and not options["example"]:
        raise click.UsageError("Give a MODEL and a FILE, or --example.")
    if not model:
        from lithoml.automl.classify import classify

        trained = classify(examples.ROCKS, "Setting", group="Site", models="linear", jobs=1)
        assert trained.model
        return predict(trained.model, **_arguments(options, examples.ROCKS))
    is_pu = options["example"] and load_model(model).tool == "pu"
    return predict(model, **_arguments(options, examples.COMPOUNDS if is_pu else examples.ROCKS))
