import numpy as np
import pytest

from lithoml.chemistry.balance import charge_imbalance, is_charge_balanced
from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.formula import parse_formula


def fractions(*formulas):
    return fraction_matrix([parse_formula(text).amounts for text in formulas])


def test_mixed_valence_and_several_anions_balance():
    rows = fractions("Fe3O4", "La0.7Sr0.3MnO3", "YBa2Cu3O7", "LaOF", "NH4Cl", "BaSO4", "XeF2")
    assert charge_imbalance(rows).tolist() == [0] * 7


def test_the_imbalance_is_per_atom_and_signed():
    rows = fractions("KAlO3", "Ca2Cl", "MgO1.01")
    assert charge_imbalance(rows) == pytest.approx([-2 / 5, 1, -0.02 / 2.01], abs=1e-6)
    assert is_charge_balanced(rows).tolist() == [False, False, True]


def test_elements_and_alloys_have_nothing_to_balance():
    rows = fractions("O2", "Ar", "Ni3Al", "MgB2", "CsAu")
    assert np.isnan(charge_imbalance(rows)).all()
    assert is_charge_balanced(rows).all()
