"""What MkDocs needs to build the manual; `mkdocs.yml` loads it.

A line such as `<!-- options: train thermo -->` in a page becomes a table, made from the
declarations in the code. The kinds are those of `TABLES`.
"""

import importlib
import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

import griffe

import lithoml
from lithoml.cli.main import program
from lithoml.cli.options import Declared, speller
from lithoml.datasets.registry import registry
from lithoml.io import materials
from lithoml.io.read_options import READING
from lithoml.options import PLOT
from lithoml.report.flags import Remark

_PLACEHOLDER = re.compile(r"(?m)^<!-- ([a-z ]+?)(?:: (.+))? -->$")
_DECLARED_IN = {
    "automl": "automl.cluster",
    "materials": "io.materials",
    "screen": "screening.about",
}
"""The module that holds `COLUMNS` and `FLAGS`, where it is not the tool's `about`."""


class LiveDocstrings(griffe.Extension):
    """Show what `help()` shows: `options.takes` adds the options to a docstring on import."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        if pkg.name == lithoml.__name__:
            for name in lithoml.__all__:
                pkg[name].docstring.value = inspect.getdoc(getattr(lithoml, name))


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Put a table in the place of each placeholder."""
    return _PLACEHOLDER.sub(lambda found: TABLES[found[1]](found[2] or ""), markdown)


def on_page_content(html: str, **_: Any) -> str:
    """Unescape the bars in a table's code, as GitHub does and Python-Markdown does not."""
    return re.sub(r"<td>.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)


def _options(name: str) -> str:
    """List a command's own options or, for "reading", those of the table reader."""
    command: Any = program()
    for word in ["inspect"] if name == "reading" else name.split():
        command = command.commands[word]
    shared = {option.name for option in READING}
    declared = [x for x in command.params if isinstance(x, Declared) and x.name != PLOT.name]
    rows = (
        [_code(each.declared.switch, each.metavar), each.help or ""]
        for each in declared
        if (each.name in shared) == (name == "reading")
    )
    return _table(["Option", "Use"], rows)


def _columns(tool: str) -> str:
    rows = ([f"`{column.name}`", column.label] for column in _declarations(tool).COLUMNS)
    return _table(["Column", "Meaning"], rows)


def _flags(tool: str) -> str:
    """List a tool's own flags. Those of reading a formula stand under "materials"."""
    rows = (
        [f"`{code}`", "no" if isinstance(words, Remark) else "yes", speller()(words)]
        for code, words in _declarations(tool).FLAGS.items()
        if tool == "materials" or code not in materials.FLAGS
    )
    return _table(["Flag", "Doubts the row", "Meaning"], rows)


def _data_sets(_: str) -> str:
    rows = (
        [f"`{name}`", entry.description, entry.citation, entry.licence]
        for name, entry in registry().items()
    )
    return _table(["Data set", "Content", "Source", "Licence"], rows)


def _code(*words: str | None) -> str:
    return f"`{' '.join(filter(None, words))}`"


def _declarations(tool: str) -> Any:
    return importlib.import_module("lithoml." + _DECLARED_IN.get(tool, f"{tool}.about"))


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


TABLES = {"options": _options, "columns": _columns, "flags": _flags, "data sets": _data_sets}
