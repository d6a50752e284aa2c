"""Total iron from whichever iron columns a table has, each atom counted once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.oxides import mass_factor, total_iron
from lithoml.io.tables.columns.measured import Measured, most_telling
from lithoml.io.tables.words.column_values import Floats


class Excess(NamedTuple):
    """How far the sum of all oxides exceeds the table's own total, or else 100 wt%."""

    values: Floats
    tolerance: float


def total_iron_as_feo(forms: Mapping[str, Measured], excess: Excess | None) -> Measured:
    """Return FeOt from iron columns in wt%: a stated total, else FeO with Fe2O3, else Fe."""
    as_feo = {name: form.scaled(mass_factor(name, "FeO")) for name, form in forms.items()}
    parts = [as_feo[name] for name in ("FeO", "Fe2O3") if name in forms]
    if len(parts) == 2:
        whole = whole_iron_column(forms["FeO"], forms["Fe2O3"], excess)
        parts = [as_feo[whole], *parts] if whole else [_sum(forms["FeO"], forms["Fe2O3"])]
    totals = [as_feo[name] for name in ("FeOt", "Fe2O3t") if name in forms]
    return most_telling([*totals, *parts, *([as_feo["Fe"]] if "Fe" in forms else [])])


def whole_iron_column(feo: Measured, fe2o3: Measured, excess: Excess | None) -> str | None:
    """Return "FeO" or "Fe2O3" if that column already holds the iron of the other."""
    both = feo.detected & fe2o3.detected & (feo.values > 0.3) & (fe2o3.values > 0.3)
    if not both.any():
        return None
    ferrous, ferric = feo.values[both], fe2o3.values[both]
    if _mostly_equal(ferrous, ferric * mass_factor("Fe2O3", "FeO"), 0.011 + 0.001 * ferrous):
        return "FeO"
    if excess is not None:
        # A laboratory leaves out of its total the column that it has counted already.
        is_ferric_more = np.median(ferric * mass_factor("Fe2O3", "FeO") - ferrous) > 0
        whole, part = ("Fe2O3", ferrous) if is_ferric_more else ("FeO", ferric)
        is_telling = np.median(part) > 2 * excess.tolerance
        tolerance = np.minimum(excess.tolerance, 0.3 * part)
        if is_telling and _mostly_equal(excess.values[both], part, tolerance):
            return whole
    return None


def _mostly_equal(first: Floats, second: Floats, tolerance: Floats) -> bool:
    return bool((np.abs(first - second) <= tolerance).mean() >= 0.8)


def _sum(feo: Measured, fe2o3: Measured) -> Measured:
    """A part that is below detection adds nothing; one that cannot be read spoils the sum."""
    unreadable = feo.unreadable | fe2o3.unreadable
    above = (feo.above | fe2o3.above) & ~unreadable
    below = (feo.below | fe2o3.below) & ~(feo.detected | fe2o3.detected | above | unreadable)
    values = total_iron(*(np.where(p.below & ~below, np.nan, p.values) for p in (feo, fe2o3)))
    return Measured(np.where(unreadable, np.nan, values), below, above, unreadable)
