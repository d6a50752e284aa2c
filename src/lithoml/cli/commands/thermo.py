"""`lithoml thermo`, with its `train` and `validate` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli import groups
from lithoml.cli.options import (
    PATH,
    example_option,
    presents_result,
    require_one_input,
    save_option,
    with_options,
)
from lithoml.cli.reading import reading_options
from lithoml.thermo.options import PREDICT, TRAIN, VALIDATE

if TYPE_CHECKING:
    from lithoml.report.result import Result


@groups.cli.command()
@click.argument("file", type=PATH, required=False)
@with_options(*PREDICT)
@example_option
@reading_options
@presents_result
def thermo(file: Path | None, example: bool, **options: Any) -> Result:
    """Magma pressure and temperature from minerals and glass.

    FILE is a table of oxides in wt%: pyroxenes, amphiboles, feldspars, olivines and glasses in any
    mixture, with or without the melt beside each crystal.
    """
    from lithoml.thermo.predict import EXAMPLE, predict_thermo

    require_one_input(file, example)
    return predict_thermo(file or EXAMPLE, **options)


@groups.train.command("thermo")
@save_option(required=True)
@with_options(*TRAIN)
@reading_options
@presents_result
def train(**options: Any) -> Result:
    """Train the thermobarometers, and calibrate their intervals."""
    from lithoml.thermo.train import train_thermo

    return train_thermo(**options)


@groups.validate.command("thermo")
@with_options(*VALIDATE)
@presents_result
def validate(**options: Any) -> Result:
    """Score the thermobarometers on held-out studies."""
    from lithoml.thermo.validate import validate_thermo

    return validate_thermo(**options)
