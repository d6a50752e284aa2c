"""Reading what was typed and ticked in a form."""

import re

from lithoml.chemistry.formula import is_formula
from lithoml.errors import InputError
from lithoml.io.materials import input_kind
from lithoml.web.store import FormValues

_BULLET = re.compile(r"^(?:[-*•·–—◦▪]\s*|\(?\d{1,3}[.)]\s+)")
# A comma within brackets, or between two digits, belongs to the formula.
_BETWEEN = re.compile(
    r"(?:[;\t]|(?<!\d),|,(?!\d)|\s(?:and|or|&)(?=\s))(?![^(\[{]*[)\]}])(?!\s*\w+\s*=)"
)
_FULL_STOP = re.compile(r'(?<=[\w)\]"”])\.$')
_PATH = re.compile(r"^-|(?:^|[/\\])\.\.?(?:$|[/\\])")
_LONGEST_LINE = 20_000


def first(values: FormValues, name: str) -> str:
    """Return a field's first value."""
    return next(iter(values.get(name, [])), "")


def lines(values: FormValues, name: str) -> list[str]:
    """Return the lines typed in a field, without the blank ones."""
    return [x.strip() for text in values.get(name, []) for x in text.splitlines() if x.strip()]


def changes(values: FormValues, name: str) -> tuple[list[str], list[str]]:
    """Return what the user ticked and unticked in a checklist, against its defaults."""
    ticked, default = (dict.fromkeys(values.get(key, [])) for key in (name, f"{name}.default"))
    return [x for x in ticked if x not in default], [x for x in default if x not in ticked]


def meanings(values: FormValues, name: str) -> dict[str, str]:
    """Return the corrections typed beside the columns of a table."""
    pairs = zip(values.get(f"{name}.column", []), values.get(name, []), strict=False)
    return {column: meaning.strip() for column, meaning in pairs if meaning.strip()}


def formulas(typed: list[str]) -> list[str]:
    """Return the formulas, ids and templates of some lines, which may be lists with bullets.

    Typed text is never taken for an option, or for a file on this computer.

    >>> formulas(["• MgB2, Nb3Sm5x?; La0,7Sr0,3MnO3", "2. (Mg,Fe)O,YBa2Cu3O7-δ, δ = 0.1"])
    ['MgB2', 'Nb3Sm5x?', 'La0,7Sr0,3MnO3', '(Mg,Fe)O', 'YBa2Cu3O7-δ, δ = 0.1']
    """
    if any(len(line) > _LONGEST_LINE for line in typed):
        raise InputError(f"A line has over {_LONGEST_LINE:,} letters. Put one on each.", "inputs")
    found = [formula for line in typed for formula in _listed(_BULLET.sub("", line))]
    for text in found:
        if _PATH.search(text) or input_kind(text) not in ("formula", "template"):
            raise InputError(
                f"{text[:60]!r} is no formula. To use a file, drop it on the page.", "inputs"
            )
    return found


def _listed(line: str) -> list[str]:
    """Split a list as prose writes it, with "and", quotation marks and a full stop."""
    bare = (piece.strip(' "“”') for piece in _BETWEEN.split(_FULL_STOP.sub("", line)))
    pieces = [piece for piece in bare if piece]
    is_open = line.count("{") != line.count("}")  # One template with a fault, not a list.
    return [line] if len(pieces) > 1 and (is_formula(line) or is_open) else pieces
