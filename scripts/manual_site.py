"""What MkDocs needs to build the manual; `mkdocs.yml` loads it."""

import inspect
import re
from typing import Any

import griffe

import lithoml


class LiveDocstrings(griffe.Extension):
    """Show what `help()` shows: `options.takes` adds the options to a docstring on import."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        if pkg.name == lithoml.__name__:
            for name in lithoml.__all__:
                pkg[name].docstring.value = inspect.getdoc(getattr(lithoml, name))


def on_page_content(html: str, **_: Any) -> str:
    """Unescape the bars in a table's code, as GitHub does and Python-Markdown does not."""
    return re.sub(r"<td>.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)
