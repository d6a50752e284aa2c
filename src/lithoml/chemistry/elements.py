"""Element data, read from the tables that scripts/make_element_table.py writes from mendeleev.

Radii are in Å, temperatures in K, heats in kJ/mol and the energies of single atoms in eV.
"""

import csv
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from lithoml.errors import InputError


def read_data(name: str) -> list[dict[str, str]]:
    """Return the rows of one of the tables that come with the package."""
    text = (files("lithoml.chemistry") / "data" / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


_ROWS = read_data("elements.csv")

SYMBOLS: tuple[str, ...] = tuple(row["symbol"] for row in _ROWS)
"""All 118 symbols by atomic number: `SYMBOLS[0]` is hydrogen."""

INDEX: dict[str, int] = {symbol: index for index, symbol in enumerate(SYMBOLS)}
"""Each symbol's place in `SYMBOLS`, which is its place in every array over the elements."""

BY_NAME: dict[str, str] = {row["name"].lower(): row["symbol"] for row in _ROWS} | {
    "aluminium": "Al", "aluminum": "Al", "caesium": "Cs", "cesium": "Cs", "sulphur": "S",
}  # fmt: skip
"""Each symbol by its element's English name."""


def _row(symbol: str) -> dict[str, str]:
    if symbol not in INDEX:
        raise InputError(f"{symbol!r} is not the symbol of an element.")
    return _ROWS[INDEX[symbol]]


def atomic_weight(symbol: str) -> float:
    """The standard atomic weight, in g/mol.

    >>> atomic_weight("Fe")
    55.845
    """
    return float(_row(symbol)["atomic_weight"])


@cache
def element_property(name: str) -> NDArray[np.float64]:
    """One numeric column of the table, read-only and in the order of `SYMBOLS`; NaN in the gaps.

    >>> float(element_property("electronegativity")[INDEX["O"]])
    3.44
    """
    values = np.array([float(row[name] or "nan") for row in _ROWS])
    values.flags.writeable = False
    return values


def lattice_structure(symbol: str) -> str:
    """The lattice of the solid element, such as "BCC"; "" where it is not known."""
    return _row(symbol)["lattice_structure"]


def oxidation_states(symbol: str) -> tuple[int, ...]:
    """The element's common oxidation states, ascending, without 0.

    >>> oxidation_states("Fe")
    (2, 3)
    """
    return tuple(map(int, _row(symbol)["common_oxidation_states"].split()))


@cache
def _shannon_radii() -> dict[tuple[str, int], dict[int, float]]:
    radii: dict[tuple[str, int], dict[int, float]] = {}
    rows = read_data("shannon_radii.csv")
    for row in sorted(rows, key=lambda row: (row["geometry"] != "", row["spin"] == "LS")):
        ion = radii.setdefault((row["symbol"], int(row["charge"])), {})
        ion.setdefault(int(row["coordination"]), float(row["radius"]))
    return radii


def ionic_radii(symbol: str, charge: int) -> dict[int, float]:
    """An ion's Shannon radii by coordination number; empty for an ion that has none.

    Where there is a choice, high spin goes before low, and a regular site before a square or
    pyramidal one.

    >>> ionic_radii("Ti", 4)[6]
    0.605
    """
    return dict(sorted(_shannon_radii().get((symbol, charge), {}).items()))


def ionic_radius(symbol: str, charge: int, coordination: int = 6, gap: float = np.nan) -> float:
    """An ion's Shannon radius at the nearest listed coordination; `gap` if it has none.

    >>> ionic_radius("Sr", 2, 12), ionic_radius("Mg", 2, 12)
    (1.44, 0.89)
    """
    listed = ionic_radii(symbol, charge)
    return listed[min(listed, key=lambda each: abs(each - coordination))] if listed else gap
