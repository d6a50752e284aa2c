"""One record for each phase that a tag can head, as in SiO2_Cpx."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES, Cations, cations, positions, zeroed
from lithoml.thermo.phases import features
from lithoml.thermo.phases.features import Columns

MELT = "liq"
OFTEN_UNMEASURED = ("Cr2O3", "MnO")


@dataclass(frozen=True)
class Phase:
    """All that is known of a phase.

    Parameters
    ----------
    name, group : str
        Its value in the column `phase`; and its class in the classifier and in `FORMULAS`, which
        gives its oxygens and its formula test.
    words : str
        What else users call it.
    needs : tuple of str
        The oxides that must be measured.
    terms : callable
        Its inputs to the ensemble, from the cations of those oxides.
    minor : tuple of str
        Further oxides that lower the error where they were measured.
    partitioned : callable
        What a partner's composition should foretell of it.
    indices : tuple of str
        Its columns among Mg#, Wo and the like.
    fair_total, usual_total : (float, float)
        The wt% outside which an analysis is refused, and outside which it is flagged.
    own_water : float
        The wt% H2O that the crystal itself can hold.
    """

    name: str
    group: str
    words: str
    needs: tuple[str, ...]
    terms: Callable[[Cations], Columns] = features.every_cation
    minor: tuple[str, ...] = ()
    partitioned: Callable[[Cations], Columns] = features.iron_titanium_aluminium
    indices: tuple[str, ...] = ("Mg_number",)
    fair_total: tuple[float, float] = (90, 107)
    usual_total: tuple[float, float] = (97.5, 102.5)
    own_water: float = 0.1

    def cations(self, analyses: np.ndarray) -> Cations:
        """Return a mineral's formula, or a melt's cation fractions, from the oxides it needs."""
        oxygens = None if self.group == "glass" else FORMULAS[self.group].oxygens
        return cations(zeroed(analyses, set(PROBE_OXIDES) - set(self.needs)), oxygens)

    def features(self, analyses: np.ndarray) -> np.ndarray:
        """Return the inputs that come from this phase alone."""
        return np.column_stack(self.terms(self.cations(analyses)))

    def is_complete(self, analyses: np.ndarray, without: Iterable[str] = ()) -> np.ndarray:
        """Say for each analysis whether the oxides that it needs were measured."""
        return ~np.isnan(analyses[:, positions(set(self.needs) - set(without))]).any(axis=1)


def totals_within(analyses: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Say which analyses have a total between two limits."""
    total = np.nansum(analyses, axis=1)
    return (total >= limits[0]) & (total <= limits[1])


_MAFIC = ("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O")
_QUADRILATERAL = ("Mg_number", "Wo_pct", "En_pct", "Fs_pct")
_MELT_TOTAL = (75, 110)  # which can be low, since water is not in it

PHASES = {
    "cpx": Phase(
        *("clinopyroxene", "pyroxene", "augite diopside", _MAFIC),
        terms=features.clinopyroxene,
        indices=_QUADRILATERAL,
    ),
    "opx": Phase(
        *("orthopyroxene", "pyroxene", "enstatite", _MAFIC[:-1]),
        terms=features.orthopyroxene,
        minor=("MnO", "Cr2O3"),
        indices=_QUADRILATERAL,
    ),
    "amp": Phase(
        *("amphibole", "amphibole", "amph hbl hornblende", _MAFIC),
        terms=features.amphibole,
        minor=("K2O", "MnO"),
        usual_total=(94, 100.5),
        own_water=2.6,
    ),
    # Its iron would lower the error, but as a mark of how a run was made: natural crystals would
    # read too hot.
    "plag": Phase(
        *("plagioclase", "feldspar", "pl plg", ("SiO2", "Al2O3", "CaO", "Na2O")),
        terms=features.plagioclase,
        partitioned=features.lime_over_soda,
        indices=("An_pct",),
    ),
    "ol": Phase(
        *("olivine", "olivine", "oliv", ("SiO2", "FeOt", "MgO")),
        terms=features.olivine,
        minor=("CaO", "MnO"),
    ),
    MELT: Phase(
        *("glass", "glass", "glasses liquid melt gl mi inclusion", (*_MAFIC, "K2O")),
        terms=features.melt,
        partitioned=features.alkalis,
        fair_total=_MELT_TOTAL,
        usual_total=_MELT_TOTAL,
        own_water=0,
    ),
    "gt": Phase("garnet", "garnet", "grt", ("SiO2", "Al2O3", "FeOt", "MgO", "CaO")),
    "kspar": Phase("alkali_feldspar", "feldspar", "kfs sanidine", ("SiO2",), indices=("An_pct",)),
    "bt": Phase("biotite", "biotite", "phlogopite", ("SiO2",), own_water=4.5),
}
GLASS = PHASES[MELT].name
_TAG_OF = {
    word: tag for tag, phase in PHASES.items() for word in (tag, phase.name, *phase.words.split())
}


def tag_of(text: str) -> str | None:
    """Return the tag of the phase that a label names by its last word, if it names one.

    >>> tag_of("Melt inclusions"), tag_of("Hbl"), tag_of("Matrix glass"), tag_of("core")
    ('liq', 'amp', 'liq', None)
    """
    word = text.casefold().strip().rpartition(" ")[2]
    return _TAG_OF.get(word) or _TAG_OF.get(word.removesuffix("s"))
