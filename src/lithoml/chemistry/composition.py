"""Many compositions at once, as a matrix of atomic fractions, and the features computed from it.

A row's features depend on that row alone, and not on the order or scale of its formula.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lithoml.chemistry.elements import INDEX, SYMBOLS, element_property

PROPERTIES = (
    "atomic_number",
    "pettifor_number",
    "group",
    "period",
    "electronegativity",
    "ionization_energy",
    "electron_affinity",
    "polarizability",
    "covalent_radius",
    "density",
    "melting_point",
    "thermal_conductivity",
    "valence",
    "s_electrons",
    "p_electrons",
    "d_electrons",
    "f_electrons",
    "unfilled",
)
STATISTICS = ("mean", "sd", "min", "max", "range", "main")
FEATURE_NAMES = (
    *(f"{statistic}_{name}" for statistic in STATISTICS for name in PROPERTIES),
    "element_count",
    "entropy",
    "largest_fraction",
    "smallest_fraction",
)
_BLOCK_ROWS, _NEAREST_ROWS = 1024, 256


def fraction_matrix(compositions: Sequence[Mapping[str, float]]) -> NDArray[np.float64]:
    """Atomic fractions: a row for each composition, a column for each of `SYMBOLS`.

    Fractions are rounded to nine decimals, so that MgB2 and Mg0.1B0.2 give the very same row.

    >>> fraction_matrix([{"H": 1, "He": 3}])[:, :3].tolist()
    [[0.25, 0.75, 0.0]]
    """
    rows = np.repeat(np.arange(len(compositions)), [len(amounts) for amounts in compositions])
    columns = [INDEX[symbol] for amounts in compositions for symbol in amounts]
    counts = np.array([count for amounts in compositions for count in amounts.values()])
    fractions = np.zeros((len(compositions), len(SYMBOLS)))
    fractions[rows, columns] = (counts / np.bincount(rows, counts)[rows]).round(9)
    return fractions


def chemical_systems(fractions: NDArray[np.float64]) -> NDArray[np.intp]:
    """A number for each row, shared by the rows that have the same set of elements."""
    return np.unique(np.packbits(fractions > 0, axis=1), axis=0, return_inverse=True)[1].ravel()


def moved(
    fractions: np.ndarray, old: np.ndarray, new: np.ndarray, share: np.ndarray | float
) -> np.ndarray:
    """Give, in each row, this share of the `old` element's fraction to the `new` one."""
    result, rows = fractions.copy(), np.arange(len(fractions))
    amount = result[rows, old] * share
    result[rows, old] -= amount
    result[rows, new] += amount
    return result


def nearest_rows(fractions: NDArray[np.float64], pool: np.ndarray, count: int) -> NDArray[np.intp]:
    """For each row, the places of the nearest rows of `pool`; -1 for one that shares no element.

    The Hellinger distance compares roots of fractions, so a dopant counts for more than its share.
    """
    found = np.full((len(fractions), count), -1)
    for start in range(0, len(fractions) if len(pool) else 0, _NEAREST_ROWS):
        block = fractions[start : start + _NEAREST_ROWS]
        held, rows = block.any(axis=0), np.arange(len(block))
        likeness = np.sqrt(block[:, held], dtype=np.float32) @ np.sqrt(pool[:, held].T)
        for rank in range(count):
            best = likeness.argmax(axis=1)
            found[start + rows, rank] = np.where(likeness[rows, best] > 0, best, -1)
            likeness[rows, best] = 0
    return found


@cache
def property_table(names: tuple[str, ...]) -> NDArray[np.float64]:
    """A read-only row of properties for each element; a gap takes the mean of its column."""
    table = np.column_stack([element_property(name) for name in names])
    table = np.where(np.isnan(table), np.nanmean(table, axis=0), table)
    table.flags.writeable = False
    return table


def places_held(fractions: np.ndarray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the positive cells: as `nonzero`, but several times faster."""
    return np.divmod(np.flatnonzero(fractions > 0), fractions.shape[1])


def composition_features(fractions: NDArray[np.float64]) -> NDArray[np.float32]:
    """The columns of `FEATURE_NAMES` for each row of a fraction matrix.

    `mean` and `sd` are weighted by fraction. `main` is the value for the most abundant element,
    the lightest on a tie.
    """
    features = np.full((len(fractions), len(FEATURE_NAMES)), np.nan, dtype=np.float32)
    present = fractions > 0
    counts = present.sum(axis=1)
    # Rows with equally many elements stack into one array, with no padding to mask.
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for start in range(0, len(alike), _BLOCK_ROWS):
            rows = alike[start : start + _BLOCK_ROWS]
            elements = places_held(present[rows])[1].reshape(-1, count).T
            features[rows] = _statistics(elements, fractions[rows, elements])
    return features


def _statistics(elements: NDArray[np.intp], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Features from element indices and their fractions, both shaped (elements, rows)."""
    values = property_table(PROPERTIES)[elements]
    weights = shares[:, :, None]
    mean = (weights * values).sum(axis=0)
    sd = np.sqrt((weights * (values - mean) ** 2).sum(axis=0))
    low, high = values.min(axis=0), values.max(axis=0)
    main = values[shares.argmax(axis=0), np.arange(shares.shape[1])]
    mixing = [
        np.full(shares.shape[1], len(shares)),
        -(shares * np.log(shares)).sum(axis=0),
        shares.max(axis=0),
        shares.min(axis=0),
    ]
    return np.column_stack([mean, sd, low, high, high - low, main, *mixing])
