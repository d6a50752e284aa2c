import numpy as np
import pytest

from lithoml.supercon import data
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.known import closest, measured_tc


def compounds(tc_of):
    return Compounds.parse(tc_of, tc_of.values())


def test_equal_compositions_merge_by_the_median_of_reported_values():
    merged = compounds({"MgB2": 39, "B4Mg2": 38, "Mg0.1B0.2": 20, "B2Mg": 0, "NaCl": 0}).merged()
    assert dict(zip(merged.formulas, merged.tc, strict=True)) == {"MgB2": 38, "NaCl": 0}


def test_without_compares_compositions_not_text():
    left = compounds({"MgB2": 39, "NbN": 16}).without(compounds({"B4Mg2": 0}))
    assert left.formulas.tolist() == ["NbN"]


def test_cleaning_drops_misprints_and_high_pressure_values():
    good = {"HgBa2Ca2Cu3O8": 134, "SmFeAsO0.8F0.2": 55, "MgB2": 39, "Nb": 9.2, "Th4H15": 8}
    bad = {"KFe2As2": 300, "NbS2": 60, "YBa2Cu3O70": 90, "Si": 7, "SiH4": 17, "TiN": 0}
    assert data.cleaned(compounds(good | bad)).formulas.tolist() == list(good)


def test_cleaning_drops_cuprates_written_without_their_doping():
    good = {"La1.85Sr0.15CuO4": 38, "La2CuO4.1": 40, "YBa2Cu3O6.5": 55, "Bi2Sr2CaCu2O8": 85}
    bad = {"La2CuO4+z": 35, "YBa2Cu3O6+z": 90, "SrCuO2": 60}
    assert data.cleaned(compounds(good | bad)).formulas.tolist() == list(good)


def test_the_closest_known_share_an_element_and_come_nearest_first():
    known = compounds({"Nb3Sn": 18, "MgB2": 39, "NbN": 16, "Pb": 7.2})
    asked = compounds({"Sn2Nb6": 0, "Mg0.9Al0.1B2": 0, "KCl": 0}).fractions
    assert closest(asked, known) == ["Nb3Sn (18 K); NbN (16 K)", "MgB2 (39 K)", ""]
    np.testing.assert_array_equal(measured_tc(asked, known), [18, np.nan, np.nan])


@pytest.mark.real_data
def test_the_benchmarks_have_their_published_sizes():
    assert len(data.stanev_benchmark()) == pytest.approx(12_042, abs=1)
    hosono = data.hosono()
    assert (len(hosono), len(hosono.superconductors())) == (207, 39)
