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
_LEAST_BARE_OCCUPANCY = 0.1  # A smaller number after the coordinates is more often Uiso.
_LETTER = re.compile(r"\d*([a-zA])")
_NAMED = re.compile(r"(?i)\b(x|y|z|occ(?:upancy|\.)?|sof)\s*=\s*([^\s;]*[^\s,;])")


class _SiteError(CrystalError):
    """A fault of the sites, rather than of the cell."""


@dataclass(frozen=True)
class Proposal:
    """A crystal to judge without a CIF.

    Parameters
    ----------
    space_group : str
        A symbol or a number: "Pm-3m", "221".
    cell : str
        "a", "a c", "a b c", "a b c beta" or all six, in Å and degrees.
    sites : sequence of str
        Each is its occupant, then a Wyckoff letter, coordinates or both, and perhaps its occupancy:
        "Ti 1b", "MA 1a", "O 4c x=0.49 z=0.07", "La0.7Sr0.3 0 0 0", "Na 1a occ=0.7".

    Examples
    --------
    >>> import lithoml
    >>> cubic = Proposal("Pm-3m", "6.33", ["MA 1a", "Pb 1b", "I 3c"])
    >>> lithoml.predict_perovskite(proposal=cubic).table["family"][0]
    'hybrid'
    """

    space_group: str
    cell: str
    sites: Sequence[str]

    def build(self) -> tuple[Crystal, list[str]]:
        """Return the crystal, and the free coordinates that had to be made up: "z of O 2c"."""
        if not (self.space_group and self.cell and 0 < len(self.sites) <= MAX_SITES):
            raise InputError(
                f"A proposed crystal needs `space_group=`, `cell=` and 1 to {MAX_SITES} `site=`.",
                "site" if self.space_group and self.cell else "cell" if self.space_group else None,
            )
        try:
            return self._build()
        except CrystalError as error:
            option = "site" if isinstance(error, _SiteError) else "cell"
            raise InputError(f"Cannot build the proposed crystal: {error}.", option) from error

    def _build(self) -> tuple[Crystal, list[str]]:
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
            guessed = [lacking for _, lacking in placed if lacking]
            if not clashes(crystal):
                return crystal, guessed
            if not guessed:
                break
        raise _SiteError("two sites overlap, or one holds more than one atom")

    def _group(self, rhombohedral_axes: bool) -> gemmi.SpaceGroup:
        groups = symmetry.settings_named(self.space_group, rhombohedral_axes)
        if not groups:
            fault = f"{self.space_group!r} is no space group; give Pm-3m or 221, say"
            raise InputError(f"Cannot build the proposed crystal: {fault}.", "space_group")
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


def _place(site: str, group: gemmi.SpaceGroup, rng: np.random.Generator) -> tuple[list[Atom], str]:
    """Return a site's atoms, and which of its coordinates were made up, if any."""
    plain = unicodedata.normalize("NFKC", site.strip()).translate({0x2212: "-", 0x2044: "/"})
    named = {name[0].lower(): number(value) for name, value in _NAMED.findall(plain)}
    plain = re.sub(r"\s\((.*)\)$", r" \1", _NAMED.sub("", plain).strip(" ,;"))
    occupant, *words = re.split(r"[\s:,;]+", plain)
    occupant = re.sub(r"^([A-Z][a-z]?)\(?[1-9]\d?\)?$", r"\1", occupant)  # O2 is a label.
    letter = _LETTER.fullmatch(words[0]) if words else None
    values, lacking = [number(word) for word in words[bool(letter) :]], []
    triplet = _wyckoff(group, letter[1]) if letter and len(values) < 3 else "x,y,z"
    free = [name for name in "xyz" if name in triplet and name not in named]
    if len(values) == len(free) + 1 and values[-1] < _LEAST_BARE_OCCUPANCY:
        raise _SiteError(
            f"{site!r} ends in a displacement, it seems; drop it, or write occ= before it"
        )
    if len(values) in (len(free), len(free) + 1):
        named |= zip([*free, "o"], values, strict=False)
    elif letter and not values:
        lacking = free
        named |= zip(free, rng.uniform(0.03, 0.47, 3).tolist(), strict=False)
    else:
        named["x"] = math.nan
    occupancy = named.pop("o", named.pop("s", 1.0))
    if not (all(abs(value) < 1000 for value in named.values()) and 0 < occupancy <= 1):
        raise _SiteError(
            f"write the site {site!r} as 'Ti 1b', 'Ti 0.5 0.5 0.5' or 'Ti 1b z=0.54 occ=0.9'"
        )
    operation = gemmi.Op(re.sub(r"(\d)([xyz])", r"\1*\2", triplet))
    x, y, z = operation.apply_to_xyz([named.get(name, 0) for name in "xyz"])
    atoms = [Atom(e, (x, y, z), n * occupancy) for e, n in parse_formula(occupant).amounts.items()]
    return atoms, f"{' and '.join(lacking)} of {site.strip()}" if lacking else ""


def _wyckoff(group: gemmi.SpaceGroup, letter: str) -> str:
    standard = symmetry.settings_named(str(group.number), rhombohedral_axes=False)[0]
    if group.xhm() != standard.xhm():
        raise _SiteError(f"Wyckoff letters need the setting {standard.xhm()}; or give coordinates")
    if (group.number, letter) not in symmetry.wyckoff_positions():
        raise _SiteError(f"{group.xhm()} has no Wyckoff position {letter!r}")
    return symmetry.wyckoff_positions()[group.number, letter].position
