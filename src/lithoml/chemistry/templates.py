"""Templates: formulas with amounts to sweep, `La{2-x}Sr{x}CuO4`, or choices, `{Ca|Sr}TiO3`."""

from __future__ import annotations

import math
import re
import sys
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lithoml.chemistry.element_sets import RANGE, elements_in, elements_of
from lithoml.chemistry.elements import BY_NAME, INDEX
from lithoml.chemistry.formula import MAX_LENGTH, FormulaError, parse_formula, write_amount
from lithoml.chemistry.notation import Draft
from lithoml.chemistry.variables import evaluate, names_in, take_stated_ranges
from lithoml.errors import InputError

DEFAULT_STEP = 0.01
MAX_POINTS = 2_000_000
MAX_TEMPLATE_LENGTH = 4 * MAX_LENGTH

_SHORT_NAMES = "|".join(f"(?i:{name})" for name in BY_NAME if len(name) < 5)
_SET = re.compile(rf"[^{{}}]*[A-Za-z][a-z]{{4}}[^{{}}]*|\s*(?:{RANGE}|{_SHORT_NAMES})\s*")
_LISTED = rf"\s*[A-Z][a-z]?(?:\s*[,;/]\s*(?:{RANGE}|[A-Z][A-Za-z\d]*))+\s*"
_CHOICE = re.compile(rf"[^{{}}|]*\|[^{{}}]*|{_LISTED}|(?:MA|FA|NH4)\s*,[^{{}}]*|{_SET.pattern}")
_AMOUNT = r"(?=[^{}]*[a-zδ])[^{}A-Z]{1,60}"
_LIST_OR_DECIMAL = r"[1-9]\d*(?:, ?\d+)+"
# Braces round anything else are brackets, as in Na{Ti2O2}, and after _ or ^ they are LaTeX.
_SLOT = re.compile(rf"(?<![_^])\{{({_CHOICE.pattern}|{_AMOUNT}|{_LIST_OR_DECIMAL})\}}")
_BETWEEN = re.compile(r"\||[,;/](?![^()]*\))(?!\d+\s*(?:$|\|))")
_UNIT = re.compile(r"([A-Z][a-z]?|@)(#|(?:0|[1-9]\d{0,5})(?:\.\d+)?|)")


def is_template(text: str) -> bool:
    """Whether the text has an amount to sweep or a choice to make."""
    is_latex = "\\" in text
    return len(text) <= MAX_TEMPLATE_LENGTH and not is_latex and _SLOT.search(text) is not None


class Template:
    """A grid of formulas. Each variable runs from 0 to 1, or over a range stated at the end.

    Points at which an amount would be negative are left out, so `size` is an upper bound.
    `from_sets` are the elements that only a named set or a range brought in.

    >>> Template("{Ca|Sr}Ti{1-x}Zr{x}O3 (x = 0-0.1)", step=0.1).points().formulas
    ['CaTi1Zr0O3', 'CaTi0.9Zr0.1O3', 'SrTi1Zr0O3', 'SrTi0.9Zr0.1O3']
    """

    def __init__(self, text: str, step: float = DEFAULT_STEP, limit: int = MAX_POINTS) -> None:
        if not is_template(text):
            raise InputError(f"{text[:80]!r} is not a template such as La{{2-x}}Sr{{x}}CuO4.")
        if not 1e-6 <= step < math.inf:
            raise InputError(f"The step must be 0.000001 or more, not {step}.", "step")
        if any(re.fullmatch(_LIST_OR_DECIMAL, slot) for slot in _SLOT.findall(text)):
            raise InputError(
                f"In {text!r}, a comma between numbers may be a choice or a decimal mark. "
                "Write {3|4} for a choice, or 3.4 for an amount."
            )
        self.text, self._step = text, step
        draft = Draft(text)
        draft.rewrite(r"[‐-―−]", "-")
        draft.rewrite(r"(?<=\d),(?=\d)", ".")
        ranges = take_stated_ranges(draft)
        pieces = _SLOT.split(draft.text)
        if len(pieces) != len(_SLOT.split(text)):
            raise InputError(f"In the template {text!r}, the values of variables must come last.")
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
        self.from_sets = frozenset(
            option for i in self._choices for option in _options(self._slots[i])
        ) - frozenset(re.findall("[A-Z][a-z]?", re.sub(RANGE, "", text)))
        self.size = math.prod(self._shape)
        self.series_size = math.prod(self._shape[len(self._choices) :])
        marks = [np.array(["@" if i in self._choices else "#"]) for i in range(len(self._slots))]
        self._skeleton = self._fill(marks)[0]
        if self.size > limit:
            raise InputError(
                f"The template {text!r} makes {self.size:,} formulas, and the limit is {limit:,}. "
                "Use a larger `step=`, or fewer variables and choices."
            )
        self._check()

    def points(self, start: int = 0, stop: int | None = None) -> GridPoints:
        """The formulas at places `start` to `stop` of the grid; the last variable runs fastest."""
        places = rest = np.arange(start, self.size if stop is None else min(stop, self.size))
        indices: list[NDArray[np.int64]] = []
        for length in reversed(self._shape):
            rest, index = np.divmod(rest, length)
            indices.insert(0, index)
        values = {
            name: np.minimum(low + index * self._step, high).round(9)
            for (name, (low, high)), index in zip(
                self._ranges.items(), indices[len(self._choices) :], strict=True
            )
        }
        filled = self._filled(dict(zip(self._choices, indices, strict=False)), values, len(places))
        valid = np.all([np.isfinite(x) & (x >= 0) for x in filled], axis=0)
        variables = {name: column[valid] for name, column in values.items()}
        return GridPoints(
            self, [x[valid] for x in filled], variables, places[valid] // self.series_size
        )

    def _filled(
        self, picks: dict[int, NDArray[Any]], values: dict[str, NDArray[np.float64]], rows: int
    ) -> list[NDArray[Any]]:
        """For each slot, the number of its choice or its amount."""
        return [
            picks[i] if i in picks else np.broadcast_to(self._amounts(slot, values), rows)
            for i, slot in enumerate(self._slots)
        ]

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


