"""Recognise the name of an oxide, element or isotope in any letter case, and near misses."""

import re

from lithoml.chemistry.elements import SYMBOLS, atomic_weight
from lithoml.chemistry.oxides import MAJOR_OXIDES, OXIDES, element_of

# In a header, Tc is a critical temperature, Pa a pressure and No a number.
_NEVER_ASSAYED = {"Tc", "Pm", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Pa"}
_ASSAYED = [symbol for symbol in list(SYMBOLS)[:92] if symbol not in _NEVER_ASSAYED]
ELEMENTS = frozenset(_ASSAYED)

_TOTAL_SUFFIXES = ("t", "tot", "total")
_OXIDES = {
    **{oxide.casefold(): oxide for oxide in OXIDES if oxide != "CO"},
    **{f"feo{suffix}": "FeOt" for suffix in _TOTAL_SUFFIXES},
    **{f"fe2o3{suffix}": "Fe2O3t" for suffix in _TOTAL_SUFFIXES},
    **{f"h2o{suffix}": "H2O" for suffix in _TOTAL_SUFFIXES},
    **dict.fromkeys(("tfeo", "σfeo", "totalfeo"), "FeOt"),
    **dict.fromkeys(("tfe2o3", "σfe2o3", "totalfe2o3", "feto3"), "Fe2O3t"),
    **dict.fromkeys(("h2op", "h2opos", "h2oplus"), "H2O+"),
    **dict.fromkeys(("h2om", "h2oneg", "h2ominus"), "H2O-"),
    **dict.fromkeys(("loi", "ppc", "paf"), "LOI"),
    "co1": "CO",
}
_ELEMENTS = {
    **{symbol.casefold(): symbol for symbol in _ASSAYED},
    **dict.fromkeys(("fet", "fetot", "tfe"), "Fe"),
}
_ELEMENT_NAMES = """
    lithium:Li boron:B fluorine:F sodium:Na magnesium:Mg aluminium:Al aluminum:Al silicon:Si
    phosphorus:P sulfur:S sulphur:S chlorine:Cl potassium:K calcium:Ca scandium:Sc titanium:Ti
    vanadium:V chromium:Cr manganese:Mn iron:Fe cobalt:Co nickel:Ni copper:Cu zinc:Zn arsenic:As
    rubidium:Rb strontium:Sr yttrium:Y zirconium:Zr niobium:Nb molybdenum:Mo silver:Ag cadmium:Cd
    tin:Sn antimony:Sb barium:Ba tungsten:W platinum:Pt gold:Au mercury:Hg lead:Pb thorium:Th
    uranium:U
"""
_OXIDE_NAMES = "silica:SiO2 titania:TiO2 alumina:Al2O3 magnesia:MgO lime:CaO soda:Na2O potash:K2O"
_OXIDES.update(re.findall(r"(\w+):(\w+)", _OXIDE_NAMES))
_ELEMENTS.update(re.findall(r"(\w+):(\w+)", _ELEMENT_NAMES))
_FOOTNOTED = re.compile(r".+O\d?[tT]?[a-zN]|.*O\d?[tT][1-9]")
_ISOTOPE = re.compile(r"([1-9]\d{0,2})([a-z]{1,2})|([a-z]{1,2})([1-9]\d{0,2})")

_LOOK_ALIKES = str.maketrans("0оο1iаеск", "ooollaeck")
_BY_LOOK = {key.translate(_LOOK_ALIKES): name for key, name in _OXIDES.items() if key != "co1"}
_MAJOR_BY_ELEMENT = {element_of(oxide).casefold(): oxide for oxide in (*MAJOR_OXIDES, "Cr2O3")}
_USUAL_OXIDES = {element_of(oxide): oxide for oxide in reversed(OXIDES)} | {
    "Fe": "FeO",
    "S": "SO3",
    "C": "CO2",
}


def species_named(word: str) -> str | None:
    """Return the usual name of the oxide, element or isotope that one word names.

    >>> [species_named(word) for word in ("SIO2", "FeOtot", "88Sr", "Na20")]
    ['SiO2', 'FeOt', 'Sr', None]
    """
    key = word.casefold()
    return _OXIDES.get(key) or _ELEMENTS.get(key) or _element_of_isotope(key)


def without_footnote(word: str) -> list[str]:
    """Part an oxide from a letter that is glued to it.

    >>> without_footnote("MnOa"), without_footnote("FeOt")
    (['MnO', 'a'], ['FeOt'])
    """
    is_marked = _FOOTNOTED.fullmatch(word) and word[:-1].casefold() in _OXIDES
    return [word[:-1], word[-1]] if is_marked and not species_named(word) else [word]


def _element_of_isotope(key: str) -> str | None:
    match = _ISOTOPE.fullmatch(key)
    element = _ELEMENTS.get(match[2] or match[3]) if match else None
    if not match or not element or element in ("H", "He", "N", "O", "Ne", "Ar"):
        return None
    excess = int(match[1] or match[4]) - atomic_weight(element)
    return element if abs(excess) <= min(8.0, 0.11 * atomic_weight(element)) + 0.2 else None


def usual_oxide(element: str) -> str:
    """Return the oxide in which a probe reports an element, or the element if there is none."""
    return _USUAL_OXIDES.get(element, element)


def species_resembled(word: str) -> str | None:
    """Return the oxide that a word with a zero for an O, or with wrong amounts, resembles."""
    key = word.casefold()
    if alike := _BY_LOOK.get(key.translate(_LOOK_ALIKES)):
        return alike
    match = re.fullmatch(r"([a-z]{1,2})[2-5]?o[2-5]?", key)
    return _MAJOR_BY_ELEMENT.get(match[1]) if match and len(key) > 2 else None
