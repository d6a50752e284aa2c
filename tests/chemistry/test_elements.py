import numpy as np
import pytest

from lithoml.chemistry import elements
from lithoml.errors import InputError


def test_symbols_follow_atomic_number():
    assert len(set(elements.SYMBOLS)) == 118
    assert [elements.SYMBOLS[z - 1] for z in (1, 26, 118)] == ["H", "Fe", "Og"]
    assert elements.element_property("atomic_number").tolist() == list(range(1, 119))


def test_atomic_weights():
    assert elements.atomic_weight("Si") == pytest.approx(28.085)
    with pytest.raises(InputError, match="'Xx'"):
        elements.atomic_weight("Xx")


def test_radii_are_in_angstroms_and_gaps_are_nan():
    assert elements.element_property("rahm_radius")[elements.INDEX["O"]] == pytest.approx(1.71)
    assert np.isnan(elements.element_property("electronegativity")[elements.INDEX["He"]])


def test_common_oxidation_states_ascend():
    assert [elements.oxidation_states(symbol) for symbol in ("O", "Fe")] == [(-2,), (2, 3)]


def test_ionic_radii_prefer_high_spin():
    assert elements.ionic_radii("Fe", 3)[6] == 0.645
    assert elements.ionic_radii("Sr", 2)[12] == 1.44
    assert elements.ionic_radii("Na", 5) == {}
