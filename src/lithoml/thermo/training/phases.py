"""Training the phase classifier on labelled analyses, mixed spots and made-up compositions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES, normalised, oxide_array, positions
from lithoml.chemistry.oxides import total_iron
from lithoml.datasets.download import fetch_dataset
from lithoml.learning.fit.networks import NetworkPlan, fit_networks
from lithoml.learning.model.steps import Members, Pipeline, Scale
from lithoml.thermo.phases.naming import (
    GROUP_OF,
    GROUPS,
    ODDS,
    OTHER,
    classifier_inputs,
    within_group,
)
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.training.end_members import synthetic_analyses
from lithoml.thermo.training.experiments import Experiments

_LEPR_NAMES = {
    **dict.fromkeys(("quartz", "tridymite", "cristobalite", "coesite", "stishovite"), "quartz"),
    "kfeldspar": "alkali_feldspar",
    "oxide": "ilmenite",
}
_MANTLE_POLYMORPHS = ("ringwoodite", "wadsleyite", "bridgmanite", "hollandite", "caal2sio6")
"""These have the formulas of common minerals, and no volcano erupts them."""
_GEOROC = ("feldspar", "garnet", "mica", "pyroxene", "spinel")
ROCKS = {"ueki2018": "class", "vermeesch_train": "affinity"}
"""The sets of whole rocks, which name no papers, each with its column of tectonic settings."""
DATASETS = (
    *("lepr_phases", "petdb_amphibole", "glasses"),
    *(f"georoc_{name}" for name in _GEOROC),
    *ROCKS,
)
WHOLE_ROCK = "whole rock"
_NETWORKS = NetworkPlan((96, 96), 3, 10, batch=256, rate=8e-3, decay=0.02, output="softmax")
_DRAWS = 8
_MOST_A_CLASS = 64_000
_FEWEST_A_CLASS = 3200
"""How often an analysis is drawn, to be varied anew each time, within limits for its class."""
_MIXED = (
    *(("pyroxene", other) for other in ("feldspar", "spinel", "ilmenite", "olivine", "glass")),
    *(("olivine", other) for other in ("feldspar", "spinel", "glass")),
    *(("feldspar", other) for other in ("spinel", "glass", "amphibole", "biotite", "apatite")),
    *(("amphibole", other) for other in ("spinel", "glass")),
)
"""What a beam that straddles two phases commonly hits."""
_MINOR_WT = 1.2


class Labelled(NamedTuple):
    """Analyses with their authors' names for them, and the paper or source of each."""

    analyses: np.ndarray
    phase: np.ndarray
    source: np.ndarray

    @property
    def group(self) -> np.ndarray:
        """The class of the learned model."""
        groups = pd.Series(self.phase).replace(GROUP_OF | {WHOLE_ROCK: "glass"})
        return groups.where(groups.isin(GROUPS), OTHER).to_numpy()

    def take(self, rows: np.ndarray) -> "Labelled":
        """Return some rows."""
        return Labelled(*(field[rows] for field in self))


def labelled_analyses(runs: Experiments) -> Labelled:
    """Return the public analyses of minerals, glasses and rocks, and the phases of the runs."""
    parts = [_from_file(name) for name in DATASETS]
    for tag in runs.assemblage.phases:
        held = runs[runs.assemblage.has(tag)]
        names = np.full(len(held), PHASES[tag].name)
        parts.insert(0, Labelled(held.assemblage[tag], names, held.study))
    every = Labelled(*(np.concatenate(field) for field in zip(*parts, strict=True)))
    totals = every.analyses.sum(axis=1)
    # LEPR repeats many of the runs' phases, which would otherwise stand on both sides of a fold.
    majors = normalised(every.analyses[:, positions(PHASES[MELT].needs[:-2])])
    repeated = pd.DataFrame(majors.round(1)).duplicated().to_numpy()
    is_whole = (totals > np.where(every.group == OTHER, 25, 85)) & (totals < 104)
    return every.take(is_whole & ~repeated & ~np.isin(every.phase, _MANTLE_POLYMORPHS))


def _from_file(name: str) -> Labelled:
    raw = pd.read_csv(fetch_dataset(name), low_memory=False)
    raw.columns = raw.columns.str.lower().str.removesuffix(" (wt%)")
    numbers = raw.reindex(columns=[o.lower() for o in (*PROBE_OXIDES, "FeO", "Fe2O3")])
    numbers = numbers.apply(pd.to_numeric, errors="coerce")
    numbers["feot"] = numbers["feot"].fillna(pd.Series(total_iron(numbers.feo, numbers.fe2o3)))
    analyses = oxide_array({each: numbers[each.lower()] for each in PROBE_OXIDES})
    analyses = np.maximum(np.nan_to_num(analyses), 0)
    if name in ROCKS:
        settings = (f"{name} " + raw[ROCKS[name]]).to_numpy(object)
        return Labelled(analyses, np.full(len(raw), WHOLE_ROCK, object), settings)
    phase = raw["mineral"].str.lower().to_numpy(object)
    source = np.full(len(raw), name, object)
    if name == "lepr_phases":
        phase = np.array([_LEPR_NAMES.get(each, each) for each in phase])
        # It names no papers, but numbers the analyses of one paper together.
        source = np.array([f"lepr {number // 1000}" for number in raw["entity_id"]])
    elif name == "petdb_amphibole":
        phase = np.where(phase == "omphacite", "clinopyroxene", "amphibole")
        source = raw["citation"].to_numpy(object)
    elif name == "glasses":  # in the order of their papers, which are not named
        source = np.array([f"glasses {row // 500}" for row in range(len(raw))])
    elif name == "georoc_mica":
        phase = np.where(FORMULAS["biotite"].fits(analyses), "biotite", "muscovite")
    else:
        phase = within_group(raw["group"].str.lower().to_numpy(object), analyses)
    return Labelled(analyses, phase.astype(object), source.astype(object))


