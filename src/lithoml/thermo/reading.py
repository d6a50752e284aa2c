"""From a table as it was read to analyses of crystals and melts."""

import re
from collections.abc import Sequence

import numpy as np

from lithoml.errors import InputError
from lithoml.io.tables import Measured, ReadOptions, Role, Source, Table, read_table, with_labels
from lithoml.thermo.analyses import (
    CPX_NEEDS,
    LIQUID_NEEDS,
    OXIDES,
    Analyses,
    oxide_array,
    positions,
    ratio,
)
from lithoml.thermo.screening import is_usable

OPTIONAL = ("TiO2", "Cr2O3", "MnO", "Na2O", "K2O")
"""The oxides that a model can be trained without."""
MAX_WATER = 20.0
_WATER = re.compile(r"(?i)(melt.)?water(.content)?\W*(wt\W*)?")  # but not "Water depth"
_RESTATED = re.compile(r"(?i)k.?ra[wt]|norm|mol|cation|\bnet\b|cps")
_ALWAYS_PRESENT = ("SiO2", "Al2O3", "FeOt", "MgO", "CaO")
_TELLING = {"SiO2", "Al2O3", "MgO", "CaO"}


def read_crystals(source: Source, options: ReadOptions, labelled_by: str | None = None) -> Table:
    """Read a table, choosing in a workbook the sheet that holds clinopyroxenes.

    The column `labelled_by` is read as text.
    """
    table = read_table(source, options, fits=lambda table: _share_of_cpx(table, "cpx") > 0)
    labels = table.column(labelled_by) if labelled_by else None
    if labels is None or not labels.is_numeric or labels.analyte in OXIDES:
        return table
    return with_labels(table, labels.name, source, options)


def read_melts(source: Source, options: ReadOptions) -> Table:
    """Read a table, choosing in a workbook the sheet that holds melts."""
    return read_table(source, options, fits=lambda table: _share_of_cpx(table, "liq") < 0.5)


def _share_of_cpx(table: Table, phase: str) -> float:
    """Return how many of the analyses that would be taken for `phase` are cpx; NaN if none."""
    tag = phase if _holds(table, phase) else None
    if not len(table) or not _holds(table, tag):
        return np.nan
    return float(is_usable(np.nan_to_num(_oxides(table, tag))).mean())


def _holds(table: Table, tag: str | None) -> bool:
    """Say whether the table has values for most of the main oxides under this tag."""
    found = (table.analyte(name, tag) for name in _TELLING.intersection(table.analytes(tag)))
    return sum(bool(m and (m.values > 0).any()) for m in found) >= 2


def analyses_in(
    table: Table, without: Sequence[str] = (), use_liquid: bool = True
) -> tuple[Analyses, list[str]]:
    """Return the table's crystals with any melts and water, and notes on what was assumed."""
    tag = "cpx" if _holds(table, "cpx") else None
    if not _holds(table, tag):
        _stop_at_near_miss(table)
        tags = ", ".join(str(phase) for phase in table.phases if _holds(table, phase))
        raise InputError(
            f"{_name(table)} has no clinopyroxene analyses"
            + (f", only oxides tagged {tags}. " if tags else ". ")
            + f"It needs columns of {', '.join(CPX_NEEDS)} in wt%; `lithoml inspect` shows how "
            "a file is read."
        )
    cpx = _checked(table, tag, "clinopyroxene", [o for o in CPX_NEEDS if o not in without])
    liquid, notes = np.full_like(cpx, np.nan), []
    if use_liquid and _holds(table, "liq"):
        liquid = _checked(table, "liq", "liquid", [o for o in LIQUID_NEEDS if o not in without])
    elif use_liquid and (unused := _other_silica(table, tag)):
        notes.append(
            f"{unused[0]!r} and the oxides beside it were not used. If they are the melt, "
            "head them SiO2_Liq, TiO2_Liq and so on."
        )
    water = water_in(table)
    if not tag and _is_in_the_crystal(table, water, is_usable(np.nan_to_num(cpx))):
        water = np.full(len(table), np.nan)
        notes.append(
            "The H2O is part of the crystals' analyses, so it was not taken for the melt's. "
            "If it is the melt's, head it H2O_Liq."
        )
    return Analyses(cpx, liquid, water), notes


def _is_in_the_crystal(table: Table, water: np.ndarray, is_cpx: np.ndarray) -> bool:
    """Say whether `water` is the minerals' own, and not that of their melt.

    It is if given as H2O+, or if the clinopyroxenes have only traces, which are in ppm, stand
    before the total, or stand beside the percents of other minerals.
    """
    analysis = table.analyses[None, 0]
    own = [column for column in analysis.columns if column.analyte in ("H2O", "H2O+", "H2O-")]
    if not own or "liq" in table.phases or np.isnan(water[is_cpx]).all():
        return False
    place = table.columns.index
    is_summed = analysis.total is not None and place(own[0]) < place(analysis.total)
    is_own = is_summed or own[0].unit == "ppm" or (water[~is_cpx] > 1).any()
    return bool(is_own and np.nanmax(water[is_cpx]) < 0.1) or any(
        column.analyte != "H2O" for column in own
    )


