"""What a form shows, given its values: the reading of the table, and each field's choices."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import pandas as pd

from lithoml.automl.settings import MODELS
from lithoml.io.formula_column import read_formula_table
from lithoml.io.tables import DEFAULT_READING, Table, read_table, sheet_names
from lithoml.report.inspection import describe_column, describe_table
from lithoml.thermo.reading import analyses_in, read_crystals
from lithoml.web import commands
from lithoml.web.results import grid
from lithoml.web.spec import Field, Step, Tool
from lithoml.web.store import Store, Values
from lithoml.web.tools import QUESTIONS

_PREVIEW_ROWS = 5
_MOST_CLASSES = 300
_WORDS = {  # for the values of options that do not speak for themselves
    "ensemble": "Ensemble (the most accurate)",
    "forest": "Forest (Jorgenson et al.)",
    "gaia": "GAIA (Chicchi et al.)",
    "putirka": "Equations of Putirka",
    "median": "Fill with the median",
    "trees": "Trees",
    "drop": "Drop rows with gaps",
    "log": "Logarithms",
    "clr": "Centred log-ratios",
    "slight": "Slight weights",
    "knn": "Nearest neighbours",
    "tree": "Decision tree",
    "svm": "Support vectors",
    "linear": "Linear or logistic",
    "mlp": "Neural network",
    "extratrees": "Extra trees",
    "boosting": "Boosting",
}


@dataclass(frozen=True)
class Choice:
    """One entry of a menu or a checklist."""

    value: str
    label: str
    remark: str = ""
    default: bool = False


@dataclass
class Form:
    """A tool's form in some state. `errors` holds a message for each field at fault."""

    tool: Tool
    values: Values
    store: Store
    errors: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.options = {
            name: option
            for command in self.tool.commands
            for name, option in commands.options_of(command).items()
        }
        files = (each.name for each in self.tool.fields if each.widget in commands.UPLOADS)
        self.uploads = self.store.upload_names(
            x for name in files for x in self.values.get(name, [])
        )
        self.reading = DEFAULT_READING
        self.table: Table | None = None

    def blame(self, message: str) -> None:
        """Show a message beside the field that it is about."""
        self.errors[commands.field_at_fault(self.tool, message, self.values)] = message

    def value(self, name: str) -> str:
        """Return a field's first value."""
        return next(iter(self.values.get(name, [])), "")

    def files(self, name: str) -> dict[str, str]:
        """Return the uploads in a field, with their names."""
        return {x: self.uploads[x] for x in self.values.get(name, []) if x in self.uploads}

    @cached_property
    def source(self) -> Path | None:
        """The table to be read, if there is one yet."""
        tables = [x for name in ("file", "files") for x in self.files(name) if x.endswith(".txt")]
        if tables:
            return self.store.uploads / tables[0]
        return self.tool.example_file if self.value("example") else None

    def label(self) -> str:
        """Return a few words by which to know the run in a list."""
        typed = [x for name in ("inputs", "site") for x in commands.lines(self.values, name)]
        tables = [name for upload, name in self.uploads.items() if not upload.endswith(".lithoml")]
        words = [*typed, *tables] or ["The synthetic example"]
        more = f" and {len(words) - 3:,} more" if len(words) > 3 else ""
        target = f": {self.value('target')}" if self.value("target") else ""
        return f"{', '.join(words[:3])}{more}{target}"[:160]

    def read(self) -> "Form":
        """Read the table as the tool will, and note any fault in it."""
        if self.source:
            try:
                self.reading = commands.reading_options(self.tool, self.values)
                self._read(self.source)
            except commands.FAULTS as error:
                self.blame(self._named(commands.explain(error)))
        return self

    def _read(self, source: Path) -> None:
        if "thermo" in self.tool.commands:
            self.table = read_crystals(source, self.reading)
            if not self.files("model"):  # a model of the user's own may need fewer oxides
                analyses_in(self.table, use_liquid=not self.value("no_liquid"))
            return
        self.table = read_table(source, self.reading)
        if any(each.name == "column" for each in self.tool.fields):
            self.table, _ = read_formula_table(source, self.value("column") or None, self.reading)

    def _named(self, text: str) -> str:
        for stored, name in self.uploads.items():
            text = text.replace(stored, name)
        return text

    @property
    def steps(self) -> list[Step]:
        """The steps that apply: the reading is checked only where there may be a table."""
        needs_table = any(each.name == "file" for each in self.tool.fields)
        return list(self.tool.steps if needs_table or self.source else self.tool.steps[:1])

    @property
    def is_ready(self) -> bool:
        """Whether there is anything to run, or to go on to the next step with."""
        return bool(self.source) or all(each.name != "file" for each in self.tool.fields)

    def account(self, table: Table) -> dict[str, Any]:
        """Say how the table was read."""
        described = describe_table(table)
        return {
            "summary": described.summary,
            "notes": list(map(self._named, described.notes)),
            "preview": grid(described.brief, _PREVIEW_ROWS),
            "columns": [describe_column(table, column) for column in table.columns],
            "tables": {k: grid(v) for k, v in described.tables.items() if not k.startswith("Col")},
        }

    @property
    def meanings(self) -> dict[str, str]:
        """What the user has typed that each column holds."""
        return commands.meanings(self.values)

    def rereads(self, each: Field) -> bool:
        """Say whether a change to a field changes what the rest of the form shows."""
        return (
            each.name in commands.READING
            or each.widget in ("target", "group")
            or each.name in ("column", "no_liquid")
        )

    def widget(self, each: Field) -> str:
        """Return how a field is shown."""
        option = self.options.get(each.name)
        if each.widget or option is None:
            return each.widget
        return (
            "flag"
            if option.is_flag
            else "menu"
            if isinstance(option.type, click.Choice)
            else "text"
        )

    def hint(self, each: Field) -> str:
        """Return the words under a field."""
        text = each.hint or getattr(self.options.get(each.name), "help", None) or ""
        return (
            text.replace("  [default:", " By default:")
            .replace("]", ".")
            .replace(" Repeatable.", "")
        )

    def default(self, each: Field) -> str:
        """Return what a field means when it is left alone."""
        return commands.default_text(self.options[each.name]) if each.name in self.options else ""

    def choices(self, each: Field) -> list[Choice]:
        """Return the entries of a menu or a checklist."""
        match self.widget(each):
            case "menu":
                names = self.options[each.name].type.choices  # type: ignore[attr-defined]
                words = _WORDS | {"linear": "Linear"}
                return [Choice(name, words.get(name, name.capitalize())) for name in names]
            case "sheet":
                names = self._sheets(each.name)
            case "column":
                names = [column.name for column in self.table.columns] if self.table else []
            case "target" | "group" as use:
                return self._columns_for(use)
            case "features":
                rows = self._described.query("could_be_feature").itertuples()
                return [Choice(row.column, row.column, row.reason, row.feature) for row in rows]
            case "classes":
                return self._classes()
            case "models":
                return [Choice(name, _WORDS[name], default=True) for name in MODELS]
            case _:
                asked = self.default(each) or self.tool.commands
                return [Choice(k, words, default=k in asked) for k, words in QUESTIONS.items()]
        return [Choice(name, name) for name in names]

    def ticked(self, each: Field, choices: list[Choice]) -> set[str]:
        """Return a checklist's defaults as the user has changed them."""
        ticked, unticked = commands.changes(self.values, each.name)
        return {choice.value for choice in choices if choice.default} - set(unticked) | set(ticked)

    def _sheets(self, name: str) -> list[str]:
        melts = self.files("melts") if name == "melts_sheet" else {}
        path = self.store.uploads / next(iter(melts)) if melts else self.source
        return sheet_names(path.read_bytes()) if path else []

    @cached_property
    def _described(self) -> pd.DataFrame:
        from lithoml.automl.columns import describe_columns

        with suppress(*commands.FAULTS):  # the run will say what is wrong
            if self.table is not None and self.source:
                names = {column.name for column in self.table.columns}
                target, group = (
                    self.value(n) if self.value(n) in names else None for n in ("target", "group")
                )
                tool = self.tool.commands[0]
                return describe_columns(
                    self.source, tool, target, group=group, reading=self.reading
                )
        uses = ("feature", "target", "group")
        return pd.DataFrame(
            {"column": []} | {f"could_be_{use}": pd.Series(dtype=bool) for use in uses}
        )

    def _columns_for(self, use: str) -> list[Choice]:
        """List every column, the likely ones first."""
        rows = zip(self._described["column"], self._described[f"could_be_{use}"], strict=True)
        choices = [Choice(name, name, "" if likely else "unlikely") for name, likely in rows]
        return sorted(choices, key=lambda choice: choice.remark)

    def _classes(self) -> list[Choice]:
        from lithoml.automl.data.targets import labels_of, without_placeholders

        if self.table is None or self.value("target") not in set(self._described["column"]):
            return []
        counts = labels_of(self.table, self.table.column(self.value("target"))).value_counts()
        listed = counts.drop("", errors="ignore").head(_MOST_CLASSES).to_dict()
        learned = without_placeholders(list(listed))
        return [Choice(name, name, f"{n:,} rows", name in learned) for name, n in listed.items()]
