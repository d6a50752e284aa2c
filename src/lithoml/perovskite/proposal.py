"""A crystal that a user proposes by its space group, its cell and who sits where."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import gemmi
import numpy as np

from lithoml.chemistry import symmetry
from lithoml.chemistry.crystal import Crystal, CrystalError, lattice_from
from lithoml.chemistry.formula import parse_formula
from lithoml.chemistry.sites import Atom, clashes, fill_cell
from lithoml.errors import InputError
from lithoml.io.cif_atoms import number

MAX_SITES = 100
_LETTER = re.compile(r"\d*([a-zA])")


@dataclass(frozen=True)
class Proposal:
    """A crystal to judge without a CIF.

    `cell` is "a", "a c", "a b c", "a b c beta" or all six, in Å and degrees. Each of `sites` is
    its occupant, then a Wyckoff letter, coordinates or both: "Ti 1b", "La0.7Sr0.3 0 0 0".
    """

    space_group: str
    cell: str
    sites: Sequence[str]

    def build(self) -> tuple[Crystal, bool]:
        """Return the crystal, and whether free coordinates had to be made up."""
        if not (self.space_group and self.cell and 0 < len(self.sites) <= MAX_SITES):
            raise InputError(
                f"A proposed crystal needs --space-group, --cell and 1 to {MAX_SITES} of --site."
            )
        try:
            return self._build()
        except CrystalError as error:
            raise InputError(f"Cannot build the proposed crystal: {error}.") from error

    def _build(self) -> tuple[Crystal, bool]:
        cell = re.sub(r"\b[a-cα-γ]\s*=|(?:alpha|beta|gamma)\s*=|[Å\u212b°]", " ", self.cell)
        values = [number(word) for word in re.split(r"[\s;]+|,(?!\d+(?:\s|$))", cell) if word]
        group = self._group(rhombohedral_axes=len(values) == 6 and values[5] != 120)
        lattice, operations = _lattice(values, group), symmetry.group_operations(group)
        if not symmetry.suits(operations, lattice):
            raise CrystalError(
                f"the cell {self.cell!r} does not suit the space group {group.xhm()}"
            )
        rng = np.random.default_rng(0)
        for _attempt in range(50):
            placed = [_place(site, group, rng) for site in self.sites]
            crystal = fill_cell(
                lattice, [atom for atoms, _ in placed for atom in atoms], operations
            )
            guessed = any(was_guessed for _, was_guessed in placed)
            if not clashes(crystal):
                return crystal, guessed
            if not guessed:
                break
        raise CrystalError("two sites overlap, or one holds more than one atom")

    def _group(self, rhombohedral_axes: bool) -> gemmi.SpaceGroup:
        groups = symmetry.settings_named(self.space_group, rhombohedral_axes)
        if not groups:
            raise CrystalError(f"{self.space_group!r} is no space group; give Pm-3m or 221, say")
        return groups[0]


def _lattice(values: list[float], group: gemmi.SpaceGroup) -> np.ndarray:
    gamma = 120 if 143 <= group.number <= 194 else 90
    match values:
        case [a]:
            values = [a, a, a, 90, 90, 90]
        case [a, c]:
            values = [a, a, c, 90, 90, gamma]
        case [a, b, c]:
            values = [a, b, c, 90, 90, gamma]
        case [a, b, c, beta]:
            values = [a, b, c, 90, beta, 90]
    if len(values) != 6 or any(map(math.isnan, values)):
        raise CrystalError("give the cell as a, a c, a b c, a b c beta, or all six numbers")
    return lattice_from(*values)


def _place(site: str, group: gemmi.SpaceGroup, rng: np.random.Generator) -> tuple[list[Atom], bool]:
    """Return a site's atoms, and whether their position has made-up coordinates."""
    plain = unicodedata.normalize("NFKC", site.strip()).translate({0x2212: "-", 0x2044: "/"})
    plain = re.sub(r"\s\((.*)\)$", r" \1", plain)
    occupant, *words = re.split(r"[\s:,;]+", plain)
    occupant = re.sub(r"^([A-Z][a-z]?)\(?[1-9]\d?\)?$", r"\1", occupant)  # O2 is a label.
    letter = _LETTER.fullmatch(words[0]) if words else None
    position, guessed = [number(word) for word in words[bool(letter) :]], False
    if letter and not position:
        triplet = _wyckoff(group, letter[1])
        guessed = bool(re.search("[xyz]", triplet))
        operation = gemmi.Op(re.sub(r"(\d)([xyz])", r"\1*\2", triplet))
        position = operation.apply_to_xyz(rng.uniform(0.03, 0.47, 3).tolist())
    if len(position) != 3 or not all(abs(value) < 1000 for value in position):
        raise CrystalError(f"write the site {site!r} as 'Ti 1b' or 'Ti 0.5 0.5 0.5'")
    x, y, z = position
    return [Atom(e, (x, y, z), n) for e, n in parse_formula(occupant).amounts.items()], guessed


def _wyckoff(group: gemmi.SpaceGroup, letter: str) -> str:
    standard = symmetry.settings_named(str(group.number), rhombohedral_axes=False)[0]
    if group.xhm() != standard.xhm():
        raise CrystalError(
            f"Wyckoff letters need the setting {standard.xhm()}; or give coordinates"
        )
    if (group.number, letter) not in symmetry.wyckoff_positions():
        raise CrystalError(f"{group.xhm()} has no Wyckoff position {letter!r}")
    return symmetry.wyckoff_positions()[group.number, letter].position
