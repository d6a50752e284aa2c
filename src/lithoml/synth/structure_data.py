"""The structures that are trained on: the Materials Project's, and synthetic impossible ones."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.crystal import CrystalError
from lithoml.datasets.derived import Arrays, remembered
from lithoml.datasets.mp_structures import Pack
from lithoml.learning.parallel import run_jobs
from lithoml.progress import Progress
from lithoml.synth.structure_features import Atoms, Described
from lithoml.tool.card import fingerprint

_ONE_DECOY_IN = 4
_JOB_ROWS = 2000


class Structures(NamedTuple):
    """Described structures. A `decoy` is an impossible copy of the entry `parent`."""

    described: Described
    made: np.ndarray
    decoy: np.ndarray
    parent: np.ndarray

    def at(self, rows: np.ndarray) -> "Structures":
        """Return some of the rows."""
        return Structures(
            self.described.at(rows), self.made[rows], self.decoy[rows], self.parent[rows]
        )


def pack_hash(pack: Pack) -> str:
    """The SHA-256 of all that the structures are."""
    return fingerprint(pack.made, pack.cell, pack.n, pack.z, pack.xyz)


def describe_pack(pack: Pack, jobs: int | None, progress: Progress) -> Structures:
    """Describe every entry, and a decoy of one in four. Each finished block is kept on disk."""
    starts = range(0, len(pack), _JOB_ROWS)
    calls = [(pack[np.arange(at, min(at + _JOB_ROWS, len(pack)))], at) for at in starts]
    blocks = run_jobs(_block, calls, jobs=jobs, progress=progress, task="Describing structures")
    found = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    described = Described(found["geometry"], found["fractions"].astype(float), found["prototype"])
    parent, decoy = found["parent"], found["decoy"]
    return Structures(described, pack.made[parent] & ~decoy, decoy, parent)


def _block(pack: Pack, first: int) -> Arrays:
    return remembered("structures", (pack_hash(pack), first), lambda: _described(pack, first))


def _described(pack: Pack, first: int) -> Arrays:
    rng, rows = np.random.default_rng(first), []
    for row in range(len(pack)):
        try:
            atoms = Atoms.of(pack.crystal(row))
            rows.append((*(real := Described.of([atoms])), [first + row], [False]))
            if rng.integers(_ONE_DECOY_IN) == 0:
                wrong = Described.of([impossible(atoms, rng)])
                # Exchanging the sites of rock salt changes nothing.
                if not np.allclose(wrong.geometry, real.geometry, atol=0.1):
                    rows.append((*wrong, [first + row], [True]))
        except CrystalError:
            continue
    names = (*Described._fields, "parent", "decoy")
    return dict(zip(names, map(np.concatenate, zip(*rows, strict=True)), strict=True))


def impossible(atoms: Atoms, rng: np.random.Generator) -> Atoms:
    """Put atoms on each other's sites, throw them off their sites, or flatten the cell."""
    kinds, way = np.unique(atoms.elements), rng.random()
    if way < 0.5 and len(kinds) > 1:
        return atoms._replace(elements=rng.permutation(atoms.elements))
    if way < 0.75 and len(kinds) > 1:
        one, another = rng.choice(kinds, 2, replace=False)
        is_either = np.isin(atoms.elements, (one, another))
        exchanged = np.where(is_either, one + another - atoms.elements, atoms.elements)
        return atoms._replace(elements=exchanged)
    if way < 0.87 and len(atoms.elements) > 1:
        throw = rng.normal(0, rng.uniform(0.35, 1), atoms.positions.shape)
        moved = atoms.positions + throw @ np.linalg.inv(atoms.lattice)
        return atoms._replace(positions=moved % 1)
    squeeze = np.ones(3)
    squeeze[rng.integers(3)] = rng.uniform(0.45, 0.72)
    return atoms._replace(lattice=atoms.lattice * squeeze[:, None])
