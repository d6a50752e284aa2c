"""Join the rows of a header (headings above, names, units below) into one label a column."""

import re
from dataclasses import dataclass

from lithoml.io.tables.files.grid import TextRows
from lithoml.io.tables.layout.header_row import numeric_columns
from lithoml.io.tables.words.cell_values import is_number, is_words
from lithoml.io.tables.words.headers import names_analyte
from lithoml.io.tables.words.identifiers import id_rank
from lithoml.io.tables.words.vocabulary import is_unit, looks_like_formula, unit_named

_ABOUT_THE_COLUMNS = re.compile(
    r"(?:analysis |analytical )?method(?: code)?|units?(?: symbol)?|scheme|[lm]?dl|lo[dq]|lld|lor"
    r"|(?:lower |upper )?(?:detection|det\.?|reporting)(?: limits?)?|(?:lower|upper) limits?"
    r"|d\.l\.?|count(?:ing)? times?|(?:mol\.?|molecular|molar) (?:wt\.?|weights?|mass)",
    re.IGNORECASE,
)
_UNIT_AFTER = re.compile(r" ?\([^()]{1,8}\)$")
MOST_HEADER_ROWS = 8


@dataclass(frozen=True)
class Label:
    """All that stands over one column."""

    text: str = ""
    above: tuple[str, ...] = ()
    """The cells of the rows above the names, nearest first."""
    below: tuple[str, ...] = ()

    @property
    def unit(self) -> str | None:
        """The unit in the rows below the name."""
        return next(filter(None, map(unit_named, self.below)), None)


def read_labels(above: TextRows, names: list[str], below: TextRows) -> tuple[list[Label], int]:
    """Return the labels, and how many of the rows `below` belong to the header."""
    analytes = (place for place, name in enumerate(names) if names_analyte(name))
    valued = {place for place in analytes if any(is_number(row[place]) for row in below)}
    valued = valued or numeric_columns(below[len(below) // 4 :])
    depth = 0
    for index, row in enumerate(below[:MOST_HEADER_ROWS]):
        if _continues_header(row, valued):
            depth = index + 1
        elif any(row):
            break
    headings = [row for row in reversed(above[-3:]) if any(row)]
    labels = []
    for place, name in enumerate(names):
        over = tuple(row[place] for row in headings)
        under = tuple(row[place] for row in below[:depth] if row[place])
        nearby = over[:1] if place not in valued and 0 < place < min(valued, default=0) else ()
        labels.append(Label(name or _name_nearby(over, under) or "".join(nearby), over, under))
    return labels, depth


def _continues_header(row: list[str], valued: set[int]) -> bool:
    cells = [row[place] for place in valued if row[place]]
    others = [cell for place, cell in enumerate(row) if cell and place not in valued]
    if any(
        _ABOUT_THE_COLUMNS.fullmatch(_UNIT_AFTER.sub("", cell).rstrip(":.")) for cell in others[:1]
    ):
        return bool(cells)
    if not cells:
        return any(id_rank(cell) == 0 and not re.search(r"\d", cell) for cell in others)
    if not any(map(is_words, cells)):
        # Dashes stand for "no unit", unless the row has a name.
        return all(map(is_unit, cells + others))
    if any(map(is_number, cells)):
        return False
    if others and looks_like_formula(others[0]) and not is_unit(others[0]):
        return False
    if 2 * sum(map(is_unit, cells)) > len(cells):
        return True
    # Method codes or second names, unless a sample's name stands before them.
    return len(cells) >= 2 and not re.search(r"\d", "".join(others[:1]))


def _name_nearby(over: tuple[str, ...], under: tuple[str, ...]) -> str:
    """A name merged over several header rows stands in one of them only."""
    named = [cell for cell in (*under, *over[:1]) if id_rank(cell) is not None]
    return next(iter(named or [cell for cell in under if is_words(cell) and not is_unit(cell)]), "")
