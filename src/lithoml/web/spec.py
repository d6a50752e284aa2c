"""What a form is made of. A field's label, type, default, choices and help are its option's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click

from lithoml.cli.main import program
from lithoml.cli.options import declared_options
from lithoml.io.read_options import READING
from lithoml.options import Option

UPLOADS = ("file", "files")
CHECKLISTS = ("checklist", "features", "classes")
COLUMN_MENUS = ("column", "columns", "target", "group")


@dataclass(frozen=True)
class FormField:
    """An option, or an input of the command if it has none.

    Stored runs hold their values under these names. The widgets are those of `fields.html`.
    `needed` is said when the field is left empty, and `covers` are other options that it sets.
    """

    name: str
    label: str = ""
    widget: str = ""
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    needed: str = ""
    covers: tuple[str, ...] = ()
    option: Option | None = None

    @property
    def takes_models(self) -> bool:
        """Whether its files are saved models."""
        return self.name == "model"

    def of(self, option: Option) -> "FormField":
        """Take from an option all that the field does not say itself."""
        given = option.choices
        choices = given if isinstance(given, Mapping) else {x: x.capitalize() for x in given}
        negated = f"Do not {option.label[:1].lower()}{option.label[1:]}"
        return replace(
            self,
            label=self.label or (negated if option.default is True else option.label),
            widget=self.widget or _widget(option, bool(self.choices or choices)),
            hint=self.hint or option.help,
            choices=self.choices or choices,
            option=option,
        )


def _widget(option: Option, has_choices: bool) -> str:
    if option.kind is Path:
        return "files" if option.many else "file"
    if has_choices:
        return "checklist" if option.many else "menu"
    return "flag" if option.kind is bool else option.widget or "text"


@dataclass(frozen=True)
class FormStep:
    """One screen of a form. The `more` fields are folded away until wanted.

    A step that `checks` the "table" or the "melts" is there only when they are.
    """

    title: str
    fields: tuple[FormField, ...]
    more: tuple[FormField, ...] = ()
    checks: str = ""


def step(
    title: str, *fields: FormField | str, more: tuple[FormField | str, ...] = (), **rest: Any
) -> FormStep:
    """Make a step. A name stands for the field that its option gives."""
    main, folded = (
        tuple(FormField(x) if isinstance(x, str) else x for x in xs) for xs in (fields, more)
    )
    return FormStep(title, main, folded, **rest)


def command_named(words: tuple[str, ...] | list[str]) -> click.Command:
    """Return the command that a command line starts with."""
    command: click.Command = program()
    for word in words:
        if isinstance(command, click.Group):
            command = command.commands[word]
    return command


def options_of(words: tuple[str, ...]) -> dict[str, Option]:
    """Return a command's options, by their switches as fields are named: no_liquid."""
    options = declared_options(command_named(words))
    return {option.switch.lstrip("-").replace("-", "_"): option for option in options}


@dataclass
class FormSpec:
    """A form, and the command that it runs.

    Every option that no step places, and that is not `without` a field for the reason given there,
    is folded into the last step. `reads` says how its table is read, as `reading.read` takes it.
    `applied_by` is the tool that uses the model which this one trains.
    """

    title: str
    blurb: str
    command: tuple[str, ...]
    steps: tuple[FormStep, ...]
    without: Mapping[str, str] = field(default_factory=dict)
    reads: str = "table"
    needs_one_of: tuple[str, ...] = ()
    example_file: Path | None = None
    example: Mapping[str, list[str]] = field(default_factory=dict)
    applied_by: str = ""

    def __post_init__(self) -> None:
        options = options_of(self.command)
        by_either = {option.name: option for option in options.values()} | options

        def filled(fields: tuple[FormField, ...]) -> tuple[FormField, ...]:
            return tuple(x.of(by_either[x.name]) if x.name in by_either else x for x in fields)

        self.steps = tuple(
            replace(x, fields=filled(x.fields), more=filled(x.more)) for x in self.steps
        )
        rest = filled(
            tuple(
                FormField(name)
                for name, option in options.items()
                if not (self.field_of(option.name) or self.reason_to_lack(option))
            )
        )
        last = [each for each in self.steps if not each.checks][-1]
        self.steps = tuple(replace(x, more=x.more + rest) if x is last else x for x in self.steps)

    @property
    def fields(self) -> list[FormField]:
        """Every field, in order."""
        return [each for step in self.steps for each in (*step.fields, *step.more)]

    def reason_to_lack(self, option: Option) -> str:
        """Return why an option has no field; "reading" in `without` stands for all the reader's."""
        return self.without.get("reading" if option in READING else option.name, "")

    def field_of(self, option: str | None) -> FormField | None:
        """Return the field that sets an option, or the input of that name."""
        for each in self.fields:
            if option in (each.option.name if each.option else each.name, *each.covers):
                return each
        return None
