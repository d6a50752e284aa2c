"""From a form's values to command lines, and from a command line to its result."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields

import click

from lithoml.chemistry.formula import is_formula
from lithoml.cli.main import program
from lithoml.cli.options import Caller
from lithoml.errors import InputError, LithomlError
from lithoml.io.materials import input_kind
from lithoml.io.read_options import ReadOptions
from lithoml.progress import Progress
from lithoml.report.result import Result
from lithoml.web.spec import Field, Tool
from lithoml.web.store import Run, Values

FAULTS = (LithomlError, click.UsageError)
"""What a user can mend."""
UPLOADS = ("file", "files")
READING = tuple(each.name for each in fields(ReadOptions))
CHECKLISTS = ("features", "classes", "models", "tools")
_DECIMAL_COMMA = re.compile(r"^(0|\d+(?!,\d{3}$)),(?=\d+$)")  # 1,000 could be a thousand


def options_of(command: str) -> dict[str, click.Option]:
    """Return a command's options by the names that fields use."""
    parameters = program().commands[command].params
    return {
        max(each.opts, key=len).lstrip("-").replace("-", "_"): each
        for each in parameters
        if isinstance(each, click.Option)
    }


def lines(values: Values, name: str) -> list[str]:
    """Return the lines typed in a field, without the blank ones."""
    return [
        line.strip() for text in values.get(name, []) for line in text.splitlines() if line.strip()
    ]


def changes(values: Values, name: str) -> tuple[list[str], list[str]]:
    """Return what the user ticked and unticked in a checklist, against its defaults."""
    ticked, default = (dict.fromkeys(values.get(key, [])) for key in (name, f"{name}.default"))
    return [x for x in ticked if x not in default], [x for x in default if x not in ticked]


def meanings(values: Values) -> dict[str, str]:
    """Return the corrections typed beside the columns of the table."""
    pairs = zip(values.get("read_as.column", []), values.get("read_as", []), strict=False)
    return {column: meaning.strip() for column, meaning in pairs if meaning.strip()}


def command_lines(tool: Tool, values: Values, uploads: Mapping[str, str]) -> list[list[str]]:
    """Return the arguments of each command that a form asks for. Files are the known `uploads`."""
    chosen = [name for name in tool.commands if name not in changes(values, "tools")[1]]
    if not chosen:
        raise InputError("Tick at least one question.")
    return [_arguments(tool, command, values, uploads) for command in chosen]


def _arguments(tool: Tool, command: str, values: Values, uploads: Mapping[str, str]) -> list[str]:
    options, inputs, switches = options_of(command), list[str](), list[str]()
    for field in tool.fields:
        if field.widget in UPLOADS:
            given = [each for each in values.get(field.name, []) if each in uploads]
        elif field.widget == "formulas":
            given = _formulas(lines(values, field.name))
        else:
            switches += (
                _switches(field, options[field.name], values) if field.name in options else []
            )
            continue
        if field.name in options:
            switches += [f"--{field.name}={each}" for each in given]
        else:
            inputs += given
    if tool.example_file and values.get("example") and not inputs:
        inputs = ["--example"]
    return [command, *inputs, *switches]


def _formulas(typed: list[str]) -> list[str]:
    """Keep typed text from being taken for an option, or for a file on this computer."""
    formulas = [formula for line in typed for formula in _listed(line)]
    for text in formulas:
        if text.startswith("-") or ".." in text or input_kind(text) not in ("formula", "template"):
            raise InputError(f"{text[:60]!r} is no formula. To use a file, drop it on the page.")
    return formulas


def _listed(line: str) -> list[str]:
    """Split "MgB2, Nb3Sn", but not a formula that has commas of its own."""
    pieces = re.split(r"\s*[,;]\s*", line)
    is_list = len(pieces) > 1 and not is_formula(line) and all(map(is_formula, pieces))
    return pieces if is_list else [line]


def _switches(field: Field, option: click.Option, values: Values) -> Iterator[str]:
    flag = max(option.opts, key=len)
    given = [value for value in values.get(field.name, []) if value.strip()]
    if field.widget == "lines":
        given = lines(values, field.name)
    elif isinstance(option.type, click.types.FloatParamType):
        given = [_DECIMAL_COMMA.sub(r"\1.", value.strip()) for value in given]
    elif field.widget == "meanings":
        given = [f"{column}={meaning}" for column, meaning in meanings(values).items()]
    elif field.widget in CHECKLISTS:
        flag, given = _ticks(field, flag, values)
        if given and not option.multiple:
            given = [",".join(given)]
    for value in given:
        if option.is_flag:
            yield flag
        elif value != default_text(option):
            yield f"{flag}={value}"


def _ticks(field: Field, flag: str, values: Values) -> tuple[str, list[str]]:
    """Return the option and the values that say most briefly what a checklist has ticked."""
    added, removed = changes(values, field.name)
    if removed and not values.get(field.name):
        raise InputError(f"Tick at least one of {flag}.")
    if field.widget == "features" and not added:
        return "--exclude", removed
    return flag, values[field.name] if added or removed else []


def default_text(option: click.Option) -> str:
    """Return an option's default as it would be typed; empty if it has none."""
    default = option.default
    if isinstance(default, float):
        return f"{default:g}"
    return str(default) if type(default) in (int, str) else ""


def reading_options(tool: Tool, values: Values) -> ReadOptions:
    """Return the form's corrections to the reading of its table, checked as the CLI checks them."""
    options = options_of("inspect")
    switches = [
        switch
        for field in tool.fields
        if field.name in READING
        for switch in _switches(field, options[field.name], values)
    ]
    parsed = program().commands["inspect"].make_context("inspect", switches).params
    return ReadOptions(**{name: parsed[name] for name in READING})


def check(command: list[str]) -> None:
    """Raise what the CLI would if it cannot parse these arguments."""
    program().commands[command[0]].make_context(command[0], command[1:])


def execute(command: list[str], progress: Progress) -> Result:
    """Run a command line in this process, and return its result."""
    caller = Caller(progress)
    program().main(command, "lithoml", standalone_mode=False, obj=caller)
    assert caller.result
    return caller.result


def explain(error: Exception) -> str:
    """Return the CLI's words for a fault."""
    return error.format_message() if isinstance(error, click.UsageError) else str(error)


def field_at_fault(tool: Tool, message: str, values: Values) -> str:
    """Return the field that a message is about: the first that it names, or else the input."""
    names = [field.name for field in tool.fields]
    named = [flag.replace("-", "_") for flag in re.findall(r"--([a-z][\w-]*)", message)]
    quoted = [
        name for name in names if any(repr(value) in message for value in lines(values, name))
    ]
    inputs = [f.name for f in tool.fields if f.widget in UPLOADS and values.get(f.name)]
    return next(name for name in (*named, *quoted, *inputs, *names) if name in names)


def shell_line(command: list[str], run: Run) -> str:
    """Write a command as it would be typed in the folder that holds the user's files."""
    words = []
    for argument in command:
        flag, equals, value = (
            argument.partition("=") if argument[:2] == "--" else ("", "", argument)
        )
        if value in run.names:
            value = f"./{name}" if (name := run.names[value]).startswith("-") else name
        words += [flag, value] if equals or not flag else [flag]
    return shlex.join(["lithoml", *filter(None, words)])
