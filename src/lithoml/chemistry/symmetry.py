"""Space groups: their operations from a symbol, and the symmetry that a crystal really has."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import gemmi
import moyopy
import numpy as np

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.chemistry.elements import read_data

TOLERANCE = 0.01
"""How far, in Å, an atom may be from where symmetry would put it."""
_MAX_OPERATIONS = 4000
_FIRST_ORTHORHOMBIC, _HALL_SYMBOLS = 108, 530  # gemmi knows the full monoclinic symbols itself.
# moyopy remarks on supercells, which are routine here. With no handler, Python would print that.
logging.getLogger("moyo").addHandler(logging.NullHandler())


class Symmetry(NamedTuple):
    """A crystal's space group, its primitive cell, and the orbit of each position in that cell."""

    number: int
    symbol: str
    primitive: Crystal
    orbits: np.ndarray


def symmetry_dataset(
    lattice: np.ndarray, positions: np.ndarray, kinds: list[int], tolerance: float
) -> moyopy.MoyoDataset:
    """Return all that moyopy finds out about atoms of these kinds, to `tolerance` Å."""
    cell = moyopy.Cell(lattice.tolist(), positions.tolist(), kinds)
    try:
        return moyopy.MoyoDataset(cell, symprec=tolerance)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a Rust panic does not derive from Exception
        raise CrystalError(f"its symmetry cannot be found ({error})") from error


def find_symmetry(crystal: Crystal) -> Symmetry:
    """Find the symmetry from the atoms, so that it does not depend on how the cell was chosen."""
    keys = [tuple(sorted((e, round(x, 3)) for e, x in c.items())) for c in crystal.contents]
    kinds = {key: kind for kind, key in enumerate(sorted(set(keys)))}
    numbers = [kinds[key] for key in keys]
    found = symmetry_dataset(crystal.lattice, crystal.positions, numbers, TOLERANCE)
    content_of = dict(zip(numbers, crystal.contents, strict=True))
    small = found.prim_std_cell
    positions = np.array(small.positions) % 1
    primitive = Crystal(np.array(small.basis), positions, [content_of[n] for n in small.numbers])
    orbits = np.empty(len(primitive), dtype=np.intp)
    orbits[found.mapping_std_prim] = np.unique(found.orbits, return_inverse=True)[1]
    symbol = moyopy.SpaceGroupType(found.number).hm_short.replace(" ", "").replace("_", "")
    return Symmetry(found.number, symbol, primitive, orbits)


def _matrices(operations: Iterable[gemmi.Op]) -> np.ndarray:
    return np.array([operation.float_seitz()[:3] for operation in operations])


@lru_cache(maxsize=512)
def listed_operations(triplets: tuple[str, ...]) -> np.ndarray:
    """Return operations such as "-x,y+1/2,z" as (n, 3, 4), with any that the list implies."""
    if len(triplets) > _MAX_OPERATIONS:
        raise CrystalError(f"there are more than {_MAX_OPERATIONS:,} symmetry operations")
    try:
        operations = [gemmi.Op(triplet).wrap() for triplet in ("x,y,z", *triplets)]
        if any(abs(operation.det_rot()) != gemmi.Op.DEN**3 for operation in operations):
            raise ValueError("one of them is no rotation")
        group = gemmi.GroupOps(list({op.triplet(): op for op in operations}.values()))
        group.add_missing_elements()
    except (RuntimeError, ValueError) as error:
        raise CrystalError(f"its symmetry operations cannot be read ({error})") from error
    return _matrices(group)


def settings_named(name: str, rhombohedral_axes: bool) -> list[gemmi.SpaceGroup]:
    """Return what a symbol or number can mean: each origin or unique axis that it leaves open.

    >>> [group.xhm() for group in settings_named("F d 3 m", False)]
    ['F d -3 m:2', 'F d -3 m:1']
    """
    name = re.sub(r"(\d)[\u0304\u0305]", r"-\1", unicodedata.normalize("NFKC", name))  # overbars
    name = re.sub(r"(?i)(?<=\S)\s*[(,]\s*(?:no\.?|#)\s*\d+\)?|\s\(\d{2,3}\)$", "", name)
    name = re.sub(r"[_()]", "", name.replace("−", "-")).strip()
    name = re.sub(
        r"(?i)^(R.*?)\s*:?\s*(?:[HR][RS]?|hexagonal axes|rhombohedral axes)$", r"\1", name
    )
    name = re.sub(r"\s*S$", ":1", re.sub(r"\s*Z$", ":2", name))
    if not name or len(name) > 30 or (name.isdigit() and not 1 <= int(name) <= 230):
        return []
    symbol, colon, origin = name.partition(":")
    symbol = _short_symbols().get(symbol.replace(" ", ""), symbol)
    if (group := gemmi.find_spacegroup_by_name(symbol + colon + origin)) is None:
        return []
    if group.crystal_system_str() == "monoclinic" and len(symbol.split()) < 3:
        lattice, axis = group.hm[0], "".join(re.findall(r" (?!1\b)(\S+)", group.hm))
        others = map(
            gemmi.find_spacegroup_by_name, (f"{lattice} 1 1 {axis}", f"{lattice} {axis} 1 1")
        )
        return [group, *filter(None, others)]
    if colon or not group.ext.strip("\0"):
        return [group]
    choices = ("R" if rhombohedral_axes else "H") if group.ext in "HR" else "21"
    return [gemmi.find_spacegroup_by_name(f"{group.hm}:{choice}") for choice in choices]


@cache
def _short_symbols() -> dict[str, str]:
    """The short symbol of each setting, by its full one without spaces: P4/m-32/m is P m -3 m."""
    entries = map(moyopy.HallSymbolEntry, range(_FIRST_ORTHORHOMBIC, _HALL_SYMBOLS + 1))
    return {re.sub("[ _]", "", x.hm_full): x.hm_short.replace("_", "") for x in entries}


def group_operations(group: gemmi.SpaceGroup) -> np.ndarray:
    """Return a space group's operations as (n, 3, 4)."""
    return listed_operations(tuple(operation.triplet() for operation in group.operations()))


def hall_operations(symbol: str) -> np.ndarray | None:
    """Return the operations of a Hall symbol, or None if it is not one."""
    try:
        return _matrices(gemmi.symops_from_hall(symbol))
    except (RuntimeError, ValueError):
        return None


def suits(operations: np.ndarray, lattice: np.ndarray) -> bool:
    """Say whether the operations keep lengths in this cell, to about one percent."""
    metric, rotations = lattice @ lattice.T, operations[:, :, :3]
    edges = np.linalg.norm(lattice, axis=1)
    change = np.swapaxes(rotations, 1, 2) @ metric @ rotations - metric
    return bool(np.abs(change / np.outer(edges, edges)).max() < 0.03)


class Wyckoff(NamedTuple):
    """A Wyckoff position: its multiplicity, and one of its points, such as "x,1/4,z"."""

    multiplicity: int
    position: str


@cache
def wyckoff_positions() -> dict[tuple[int, str], Wyckoff]:
    """Return every Wyckoff position by space group and letter, in the standard settings."""
    rows = map(dict.values, read_data("wyckoff.csv"))
    return {
        (int(number), letter): Wyckoff(int(multiplicity), position)
        for number, letter, multiplicity, position in rows
    }
