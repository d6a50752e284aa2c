"""Naming the phase of an analysis: a learned model proposes, and stoichiometry decides."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import (
    FORMULAS,
    cation_sum,
    cations,
    feldspar_components,
    mg_number,
    normalised,
    quadrilateral,
    ratio,
    zeroed,
)
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.phases.records import PHASES

OTHER = "other"
GROUPS = (
    *("pyroxene", "amphibole", "feldspar", "olivine", "glass", "garnet", "spinel", "ilmenite"),
    *("rutile", "biotite", "muscovite", "quartz", "nepheline", "leucite", "apatite", "titanite"),
    *("epidote", OTHER),
)
"""The classes of the learned model, in the order of its outputs."""
GROUP_OF = {phase.name: phase.group for phase in PHASES.values()}
SILICIC = 68.0
"""Anhydrous wt% SiO2 above which a melt counts as silicic."""
PIGEONITE_WO = 20.0
"""The mol% Wo under which a clinopyroxene is a pigeonite."""
ODDS = {OTHER: 0.15, "amphibole": 3.5, "pyroxene": 2.2, "glass": 1.5, "garnet": 0.2}
"""How much commoner a class is in users' files than in training, where mixed spots and the
garnets of deep experiments abound. A classifier holds these in its last layer."""
_TAG_ODDS = 20
_MELT_ODDS = 400
"""By how much a header such as SiO2_Cpx raises the odds of the phase that it names. A melt's says
more, because a picrite or a basanite can have the composition of an amphibole."""
DOUBTFUL = 0.8
"""A phase is flagged as uncertain under this probability."""
_POSSIBLE = 0.2
"""A second phase stays possible from this probability."""
_POSSIBLE_GLASS = 0.004
"""The same, for the glass that an amphibole may be if its total leaves no room for water. Their
temperatures are 400 °C apart, and few melts as rich in Mg were there to learn from."""
_ANHYDROUS = 99.0  # wt%
_FRAMEWORK = 13.0
"""The cations on an amphibole's T and C sites, per 23 oxygens. A common basalt has fewer."""
_LOOK_ALIKES = [GROUPS.index(group) for group in ("pyroxene", "amphibole", "glass")]
"""The groups that give an estimate alone, and that can have one composition."""
_, _AMPHIBOLE, _GLASS = _LOOK_ALIKES
_NONE = -1
_AS_AMPHIBOLE = 6 / 23


class Named(NamedTuple):
    """The phase of each analysis and its probability; and a second group that it may be, or ""."""

    phase: np.ndarray
    probability: np.ndarray
    rival: np.ndarray


def classifier_inputs(analyses: np.ndarray) -> np.ndarray:
    """Return cations per 6 oxygens, sums of them, and the total. Not measured counts as zero."""
    c = cations(zeroed(analyses, ("NiO",)), oxygens=6)
    total = np.nansum(analyses, axis=1)
    mafic = c["Mg"] + c["Fe"] + c["Mn"]
    alkalis = c["Na"] + c["K"]
    large = c["Ca"] + c["Na"]
    every = cation_sum(c)
    sums = [mafic, alkalis, large, c["Si"] + c["Al"], every, ratio(c["Mg"], mafic + 0.01)]
    traces = [np.log(c[e] + least) for e, least in (("K", 0.001), ("Na", 0.01), ("Ti", 0.003))]
    traces += [c["K"] > 0, np.log((c["Mn"] + 0.001) / (c["Fe"] + 0.05))]
    # Pyroxene, amphibole and basalt differ by little, so the model sees those values close up.
    four_fold = [np.clip(sites - c["Si"], 0, c["Al"]) for sites in (2, 8 * _AS_AMPHIBOLE)]
    close_up = [
        *(20 * (every - 4), 60 * (every - 4), 8 * (c["Si"] - 1.85), 8 * (c["Ca"] - 0.47)),
        *(40 * c["K"], 8 * c["Na"], 10 * (large - 0.6), 8 * (c["Si"] + c["Al"] - 2.15)),
        6 * (c["Al"] - 2 * four_fold[0]),  # a pyroxene's AlVI less its AlIV
        10 * (c["Na"] - 0.4 * four_fold[1]),  # an amphibole's Na goes with its AlIV
        6 * (every - large - c["K"] - 13 * _AS_AMPHIBOLE),  # and its T and C sites hold 13
        *((total - 98.5) / 3, total - 99, 5 * (total - 100.2)),
    ]
    is_normalised = np.exp(-(((total - 100) / 0.12) ** 2))
    roots = (np.sqrt(c[e]) for e in c if e != "Ni")
    return np.column_stack(
        [*roots, c["Si"], *sums, *traces, *np.tanh(np.array(close_up)), is_normalised]
    )


