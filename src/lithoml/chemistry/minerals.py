"""Microprobe analyses as cations, and the formulas that the common minerals must obey."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from lithoml.chemistry.oxides import molar_mass, stoichiometry

PROBE_OXIDES = (
    *("SiO2", "TiO2", "Al2O3", "Cr2O3", "FeOt", "MnO"),
    *("MgO", "CaO", "Na2O", "K2O", "NiO", "P2O5"),
)
"""The columns of every array of analyses, in wt%. NaN means not measured."""

_ELEMENTS, _CATIONS, _OXYGENS = zip(*map(stoichiometry, PROBE_OXIDES), strict=True)
_MASSES = np.array([molar_mass(oxide) for oxide in PROBE_OXIDES])

Cations = dict[str, np.ndarray]
"""An array of amounts for each element symbol."""


def positions(oxides: Iterable[str]) -> list[int]:
    """Return the columns at which these oxides stand."""
    return [PROBE_OXIDES.index(oxide) for oxide in oxides]


def oxide(analyses: np.ndarray, name: str) -> np.ndarray:
    """Return one oxide of each analysis."""
    return analyses[:, PROBE_OXIDES.index(name)]


def oxide_array(columns: Mapping[str, object]) -> np.ndarray:
    """Build an array of analyses from values by oxide name; the others are not measured."""
    given = [np.asarray(columns.get(name, np.nan), float) for name in PROBE_OXIDES]
    return np.column_stack([np.atleast_1d(column) for column in np.broadcast_arrays(*given)])


def zeroed(analyses: np.ndarray, oxides: Iterable[str]) -> np.ndarray:
    """Return a copy in which the named oxides are zero."""
    copy = analyses.copy()
    copy[:, positions(oxides)] = 0
    return copy


def normalised(analyses: np.ndarray) -> np.ndarray:
    """Return oxides scaled to total 100, with zero for those not measured."""
    measured = np.nan_to_num(analyses)
    return 100 * measured / np.maximum(measured.sum(axis=1, keepdims=True), 1e-12)


def cations(analyses: np.ndarray, oxygens: float | None = None, total: float = 1.0) -> Cations:
    """Return cations per `oxygens`, with all iron divalent, or else scaled to sum to `total`.

    >>> forsterite = oxide_array({"SiO2": 42.7, "MgO": 57.3})
    >>> cations(forsterite, oxygens=4)["Mg"].round(2).tolist()
    [2.0]
    """
    moles = np.divide(analyses.T, _MASSES[:, None], order="C")  # an oxide a row, for speed
    moles[np.isnan(moles)] = 0
    counted = np.einsum("i,ij->j", np.array(_OXYGENS if oxygens else _CATIONS, float), moles)
    moles *= np.array(_CATIONS)[:, None]
    moles *= (oxygens or total) / np.maximum(counted, 1e-12)
    return dict(zip(_ELEMENTS, moles, strict=True))


def cation_sum(amounts: Cations) -> np.ndarray:
    """Return the sum of all the amounts, for each analysis."""
    return np.sum(list(amounts.values()), axis=0)


def from_cations(amounts: Mapping[str, object]) -> np.ndarray:
    """Return the analyses, totalling 100 wt%, that hold cations in these proportions."""
    by_oxide = {o: amounts.get(e, 0) for o, e in zip(PROBE_OXIDES, _ELEMENTS, strict=True)}
    return normalised(oxide_array(by_oxide) / _CATIONS * _MASSES)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Return top / bottom, or zero where bottom is zero."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom != 0)


def mg_number(analyses: np.ndarray) -> np.ndarray:
    """Return 100 Mg / (Mg + Fe), with all iron divalent."""
    c = cations(analyses)
    return 100 * ratio(c["Mg"], c["Mg"] + c["Fe"])


def quadrilateral(pyroxenes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Wo and Fs: the percentages of Ca and of Fe + Mn in Ca + Mg + Fe + Mn."""
    c = cations(pyroxenes)
    whole = c["Ca"] + c["Mg"] + c["Fe"] + c["Mn"]
    return 100 * ratio(c["Ca"], whole), 100 * ratio(c["Fe"] + c["Mn"], whole)


