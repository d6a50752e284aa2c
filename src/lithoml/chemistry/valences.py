"""Oxidation states that make a salt neutral, and whether they are ones that chemists often meet.

Every cation starts in its lowest state, and the charge of the anions is then met by oxidising the
most willing cation first. An element may stop between two states, so that charges change smoothly
along a solid solution.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.balance import TOLERANCE
from lithoml.chemistry.elements import INDEX, SYMBOLS, oxidation_states

# Each step of oxidation, from the easiest to the hardest. The order is model-labelled, after
# standard electrode potentials and the valences known in oxides. Saved models depend on it.
_LADDER = """
    Dy2-3 Nd2-3 Tm2-3 Sm2-3 Ta3-4 Yb2-3 Ti2-3 Nb3-4 Ta4-5 U3-4 Cr2-3 In1-3 Pa4-5 P3-5 V2-3 Nb4-5
    Ge2-4 W4-5 Mo3-4 Ti3-4 Eu2-3 W5-6 Sn2-4 Np3-4 S4-6 Cu1-2 Mo4-5 Re4-5 V3-4 U4-5 U5-6 As3-5 Sb3-5
    Re5-6 Fe2-3 Mo5-6 Os4-5 Np4-5 Re6-7 Tc4-7 Ru3-4 Ir3-4 N3-5 V4-5 Mn2-3 Pu3-4 Te4-6 Os5-6 Pt2-4
    Mn3-4 Pu4-6 Se4-6 Np5-6 Tl1-3 Os6-7 Ru4-5 Cr3-4 Au1-3 Rh3-4 Ir4-5 Co2-3 Cr4-6 Pb2-4 Ce3-4 I5-7
    Pd2-4 Bi3-5 Fe3-4 Ni2-3 Ir5-6 Ru5-7 Np6-7 Cl5-7 Br5-7 Co3-4 Cu2-3 Ag1-2 Am3-4 Ni3-4 Pr3-4 Tb3-4
    Rh4-5 Ag2-3 Mn4-7
"""
STEPS = tuple((step[:-3], int(step[-3]), int(step[-1])) for step in _LADDER.split())
"""Each step's element, and its charge before and after."""
_ONLY_STATE = {"H": 1, "C": 4, "Si": 4, "Hg": 2}
_ANIONS = (
    *({"F": -1, "O": -2}, {"Cl": -1, "Br": -1, "I": -1}, {"S": -2, "Se": -2, "Te": -2}),
    *({"N": -3}, {"P": -3, "As": -3}, {"H": -1}, {"Sb": -3, "Bi": -3}),
)
"""In order of their claim to be anions rather than cations."""
_STRONG_REDUCERS, _EASILY_REDUCED = ("Dy", "Nd", "Tm", "Sm"), ("Fe", "Co", "Ni", "Cu")
_RARELY_BELOW = {"Dy": 3, "Nd": 3, "Tm": 3, "Sm": 3, "Ta": 4, "Ti": 3, "Nb": 4, "In": 3}
_RARELY_ABOVE = {"Ag": 1, "Pr": 3, "Tb": 3, "Ni": 3, "Rh": 4, "Ru": 5, "Ir": 5, "Cu": 2.5}
_ABOVE_ONLY_WITH_OXYGEN = {"Cu": 2, "Ni": 2, "Co": 3, "Fe": 3, "Mn": 3, "Cr": 3, "Bi": 3, "Pb": 2}


@cache
def lowest_charge(symbol: str) -> int:
    """The charge with which an element starts as a cation; 0 if it is never one."""
    starts = [low for element, low, _ in STEPS if element == symbol]
    return _ONLY_STATE.get(symbol) or min(starts, default=max(oxidation_states(symbol), default=0))


def climbed(
    cations: np.ndarray, charge: np.ndarray, symbols: list[str]
) -> list[tuple[int, int, np.ndarray]]:
    """Bring (rows, symbols) amounts as near to `charge` as their states allow.

    Returns, for each step that applies, its place in `STEPS`, its column, and the share of it that
    each row takes.
    """
    lacking = charge - cations @ [lowest_charge(x) if x in INDEX else 1 for x in symbols]
    column_of, taken = {symbol: column for column, symbol in enumerate(symbols)}, []
    for number, (symbol, low, high) in enumerate(STEPS):
        if symbol in column_of:
            room = cations[:, column_of[symbol]] * (high - low)
            part = np.clip(lacking, 0, room)
            taken.append((number, column_of[symbol], part / np.maximum(room, 1e-12)))
            lacking = lacking - part
    return taken


