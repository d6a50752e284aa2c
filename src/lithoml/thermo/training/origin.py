"""Learning which pyroxenes and amphiboles no magma grew, from natural analyses of known rocks.

The distance from the experiments cannot tell, since melting experiments on peridotite and eclogite
are among them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.datasets.download import fetch_dataset
from lithoml.io.tables import ReadOptions, read_table
from lithoml.learning.fit.networks import NetworkPlan, fit_networks
from lithoml.learning.model.steps import Members, Pipeline, Scale
from lithoml.thermo.inputs.reading import blocks_in, oxides_in
from lithoml.thermo.phases.naming import has_formula_of
from lithoml.thermo.phases.records import PHASES, totals_within
from lithoml.thermo.training.experiments import Experiments

KINDS = {
    "volcanic": "andesite|dacite|rhyol|basalt|basanite|phonol|tephrite|trachy|hawaiite|mugear|"
    "tholei|pantell|comend|benmor|picrite",
    "plutonic": "granit|granodi|tonal|diorite",
    "mantle or metamorphic": "lherz|harzb|peridotite|eclog|dunite|granulite|gneiss|amphibolite|"
    "schist|meta|skarn|omphacite|actinolite|tremolite",
}
"""The words in a rock's or a mineral's name that say what it is from. A later kind prevails."""
SUBSOLIDUS_KIND = list(KINDS)[-1]
TAGS = ("cpx", "opx", "amp")


class Natural(NamedTuple):
    """A file of analyses of one group: the columns that name their rock or mineral, or else a
    name for them all; and the columns that tell one source from another."""

    dataset: str
    group: str
    named_by: tuple[str, ...] | str
    sources: tuple[str, ...] = ()
    sheet: str | None = None


_FILES = (
    Natural("geochemistrypi", "pyroxene", "peridotite", ("LATITUDE", "LONGITUDE")),
    Natural("walters2019_omphacite", "pyroxene", "eclogite"),
    Natural("petdb_amphibole", "pyroxene", ("Mineral",), ("Citation",)),  # it holds omphacites
    Natural("georoc_pyroxene", "pyroxene", ("ROCK", "MINERAL"), ("SAMPLE",)),
    Natural("cascades_cpx", "pyroxene", "andesite", ("Reference",)),
    Natural("galapagos_cpx_and_melts", "pyroxene", "basalt", sheet="Cpxs"),
    Natural("volcanic_cpx", "pyroxene", ("Rock type",), ("Data Source",), "Training set"),
    Natural("georoc_amphibole", "amphibole", ("ROCK", "MINERAL"), ("SAMPLE",)),
)
DATASETS = tuple(each.dataset for each in _FILES)
_DEGREES = 10  # Where a file names no papers, the places this far apart are different sources.
_NETWORKS = NetworkPlan((16,), 8, 1, batch=128, rate=1e-2, decay=0.05, output="softmax")
_STEPS = 1500
_RARITY = {"opx": 25}
"""The public files hold so few mantle orthopyroxenes that each counts this many times."""


def crystals_of_known_origin(runs: Experiments) -> dict[str, tuple[np.ndarray, pd.DataFrame]]:
    """Return for each tag the analyses, and the `kind` and `source` of each."""
    files = list(map(_read, _FILES))
    grown = pd.DataFrame({"kind": "experiment", "source": runs.study})
    known = {}
    for tag in TAGS:
        phase = PHASES[tag]
        parts = [x for x, file in zip(files, _FILES, strict=True) if file.group == phase.group]
        analyses = np.vstack([runs.assemblage[tag], *(each for each, _ in parts)])
        facts = pd.concat([grown, *(each for _, each in parts)], ignore_index=True)
        sound = has_formula_of(tag, analyses) & totals_within(analyses, phase.fair_total)
        sound &= phase.is_complete(analyses) & facts["kind"].notna().to_numpy()
        known[tag] = analyses[sound], facts[sound]
    return known


def _read(file: Natural) -> tuple[np.ndarray, pd.DataFrame]:
    table = read_table(fetch_dataset(file.dataset), ReadOptions(sheet=file.sheet))
    frame = table.frame.assign(dataset=file.dataset)
    names = pd.Series(file.named_by if isinstance(file.named_by, str) else "", frame.index)
    if not isinstance(file.named_by, str):
        names = frame[list(file.named_by)].sum(axis=1).astype(str)
    if file.dataset == "petdb_amphibole":
        names = names.where(names == "OMPHACITE", "")
    keys = frame[["dataset", *file.sources]].apply(
        lambda x: x // _DEGREES if x.dtype.kind == "f" else x
    )
    facts = pd.DataFrame({"kind": None, "source": keys.map(str).sum(axis=1)})
    for kind, words in KINDS.items():
        facts.loc[names.str.contains(words, case=False), "kind"] = kind
    return oxides_in(table, blocks_in(table)[0]), facts


def fit_origin(tag: str, analyses: np.ndarray, facts: pd.DataFrame, seed: int) -> Pipeline:
    """Fit networks that give the chance that a magma grew a crystal, and that none did."""
    x = PHASES[tag].features(analyses)
    is_subsolidus = (facts["kind"] == SUBSOLIDUS_KIND).to_numpy()
    weights = facts.groupby("source")["kind"].transform("size").to_numpy() ** -0.5
    weights[is_subsolidus] *= _RARITY.get(tag, 1)
    scale = Scale.standardising(x)
    plan = replace(_NETWORKS, epochs=_STEPS * _NETWORKS.batch // len(x))
    networks = fit_networks(scale(x), np.eye(2)[is_subsolidus.astype(int)], plan, seed, weights)
    return Pipeline(x.shape[1], (scale, Members(networks.members, "mean")))
