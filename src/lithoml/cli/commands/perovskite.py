"""`lithoml perovskite`, with its `train` and `validate` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lithoml.cli.groups import cli, train, validate
from lithoml.cli.materials import materials_command
from lithoml.cli.options import presents_result, require_one_input, save_option, with_options
from lithoml.cli.reading import reading_options
from lithoml.perovskite import options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@materials_command(*options.PREDICT, *options.PROPOSAL)
def perovskite(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
    """Is this crystal a perovskite? Will this composition form one?

    An INPUT is a formula, a template in quotes ("Ba{1-x}Sr{x}TiO3"), a Materials Project id, a
    table of those, a CIF or POSCAR, or a folder of them.
    """
    from lithoml.perovskite.predict import EXAMPLE, predict_perovskite

    require_one_input(inputs or any(given[each.name] for each in options.PROPOSAL), example)
    return predict_perovskite(EXAMPLE if example else inputs, **given)


@train.command("perovskite")
@with_options(*options.TRAIN)
@save_option(required=True)
@reading_options
@presents_result
def train_command(**given: Any) -> Result:
    """Train the site networks and the formability model."""
    from lithoml.perovskite.train import train_perovskite

    return train_perovskite(**given)


@validate.command("perovskite")
@with_options(*options.VALIDATE)
@presents_result
def validate_command(**given: Any) -> Result:
    """Score the site networks and the formability model on held-out data."""
    from lithoml.perovskite.validate import validate_perovskite

    return validate_perovskite(**given)
