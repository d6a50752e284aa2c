"""Read VASP's POSCAR and CONTCAR files."""

import math
import re
from itertools import chain, takewhile

import numpy as np

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.sites import MAX_ATOMS, placed_atoms
from lithoml.io.cif_atoms import number


def poscar_crystal(text: str) -> Crystal:
    """Return the crystal of a POSCAR, with or without selective dynamics, direct or Cartesian.

    As in VASP, each line has its place: an empty one where the mode belongs means direct.
    """
    title, *rest = text.splitlines()[: MAX_ATOMS + 40] or [""]
    lines = [
        re.split("[!#]", line)[0].replace(",", " " if ", " in line else ",").split()
        for line in rest
    ]
    vectors = _numbers(lines[1:4], 3, "the cell's three vectors")
    names = list(takewhile(lambda words: words and words[0][0].isalpha(), lines[4:]))
    counted = lines[4 + len(names) :][: len(names) or 1]  # Long lists wrap, both alike.
    words = [word for line in counted for word in takewhile(lambda x: not x.isalpha(), line)]
    if not all(map(str.isdecimal, words)) or not 0 < sum(counts := [*map(int, words)]) <= MAX_ATOMS:
        raise CrystalError(f"its counts are not whole numbers of up to {MAX_ATOMS:,} atoms in all")
    places = lines[4 + len(names) + len(counted) :]
    if "".join(chain(*places[:1])).startswith(("S", "s")):
        places = places[1:]
    mode, places = "".join(chain(*places[:1])), places[1:][: sum(counts)]
    positions = _numbers(places, sum(counts), f"the coordinates of its {sum(counts)} atoms")
    labels = [places[first][-1] for first in np.cumsum(counts) - counts]
    symbols = _symbols(
        [[*chain(*names)]] if names else [labels, title.split()[: len(counts)]], len(counts)
    )
    volume = abs(float(np.linalg.det(vectors)))
    if not volume > 0:
        raise CrystalError("the cell's vectors do not enclose a volume")
    if mode.startswith(tuple("CcKk")):
        positions = positions @ np.linalg.inv(vectors)
    contents = [{symbol: 1.0} for symbol in np.repeat(symbols, counts).tolist()]
    return placed_atoms(vectors * _scale(lines[0], volume), positions, contents)


def _numbers(lines: list[list[str]], count: int, what: str) -> np.ndarray:
    rows = [[number(word.lower().replace("d", "e")) for word in words[:3]] for words in lines]
    if len(rows) < count or any(len(row) < 3 or any(map(math.isnan, row)) for row in rows):
        raise CrystalError(f"{what} are not all there, as numbers")
    return np.array(rows)


def _scale(words: list[str], volume: float) -> np.ndarray | float:
    """One factor, one for each axis, or a negative number that is the cell's volume."""
    factors = [value for value in map(number, words[:3]) if not math.isnan(value)]
    if len(factors) not in (1, 3):
        raise CrystalError("its second line is not the cell's scale")
    return math.cbrt(-factors[0] / volume) if factors[0] < 0 else np.array(factors)


def _symbols(places: list[list[str]], kinds: int) -> list[str]:
    """Elements, perhaps with their potentials' endings: Ba_sv, O/3e1f.

    VASP 4 has them only beside the coordinates, or in the title.
    """
    for words in places:
        symbols = [re.split(r"[^A-Za-z]", word)[0].capitalize() for word in words]
        if len(symbols) == kinds and INDEX.keys() >= set(symbols):
            return symbols
    raise CrystalError("it does not name its elements; put one above each of their counts")
