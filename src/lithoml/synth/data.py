"""The public data sets that the model is trained and validated on."""

import json

import numpy as np
import pandas as pd

from lithoml.datasets.download import fetch_dataset
from lithoml.datasets.known import (
    ENTRY_SETS,
    MADE_LISTS,
    plain_fractions,
    read_entries,
    read_public,
    with_few_organics,
)
from lithoml.io.tables import read_table
from lithoml.synth.compounds import Compounds

LITERATURE_SETS = (
    *("cod_formulas", "supercon_stanev", "band_gaps", "ima_minerals"),
    *("bartel_double", "filip_perovskites"),
)
"""Further lists of real compounds."""
TRAINING_SETS = (*ENTRY_SETS, "mp_hull", *LITERATURE_SETS)

_ONE_ORGANIC_IN = 100


def materials_project() -> Compounds:
    """The Materials Project's compositions, with the hull energies that are known."""
    entries = read_entries()
    energies = read_public("mp_hull").groupby("material_id")["ehull_target"].min()
    hull = entries["id"].map(energies).to_numpy()
    fractions = plain_fractions(entries["composition"])
    return Compounds.of(fractions, entries["made"].to_numpy(), hull).merged()


def literature() -> Compounds:
    """Made compounds from other lists. Few of their organic crystals are kept, as they abound."""
    formulas = pd.concat(read_public(name)[MADE_LISTS[name][1]] for name in LITERATURE_SETS)
    kept = with_few_organics(formulas, _ONE_ORGANIC_IN)
    return Compounds.of(plain_fractions(kept), made=True).merged()


def discoveries(year: int) -> tuple[Compounds, Compounds]:
    """The dated compounds that were discovered before `year`, and those discovered since."""
    dated = {
        formula: node["discovery"]
        for name in ("discovery_years_1", "discovery_years_2")
        for formula, node in json.loads(fetch_dataset(name).read_bytes())["nodes"].items()
        if node.get("discovery")
    }
    fractions, years = plain_fractions(dated), np.array(list(dated.values()))
    early, late = (Compounds.of(fractions[rows], True) for rows in (years < year, years >= year))
    return early.merged(), late.without(early).merged()


def max_phases() -> tuple[np.ndarray, np.ndarray]:
    """The computed properties of Frey et al.'s MAX phases, and which of them are made."""
    table = read_table(fetch_dataset("max_phases")).frame.iloc[:, 1:]  # the first is an index
    made = table.pop("Synt").to_numpy() == 1
    return table.select_dtypes("number").to_numpy(), made