@dataclass(frozen=True, eq=False)
class GridPoints:
    """Formulas made from a template. `filled` has each slot's choice, by number, or its amount.

    `series` numbers the combination of choices, which formulas that differ in amounts share.
    """

    template: Template
    filled: list[NDArray[Any]]
    variables: dict[str, NDArray[np.float64]]
    series: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: NDArray[Any]) -> GridPoints:
        variables = {name: column[rows] for name, column in self.variables.items()}
        return GridPoints(
            self.template, [x[rows] for x in self.filled], variables, self.series[rows]
        )

    @property
    def formulas(self) -> list[str]:
        """Each formula, with every amount written out."""
        choices = self.template._choices
        texts = [
            np.array(choices[i], dtype=object)[x] if i in choices else amount_texts(x)
            for i, x in enumerate(self.filled)
        ]
        return self.template._fill(texts)

    def hosts(self) -> GridPoints:
        """The end members nearest to these: the same choices, with each variable 0 or 1."""
        ends = {name: (column > 0.5).astype(float) for name, column in self.variables.items()}
        picks = {slot: self.filled[slot] for slot in self.template._choices}
        filled = self.template._filled(picks, ends, len(self))
        return GridPoints(
            self.template, [np.nan_to_num(x).clip(0) for x in filled], ends, self.series
        )

    def chosen_elements(self) -> dict[int, NDArray[np.int64]]:
        """For each slot of choices, the element's place in SYMBOLS; below 0 for a group."""
        return {
            slot: np.array([INDEX.get(each, -1 - slot) for each in options])[self.filled[slot]]
            for slot, options in self.template._choices.items()
        }

    def repeats_element(self) -> NDArray[np.bool_]:
        """Where a choice fell on an element that another place of the formula has too."""
        fixed = re.findall("[A-Z][a-z]?", " ".join(self.template._fixed))
        others, chosen = [INDEX[x] for x in fixed if x in INDEX], self.chosen_elements().values()
        twice = [one == another for one, another in combinations(chosen, 2)]
        return np.any([np.zeros(len(self), bool), *twice, *(np.isin(x, others) for x in chosen)], 0)

    def units(self) -> tuple[NDArray[np.int64], NDArray[np.float64]] | None:
        """The (rows, units) elements and counts, if the template is a plain run of those.

        A choice that is no element is below 0. This spares writing formulas out to read them back.
        """
        slots, skeleton = iter(range(len(self.filled))), self.template._skeleton
        if not re.fullmatch(f"(?:{_UNIT.pattern})+", skeleton) or skeleton.endswith("O"):
            return None
        chosen, elements, counts = self.chosen_elements(), [], []
        for symbol, count in _UNIT.findall(skeleton):
            if symbol != "@" and symbol not in INDEX:
                return None
            elements.append(
                chosen[next(slots)] if symbol == "@" else np.full(len(self), INDEX[symbol])
            )
            counts.append(
                self.filled[next(slots)] if count == "#" else np.full(len(self), float(count or 1))
            )
        return np.column_stack(elements), np.column_stack(counts)


def amount_texts(amounts: NDArray[np.float64]) -> NDArray[np.object_]:
    """Write amounts, of which few are distinct."""
    distinct, where = np.unique(amounts, return_inverse=True)
    return np.array([write_amount(amount) for amount in distinct], dtype=object)[where]


def _options(slot: str) -> list[str]:
    """The choices of a slot, less those that follow "except".

    >>> _options("halogens|O|OH except F, I")
    ['Cl', 'Br', 'O', '(OH)']
    """
    wanted, _, unwanted = slot.partition(" except ")
    excluded = elements_in(unwanted)
    offered = (option for text in _BETWEEN.split(wanted) for option in _spelled_out(text.strip()))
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
