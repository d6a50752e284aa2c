import numpy as np
import pytest

from lithoml.chemistry.composition import (
    FEATURE_NAMES,
    chemical_systems,
    composition_features,
    fraction_matrix,
)
from lithoml.chemistry.formula import parse_formula


def fractions(*formulas):
    return fraction_matrix([parse_formula(text).amounts for text in formulas])


def test_statistics_of_water():
    row = dict(zip(FEATURE_NAMES, composition_features(fractions("H2O"))[0], strict=True))
    assert row["mean_atomic_number"] == pytest.approx(10 / 3)
    assert row["sd_atomic_number"] == pytest.approx(np.std([1, 1, 8]))
    assert (row["main_group"], row["range_group"], row["element_count"]) == (1, 15, 2)


def test_features_ignore_order_scale_and_the_other_rows():
    alone = composition_features(fractions("MgB2"))[0]
    together = composition_features(fractions("YBa2Cu3O7", "B0.2Mg0.1", "Og", "NaCl"))
    assert np.array_equal(together[1], alone)
    assert np.isfinite(together).all()


def test_no_rows_give_no_features():
    assert composition_features(fractions()).shape == (0, len(FEATURE_NAMES))


def test_a_system_is_a_set_of_elements():
    first, second, third = chemical_systems(fractions("FeO", "O3Fe2", "FeS"))
    assert first == second != third
