"""A space of compositions, cut into chunks that can be read anywhere."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path

import pandas as pd

from lithoml.chemistry.templates import Template
from lithoml.errors import InputError
from lithoml.io.materials import Input, Materials, input_kind, read_materials
from lithoml.io.read_options import ReadOptions
from lithoml.screening.long_lists import LongList, as_long_list

MAX_SIZE = 100_000_000
CHUNK_ROWS = 8192

Chunk = Callable[[], Materials]
"""Reads its part of the space when called, which a worker can do."""


@dataclass(frozen=True)
class _Part:
    """One input. `labels` are the columns that tell its rows apart; `identity` pins its content."""

    size: int
    labels: Sequence[str]
    identity: object
    chunks: Callable[[], Iterator[Chunk]]


class Space:
    """Templates, formulas and files of formulas, one after another."""

    def __init__(
        self, inputs: Input | Iterable[Input], step: float, column: str | None, reading: ReadOptions
    ) -> None:
        self._step, self._column, self._reading = step, column, reading
        self.paths: list[Path] = []
        self.notes: list[str] = []
        self._parts: list[_Part] = []
        given = [inputs] if isinstance(inputs, str | Path | pd.DataFrame) else inputs
        for kind, run in groupby(given, input_kind):
            if kind == "template":
                self._parts += [self._template(str(text)) for text in run]
            elif kind == "table":
                self._parts += map(self._table, run)
            else:
                self._parts.append(self._in_memory(run))
        self.size = sum(part.size for part in self._parts)
        if not self.size:
            raise InputError("Give a template, or a file of formulas.")
        if self.size > MAX_SIZE:
            raise InputError(
                f"The space has {self.size:,} formulas, and the limit is {MAX_SIZE:,}. "
                "Screen it in parts."
            )
        self.labels = list(dict.fromkeys(name for part in self._parts for name in part.labels))
        self.identity = [CHUNK_ROWS, *(part.identity for part in self._parts)]

    def chunks(self) -> Iterator[Chunk]:
        """The whole space, in an order and in pieces that are the same on every run."""
        return (chunk for part in self._parts for chunk in part.chunks())

    def _template(self, text: str) -> _Part:
        template = Template(text, self._step, MAX_SIZE)

        def chunks() -> Iterator[Chunk]:
            for start in range(0, template.size, CHUNK_ROWS):
                yield partial(_points, template, start, start + CHUNK_ROWS)

        return _Part(template.size, template.variables, (text, self._step), chunks)

    def _table(self, source: Input) -> _Part:
        if not isinstance(source, pd.DataFrame):
            found = as_long_list(Path(source).expanduser(), self._column, self._reading)
            if found:
                return self._long_list(found)
        return self._in_memory([source])

    def _long_list(self, found: LongList) -> _Part:
        self.paths.append(found.path)
        self.notes.append(f"The formulas are those of the column {found.column!r}.")

        def chunks() -> Iterator[Chunk]:
            entries = iter(found)
            while batch := list(islice(entries, CHUNK_ROWS)):
                names, texts = zip(*batch, strict=True)
                yield partial(_parsed, texts, {"name": names} if found.position else {})

        identity = (digest(found.path), found.separator, found.position, found.skipped)
        return _Part(found.size, ["name"] if found.position else [], identity, chunks)

    def _in_memory(self, inputs: Iterable[Input]) -> _Part:
        read = read_materials(inputs, column=self._column, reading=self._reading)
        self.paths += read.paths
        self.notes += read.all_notes()
        names = pd.DataFrame(index=range(len(read)))
        for first in read.naming_columns(read.columns):
            names["name"] = read.columns[first].astype("string").fillna("")

        def chunks() -> Iterator[Chunk]:
            for start in range(0, len(read), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                yield partial(Materials, read.texts[rows], read.readings[rows], names.iloc[rows])

        content = hashlib.sha256(names.to_json().encode())
        for row in zip(read.texts, read.readings, strict=True):
            content.update(repr(row).encode())
        return _Part(len(read), list(names), content.hexdigest(), chunks)


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _points(template: Template, start: int, stop: int) -> Materials:
    points = template.points(start, stop)
    return _parsed(points.formulas, points.variables)


def _parsed(texts: Sequence[str], columns: Mapping[str, object]) -> Materials:
    materials = Materials()
    materials.add_formulas(texts, columns)
    return materials
