"""A stored result's rows, as a user has filtered and ordered them."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from unicodedata import combining, normalize

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from lithoml.errors import InputError, suggestion
from lithoml.io.tables.labels import label_key
from lithoml.report.cells import cell_text
from lithoml.report.columns import Column, plain_column
from lithoml.report.conditions import compared, typed_value
from lithoml.report.display import YES_OR_NO, column_texts, labels_of
from lithoml.report.flags import Remark
from lithoml.report.html import text_grid
from lithoml.web.results import load_result

PAGE_ROWS = 100
_MOST_VALUES = 200
_RELATION = re.compile(r"(?i)<=|>=|=<|=>|!=|<>|==|[<>=≤≥≠]|\s(?:has|lacks)\s")
_AND = re.compile(r"(?i)\s(?:and|&)\s(?=.*[<>=≤≥≠])")
_OR = re.compile(r"(?i)\sor\s|[,;]")
_UNIT = re.compile(r" \([^()]+\)$|_(?:kbar|C|K|km|eV)$")
_SPELLINGS = {"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "≠": "!=", "<>": "!=", "==": "="}


class View(BaseModel, frozen=True):
    """What a user has asked to see. It is the query of the page's address, so a reload keeps it.

    A `filter` reads `P_kbar > 5`, and `search` is one of those or some text. `row`, from 0, is
    turned to if the filters keep it.
    """

    search: str = Field("", max_length=500)
    filter: tuple[str, ...] = Field((), max_length=50)
    sort: int | None = None
    descending: bool = False
    page: int = 0
    every_column: bool = False
    row: int | None = None
    x: str = ""
    y: str = ""
    colour: str = ""


class StoredRows:
    """The table of the result in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.result = load_result(folder)
        self.names: list[str] = self.result["columns"]
        self.shown = [self.names[at] for at in self.result["shown"]]
        self.declared = {each["name"]: Column(**each) for each in self.result["declared"]}
        self.meanings = {
            code: Remark(meaning) if code in self.result["remarks"] else meaning
            for code, _, meaning in self.result["flags"]
        }

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each column in words."""
        return dict(zip(self.names, labels_of(self.names, self.declared), strict=True))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """What the columns may be called: by name or by label, with or without the unit."""
        full = [*((name, name) for name in self.names), *self.labels.items()]
        short = [(name, _UNIT.sub("", words)) for name, words in full]
        return {_plain(words): name for name, words in reversed(full + short)}

    def column(self, name: str) -> pd.Series:
        """Return one whole column."""
        return _column(self.folder, f"c{self.names.index(name)}")

    def numbers(self) -> pd.Series:
        """Return each row's number, which is that in the user's file if the rows are the file's."""
        return _column(self.folder, self.result["numbered_by"])

    def frame(self, rows: Sequence[int] | np.ndarray) -> pd.DataFrame:
        """Return these rows, counted from 0, with every column."""
        cells = ", ".join(f"c{position}" for position in range(len(self.names)))
        query = f"SELECT {cells} FROM rows WHERE rowid = ?"
        with _opened(self.folder) as database:
            found = [database.execute(query, [int(row) + 1]).fetchone() for row in rows]
        return pd.DataFrame(found, columns=self.names)

    def page(self, view: View) -> dict[str, Any]:
        """Return one page, for `rows.html`."""
        ordered = self.ordered(view)
        page = next(iter(np.flatnonzero(ordered == view.row) // PAGE_ROWS), view.page)
        page = max(0, min(page, (len(ordered) - 1) // PAGE_ROWS))
        rows = ordered[page * PAGE_ROWS :][:PAGE_ROWS]
        shown = dict.fromkeys([*self.shown, *self.names]) if view.every_column else self.shown
        meanings = {} if view.every_column else self.meanings
        texts = column_texts(self.frame(rows), self.declared, meanings, list(shown))
        return text_grid(pd.DataFrame(texts), len(ordered)) | {
            "places": rows.tolist(),
            "numbers": self.numbers()[rows].tolist(),
            "page": page,
            "first": page * PAGE_ROWS,
        }

    def values_of(self, row: int, names: Sequence[str]) -> list[tuple[str, str]]:
        """Return some cells of a row, each with its column's label."""
        texts = column_texts(self.frame([row]), self.declared, self.meanings, names)
        return [(self.labels[name], cells[0]) for name, cells in texts.items()]

    def distinct(self, name: str) -> list[str]:
        """Return the first few values of a column of text, to choose from."""
        if self._holds_numbers(name):
            return []
        if name == "flags" and self.meanings:
            return [code.replace("_", " ") for code in self.meanings]
        texts = map(cell_text, self.column(name).dropna().unique()[:_MOST_VALUES])
        return [YES_OR_NO.get(text, text) for text in texts]

    def named(self, typed: str) -> str:
        """Find a column by its name or its label."""
        if (
            name := typed.strip()
            if typed.strip() in self.names
            else self._spellings.get(_plain(typed))
        ):
            return name
        hint = suggestion(typed, [*self.names, *self.labels.values()])
        shown = "; ".join(self.labels[name] for name in self.shown[:12])
        raise InputError(f"There is no column {typed.strip()!r}.{hint or f' There are {shown}.'}")

    def ordered(self, view: View) -> np.ndarray:
        """Return the rows that a view keeps, counted from 0, in its order."""
        kept = self.kept(view)
        if view.sort not in range(len(self.names)):
            return np.flatnonzero(kept)
        cells = self.column(name := self.names[view.sort or 0])[kept]
        if self._holds_numbers(name):
            keys = pd.to_numeric(cells, errors="coerce")
        else:
            keys = cells.map(lambda cell: str(cell).casefold(), na_action="ignore")
        return keys.sort_values(ascending=not view.descending, kind="stable").index.to_numpy()

    def kept(self, view: View) -> np.ndarray:
        """Return which rows pass. Values that one column is asked to equal are alternatives."""
        search = view.search.strip()
        conditions = list(view.filter)
        tests = defaultdict[object, list[np.ndarray]](list)
        if _RELATION.search(search, 1):
            conditions += _AND.split(search)
        elif search:
            tests["search"] = self._holding(_plain(search))
        for number, (name, relation, value) in enumerate(map(self._condition, conditions)):
            tests[name, "=" if relation == "=" else number].append(
                self._passing(name, relation, value)
            )
        every = np.ones(len(self.numbers()), dtype=bool)
        return np.all([every, *(np.any(either, axis=0) for either in tests.values())], axis=0)

    def _holding(self, text: str) -> list[np.ndarray]:
        """For each column of text, the rows that hold this text, or a flag that means it."""
        names = [name for name in self.names if not self._holds_numbers(name)][:_MOST_VALUES]
        found = [self._cells(name, lambda x: text in _plain(x)) for name in {*names, self.shown[0]}]
        codes = [code for code, meaning in self.meanings.items() if text in _plain(meaning)]
        return found + [self._passing("flags", "has", code) for code in codes]

    def _condition(self, text: str) -> tuple[str, str, str]:
        """Read COLUMN RELATION VALUE. A header may hold such a sign of its own."""
        text = f"{text[:500]} "
        signs = list(_RELATION.finditer(text))
        if not signs:
            raise InputError(f"{text.strip()!r} is no filter. Write one such as score > 0.5.")
        after_a_name = [x for x in signs if _plain(text[: x.start()]) in self._spellings]
        sign = after_a_name[-1] if after_a_name else signs[0]
        relation = _SPELLINGS.get(sign[0], sign[0].strip().lower())
        return self.named(text[: sign.start()]), relation, text[sign.end() :].strip()

    def _passing(self, name: str, relation: str, value: str) -> np.ndarray:
        if value and self._holds_numbers(name) and relation not in ("has", "lacks"):
            number = typed_value(value, self.declared.get(name) or plain_column(name))
            return compared(self.column(name), relation, number)
        if relation not in ("=", "!=", "has", "lacks"):
            fault = "holds text, which cannot be larger or smaller" if value else "needs a value"
            raise InputError(f"{self.labels[name]} {fault}.")
        found = self._matching(name, value, relation in ("has", "lacks"))
        if not found.any():
            parts = [part.strip() for part in _OR.split(value)]
            found = np.any([self._surely_matching(name, x, relation) for x in parts], axis=0)
        return ~found if relation in ("!=", "lacks") else found

    def _matching(self, name: str, value: str, in_part: bool) -> np.ndarray:
        wanted = _plain(value)
        if not wanted:
            return self.column(name).isna().to_numpy()
        if name == "flags":
            return self._cells(name, lambda x: wanted in map(_plain, x.split(";")))
        return self._cells(name, lambda x: wanted in _plain(x) if in_part else wanted == _plain(x))

    def _surely_matching(self, name: str, value: str, relation: str) -> np.ndarray:
        """A value that no row has is taken for a slip, unless it is a blank, a yes or a no."""
        found = self._matching(name, value, relation in ("has", "lacks"))
        if not found.any() and _plain(value) not in ("", *YES_OR_NO.values()):
            held = self.distinct(name)
            hint = suggestion(value, held) or f" It has {', '.join(held[:8]) or 'nothing'}."
            raise InputError(f"No row has {value!r} under {self.labels[name]}.{hint}")
        return found

    def _cells(self, name: str, test: Callable[[str], bool]) -> np.ndarray:
        codes, distinct = pd.factorize(self.column(name))
        return np.array([*(test(cell_text(cell)) for cell in distinct), False])[codes]

    def _holds_numbers(self, name: str) -> bool:
        return self.result["numeric"][self.names.index(name)]


def _plain(text: str) -> str:
    """Text as a label, without the accents, subscripts and underscores that nobody types."""
    letters = (
        text if text.isascii() else "".join(c for c in normalize("NFKD", text) if not combining(c))
    )
    key = label_key(letters.replace("_", " "))
    return YES_OR_NO.get(key, key)


def _opened(folder: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{(folder / 'rows.sqlite').as_uri()}?mode=ro", uri=True))


@lru_cache(maxsize=32)
def _column(folder: Path, stored_as: str) -> pd.Series:
    with _opened(folder) as database:
        return pd.Series([cell for (cell,) in database.execute(f"SELECT {stored_as} FROM rows")])
