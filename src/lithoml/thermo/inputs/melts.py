"""The melts that crystals are matched against."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lithoml.errors import InputError, options_named
from lithoml.io.tables import ReadOptions, Source, Table
from lithoml.thermo.inputs.reading import (
    labels_in,
    name_of,
    read_melts,
    with_text_columns,
)
from lithoml.thermo.inputs.spots import SpotReader, Spots
from lithoml.thermo.matching import Melts
from lithoml.thermo.options import of_the_melts
from lithoml.thermo.phases.naming import OTHER
from lithoml.thermo.phases.records import GLASS, MELT

_COMMON = 0.1
"""A table of melts is a probe's mixed file if this share of it is crystals even so."""
_MOST_NAMED = 40


def melts_in(
    source: Source, options: ReadOptions, reader: SpotReader, within: str | None, notes: list[str]
) -> Melts:
    """Read a table of melts. Its messages name the options that correct its reading."""
    try:
        table = read_melts(source, options, reader.model)
        table = with_text_columns(table, [within], source, options)
        theirs = list(table.notes)
        spots = melt_spots(table, reader, theirs)
        melts = offered(table, spots, within)
    except InputError as error:
        message = of_the_melts(f"Melts: {error}")
        raise InputError(message, next(iter(options_named(message)), "melts")) from error
    if len(left_out := table.source_rows[~spots.assemblage.has(MELT)]):
        rows = table.layout.name_rows(left_out[:_MOST_NAMED])
        theirs.append(f"left out {rows}, for a missing oxide, or an analysis that no melt has.")
    notes += [of_the_melts(f"Melts: {note}") for note in theirs if note not in notes]
    return melts


def melt_spots(table: Table, reader: SpotReader, notes: list[str]) -> Spots:
    """Name a table that was given as melts: as if it were so headed, unless it is a mixed file."""
    reader = replace(reader, h2o_column=None, co2=None, uses_melt_columns=True)
    spots = reader.read(table, notes, are_melts=True)
    is_mixed = (~spots.facts["phase"].isin([GLASS, OTHER, ""])).mean() >= _COMMON
    return reader.read(table, notes) if is_mixed else spots


def offered(table: Table, spots: Spots, within: str | None) -> Melts:
    """Return a table's melts. One that a sample lists twice is offered once."""
    rows = spots.assemblage.has(MELT)
    if not rows.any():
        raise InputError(
            f"{name_of(table)} has no whole analysis of a glass or a rock, and only those can be "
            "melts. If they are on another sheet, name it with `melts_sheet=`.",
            "melts",
        )
    sample = labels_in(table, within)
    if within and not (rows := rows & (sample != "")).any():
        raise InputError(f"No melt has a value in {within}, so `within=` has nothing to match.")
    names = np.array(table.ids, dtype=object)
    is_unclear = rows & (pd.Series(names).duplicated(keep=False) | (names == ""))
    for row in np.flatnonzero(is_unclear):
        names[row] = f"{names[row]} ({table.layout.name_rows([table.source_rows[row]])})".strip()
    melts = spots.assemblage.take(rows, [MELT])
    is_new = ~pd.DataFrame(melts[MELT]).assign(h2o=melts.water, s=sample[rows]).duplicated()
    return Melts(melts.take(is_new.to_numpy()), names[rows][is_new], sample[rows][is_new])
