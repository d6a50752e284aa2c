"""`lithoml synth`, `lithoml train synth` and `lithoml validate synth`."""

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
from lithoml.options import JOBS, SEED, STRUCTURES
from lithoml.synth import options

if TYPE_CHECKING:
    from lithoml.report.result import Result


@cli.command()
@materials_command(*options.PREDICT)
def synth(inputs: tuple[str, ...], example: bool, **given: Any) -> Result:
    """Can it be made?

    An INPUT is a formula (BaTiO3), a template in quotes ("La{1-x}Sr{x}MnO3"), a Materials Project
    id (mp-149), a table of those, a CIF or POSCAR, or a folder of them. A structure gets a score of
    its own. No answer depends on --seed or --jobs.
    """
    from lithoml.synth.predict import EXAMPLE, predict_synth

    require_one_input(inputs, example)
    return predict_synth(EXAMPLE if example else inputs, **given)


@train.command("synth")
@with_options(*options.TRAIN, *options.SIZES)
@save_option(required=True)
@reading_options
@presents_result
def train_command(**given: Any) -> Result:
    """Train the synthesizability model.

    A table needs a column of formulas, and a column "made" with 1 for a compound that has been
    made and 0 or nothing for the others. Without that column, all count as made.
    """
    from lithoml.synth.train import train_synth

    return train_synth(settings=with_sizes(options.DEFAULT_SETTINGS, given), **given)


@validate.command("synth")
@with_options(STRUCTURES, SEED, JOBS)
@presents_result
def validate_command(**given: Any) -> Result:
    """Score the synthesizability model on held-out data. Takes about 20 core-minutes."""
    from lithoml.synth.validate import validate_synth

    return validate_synth(**given)
