"""What reading a CIF gives. This module is quick to import, unlike the reader itself."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lithoml.errors import InputError

if TYPE_CHECKING:
    from lithoml.chemistry.crystal import Crystal

FLAGS = {
    "bad_cif": "the file cannot be read as a CIF; the notes say why",
    "bad_structure": "the cell, the symmetry or the atoms make no crystal; the notes say why",
    "too_many_atoms": "the cell holds more than 10,000 atoms",
    "formula_mismatch": "the atoms do not add up to the formula that the file states",
    "density_mismatch": "the atoms do not give the density that the file states, to 10%",
    "atoms_overlap": "some positions hold more than one atom, or lie on top of each other",
    "atoms_unplaced": "atoms without coordinates were left out",
    "symmetry_assumed": "the file gives no symmetry, so its atoms were taken as the whole cell",
}


@dataclass(frozen=True)
class Structure:
    """One block of a CIF: its `crystal`, or else the `fault`."""

    file: str
    block: str = ""
    crystal: Crystal | None = None
    flags: tuple[str, ...] = ()
    fault: str = ""


def cif_files(path: Path) -> list[tuple[Path, str]]:
    """Return a CIF, or the CIFs at any depth in a folder, each with the name to show for it."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [(path, path.name)]
    found = [each for each in path.rglob("*.[cC][iI][fF]") if not each.name.startswith(".")]
    if not found:
        raise InputError(f"The folder {path} holds no .cif file.")
    return [(each, each.relative_to(path).as_posix()) for each in sorted(found)]