def feldspar_components(feldspars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return An and Or: the percentages of Ca and of K in Ca + Na + K."""
    c = cations(feldspars)
    whole = c["Ca"] + c["Na"] + c["K"]
    return 100 * ratio(c["Ca"], whole), 100 * ratio(c["K"], whole)


@dataclass(frozen=True)
class Stoichiometry:
    """The range of each sum of cations, such as "Si+Al", in a mineral or group of minerals.

    Cations are counted per `oxygens` with all iron divalent, so ferric iron raises the sums.
    "all" stands for every cation. The ranges allow for an ordinary microprobe's errors. `ideal`
    is the number of cations in a formula without vacancies, from which Fe3+ can be worked out.
    """

    oxygens: float
    ranges: Mapping[str, tuple[float, float]]
    ideal: int | None = None

    def fits(self, analyses: np.ndarray) -> np.ndarray:
        """Say for each analysis whether it has this formula."""
        c = cations(analyses, self.oxygens)
        fitting = np.ones(len(analyses), dtype=bool)
        for elements, (least, most) in self.ranges.items():
            amount = sum(
                c.values() if elements == "all" else map(c.__getitem__, elements.split("+"))
            )
            fitting &= (amount >= least) & (amount <= most)
        return fitting


_MAFIC = "Mg+Fe+Mn+Ni"
FORMULAS = {
    "pyroxene": Stoichiometry(
        6, {"all": (3.88, 4.42), "Si": (1.3, 2.24), "Ca+Na": (0, 1.2), "K": (0, 0.08)}, ideal=4
    ),
    "amphibole": Stoichiometry(
        23,
        {
            "all": (14.6, 16.6),
            "Si": (5.2, 8.45),
            f"{_MAFIC}+Ti": (2.4, 7.4),
            "Ca": (0, 2.2),
            "Ca+Na+K": (0, 3.5),
        },
    ),
    "feldspar": Stoichiometry(
        8, {"Si+Al": (3.8, 4.1), "Si": (1.9, 3.12), "Ca+Na+K": (0.8, 1.15), _MAFIC: (0, 0.2)}
    ),
    "olivine": Stoichiometry(
        4, {"Si": (0.9, 1.08), f"{_MAFIC}+Ca": (1.8, 2.2), "Ca": (0, 0.25), "Al": (0, 0.08)}
    ),
    "garnet": Stoichiometry(
        12,
        {"all": (7.8, 8.9), "Si+Ti": (2.7, 3.9), f"{_MAFIC}+Ca": (2.5, 5.6), "K": (0, 0.05)},
        ideal=8,
    ),
    "spinel": Stoichiometry(
        4, {"Si": (0, 0.15), "all": (2.9, 4.0), "Ca+Na+K+P": (0, 0.15)}, ideal=3
    ),
    "ilmenite": Stoichiometry(
        3, {"Si": (0, 0.1), "Ti": (0.55, 1.1), "Ca+Na+K+P": (0, 0.1)}, ideal=2
    ),
    "rutile": Stoichiometry(2, {"Ti": (0.88, 1)}),
    "biotite": Stoichiometry(11, {"Si": (2.3, 3.5), "K+Na": (0.6, 1.15), _MAFIC: (1.6, 3.3)}),
    "muscovite": Stoichiometry(11, {"Si": (2.9, 3.7), "K": (0.55, 1.1), "Al": (1.6, 3.1)}),
    "quartz": Stoichiometry(2, {"Si": (0.96, 1)}),
    "nepheline": Stoichiometry(4, {"Si": (0.95, 1.2), "Al+Fe": (0.78, 1.08), "Na+K": (0.7, 1.08)}),
    "leucite": Stoichiometry(6, {"Si": (1.9, 2.15), "Al+Fe": (0.82, 1.1), "K": (0.7, 1.1)}),
    "apatite": Stoichiometry(12.5, {"P": (2.6, 3.2), "Ca": (4.3, 5.5)}),
    "titanite": Stoichiometry(5, {"Si": (0.9, 1.15), "Ca": (0.85, 1.15), "Ti": (0.6, 1.05)}),
    "epidote": Stoichiometry(12.5, {"Si": (2.9, 3.3), "Ca": (1.7, 2.2), "Al+Fe": (2.7, 3.3)}),
    # A glass has no formula. Its ranges, per 100 oxygens, take in silicate melts from
    # melilitite and komatiite to rhyolite and phonolite.
    "glass": Stoichiometry(
        100, {"Si": (20, 43.5), "Al": (1.5, 19), "Ca+Na+K": (2, 26), "Mg": (0, 30), "P": (0, 4)}
    ),
}
"""The formula of each mineral or group that can be named."""
