"""A table's rows with each analysis named, and put under its phase."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES, positions
from lithoml.errors import InputError
from lithoml.io.tables import Table
from lithoml.thermo.assemblage import (
    MAX_WATER,
    MELT,
    PHASES,
    Assemblage,
    has_fair_total,
    is_complete,
)
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs import reading
from lithoml.thermo.inputs.reading import MAIN_OXIDES, name_of
from lithoml.thermo.options import OPTIONAL_OXIDES
from lithoml.thermo.phases.naming import OTHER, Named, name_phases

GLASS = PHASES[MELT].name
_LEAST_TOTAL = 80.0
"""Under this wt%, an analysis that is no known phase is taken for a bad or an incomplete one."""
_STRAY_CRYSTALS = 0.1


@dataclass(frozen=True)
class Spots:
    """The usable analyses of each row, and what else is known of the row.

    `probability` goes with each phase of the assemblage. `first` is the row's first analysis,
    usable or not, and `named` its phase. `flags` are those that reading alone can raise.
    """

    assemblage: Assemblage
    probability: dict[str, np.ndarray]
    first: np.ndarray
    named: Named
    flags: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.assemblage)

    def with_water(self, h2o: float | None, notes: list[str]) -> Spots:
        """Apply `h2o` to every row, and withhold impossible values."""
        water = self.assemblage.water
        known = water[np.isfinite(water)]
        if h2o is not None:
            if len(known):
                notes.append(f"`h2o={h2o:g}` replaces the water in the table.")
            water = np.full(len(self), h2o)
        elif len(known) and not known.any():
            notes.append(
                "Every H2O value is 0, which is read as a dry melt. If water was not measured, "
                "leave those cells empty."
            )
        assemblage = self.assemblage.with_water(np.where(water > MAX_WATER, np.nan, water))
        flags = self.flags | {"bad_water": water > MAX_WATER}
        return replace(self, assemblage=assemblage, flags=flags)


def spots_in(
    table: Table,
    model: ThermoModel | None = None,
    use_liquid: bool = True,
    wanted: Sequence[str] = tuple(PHASES),
) -> tuple[Spots, list[str]]:
    """Name every analysis of a table; also return notes on what was assumed.

    Stops if most of the `wanted` phases lack a column that they need.
    """
    model, tags = model or ThermoModel(), reading.blocks_in(table)
    has_melt_columns = use_liquid and MELT in tags
    tags = [tag for tag in tags if tag != MELT] + [MELT] * has_melt_columns
    reading.refuse_ambiguous(table, tags)
    if not tags:
        raise InputError(
            f"{name_of(table)} has no analyses of minerals or glass. It needs columns of oxides in "
            f"wt%, such as {', '.join(PHASES['cpx'].needs)}; inspecting it shows how it is read."
        )
    blocks = {tag: reading.oxides_in(table, tag) for tag in tags}
    names = {tag: _named(each, tag, model, table) for tag, each in blocks.items()}
    idle = [tag for tag in tags if _is_idle(tag, names)]
    blocks = {tag: each for tag, each in blocks.items() if tag not in idle}
    notes = _check_columns(table, blocks, names, model.without, wanted)
    spots = _sorted(blocks, names, model.without)
    unused = [each.name for each in table.columns if each.analyte == "SiO2" and each.phase in idle]
    unused += reading.unused_silica(table)
    if unused and use_liquid and not has_melt_columns:
        notes.append(
            f"{unused[0]!r} and the oxides beside it were not used. If they are the melt, "
            "head them SiO2_Liq, TiO2_Liq and so on."
        )
    water = _water(table, notes)
    if next(iter(blocks)) is None and reading.water_is_the_minerals_own(
        table, water, spots.named.phase
    ):
        water = np.where(spots.named.phase == GLASS, water, np.nan)
        notes.append(
            "The H2O is part of the crystals' analyses, so it was not taken for the melt's. "
            "If it is the melt's, head it H2O_Liq."
        )
    return replace(spots, assemblage=spots.assemblage.with_water(water)), notes


def melts_in(
    table: Table, model: ThermoModel, is_apart: bool, notes: list[str]
) -> tuple[Spots, np.ndarray]:
    """Return a table's melts, and which of its rows are crystals. Only the others can be melts.

    A table that `is_apart` from the crystals' is a list of melts, unless crystals are common in it.
    """
    tags = reading.blocks_in(table)
    tag = MELT if MELT in tags or not tags else tags[-1]
    reading.refuse_ambiguous(table, [tag])
    analyses = reading.oxides_in(table, tag)
    under = cache(lambda header: _named(analyses, header, model, table))
    is_list = is_apart and _are_crystals(under(MELT)).mean() < _STRAY_CRYSTALS
    if is_list or not _are_crystals(under(tag)).any():
        tag = MELT  # so what fits no glass is a rock, not a mixed spot
    named = under(tag)
    is_crystal = _are_crystals(named)
    if is_crystal.all():
        raise InputError(
            f"{name_of(table)} holds only crystals, and only a glass or a whole rock can be a "
            "melt. If the melts are on another sheet, name it with `melts_sheet=`.",
            "melts",
        )
    _stop_at_missing(table, analyses[~is_crystal], MELT, model.without)
    spots = _sorted({tag: analyses}, {tag: named}, model.without)
    water = _water(table, notes)
    return replace(spots, assemblage=spots.assemblage.with_water(water)), is_crystal


def _are_crystals(named: Named) -> np.ndarray:
    return ~np.isin(named.phase, (GLASS, OTHER, ""))


def _water(table: Table, notes: list[str]) -> np.ndarray:
    water = reading.water_in(table)
    if reading.is_bound_water(table) and np.isnan(water).all():
        notes.append(
            "H2O+ is the water that is bound in the sample now, so it was not taken for the "
            "melt's. If it is the melt's, head it H2O."
        )
    return water


def _named(analyses: np.ndarray, tag: str | None, model: ThermoModel, table: Table) -> Named:
    """Name a block. Under a melt's headers, or with an LOI, what is no mineral is a melt."""
    filled = np.nansum(analyses, axis=1) > 0
    is_bulk = filled & ((tag == MELT) | (reading.are_bulk(table) & (tag is None)))
    phase, probability = np.full(len(analyses), "", dtype=object), np.full(len(analyses), np.nan)
    for rows, header in ((filled & ~is_bulk, tag), (is_bulk, MELT)):
        if rows.any():
            phase[rows], probability[rows] = name_phases(analyses[rows], model.classifier, header)
    is_part = filled & _is_part(analyses)  # which can look like anything
    phase[is_part], probability[is_part] = OTHER, np.nan
    rocks = np.flatnonzero(is_bulk & (phase == OTHER) & ~is_part)
    rocks = rocks[FORMULAS[GLASS].fits(analyses[rocks])]
    phase[rocks], probability[rocks] = GLASS, np.nan
    return Named(phase, probability)


