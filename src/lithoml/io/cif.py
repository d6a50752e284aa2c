"""Read CIF files, and POSCARs, into crystals. A fault costs the one structure that has it."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
from gemmi import cif

from lithoml.chemistry import symmetry
from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.crystal import Crystal, CrystalError, lattice_from
from lithoml.chemistry.formula import FormulaError, parse_formula
from lithoml.chemistry.sites import clashes, fill_cell
from lithoml.io.cif_atoms import number, read_atoms
from lithoml.io.poscar import poscar_crystal
from lithoml.io.structure import Structure, built, is_poscar

MAX_BYTES = 100 * 2**20
_FORMULA_TOLERANCE = 0.04  # in an atomic fraction
_OPERATIONS = ("_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz")
_MAGNETIC_OPERATIONS = (
    "_space_group_symop_magn_operation_xyz",
    "_space_group_symop_magn_centering_xyz",
)
_HALL = ("_space_group_name_Hall", "_symmetry_space_group_name_Hall")
_SYMBOL = ("_space_group_name_H-M_alt", "_symmetry_space_group_name_H-M")
_NUMBER = ("_space_group_IT_number", "_symmetry_Int_Tables_number")
_STATEMENT = re.compile(r"(?im)^;(?s:.*?)^;|^[ \t]*(loop_(?:\s+_\S+|\s+#.*)*|_\S+)")
_NEEDED = re.compile(r"(?i)_cell_(?:length|angle)_|_atom_site_fract|_xyz\b|_name_H-M")
_CRYSTAL = re.compile("(?i)_cell_length|_atom_site_fract")
_UNQUOTED = re.compile(r"(?im)^([ \t]*_\S*(?:H-M(?:_alt)?|Hall|formula_sum)[ \t]+)(-?\w[^#\n]*\w)")
_TRIPLET = re.compile(r"(?im)^[-+xyz\d/. \t]+(?:,[-+xyz\d/. \t]+){2}$")
_CELL = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")


def read_cif(path: str | Path, name: str | None = None) -> list[Structure]:
    """Read the crystals of a CIF, an mcif or a POSCAR.

    Parameters
    ----------
    path : str or Path
        The file.
    name : str, optional
        The name to show for it, and to know a POSCAR by; by default, the file's own.

    Returns
    -------
    list of Structure
        One for each block that describes a crystal, and at least one. Each has a `crystal` with
        its `flags`, or else a `fault`.

    Examples
    --------
    >>> from importlib.resources import files
    >>> read_cif(files("lithoml.perovskite") / "synthetic_example.cif")[0].crystal.formula_unit
    {'Ca': 1.0, 'Ti': 1.0, 'O': 3.0}
    """
    path = Path(path)
    name = name or path.name
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is not a file of at most {MAX_BYTES >> 20} MB")
        text = _plain(path.read_text(encoding="utf-8-sig", errors="replace"))
    except (OSError, ValueError) as error:
        return [_unread(name, str(error))]
    if is_poscar(Path(name).name):
        return [built(name, lambda: poscar_crystal(text))]
    structures = [_structure(name, piece) for piece in _blocks(text) if _CRYSTAL.search(piece)]
    return structures or [_unread(name, "it describes no crystal")]


def _unread(name: str, fault: str) -> Structure:
    return Structure(name, flags=("bad_cif",), fault=fault)


def _plain(text: str) -> str:
    """Make the text ASCII, and spell dotted tags such as _cell.length_a in the classic way."""
    text = text.translate({0x2212: "-", 0x2013: "-", 0xA0: " ", 0x1A: " ", 0: "?"})
    return re.sub(r"(?m)^([ \t]*_\w+)\.", r"\1_", text.encode("ascii", "replace").decode())


def _blocks(text: str) -> list[str]:
    """Cut the text into data blocks, so that a syntax error spoils only its own."""
    marks = re.finditer(r"(?im)^;(?s:.*?)^;|^[ \t]*data_", text)
    starts = [mark.start() for mark in marks if not mark[0].startswith(";")]
    if not starts:
        return [f"data_unnamed\n{text}"]
    return [text[start:stop] for start, stop in pairwise([*starts, len(text)])]


def _parse(text: str) -> cif.Block:
    """Parse a block, overlooking missing quotes and the faults of items that are not needed."""
    text = _UNQUOTED.sub(r"\1'\2'", text)
    text = _TRIPLET.sub(lambda line: re.sub(r"\s*,\s*", ",", line[0]), text)
    with suppress(RuntimeError, ValueError):
        return cif.read_string(text, check_level=0)[0]
    starts = [mark.start() for mark in _STATEMENT.finditer(text) if mark[1]]
    items = [text[start:stop] for start, stop in pairwise([*starts, len(text)])]
    # Blank lines keep the numbers of the lines that follow.
    kept = [item if _is_kept(item) else "\n" * item.count("\n") for item in items]
    header = re.sub(r"(?m)^(?![ \t]*(?i:data_)).*", "", text[: min(starts, default=None)])
    return cif.read_string(re.sub(r"(?<=\S)[ \t]", "_", header) + "".join(kept), check_level=0)[0]


def _is_kept(item: str) -> bool:
    with suppress(RuntimeError, ValueError):
        return bool(cif.read_string(f"data_item\n{item}", check_level=0))
    return _NEEDED.search(item) is not None


def _structure(name: str, text: str) -> Structure:
    try:
        block = _parse(text)
    except (RuntimeError, ValueError) as error:
        return _unread(name, re.sub(r"^\w+:(\d+)\S*", r"line \1 of the block:", str(error)))
    try:
        crystal, flags = _crystal(block)
    except CrystalError as error:
        return Structure(name, block.name, flags=(error.code,), fault=str(error))
    return Structure(name, block.name, crystal, flags)


def _texts(block: cif.Block, tags: Iterable[str]) -> Iterator[str]:
    values = (cif.as_string(value) for tag in tags for value in block.find_values(tag) if value)
    return filter(None, values)


def _text(block: cif.Block, *tags: str) -> str:
    return next(_texts(block, tags), "")


def _crystal(block: cif.Block) -> tuple[Crystal, tuple[str, ...]]:
    """Build the crystal under each symmetry that the block may mean; keep the most consistent."""
    stated: dict[str, float] = {}
    with suppress(FormulaError):
        stated = parse_formula(" ".join(_text(block, "_chemical_formula_sum").split())).amounts
    lattice = _lattice(block)
    atoms, unplaced = read_atoms(block, stated)
    density = number(_text(block, "_exptl_crystal_density_diffrn"))
    tried = []
    for operations, assumed in _symmetries(block, lattice):
        crystal = fill_cell(lattice, atoms, operations)
        doubts = {
            "atoms_overlap": clashes(crystal) > 0,
            "formula_mismatch": _differs(crystal.amounts, stated),
            "density_mismatch": density > 0 and abs(crystal.density / density - 1) > 0.1,
        }
        doubt = sum(doubts.values())
        raised = doubts | {"atoms_unplaced": unplaced > 0, "symmetry_assumed": assumed}
        tried.append((doubt, crystal, tuple(code for code, up in raised.items() if up)))
        if not doubt:
            break
    return min(tried, key=lambda attempt: attempt[0])[1:]


def _lattice(block: cif.Block) -> np.ndarray:
    texts = [_text(block, f"_cell_{name}") or ("90" if "angle" in name else "") for name in _CELL]
    for name, text in zip(_CELL, texts, strict=True):
        if math.isnan(number(text)):
            raise CrystalError(f"_cell_{name} is {f'{text[:30]!r}' if text else 'missing'}")
    return lattice_from(*map(number, texts))


def _symmetries(block: cif.Block, lattice: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield sets of operations, the most trustworthy first, and whether the set is a mere guess."""
    triplets = _triplets(block, _OPERATIONS) or _triplets(block, _MAGNETIC_OPERATIONS)
    listed = symmetry.listed_operations(triplets)
    if len(listed) > 1:
        yield listed, False
    name = _text(block, *_SYMBOL) or _text(block, *_NUMBER)
    rhombohedral_axes = abs(lattice[2] @ lattice[0]) > 1e-6 or abs(lattice[1] @ lattice[0]) < 1e-6
    groups = symmetry.settings_named(name, rhombohedral_axes)
    groups = groups or symmetry.settings_named(_text(block, *_NUMBER), rhombohedral_axes)
    named = [
        symmetry.hall_operations(_text(block, *_HALL)),
        *map(symmetry.group_operations, groups),
    ]
    suitable = [each for each in named if each is not None and symmetry.suits(each, lattice)]
    yield from ((operations, False) for operations in suitable)
    if len(listed) > 1:
        return
    if not name or (triplets and suitable):
        yield listed, not triplets
    elif not suitable:
        raise CrystalError(f"the space group {name[:30]!r} is unknown, or does not suit the cell")


def _triplets(block: cif.Block, tags: tuple[str, ...]) -> tuple[str, ...]:
    """A magnetic operation has a fourth part, time reversal, which moves no atom."""
    return tuple(",".join(operation.split(",")[:3]) for operation in _texts(block, tags))


def _differs(found: dict[str, float], stated: dict[str, float]) -> bool:
    """Compare atomic fractions, apart from hydrogen, which is often stated but not located."""
    heavy = [{e: n for e, n in amounts.items() if e != "H"} for amounts in (found, stated)]
    return all(heavy) and np.ptp(fraction_matrix(heavy), axis=0).max() > _FORMULA_TOLERANCE
