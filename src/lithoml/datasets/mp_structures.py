"""The Materials Project's structures, from a folder of CIFs named by id or from one pack of them.

They have no single file to download; docs/data.md says how to get the folder.
"""

import zipfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lithoml.chemistry.crystal import Crystal, lattice_from
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.datasets.download import data_folder
from lithoml.datasets.known import read_entries
from lithoml.errors import DatasetError

PACK = "synth/mp_structures.npz"
_STEPS = 65_536


@dataclass(frozen=True, eq=False)
class Pack:
    """Ordered structures. `n` counts the atoms of each; `z` and `xyz` list all of them."""

    id: np.ndarray
    made: np.ndarray
    cell: np.ndarray
    n: np.ndarray
    z: np.ndarray
    xyz: np.ndarray

    def __len__(self) -> int:
        return len(self.id)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.n, dtype=np.int64)])

    def crystal(self, row: int | np.integer) -> Crystal:
        """Return one structure."""
        atoms = slice(*self._starts[row : row + 2])
        contents = [{SYMBOLS[z - 1]: 1.0} for z in self.z[atoms].tolist()]
        return Crystal(lattice_from(*self.cell[row].tolist()), self.xyz[atoms] / _STEPS, contents)

    def fractions(self) -> np.ndarray:
        """Return the fraction matrix of all the structures."""
        cells = np.repeat(np.arange(len(self)), self.n) * len(SYMBOLS) + self.z - 1
        counts = np.bincount(cells, minlength=len(self) * len(SYMBOLS)).reshape(len(self), -1)
        return (counts / self.n[:, None]).round(9)

    def __getitem__(self, rows: np.ndarray) -> "Pack":
        """Return the structures at these places, which ascend."""
        atoms = np.repeat(np.isin(np.arange(len(self)), rows), self.n)
        entries = (each[rows] for each in (self.id, self.made, self.cell, self.n))
        return Pack(*entries, self.z[atoms], self.xyz[atoms])  # type: ignore[call-arg]


def open_structures(source: str | Path | None = None) -> Pack | None:
    """Return the structures of a pack or a folder; by default, the pack among the data sets."""
    if source is None:
        return _read_pack(path) if (path := data_folder() / PACK).is_file() else None
    source = Path(source).expanduser()
    return _read_folder(source) if source.is_dir() else _read_pack(source)


@cache
def _read_pack(path: Path) -> Pack:
    try:
        with np.load(path) as stored:
            arrays = {name: stored[name] for name in ("id", "made", "cell", "n", "z", "xyz")}
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise DatasetError(f"{path} is no pack of structures ({error}).", "structures") from error
    return Pack(**arrays | {"id": arrays["id"].astype(str), "made": arrays["made"].astype(bool)})


def _read_folder(folder: Path) -> Pack:
    """Pack the CIFs that are named after an entry of the Materials Project's tables."""
    from lithoml.io.cif import read_cif

    entries, rows = read_entries(), []
    for name, made in zip(entries["id"], entries["made"], strict=True):
        if (path := folder / f"{name}.cif").is_file() and (found := read_cif(path)[0].crystal):
            z = [INDEX[symbol] + 1 for symbol in found.main_elements]
            rows.append((name, made, found.cell, len(found), z, np.rint(found.positions * _STEPS)))
    if not rows:
        raise DatasetError(f"{folder} holds no CIF named like mp-149.cif.", "structures")
    *of_entries, z, xyz = zip(*rows, strict=True)
    atoms = np.concatenate(z).astype(np.uint8), (np.concatenate(xyz) % _STEPS).astype(np.uint16)
    return Pack(*map(np.array, of_entries), *atoms)  # type: ignore[call-arg]
