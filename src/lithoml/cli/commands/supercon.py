"""`lithoml supercon`, `lithoml train supercon` and `lithoml validate supercon`."""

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
from lithoml.supercon.settings import DEFAULT_SETTINGS, METHODS, PUBLISHED_SETTINGS

if TYPE_CHECKING:
    from lithoml.report.result import Result

_size_option = partial(size_option, DEFAULT_SETTINGS)


@cli.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default=METHODS[0],
    show_default=True,
    help="Trees and Deep Sets blended, or the Deep Sets alone.",
)
@click.option("--minerals", is_flag=True, help="Rank the IMA list, or the export of it you give.")
@click.option(
    "--prior", type=float, metavar="SHARE", help="The share of superconductors you expect: 0.03."
)
@step_option
@column_option
@model_option
@example_option
@seed_option
@jobs_option
@reading_options
@presents_result
def supercon(
    inputs: tuple[str, ...], example: bool, seed: int, jobs: int | None, **options: Any
) -> Result:
    """Does it superconduct, and at what Tc?

    An INPUT is a formula (MgB2), a template in quotes ("La{2-x}Sr{x}CuO4"), a table with a
    formula column, a CIF or a folder of CIFs. No answer depends on --seed or --jobs.
    """
    from threadpoolctl import threadpool_limits

    from lithoml.supercon.predict import EXAMPLE, predict_supercon

    if example or not options["minerals"]:
        require_one_input(inputs, example)
    with threadpool_limits(jobs):
        return predict_supercon(EXAMPLE if example else inputs or None, **options)


@train.command("supercon")
@own_data_options
@column_option
@click.option("--target", metavar="COLUMN", help="The column of Tc, in K.")
@click.option("--published", is_flag=True, help="Use the paper's network sizes: many hours.")
@_size_option("members", 5, 200, "Deep Sets that estimate Tc.")
@_size_option("voters", 5, 200, "Deep Sets that classify.")
@_size_option("width", 4, 1024, "Units in each layer.")
@_size_option("epochs", 1, 10_000, "Passes over the superconductors.")
@_size_option("trees", 2, 2000, "Trees in the forest; boosting grows with it.")
@save_option(required=True)
@seed_option
@jobs_option
@reading_options
@presents_result
def train_command(published: bool, **options: Any) -> Result:
    """Train the superconductor model.

    A table needs a column of formulas and one of Tc in K, with 0 for a compound that does not
    superconduct.
    """
    from lithoml.supercon.train import train_supercon

    settings = with_sizes(PUBLISHED_SETTINGS if published else DEFAULT_SETTINGS, options)
    return train_supercon(settings=settings, **options)


@validate.command("supercon")
@seed_option
@jobs_option
@presents_result
def validate_command(**options: Any) -> Result:
    """Score the superconductor models on held-out data. Takes about 25 core-minutes."""
    from lithoml.supercon.validate import validate_supercon

    return validate_supercon(**options)
