"""What reading a structure file gives. This module is quick to import, unlike the readers."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lithoml.errors import InputError

if TYPE_CHECKING:
    from lithoml.chemistry.crystal import Crystal

FLAGS = {
    "bad_cif": "The file cannot be read as a CIF. The notes say why.",
    "bad_structure": "The cell, the symmetry or the atoms make no crystal. The notes say why.",
    "too_many_atoms": "The cell holds more than 10,000 atoms. Give a smaller cell.",
    "formula_mismatch": "The atoms do not add up to the formula that the file states. Check both.",
    "density_mismatch": "The atoms miss the density that the file states by over 10%. Check both.",
    "atoms_overlap": "Some atoms lie on top of each other. Check the coordinates and occupancies.",
    "atoms_unplaced": "Atoms without coordinates were left out.",
    "symmetry_assumed": "The file gives no symmetry, so its atoms were taken as the whole cell.",
}
_CIF = re.compile(r"(?i).*\.m?cif(?:\.txt)?")
_POSCAR = re.compile(r"(?i).*\.vasp|(?:.*[._ -])?(?:POS|CONT)CAR(?!.*\.(?:csv|xlsx?|html)$).*")


@dataclass(frozen=True)
class Structure:
    """One structure of a file, such as a block of a CIF: its `crystal`, or else the `fault`."""

    file: str
    block: str = ""
    crystal: Crystal | None = None
    flags: tuple[str, ...] = ()
    fault: str = ""
    lacking: Sequence[str] = ()
    """The free coordinates of a proposed crystal that had to be made up."""


def built(name: str, build: Callable[[], Crystal]) -> Structure:
    """Return the structure that `build` makes, or else its fault."""
    try:
        return Structure(name, crystal=build())
    except InputError as error:
        return Structure(name, flags=(getattr(error, "code", "bad_structure"),), fault=str(error))


def is_poscar(name: str) -> bool:
    """Whether a file is named as VASP's structures are: POSCAR, CONTCAR_2, NaCl.vasp."""
    return bool(_POSCAR.fullmatch(name)) and not _CIF.fullmatch(name)


def is_structure_file(name: str) -> bool:
    """Whether a file's name is that of a CIF, an mcif or a POSCAR."""
    return len(name) < 1000 and bool(_CIF.fullmatch(name) or _POSCAR.fullmatch(name))


def structure_files(path: Path) -> list[tuple[Path, str]]:
    """Return a file, or the structure files at any depth in a folder, each with a name to show."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [(path, path.name)]
    found = [x for x in path.rglob("[!.]*") if is_structure_file(x.name) and x.is_file()]
    if not found:
        next(path.iterdir(), None)  # rglob passes over a folder that cannot be entered.
        raise InputError(f"The folder {path} holds no .cif file and no POSCAR.")
    return [(each, each.relative_to(path).as_posix()) for each in sorted(found)]
