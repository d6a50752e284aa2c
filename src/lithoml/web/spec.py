"""What a form is made of. A field's type, default, choices and help come from its option."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Field:
    """An option, or an argument if its `widget` is "file", "files" or "formulas" and it has none.

    Other widgets are "column", "target", "group", "sheet", "features", "classes", "models",
    "meanings", "tools" and "lines"; by default, the option's type decides.
    """

    name: str
    label: str
    widget: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Step:
    """One screen of a form. The `more` fields are folded away until wanted."""

    title: str
    fields: tuple[Field, ...]
    more: tuple[Field, ...] = ()


@dataclass(frozen=True)
class Tool:
    """A form, the commands that it runs, and its example: a file, some values, or both."""

    title: str
    blurb: str
    commands: tuple[str, ...]
    steps: tuple[Step, ...]
    example_file: Path | None = None
    example: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def fields(self) -> list[Field]:
        """Every field, in order."""
        return [each for step in self.steps for each in (*step.fields, *step.more)]
