"""The library's messages in the app's own terms: fields by their labels, and mends as buttons."""

from dataclasses import dataclass, field

from lithoml.errors import reword
from lithoml.web.spec import CHECKLISTS, UPLOADS, FormSpec
from lithoml.web.tools import TOOLS


@dataclass(frozen=True)
class MendButton:
    """A button that gives a field a value."""

    label: str
    name: str
    value: str


@dataclass
class Message:
    """A message, with what can be done about it. `datasets` are those that it asks for."""

    text: str = ""
    mends: list[MendButton] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)


def worded(tool: FormSpec | None, text: str) -> Message:
    """Word a message or a note for one tool's form."""
    message = Message()

    def option(name: str, value: str) -> str:
        each = tool.field_of(name) if tool else None
        if each is None:
            return f"“{name.replace('_', ' ')}”"
        if not value or each.widget in (*CHECKLISTS, *UPLOADS):
            return f"“{each.label}”"
        if each.widget == "meanings":
            column, _, meaning = value.rpartition("=")
            message.mends.append(MendButton(f"Read as {meaning}", each.name, value))
            return f"the correction “{meaning}” for {column}"
        if each.widget == "flag":
            message.mends.append(MendButton(each.label, each.name, "1"))
            return f"“{each.label}”"
        shown = each.choices.get(value, value)
        message.mends.append(MendButton(f"{each.label}: {shown}", each.name, value))
        return f"“{each.label}” set to {shown}"

    def download(names: list[str]) -> str:
        message.datasets += names
        return "a button on the page “Data sets”"

    def form(name: str) -> str:
        return f"“{TOOLS[name].title}”" if name in TOOLS else name

    message.text = reword(text, option, download, form)
    return message
