"""Compositions and crystals that other libraries made, known by their attributes alone."""

import math
from collections import Counter
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.formula import Formula, written
from lithoml.errors import InputError
from lithoml.io.structure import Structure, built


def is_material(given: object) -> bool:
    """Whether this is a dict of amounts, a formula or crystal of ours, or pymatgen's or ASE's."""
    return isinstance(given, Mapping | Formula | Crystal | Structure) or (
        hasattr(given, "species_and_occu") or hasattr(given, "get_chemical_symbols")
    )


def as_material(given: Any) -> Structure | str:
    """Return a periodic object as a structure, and any other as its formula."""
    if isinstance(given, Structure):
        return given
    if isinstance(given, Formula):
        return written(given.amounts)
    # pymatgen's Composition raises when asked for a key that is no element.
    if isinstance(given, Mapping) and "sites" not in map(str, given):
        return written(_amounts(given))
    if hasattr(given, "species_and_occu") and not hasattr(given, "lattice"):  # a molecule
        return written(_amounts(given.composition))
    if hasattr(given, "get_chemical_symbols") and not all(given.pbc):
        return written(_amounts(Counter(given.get_chemical_symbols())))
    return built("", lambda: given if isinstance(given, Crystal) else _crystal(given))


def _crystal(given: Any) -> Crystal:
    from lithoml.chemistry.sites import placed_atoms

    if isinstance(given, Mapping):
        return crystal_from_json(given)
    if hasattr(given, "species_and_occu"):
        contents = [_amounts(site) for site in given.species_and_occu]
        return placed_atoms(np.array(given.lattice.matrix), np.array(given.frac_coords), contents)
    contents = [_amounts({symbol: 1}) for symbol in given.get_chemical_symbols()]
    # ASE keeps the occupancies of a CIF apart from its atoms.
    if (shared := given.info.get("occupancy")) and "spacegroup_kinds" in given.arrays:
        contents = [_amounts(shared[str(kind)]) for kind in given.arrays["spacegroup_kinds"]]
    return placed_atoms(np.array(given.cell), given.get_scaled_positions(), contents)


def crystal_from_json(stored: Mapping[str, Any]) -> Crystal:
    """Return the crystal of pymatgen's `Structure.as_dict`, which the Materials Project sends."""
    from lithoml.chemistry.sites import placed_atoms

    try:
        lattice = np.array(stored["lattice"]["matrix"], dtype=float).reshape(3, 3)
        positions = np.array([site["abc"] for site in stored["sites"]], dtype=float).reshape(-1, 3)
        kinds = [[(x["element"], x["occu"]) for x in site["species"]] for site in stored["sites"]]
        contents = [dict(sum((Counter(_amounts({e: n})) for e, n in x), Counter())) for x in kinds]
    except (LookupError, TypeError, ValueError) as error:
        raise CrystalError(f"it is no structure as pymatgen writes one ({error})") from error
    return placed_atoms(lattice, positions, contents)


def _amounts(given: Mapping[Any, Any]) -> dict[str, float]:
    """Sum by element. A key is a symbol, or an element or ion that has one."""
    amounts: dict[str, float] = {}
    for key, amount in given.items():
        symbol = {"D": "H", "T": "H"}.get(name := str(getattr(key, "symbol", key)), name)
        if symbol not in INDEX:
            raise InputError(f"{name[:30]!r} is not the symbol of an element.")
        if not (isinstance(amount, Real) and 0 <= float(amount) < math.inf):
            raise InputError(f"The amount of {symbol} is {amount!r}; give a number from 0 up.")
        amounts[symbol] = amounts.get(symbol, 0.0) + float(amount)
    return amounts
