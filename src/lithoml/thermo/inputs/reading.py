"""From a table as it was read to blocks of oxides, and the melt's water."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lithoml.chemistry.minerals import PROBE_OXIDES, oxide_array, positions, ratio
from lithoml.errors import InputError
from lithoml.io.tables import Measured, ReadOptions, Role, Source, Table, read_table, with_labels
from lithoml.thermo.assemblage import MAX_WATER, MELT, PHASES
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.options import MELTS_READING
from lithoml.thermo.phases.features import OFTEN_UNMEASURED
from lithoml.thermo.phases.naming import name_phases

MAIN_OXIDES = ("SiO2", "Al2O3", "FeOt", "MgO", "CaO")
_WATER = re.compile(r"(?i)(melt.)?water(.content)?\W*(wt\W*)?")  # but not "Water depth"
_RESTATED = re.compile(r"(?i)k.?ra[wt]|norm|mol|cation|\bnet\b|cps")
_TELLING = {"SiO2", "Al2O3", "MgO", "CaO"}
_ROWS_TO_JUDGE_A_SHEET = 500


def read_crystals(
    source: Source,
    options: ReadOptions,
    phases: Sequence[str] = tuple(PHASES),
    model: ThermoModel | None = None,
) -> Table:
    """Read a table; in a workbook, the sheet that holds the first of `phases` that any holds."""
    sheets: dict[str | None, set[str]] = {}
    model = model or ThermoModel()

    def holds(tag: str, table: Table) -> bool:
        found = phases_in(table, model)
        sheets[table.sheet] = sheets.get(table.sheet, set()) | found
        return tag in found

    table = read_table(source, options, fits=partial(holds, phases[0]))
    best = next((tag for tag in phases if any(tag in found for found in sheets.values())), None)
    if best and best != phases[0] and (len(sheets) > 1 or best not in phases_in(table, model)):
        table = read_table(source, options, fits=partial(holds, best))
    others = [
        f"{sheet!r} ({', '.join(PHASES[tag].name for tag in PHASES if tag in found)})"
        for sheet, found in sheets.items()
        if found - {best, MELT} and sheet != table.sheet
    ]
    if others:
        table.notes.append(f"Other phases are on other sheets, for `sheet=`: {'; '.join(others)}.")
    return table


def read_melts(source: Source, options: ReadOptions, model: ThermoModel) -> Table:
    """Read a table, choosing in a workbook the sheet that holds melts."""
    return read_table(source, options, fits=lambda table: MELT in phases_in(table, model))


def of_the_melts(message: str) -> str:
    """Make a message about the reading of a table name the options that correct the melts'."""
    for option in ("melts_sheet", *(each.name for each in MELTS_READING)):
        message = message.replace(f"`{option.removeprefix('melts_')}=", f"`{option}=")
    return message


def with_text_columns(
    table: Table, names: Iterable[str | None], source: Source, options: ReadOptions
) -> Table:
    """Read a table again if one of these columns holds numbers: the labels 1.1 and 1.10 differ."""
    columns = [table.column(name) for name in names if name]
    numeric = [
        each.name for each in columns if each.is_numeric and each.analyte not in PROBE_OXIDES
    ]
    if not numeric:
        return table
    options = replace(options, read_as={**options.read_as, **dict.fromkeys(numeric, "text")})
    return with_labels(table, numeric[0], source, options)


def phases_in(table: Table, model: ThermoModel, few: float = 0.02) -> set[str]:
    """Return the tags of the phases that make up more than a stray `few` of a table's analyses."""
    step, found = 1 + len(table) // _ROWS_TO_JUDGE_A_SHEET, set()
    for tag in blocks_in(table):
        analyses = oxides_in(table, tag)[::step]
        names = name_phases(analyses, model.classifier, tag).phase
        found |= {each for each, phase in PHASES.items() if np.mean(names == phase.name) > few}
    return found


def blocks_in(table: Table) -> list[str | None]:
    """Return the tags that head whole analyses: those of known phases first, and None last."""

    def is_whole(tag: str | None) -> bool:
        found = (table.analyte(name, tag) for name in _TELLING.intersection(table.analytes(tag)))
        return sum(bool(each and (each.values > 0).any()) for each in found) >= 2

    ordered = dict.fromkeys([*PHASES, *filter(None, table.phases), None])
    return [tag for tag in ordered if len(table) and is_whole(tag)]


def oxides_in(table: Table, tag: str | None, block: int = 0) -> np.ndarray:
    """Return one block of a table as an array of analyses."""
    columns = {
        oxide: _amounts(table.analyte(oxide, tag, block), oxide in MAIN_OXIDES)
        for oxide in PROBE_OXIDES
    }
    oxides = np.broadcast_to(oxide_array(columns), (len(table), len(PROBE_OXIDES))).copy()
    # Templates fill what was not measured with zeros. In one or two rows a zero may be real.
    unfilled = ~(oxides > 0).any(axis=0) & ((oxides == 0).sum(axis=0) > 2)
    oxides[:, unfilled & np.isin(PROBE_OXIDES, (*OFTEN_UNMEASURED, "NiO", "P2O5"))] = np.nan
    return oxides


def _amounts(measured: Measured | None, always_present: bool) -> np.ndarray:
    """Take a value below detection as zero, and one above the range as not measured.

    Of what is `always_present`, "n.d." with no limit can only mean "not determined".
    """
    if measured is None:
        return np.array([np.nan])
    values = np.where(measured.above, np.nan, np.maximum(measured.values, 0))
    return np.where(measured.below & ~(always_present & np.isnan(values)), 0, values)


