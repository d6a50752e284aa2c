import numpy as np
import pytest

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.valences import Valences
from lithoml.datasets.known import plain_fractions


def solved(*formulas):
    return Valences.of(plain_fractions(formulas))


@pytest.mark.parametrize(
    ("formula", "states"),
    [
        ("LiFePO4", "Li+1 Fe+2 P+5 O-2"),
        ("Fe3O4", "Fe+2.67 O-2"),
        ("Li6PS5Cl", "Li+1 P+5 S-2 Cl-1"),
        ("KIO3", "K+1 I+5 O-2"),
        ("LaFeAsO", "Fe+2 La+3 As-3 O-2"),
        ("NdI2", "Nd+2 I-1"),
        ("InCl", "In+1 Cl-1"),
        ("Nd0.8Sr0.2NiO2", "Ni+1.2 Sr+2 Nd+3 O-2"),
        ("La0.8Sr0.2NiO2", "Ni+1.2 Sr+2 La+3 O-2"),
        ("BaTiO2.4H0.6", "Ba+2 Ti+3.4 O-2 H-1"),
        ("NiAl", ""),
        ("TiO5", ""),
    ],
)
def test_the_states_are_those_that_a_chemist_assigns(formula, states):
    assert solved(formula).texts().tolist() == [states]


def test_mixed_valence_and_several_anions_balance():
    found = solved("Fe3O4", "La0.7Sr0.3MnO3", "YBa2Cu3O7", "LaOF", "NH4Cl", "BaSO4", "XeF2")
    assert found.imbalance.tolist() == [0] * 7


def test_the_imbalance_is_per_atom_and_signed():
    rows = plain_fractions(["KAlO3", "Ca2Cl", "MgO1.01"])
    assert Valences.of(rows).imbalance == pytest.approx([-2 / 5, 1, -0.02 / 2.01], abs=1e-6)
    assert is_charge_balanced(rows).tolist() == [False, False, True]


def test_a_state_holds_only_beside_anions_that_it_is_found_with():
    real, absurd = ["UF6", "WCl6", "SF6", "TaI5", "CH4"], ["UI6", "CrI6", "CH6", "OF4", "CuI3"]
    assert is_charge_balanced(plain_fractions(real + absurd)).tolist() == [True] * 5 + [False] * 5


def test_elements_and_alloys_have_nothing_to_balance():
    found = solved("O2", "Ar", "Ni3Al", "MgB2", "CsAu")
    assert np.isnan(found.imbalance).all() and not found.excess.any()


def test_charges_change_smoothly_along_a_solid_solution():
    charges = solved(*(f"La{1 - x:.2f}Sr{x:.2f}MnO3" for x in np.arange(1, 100) / 100)).charges
    assert abs(np.diff(charges, axis=0)).max() == pytest.approx(0.01)
