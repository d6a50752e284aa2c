"""The entries of a form's menus and checklists. What was chosen is always among them."""

from dataclasses import dataclass, replace

from lithoml.web import typed
from lithoml.web.forms import Form
from lithoml.web.reading import sheets_of
from lithoml.web.spec import CHECKLISTS, FormField

_MOST_CLASSES = 300


@dataclass(frozen=True)
class Choice:
    """One entry. In a menu, those with a `remark` are listed apart under it."""

    value: str
    label: str
    remark: str = ""
    default: bool = False
    ticked: bool = False


def choices(form: Form, field: FormField) -> list[Choice]:
    """Return the entries of a menu or a checklist."""
    found = _offered(form, field)
    if field.widget in CHECKLISTS:
        ticked, unticked = map(set, typed.changes(form.values, field.name))
        return [
            replace(x, ticked=x.value in ticked or (x.default and x.value not in unticked))
            for x in found
        ]
    absent = set(form.values.get(field.name, [])) - {"", *(choice.value for choice in found)}
    return found + [Choice(x, x, "" if field.choices else "Not found now") for x in sorted(absent)]


def default_text(field: FormField) -> str:
    """Return what a field means when it is left alone; empty if nothing."""
    default = field.option.default if field.option else None
    if type(default) in (int, float):
        return f"{default:g}"
    return default if isinstance(default, str) else ""


def _offered(form: Form, field: FormField) -> list[Choice]:
    if field.choices:
        usual = (field.option and field.option.many and field.option.default) or field.choices
        return [Choice(name, words, default=name in usual) for name, words in field.choices.items()]
    if field.widget == "sheet":
        path = form.source(form.corrects(field)) or form.source("table")
        sheets = [Choice(name, name) for name in sheets_of(path)] if path else []
        takes_all = form.tool.reads == "crystals" and field.name == "sheet" and len(sheets) > 1
        return [*sheets, Choice("all", "All sheets")] if takes_all else sheets
    reading = form.reading()
    if field.widget in ("column", "columns"):
        return [Choice(name, name) for name in reading.names]
    if field.widget == "classes":
        return _classes(form)
    uses = reading.uses(form.tool.command[0], form.value("target"), form.value("group"))
    if uses is None:
        return [] if field.widget == "features" else [Choice(x, x) for x in reading.names]
    if field.widget == "features":
        rows = uses.query("could_be_feature").itertuples()
        return [Choice(row.column, row.column, row.reason, row.feature) for row in rows]
    likely = set(uses["column"][uses[f"could_be_{field.widget}"]])
    return [Choice(x, x, "" if x in likely else "Less likely") for x in reading.names]


def _classes(form: Form) -> list[Choice]:
    from lithoml.automl.data.targets import labels_of, without_placeholders

    reading, target = form.reading(), form.value("target")
    if reading.table is None or target not in reading.names:
        return []
    counts = labels_of(reading.table, reading.table.column(target)).value_counts()
    listed = counts.drop("", errors="ignore").head(_MOST_CLASSES).to_dict()
    learned = without_placeholders(list(listed))
    return [Choice(name, name, f"{n:,} rows", name in learned) for name, n in listed.items()]
