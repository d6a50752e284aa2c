"""The one solver of oxidation states, for many compositions at once.

An element may take the states in which it is really found beside each anion, and any mean between
them. `data/valences.csv` holds those ranges, which scripts/make_valence_table.py counts among made
compounds. Every cation starts in its lowest state, and the charge of the anions is then met by
oxidising the most willing cation first. So charges change smoothly along a solid solution.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX, SYMBOLS, read_data

# Each step of oxidation, from the easiest to the hardest. The order is model-labelled, after
# standard electrode potentials. Saved perovskite models depend on it.
_LADDER = """
    Zr3-4 Nb2-3 Ta2-3
    Dy2-3 Nd2-3 Tm2-3 Sm2-3 Ta3-4 Yb2-3 Ti2-3 Nb3-4 Ta4-5 U3-4 Cr2-3 Ga1-3 In1-3 Pa4-5 P1-3 P3-5
    V2-3 W2-4 Mo2-3 Re3-4 Co1-2 Ni1-2 Rh1-3 Ir1-3 Ru2-3 Os2-4 Pd1-2 As2-3 C2-4 Nb4-5 Ge2-4 W4-5
    Mo3-4 Ti3-4 Eu2-3 W5-6 Sn2-4 Np3-4 S1-4 S4-6 Se1-4 Te1-4 Cu1-2 Mo4-5 Re4-5 V3-4 U4-5 U5-6 As3-5
    Sb3-5 Re5-6 Fe2-3 Hg1-2 Mo5-6 Os4-5 Np4-5 Re6-7 Tc4-7 Ru3-4 Ir3-4 N1-3 N3-5 V4-5 Mn2-3 Pu3-4
    I1-5 Te4-6 Os5-6 Pt2-4 Mn3-4 Pu4-6 Se4-6 Np5-6 Tl1-3 Os6-7 Ru4-5 Cr3-4 Au1-3 Rh3-4 Ir4-5 Co2-3
    Br1-5 Cl1-5 Cr4-6 Pb2-4 Ce3-4 I5-7 Pd2-4 Bi3-5 Fe3-4 Ni2-3 Ir5-6 Ru5-7 Np6-7 Cl5-7 Br5-7 Co3-4
    Cu2-3 Ag1-2 Am3-4 Ni3-4 Pr3-4 Tb3-4 Rh4-5 Ag2-3 Mn4-7 Os7-8 Ru7-8 Fe4-6 Pt4-6 Au3-5 Rh5-6 Xe2-8
"""
STEPS = tuple((step[:-3], int(step[-3]), int(step[-1])) for step in _LADDER.split())
"""Each step's element, and its charge before and after."""
_KINDS_OF_ANION = (
    {"F": -1},
    {"O": -2},
    {"Cl": -1, "Br": -1, "I": -1},
    {"S": -2, "Se": -2, "Te": -2},
    {"N": -3},
    {"P": -3, "As": -3},
    {"H": -1},
    {"Sb": -3, "Bi": -3},
    {"C": -4, "Si": -4, "Ge": -4, "Sn": -4, "Pb": -4},
)
ANIONS = {symbol: charge for kind in _KINDS_OF_ANION for symbol, charge in kind.items()}
"""In order of their claim to be anions rather than cations."""

TOLERANCE = 0.02
"""The net charge per atom that vacancies and rounded amounts account for in any formula."""
DOPANT = 0.07
"""An element with less than this share of the atoms may leave a charge to unwritten vacancies."""
_NEUTRAL = 1e-5
_BEYOND_USUAL = 0.5  # A mean charge so far outside the usual states is only doping.
_AS_IN_METHANE = 0.8
_INTERSTITIAL = 0.34  # Up to a third of the atoms can sit between those of a metal, as in Ti2O.
_HARD_ANIONS = ("O", *SETS["halogens"])
_S_BLOCK = (*SETS["alkali_metals"], *SETS["alkaline_earths"])
_D_AND_F_BLOCKS = (*SETS["transition_metals"], *SETS["lanthanides"], *SETS["actinides"])