def _other_silica(table: Table, tag: str | None) -> list[str]:
    """Return the columns that look like SiO2 of an analysis whose phase is not known."""
    return [
        column.name
        for column in table.columns
        if "sio2" in column.name.casefold()
        and column.phase is None
        and not _RESTATED.search(column.name)
        and (column.role is Role.NUMBER or (column.role is Role.ANALYTE and tag))
    ]


def melts_in(table: Table, without: Sequence[str] = ()) -> np.ndarray:
    """Return the analyses in a table of melts."""
    tag = "liq" if _holds(table, "liq") else None
    if _share_of_cpx(table, "liq") >= 0.5:
        raise InputError(
            f"{_name(table)} holds mostly clinopyroxenes. Put the melts in a file of their own, "
            "or on a sheet that --melts-sheet names."
        )
    return _checked(table, tag, "melt", [oxide for oxide in LIQUID_NEEDS if oxide not in without])


def water_in(table: Table) -> np.ndarray:
    """Return the melt's H2O in wt%: NaN where it is not given, infinite where it is unreadable."""
    named = [column.name for column in table.columns if _WATER.fullmatch(column.name)]
    found = [table.analyte("H2O", "liq"), table.analyte("H2O"), *map(table.numbers, named[:1])]
    measured = next((m for m in found if m and (m.reported | m.unreadable).any()), None)
    if measured is None:
        return np.full(len(table), np.nan)
    water = _amounts(measured, always_present=True)
    if (water > MAX_WATER).sum() > np.isfinite(water).sum() / 2:
        raise InputError(
            f"The water in {_name(table)} reaches {np.nanmax(water):g}, which cannot be wt% H2O in "
            "a melt. Give its unit (--read-as H2O=ppm), or leave it out (--read-as H2O=text)."
        )
    return np.where(measured.unreadable | measured.above, np.inf, water)


def _checked(table: Table, tag: str | None, what: str, needs: Sequence[str]) -> np.ndarray:
    _stop_at_near_miss(table)
    if table.blocks(tag) > 1 and _is_another_analysis(table, tag):
        raise InputError(
            f"{_name(table)} has the oxides more than once, and nothing says which are the "
            f"{what}. Head them SiO2_Cpx and SiO2_Liq, and so on; or, if both are crystals, "
            "put one set under the other."
        )
    oxides = _oxides(table, tag)
    missing = [oxide for oxide in needs if np.isnan(oxides[:, positions([oxide])]).all()]
    if missing:
        mends = ["Add it, or name its column with --read-as COLUMN=" + missing[0]]
        if what == "liquid":
            mends.append("use --no-liquid")
        if set(missing) <= set(OPTIONAL):
            mends.append(f"train a model with `lithoml train thermo --without {','.join(missing)}`")
        raise InputError(
            f"{_name(table)} has no {' or '.join(missing)} for the {what}. {'; or '.join(mends)}."
        )
    return oxides


def _is_another_analysis(table: Table, tag: str | None) -> bool:
    """Tell a second phase from the same analysis again (normalised, say), which is harmless."""
    first, second = (_oxides(table, tag, block) for block in (0, 1))
    main = positions(["SiO2", "MgO", "CaO"])
    shares = [
        ratio(each[:, main], each[:, main].sum(axis=1, keepdims=True)) for each in (first, second)
    ]
    is_whole = np.abs(np.nansum(second, axis=1) - 97.5) < 12.5
    compared = is_whole & ~np.isnan(first[:, main] + second[:, main]).any(axis=1)
    differs = np.abs(shares[0] - shares[1]).max(axis=1) > 0.001
    return bool(differs[compared].sum() > compared.sum() / 2)


def _stop_at_near_miss(table: Table) -> None:
    for header, meant in table.near_misses.items():
        if meant in (*OXIDES, "H2O", "FeO", "Fe2O3", "Fe2O3t"):
            raise InputError(
                f"{_name(table)} has a column {header!r}, which looks like a slip for {meant}. "
                f'Correct the header, or add --read-as "{header}={meant}".'
            )


def _oxides(table: Table, tag: str | None, block: int = 0) -> np.ndarray:
    columns = {
        oxide: _amounts(table.analyte(oxide, tag, block), oxide in _ALWAYS_PRESENT)
        for oxide in OXIDES
    }
    oxides = np.broadcast_to(oxide_array(columns), (len(table), len(OXIDES))).copy()
    # Templates fill what was not measured with zeros. In one or two rows a zero may be real.
    oxides[:, ~(oxides > 0).any(axis=0) & ((oxides == 0).sum(axis=0) > 2)] = np.nan
    return oxides


def _amounts(measured: Measured | None, always_present: bool) -> np.ndarray:
    """Take a value below detection as zero, and one above the range as not measured.

    Of what is `always_present`, "n.d." with no limit can only mean "not determined".
    """
    if measured is None:
        return np.array([np.nan])
    values = np.where(measured.above, np.nan, np.maximum(measured.values, 0))
    return np.where(measured.below & ~(always_present & np.isnan(values)), 0, values)


def _name(table: Table) -> str:
    if table.path is None:
        return "The table"
    return f"Sheet {table.sheet!r} of {table.path.name}" if table.sheet else table.path.name
