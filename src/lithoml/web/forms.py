"""A form in some state: its files, the reading of its tables, its faults and its command line."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lithoml.errors import InputError, LithomlError
from lithoml.io.read_options import READING
from lithoml.thermo.options import of_the_melts
from lithoml.web import commands, typed
from lithoml.web.reading import FormReading, read, sheets_of
from lithoml.web.spec import COLUMN_MENUS, UPLOADS, FormField, FormSpec, FormStep
from lithoml.web.store import FormValues, Store
from lithoml.web.wording import Message, worded

_PREFIXES = {"table": "", "melts": "melts_"}
_CORRECTIONS = {option.name for option in READING}


@dataclass
class Form:
    """A tool's form. `errors` holds a message for each field at fault."""

    tool: FormSpec
    values: FormValues
    store: Store
    errors: dict[str, Message] = field(default_factory=dict)

    def __post_init__(self) -> None:
        held = {
            x.name: self.values.get(x.name, []) for x in self.tool.fields if x.widget in UPLOADS
        }
        self.uploads = self.store.use(each for ids in held.values() for each in ids)
        for name, ids in held.items():
            if any(each and each not in self.uploads for each in ids):
                self.errors[name] = Message("A file that was here has been deleted. Add it again.")
        if len(mend := self.values.get("mend", [])) == 2:
            self._mend(*mend)

    def _mend(self, name: str, value: str) -> None:
        if name.endswith("read_as"):
            column, _, meaning = value.rpartition("=")
            corrected = typed.meanings(self.values, name) | {column: meaning}
            self.values |= {f"{name}.column": [*corrected], name: [*corrected.values()]}
        else:
            self.values[name] = [value]

    def value(self, name: str) -> str:
        """Return a field's first value."""
        return typed.first(self.values, name)

    def files(self, name: str) -> dict[str, str]:
        """Return the uploads in a field, with their names."""
        return {x: self.uploads[x] for x in self.values.get(name, []) if x in self.uploads}

    def _paths(self, *names: str, suffix: str = ".txt") -> list[Path]:
        held = (each for name in names for each in self.files(name))
        return [self.store.uploads / each for each in held if each.endswith(suffix)]

    @cached_property
    def tables(self) -> list[Path]:
        """The tables that the corrections apply to."""
        example = [self.tool.example_file] if self.value("example") else []
        return self._paths("file", "files", "data", "add_data") or [*filter(None, example)]

    def source(self, which: str) -> Path | None:
        """Return the file of the "table" or of the "melts", if there is one yet."""
        own = self.tables if which == "table" or self.value("melts_sheet") else []
        return next(iter((self._paths("melts") if which == "melts" else []) + own), None)

    def reading(self, which: str = "table") -> FormReading:
        """Read the "table" or the "melts" as the tool will."""
        if (path := self.source(which)) is None:
            return FormReading()
        corrections = []
        for each in self.tool.fields:
            name = each.name.removeprefix(_PREFIXES[which])
            if self.corrects(each) == which and (held := commands.given(each, self.values)):
                corrections.append(
                    (name, tuple(held) if each.option and each.option.many else held[0])
                )
        detail = self.value("column" if self.tool.reads == "formulas" else "no_liquid")
        kind = "melts" if which == "melts" else f"{self.tool.reads}:{detail}".removesuffix(":")
        models = self._paths("model", suffix="") if self.tool.reads != "formulas" else []
        return read(path, kind, tuple(corrections), *models[:1])

    def corrects(self, each: FormField) -> str:
        """Return the table whose reading a field corrects, if any."""
        for which, prefix in _PREFIXES.items():
            if each.name.startswith(prefix) and each.name.removeprefix(prefix) in _CORRECTIONS:
                return which
        return ""

    def rereads(self, each: FormField) -> bool:
        """Say whether a change to a field changes what the rest of the form shows."""
        shapes = each.widget in ("target", "group", "columns") or each.name in (
            "column",
            "no_liquid",
        )
        return shapes or bool(self.corrects(each))

    def checked(self) -> "Form":
        """Note any fault in the reading of the tables."""
        for which, prefix in _PREFIXES.items():
            if fault := self.reading(which).fault:
                is_correction = fault.option in _CORRECTIONS
                option = prefix + str(fault.option) if is_correction else fault.option
                if option in (None, "melts") or not self.tool.field_of(option):
                    option = f"{prefix}read_as"  # The step that shows the reading.
                self.blame(self.of(which, str(fault)), option)
        return self

    def lacks_sheet(self, which: str) -> bool:
        """Say whether the user has yet to choose the sheet of the "table" or of the "melts"."""
        fault = self.reading(which).fault
        return fault is not None and fault.option == "sheet"

    @staticmethod
    def of(which: str, message: str) -> str:
        """Make a message about the reading of a table name that table's own corrections."""
        return of_the_melts(message) if which == "melts" else message

    def blame(self, text: str, option: str | None) -> None:
        """Show a message beside the field of an option, or else beside the input."""
        shown = [each for step in self.steps for each in (*step.fields, *step.more)]
        filled = [each for each in shown if each.option is None and self.value(each.name)]
        each = next(x for x in (self.tool.field_of(option), *filled[-1:], *shown) if x in shown)
        assert each
        self.errors.setdefault(each.name, self.worded(text))

    def worded(self, text: str) -> Message:
        """Put a message in the form's terms, and files under the names that the user knows."""
        return worded(self.tool, self.store.named(text, self.uploads))

    @property
    def steps(self) -> list[FormStep]:
        """The steps that apply: a reading is checked only where there is a table, or must be."""
        needs_table = self.tool.field_of("file") is not None

        def applies(which: str) -> bool:
            return not which or bool(self.source(which)) or (which == "table" and needs_table)

        return [step for step in self.tool.steps if applies(step.checks)]

    @property
    def is_ready(self) -> bool:
        """Whether there is anything to run, or to go on to the next step with."""
        return bool(self.tables) or not (self.tool.field_of("file") or self.tool.field_of("data"))

    def command(self) -> list[str] | None:
        """Return the command line of just what the form shows, or note why there is none."""
        values = self.values.copy()
        for which, prefix in _PREFIXES.items():
            table, path = self.reading(which).table, self.source(which)
            if self.lacks_sheet(which):
                return None
            if table is not None and path and len(sheets_of(path)) > 1 and len(self.tables) == 1:
                values[f"{prefix}sheet"] = [self.value(f"{prefix}sheet") or str(table.sheet)]
        try:
            self._check_columns()
            command = commands.command_line(self.tool, values, self.uploads)
        except LithomlError as error:
            self.blame(str(error), error.option)
            return None
        return None if self.errors else command

    def _check_columns(self) -> None:
        table = self.reading().table
        if table is None or len(self.tables) != 1:
            return
        for each in self.tool.fields:
            for name in commands.given(each, self.values) if each.widget in COLUMN_MENUS else ():
                try:
                    table.column(name)
                except InputError as error:
                    raise InputError(str(error), each.name) from None

    def label(self) -> str:
        """Return a few words by which to know the run in a list."""
        texts = typed.formulas(typed.lines(self.values, "inputs")) + typed.lines(
            self.values, "site"
        )
        tables = [name for upload, name in self.uploads.items() if not upload.endswith(".lithoml")]
        words = [*texts, *tables] or ["The synthetic example" if self.tables else "Public data"]
        more = f" and {len(words) - 3:,} more" if len(words) > 3 else ""
        target = f": {self.value('target')}" if self.value("target") else ""
        return f"{', '.join(words[:3])}{more}{target}"[:160]
