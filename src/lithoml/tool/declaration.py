"""What front ends know of a materials tool. It is light enough to import for `--help`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lithoml.options import Option

if TYPE_CHECKING:
    from lithoml.report.result import Result
    from lithoml.tool.materials import MaterialsTool


@dataclass(frozen=True)
class Subcommand:
    """A tool's `train` or `validate`: its help, and the options of its function.

    `sizes` are further options of the command, which `settings` takes out of those given and
    turns into the function's `settings`.
    """

    help: str
    options: Sequence[Option]
    sizes: Sequence[Option] = ()
    settings: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Declaration:
    """A materials tool, from which its commands and forms are made.

    Parameters
    ----------
    package : str
        It ends in the tool's name, say `synth`. Its module `estimate` holds the `MaterialsTool`
        SYNTH, and its modules `predict`, `train` and `validate` hold `predict_synth` and the like.
    question : str
        What it answers.
    options : sequence of Option
        Those that change its answers. `assess` and `screen` take them too.
    own_options : sequence of Option
        Those of its command alone.
    inputs_in : sequence of str
        The options that can stand in for an input.
    train, validate : Subcommand, optional
        Its further commands.
    """

    package: str
    question: str
    options: Sequence[Option] = ()
    own_options: Sequence[Option] = ()
    inputs_in: Sequence[str] = ()
    train: Subcommand | None = None
    validate: Subcommand | None = None

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def tool(self) -> MaterialsTool:
        return getattr(import_module(f"{self.package}.estimate"), self.name.upper())

    def function(self, verb: str) -> Callable[..., Result]:
        """Return its function that will "predict", "train" or "validate"."""
        return getattr(import_module(f"{self.package}.{verb}"), f"{verb}_{self.name}")
