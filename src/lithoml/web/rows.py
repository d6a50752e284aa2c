"""A stored result's rows, as a user has filtered and ordered them."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd
from pydantic import BaseModel, Field

from lithoml.errors import InputError, suggestion
from lithoml.options import Option
from lithoml.report.cells import cell_text
from lithoml.report.columns import Column, plain_column, reduced
from lithoml.web.results import load_result

PAGE_ROWS = 100
_MOST_VALUES = 200
_RELATION = re.compile(r"(?i)<=|>=|=<|=>|!=|<>|==|[<>=≤≥≠]|\s(?:has|lacks)\s")
_AND = re.compile(r"(?i)\s(?:and|&)\s(?=.*[<>=≤≥≠])")
_UNIT = re.compile(r" \(([^()]+)\)$")
_UNIT_ENDING = re.compile(r"_(?:kbar|C|K|km|eV)$")
_SPELLINGS = {"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "≠": "!=", "<>": "!=", "==": "="}
_TRUTHS = {"true": "yes", "false": "no"}
_NUMBER = Option("filter", "", "", float, unit="share")
Condition = tuple[str, list[Any]]


class View(BaseModel, frozen=True):
    """What a user has asked to see. It is the query of the page's address, so a reload keeps it.

    A `filter` reads `P_kbar > 5`, and `search` is one of those or some text. `row`, from 0, is
    always shown, and turned to.
    """

    search: str = Field("", max_length=500)
    filter: tuple[str, ...] = Field((), max_length=50)
    sort: int | None = None
    descending: bool = False
    page: int = 0
    every_column: bool = False
    row: int | None = Field(None, ge=0, lt=2**40)
    x: str = ""
    y: str = ""
    colour: str = ""


class Rows:
    """The table of the result in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.result = folder, load_result(folder)
        self.names: list[str] = self.result["columns"]
        self.shown_names = {self.names[at] for at in self.result["shown"]}
        self.declared = {each["name"]: Column(**each) for each in self.result["declared"]}
        self.meanings = {code: meaning for code, _, meaning in self.result["flags"]}

    @cached_property
    def labels(self) -> list[str]:
        """Each column in words."""
        return [(self.declared.get(name) or plain_column(name)).label for name in self.names]

    @cached_property
    def _spellings(self) -> list[list[str]]:
        """What the columns may be called: by name or by label, with or without the unit."""
        labels = [normalize("NFKC", label) for label in self.labels]  # Nobody types subscripts.
        short = [_UNIT_ENDING.sub("", name) for name in self.names]
        return [self.names, self.labels, labels, short, [_UNIT.sub("", label) for label in labels]]

    def _fetch(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        address = f"{(self.folder / 'rows.sqlite').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(query, values).fetchall()

    def page(self, view: View) -> dict[str, Any]:
        """Return one page, for `rows.html`."""
        shown = list(range(len(self.names))) if view.every_column else self.result["shown"]
        (where, values), order, page = self._where(view), self._order(view), view.page
        if view.row is not None:
            where, values = f"({where}) OR rowid = ?", [*values, view.row + 1]
            ranked = (
                f"SELECT rowid id, row_number() OVER (ORDER BY {order}) n FROM rows WHERE {where}"
            )
            found = self._fetch(
                f"SELECT n - 1 FROM ({ranked}) WHERE id = ?", [*values, view.row + 1]
            )
            page = found[0][0] // PAGE_ROWS if found else page
        ((total,),) = self._fetch(f"SELECT count(*) FROM rows WHERE {where}", values)
        page = max(0, min(page, (total - 1) // PAGE_ROWS))
        rows = self._fetch(
            f"SELECT rowid, {_listed(shown)} FROM rows WHERE {where} ORDER BY {order} "
            f"LIMIT {PAGE_ROWS} OFFSET {page * PAGE_ROWS}",
            values,
        )
        return {
            "positions": shown,
            "numbers": [row[0] for row in rows],
            "rows": [list(map(self.in_words, shown, row[1:])) for row in rows],
            "total": total,
            "page": page,
            "first": page * PAGE_ROWS,
        }

    def in_words(self, position: int, cell: Any) -> str:
        """Write a cell as it is shown: even decimals, yes or no, and flags by their meanings."""
        name = self.names[position]
        if name == "flags" and self.meanings and isinstance(cell, str):
            return "; ".join(self.meanings.get(code) or code for code in cell.split(";"))
        if name == "formula" and "x" in self.names and isinstance(cell, str):
            return reduced(cell)  # A template writes La2Sr0CuO4.
        text = cell_text(cell, self.result["decimals"][position])
        return _TRUTHS.get(text, text) if name in self.declared else text

    def frame(self, view: View, positions: Iterable[int] | None = None) -> pd.DataFrame:
        """Return the rows of a view, indexed by their places in the whole table."""
        wanted = list(range(len(self.names)) if positions is None else positions)
        where, values = self._where(view)
        query = f"SELECT rowid - 1, {_listed(wanted)} FROM rows WHERE {where} ORDER BY "
        found = self._fetch(query + self._order(view), values)
        table = pd.DataFrame(found, columns=range(-1, len(wanted))).set_index(-1)
        return table.rename_axis(None).set_axis([self.names[each] for each in wanted], axis=1)

    def values_of(self, row: int, positions: Sequence[int]) -> list[tuple[str, str]]:
        """Return some cells of a row, each with its column's label."""
        found = self._fetch(f"SELECT {_listed(positions)} FROM rows WHERE rowid = ?", [row + 1])
        cells = (pair for cells in found for pair in zip(positions, cells, strict=True))
        return [(self.labels[at], self.in_words(at, x)) for at, x in cells if x is not None]

    def distinct(self, position: int) -> list[str]:
        """Return the first few values of a column of text, to choose from."""
        if self.names[position] == "flags" and self.meanings:
            return list(self.meanings)
        query = (
            f"SELECT DISTINCT c{position} FROM rows WHERE c{position} NOT NULL LIMIT {_MOST_VALUES}"
        )
        texts = (cell_text(cell) for (cell,) in self._fetch(query))
        return [_TRUTHS.get(text, text) for text in texts]

    def position(self, typed: str) -> int:
        """Find a column by its name or its label."""
        for fold in (str, str.casefold):
            for names in self._spellings:
                if fold(typed.strip()) in (folded := list(map(fold, names))):
                    return folded.index(fold(typed.strip()))
        hint = suggestion(typed, [*self.names, *self._spellings[-1]])
        shown = "; ".join(self._spellings[-1][at] for at in self.result["shown"][:12])
        raise InputError(f"There is no column {typed.strip()!r}.{hint or f' There are {shown}.'}")

    def _order(self, view: View) -> str:
        if view.sort not in range(len(self.names)):
            return "rowid"
        return (
            f"c{view.sort} COLLATE NOCASE {'DESC' if view.descending else 'ASC'} NULLS LAST, rowid"
        )

    def _where(self, view: View) -> Condition:
        conditions = [self._condition(text) for text in view.filter]
        if _RELATION.search(search := view.search.strip(), 1):
            conditions += map(self._condition, _AND.split(search))
        elif search:
            texts = [at for at, numeric in enumerate(self.result["numeric"]) if not numeric][:200]
            searched = [
                f"instr(lower(c{at}), lower(?))" for at in (*texts, *self.result["shown"][:1])
            ]
            found = [(clause, [search]) for clause in searched]
            for code, meaning in self.meanings.items() if "flags" in self.names else ():
                if search.casefold() in (meaning or "").casefold():  # Flags are shown in words.
                    found.append(self._condition(f"flags has {code}"))
            either = " OR ".join(clause for clause, _ in found)
            conditions.append((either, [value for _, values in found for value in values]))
        clauses = " AND ".join(f"({clause})" for clause, _ in conditions)
        return clauses or "1", [value for _, values in conditions for value in values]

    def _condition(self, text: str) -> Condition:
        """Read COLUMN RELATION VALUE. A header may hold such a sign of its own."""
        text, known = f"{text[:500]} ", {x.casefold() for xs in self._spellings for x in xs}
        signs = list(_RELATION.finditer(text))
        if not signs:
            raise InputError(f"{text.strip()!r} is no filter. Write one such as score > 0.5.")
        sign = next(
            (x for x in signs[::-1] if text[: x.start()].strip().casefold() in known), signs[0]
        )
        position, value = self.position(text[: sign.start()]), text[sign.end() :].strip()
        relation = _SPELLINGS.get(sign[0], sign[0].strip().lower())
        if not value:
            if relation not in ("=", "!="):
                raise InputError(f"The filter on {self.labels[position]} needs a value.")
            return f"c{position} IS {'NOT ' * (relation == '!=')}NULL", []
        if self.result["numeric"][position] and relation not in ("has", "lacks"):
            unit = _UNIT.search(self.labels[position])
            try:
                number = _NUMBER.checked(value.removesuffix(unit[1]) if unit else value)
            except InputError:
                raise InputError(
                    f"{self.labels[position]} holds numbers; {value!r} is none."
                ) from None
            return f"typeof(c{position}) != 'text' AND c{position} {relation} ?", [number]
        return self._text_condition(position, relation, value)

    def _text_condition(self, position: int, relation: str, value: str) -> Condition:
        label, cell = self.labels[position], f"lower(coalesce(c{position}, ''))"
        if relation not in ("=", "!=", "has", "lacks"):
            raise InputError(f"{label} holds text, which cannot be larger or smaller.")
        truth = {word: code for code, word in _TRUTHS.items()}.get(value.casefold(), value)
        values = [value, truth]
        if self.names[position] == "flags" and self.meanings:
            test = f"instr(';' || {cell} || ';', ';' || lower(?) || ';') OR {cell} = ?"
        elif relation in ("has", "lacks"):
            test, values = f"instr({cell}, lower(?))", [value]
        else:
            test = f"{cell} IN (lower(?), lower(?))"
        if not self._fetch(f"SELECT 1 FROM rows WHERE {test} LIMIT 1", values):
            held = self.distinct(position)
            is_truth = truth.casefold() in _TRUTHS and held and set(held) <= set(_TRUTHS.values())
            if not is_truth:
                hint = suggestion(value, held) or f" It has {', '.join(held[:8]) or 'nothing'}."
                raise InputError(f"No row has {value!r} under {label}.{hint}")
        return f"NOT ({test})" if relation in ("!=", "lacks") else test, values


def _listed(positions: Iterable[int]) -> str:
    return ", ".join(f"c{position}" for position in positions)
