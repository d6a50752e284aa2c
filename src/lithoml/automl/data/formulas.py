"""The features of a formula: statistics of its elements, and how nearly its anions are filled."""

import numpy as np

from lithoml.chemistry import composition

FORMULA_FEATURES = (
    *composition.FEATURE_NAMES,
    "anion_fraction",
    "spare_electrons",
    "spare_electrons_without_lone_pairs",
    "spare_electrons_per_anion",
    "octet_misfit",
    "least_octet_misfit",
)
_ANION_MARGIN = 0.45
"""An element of groups 14 to 18 is an anion within this much of the highest electronegativity."""


def features_of(fractions: np.ndarray) -> np.ndarray:
    """Return the `FORMULA_FEATURES` of each row of atomic fractions; NaN for an empty row."""
    octet = _octet_features(fractions).astype(np.float32)
    octet[~fractions.any(axis=1)] = np.nan
    return np.hstack([composition.composition_features(fractions), octet])


def _octet_features(fractions: np.ndarray) -> np.ndarray:
    """Set the electrons that the cations can give against those that the anions lack.

    They match in a closed-shell compound (the 8 - N rule), which no average over elements shows.

    References
    ----------
    Mooser and Pearson (1956), Physical Review 101, 1608.
    """
    group, electronegativity = composition.property_table(("group", "electronegativity")).T
    electrons = np.where(group > 10, group - 10, group)
    highest = ((fractions > 0) * electronegativity).max(axis=1, keepdims=True)
    anions = fractions * (electronegativity >= highest - _ANION_MARGIN) * (group >= 14)
    cations = fractions - anions
    share = anions.sum(axis=1)
    spare = cations @ electrons - anions @ (8 - electrons)
    unpaired = spare - 2 * cations @ (group >= 13)
    misfit = abs(spare)
    per_anion = spare / np.maximum(share, 0.01)
    least = np.minimum(misfit, abs(unpaired))
    return np.column_stack([share, spare, unpaired, per_anion, misfit, least]).round(6)
