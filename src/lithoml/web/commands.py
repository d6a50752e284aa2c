"""From a form's values to a command line, and from a command line to its result."""

import os
import shlex
import subprocess
from collections.abc import Mapping

from lithoml.cli.main import program
from lithoml.cli.options import Caller
from lithoml.errors import InputError
from lithoml.options import Option
from lithoml.progress import Progress
from lithoml.report.result import Result
from lithoml.web import typed
from lithoml.web.spec import CHECKLISTS, UPLOADS, FormField, FormSpec
from lithoml.web.store import FormValues, StoredRun


def given(field: FormField, values: FormValues) -> list[str]:
    """Return what a field that is no checklist holds, as its option takes it."""
    if field.widget == "meanings":
        return [f"{column}={x}" for column, x in typed.meanings(values, field.name).items()]
    if field.widget == "lines" or (field.widget == "text" and field.option and field.option.many):
        return typed.lines(values, field.name)
    return [value for value in values.get(field.name, []) if value.strip()]


def command_line(tool: FormSpec, values: FormValues, uploads: Mapping[str, str]) -> list[str]:
    """Return the arguments that a form asks for, all checked. Files are the known `uploads`."""
    inputs, switches, is_example = list[str](), list[str](), bool(values.get("example"))
    for field in tool.fields:
        if field.widget in UPLOADS:
            held = [each for each in values.get(field.name, []) if each in uploads]
        elif field.option is None:
            held = typed.formulas(typed.lines(values, field.name))
        else:
            held = given(field, values)
        if field.needed and not held and not (is_example and field.widget in UPLOADS):
            raise InputError(field.needed, field.name)
        if field.option is None:
            inputs += held
        elif field.widget in CHECKLISTS:
            switches += _ticks(field, field.option, values)
        else:
            switches += _switches(field.option, held)
    if tool.needs_one_of and not any(typed.lines(values, name) for name in tool.needs_one_of):
        labels = " or ".join(f"`{name}=`" for name in tool.needs_one_of)
        raise InputError(f"There is nothing to work on yet. Fill in {labels}.")
    if tool.example_file and is_example and typed.first(values, "file") not in uploads:
        inputs.append("--example")
    saving = ["--save=model.lithoml"] if tool.command[0] == "train" else []
    return [*tool.command, *inputs, *switches, *saving]


def _switches(option: Option, held: list[str]) -> list[str]:
    if not held or option.kind is bool:
        return [option.switch] if held else []
    value = option.checked(held if option.many else held[0])
    if value == option.default or held == [option.default]:
        return []
    texts = [f"{value:.12g}"] if option.kind in (int, float) else held if option.many else held[:1]
    return [f"{option.switch}={text}" for text in texts]


def _ticks(field: FormField, option: Option, values: FormValues) -> list[str]:
    """Say most briefly what a checklist has ticked."""
    added, removed = typed.changes(values, field.name)
    ticked = values.get(field.name, [])
    if removed and not ticked:
        raise InputError("Tick at least one.", option.name)
    if field.widget == "features" and not added:
        return [f"--exclude={name}" for name in removed]
    if not (added or removed):
        return []
    option.checked(ticked)
    return [f"{option.switch}={x}" for x in ([",".join(ticked)] if field.choices else ticked)]


def execute(command: list[str], progress: Progress) -> Result:
    """Run a command line in this process, and return its result."""
    caller = Caller(progress)
    program().main(command, "lithoml", standalone_mode=False, obj=caller)
    assert caller.result
    return caller.result


def shell_line(command: list[str], run: StoredRun) -> str:
    """Write a command as it would be typed in the folder that holds the user's files."""
    words = []
    for argument in command:
        flag, equals, value = (
            argument.partition("=") if argument[:2] == "--" else ("", "", argument)
        )
        if value in run.names:
            value = f"./{name}" if (name := run.names[value]).startswith("-") else name
        words += [flag, value] if equals or not flag else [flag]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["lithoml", *filter(None, words)])


def settings_in_words(tool: FormSpec, run: StoredRun) -> str:
    """List the choices of a run that are not the defaults, by their fields' labels."""
    fields, chosen = {x.option.switch: x for x in tool.fields if x.option}, dict[str, list[str]]()
    for argument in run.commands[0]:
        switch, _, value = argument.partition("=")
        if field := fields.get(switch):
            words = (field.choices.get(x, x) for x in run.named(value).split(",") if x)
            chosen.setdefault(field.label, []).extend(words)
        elif switch == "--exclude":
            chosen.setdefault("Without", []).append(value)
    return "; ".join(f"{label}: {', '.join(x)}" if x else label for label, x in chosen.items())