def are_bulk(table: Table) -> np.ndarray:
    """Say which rows give a loss on ignition, which no spot analysis has."""
    loss = table.analyte("LOI")
    return np.zeros(len(table), dtype=bool) if loss is None else np.nan_to_num(loss.values) != 0


def is_bound_water(table: Table) -> bool:
    """Say whether the only water is an untagged H2O+, which in a rock comes of its alteration."""
    given = {(column.analyte, column.phase) for column in table.columns}
    return ("H2O+", None) in given and not any(analyte == "H2O" for analyte, _ in given)


def water_in(table: Table) -> np.ndarray:
    """Return the H2O in wt%: NaN where it is not given, and infinite where it is unreadable."""
    named = [column.name for column in table.columns if _WATER.fullmatch(column.name)]
    untagged = None if is_bound_water(table) else table.analyte("H2O")
    found = [table.analyte("H2O", MELT), untagged, *map(table.numbers, named[:1])]
    measured = next((m for m in found if m and (m.reported | m.unreadable).any()), None)
    if measured is None:
        return np.full(len(table), np.nan)
    water = _amounts(measured, always_present=True)
    if (water > MAX_WATER).sum() > np.isfinite(water).sum() / 2:
        raise InputError(
            f"The water in {name_of(table)} reaches {np.nanmax(water):g}, which cannot be wt% H2O "
            "in a melt. Give its unit (`read_as='H2O=ppm'`), or leave it out "
            "(`read_as='H2O=text'`)."
        )
    return np.where(measured.unreadable | measured.above, np.inf, water)


def water_is_the_minerals_own(table: Table, water: np.ndarray, phase: np.ndarray) -> bool:
    """Say whether an untagged H2O column holds the minerals' own water, and not their melt's.

    It does beside H2O+ or H2O-. So it does if the nominally dry minerals have at most traces, which
    are in ppm, stand before the total, or stand beside the percents of hydrous minerals; or if
    there are only amphiboles, with about their 2 wt%.
    """
    analysis = table.analyses.get((None, 0))
    columns = analysis.columns if analysis else ()
    own = [column for column in columns if column.analyte in ("H2O", "H2O+", "H2O-")]
    is_mineral = (phase != PHASES[MELT].name) & np.isfinite(water)
    if not analysis or not own or MELT in table.phases or not is_mineral.any():
        return False
    if any(column.analyte != "H2O" for column in own):
        return any(column.analyte == "H2O" for column in own)
    place = table.columns.index
    is_summed = analysis.total is not None and place(own[0]) < place(analysis.total)
    is_dry = np.isin(phase, [PHASES[tag].name for tag in ("cpx", "opx", "plag", "ol")])
    if not is_dry.any():
        amounts = water[is_mineral]
        return bool(0.8 < amounts.min() <= amounts.max() < 2.6 and (is_summed or np.ptp(amounts)))
    is_own = is_summed or own[0].unit == "ppm" or (water[~is_dry] > 1).any()
    is_structural = (water[is_dry] >= 0).any() or np.nanmax(water[is_mineral]) < 2.6
    return bool(is_own and is_structural and not (water[is_dry] >= 0.1).any())


def unused_silica(table: Table) -> list[str]:
    """Return the columns that look like SiO2, and belong to no block."""
    return [
        column.name
        for column in table.columns
        if "sio2" in column.name.casefold()
        and column.role is Role.NUMBER
        and not _RESTATED.search(column.name)
    ]


def refuse_ambiguous(table: Table, tags: Iterable[str | None]) -> None:
    """Stop at a mistyped header, or at two analyses under one tag."""
    for header, meant in table.near_misses.items():
        if meant in (*PROBE_OXIDES, "H2O", "FeO", "Fe2O3", "Fe2O3t"):
            raise InputError(
                f"{name_of(table)} has a column {header!r}, which looks like a slip for {meant}. "
                f"Correct the header, or add `read_as='{header}={meant}'`."
            )
    if any(table.blocks(tag) > 1 and _is_another_analysis(table, tag) for tag in tags):
        raise InputError(
            f"{name_of(table)} has the oxides more than once, and nothing says which phase is "
            "which. Head them SiO2_Cpx and SiO2_Liq, and so on; or, if both are crystals, put one "
            "set under the other."
        )


def _is_another_analysis(table: Table, tag: str | None) -> bool:
    """Tell a second phase from the same analysis again (normalised, say), which is harmless."""
    first, second = (oxides_in(table, tag, block) for block in (0, 1))
    main = positions(["SiO2", "MgO", "CaO"])
    shares = [
        ratio(each[:, main], each[:, main].sum(axis=1, keepdims=True)) for each in (first, second)
    ]
    is_whole = np.abs(np.nansum(second, axis=1) - 97.5) < 12.5
    compared = is_whole & ~np.isnan(first[:, main] + second[:, main]).any(axis=1)
    differs = np.abs(shares[0] - shares[1]).max(axis=1) > 0.001
    return bool(differs[compared].sum() > compared.sum() / 2)


def name_of(table: Table) -> str:
    """Return what a message calls a table."""
    if table.path is None:
        return "The table"
    return f"Sheet {table.sheet!r} of {table.path.name}" if table.sheet else table.path.name
