"""The hazards that a supervisor would name. They are model-labelled, and no risk assessment."""

from collections.abc import Collection

from lithoml.chemistry.element_sets import SETS, elements_in
from lithoml.route.reactions import PEROXIDES, Reaction, atoms, solids

_OF_ELEMENTS = {
    "Compounds of {} are very toxic.": elements_in("Be, As, Cd, Hg, Tl, Pb, Os"),
    "Compounds of {} are toxic.": elements_in("F, V, Cr, Co, Ni, Se, Sb, Te, Ba"),
    "Compounds of {} are radioactive.": elements_in("radioactive"),
}
_VOLATILE = elements_in("alkali_metals, Pb, Bi, Cd, Hg, Tl, Os, Ru, Re, As, Se, Te")
_REACTIVE = elements_in("alkali_metals, Ca, Sr, Ba, rare_earths, actinides, P")
_FUELS = elements_in("alkali_metals, alkaline_earths, rare_earths, Al, Zn, Ti, Zr")
_OXIDISERS = {"S", "Se", "Te", "P"}
_STABLE_SALTS = {"O", "F"}
_SLAKED = ("Li2O", "Na2O", "K2O", "Na2O2", "CaO", "SrO", "BaO", "P2O5")
_OF_GASES = {"NO2": "toxic NO2", "NH3": "NH3", "CO": "toxic CO", "H2": "flammable H2"}
_SILICA_C = 1200  # A silica tube softens above this.


def hazards(elements: Collection[str], reaction: Reaction, sealed: bool, celsius: float) -> str:
    """Return the hazards of one route, the worst first."""
    sensitive = [name for name in solids(reaction) if _is_air_sensitive(name)]
    listed = {
        **{words: [x for x in elements if x in some] for words, some in _OF_ELEMENTS.items()},
        "The mixture with {} can explode: make a gram at most, and heat it over days.": [
            name for name in reaction if name in _FUELS and reaction.keys() & _OXIDISERS
        ],
        "Keep {} away from anything that burns.": [name for name in reaction if name in PEROXIDES],
        "Handle air-sensitive {} in a glove box.": sensitive,
        "Cover the crucible against volatile {}.": [
            x for x in elements if x in _VOLATILE and not sealed
        ],
        "Use a fume hood for the {}.": [
            words for gas, words in _OF_GASES.items() if gas in reaction
        ],
    }
    lines = [words.format(", ".join(names)) for words, names in listed.items() if names]
    if sealed:
        tube = "sealed tube" if celsius <= _SILICA_C else "sealed metal tube (silica would soften)"
        lines.append(f"The {tube} will be under pressure: heat slowly, behind a shield.")
    return " ".join(lines)


def _is_air_sensitive(name: str) -> bool:
    """Reactive elements, their soft salts, strong oxides, and halides that water attacks."""
    held = atoms(name).keys()
    if held & _STABLE_SALTS:
        return name in _SLAKED
    if held & set(SETS["halogens"]):
        return not held & {"Na", "K", "Rb", "Cs", "Ag", "Pb"}
    return bool(held & _REACTIVE)
