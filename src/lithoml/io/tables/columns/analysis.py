"""The analytes of one phase, in whichever form and unit they are asked for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from lithoml.chemistry.oxides import (
    MAJOR_OXIDES,
    TOTAL_IRON,
    element_of,
    mass_factor,
    unit_factor,
    usual_unit,
)
from lithoml.io.tables.columns.iron import Excess, total_iron_as_feo, whole_iron_column
from lithoml.io.tables.columns.measured import Measured, most_telling
from lithoml.io.tables.words.meanings import InputColumn
from lithoml.io.tables.words.species import ELEMENTS

_IRON = ("FeOt", "Fe2O3t", "FeO", "Fe2O3", "Fe")
# Forms that hold only part of their element say nothing of the rest.
_NOT_CONVERTED = {"FeO", "Fe2O3", "Fe3O4", "H2O", "H2O+", "H2O-", "LOI", "CO", "CO2"}


class Analysis:
    """One block of analyte columns, and the column of totals that goes with it."""

    def __init__(
        self,
        columns: Sequence[InputColumn],
        total: InputColumn | None,
        read: Callable[[str], Measured],
    ) -> None:
        self.columns = columns
        self.total = total
        self._read = read
        self._by_form: dict[str, list[InputColumn]] = defaultdict(list)
        for column in columns:
            self._by_form[column.analyte or ""].append(column)

    @property
    def names(self) -> tuple[str, ...]:
        """The forms in the file, then FeOt and the major oxides that can be had from them."""
        derived = [name for name in MAJOR_OXIDES if self._sources(name)]
        return tuple(dict.fromkeys([*self._by_form, *derived]))

    def get(self, name: str) -> Measured | None:
        """Return an analyte in its usual unit, or None if no column holds it in any form."""
        forms = self._sources(name)
        if not forms:
            return None
        unit = usual_unit(name)
        if name in (*TOTAL_IRON, "Fe"):
            iron = total_iron_as_feo({form: self._given(form) for form in forms}, self._excess)
            others = [iron.scaled(mass_factor("FeO", name) * unit_factor("wt%", unit))]
        else:
            others = [
                self._given(form, unit).scaled(1.0 if name == "H2O" else mass_factor(form, name))
                for form in forms
                if form != name
            ]
        if name not in forms:
            return most_telling(others)
        # Other forms fill the gaps in the form asked for, but do not overrule its limits.
        own = self._given(name, unit)
        return own.replaced(~own.below, most_telling([own, *others]))

    def as_given(self, name: str) -> Measured | None:
        """As `get`, but where the file has this very form, no other form fills its gaps."""
        is_given = name in self._by_form and name not in TOTAL_IRON
        return self._given(name, usual_unit(name)) if is_given else self.get(name)

    @property
    def repeats(self) -> list[InputColumn]:
        """The columns whose very analyte an earlier one has."""
        return [column for columns in self._by_form.values() for column in columns[1:]]

    def is_converted(self, name: str) -> bool:
        """Whether an analyte comes from an element, or from a unit that is not its usual one."""
        forms = [name] if name in self._by_form and name not in TOTAL_IRON else self._sources(name)
        from_element = name not in ELEMENTS and ELEMENTS.issuperset(forms)
        return from_element or any(
            c.unit != usual_unit(name) for x in forms for c in self._by_form[x]
        )

    @property
    def whole_iron(self) -> str | None:
        """Which of FeO and Fe2O3 was found to include the other, when a table has both."""
        if not {"FeO", "Fe2O3"} <= self._by_form.keys():
            return None
        return whole_iron_column(self._given("FeO"), self._given("Fe2O3"), self._excess)

    def _sources(self, name: str) -> list[str]:
        """The forms in the file from which `name` can be had, the nearest first."""
        if name in (*TOTAL_IRON, "Fe"):
            # Among major elements given as elements, FeO is the titrated part of Fe.
            given = self._by_form.keys()
            is_part = {"Fe", "Al"} <= given and not {"Al2O3", "Fe2O3"} & given
            related = [form for form in _IRON if form != "FeO" or not is_part]
        elif name == "H2O":
            related = [name, "H2O+"]
        elif name in _NOT_CONVERTED:
            related = [name]
        else:
            # Two oxides of one element are parts of it, and neither stands for the other.
            is_given = name in self._by_form and name not in ELEMENTS
            forms = [
                x
                for x in self._by_form
                if x not in _NOT_CONVERTED and (x in ELEMENTS or not is_given)
            ]
            related = [name, *(form for form in forms if element_of(form) == element_of(name))]
        return [form for form in dict.fromkeys(related) if form in self._by_form]

    def _given(self, form: str, unit: str = "wt%") -> Measured:
        return most_telling(
            self._read(column.name).scaled(unit_factor(column.unit or unit, unit))
            for column in self._by_form[form]
        )

    @cached_property
    def _excess(self) -> Excess | None:
        if not {"FeO", "Fe2O3"} <= self._by_form.keys():
            return None
        oxides = [self._given(f) for f in self._by_form if f not in {*ELEMENTS, *TOTAL_IRON}]
        summed = sum(np.where(oxide.detected, oxide.values, 0.0) for oxide in oxides)
        if self.total is None:
            return Excess(np.subtract(summed, 100), tolerance=1.5)
        return Excess(summed - self._read(self.total.name).values, tolerance=0.25)
