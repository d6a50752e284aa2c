"""An option is declared once, for Python, the command line and the app's form.

This module and each tool's `options` are light enough to import for `--help`.
"""

import functools
import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar

from lithoml.errors import InputError, suggestion

P = ParamSpec("P")
T = TypeVar("T")

Listed: TypeAlias = str | Iterable[str]
"""Names in a list, or in a text with commas between them."""
Plots: TypeAlias = str | Iterable[str | Sequence[str]]
"""One plot as "X,Y" or "X,Y,COLOUR", or a list of such texts or of tuples of column names."""

_NUMBER = re.compile(r"([+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(.*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, eq=False)
class Option:
    """One choice that a user can make.

    Parameters
    ----------
    name : str
        The Python keyword. The command line has it as `--name`, unless `flag` says otherwise.
    label : str
        The field's label in the app.
    help : str
        What it does, in words that suit all three front ends.
    kind : type
        `str`, `int`, `float`, `bool` or `Path`. A `Path` may also be an object in memory.
    default : object
        Its value when it is not given.
    choices : mapping or sequence
        The only values allowed; a mapping also gives the app's words for each.
    between : (float, float)
        The least and the largest number allowed.
    unit : str
        What may follow a typed number, such as "wt%". With "share", 20% is 0.2.
    many : bool
        Whether it takes a list. The command line repeats it.
    commas : bool
        Whether commas part the items of that list, as they do for `choices`.
    parse : callable
        Turns the checked value into its final form, which it must also accept. It raises
        ValueError with what the option takes.
    flag, metavar : str
        How the command line writes the option and its value.
    widget : str
        How the app shows it, where `kind` does not say: "column", "columns", "sheet", "lines".
    advanced : bool
        Whether it is seldom needed, so that only `--help-all` lists it.
    """

    name: str
    label: str
    help: str
    kind: type = str
    default: Any = None
    choices: Mapping[str, str] | Sequence[str] = ()
    between: tuple[float, float] | None = None
    unit: str = ""
    many: bool = False
    commas: bool = False
    parse: Callable[[Any], Any] | None = None
    flag: str = ""
    metavar: str = ""
    widget: str = ""
    advanced: bool = False

    @property
    def switch(self) -> str:
        """The option on the command line. One that is on by default is switched off: --no-x."""
        negation = "no-" if self.default is True else ""
        return self.flag or f"--{negation}{self.name.replace('_', '-')}"

    def but(self, **changes: Any) -> "Option":
        """Return a shared option with another default, help or range."""
        return replace(self, **changes)

    def checked(self, given: Any) -> Any:
        """Return a value, typed or not, in its plain form, or say what is wrong with it.

        >>> Option("share", "Share", "", float, unit="share").checked("12,5 %")
        0.125
        """
        if given is None:
            return self.default
        try:
            value = self._items(given) if self.many else self._one(given)
            return self.parse(value) if self.parse else value
        except InputError as error:
            error.option = error.option or self.name
            raise
        except ValueError as error:
            raise InputError(f"`{self.name}=` takes {error}") from None

    def _items(self, given: Any) -> Any:
        if isinstance(given, Mapping):
            return given
        is_single = isinstance(given, str) or not isinstance(given, Iterable)
        items = [given] if is_single else list(given)
        if self.commas or self.choices:
            items = [x.strip() for item in items for x in str(item).split(",") if x.strip()]
        return tuple(map(self._one, items))

    def _one(self, value: Any) -> Any:
        if self.choices:
            return one_of(self.choices, str(value))
        if self.kind in (int, float):
            return self._number(value)
        if self.kind is bool:
            if str(value).lower() not in _TRUTHS:
                raise ValueError(f"true or false; not {value!r}.")
            return _TRUTHS[str(value).lower()]
        if self.kind is Path:
            return Path(value).expanduser() if isinstance(value, str | Path) else value
        return str(value) if isinstance(value, Real) and not self.parse else value

    def _number(self, value: Any) -> float:
        is_plain = isinstance(value, Real) and not isinstance(value, bool)
        number = float(value) if is_plain else self._typed_number(str(value).strip())
        low, high = self.between or (-math.inf, math.inf)
        if low <= number <= high and math.isfinite(number) and number == self.kind(number):
            return self.kind(number)
        noun = "a whole number" if self.kind is int else "a number"
        span = f" from {_written(low)} to {_written(high)}" if self.between else ""
        unit = f" {self.unit}" if self.between and self.unit not in ("", "share") else ""
        raise ValueError(f"{noun}{span}{unit}; not {value!r}.")

    def _typed_number(self, text: str) -> float:
        match = _NUMBER.fullmatch(text.replace("−", "-"))
        if not match:
            return math.nan
        digits, unit = match[1], re.sub(r"[\s.]", "", match[2]).casefold().replace("3", "³")
        if _THOUSANDS.fullmatch(digits) and self.kind is not int:
            raise ValueError(f"a number with no mark between its thousands; not {text!r}.")
        digits = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
        if digits.count(".") > 1:
            return math.nan
        if unit == "%" and self.unit == "share":
            return float(digits) / 100
        is_its_unit = unit in ("", self.unit.casefold()) or (unit == "%" and "%" in self.unit)
        return float(digits) if is_its_unit else math.nan


def _written(number: float) -> str:
    return f"{number:,.9f}".rstrip("0").rstrip(".")


def one_of(choices: Iterable[str], typed: str) -> str:
    """Return the choice that was typed, in any letter case; for use in an option's `parse`."""
    for choice in choices:
        if choice.casefold() == typed.strip().casefold():
            return choice
    raise ValueError(f"{', '.join(choices)}; not {typed!r}.{suggestion(typed, choices)}")


def takes(*options: Option) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Check a function's arguments against its options, and describe them in its docstring.

    The options are added to the docstring's "Parameters", and kept as the function's `options`.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        for option in options:
            own = signature.parameters[option.name].default
            if own is not inspect.Parameter.empty and own not in (None, option.default):
                raise TypeError(f"{function.__name__} has another default for {option.name}")

        @functools.wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> T:
            bound = signature.bind(*arguments, **keywords)
            for option in options:
                if option.name in bound.arguments:
                    bound.arguments[option.name] = option.checked(bound.arguments[option.name])
            return function(*bound.args, **bound.kwargs)

        call.__doc__ = documented(function.__doc__, options)
        call.options = options  # type: ignore[attr-defined]
        return call

    return decorate


def check_fields(settings: Any, options: Iterable[Option]) -> None:
    """Check and normalise the fields of a frozen dataclass, in its `__post_init__`."""
    names = {each.name for each in fields(settings)}
    for option in options:
        if option.name in names:
            object.__setattr__(
                settings, option.name, option.checked(getattr(settings, option.name))
            )


def documented(docstring: str | None, options: Iterable[Option]) -> str:
    """Return a numpydoc docstring with the options at the end of its "Parameters"."""
    text, entries = inspect.cleandoc(docstring or ""), []
    for option in options:
        if not re.search(rf"(?m)^{option.name} :", text):
            kind = " or ".join(map(repr, option.choices)) or option.kind.__name__.lower()
            kind = f"list of {kind}" if option.many else kind
            default = "optional" if option.default in (None, ()) else f"default {option.default!r}"
            words = textwrap.indent(textwrap.fill(option.help, 88), "    ")
            entries.append(f"\n{option.name} : {kind}, {default}\n{words}")
    section = re.search(r"(?s)Parameters\n-+\n.*?(?=\n\n|\Z)", text)
    if not section:
        return f"{text}\n\nParameters\n----------{''.join(entries)}"
    return text[: section.end()] + "".join(entries) + text[section.end() :]


def count(name: str, label: str, text: str, default: int | None, least: int, most: int) -> Option:
    """Declare a whole number."""
    return Option(name, label, text, int, default, between=(least, most), metavar="N")


def switch(name: str, label: str, text: str, default: bool = False) -> Option:
    """Declare something that is on or off."""
    return Option(name, label, text, bool, default)


def file(name: str, label: str, text: str) -> Option:
    """Declare a file, which in Python may also be an object in memory."""
    return Option(name, label, text, Path, metavar="FILE")


def column(name: str, label: str, text: str) -> Option:
    """Declare the name of one of the input's columns."""
    return Option(name, label, text, metavar="COLUMN", widget="column")


def _plots(given: Sequence[Any]) -> tuple[Any, ...]:
    """("x", "y") is one plot; ("x,y", "x,z") are two."""
    is_one = len(given) > 1 and all(isinstance(x, str) and "," not in x for x in given)
    return (tuple(given),) if is_one else tuple(given)


SEED = count("seed", "Random seed", "The same seed gives the same output.", 0, 0, 2**31).but(
    advanced=True
)
JOBS = count("jobs", "Cores", "Cores to use; by default, all.", None, 1, 100_000).but(advanced=True)
SCHEDULER = Option(
    "scheduler",
    "Cluster",
    "Run on the Dask cluster with this scheduler.",
    metavar="ADDRESS",
    advanced=True,
)
PLOT = Option(
    "plot",
    "Further plots",
    "Draw two columns of the result, perhaps coloured by a third: MgO,P_kbar,Unit.",
    default=(),
    many=True,
    parse=_plots,
    metavar="X,Y[,COLOUR]",
    widget="lines",
)
MODEL = file("model", "Your own model", "Use a model that you trained.").but(metavar="MODEL")
DATA = file("data", "Your table", "Train on this table in place of the public data.")
ADD_DATA = file("add_data", "A table to add", "Train on this table as well.")
STRUCTURES = file(
    "structures",
    "The Materials Project's structures",
    "A folder of the Materials Project's CIFs, or a pack of them.",
).but(metavar="FOLDER")
REPEATS = count("repeats", "Repeats", "Splits to average over.", 3, 1, 20)
COLUMN = column("column", "Formulas are in", "A table's column of formulas.")
STEP = Option(
    "step",
    "Step of a template",
    "How far a template's variables move each time.",
    float,
    0.01,
    between=(1e-6, 1000),
    unit="share",
    metavar="STEP",
)
