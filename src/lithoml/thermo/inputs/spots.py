"""A table's rows with each analysis named, and put under its phase.

All that is decided of a row rests on its own cells, the headers and the options.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES, positions
from lithoml.errors import InputError
from lithoml.io.tables import Table
from lithoml.thermo.assemblage import MAX_WATER, Assemblage
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs import reading, volatiles
from lithoml.thermo.inputs.reading import MAIN_OXIDES, name_of
from lithoml.thermo.options import OPTIONAL_OXIDES
from lithoml.thermo.phases.naming import OTHER, name_phases
from lithoml.thermo.phases.records import GLASS, MELT, PHASES, tag_of, totals_within

NAMES_A_PHASE = {"phase", "mineral", "min", "mineral name", "phase name"}
READING_FLAGS = ("missing_oxide", "bad_total", "no_liquid", "bad_water", "water_not_used")
VOLATILES = ["H2O", "CO2"]
_LEAST_TOTAL = 80.0
"""Under this wt%, an analysis that lacks a main oxide could look like anything."""
_TAG_OF_NAME = {phase.name: tag for tag, phase in PHASES.items()}


@dataclass(frozen=True)
class Spots:
    """The usable analyses of each row; its `first` analysis, usable or not; and `facts`.

    The facts are the first analysis's `phase` and `p_phase`, and the `reason` why it is not usable;
    the probability of each usable phase, under its tag; the wt% `H2O` and ppm `CO2` that were
    measured in the melt; and the `READING_FLAGS`.
    """

    assemblage: Assemblage
    first: np.ndarray
    facts: pd.DataFrame

    def __len__(self) -> int:
        return len(self.assemblage)

    @staticmethod
    def joined(parts: Sequence[Spots]) -> Spots:
        """Return the spots of several sheets, one under another."""
        if len(parts) == 1:
            return parts[0]
        return Spots(
            Assemblage.joined(part.assemblage for part in parts),
            np.vstack([part.first for part in parts]),
            pd.concat([part.facts for part in parts], ignore_index=True),
        )


@dataclass(frozen=True)
class SpotReader:
    """Turns tables into spots. `h2o` replaces their water; the next two choose a column."""

    model: ThermoModel
    h2o: float | None = None
    h2o_column: str | None = None
    co2: str | None = None
    uses_melt_columns: bool = True

    def read(self, table: Table, doubts: list[str], are_melts: bool = False) -> Spots:
        """Name every analysis of a table, and add to `doubts`. Stop if a column is lacking.

        With `are_melts`, the table was given as a list of melts, and is read as if so headed.
        """
        tags = [tag for tag in reading.blocks_in(table) if tag != MELT or self.uses_melt_columns]
        reading.refuse_ambiguous(table, tags)
        if not tags:
            raise InputError(
                f"{name_of(table)} has no analyses of minerals or glass. It needs oxides in wt%, "
                f"such as {', '.join(PHASES['cpx'].needs)}; inspecting it shows how it is read."
            )
        carbon, of_carbon = volatiles.carbon_in(table, self.co2)
        loss = table.analyte("LOI")
        is_rock = np.nan_to_num(loss.values) != 0 if loss else np.zeros(len(table), dtype=bool)
        called = _called(table, is_rock | (carbon > 0), are_melts)
        blocks = {tag: reading.oxides_in(table, tag) for tag in tags}
        named = {tag: self._named(x, tag or called) for tag, x in blocks.items()}
        spots, used = self._sorted(blocks, named)
        if MELT in blocks:
            self._need(table, blocks[MELT], MELT, mend="; or use `liquid=False`")
        if not spots.assemblage.phases:
            self._explain(table, blocks[tags[0]], named[tags[0]], tags[0])
        doubts += reading.on_unused_blocks(table, used, set(tags) - used - set(PHASES))
        water = volatiles.water_in(table, self.h2o_column, doubts)
        # The CO2 of a rock is in its carbonate, and a template fills what is not measured with 0.
        is_filler = (carbon == 0) & (spots.facts["phase"] != GLASS)
        is_bulk = is_rock | (volatiles.is_of_rocks(table) and not self.co2)
        is_inclusion = spots.assemblage.has(MELT) & ~is_filler & ~is_bulk
        is_known = is_inclusion & water["is_measured"] & (water["H2O"] <= MAX_WATER)
        spots.facts["H2O"] = water["H2O"].where(is_known)
        spots.facts["CO2"] = np.where(is_known, carbon, np.nan)
        if spots.facts["CO2"].notna().any() or (is_known.any() and np.isnan(carbon).all()):
            doubts += of_carbon
        elif (is_inclusion & (carbon > 0)).any():
            doubts.append("There is no saturation pressure, since no glass has a measured H2O too.")
        return self._with_water(spots, water, MELT in blocks)

    def _with_water(self, spots: Spots, water: pd.DataFrame, has_melt_columns: bool) -> Spots:
        has_melt = spots.assemblage.has(MELT)
        beside = np.where(has_melt | has_melt_columns, MELT, spots.facts["phase"].map(_TAG_OF_NAME))
        amount = volatiles.magmas_water(water, beside, spots.assemblage[MELT])
        if self.h2o is not None:
            amount = np.full(len(spots), self.h2o)
        facts = spots.facts.assign(
            no_liquid=has_melt_columns & ~has_melt,
            bad_water=amount > MAX_WATER,
            water_not_used=water["H2O"].notna() & np.isnan(amount),
        )
        assemblage = spots.assemblage.with_water(np.where(amount > MAX_WATER, np.nan, amount))
        return replace(spots, assemblage=assemblage, facts=facts)

    def _named(self, analyses: np.ndarray, headed: np.ndarray | str) -> pd.DataFrame:
        """Name one block, and say of each analysis why it cannot be used."""
        phase, chance, rival = name_phases(analyses, self.model.classifier, headed)
        total = np.nansum(analyses, axis=1)
        lacking = np.isnan(analyses) & ~np.isin(PROBE_OXIDES, self.model.without)
        is_part = (total < _LEAST_TOTAL) & lacking[:, positions(MAIN_OXIDES)].any(axis=1)
        # What is called a melt, and is no mineral, is a rock.
        is_rock = (phase == OTHER) & (headed == MELT) & FORMULAS[GLASS].fits(analyses)
        phase = np.select([total == 0, is_part, is_rock], ["", OTHER, GLASS], phase.astype(object))
        needed = is_part[:, None] & np.isin(PROBE_OXIDES, MAIN_OXIDES)
        is_fair = totals_within(analyses, PHASES[MELT].fair_total)
        for each in PHASES.values():
            rows = phase == each.name
            needed[rows] = np.isin(PROBE_OXIDES, each.needs)
            is_fair[rows] = totals_within(analyses[rows], each.fair_total)
        lacking &= needed
        lacks = lacking.any(axis=1)
        reason = np.full(len(phase), "", dtype=object)
        reason[rival != ""] = [
            f"It could be {name} or {other}. Say which in a column named Phase."
            for name, other in zip(phase[rival != ""], rival[rival != ""], strict=True)
        ]
        reason[~is_fair] = "The total is too far from 100 wt%. Check the analysis."
        first_lacking = np.array(PROBE_OXIDES)[lacking[lacks].argmax(axis=1)]
        reason[lacks] = [f"{oxide} is empty or unreadable. Fill it in." for oxide in first_lacking]
        return pd.DataFrame(
            {
                "phase": pd.Series(phase, dtype=object),
                "p_phase": np.where(is_part | is_rock, np.nan, chance),
                "reason": pd.Series(reason, dtype=object),
                "missing_oxide": lacks,
                "bad_total": ~is_fair & ~lacks,
            }
        )

    def _sorted(
        self, blocks: dict[str | None, np.ndarray], named: dict[str | None, pd.DataFrame]
    ) -> tuple[Spots, set[str | None]]:
        """Put each usable analysis under its phase; also return the blocks that gave any.

        Of two blocks of one phase, the first counts. Beside another block, the melt is the one
        that is so headed, or else the one that has no tag.
        """
        melt_block = MELT if MELT in blocks else None
        first, facts = (next(iter(each.values())).copy() for each in (blocks, named))
        phases: dict[str, np.ndarray] = {}
        used = set()
        for block, analyses in blocks.items():
            names = named[block]
            is_first = (facts["phase"] == "").to_numpy()
            first[is_first] = analyses[is_first]
            facts.loc[is_first, names.columns] = names[is_first]
            for tag, phase in PHASES.items():
                may_give = (
                    block == melt_block and self.uses_melt_columns if tag == MELT else block != MELT
                )
                taken = ((names["phase"] == phase.name) & (names["reason"] == "")).to_numpy()
                if taken.any() and (may_give or len(blocks) == 1):
                    held = phases.setdefault(tag, np.full_like(first, np.nan))
                    taken = taken & np.isnan(held[:, 0])
                    held[taken] = analyses[taken]
                    facts.loc[taken, tag] = names["p_phase"][taken]
                    used |= {block} if taken.any() else set()
        return Spots(Assemblage(phases, np.full(len(first), np.nan)), first, facts), used

    def _explain(
        self, table: Table, analyses: np.ndarray, named: pd.DataFrame, block: str | None
    ) -> None:
        """Where no analysis is usable, stop if that is for want of a column."""
        commonest = named["phase"].mode()[0]
        if commonest in _TAG_OF_NAME:
            self._need(table, analyses, _TAG_OF_NAME[commonest])
        elif commonest == OTHER:  # Without a main oxide, no row could even be named.
            self._need(table, analyses, block if block in PHASES else "cpx", MAIN_OXIDES)

    def _need(
        self,
        table: Table,
        analyses: np.ndarray,
        tag: str,
        among: Sequence[str] = PROBE_OXIDES,
        mend: str = "",
    ) -> None:
        needs = [each for each in PHASES[tag].needs if each not in self.model.without]
        missing = [x for x in needs if x in among and np.isnan(analyses[:, positions([x])]).all()]
        if set(missing) <= set(OPTIONAL_OXIDES):
            mend += f"; or train a model with `without='{','.join(missing)}'`"
        if missing:
            raise InputError(
                f"{name_of(table)} has no {' or '.join(missing)} for the "
                f"{'melt' if tag == MELT else PHASES[tag].name}. Add it, or name its column with "
                f"`read_as='COLUMN={missing[0]}'`{mend}."
            )


def _called(table: Table, is_melt: np.ndarray, are_melts: bool) -> np.ndarray:
    """Return the tag that the user gives each row: by a column of phases, or the sheet's name.

    No crystal has a loss on ignition or a dissolved CO2, so `is_melt` marks those that do.
    """
    called = np.full(len(table), MELT if are_melts else tag_of(table.sheet or ""), dtype=object)
    called[is_melt] = MELT
    for column in table.columns:
        if column.name.casefold() in NAMES_A_PHASE:
            labels = pd.Series(table.text(column.name), dtype=object)
            tags = labels.map({label: tag_of(label) for label in labels.unique()})
            called = np.where(tags.isna(), called, tags)
    return called
