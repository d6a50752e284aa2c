"""Sets of elements by name, such as the halogens, or by range, such as Sc-Zn."""

import re

from lithoml.chemistry.elements import BY_NAME, INDEX, SYMBOLS
from lithoml.errors import InputError, suggestion

RANGE = r"[A-Z][a-z]?-[A-Z][a-z]?"


def _spans(text: str) -> tuple[str, ...]:
    """The elements of symbols and ranges, such as "Y La-Lu"."""
    ends = (sorted(INDEX[symbol] for symbol in span.split("-")) for span in text.split())
    return tuple(symbol for places in ends for symbol in SYMBOLS[places[0] : places[-1] + 1])


SETS = {
    "alkali_metals": _spans("Li Na K Rb Cs"),
    "alkaline_earths": _spans("Be Mg Ca Sr Ba"),
    "transition_metals": _spans("Sc-Zn Y-Cd Hf-Hg"),
    "3d_metals": _spans("Sc-Zn"),
    "4d_metals": _spans("Y-Cd"),
    "5d_metals": _spans("Hf-Hg"),
    "post_transition_metals": _spans("Al Ga In Sn Tl-Bi"),
    "lanthanides": _spans("La-Lu"),
    "rare_earths": _spans("Sc Y La-Lu"),
    "actinides": _spans("Ac-Pu"),
    "metals": _spans("Li Be Na-Al K-Ga Rb-Sn Cs-Bi"),
    "metalloids": _spans("B Si Ge As Sb Te"),
    "nonmetals": _spans("H C-F P-Cl Se Br I"),
    "pnictogens": _spans("N P As Sb Bi"),
    "chalcogens": _spans("O S Se Te"),
    "halogens": _spans("F Cl Br I"),
    "noble_gases": _spans("He Ne Ar Kr Xe"),
    "radioactive": _spans("Tc Pm Po-Og"),
}
_OTHER_NAMES = {
    "halides": "halogens", "chalcogenides": "chalcogens", "pnictides": "pnictogens",
    "alkalis": "alkali_metals", "alkaline_earth_metals": "alkaline_earths",
    "lanthanoids": "lanthanides", "actinoids": "actinides", "rare_earth_elements": "rare_earths",
    "rare_earth_metals": "rare_earths", "radioactive_elements": "radioactive",
}  # fmt: skip


def elements_of(name: str) -> tuple[str, ...]:
    """The elements that a symbol, a range, or the name of an element or a set stands for.

    >>> elements_of("Noble gases")[:2], elements_of("Fe-Ni"), elements_of("Pb")
    (('He', 'Ne'), ('Fe', 'Co', 'Ni'), ('Pb',))
    """
    if all(end in INDEX for end in name.split("-", 1)):
        return _spans(name)
    key = re.sub(r"[\s_-]+", "_", name.lower())
    if key in BY_NAME:
        return (BY_NAME[key],)
    for spelling in (key, f"{key}s"):
        if found := SETS.get(_OTHER_NAMES.get(spelling, spelling)):
            return found
    hint = suggestion(key, [*SETS, *SYMBOLS, *BY_NAME]) or f" The sets are {', '.join(SETS)}."
    raise InputError(f"{name!r} is not an element or a set of elements.{hint}")


def elements_in(listing: str) -> frozenset[str]:
    """The elements of a list of symbols, ranges and sets.

    >>> sorted(elements_in("Pb Cd, Fe-Co and halogens"))
    ['Br', 'Cd', 'Cl', 'Co', 'F', 'Fe', 'I', 'Pb']
    """
    names = re.split(r"[,;|]|\band\b|\s(?=[A-Z][a-z]?\b)", listing)
    return frozenset(e for name in names if name.strip() for e in elements_of(name.strip()))
