"""A result's column as people read it: its words, its unit and its decimals."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX

_SUBSCRIPTS = str.maketrans("0123456789+-xy()", "₀₁₂₃₄₅₆₇₈₉₊₋ₓᵧ₍₎")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ISOTOPE_RATIO = re.compile(r"\b\d{1,3}[A-Z][a-z]?/\d{1,3}[A-Z][a-z]?\b")
_OXIDE = re.compile(r"(?<![A-Za-z\d])(?:([A-Z][a-z]?)(\d?)O(\d?))(?=[tT]?(?![A-Za-z\d]))")


@dataclass(frozen=True)
class Column:
    """One column of a result.

    Parameters
    ----------
    name : str
        Its header.
    words, unit : str
        For an axis or a page: "Pressure", "kbar".
    decimals : int, optional
        Its values are rounded to these. None is for a column that holds no measurement.
    dtype : str
        Of such a column: "object" for text, "boolean" or "Int64".
    downward : bool
        Whether its axis points down, as pressure's does.
    low_is_best : bool
        Whether a ranking puts its lowest values first.
    gap : object
        What a column of text holds where there is no answer.
    unless_no : str
        A column of verdicts. People are not shown this one's value beside a "no" there.
    """

    name: str
    words: str
    unit: str = ""
    decimals: int | None = None
    dtype: str = "object"
    downward: bool = False
    low_is_best: bool = False
    gap: object = ""
    unless_no: str = ""

    @property
    def label(self) -> str:
        """The words with the unit."""
        return f"{self.words} ({self.unit})" if self.unit else self.words

    def typed(self, values: Any) -> pd.Series:
        """Return values as the column holds them."""
        if self.decimals is not None:
            return pd.Series(np.asarray(values, dtype=float).round(self.decimals) + 0.0)
        column = pd.Series(np.asarray(values, dtype=object), dtype=object)
        if self.dtype != "object":
            return column.astype(self.dtype)
        # pandas 2 would narrow the type in `fillna`, and warn.
        filled = np.where(column.isna(), np.array(self.gap, object), column)
        return pd.Series(filled, dtype=object)


def plain_column(name: object) -> Column:
    """Describe a column that no tool declares, such as the input's, by its header.

    >>> plain_column("Al2O3_Cpx").label, plain_column("Depth_km").label
    ('Al₂O₃ Cpx (wt%)', 'Depth (km)')
    """
    words = " ".join(str(name).replace("_", " ").split())
    unit = ""
    if bracketed := re.fullmatch(r"(.+) \(([^()]+)\)", words):
        words, unit = bracketed.groups()
    elif stated := re.fullmatch(r"(.+) (km|m|cm|um|kbar|ppm|ppb|Ma|ka|eV|pct|wt)", words):
        words, unit = stated[1], {"pct": "%", "wt": "wt%", "um": "µm"}.get(stated[2], stated[2])
    elif re.fullmatch(rf"{_OXIDE.pattern}[tT]?(?: [A-Za-z]+)?", words) and _is_oxide(words):
        unit = "wt%" if " " not in words or words.split()[1].istitle() else ""
    return Column(str(name), "Flags" if name == "flags" else oxide_text(words), unit)


def _is_oxide(words: str) -> bool:
    match = _OXIDE.match(words)
    return bool(match and match[1] in INDEX)


def oxide_text(text: str) -> str:
    """Lower the counts of oxides and raise the masses of isotope ratios; leave other digits alone.

    >>> oxide_text("Al2O3 of S1"), oxide_text("87Sr/86Sr")
    ('Al₂O₃ of S1', '⁸⁷Sr/⁸⁶Sr')
    """
    text = _ISOTOPE_RATIO.sub(lambda match: match[0].translate(_SUPERSCRIPTS), text)
    return _OXIDE.sub(lambda m: m[0].translate(_SUBSCRIPTS) if m[1] in INDEX else m[0], text)


def reduced(formula: str) -> str:
    """Write a formula without its counts of 1 and its elements of count 0.

    >>> reduced("La2Sr0Cu1O4"), reduced("(NH4)0Cs1PbI3")
    ('La2CuO4', 'CsPbI3')
    """
    formula = re.sub(r"(?:[A-Z][a-z]?|\([^()]*\))0(?:\.0*)?(?=[A-Z()\[\]\s]|$)", "", formula)
    return re.sub(r"(?<=[A-Za-z)\]])1(?:\.0*)?(?=[A-Z()\[\]\s]|$)", "", formula)


def formula_text(formula: str) -> str:
    """Write a formula or a template for a figure: reduced, and with subscripts.

    >>> formula_text("La1.85Sr0.15Cu1O4"), formula_text("Ba{1-x}K{x}BiO3 (x = 0-0.5)")
    ('La₁.₈₅Sr₀.₁₅CuO₄', 'Ba₁₋ₓKₓBiO₃ (x = 0-0.5)')
    """
    amount = r"[\d.xy+-]+"
    text = re.sub(
        rf"(?<=[A-Za-z)\]}}])\{{({amount})\}}", lambda m: m[1].translate(_SUBSCRIPTS), formula
    )
    count = r"(?<=[A-Za-z)\]}])\d+(?:\.\d+)?(?:[+-]\d*x)?"
    return re.sub(count, lambda match: match[0].translate(_SUBSCRIPTS), reduced(text))


def interval_of(name: str, names: Collection[object]) -> tuple[str, str] | None:
    """Return the columns that bound a column's interval: P_low and P_high for P_kbar."""
    stem, _, ending = name.rpartition("_")
    for each in (name, *([stem] if ending in ("kbar", "C", "K", "km", "wt") else [])):
        if f"{each}_low" in names and f"{each}_high" in names:
            return f"{each}_low", f"{each}_high"
    return None
