"""`lithoml synth`, `lithoml train synth` and `lithoml validate synth`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli.groups import cli, train, validate
from lithoml.cli.options import (
    column_option,
    example_option,
    jobs_option,
    model_option,
    own_data_options,
    presents_result,
    require_one_input,
    save_option,
    seed_option,
    size_option,
    step_option,
    with_sizes,
)
from lithoml.cli.reading import reading_options
from lithoml.synth.settings import DEFAULT_SETTINGS

if TYPE_CHECKING:
    from lithoml.report.result import Result


_size_option = partial(size_option, DEFAULT_SETTINGS)


@cli.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@step_option
@column_option
@model_option
@example_option
@seed_option
@jobs_option
@reading_options
@presents_result
def synth(
    inputs: tuple[str, ...], example: bool, seed: int, jobs: int | None, **options: Any
) -> Result:
    """Can it be made?

    An INPUT is a formula (BaTiO3), a template in quotes ("La{1-x}Sr{x}MnO3"), a Materials Project
    id (mp-149), a table of formulas or ids, a CIF or a folder of CIFs. Only the composition is
    scored. No answer depends on --seed or --jobs.
    """
    from threadpoolctl import threadpool_limits

    from lithoml.synth.predict import EXAMPLE, predict_synth

    require_one_input(inputs, example)
    with threadpool_limits(jobs):
        return predict_synth(EXAMPLE if example else inputs, **options)


@train.command("synth")
@own_data_options
@column_option
@click.option("--target", metavar="COLUMN", help="The column that marks made compounds with 1.")
@_size_option("bags", 1, 200, "Bags of boosted trees.")
@_size_option("rounds", 1, 2000, "Trees in each bag.")
@_size_option("members", 1, 50, "Networks.")
@_size_option("width", 4, 2048, "Units in a network's first layer.")
@_size_option("epochs", 1, 10_000, "Passes over the data.")
@save_option(required=True)
@seed_option
@jobs_option
@reading_options
@presents_result
def train_command(**options: Any) -> Result:
    """Train the synthesizability model.

    A table needs a column of formulas, and a column "made" with 1 for a compound that has been
    made and 0 or nothing for the others. Without that column, all count as made.
    """
    from lithoml.synth.train import train_synth

    settings = with_sizes(DEFAULT_SETTINGS, options)
    return train_synth(settings=settings, **options)


@validate.command("synth")
@seed_option
@jobs_option
@presents_result
def validate_command(**options: Any) -> Result:
    """Score the synthesizability model on held-out data. Takes about 5 core-minutes."""
    from lithoml.synth.validate import validate_synth

    return validate_synth(**options)
