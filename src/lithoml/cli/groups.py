"""The command groups that the modules in `commands` add themselves to."""

import click

from lithoml.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="lithoml")
def cli() -> None:
    """Machine learning for rocks, minerals and materials.

    To see a tool at work, try: lithoml thermo --example --report example.html
    """


@cli.group()
def train() -> None:
    """Rebuild a tool's model, or train it on your own data."""


@cli.group()
def validate() -> None:
    """Recompute a tool's accuracy on held-out data."""