def name_phases(
    analyses: np.ndarray, classifier: Pipeline, headed: np.ndarray | str | None = None
) -> Named:
    """Give each analysis the likeliest phase whose formula it obeys, or else "other".

    `headed` is the tag of the phase that the user calls it, for all rows or for each. No row's
    name depends on another row.
    """
    chances = classifier(classifier_inputs(analyses)) + 1e-9
    codes, tags = pd.factorize(np.broadcast_to(np.array(headed, dtype=object), len(analyses)))
    said = np.array(
        [GROUPS.index(PHASES[x].group) if x in PHASES else _NONE for x in (*tags, None)]
    )[codes]
    rows = np.flatnonzero(said != _NONE)
    chances[rows, said[rows]] *= np.where(said[rows] == _GLASS, _MELT_ODDS, _TAG_ODDS)
    for number, group in enumerate(GROUPS[:-1]):
        rows = np.flatnonzero(chances[:, number] > 1e-3)
        misfits = rows[~FORMULAS[group].fits(analyses[rows])]
        chances[misfits, -1] += ODDS[OTHER] * chances[misfits, number]
        chances[misfits, number] = 0
    chances /= chances.sum(axis=1, keepdims=True)
    best = chances.argmax(axis=1)
    rival = _rivals(analyses, chances, best)
    best = np.where((rival == said) & (said != _NONE), said, best)  # The user settles a doubt.
    rival[best == said] = _NONE
    names = np.array([*GROUPS, ""], dtype=object)
    return Named(
        within_group(names[best], analyses), chances[np.arange(len(best)), best], names[rival]
    )


def _rivals(analyses: np.ndarray, chances: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Return the second group that each analysis may be, where that would give another answer.

    A picrite or a basanite can have the very composition of an amphibole, so a glass with an
    amphibole's formula is taken for one only on the user's word.
    """
    rival = np.full(len(best), _NONE)
    for number in _LOOK_ALIKES:
        rival[np.isin(best, _LOOK_ALIKES) & (best != number) & (chances[:, number] > _POSSIBLE)] = (
            number
        )
    is_dry = np.nansum(analyses, axis=1) > _ANHYDROUS
    rival[(best == _AMPHIBOLE) & (chances[:, _GLASS] > _POSSIBLE_GLASS) & is_dry] = _GLASS
    glasses = np.flatnonzero(best == _GLASS)
    c = cations(analyses[glasses], 23)
    is_full = cation_sum(c) - c["Ca"] - c["Na"] - c["K"] >= _FRAMEWORK
    rival[glasses[is_full & FORMULAS["amphibole"].fits(analyses[glasses])]] = _AMPHIBOLE
    return rival


def within_group(groups: np.ndarray, analyses: np.ndarray) -> np.ndarray:
    """Divide the pyroxenes and the feldspars by their components.

    Orthopyroxene has Wo under 5, or under 6 where it is magnesian, as near 1400 °C.
    """
    wo = quadrilateral(analyses)[0]
    anorthite, orthoclase = feldspar_components(analyses)
    sodic = cations(analyses, oxygens=6)["Na"] > 0.15
    ortho = (wo < np.where(mg_number(analyses) > 80, 6, 5)) & ~sodic
    potassic = orthoclase > np.maximum(anorthite, 10)
    named = groups.copy()
    for group, is_second, names in (
        ("pyroxene", ortho, ("clinopyroxene", "orthopyroxene")),
        ("feldspar", potassic, ("plagioclase", "alkali_feldspar")),
    ):
        rows = groups == group
        named[rows] = np.array(names, dtype=object)[is_second[rows].astype(int)]
    return named


def has_formula_of(tag: str, analyses: np.ndarray) -> np.ndarray:
    """Say which analyses could be this phase, by their cations alone."""
    phase = PHASES[tag]
    named = within_group(np.full(len(analyses), phase.group, dtype=object), analyses)
    return FORMULAS[phase.group].fits(analyses) & (named == phase.name)


def silica(melts: np.ndarray) -> np.ndarray:
    """Return each melt's SiO2 in wt%, on an anhydrous basis."""
    return normalised(melts)[:, 0]
