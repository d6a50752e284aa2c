"""The command groups that the modules in `commands` add themselves to."""

import re

import click

from lithoml.version import __version__


class BriefCommand(click.Command):
    """A command whose `--help` fits one screen. `--help-all` has every option, in full."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), _HELP_ALL, _VERBOSE]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if ctx.meta.get(_HELP_ALL.opts[0]):
            return super().format_options(ctx, formatter)
        usual = (each for each in self.get_params(ctx) if not getattr(each, "advanced", False))
        records = filter(
            None, (x.get_help_record(ctx) for x in usual if isinstance(x, click.Option))
        )
        rows = [
            (re.sub(r"\[.{12,}\]", "NAME", name), _first_sentence(text)) for name, text in records
        ]
        with formatter.section("Options"):
            return formatter.write_dl(rows, col_max=22)


class BriefGroup(click.Group):
    command_class = BriefCommand
    group_class = type


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s+(?=[A-Z\[])", text)[0]


def _show_all_help(context: click.Context, option: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        context.meta[option.opts[0]] = True
        click.echo(context.get_help())
        context.exit()


def is_verbose() -> bool:
    """Whether the running command was given `--verbose`."""
    return bool(click.get_current_context().meta.get("verbose"))


_VERBOSE = click.Option(
    ["--verbose"],
    is_flag=True,
    expose_value=False,
    callback=lambda context, _option, given: context.meta.update(verbose=given),
    help="Print everything, not just the answer.",
)
_HELP_ALL = click.Option(
    ["--help-all"],
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all_help,
    help="List every option, in full.",
)


@click.group(
    cls=BriefGroup,
    params=[_HELP_ALL],
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 98},
)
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
