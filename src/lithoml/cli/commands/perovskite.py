"""`lithoml perovskite`, with its `train` and `validate` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from lithoml.cli import groups
from lithoml.cli.options import (
    column_option,
    example_option,
    jobs_option,
    model_option,
    own_data_options,
    presents_result,
    repeats_option,
    require_one_input,
    save_option,
    seed_option,
    step_option,
)
from lithoml.cli.reading import reading_options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@groups.cli.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1)
@click.option("--network", type=click.Choice("ABC", False), default="B", show_default=True)
@step_option
@column_option
@click.option("--space-group", default="", metavar="NAME", help="Of a proposed crystal: Pm-3m.")
@click.option("--cell", default="", metavar="NUMBERS", help="Its cell: '3.9' or '5.4 7.6 5.4'.")
@click.option("--site", multiple=True, help="Each of its sites: 'Ti 1b' or 'O 0.5 0.5 0'.")
@model_option
@example_option
@seed_option
@jobs_option
@reading_options
@presents_result
def perovskite(
    inputs: tuple[str, ...],
    example: bool,
    space_group: str,
    cell: str,
    site: tuple[str, ...],
    seed: int,
    jobs: int | None,
    **options: Any,
) -> Result:
    """Is this crystal a perovskite? Will this composition form one?

    An INPUT is a formula, a template such as 'Ba{1-x}Sr{x}TiO3', a table of formulas, a CIF or
    a folder of CIFs.
    """
    from lithoml.perovskite.predict import EXAMPLE, predict_perovskite
    from lithoml.perovskite.proposal import Proposal

    proposal = Proposal(space_group, cell, site) if space_group or cell or site else None
    require_one_input(inputs or proposal, example)
    return predict_perovskite(EXAMPLE if example else inputs, proposal=proposal, **options)


@groups.train.command("perovskite")
@save_option(required=True)
@own_data_options
@column_option
@click.option("--target", default="is_perovskite", show_default=True, help="The labels' column.")
@seed_option
@jobs_option
@reading_options
@presents_result
def train(**options: Any) -> Result:
    """Train the site networks and the formability model."""
    from lithoml.perovskite.train import train_perovskite

    return train_perovskite(**options)


@groups.validate.command("perovskite")
@repeats_option
@seed_option
@jobs_option
@presents_result
def validate(**options: Any) -> Result:
    """Score the site networks and the formability model on held-out data."""
    from lithoml.perovskite.validate import validate_perovskite

    return validate_perovskite(**options)
