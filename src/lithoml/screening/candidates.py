"""A chunk of a space, read into arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from lithoml.chemistry.composition import fraction_matrix, places_held
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.templates import GridPoints, Template, amount_texts
from lithoml.io.materials import Materials
from lithoml.io.structure import Structure
from lithoml.tool.base import Answers

FAULTS_NOTED = 10
_SYMBOLS = np.array(SYMBOLS, dtype=object)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rows with an array for each column and a mask for each flag. One that is unread has key 0.

    The column `keys` is 0 for a guessed reading too, so that it matches no record.

    The columns `series` and `host` hold a number that the rows of one series or host share.
    `dropped` counts, by reason, the rows that the chunk has lost.
    """

    columns: dict[str, np.ndarray]
    flags: dict[str, np.ndarray]
    fractions: csr_array
    keys: np.ndarray
    faults: list[str]
    dropped: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: np.ndarray) -> Candidates:
        columns, flags = (
            {name: x[rows] for name, x in each.items()} for each in (self.columns, self.flags)
        )
        return replace(
            self, columns=columns, flags=flags, fractions=self.fractions[rows], keys=self.keys[rows]
        )

    def keeping(self, passed: np.ndarray, reason: str) -> Candidates:
        """Drop the other rows, for this reason."""
        dropped = self.dropped | {reason: self.dropped.get(reason, 0) + int((~passed).sum())}
        return replace(self if passed.all() else self[np.flatnonzero(passed)], dropped=dropped)

    def adding(
        self, columns: dict[str, np.ndarray], flags: dict[str, np.ndarray] | None = None
    ) -> Candidates:
        """Add or replace columns, and raise more flags."""
        joined = Answers(self.columns, self.flags) | Answers(columns, flags or {})
        return replace(self, **vars(joined))


def from_entries(
    entries: Sequence[str | Structure],
    labels: Mapping[str, np.ndarray],
    rare_earths: Mapping[int, str],
    first: int,
) -> Candidates:
    """Read formulas and structures. Each is a series of its own, numbered from `first`."""
    materials = Materials()
    materials.add(entries, {}, rare_earths)
    readings = materials.readings
    fractions = next(materials.fraction_blocks(len(readings) + 1), fraction_matrix([]))
    keys = composition_keys(fractions)
    codes = dict.fromkeys(code for reading in readings for code in reading.flags)
    columns = {
        "formula": np.array(materials.texts, dtype=object),
        "composition": np.array([str(reading) for reading in readings], dtype=object),
        "keys": keys * np.array([not reading.is_guess for reading in readings], dtype=bool),
        "series": first + np.arange(len(readings)),
        "host": first + np.arange(len(readings)),
    }
    return Candidates(
        dict(labels) | columns,
        {code: np.array([code in reading.flags for reading in readings]) for code in codes},
        _sparse(fractions),
        keys.view(np.int64),
        materials.faults[:FAULTS_NOTED],
    )


def _sparse(fractions: np.ndarray) -> csr_array:
    places = places_held(fractions)
    return csr_array((fractions[places], places), fractions.shape)


def from_template(template: Template, start: int, stop: int, first: int) -> Candidates:
    """Read a stretch of a template, whose series are numbered from `first`."""
    points = template.points(start, stop)
    read = _read_points(points)
    _, firsts, row_of = np.unique(_nearest_ends(points), return_index=True, return_inverse=True)
    hosts = _read_points(points[firsts].hosts()).keys[row_of] if points.variables else read.keys
    unasked = [INDEX[symbol] for symbol in template.from_sets.intersection(SETS["radioactive"])]
    flags = {
        "repeated_element": points.repeats_element(),
        "radioactive": read.fractions[:, unasked].sum(axis=1) > 0,
    }
    series = first + points.series
    return read.adding(
        points.variables | {"series": series, "host": np.where(hosts, hosts, series)}, flags
    )


def _nearest_ends(points: GridPoints) -> np.ndarray:
    """A number that the rows of a series share while they are nearest to the same end member."""
    number = points.series
    for column in points.variables.values():
        number = 2 * number + (column > 0.5)
    return number


def _read_points(points: GridPoints) -> Candidates:
    """Work out plain formulas from the template's arrays, and parse only the others."""
    formulas, units = np.array(points.formulas, dtype=object), points.units()
    if units is None:
        return from_entries(formulas.tolist(), {}, {}, 0)
    elements, counts = units
    ordered = np.sort(elements, axis=1)
    plain = (ordered[:, 0] >= 0) & (np.diff(ordered) > 0).all(axis=1) & counts.any(axis=1)
    rest = from_entries(formulas[~plain].tolist(), {}, {}, 0)
    elements, counts, rows = elements[plain], counts[plain], np.flatnonzero(plain)
    fractions, composition = np.zeros((len(points), len(SYMBOLS))), np.empty(len(points), object)
    fractions[~plain], composition[~plain] = rest.fractions.toarray(), rest.columns["composition"]
    fractions[rows[:, None], elements] = (counts / counts.cumsum(axis=1)[:, -1:]).round(9)
    words = _SYMBOLS[elements] + amount_texts(counts.ravel()).reshape(counts.shape)
    composition[plain] = [
        " ".join(filter(None, row)) for row in np.where(counts > 0, words, "").tolist()
    ]
    flags = {code: np.zeros(len(points), dtype=bool) for code in rest.flags}
    for code, mask in rest.flags.items():
        flags[code][~plain] = mask
    keys = composition_keys(fractions)
    sure = keys.copy()
    sure[~plain] = rest.columns["keys"]
    columns = {"formula": formulas, "composition": composition, "keys": sure}
    return Candidates(
        columns,
        flags,
        _sparse(fractions),
        keys.view(np.int64),
        rest.faults,
    )
