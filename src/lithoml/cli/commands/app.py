"""`lithoml app`: the web app."""

from contextlib import suppress

import click

from lithoml.cli.groups import cli


@cli.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: a free one]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(port: int | None, no_browser: bool) -> None:
    """Use every tool in your browser. Nothing leaves this computer."""
    from lithoml.cli.terminal import say
    from lithoml.web.launch import serve

    with suppress(KeyboardInterrupt):
        serve(port, not no_browser, lambda url: say(f"lithoml is at {url} (Ctrl+C stops it)"))
