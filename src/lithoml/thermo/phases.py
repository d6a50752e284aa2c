"""Naming the phase of an analysis: a learned model proposes, and stoichiometry decides."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.minerals import (
    FORMULAS,
    cations,
    feldspar_components,
    mg_number,
    normalised,
    quadrilateral,
    ratio,
    zeroed,
)
from lithoml.learning.model.steps import Pipeline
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
ODDS = {OTHER: 0.15, "amphibole": 3.5, "pyroxene": 1.3}
"""How much commoner a class is in users' files than in training, where mixed spots and the
subcalcic pyroxenes of deep experiments abound. A classifier holds these in its last layer."""
_TAG_ODDS, _MELT_TAG_ODDS = 20, 400
"""By how much a header such as SiO2_Cpx raises the odds of the phase that it names. A melt's says
more, because a picrite or a basanite can have the composition of an amphibole."""


class Named(NamedTuple):
    """The phase of each analysis, and the model's probability of it."""

    phase: np.ndarray
    probability: np.ndarray


def classifier_inputs(analyses: np.ndarray) -> np.ndarray:
    """Return cations per 6 oxygens, sums of them, and the total. Not measured counts as zero."""
    c = cations(zeroed(analyses, ("NiO",)), oxygens=6)
    mafic, alkalis = c["Mg"] + c["Fe"] + c["Mn"], c["Na"] + c["K"]
    every = sum(c.values())
    sums = [
        *(mafic, alkalis, c["Ca"] + c["Na"], c["Si"] + c["Al"], every),
        ratio(c["Mg"], mafic + 0.01),
        # Pyroxene and amphibole differ by little, so the model also sees those values close up.
        *(np.tanh(20 * (every - 4)), np.tanh(8 * (c["Si"] - 1.85))),
        *(np.tanh(8 * (c["Ca"] - 0.47)), np.tanh(40 * c["K"]), np.tanh(8 * c["Na"])),
        np.tanh((np.nansum(analyses, axis=1) - 98.5) / 3),
    ]
    return np.column_stack([*(np.sqrt(c[e]) for e in c if e != "Ni"), c["Si"], *sums])


def name_phases(analyses: np.ndarray, classifier: Pipeline, tag: str | None = None) -> Named:
    """Give each analysis the likeliest phase whose formula it obeys, or else "other"."""
    chances = classifier(classifier_inputs(analyses)) + 1e-9
    if tag in PHASES:
        expected = PHASES[tag].name
        chances[:, GROUPS.index(GROUP_OF.get(expected, expected))] *= (
            _MELT_TAG_ODDS if tag == MELT else _TAG_ODDS
        )
    for number, group in enumerate(GROUPS[:-1]):
        rows = np.flatnonzero(chances[:, number] > 1e-3)
        misfits = rows[~FORMULAS[group].fits(analyses[rows])]
        chances[misfits, -1] += ODDS[OTHER] * chances[misfits, number]
        chances[misfits, number] = 0
    groups = np.array(GROUPS, dtype=object)[chances.argmax(axis=1)]
    return Named(within_group(groups, analyses), chances.max(axis=1) / chances.sum(axis=1))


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
