"""Sets of precursors that can give a target, and their balanced reactions."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from heapq import nlargest
from itertools import product

import numpy as np

from lithoml.chemistry.charges import usual_charge
from lithoml.chemistry.crystal import Content, mass
from lithoml.chemistry.element_sets import SETS, elements_in
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import parse_formula, write_amount, written
from lithoml.route.firing import Firing

FUGITIVE = frozenset("HCNO")
"""The elements that come and go as gases."""
GASES = ("O2", "H2", "N2", "NH3", "H2O", "CO2", "CO", "NO2")
PEROXIDES = ("Li2O2", "Na2O2", "KO2", "SrO2", "BaO2")
Reaction = dict[str, float]
"""The moles of each substance that go into a target. What is given off counts below zero."""

_NOT_WEIGHED = frozenset(("H", "N", "O", "F", "Cl", "Br", "I"))
_BURN = {"S", "Se", "P", "As", "C"}  # In air they and their salts are lost as fumes.
_S_BLOCK = elements_in("alkali_metals, alkaline_earths")
_CATIONS = set(SYMBOLS) - _NOT_WEIGHED - {*SETS["noble_gases"]}
_SALTS_SOLD = {
    "O": _CATIONS,
    # The halides of these are gases or fuming liquids.
    **dict.fromkeys(SETS["halogens"], _CATIONS - {*elements_in("nonmetals, B, Si, As")}),
    **dict.fromkeys(("S", "Se", "Te"), _S_BLOCK),
    "N": elements_in("Li, alkaline_earths, lanthanides, B, Al, Ga, Si, Ge"),
}
_LAST_RESORT = -12.0  # for what would react violently with the rest of the mixture
_TEXTBOOK_ODDS = -4.0  # The log-odds of a precursor that the recipes do not teach.
_ALIKE_ODDS = 1.5  # Whoever uses one nitrate, sulfide or element is likely to use another.
_BEAM = 40
_NOTHING = 1e-7


@cache
def atoms(formula: str) -> Content:
    """Return the atoms of a precursor or a gas."""
    return parse_formula(formula).amounts


def textbook_precursors(charges: Content, firing: Firing) -> Iterator[str]:
    """Yield the binary salts of a target that are sold, and for a closed route its elements too."""
    for symbol, anion in product(charges, sorted(_SALTS_SOLD.keys() & charges.keys())):
        if charges[symbol] > 0 > charges[anion] and symbol in _SALTS_SOLD[anion]:
            state, needs = max(round(charges[symbol]), 1), round(-charges[anion])
            if anion == "O":  # The usual oxide, or a lower one.
                state = min(usual_charge(symbol), state) if firing.spoiled else usual_charge(symbol)
            common = math.gcd(state, needs)
            yield written({symbol: needs // common, anion: state // common})
    if firing.closed:
        yield from (symbol for symbol in charges if symbol not in _NOT_WEIGHED)
    elif "S" in charges:
        yield "(NH4)2SO4"
    if "N" in charges:
        yield "NH3" if "O" in charges else "N2"


def reactions(
    target: Content, charges: Content, firing: Firing, learned: Mapping[str, float]
) -> Iterator[Reaction]:
    """Yield the balanced reactions that give the atomic fractions `target`, the likeliest first.

    `learned` has the log-odds of each precursor that holds no foreign element but the `FUGITIVE`.
    A set's log-odds are the sum of its members', and more where they are of one kind.
    """
    odds = dict.fromkeys(textbook_precursors(charges, firing), _TEXTBOOK_ODDS)
    odds |= {name: max(x, odds.get(name, x)) for name, x in learned.items()}
    if any(charges.get(anion, 0) < 0 for anion in _SALTS_SOLD):
        violent = {*_S_BLOCK, *(SETS["rare_earths"] if "O" in target else ())}
        violent.update(PEROXIDES if firing.doped else ())
        odds |= dict.fromkeys(sorted(violent & odds.keys()), _LAST_RESORT)
    usable = [name for name in odds if _is_usable(name, target, firing)]
    needed = [x for x in target if firing.closed or x not in "HO"]
    sets: dict[frozenset[str], float] = {frozenset(): 0.0}
    for symbol in needed:
        sources = [name for name in usable if symbol in atoms(name)]
        grown = {
            chosen | {name}: score + _gain(name, chosen, odds)
            for chosen, score in sets.items()
            for name in sources
        }
        sets = {each: grown[each] for each in nlargest(_BEAM, grown, key=grown.__getitem__)}
    for chosen in sets:
        if reaction := _balanced(sorted(chosen), target, needed, firing):
            yield reaction


def _gain(name: str, chosen: frozenset[str], odds: Mapping[str, float]) -> float:
    """What a precursor adds to the log-odds of a set."""
    if name in chosen:
        return 0
    is_alike = _kind(name) and _kind(name) in map(_kind, chosen)
    return min(odds[name] + _ALIKE_ODDS, max(odds[name], 0)) if is_alike else odds[name]


@cache
def _kind(name: str) -> str:
    """The kind of a precursor, by its anion; "" for the oxides and carbonates that go with any."""
    held = atoms(name)
    if "O" in held:
        return next((group for group in ("NO3", "COO") if group in name), "")
    return "element" if len(held) == 1 else list(held)[-1]


def _is_usable(name: str, target: Content, firing: Firing) -> bool:
    """It is no stray gas, no fuel and not the target. A closed route brings in nothing foreign."""
    held = atoms(name)
    if held.keys() <= _NOT_WEIGHED and name not in GASES and "NH4" not in name:
        return False
    if not firing.spoiled and "O" not in held and held.keys() & _BURN:
        return False
    total = sum(held.values())
    is_target = all(abs(held.get(x, 0) / total - n) < _NOTHING for x, n in target.items())
    return not is_target and (held.keys() <= target.keys() or not firing.closed)


def _balanced(chosen: list[str], target: Content, needed: list[str], firing: Firing) -> Reaction:
    """The reaction of these precursors; empty if they cannot all take part in one."""
    matrix = np.array([[atoms(name).get(symbol, 0) for name in chosen] for symbol in needed])
    wanted = np.array([target[symbol] for symbol in needed])
    moles, _, rank, _ = np.linalg.lstsq(matrix, wanted)
    if (
        rank < len(chosen)
        or moles.min() < _NOTHING
        or abs(matrix @ moles - wanted).max() > _NOTHING
    ):
        return {}
    reaction = dict(zip(chosen, moles.tolist(), strict=True))

    def spare(symbol: str, among: str = "") -> float:
        held = (n * atoms(name).get(symbol, 0) for name, n in reaction.items() if among in name)
        return sum(held) - target.get(symbol, 0)

    if "N" not in target:
        reaction["NH3"] = -spare("N", among="NH")
        reaction["NO2"] = -spare("N")
    reaction["CO2"] = -spare("C")
    reaction["H2O"] = -spare("H") / 2
    oxygen = spare("O")
    if not firing.spoiled:
        reaction["O2"] = -oxygen / 2
    elif oxygen > 0:
        reaction |= {"H2": oxygen, "H2O": reaction["H2O"] - oxygen}
    else:  # With no air to draw on, an oxalate or an acetate leaves some of its carbon as CO.
        organic = sum(
            n * atoms(x).get("C", 0) for x, n in reaction.items() if n > 0 and "CO3" not in x
        )
        if -oxygen > organic + _NOTHING:
            return {}
        reaction |= {"CO": oxygen, "CO2": reaction["CO2"] - oxygen}
    return {name: n for name, n in reaction.items() if abs(n) > _NOTHING}


def solids(reaction: Reaction) -> list[str]:
    """Return what is weighed out."""
    return [name for name in reaction if name not in GASES]


def equation(reaction: Reaction, scale: float, target: str) -> str:
    """Write a reaction, for `scale` times its target.

    >>> equation({"CaCO3": 0.5, "CO2": -0.5}, 2, "CaO")
    'CaCO3 → CaO + CO2'
    """
    terms = {
        name: f"{write_amount(float(f'{abs(n) * scale:.5g}'))} {name}".removeprefix("1 ")
        for name, n in reaction.items()
    }
    taken = [terms[name] for name, n in reaction.items() if n > 0]
    given = [terms[name] for name, n in reaction.items() if n < 0]
    return f"{' + '.join(taken)} → {' + '.join([target, *given])}"


def weighed(equation: str, target: Content, grams: float) -> dict[str, float]:
    """Return the grams of each solid of an `equation` that give `grams` of its target.

    >>> round(weighed("CaCO3 → CaO + CO2", {"Ca": 1, "O": 1}, 5.6)["CaCO3"], 1)
    10.0
    """
    terms = (term.rpartition(" ") for term in equation.partition(" → ")[0].split(" + "))
    moles = {name: float(count or 1) for count, _, name in terms}
    return {x: grams * moles[x] * mass(atoms(x)) / mass(target) for x in solids(moles)}
