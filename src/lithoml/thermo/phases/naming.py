"""Naming the phase of an analysis: a learned model proposes, and stoichiometry decides."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.minerals import (
    FORMULAS,
    cations,
    feldspar_components,
    mg_number,
    normalised,
    positions,
    quadrilateral,
    ratio,
    zeroed,
)
from lithoml.learning.model.steps import KERNELS, Pipeline, squared_distances
from lithoml.thermo.assemblage import MELT, PHASES

OTHER = "other"
GROUPS = (
    *("pyroxene", "amphibole", "feldspar", "olivine", "glass", "garnet", "spinel", "ilmenite"),
    *("rutile", "biotite", "muscovite", "quartz", "nepheline", "leucite", "apatite", "titanite"),
    *("epidote", OTHER),
)
"""The classes of the learned model, in the order of its outputs."""
GROUP_OF = {
    **dict.fromkeys(("clinopyroxene", "orthopyroxene"), "pyroxene"),
    **dict.fromkeys(("plagioclase", "alkali_feldspar"), "feldspar"),
}
"""The phases that are told apart within a group by definition, not by learning."""
SILICIC = 68.0
"""Anhydrous wt% SiO2 above which a melt counts as silicic."""
PIGEONITE_WO = 20.0
"""The mol% Wo under which a clinopyroxene is a pigeonite."""
ODDS = {OTHER: 0.15, "amphibole": 3.5, "pyroxene": 2.2, "glass": 1.5, "garnet": 0.2}
"""How much commoner a class is in users' files than in training, where mixed spots and the
garnets of deep experiments abound. A classifier holds these in its last layer."""
_TAG_ODDS, _MELT_ODDS = 20, 400
"""By how much a header such as SiO2_Cpx raises the odds of the phase that it names. A melt's says
more, because a picrite or a basanite can have the composition of an amphibole."""
DOUBTFUL = 0.8
"""A phase is flagged as uncertain under this probability."""
_GLASS = GROUPS.index("glass")
_LIKE_ROCKS = [GROUPS.index(group) for group in ("pyroxene", "amphibole", "garnet")]
_ALIKE = 1.2  # between the roots of two analyses' wt%; about from a basalt to a basanite
_MOST_WITNESSES = 1000
_ANHYDROUS = 98.0  # wt%; a lower total leaves room for an amphibole's water
_AS_AMPHIBOLE = 6 / 23


class Named(NamedTuple):
    """The phase of each analysis, and the model's probability of it."""

    phase: np.ndarray
    probability: np.ndarray


def classifier_inputs(analyses: np.ndarray) -> np.ndarray:
    """Return cations per 6 oxygens, sums of them, and the total. Not measured counts as zero."""
    c, total = cations(zeroed(analyses, ("NiO",)), oxygens=6), np.nansum(analyses, axis=1)
    mafic, alkalis, large = c["Mg"] + c["Fe"] + c["Mn"], c["Na"] + c["K"], c["Ca"] + c["Na"]
    every = np.sum(list(c.values()), axis=0)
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
    analyses: np.ndarray, classifier: Pipeline, tag: str | None = None, together: bool = True
) -> Named:
    """Give each analysis the likeliest phase whose formula it obeys, or else "other".

    `together` says that they are the rows of one table.
    """
    chances = classifier(classifier_inputs(analyses)) + 1e-9
    if tag in PHASES:
        expected = PHASES[tag].name
        chances[:, GROUPS.index(GROUP_OF.get(expected, expected))] *= (
            _MELT_ODDS if tag == MELT else _TAG_ODDS
        )
    for number, group in enumerate(GROUPS[:-1]):
        rows = np.flatnonzero(chances[:, number] > 1e-3)
        misfits = rows[~FORMULAS[group].fits(analyses[rows])]
        chances[misfits, -1] += ODDS[OTHER] * chances[misfits, number]
        chances[misfits, number] = 0
    chances /= chances.sum(axis=1, keepdims=True)
    if together and tag not in PHASES:
        _follow_the_melts(analyses, chances)
    groups = np.array(GROUPS, dtype=object)[chances.argmax(axis=1)]
    return Named(within_group(groups, analyses), chances.max(axis=1))


def _follow_the_melts(analyses: np.ndarray, chances: np.ndarray) -> None:
    """Rename as glass the doubtful mafic minerals that lie on a trend of the table's melts.

    A basanite or a picrite can have the very composition of an amphibole. The odds of a glass rise
    towards those under a melt's header, by the share of glasses among the rows most like it.
    """
    glass, is_mafic = chances[:, _GLASS].copy(), np.isin(chances.argmax(axis=1), _LIKE_ROCKS)
    rows = np.flatnonzero(is_mafic & (glass * _MELT_ODDS > chances.max(axis=1)))
    is_anhydrous = np.nansum(analyses[rows], axis=1) > _ANHYDROUS
    rows = rows[is_anhydrous & FORMULAS["glass"].fits(analyses[rows])]
    if not len(rows):
        return
    z = np.sqrt(normalised(analyses[:, positions(PHASES[MELT].needs)]))
    others = np.lexsort(z.T)[:: 1 + len(z) // _MOST_WITNESSES]
    for block in np.array_split(rows, 1 + len(rows) // _MOST_WITNESSES):
        likeness = KERNELS["rbf"](squared_distances(z[block], z[others]) / _ALIKE**2)
        share = likeness @ (glass[others] > 0.5) / (1 + likeness.sum(axis=1))
        raised = chances[block]
        raised[:, _GLASS] *= _MELT_ODDS**share
        renamed = raised.argmax(axis=1) == _GLASS
        chances[block[renamed]] = raised[renamed] / raised[renamed].sum(axis=1, keepdims=True)


def within_group(groups: np.ndarray, analyses: np.ndarray) -> np.ndarray:
    """Divide the pyroxenes and the feldspars by their components.

    Orthopyroxene has Wo under 5, or under 6 where it is magnesian, as near 1400 °C.
    """
    wo, (anorthite, orthoclase) = quadrilateral(analyses)[0], feldspar_components(analyses)
    sodic = cations(analyses, oxygens=6)["Na"] > 0.15
    ortho = (wo < np.where(mg_number(analyses) > 80, 6, 5)) & ~sodic
    potassic = orthoclase > np.maximum(anorthite, 10)
    pyroxene = np.where(ortho, "orthopyroxene", "clinopyroxene")
    feldspar = np.where(potassic, "alkali_feldspar", "plagioclase")
    return np.where(
        groups == "pyroxene", pyroxene, np.where(groups == "feldspar", feldspar, groups)
    )


def has_formula_of(tag: str, analyses: np.ndarray) -> np.ndarray:
    """Say which analyses could be this phase, by their cations alone."""
    name = PHASES[tag].name
    group = GROUP_OF.get(name, name)
    named = within_group(np.full(len(analyses), group, dtype=object), analyses)
    return FORMULAS[group].fits(analyses) & (named == name)


def silica(melts: np.ndarray) -> np.ndarray:
    """Return each melt's SiO2 in wt%, on an anhydrous basis."""
    return normalised(melts)[:, 0]
