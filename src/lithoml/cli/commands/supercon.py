"""`lithoml supercon`, `lithoml train supercon` and `lithoml validate supercon`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lithoml.cli.groups import cli, train, validate
from lithoml.cli.materials import materials_command
from lithoml.cli.options import (
    presents_result,
    require_one_input,
    save_option,
    with_options,
    with_sizes,
)
from lithoml.cli.reading import reading_options
from lithoml.options import JOBS, SEED
from lithoml.supercon import options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@materials_command(*options.PREDICT)
def supercon(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
    """Does it superconduct, and at what Tc?

    An INPUT is a formula (MgB2), a template in quotes ("La{2-x}Sr{x}CuO4"), a Materials Project id,
    a table of those, a CIF or POSCAR, or a folder of them. No answer depends on --seed or --jobs.
    """
    from lithoml.supercon.predict import EXAMPLE, predict_supercon

    if example or not given["minerals"]:
        require_one_input(inputs, example)
    return predict_supercon(EXAMPLE if example else inputs or None, **given)


@train.command("supercon")
@with_options(*options.TRAIN, options.PUBLISHED, *options.SIZES)
@save_option(required=True)
@reading_options
@presents_result
def train_command(published: bool, **given: Any) -> Result:
    """Train the superconductor model.

    A table needs a column of formulas and one of Tc in K, with 0 for a compound that does not
    superconduct.
    """
    from lithoml.supercon.train import train_supercon

    sizes = options.PUBLISHED_SETTINGS if published else options.DEFAULT_SETTINGS
    return train_supercon(settings=with_sizes(sizes, given), **given)


@validate.command("supercon")
@with_options(SEED, JOBS)
@presents_result
def validate_command(**given: Any) -> Result:
    """Score the superconductor models on held-out data. Takes about 25 core-minutes."""
    from lithoml.supercon.validate import validate_supercon

    return validate_supercon(**given)