def _is_part(analyses: np.ndarray) -> np.ndarray:
    """Say which analyses fall short for want of a main oxide."""
    is_short = np.nansum(analyses, axis=1) < _LEAST_TOTAL
    return is_short & np.isnan(analyses[:, positions(MAIN_OXIDES)]).any(axis=1)


def _sorted(
    blocks: dict[str | None, np.ndarray], names: dict[str | None, Named], without: tuple[str, ...]
) -> Spots:
    """Put each usable analysis under its phase. Of two blocks of one phase, the first counts."""
    rows = len(next(iter(blocks.values())))
    first = np.full((rows, len(PROBE_OXIDES)), np.nan)
    named = Named(np.full(rows, "", dtype=object), np.full(rows, np.nan))
    phases: dict[str, np.ndarray] = {}
    probability: dict[str, np.ndarray] = {}
    incomplete, off_total = np.ones(rows, dtype=bool), np.zeros(rows, dtype=bool)
    for block, analyses in blocks.items():
        phase, chance = names[block]
        is_first = (named.phase == "") & (phase != "")
        first[is_first] = analyses[is_first]
        named.phase[is_first], named.probability[is_first] = phase[is_first], chance[is_first]
        lacks, is_off = _is_part(analyses), ~has_fair_total(analyses, MELT)
        for tag, each in PHASES.items():
            is_it = phase == each.name
            lacks[is_it] = ~is_complete(analyses[is_it], tag, without)
            is_off[is_it] = ~has_fair_total(analyses[is_it], tag)
            taken = is_it & ~lacks & ~is_off & _may_give(block, tag, blocks)
            if taken.any():
                held = phases.setdefault(tag, np.full_like(first, np.nan))
                taken &= np.isnan(held[:, 0])
                held[taken] = analyses[taken]
                probability.setdefault(tag, np.full(rows, np.nan))[taken] = chance[taken]
        incomplete[is_first], off_total[is_first] = lacks[is_first], (is_off & ~lacks)[is_first]
    assemblage = Assemblage(phases, np.full(rows, np.nan))
    flags = {"missing_oxide": incomplete, "bad_total": off_total}
    if MELT in blocks:
        flags["not_a_melt"] = ~np.isin(names[MELT].phase, (GLASS, ""))
        flags["not_a_melt"] &= is_complete(blocks[MELT], MELT, without)
        flags["no_liquid"] = ~assemblage.has(MELT) & ~flags["not_a_melt"]
    return Spots(assemblage, probability, first, named, flags)


