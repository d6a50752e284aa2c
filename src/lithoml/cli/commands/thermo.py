"""`lithoml thermo`, with its `train` and `validate` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lithoml.cli import groups
from lithoml.cli.options import (
    PATH,
    example_option,
    jobs_option,
    model_option,
    own_data_options,
    presents_result,
    repeats_option,
    require_one_input,
    save_option,
    seed_option,
)
from lithoml.cli.reading import reading_options

if TYPE_CHECKING:
    from lithoml.report.result import Result

METHOD = click.Choice(["ensemble", "forest", "gaia", "putirka"], case_sensitive=False)
methods_option = click.option(
    "--method",
    "methods",
    type=METHOD,
    multiple=True,
    default=METHOD.choices,
    help="Only this method. Repeatable.  [default: all four]",
)


@groups.cli.command()
@click.argument("file", type=PATH, required=False)
@click.option("--method", type=METHOD, default="ensemble", show_default=True)
@click.option("--h2o", type=float, metavar="WT", help="The melt's water, in wt%.")
@click.option("--no-liquid", is_flag=True, help="Ignore the melt columns.")
@click.option("--melts", type=PATH, metavar="FILE", help="Match each crystal to these melts.")
@click.option("--melts-sheet", metavar="NAME", help="The sheet that holds the melts.")
@click.option("--by", metavar="COLUMN", help="One estimate for each crystal or sample.")
@click.option("--group", metavar="COLUMN", help="Tell groups apart in figures, without averaging.")
@click.option("--density", default=2700.0, show_default=True, help="Of the crust, in kg/m³.")
@click.option("--kd-limit", default=0.08, show_default=True, help="Of the Fe-Mg equilibrium test.")
@click.option("--max-iqr", type=float, metavar="KBAR", help="Drop forest estimates over this IQR.")
@model_option
@example_option
@seed_option
@jobs_option
@reading_options
@presents_result
def thermo(
    file: Path | None, example: bool, no_liquid: bool, seed: int, jobs: int | None, **options: Any
) -> Result:
    """Magma pressure and temperature from clinopyroxene.

    FILE is a table of oxides in wt%, with or without the melt beside each crystal.
    """
    from lithoml.thermo.predict import EXAMPLE, predict_thermo

    require_one_input(file, example)
    return predict_thermo(file or EXAMPLE, liquid=not no_liquid, **options)


@groups.train.command("thermo")
@save_option(required=True)
@own_data_options
@click.option("--study-column", metavar="COLUMN", help="The column that names each study.")
@click.option("--without", default="", metavar="OXIDES", help="Do without these: Cr2O3,MnO.")
@methods_option
@click.option("--trees", type=click.IntRange(5, 2000), default=201, show_default=True)
@click.option("--gaia-members", type=click.IntRange(2, 200), default=20, show_default=True)
@click.option("--gaia-published-size", is_flag=True, help="The paper's networks: takes many hours.")
@seed_option
@jobs_option
@reading_options
@presents_result
def train(without: str, **options: Any) -> Result:
    """Train the thermobarometers, and calibrate their intervals."""
    from lithoml.thermo.train import train_thermo

    return train_thermo(without=without.replace(",", " ").split(), **options)


@groups.validate.command("thermo")
@methods_option
@repeats_option
@seed_option
@jobs_option
@presents_result
def validate(**options: Any) -> Result:
    """Score the thermobarometers on held-out studies."""
    from lithoml.thermo.validate import validate_thermo

    return validate_thermo(**options)
