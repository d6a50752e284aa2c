"""Halides and hydrides whose charges balance, but at a valence that their anion cannot hold."""

from itertools import product

import numpy as np

from lithoml.chemistry.balance import valence_limits
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.keys import composition_keys
from lithoml.synth.decoys import Decoys

# What is known with an anion is also possible with those that follow it, which oxidise more.
# Beside each series stands the valence up to which nothing is doubted.
_ANIONS = {("I", "Br", "Cl"): 2, ("H",): 4}
_ONLY_LIGANDS = np.isin(SYMBOLS, ("H", "F", "Cl", "Br", "I"))
_BELIEF_IN_THE_NEXT = 0.4  # The lists miss some compounds one valence up, such as ReBr5.
_ALKALIS = [INDEX[symbol] for symbol in ("Na", "K", "Rb", "Cs")]
_SECOND_PERIOD, _OCTET = [INDEX[symbol] for symbol in ("B", "C", "N", "O")], 4
_MOST_ALKALIS, _MOST_LIGANDS = 3, 8


def overoxidised(made: np.ndarray, known: np.ndarray) -> Decoys:
    """Binaries such as UI6, and salts such as K2UI8, above any valence that `made` has there.

    The lists lack too many fluorides, which are often gases, for absence to be evidence. So those
    are only of atoms too small for their ligands, as NF5 is. Their real neighbours come with them,
    fully believed, or the doubt would spread to those.
    """
    rows = [
        (_salt(element, INDEX[anion], ligands, alkali, count), 0.0)
        for element, anion, ligands in product(
            _SECOND_PERIOD, ("F", "Cl", "Br", "I", "H"), range(_OCTET + 1, _MOST_LIGANDS)
        )
        for alkali, count in ((_ALKALIS[1], 0), (_ALKALIS[ligands % 2], ligands - _OCTET))
    ]
    for anions, always_possible in _ANIONS.items():
        highest = np.zeros(len(SYMBOLS))
        for anion in (INDEX[symbol] for symbol in anions):
            highest = np.maximum(highest, _highest_valences(made, anion).round())
            for element in np.flatnonzero(highest * ~_ONLY_LIGANDS).tolist():
                first = int(max(highest[element], always_possible)) + 1
                rows += [
                    (
                        _salt(element, anion, valence + count, _ALKALIS[valence % 4], count),
                        _BELIEF_IN_THE_NEXT * (valence == first),
                    )
                    for valence in range(first, int(valence_limits()[element, 1]) + 1)
                    for count in range(min(_MOST_ALKALIS, _MOST_LIGANDS - valence + 1))
                ]
    fractions, belief = map(np.array, zip(*rows, strict=True))
    is_new = ~np.isin(composition_keys(fractions), known)
    real = np.concatenate([_binaries_of_ligands(made), _octets()])
    return Decoys(np.r_[fractions[is_new], real], np.r_[belief[is_new], np.ones(len(real))])


def _binaries_of_ligands(made: np.ndarray) -> np.ndarray:
    """The made halides and hydrides of one element that hold at least three of the ligand."""
    is_binary = np.count_nonzero(made, axis=1) == 2
    return np.unique(made[is_binary & (made[:, _ONLY_LIGANDS].max(axis=1) > 0.74)], axis=0)


def _octets() -> np.ndarray:
    """As NF3 and CCl4, which are seldom crystals, and so are missing from the lists."""
    pairs = product(zip(_SECOND_PERIOD, (3, 4, 3, 2), strict=True), ("F", "Cl", "H"))
    return np.array([_salt(atom, INDEX[x], bonds) for (atom, bonds), x in pairs])


def _highest_valences(made: np.ndarray, anion: int) -> np.ndarray:
    """For each element, among its compounds with only this anion and alkali metals; else 0."""
    others = made[made[:, anion] > 0]
    charge = others[:, anion] - others[:, _ALKALIS].sum(axis=1)
    others[:, [anion, *_ALKALIS]] = 0
    alone = np.count_nonzero(others, axis=1) == 1
    highest = np.zeros(len(SYMBOLS))
    np.maximum.at(highest, others[alone].argmax(axis=1), charge[alone] / others[alone].max(axis=1))
    return highest


def _salt(element: int, anion: int, ligands: int, alkali: int = 0, alkalis: int = 0) -> np.ndarray:
    amounts = np.bincount([element, anion, alkali], [1, ligands, alkalis], len(SYMBOLS))
    return amounts / amounts.sum()
