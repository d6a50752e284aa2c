"""The numbers and the atoms of a CIF block, as people and programs really write them."""

import math
import re
from collections.abc import Collection

from gemmi import cif

from lithoml.chemistry.crystal import CrystalError
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.sites import MAX_ATOMS, Atom

_NUMBER = re.compile(
    r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)(?:\(\d*\)?)?(?:/([1-9]\d?))?"
)
_WATER = re.compile(r"(?i:wat|h2o|hoh|oh2|o-?h|ow)")
_COLUMNS = ("fract_x", "fract_y", "fract_z", "?label", "?type_symbol", "?occupancy", "?calc_flag")
_EMPTY = re.compile(r"Q\d|(?i:vac|dum)")  # a peak of the difference map, a vacancy, a dummy


def number(text: str | None) -> float:
    """Read "3.905(2)", "3,905" or "1/3"; anything else, such as "?" or ".", is NaN.

    >>> number("3,25(4)"), number("1/4")
    (3.25, 0.25)
    """
    match = _NUMBER.fullmatch((text or "").strip("'\" ").rstrip(",;"))
    value = float(match[1].replace(",", ".")) / int(match[2] or 1) if match else math.nan
    return value if math.isfinite(value) else math.nan


def element_named(label: str, stated: Collection[str], all_capitals: bool) -> str | None:
    """Return the element that a label such as "Fe2+", "PA", "MgM1" or "Wat1" stands for.

    Where the first two letters and the first alone are both elements, the `stated` formula
    decides; failing that, a capital second letter starts a site's name, unless the whole file is
    in `all_capitals`.

    >>> element_named("PA", {"P", "O"}, False), element_named("CA1", (), True)
    ('P', 'Ca')
    """
    letters = re.match("[A-Za-z]{0,2}", label.lstrip("0123456789"))[0]  # type: ignore[index]
    if _WATER.match(label):
        return "O"
    one, two = letters[:1].upper(), letters.capitalize()
    options = [two, one] if all_capitals or letters[1:].islower() else [one, two]
    known = [{"D": "H"}.get(each, each) for each in options if each in INDEX or each == "D"]
    known = [symbol for symbol in known if INDEX[symbol] < INDEX["Es"]]  # NH4 is not nihonium
    return next((symbol for symbol in known if symbol in stated), known[0] if known else None)


def _occupants(symbol: str) -> dict[str, float]:
    """Read a mixed site that is written as one atom; any other is its own one occupant.

    >>> _occupants("0.7Ti + 0.3Zr"), _occupants("Ti0.7Zr0.3"), _occupants("Fe2+")
    ({'Ti': 0.7, 'Zr': 0.3}, {'Ti': 0.7, 'Zr': 0.3}, {'Fe2+': 1.0})
    """
    share, element = r"(\d*\.\d+|1)", r"([A-Z][a-z]?)"
    if re.match(r"\s*\d*\.\d", symbol):
        pairs = [(e, n) for n, e in re.findall(rf"{share}\s*{element}", symbol)]
    elif re.fullmatch(rf"(?:{element}\d*\.\d+[\s+,]*){{2,}}", symbol):
        pairs = re.findall(rf"{element}{share}", symbol)
    elif re.fullmatch(rf"{element}(?:\s*[,/+]\s*{element})+", symbol):
        raise CrystalError(f"the site {symbol!r} names several elements but not their shares")
    else:
        return {symbol: 1.0}
    return {name: float(amount) for name, amount in pairs}


def read_atoms(block: cif.Block, stated: Collection[str]) -> tuple[list[Atom], int]:
    """Return the atoms that a block lists, and how many more it lists without coordinates."""
    table = block.find("_atom_site_", list(_COLUMNS))
    if len(table) > MAX_ATOMS:
        raise CrystalError(f"it lists more than {MAX_ATOMS:,} atoms", "too_many_atoms")
    rows = [[row.str(i) if row.has(i) else "" for i in range(len(_COLUMNS))] for row in table]
    all_capitals = not any(re.search("[a-z]", row[4] or row[3]) for row in rows)
    atoms, unplaced = [], 0
    for x, y, z, label, symbol, filled, flag in rows:
        position, occupancy = (number(x), number(y), number(z)), number(filled)
        if flag == "dum" or occupancy <= 0 or _EMPTY.match(symbol or label):
            continue
        if not all(abs(value) < 1000 for value in position):
            unplaced += 1
            continue
        if filled and math.isnan(occupancy):
            raise CrystalError(f"the occupancy of {label or symbol!r} is not a number")
        for name, share in _occupants(symbol or label).items():
            element = element_named(name, stated, bool(symbol) or all_capitals)
            if (element := element or element_named(label, stated, all_capitals)) is None:
                raise CrystalError(f"the atom {label or symbol!r} names no element")
            whole = 1.0 if math.isnan(occupancy) else occupancy
            atoms.append(Atom(element, position, share * whole))
    if not atoms:
        raise CrystalError("it lists no atoms with fractional coordinates")
    return atoms, unplaced
