"""What the models see. Saved models depend on these columns and their order."""

from functools import cache

import numpy as np

from lithoml.chemistry.charges import USUAL_CHARGES
from lithoml.chemistry.composition import composition_features, property_table
from lithoml.chemistry.elements import INDEX, SYMBOLS, oxidation_states
from lithoml.synth.anions import Anions, valence_limits
from lithoml.tool.materials import blocks_of

ELEMENTS = INDEX["Pu"] + 1
"""The models know the elements up to plutonium, as the Materials Project does."""
HULL_SCALE = 4
"""A network learns the root of the hull energy, times this."""
AMOUNT_COLUMNS = 2 * ELEMENTS
"""The first columns give each element's amount. The rest describe the composition as a whole."""

_F_BLOCK = np.r_[INDEX["La"] : INDEX["Lu"] + 1, INDEX["Ac"] : INDEX["Lr"] + 1]
_RANKS = 5
_RANKED_PROPERTIES = ("pettifor_number", "electronegativity", "covalent_radius", "group")
_MULTIPLES = np.arange(1, 13, dtype=np.float32)
_MOST_ATOMS = 200
_TRACE = 0.002


def is_supported(fractions: np.ndarray) -> np.ndarray:
    """Which rows hold a composition, and no element beyond plutonium."""
    return (fractions.sum(axis=1) > 0) & (fractions[:, ELEMENTS:].sum(axis=1) == 0)


def has_f_block(fractions: np.ndarray) -> np.ndarray:
    """Which rows hold a lanthanide or an actinide."""
    return fractions[:, _F_BLOCK].sum(axis=1) > 0


def is_stoichiometric(fractions: np.ndarray, atoms: int = _MOST_ATOMS) -> np.ndarray:
    """Which rows have a formula of whole numbers, and of fewer than so many `atoms`."""
    return _atoms_in_cell(np.sort(fractions, axis=1)[:, -1 - _RANKS :]) < atoms


def features(fractions: np.ndarray) -> np.ndarray:
    """One row of float32 features for each row of a fraction matrix."""
    return np.concatenate([_features(block) for block in blocks_of(fractions)])


def _features(fractions: np.ndarray) -> np.ndarray:
    amounts, anions = fractions[:, :ELEMENTS].astype(np.float32), Anions.of(fractions)
    cations, shares = _ranked_cations(amounts, anions)
    blocks = [
        np.sqrt(amounts),
        amounts / (amounts + _TRACE),
        composition_features(fractions),
        _charges(fractions, anions, cations, shares),
        _proportions(anions.share, shares),
        *_cation_properties()[cations.T] * (shares.T > 0)[:, :, None],
    ]
    return np.hstack(blocks, dtype=np.float32)


def _ranked_cations(amounts: np.ndarray, anions: Anions) -> tuple[np.ndarray, np.ndarray]:
    """The most abundant elements but the anion, and their fractions: 0 when they run out."""
    rest, rows = amounts.copy(), np.arange(len(amounts))
    rest[rows, anions.element] = 0
    cations, shares = np.empty((len(rest), _RANKS), np.intp), np.empty((len(rest), _RANKS))
    for rank in range(_RANKS):
        largest = cations[:, rank] = rest.argmax(axis=1)
        shares[:, rank] = rest[rows, largest]
        rest[rows, largest] = 0
    return cations, shares


@cache
def _valences() -> np.ndarray:
    """By element: its usual charge in an oxide, its least as a cation, and two ranges' ends."""
    common = [oxidation_states(symbol) or (0,) for symbol in SYMBOLS]
    return np.column_stack(
        [
            USUAL_CHARGES,
            [min((q for q in states if q > 0), default=states[0]) for states in common],
            [(states[0], states[-1]) for states in common],
            valence_limits(),
        ]
    )


@cache
def _cation_properties() -> np.ndarray:
    return np.hstack([property_table(_RANKED_PROPERTIES), _valences()[:, :2]], dtype=np.float32)


def _charges(
    fractions: np.ndarray, anions: Anions, cations: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Net charges under several choices of valence, on scales that show an exact balance."""
    net = anions.net_charge(fractions, _valences())
    # What is left if one cation, with a mixed or a whole valence, makes up for the usual charges.
    needed = _valences()[cations, 0] - net[:, :1] / np.maximum(shares, 1e-9)
    mixed = needed.clip(*valence_limits().T[:, cations])
    left = [np.where(shares > 0, abs(q - needed) * shares, 1) for q in (mixed, mixed.round())]
    within_common = np.clip(0, net[:, 2], net[:, 3])
    net = np.column_stack([net, within_common, *np.min(left, axis=2).round(6)])
    nearness = [scale / (scale + abs(net)) for scale in (0.001, 0.03)]
    return np.column_stack([np.arcsinh(net / 0.1), *nearness, anions.charge])


def _proportions(anion: np.ndarray, cations: np.ndarray) -> np.ndarray:
    """The formula without its elements: its amounts, and the cell that makes them whole."""
    shares = np.column_stack([anion, cations])
    among_cations = cations / np.maximum(1 - anion, 1e-9)[:, None]
    atoms = _atoms_in_cell(shares)[:, None]
    counts = np.rint(atoms * np.column_stack([anion, 1 - anion])).astype(np.int32)
    divisible = [(counts % n == 0) | (atoms == _MOST_ATOMS) for n in (2, 3, 5)]
    return np.hstack([shares, among_cations, np.log(shares + _TRACE), np.log(atoms), *divisible])


def _atoms_in_cell(shares: np.ndarray) -> np.ndarray:
    """The fewest atoms in which every share is a whole number, or else `_MOST_ATOMS`."""
    least = np.where(shares > 0, shares, 1).min(axis=1)
    counts = (shares.T / least).astype(np.float32)[:, None] * _MULTIPLES[:, None]
    whole = (abs(counts - counts.round()) < 0.001).all(axis=0)
    atoms = np.where(whole.any(axis=0), _MULTIPLES[whole.argmax(axis=0)] / least, np.inf)
    return np.minimum(atoms, _MOST_ATOMS).round()