def obeys_its_formula(labelled: Labelled) -> np.ndarray:
    """Say which analyses have the formula of the phase that they are said to be."""
    obeys = np.ones(len(labelled.phase), dtype=bool)
    groups = labelled.group
    for group, formula in FORMULAS.items():
        obeys[groups == group] = formula.fits(labelled.analyses[groups == group])
    return obeys


def fit_classifier(labelled: Labelled, seed: int) -> Pipeline:
    """Fit networks that give the relative odds of each of `GROUPS`."""
    rng = np.random.default_rng(seed)
    labelled = labelled.take(obeys_its_formula(labelled))
    groups = labelled.group
    pools = {}
    for group in GROUPS:
        rows = np.flatnonzero(groups == group)
        pools[group] = synthetic_analyses(group, rng)
        if len(rows):  # Papers with many analyses count for less, and so do the commonest phases.
            chance = pd.Series(rows).groupby(labelled.source[rows]).transform("size") ** -0.3
            count = int(np.clip(_DRAWS * len(rows), _FEWEST_A_CLASS, _MOST_A_CLASS))
            drawn = rng.choice(rows, count, p=chance / chance.sum())
            pools[group] = np.vstack([pools[group], labelled.analyses[drawn]])
    pools[OTHER] = np.vstack([pools[OTHER], _mixed_spots(pools, rng), _made_up(rng)])
    x = classifier_inputs(_as_reported(np.vstack(list(pools.values())), rng))
    sizes = [len(pool) for pool in pools.values()]
    y = np.eye(len(GROUPS))[np.repeat([GROUPS.index(group) for group in pools], sizes)]
    scale = Scale.standardising(x)
    networks = fit_networks(scale(x), y, _NETWORKS, seed)
    prior = Scale(np.zeros(len(GROUPS)), np.array([1 / ODDS.get(group, 1) for group in GROUPS]))
    return Pipeline(x.shape[1], (scale, Members(networks.members, "mean"), prior))


def _mixed_spots(pools: dict[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    mixed = []
    for pair in _MIXED:
        if not all(len(pools[each]) for each in pair):
            continue
        first, second = (pools[each][rng.integers(len(pools[each]), size=1000)] for each in pair)
        # Glass with a little of a crystal is just another glass.
        share = rng.uniform(0.5 if "glass" in pair else 0.25, 0.78, (len(first), 1))
        mixed.append(share * first + (1 - share) * second)
    return np.vstack(mixed)


def _made_up(rng: np.random.Generator) -> np.ndarray:
    """Compositions of no phase, so that an unknown mineral is not given the nearest name."""
    usual = {"SiO2": 3, "Al2O3": 0.9, "FeOt": 0.6, "MgO": 0.6, "CaO": 0.5, "Na2O": 0.2, "K2O": 0.15}
    shares = rng.dirichlet([usual.get(name, 0.04) for name in PROBE_OXIDES], 24_000)
    return shares * rng.uniform(85, 101, (len(shares), 1))


def _as_reported(analyses: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary analyses as laboratories do: noise, minor oxides left out, totals off or normalised."""
    varied = analyses * rng.normal(1, 0.004, analyses.shape)
    kind = rng.random(len(analyses))
    often = {"K2O": 0.25, "MnO": 0.3, "Cr2O3": 0.4, "P2O5": 0.5, "NiO": 0.5}
    chances = np.array([often.get(name, 0.05) for name in PROBE_OXIDES])
    is_minor = varied < np.where(np.array(PROBE_OXIDES) == "K2O", 2 * _MINOR_WT, _MINOR_WT)
    left_out = is_minor & (rng.random(varied.shape) < chances)
    off = kind < 0.1
    before = kind > 0.92
    after = (kind > 0.68) & (kind <= 0.92)
    varied[off] *= rng.normal(0.98, 0.02, (off.sum(), 1))
    varied[before] = normalised(varied[before])  # with oxides that the table then omits
    varied[left_out] = 0
    varied[after] = normalised(varied[after]) * rng.normal(1, 0.0005, (after.sum(), 1))  # rounded
    return varied
