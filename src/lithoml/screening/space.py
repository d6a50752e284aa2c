"""A space of compositions, cut into chunks that can be read anywhere."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lithoml.chemistry.templates import Template
from lithoml.datasets.materials_project import look_up_ids
from lithoml.errors import InputError
from lithoml.io.material_ids import material_id
from lithoml.io.materials import Input, Inputs, read_materials, runs_of
from lithoml.io.read_options import ReadOptions
from lithoml.io.structure import Structure
from lithoml.screening.candidates import Candidates, from_entries, from_template
from lithoml.wording import listing

MAX_SIZE = 100_000_000
CHUNK_ROWS = 8192

Chunk = Callable[[], Candidates]
"""Reads its part of the space when called, which a worker can do."""


@dataclass(frozen=True)
class _Part:
    """One input. `labels` are the columns that tell its rows apart; `identity` pins its content."""

    size: int
    labels: Sequence[str]
    identity: object
    chunks: Callable[[int], Iterator[Chunk]]


class Space:
    """Templates, formulas and files of formulas, one after another. `described` lists them."""

    def __init__(
        self, inputs: Inputs, step: float, column: str | None, reading: ReadOptions
    ) -> None:
        self.paths: list[Path] = []
        self.notes: list[str] = []
        self.faults: list[str] = []
        self.described: list[str] = []
        self._parts: list[_Part] = []
        for kind, run in runs_of(inputs):
            if kind == "template":
                self._parts += [self._template(str(text), step) for text in run]
            elif kind == "table":
                self._parts += [self._table(source, column, reading) for source in run]
            else:
                self._parts.append(self._listed(run))
        self.size = sum(part.size for part in self._parts)
        if not self.size:
            raise InputError(next(iter(self.faults), "Give a template, or a file of formulas."))
        if self.size > MAX_SIZE:
            raise InputError(
                f"The space has {self.size:,} formulas, and the limit is {MAX_SIZE:,}. "
                "Screen it in parts."
            )
        self.labels = list(dict.fromkeys(name for part in self._parts for name in part.labels))
        self.identity = [CHUNK_ROWS, *(part.identity for part in self._parts)]

    def chunks(self) -> Iterator[Chunk]:
        """The whole space, in an order and in pieces that are the same on every run."""
        first = 1
        for part in self._parts:
            yield from part.chunks(first)
            first += part.size

    def _template(self, text: str, step: float) -> _Part:
        try:
            template = Template(text, step, MAX_SIZE)
        except InputError as error:
            self.faults.append(str(error))
            return _entries([], None, {})
        self.described.append(f"{text} in steps of {step:g}" if template.variables else text)
        # A series stays in one chunk, unless it is very long.
        whole = max(CHUNK_ROWS // template.series_size, 1) * template.series_size
        rows = whole if whole <= 2 * CHUNK_ROWS else CHUNK_ROWS

        def chunks(first: int) -> Iterator[Chunk]:
            for start in range(0, template.size, rows):
                yield partial(from_template, template, start, start + rows, first)

        return _Part(template.size, template.variables, (text, step), chunks)

    def _table(self, source: Input, column: str | None, reading: ReadOptions) -> _Part:
        from lithoml.io.formula_table import read_material_table

        listed = read_material_table(source, column, reading)
        self.paths += filter(None, [listed.table.path])
        self.notes += listed.notes
        self.faults += listed.table.doubts
        self.described.append(
            f"the formulas of {listed.table.path.name if listed.table.path else 'a table'}"
        )
        first = listed.table.columns[0].name
        names = None if first == listed.column else listed.table.text(first)
        return _entries(self._with_ids_looked_up(listed.entries), names, listed.rare_earths)

    def _listed(self, inputs: Sequence[Input]) -> _Part:
        read = read_materials(inputs, look_up=partial(look_up_ids, structures=False))
        self.paths += read.paths
        self.notes += read.all_notes() if read.ids else ()
        self.described.append(listing(read.texts, most=20))
        if shared := next(
            (x for x, y in zip(read.texts, read.readings, strict=True) if "shared_site" in y.flags),
            "",
        ):
            self.notes.append(
                f"{shared} is one compound with a shared site. For a choice, write {{A|B}}."
            )
        names = read.columns["file"].tolist() if "file" in read.columns else None
        return _entries(
            [read.structures.get(row, text) for row, text in enumerate(read.texts)], names, {}
        )

    def _with_ids_looked_up(self, entries: list[str | Structure]) -> list[str | Structure]:
        texts = (x for x in entries if isinstance(x, str) and "-" in x)
        if not (ids := {text: name for text in texts if (name := material_id(text))}):
            return entries
        found, notes = look_up_ids(sorted(set(ids.values())), structures=False)
        self.notes += notes
        formulas = {text: found[name].formula for text, name in ids.items() if name in found}
        return [formulas.get(x, x) if isinstance(x, str) else x for x in entries]


def _entries(
    entries: list[str | Structure], names: list[str] | None, rare_earths: Mapping[int, str]
) -> _Part:
    def chunks(first: int) -> Iterator[Chunk]:
        for start in range(0, len(entries), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            labels = {"name": np.array(names[rows], dtype=object)} if names else {}
            stated = {
                row - start: x for row, x in rare_earths.items() if 0 <= row - start < CHUNK_ROWS
            }
            yield partial(from_entries, entries[rows], labels, stated, first + start)

    content = hashlib.sha256(repr(rare_earths).encode())
    for row in zip(entries, names or entries, strict=True):
        content.update(repr(row).encode(errors="replace"))
    return _Part(len(entries), ["name"] if names else [], content.hexdigest(), chunks)
