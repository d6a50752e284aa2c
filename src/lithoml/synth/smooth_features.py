"""Features that change continuously with composition, so that a solid solution has no jumps.

None asks which element is the anion, or whether the amounts are whole numbers. Saved models depend
on these columns and their order.
"""

from functools import cache

import numpy as np

from lithoml.chemistry.charges import USUAL_CHARGES
from lithoml.chemistry.composition import PROPERTIES, property_table
from lithoml.chemistry.elements import INDEX, SYMBOLS, oxidation_states
from lithoml.synth.anions import valence_limits
from lithoml.synth.features import ELEMENTS

MEAN_COLUMNS = 2 * ELEMENTS + np.arange(len(PROPERTIES))
"""The mean of each property, in which distance from the training data is measured."""

_HALF_PRESENT = 0.06
_RANKS, _LARGEST = 5, 8
_LEVELS = np.array([0, 0.12, 0.25, 0.37, 0.5, 0.67, 0.9], dtype=np.float32)
_LEVEL_WIDTHS = np.array([0.13, 0.13, 0.13, 0.17, 0.2, 0.25], dtype=np.float32)
# Each reading takes more of the elements for anions than the one before.
_FURTHER_ANIONS = (
    {"O": -2, "F": -1},
    {"Cl": -1, "Br": -1, "I": -1},
    {"S": -2, "Se": -2, "Te": -2},
    {"N": -3},
    {"H": -1, "P": -3, "As": -3, "Sb": -3, "Bi": -3, "C": -4, "Si": -4, "Ge": -4, "Sn": -4},
)
# In an alloy of Si or Sn, a hundredth of the atoms shifts the last reading's charge by 0.07.
_SHARPNESS = np.array([1, 1, 1, 1, 0.15], dtype=np.float32)
_FAMILIES = (
    "Li Na K Rb Cs Fr Ca Sr Ba Ra Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Ac Th Pa U Np Pu",
    "Be Mg Sc Ti V Cr Mn Fe Co Ni Cu Zn Zr Nb Mo Tc Ru Rh Pd Ag Cd Hf Ta W Re Os Ir Pt Au Hg",
    "B Al Ga In Tl C Si Ge Sn Pb P As Sb Bi Te Po",
    "H N O F S Cl Se Br I At",
    "He Ne Ar Kr Xe Rn",
)
_OF_FAMILIES = ("covalent_radius", "electronegativity", "pettifor_number", "group", "period")


@cache
def _charge_table() -> np.ndarray:
    """(elements, readings, 4): the lowest, the lowest common, the usual and the highest charge."""
    common = [[q for q in oxidation_states(symbol) if q > 0] or [0] for symbol in SYMBOLS]
    lowest, highest = valence_limits().T
    cations = np.column_stack(
        [
            np.where(lowest > 0, lowest, [states[0] for states in common]),
            [states[0] for states in common],
            abs(USUAL_CHARGES),
            highest,
        ]
    )
    readings = []
    for anions in _FURTHER_ANIONS:
        cations = cations.copy()
        cations[[INDEX[symbol] for symbol in anions]] = np.array([*anions.values()])[:, None]
        readings.append(cations)
    return np.stack(readings, axis=1)[:ELEMENTS]


@cache
def _linear_table() -> tuple[np.ndarray, list[int]]:
    """All that is averaged over the atoms, as one matrix, and where its blocks end."""
    whole, some = (property_table(names)[:ELEMENTS] for names in (PROPERTIES, _OF_FAMILIES))
    whole, some = ((table - table.mean(axis=0)) / table.std(axis=0) for table in (whole, some))
    families = np.array([np.isin(SYMBOLS[:ELEMENTS], each.split()) for each in _FAMILIES]).T
    within = (families[:, :-1, None] * some[:, None]).reshape(ELEMENTS, -1)
    blocks = [whole, whole**2, families, within, within**2, _charge_table().reshape(ELEMENTS, -1)]
    ends = np.cumsum([block.shape[1] for block in blocks[:-1]]).tolist()
    return np.hstack(blocks, dtype=np.float32), ends


