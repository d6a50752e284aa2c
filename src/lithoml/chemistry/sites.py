"""From the atoms that a structure lists, and its symmetry, to every position in the cell."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lithoml.chemistry.crystal import Content, Crystal, CrystalError, lattice_from, nearest

MAX_ATOMS = 10_000
"""The most atoms that a cell may hold."""
FULL = 1.12
"""The largest occupancy that is still taken for a rounded 1."""
_SAME_PLACE, _SPLIT = 0.1, 0.95  # Å
_DENSEST = 0.6  # atoms in each Å³: over three times diamond's


class Atom(NamedTuple):
    """One line of a structure's list of atoms."""

    element: str
    position: tuple[float, float, float]
    occupancy: float


def fill_cell(lattice: np.ndarray, atoms: Sequence[Atom], operations: np.ndarray) -> Crystal:
    """Apply the (n, 3, 4) symmetry `operations`, and merge shared and split positions."""
    _check_size(len(atoms))
    orbits, count = [], 0
    for atom in atoms:
        orbits.append(_orbit(np.array(atom.position), operations))
        _check_size(count := count + len(orbits[-1]))
    if sum(len(o) * a.occupancy for o, a in zip(orbits, atoms, strict=True)) > max(
        _DENSEST * abs(np.linalg.det(lattice)), 2 * len(operations)
    ):
        raise CrystalError("there are more atoms than fit in the cell")
    source = np.repeat(np.arange(len(atoms)), [len(orbit) for orbit in orbits])
    copies = [atoms[i] for i in source.tolist()]
    crystal = _merge_shared(lattice, np.concatenate(orbits), copies, source)
    return _merge_split(crystal)


def placed_atoms(
    lattice: np.ndarray, positions: np.ndarray, contents: Sequence[Content]
) -> Crystal:
    """Return the crystal of a whole cell that is given by its vectors, after checking it."""
    if not (len(contents) and np.isfinite(positions).all() and np.isfinite(lattice).all()):
        raise CrystalError("it has no atoms, or a number is missing")
    with np.errstate(invalid="ignore"):
        lattice_from(*Crystal(lattice, positions, contents).cell)
    atoms = [
        Atom(element, (x, y, z), occupancy)
        for (x, y, z), content in zip(positions.tolist(), contents, strict=True)
        for element, occupancy in content.items()
    ]
    crystal = fill_cell(lattice, atoms, np.eye(4)[None, :3])
    if clashes(crystal) or not np.isclose(
        sum(crystal.amounts.values()), sum(x.occupancy for x in atoms)
    ):
        raise CrystalError("two of its atoms lie on top of each other", "atoms_overlap")
    return crystal


def _check_size(atoms: int) -> None:
    if atoms > MAX_ATOMS:
        raise CrystalError(f"the cell holds more than {MAX_ATOMS:,} atoms", "too_many_atoms")


def _orbit(position: np.ndarray, operations: np.ndarray) -> np.ndarray:
    if len(operations) == 1:
        return position[None] % 1
    twelfths = np.round(position * 12) / 12  # 0.333 is a third
    position = np.where(np.abs(position - twelfths) < 7e-4, twelfths, position)
    copies = (operations[:, :, :3] @ position + operations[:, :, 3]) % 1
    keys = (np.round(copies * 99_991).astype(np.int64) % 99_991) @ [1, 99_991, 99_991**2]
    return copies[np.unique(keys, return_index=True)[1]]


def _clusters(
    lattice: np.ndarray, positions: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Join positions that are within `reach`; return each one's cluster and the centres."""
    near = nearest(lattice, positions, positions, 13, reach)
    rows, ranks = np.nonzero(np.isfinite(near.distance))
    if len(rows) == len(positions):
        return np.arange(len(positions)), positions
    links = coo_array((np.ones(len(rows)), (rows, near.point[rows, ranks])), (len(positions),) * 2)
    _, cluster = connected_components(links, directed=False)
    first = positions[np.unique(cluster, return_index=True)[1]]
    offsets = (positions - first[cluster] + 0.5) % 1 - 0.5
    sums = np.column_stack([np.bincount(cluster, offset) for offset in offsets.T])
    return cluster, (first + sums / np.bincount(cluster)[:, None]) % 1


def _merge_shared(
    lattice: np.ndarray, positions: np.ndarray, atoms: Sequence[Atom], source: np.ndarray
) -> Crystal:
    """Put atoms at one place together.

    Copies of one listed atom that nearly coincide are halves of a split atom if their
    occupancies can be summed, and otherwise one atom whose coordinates were rounded.
    """
    cluster, centres = _clusters(lattice, positions, _SAME_PLACE)
    overfull = np.bincount(cluster, [atom.occupancy for atom in atoms]) > FULL
    contents: list[dict[str, float]] = [{} for _ in centres]
    seen = set()
    for place, atom, listed in zip(cluster.tolist(), atoms, source.tolist(), strict=True):
        content = contents[place]
        if overfull[place] and (place, listed) in seen:
            continue
        seen.add((place, listed))
        summed = content.get(atom.element, 0) + atom.occupancy
        # The same atom listed twice, as when a whole cell is given along with its symmetry
        content[atom.element] = (
            summed if summed <= FULL else max(atom.occupancy, summed - atom.occupancy)
        )
    return Crystal(lattice, centres, contents)


def _merge_split(crystal: Crystal) -> Crystal:
    """Replace close, partly filled positions that hold one atom between them by their centre."""
    partial = np.flatnonzero((crystal.occupancy < 0.9) & (crystal.main_elements != "H"))
    if not len(partial):
        return crystal
    cluster, centres = _clusters(crystal.lattice, crystal.positions[partial], _SPLIT)
    merged = (np.bincount(cluster, crystal.occupancy[partial]) <= FULL) & (np.bincount(cluster) > 1)
    contents: dict[int, Counter[str]] = {int(c): Counter() for c in np.flatnonzero(merged)}
    gone = merged[cluster]
    for place, member in zip(cluster[gone], partial[gone], strict=True):
        contents[place].update(crystal.contents[member])
    kept = np.setdiff1d(np.arange(len(crystal)), partial[gone])
    return Crystal(
        crystal.lattice,
        np.vstack([crystal.positions[kept], centres[merged]]),
        [*(crystal.contents[i] for i in kept), *map(dict, contents.values())],
    )


def clashes(crystal: Crystal) -> int:
    """Count the positions that hold more than one atom, or that overlap another."""
    heavy = crystal.main_elements != "H"
    if not heavy.any():
        return 0
    positions, occupancy = crystal.positions[heavy], crystal.occupancy[heavy]
    near = nearest(crystal.lattice, positions, positions, 2, _SPLIT)
    crowding = occupancy + np.isfinite(near.distance[:, 1]) * occupancy[near.point[:, 1]]
    return int(np.sum(crowding > 1.3))
