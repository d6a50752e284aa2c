"""The grammar of a formula in plain notation.

parts  = part {"·" part}
part   = [amount] unit {unit}
unit   = (element | vacancy | "(" parts {"," parts} ")") [amount]
amount = a number, a fraction, a range, or arithmetic with variables
"""

import re
from collections.abc import Mapping

from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.notation import VACANCY, Draft, FormulaError
from lithoml.chemistry.variables import evaluate, names_in

MAX_NESTING = 10

Amounts = dict[str, float]

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
_VARIABLE = r"[xyznmdδ](?![a-z])"
_TERM = rf"(?:{_NUMBER}(?:{_VARIABLE})?|{_VARIABLE})(?:/{_NUMBER})?"
_SUM = rf"{_TERM}(?:\s*[+-]\s*{_TERM})*"
_AMOUNT = re.compile(rf"\s*(?:(?P<bare>{_SUM})|[({{]\s*(?P<bracketed>{_SUM})\s*[)}}])")
_RANGE = re.compile(rf"({_NUMBER})\s*-\s*({_NUMBER})")
_DEFICIT = re.compile(r"[1-9]\d*\s*-\s*0\.\d+")
_LESS_UNKNOWN = re.compile(r"[\d.]+\s*-\s*([dδxy])")
_SYMBOL = re.compile(r"REE?|Ln|[A-Z][a-z]?")
_PROPORTION = re.compile(r"(?:\.\d+|/\d+|(?<![A-Z])[xyz]|[A-Z][xz])\s*$")
_WATER = re.compile(r"\s*\(?H2O")


class Reader:
    """Reads one draft from left to right, adding a flag to it for each assumption."""

    def __init__(
        self, draft: Draft, ranges: Mapping[str, tuple[float, float]], rare_earth: str
    ) -> None:
        self._draft, self._text = draft, draft.text
        self._ranges, self._rare_earth = ranges, rare_earth
        self._at = 0
        self.oxygen_unknown = self.oxygen_deficient = False

    def read(self) -> Amounts:
        """The amount of each element, in order of first appearance."""
        amounts = self._parts(depth=0)
        if self._peek():
            raise self._unexpected()
        return amounts

    def _peek(self) -> str:
        """The next character that is not a space; "" at the end."""
        while self._text[self._at : self._at + 1].isspace():
            self._at += 1
        return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _unexpected(self) -> FormulaError:
        character = self._peek()
        reason = f"{character!r} does not belong here" if character else "an element is missing"
        if character.islower():
            reason += "; symbols are written as in MgSiO3, and names are not read"
        return self._draft.fault(self._at, reason)

    def _parts(self, depth: int) -> Amounts:
        total = self._part(depth)
        while self._take("·"):
            _add(total, self._part(depth))
        return total

    def _part(self, depth: int) -> Amounts:
        multiplier = self._amount()
        total = self._unit(depth)
        while (next_ := self._peek()).isupper() or next_ in _CLOSERS or next_ == VACANCY:
            _add(total, self._unit(depth))
        return _scaled(total, multiplier)

    def _unit(self, depth: int) -> Amounts:
        if self._take(VACANCY):
            return _scaled({}, self._amount())
        if self._peek() in _CLOSERS:
            return _scaled(self._bracket(depth + 1), self._amount())
        symbol = self._element()
        return {symbol: self._amount(symbol)}

    def _element(self) -> str:
        match = _SYMBOL.match(self._text, self._at)
        if not match:
            raise self._unexpected()
        symbol = match[0]
        if symbol not in INDEX and re.fullmatch(r"[A-Z][xyzd]", symbol):
            symbol = symbol[0]
        if symbol not in INDEX and symbol not in ("D", "RE", "REE", "Ln"):
            raise self._draft.fault(self._at, f"{symbol!r} is not an element")
        self._at += len(symbol)
        if symbol in INDEX:
            return symbol
        self._draft.flags.append("deuterium" if symbol == "D" else "rare_earth_assumed")
        return "H" if symbol == "D" else self._rare_earth

    def _bracket(self, depth: int) -> Amounts:
        opening = self._at
        if depth > MAX_NESTING:
            raise self._draft.fault(opening, f"brackets may nest {MAX_NESTING} deep at most")
        self._at += 1
        occupants = [self._parts(depth)]
        while self._take(","):
            occupants.append(self._parts(depth))
        inside = self._text[opening + 1 : self._at]
        if not self._peek():
            raise self._draft.fault(opening, "this bracket is never closed")
        if not self._take(_CLOSERS[self._text[opening]]):
            raise self._unexpected()
        if all(_PROPORTION.search(occupant) for occupant in inside.split(",")):
            for occupant in occupants[1:]:  # (Mg0.9,Fe0.1) states its proportions.
                _add(occupants[0], occupant)
        elif len(occupants) > 1:
            self._draft.flags.append("shared_site")
        return occupants[0]

    def _amount(self, symbol: str = "") -> float:
        """The amount that stands next, or 1. `symbol` is the element that it counts, if any."""
        match = _AMOUNT.match(self._text, self._at)
        if not match:
            return 1.0
        start, self._at = match.start(match.lastgroup or 0), match.end()
        written = match["bare"] or match["bracketed"]
        if re.match(r"0\d", written):
            raise self._draft.fault(start, "a count starts with 0; was the letter O meant?")
        if (ends := _RANGE.fullmatch(written)) and not _DEFICIT.fullmatch(written):
            self._draft.flags.append("range_midpoint")
            return (float(ends[1]) + float(ends[2])) / 2
        if symbol == "O" and written.isalpha() and written not in self._ranges:
            self.oxygen_unknown = True
            return 0.0
        if symbol == "O" and (lacking := _LESS_UNKNOWN.fullmatch(written)):
            self.oxygen_deficient |= lacking[1] not in self._ranges and not self._at_water()
        try:
            amount = evaluate(written, {name: self._value(name) for name in names_in(written)})
        except ValueError as error:
            raise self._draft.fault(start, str(error)) from error
        if amount < -1e-9:
            raise self._draft.fault(start, f"the amount {written} is negative")
        return max(float(amount), 0.0)

    def _at_water(self) -> bool:
        return _WATER.match(self._text, self._at) is not None

    def _value(self, name: str) -> float:
        if name not in self._ranges:
            self._draft.flags.append("water_unknown" if self._at_water() else "variable_assumed")
            return 0.0
        low, high = self._ranges[name]
        if low != high:
            self._draft.flags.append("range_midpoint")
        return (low + high) / 2


def _add(total: Amounts, more: Amounts) -> None:
    for symbol, amount in more.items():
        total[symbol] = total.get(symbol, 0.0) + amount


def _scaled(amounts: Amounts, factor: float) -> Amounts:
    return {symbol: amount * factor for symbol, amount in amounts.items()}