def smooth_features(fractions: np.ndarray) -> np.ndarray:
    """One row of float32 features for each row of a fraction matrix."""
    table, ends = _linear_table()
    amounts = fractions[:, :ELEMENTS].astype(np.float32)
    mean, square, shares, within, squares, net = np.split(amounts @ table, ends, axis=1)
    weight = np.repeat(shares[:, :-1], len(_OF_FAMILIES), axis=1) + np.float32(_HALF_PRESENT)
    within /= weight
    least, common, usual, most = (net[:, column::4] for column in range(4))
    nearest = (np.float32(0).clip(*span) for span in ((least, most), (common, usual)))
    gaps = np.stack([*nearest, common, usual], axis=1)
    gaps = (gaps * _SHARPNESS).reshape(len(gaps), 4 * len(_SHARPNESS))
    rows = np.arange(len(amounts))[:, None]
    largest = np.argpartition(amounts, -_LARGEST, axis=1)[:, -_LARGEST:]
    whole = _off_whole_valences(usual, amounts[rows, largest], largest) * _SHARPNESS
    return np.hstack(
        [
            amounts,
            amounts / (amounts + np.float32(_HALF_PRESENT)),
            mean,
            _spread(square - mean**2),
            shares,
            shares[:, :3] / (shares[:, :3].sum(axis=1, keepdims=True) + np.float32(_HALF_PRESENT)),
            within,
            _spread(squares / weight - within**2),
            np.arcsinh(gaps * 5),
            np.exp(-np.square(gaps / np.float32(0.1))),
            np.arcsinh(np.hstack([least, most]) * 2),
            np.exp(-np.square(gaps / np.float32(0.03))),
            *_by_abundance(amounts[rows, largest], _traits()[largest]),
            *(np.exp(-whole / np.float32(scale)) for scale in (0.02, 0.1)),
        ]
    )


def _off_whole_valences(net: np.ndarray, fractions: np.ndarray, elements: np.ndarray) -> np.ndarray:
    """For each reading, the charge left when one element takes its best whole valence."""
    usual, least, most = (_whole_valences()[column][elements] for column in range(3))
    share = fractions[:, :, None] + np.float32(1e-9)
    needed = usual - net[:, None] / share
    return (abs(needed.clip(least, most).round() - needed) * share).min(axis=1)


@cache
def _whole_valences() -> np.ndarray:
    return np.moveaxis(_charge_table()[:, :, [2, 0, 3]], 2, 0).astype(np.float32)


def _by_abundance(fractions: np.ndarray, traits: np.ndarray) -> list[np.ndarray]:
    """The largest fractions, and what kind of cation is as scarce or as common as each level."""
    cations = fractions * traits[:, :, 0]
    cations /= cations.sum(axis=1, keepdims=True) + np.float32(0.01)
    nearness = (1 - abs(cations[:, None] - _LEVELS[1:, None]) / _LEVEL_WIDTHS[:, None]).clip(0)
    nearness *= np.minimum(cations / _LEVELS[1], 1)[:, None]
    profile = (nearness @ traits).reshape(len(fractions), nearness.shape[1] * traits.shape[2])
    return [np.sort(fractions, axis=1)[:, -_RANKS:], np.sort(cations, axis=1)[:, -_RANKS:], profile]


@cache
def _traits() -> np.ndarray:
    """By element: whether it is a cation, then its standardised properties."""
    table = np.column_stack([property_table(_OF_FAMILIES)[:ELEMENTS], _charge_table()[:, 0, 2]])
    is_cation = np.isin(SYMBOLS[:ELEMENTS], " ".join(_FAMILIES[:3]).split())
    table = (table - table[is_cation].mean(axis=0)) / table[is_cation].std(axis=0)
    return np.column_stack([is_cation, table]).astype(np.float32)


def _spread(variance: np.ndarray) -> np.ndarray:
    """A standard deviation without its infinite slope at zero."""
    return np.sqrt(variance.clip(0) + np.float32(0.05))
