import pytest

from lithoml import predict_supercon
from lithoml.supercon import cleaning, data
from lithoml.supercon.compounds import Transitions


def compounds(tc_of):
    return Transitions.parse(tc_of, tc_of.values())


def test_equal_compositions_merge_by_the_upper_quartile_of_reported_values():
    merged = compounds({"MgB2": 39, "B4Mg2": 38, "Mg0.1B0.2": 20, "B2Mg": 0, "NaCl": 0}).merged()
    assert dict(zip(merged.formulas, merged.tc, strict=True)) == {"MgB2": 38.5, "NaCl": 0}


def test_without_compares_compositions_not_text():
    left = compounds({"MgB2": 39, "NbN": 16}).without(compounds({"B4Mg2": 0}))
    assert left.formulas.tolist() == ["NbN"]


def caught(rule, good, bad):
    rows = compounds(good | bad)
    return rows.formulas[rule(rows)].tolist() == list(bad)


def test_misprints_and_cuprates_without_their_doping_are_caught():
    good = {"HgBa2Ca2Cu3O8": 134, "SmFeAsO0.8F0.2": 55, "La2CuO4.1": 40, "YBa2Cu3O6.5": 55}
    bad = {"KFe2As2": 300, "NbS2": 60, "YBa2Cu3O70": 90, "La2CuO4+z": 35, "SrCuO2": 60}
    assert caught(cleaning.is_misreported, good, bad)
    good, bad = {"La1.8Sr0.2CuO4": 30}, {"La1.6Sr0.4CuO4-y": 20, "NdFeAsO1-y": 50}
    assert caught(cleaning.is_nonstoichiometric, good, bad)


def test_a_lost_element_or_decimal_point_is_caught():
    good = {"Ba0.6K0.4BiO3": 30, "LiTi2O4": 13, "Nd0.8Sr0.2NiO2": 18, "Rb3C60": 29, "Nb4Ge": 17}
    bad = {"Ba0.7K0.3O3": 30, "CuAlO2": 90, "Nd185Ce0.15CuO4": 20}
    assert caught(cleaning.is_too_high_for_its_kind, good, bad)


def test_values_that_need_pressure_are_caught():
    assert caught(cleaning.needs_pressure, {"Nb": 9.2, "Th4H15": 8}, {"Si": 7, "SiH4": 17})
    good = {"LiFeAs": 18, "KFe2As2": 3.8, "LaFePO": 6, "NbSe2": 7, "SnTe": 0.2, "SnAs": 3.6}
    bad = {"EuFe2As2": 30, "CaFeAsF": 27, "InSb": 4, "Sb2Te3": 7, "CrAs": 2}
    assert caught(cleaning.is_parent_compound, good, bad)


def test_hosts_that_superconduct_only_when_doped_are_caught():
    good = {"Li0.16ZrNCl": 14, "SrTiO3": 0.4, "ZrN": 10, "InBi": 1.9, "MoAs2": 0.4, "LiTi2O4": 12}
    bad = {"ZrNCl": 13, "LaAlO3": 0.3, "KCa2Nb3O10": 1, "BiTeI": 5, "Bi2Te2Se": 5, "MoS2": 12}
    assert caught(cleaning.is_parent_compound, good, bad)


def test_a_lone_spike_in_a_series_is_caught():
    good = {f"Nb{100 - n}Ti{100 + n}": 9 for n in range(12) if n != 6}
    assert caught(cleaning.is_lone_spike, good, {"Nb94Ti106": 25})


def test_the_record_is_that_of_a_well_made_sample_with_its_range(supercon_table):
    row = predict_supercon("Ge2Nb6").table.iloc[0]
    assert row[["Tc_known_K", "Tc_known_min", "Tc_known_max", "n_measured"]].tolist() == [
        21,
        6,
        22,
        5,
    ]


def test_a_verdict_never_contradicts_a_record_at_ambient_pressure(supercon_table):
    table = predict_supercon(["Sr2RuO4", "SrFe2As2"]).table
    assert table[["superconductor", "basis", "flags"]].iloc[0].tolist() == [True, "on record", ""]
    assert table["flags"][1] == "under_pressure"
    assert not table["superconductor"].fillna(False)[1]


def test_the_closest_known_share_an_element_and_come_nearest_first(supercon_table):
    table = predict_supercon(["Nb3Ga", "Mg0.9Al0.1B2", "KCl", "FeCl2"]).table
    assert table["closest_known"].tolist() == ["Nb3Ge (21 K); NbN (16 K)", "MgB2 (39 K)", "", ""]


@pytest.mark.real_data
def test_the_benchmarks_have_their_published_sizes():
    assert len(data.stanev_benchmark()) == pytest.approx(12_042, abs=4)
    hosono = data.hosono()
    assert (len(hosono), len(hosono.superconductors())) == (207, 39)