def _may_give(block: str | None, tag: str, blocks: dict[str | None, np.ndarray]) -> bool:
    """Beside another block, only one that is headed as the melt can be the melt."""
    if MELT in (block, tag):
        return block == tag or (tag == MELT and len(blocks) == 1)
    return block is not None or tag not in blocks


def _is_idle(tag: str | None, names: dict[str | None, Named]) -> bool:
    """Say whether a block of no known phase is mostly glass, beside one of something else."""

    def is_glassy(block: str | None) -> bool:
        phase = names[block].phase
        return block not in PHASES and np.sum(phase == GLASS) > np.sum(phase != "") / 2

    return is_glassy(tag) and not all(map(is_glassy, names))


def _check_columns(
    table: Table,
    blocks: dict[str | None, np.ndarray],
    names: dict[str | None, Named],
    without: tuple[str, ...],
    wanted: Sequence[str],
) -> list[str]:
    """Stop if a missing column leaves little to answer; otherwise return notes on it."""
    found = [
        (count, tag, block, _missing(blocks[block], tag, without))
        for block in blocks
        for tag in wanted
        if (block != MELT or len(blocks) == 1)
        and (count := int(np.sum(names[block].phase == PHASES[tag].name)))
    ]
    whole = [(count, tag) for count, tag, _, missing in found if not missing]
    if not any(tag == "cpx" or count >= len(table) / 10 for count, tag in whole):
        if found:
            _, tag, block, _ = max(found, key=lambda each: each[0])
            _stop_at_missing(table, blocks[block], tag, without)
        block = next(iter(blocks))  # without a main oxide, no row could even be named
        is_unnamed = np.isin(names[block].phase, (OTHER, "")).mean() > 0.5
        tag = block if block in PHASES else "cpx"
        if is_unnamed and _missing(blocks[block], tag, without, among=MAIN_OXIDES):
            _stop_at_missing(table, blocks[block], tag, without)
    if MELT in blocks:
        _stop_at_missing(table, blocks[MELT], MELT, without, "; or use `liquid=False`")
    return [
        f"There is no {' or '.join(missing)} for the {PHASES[tag].name}, so it was not used."
        for _, tag, _, missing in found
        if missing
    ]


def _missing(
    analyses: np.ndarray, tag: str, without: Sequence[str], among: Sequence[str] = PROBE_OXIDES
) -> list[str]:
    needs = [each for each in PHASES[tag].needs if each in among and each not in without]
    return [each for each in needs if np.isnan(analyses[:, positions([each])]).all()]


def _stop_at_missing(
    table: Table, analyses: np.ndarray, tag: str, without: Sequence[str], mend: str = ""
) -> None:
    if missing := _missing(analyses, tag, without):
        if set(missing) <= set(OPTIONAL_OXIDES):
            mend += f"; or train a model with `without='{','.join(missing)}'`"
        raise InputError(
            f"{name_of(table)} has no {' or '.join(missing)} for the "
            f"{'melt' if tag == MELT else PHASES[tag].name}. Add it, or name its column with "
            f"`read_as='COLUMN={missing[0]}'`{mend}."
        )