@cache
def valence_ranges() -> np.ndarray:
    """Return (4, anions, elements): the lowest and highest state found, then the usual ones."""
    ranges = np.zeros((4, len(ANIONS), len(SYMBOLS)), np.int8)
    for row in read_data("valences.csv"):
        ranges[:, :, INDEX[row["symbol"]]] = np.transpose([[*row[x]] for x in ANIONS]).astype(int)
    return ranges


def share(fractions: np.ndarray, *symbols: str) -> np.ndarray:
    """Return the summed atomic fraction of some elements, in each row of a fraction matrix."""
    return fractions[:, [INDEX[symbol] for symbol in symbols]].sum(axis=1)


def states_beside(anions: np.ndarray, elements: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Return (ranges, rows, elements): the widest `ranges` that any anion of each row allows.

    `anions` is a (rows, `ANIONS`) mask. Lower and upper ends alternate in `ranges`.
    """
    _, firsts, kind = np.unique(anions @ 2.0 ** np.arange(len(ANIONS)), True, True)
    present, ends = anions[firsts, :, None], ranges[:, None, :, elements]
    widest = np.where(present, ends, 0).max(axis=2)
    widest[::2] = np.where(present, ends[::2], 9).min(axis=2)
    return widest[:, kind]


def oxidised(
    cations: np.ndarray, elements: np.ndarray, charge: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """Return the mean charges that bring (rows, elements) amounts nearest to a total `charge`.

    `states` is what `states_beside` gives.
    """
    charges = states[0].astype(float, order="F")
    lacking = charge - (cations * charges).sum(axis=1)
    column_of = {element: column for column, element in enumerate(elements.tolist())}
    for symbol, _, top in STEPS:
        if (column := column_of.get(INDEX[symbol])) is not None:
            room = np.minimum(states[1, :, column], top) - charges[:, column]
            rise = np.minimum(lacking / np.maximum(cations[:, column], 1e-12), room).clip(0)
            charges[:, column] += rise
            lacking -= rise * cations[:, column]
    return charges


class Valences(NamedTuple):
    """The oxidation states of each row of a fraction matrix.

    Attributes
    ----------
    elements : ndarray
        The places in `SYMBOLS` of the columns of `charges`.
    charges : ndarray
        The (rows, elements) mean charges. They are 0 in a row that does not balance.
    imbalance : ndarray
        The net charge per atom that is left. It is NaN where formal charges say little.
    excess : ndarray
        How far that goes beyond what vacancies explain. Above 0, the row is not balanced.
    rare : ndarray
        Which rows balance only with a state that is seldom found beside their anions.
    """

    elements: np.ndarray
    charges: np.ndarray
    imbalance: np.ndarray
    excess: np.ndarray
    rare: np.ndarray

    @classmethod
    def of(cls, fractions: np.ndarray, ranges: np.ndarray | None = None) -> "Valences":
        """Take the fewest kinds of element for anions that make each row neutral in usual states.

        >>> from lithoml.chemistry.composition import fraction_matrix
        >>> rows = [{"Fe": 3, "O": 4}, {"Na": 1, "Cl": 3}, {"Ni": 3, "Al": 1}]
        >>> found = Valences.of(fraction_matrix(rows))
        >>> found.texts().tolist(), found.imbalance.tolist()
        (['Fe+2.67 O-2', '', ''], [0.0, -0.5, nan])
        """
        ranges = valence_ranges() if ranges is None else ranges
        elements = np.flatnonzero(fractions.any(axis=0))
        amounts = fractions[:, elements]
        held = fractions[:, [INDEX[symbol] for symbol in ANIONS]] > 0
        charges = np.zeros_like(amounts)
        net = np.full(len(amounts), np.inf)
        rare = np.zeros(len(amounts), dtype=bool)
        as_anion = np.zeros(len(SYMBOLS))
        for kind in _KINDS_OF_ANION:
            as_anion[[INDEX[symbol] for symbol in kind]] = [*kind.values()]
            rows = np.flatnonzero(((abs(net) > _NEUTRAL) | rare) & (share(fractions, *kind) > 0))
            if not len(rows):
                continue
            anions = held[rows] & (as_anion[[INDEX[symbol] for symbol in ANIONS]] < 0)
            states = states_beside(anions, elements, ranges)
            tried, odd = _with_anions(amounts[rows], elements, as_anion[elements], states)
            left = (tried * amounts[rows]).sum(axis=1)
            better = (
                abs(left) + _NEUTRAL * (1 + 2 * odd) < abs(net[rows]) + 2 * _NEUTRAL * rare[rows]
            )
            rows = rows[better]
            charges[rows], net[rows], rare[rows] = tried[better], left[better], odd[better]
        excess = (abs(net) - TOLERANCE - (amounts * (amounts < DOPANT)).sum(axis=1)).clip(0)
        balanced = excess < _NEUTRAL
        is_salt = _is_salt(fractions, np.count_nonzero(amounts, axis=1), net)
        return cls(
            elements,
            charges.round(6) * (balanced & (is_salt | (abs(net) < TOLERANCE)))[:, None],
            np.where(is_salt | (abs(net) < TOLERANCE), net.round(6) + 0.0, np.nan),
            np.where(is_salt & ~balanced, excess, 0),
            rare & balanced & is_salt,
        )

    def texts(self) -> np.ndarray:
        """Write each row's states: "Li+1 Mn+3.5 O-2"; "" where there are none."""
        distinct, row_of = np.unique(self.charges.round(2), axis=0, return_inverse=True)
        texts = [
            " ".join(
                f"{SYMBOLS[self.elements[i]]}{row[i]:+g}"
                for i in sorted(np.flatnonzero(row), key=lambda i: (row[i] < 0, row[i]))
            )
            for row in distinct
        ]
        return np.array(texts, dtype=object)[row_of.ravel()]


def _with_anions(
    amounts: np.ndarray, elements: np.ndarray, as_anion: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The charges under one choice of anions, and which rows need a rare state for it."""
    cations = amounts * (as_anion == 0)
    charges = oxidised(cations, elements, -amounts @ as_anion, states)
    odd = (charges < states[2] - _BEYOND_USUAL) | (charges > states[3] + _BEYOND_USUAL)
    return np.where(cations > 0, charges, as_anion * (amounts > 0)), (odd & (cations > 0)).any(
        axis=1
    )


def _is_salt(fractions: np.ndarray, count: np.ndarray, net: np.ndarray) -> np.ndarray:
    """Which rows must balance: those whose atoms cannot make up a charge by bonds among their own.

    Boron, carbon and nitrogen do so in molecules. A d or f metal does so with its own
    kind when anions are few or soft, and lets soft anions pair up, as in pyrite. The oxygen of a
    plain peroxide is paired too. `count` is each row's number of elements.
    """
    hard, soft = share(fractions, *_HARD_ANIONS), share(fractions, "S", "Se", "N", "H")
    s_block = share(fractions, *_S_BLOCK, "H")
    hydrogen, oxygen = share(fractions, "H"), share(fractions, "O")
    molecular = (
        (hydrogen > 0) & (hydrogen <= _AS_IN_METHANE) & (share(fractions, "B", "C", "N") > 0)
    )
    metallic = (share(fractions, *_D_AND_F_BLOCKS) > 0) & np.where(
        net > 0, hard < _INTERSTITIAL, (hard == 0) & (s_block == 0)
    )
    peroxide = (count == 2) & (s_block + oxygen > 1 - _NEUTRAL) & (abs(net + oxygen) < _NEUTRAL)
    return (hard + soft > 0) & (count > 1) & ~(molecular | metallic | peroxide)
