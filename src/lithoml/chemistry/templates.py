"""Templates: formulas with amounts to sweep, `La{2-x}Sr{x}CuO4`, or choices, `{Ca|Sr}TiO3`."""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lithoml.chemistry.element_sets import RANGE, elements_in, elements_of
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.formula import MAX_LENGTH, FormulaError, parse_formula, write_amount
from lithoml.chemistry.notation import Draft
from lithoml.chemistry.variables import evaluate, names_in, take_stated_ranges
from lithoml.errors import InputError

DEFAULT_STEP = 0.01
MAX_POINTS = 2_000_000
MAX_TEMPLATE_LENGTH = 4 * MAX_LENGTH

_SET = re.compile(rf"[^{{}}]*[A-Za-z][a-z]{{4}}[^{{}}]*|\s*{RANGE}\s*")
_CHOICE = re.compile(rf"[^{{}}|]*\|[^{{}}]*|{_SET.pattern}")
_AMOUNT = r"(?=[^{}]*[a-zδ])[^{}A-Z]{1,60}"
# Braces round anything else are brackets, as in Na{Ti2O2}, and after _ or ^ they are LaTeX.
_SLOT = re.compile(rf"(?<![_^])\{{({_CHOICE.pattern}|{_AMOUNT})\}}")


def is_template(text: str) -> bool:
    """Whether the text has an amount to sweep or a choice to make."""
    is_latex = "\\" in text
    return len(text) <= MAX_TEMPLATE_LENGTH and not is_latex and _SLOT.search(text) is not None


@dataclass(frozen=True)
class Points:
    """Formulas made from a template, with the value that each variable has in each."""

    formulas: list[str]
    variables: dict[str, NDArray[np.float64]]


class Template:
    """A grid of formulas. Each variable runs from 0 to 1, or over a range stated at the end.

    Points at which an amount would be negative are left out, so `size` is an upper bound.

    >>> Template("{Ca|Sr}Ti{1-x}Zr{x}O3 (x = 0-0.1)", step=0.1).points().formulas
    ['CaTi1Zr0O3', 'CaTi0.9Zr0.1O3', 'SrTi1Zr0O3', 'SrTi0.9Zr0.1O3']
    """

    def __init__(self, text: str, step: float = DEFAULT_STEP, limit: int = MAX_POINTS) -> None:
        if not is_template(text):
            raise InputError(f"{text[:80]!r} is not a template such as La{{2-x}}Sr{{x}}CuO4.")
        if not 1e-6 <= step < math.inf:
            raise InputError(f"The step must be 0.000001 or more, not {step}.")
        self.text, self._step = text, step
        draft = Draft(text)
        draft.rewrite(r"[‐-―−]", "-")
        draft.rewrite(r"(?<=\d),(?=\d)", ".")
        ranges = take_stated_ranges(draft)
        pieces = _SLOT.split(draft.text)
        self._fixed, self._slots = pieces[0::2], pieces[1::2]
        self._choices = {
            i: _options(slot) for i, slot in enumerate(self._slots) if _CHOICE.fullmatch(slot)
        }
        names = names_in(" ".join(slot for slot in self._slots if not _CHOICE.fullmatch(slot)))
        self._ranges = {name: sorted(ranges.get(name, (0.0, 1.0))) for name in names}
        self.variables = tuple(names)
        self._shape = [len(options) for options in self._choices.values()] + [
            math.ceil(min(sys.maxsize, (high - low) / step) - 1e-9) + 1
            for low, high in self._ranges.values()
        ]
        self.size = math.prod(self._shape)
        if self.size > limit:
            raise InputError(
                f"The template {text!r} makes {self.size:,} formulas, and the limit is {limit:,}. "
                "Use a larger step, or fewer variables and choices."
            )
        self._check()

    def points(self, start: int = 0, stop: int | None = None) -> Points:
        """The formulas at places `start` to `stop` of the grid; the last variable runs fastest."""
        rest = np.arange(start, self.size if stop is None else min(stop, self.size))
        indices: list[NDArray[np.int64]] = []
        for length in reversed(self._shape):
            rest, index = np.divmod(rest, length)
            indices.insert(0, index)
        picks = dict(zip(self._choices, indices, strict=False))
        values = {
            name: np.minimum(low + index * self._step, high).round(9)
            for (name, (low, high)), index in zip(
                self._ranges.items(), indices[len(picks) :], strict=True
            )
        }
        valid = np.ones(len(rest), dtype=bool)
        columns = []
        for i, slot in enumerate(self._slots):
            if i in picks:
                columns.append(np.array(self._choices[i], dtype=object)[picks[i]])
            else:
                amounts = self._amounts(slot, values)
                valid &= np.isfinite(amounts) & (amounts >= 0)
                distinct, where = np.unique(amounts, return_inverse=True)
                columns.append(np.array([write_amount(n) for n in distinct], dtype=object)[where])
        formulas = self._fill([column[valid] for column in columns])
        return Points(formulas, {name: column[valid] for name, column in values.items()})

    def chunks(self, size: int) -> Iterator[Points]:
        """The whole grid, at most `size` formulas at a time."""
        return (self.points(start, start + size) for start in range(0, self.size, size))

    def _amounts(self, slot: str, values: dict[str, NDArray[np.float64]]) -> NDArray[np.float64]:
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.round(evaluate(slot, values), 9) + 0.0  # Adding 0 turns -0 into 0.
        except ValueError as error:
            raise InputError(f"Cannot read the template {self.text!r}: {error}.") from error

    def _fill(self, columns: list[NDArray[np.object_]]) -> list[str]:
        pattern = "%s".join(piece.replace("%", "%%") for piece in self._fixed)
        return [pattern % row for row in zip(*columns, strict=True)]

    def _check(self) -> None:
        """Refuse a faulty template once, rather than each of its formulas."""
        # In {1-x}BiFeO3-{x}BaTiO3, the dash joins two compounds.
        has_shares = not self._fixed[0] and 0 not in self._choices
        part_of_amount = r"[\d.]$" if has_shares else r"[\d.-]$"
        for i, before in enumerate(self._fixed[:-1]):
            if i not in self._choices and re.search(part_of_amount, before):
                raise InputError(
                    f"In the template {self.text!r}, put the whole amount inside the braces, "
                    "as in O{7-x}."
                )
        self.points(0, 1)
        first = [self._choices.get(i, ["1"])[0] for i in range(len(self._slots))]
        try:
            parse_formula(self._fill([np.array([text], dtype=object) for text in first])[0])
        except FormulaError as error:
            raise InputError(f"Cannot read the template {self.text!r}: {error.reason}.") from error


def _options(slot: str) -> list[str]:
    """The choices of a slot, less those that follow "except".

    >>> _options("halogens|O|OH except F, I")
    ['Cl', 'Br', 'O', '(OH)']
    """
    wanted, _, unwanted = slot.partition(" except ")
    excluded = elements_in(unwanted)
    offered = (option for text in wanted.split("|") for option in _spelled_out(text.strip()))
    options = [option for option in dict.fromkeys(offered) if option not in excluded]
    if not options:
        raise InputError(f"Nothing is left to choose from in {{{slot}}}.")
    return options


def _spelled_out(option: str) -> tuple[str, ...]:
    """A set gives its elements. A group such as NH4 gets brackets, for a count to cover it all."""
    if option in INDEX or re.fullmatch(r"\d+(?:\.\d+)?", option):
        return (option,)
    if _SET.fullmatch(option):
        return elements_of(option)
    parse_formula(option)
    return (f"({option})",)
