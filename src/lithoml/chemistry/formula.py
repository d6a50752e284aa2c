"""Read a chemical formula as mineralogists and physicists write it. See docs/formulas.md."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lithoml.chemistry import misprints, notation, remarks
from lithoml.chemistry.charges import balancing_oxygen, is_usual_valence, usual_charge
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.grammar import Amounts, Reader
from lithoml.chemistry.lists import settle_spaces
from lithoml.chemistry.markup import strip_markup
from lithoml.chemistry.notation import Draft, FormulaError
from lithoml.chemistry.variables import take_stated_ranges

__all__ = [
    "FLAGS", "MAX_LENGTH", "RARE_EARTHS", "REMARKS", "Formula", "FormulaError", "is_formula",
    "likely_meaning", "parse_formula", "write_amount", "written",
]  # fmt: skip

MAX_LENGTH = 500
MAX_ATOMS = 1e9
RARE_EARTHS = frozenset(("Sc", "Y", *SYMBOLS[INDEX["La"] : INDEX["Lu"] + 1]))
FLAGS = {
    "shared_site": "A shared site went to the element listed first. State the proportions.",
    "range_midpoint": "A range was read as its midpoint. State one value.",
    "variable_assumed": "A variable with no value was set to 0. State it, as in (x = 0.15).",
    "water_unknown": "Water of unstated amount was left out. State the amount.",
    "oxygen_estimated": "An unstated amount of oxygen was estimated by charge balance.",
    "oxygen_count_missing": "A cuprate ends in a bare O, read as one atom. Add the count.",
    "rare_earth_assumed": "REE, RE or Ln was read as one rare earth. Name the element.",
    "valence_assumed": "A digit after a plus sign may be a valence or a count. Check the reading.",
    "words_joined": "Compounds with only a space between them were read as one formula.",
    "dopant_left_out": "A dopant with no stated site was left out. Write it into the formula.",
    "doubtful_formula": "The formula carries a question mark.",
    "likely_misprint": "A letter and a digit seem confused, so there is no answer. Retype it.",
    "dot_assumed": "A full stop, a dash or a space was read as the dot of a hydrate or adduct.",
    "note_ignored": "A closing note in brackets was ignored.",
    "deuterium": "D was read as H.",
    "equal_shares": "The metals in a bracket were read as sharing one site equally.",
}
REMARKS = frozenset(("dot_assumed", "note_ignored", "deuterium", "equal_shares"))
"""The flags that leave no real doubt of the amounts."""
_GUESSES = FLAGS.keys() - REMARKS

_SIMPLE_UNIT = re.compile(r"([A-Z][a-z]?)((?:0|[1-9][0-9]{0,5})(?:\.[0-9]+)?)?")
_SIMPLE = re.compile(rf"(?:{_SIMPLE_UNIT.pattern} ?)+")
_LOOKS_SIMPLE_ONLY = re.compile(r"OY$|II|[. 34]\d+ ?(?:H2O|NH3)|O\d*\.\d+[A-Z][a-z]?\d?O")
# Trade names that would pass for formulas, and a zero typed for O, as in Al203.
_SHORTHAND = re.compile(
    r"YBCO|NBCO|BSC?CO|HBC?CO|[NP]CCO|B[KP]BO|[BCN]FO|B[SV]O|BSCF|KNN|SBN|(?:MA|FA)PI3?"
    r"|(?:Y|YBCO)\d{3}|[A-Z][a-z](?!100$)\d{3,}"
)
_CONSTITUENTS = re.compile(r"\s*\[\w+(?:,\s*\w+)+\]\s*")
_HOLES_PER_COPPER = 0.25  # Cuprates as made are doped: YBa2Cu3Ox is near O6.9, not O6.5.
_CUPRATE_CATIONS = RARE_EARTHS | {"Ca", "Sr", "Ba"}
_OTHER_ANIONS = frozenset(("P", "As", "Sb", "S", "Se", "Te"))


@dataclass(frozen=True, slots=True)
class Formula:
    """The amount of each element, in the order written, and the `FLAGS` of what was assumed."""

    amounts: Amounts
    flags: tuple[str, ...] = ()

    @property
    def is_guess(self) -> bool:
        """Whether the amounts rest on an assumption, so that no record can be of this compound."""
        return not _GUESSES.isdisjoint(self.flags)

    def __str__(self) -> str:
        return " ".join(f"{symbol}{write_amount(n)}" for symbol, n in self.amounts.items())


def write_amount(amount: float) -> str:
    """An amount as a formula can hold it: at most nine decimals, and never an exponent."""
    return f"{amount:.9f}".rstrip("0").rstrip(".")


def written(amounts: Mapping[str, float]) -> str:
    """Write amounts as a chemist does.

    >>> written({"Ba": 1, "Ti": 0.7, "Zr": 0.3, "Hf": 0, "O": 3})
    'BaTi0.7Zr0.3O3'
    """
    return "".join(f"{e}{'' if n == 1 else write_amount(n)}" for e, n in amounts.items() if n)


def parse_formula(text: str, *, rare_earth: str = "Ce") -> Formula:
    """Read a formula, or raise `FormulaError` with the position of the fault.

    Parameters
    ----------
    text : str
        A formula as people write it: with brackets, hydrates, valences, markup or variables.
    rare_earth : str, default "Ce"
        The element that stands in for REE, RE and Ln.

    Returns
    -------
    Formula
        Its `amounts` by element, and the `flags` of what was assumed.

    Examples
    --------
    >>> print(parse_formula("CaSO₄·2H₂O"))
    Ca1 S1 O6 H4
    >>> parse_formula("YBa2Cu3O7-δ").flags
    ('variable_assumed',)
    """
    if len(text) > MAX_LENGTH:
        raise FormulaError(text, MAX_LENGTH + 1, f"the limit is {MAX_LENGTH} characters")
    if _SHORTHAND.fullmatch(text.strip()):
        meant = likely_meaning(text.strip())
        mend = f"was {meant} meant?" if meant else "write the formula out"
        raise FormulaError(text, 1, f"it looks like a short name or a typo; {mend}")
    if by_weight := re.search(r"wt\.? ?%", text):
        raise FormulaError(text, by_weight.start() + 1, "give proportions of atoms, not of weight")
    if cells := re.search(r"\S *\t\s*\S", text):
        raise FormulaError(text, cells.start() + 2, "a tab separates cells; give only the formula")
    amounts, flags = _read_simple(text) or _read_in_full(text, rare_earth)
    flags += settle_spaces(text)
    amounts = {symbol: amount for symbol, amount in amounts.items() if amount > 1e-9}
    if not amounts:
        raise FormulaError(text, 1, "no element has a known amount above zero")
    if not sum(amounts.values()) <= MAX_ATOMS:
        raise FormulaError(text, 1, f"the limit is {MAX_ATOMS:,.0f} atoms")
    if text.rstrip().endswith("O") and _lacks_oxygen(amounts):
        flags.append("oxygen_count_missing")
    if likely_meaning(text):
        flags.append("likely_misprint")
    return Formula(amounts, tuple(dict.fromkeys(flags)))


def likely_meaning(text: str) -> str | None:
    """Return what a misprinted formula probably means; None if it seems to be as meant.

    >>> likely_meaning("YBa2Cu307"), likely_meaning("CsPbC13"), likely_meaning("LiC12")
    ('YBa2Cu3O7', 'CsPbCl3', None)
    """
    return misprints.likely_meaning(text, _amounts_in) if misprints.SUSPECT.search(text) else None


def _amounts_in(text: str) -> Amounts:
    try:
        return (_read_simple(text) or _read_in_full(text, "Ce"))[0]
    except FormulaError:
        return {}


def is_formula(text: str) -> bool:
    """Whether `parse_formula` can read the text."""
    try:
        return bool(parse_formula(text))
    except FormulaError:
        return False


def _read_simple(text: str) -> tuple[Amounts, list[str]] | None:
    """A quick path for a plain run of symbols and counts; None for anything else."""
    if not _SIMPLE.fullmatch(text) or _LOOKS_SIMPLE_ONLY.search(text.rstrip()):
        return None
    amounts: Amounts = {}
    for symbol, count in _SIMPLE_UNIT.findall(text):
        if symbol not in INDEX:
            return None
        amounts[symbol] = amounts.get(symbol, 0.0) + (float(count) if count else 1.0)
    return amounts, []


def _read_in_full(text: str, rare_earth: str) -> tuple[Amounts, list[str]]:
    draft = Draft(text)
    strip_markup(draft)
    remarks.strip_notes(draft)
    remarks.fill_placeholders(draft)
    ranges = take_stated_ranges(draft)
    notation.settle_decimals(draft)
    remarks.strip_remarks(draft)
    remarks.strip_dopants(draft)
    notation.expand_cations(draft)
    if _CONSTITUENTS.fullmatch(draft.text):
        raise draft.fault(0, "it lists constituents but no amounts")
    notation.settle_brackets(draft)
    notation.share_sites(draft)
    notation.settle_dots(draft)
    notation.join_end_members(draft)
    notation.settle_unknowns(draft)
    notation.strip_valences(draft)
    reader = Reader(draft, ranges, rare_earth)
    amounts = reader.read()
    if reader.oxygen_unknown:
        doping = amounts.get("Cu", 0.0) * _HOLES_PER_COPPER / 2
        amounts["O"] = amounts.get("O", 0.0) + max(balancing_oxygen(amounts) + doping, 0.0)
        draft.flags.append("oxygen_estimated")
    elif reader.oxygen_deficient and 1e-6 < (excess := _excess_oxygen(amounts)) < amounts["O"] / 5:
        amounts["O"] -= excess
        draft.flags[draft.flags.index("variable_assumed")] = "oxygen_estimated"
    return amounts, draft.flags


def _excess_oxygen(amounts: Amounts) -> float:
    """The oxygen beyond what the other elements can balance, even in their highest valences."""
    if "Cu" in amounts:  # A cuprate keeps its nominal oxygen, as in the training data of supercon.
        return 0.0

    def highest(symbol: str) -> int:
        usual = usual_charge(symbol)
        known = (charge for charge in range(9) if is_usual_valence(symbol, charge))
        return usual if usual < 0 else max(known, default=0)

    return -sum(highest(symbol) * count for symbol, count in amounts.items()) / 2


def _lacks_oxygen(amounts: Amounts) -> bool:
    """Whether this is a cuprate with one oxygen atom, where it should have several."""
    return (
        amounts.get("O") == 1
        and "Cu" in amounts
        and not _CUPRATE_CATIONS.isdisjoint(amounts)
        and _OTHER_ANIONS.isdisjoint(amounts)
        and balancing_oxygen(amounts) > 1
    )
