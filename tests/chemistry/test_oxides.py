import numpy as np
import pytest

from lithoml.chemistry.oxides import (
    OXIDES,
    element_of,
    mass_factor,
    molar_mass,
    total_iron,
    unit_factor,
)


@pytest.mark.parametrize(("oxide", "mass"), [("SiO2", 60.08), ("Al2O3", 101.96), ("FeOt", 71.84)])
def test_molar_masses(oxide, mass):
    assert molar_mass(oxide) == pytest.approx(mass, abs=0.01)


def test_every_oxide_is_part_element_and_converts_back():
    for oxide in OXIDES:
        share = mass_factor(oxide, element_of(oxide))
        assert 0 < share < 1
        assert share * mass_factor(element_of(oxide), oxide) == pytest.approx(1)


def test_different_elements_do_not_convert():
    with pytest.raises(ValueError, match="cannot be expressed"):
        mass_factor("CoO", "CO2")


def test_units():
    assert unit_factor("wt%", "ppb") == pytest.approx(1e7)


def test_total_iron():
    total = total_iron([8, np.nan, np.nan], [2, 10, np.nan])
    assert total == pytest.approx([9.8, 8.998, np.nan], abs=1e-3, nan_ok=True)