class Valences(NamedTuple):
    """The (rows, symbols) mean `charges` of the `balanced` rows; 0 for an absent element.

    A row may be balanced only nearly, as a doped one is. Then it is not `neutral`.
    """

    symbols: list[str]
    charges: np.ndarray
    balanced: np.ndarray
    neutral: np.ndarray

    @classmethod
    def of(cls, fractions: np.ndarray) -> "Valences":
        """Take the fewest kinds of element for anions that let each row be neutral."""
        held = np.flatnonzero(fractions.any(axis=0))
        symbols, amounts = [SYMBOLS[i] for i in held], fractions[:, held]
        charges, balanced = np.zeros_like(amounts), np.zeros(len(amounts), dtype=bool)
        as_anion, miss = np.zeros(len(symbols)), np.full(len(amounts), TOLERANCE + 1e-9)
        for kind in _ANIONS:
            if not (further := np.array([kind.get(symbol, 0) for symbol in symbols])).any():
                continue
            as_anion = as_anion + further
            rows = np.flatnonzero((miss > 1e-6) & (amounts @ further < 0))
            cations = amounts[rows] * (as_anion == 0)
            tried = np.tile([float(lowest_charge(symbol)) for symbol in symbols], (len(rows), 1))
            for step, column, share in climbed(cations, -amounts[rows] @ as_anion, symbols):
                tried[:, column] += share * (STEPS[step][2] - STEPS[step][1])
            tried = np.where(as_anion < 0, as_anion, tried) * (amounts[rows] > 0)
            net = abs((tried * amounts[rows]).sum(axis=1))
            better = (net < miss[rows]) & ((tried != 0) == (amounts[rows] > 0)).all(axis=1)
            rows = rows[better]
            charges[rows], balanced[rows], miss[rows] = tried[better], True, net[better]
        return cls(symbols, charges.round(6), balanced, miss < 1e-5)

    def are_rare(self) -> np.ndarray:
        """Which rows balance only with a valence that is seldom met beside such anions."""
        least, most, most_elsewhere = (
            np.array([table.get(symbol, otherwise) for symbol in self.symbols])
            for table, otherwise in (
                (_RARELY_BELOW, 0),
                (_RARELY_ABOVE, 9),
                (_ABOVE_ONLY_WITH_OXYGEN, 9),
            )
        )
        oxidising = self.charges @ np.isin(self.symbols, ("O", "F")) < 0
        most = np.where(oxidising[:, None], most, np.minimum(most, most_elsewhere))
        odd = (self.charges < least - 0.25) | (self.charges > most + 0.25)
        return (odd & (self.charges > 0)).any(axis=1)

    def are_doped(self) -> np.ndarray:
        """Which rows have carriers: a charge left over, or an ion between two valences."""
        mixed = (abs(self.charges - self.charges.round()) > 0.005).any(axis=1)
        return self.balanced & (mixed | ~self.neutral)

    def texts(self) -> np.ndarray:
        """Write each row's states: "Li+1 Mn+3.5 O-2"; "" where there are none.

        There are none where an ion would reduce another below its lowest step, as in NdNiO2.
        """
        is_cation = self.charges > 0
        reduces = (is_cation & (self.charges < 2.995)) @ np.isin(self.symbols, _STRONG_REDUCERS)
        clash = reduces & (is_cation @ np.isin(self.symbols, _EASILY_REDUCED))
        shown = np.where(clash[:, None], 0, self.charges.round(2))
        distinct, row_of = np.unique(shown, axis=0, return_inverse=True)
        texts = [
            " ".join(
                f"{self.symbols[i]}{row[i]:+g}"
                for i in sorted(np.flatnonzero(row), key=lambda i: (row[i] < 0, row[i]))
            )
            for row in distinct
        ]
        return np.array(texts, dtype=object)[row_of.ravel()]
