"""Read VASP's POSCAR and CONTCAR files."""

import math
import re

import numpy as np

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.sites import MAX_ATOMS, placed_atoms
from lithoml.io.cif_atoms import number


def poscar_crystal(text: str) -> Crystal:
    """Return the crystal of a POSCAR, with or without selective dynamics, direct or Cartesian."""
    title, *rest = text.splitlines()[: MAX_ATOMS + 20] or [""]
    lines = [words for line in rest if (words := re.split("[!#]", line)[0].split())]
    if len(lines) < 7:
        raise CrystalError("it is too short for a POSCAR")
    vectors = _numbers(lines[1:4], "the cell's three vectors")
    has_symbols = not lines[4][0].isdecimal()
    counts = [int(word) for word in lines[4 + has_symbols] if word.isdecimal()]
    symbols = _symbols(lines[4] if has_symbols else title.split(), len(counts))
    if sum(counts) > MAX_ATOMS:
        raise CrystalError(f"it lists more than {MAX_ATOMS:,} atoms", "too_many_atoms")
    mode, *places = lines[5 + has_symbols :]
    if mode[0][0] in "Ss" and places:
        mode, *places = places
    if not 0 < sum(counts) <= len(places):
        raise CrystalError(f"it counts {sum(counts)} atoms and places {len(places)}")
    positions = _numbers(places[: sum(counts)], "each atom's three coordinates")
    volume = abs(float(np.linalg.det(vectors)))
    if not volume > 0:
        raise CrystalError("the cell's vectors do not enclose a volume")
    if mode[0][0] in "CcKk":
        positions = positions @ np.linalg.inv(vectors)
    contents = [{symbol: 1.0} for symbol in np.repeat(symbols, counts).tolist()]
    return placed_atoms(vectors * _scale(lines[0], volume), positions, contents)


def _numbers(lines: list[list[str]], what: str) -> np.ndarray:
    rows = [[number(word.lower().replace("d", "e")) for word in words[:3]] for words in lines]
    if any(len(row) < 3 or any(map(math.isnan, row)) for row in rows):
        raise CrystalError(f"{what} are not all numbers")
    return np.array(rows)


def _scale(words: list[str], volume: float) -> np.ndarray | float:
    """One factor, one for each axis, or a negative number that is the cell's volume."""
    factors = [value for value in map(number, words[:3]) if not math.isnan(value)]
    if len(factors) not in (1, 3):
        raise CrystalError("its second line is not the cell's scale")
    return math.cbrt(-factors[0] / volume) if factors[0] < 0 else np.array(factors)


def _symbols(words: list[str], kinds: int) -> list[str]:
    """Elements, perhaps with their potentials' endings: Ba_sv, O/3e1f. VASP 4 has only a title."""
    symbols = [re.split(r"[^A-Za-z]", word)[0].capitalize() for word in words[:kinds]]
    if len(symbols) < kinds or not all(symbol in INDEX for symbol in symbols):
        raise CrystalError("it does not name its elements; put them on a line above their counts")
    return symbols
