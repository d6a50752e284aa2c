import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.chemistry.minerals import cations, from_cations, normalised, oxide_array
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.depth import Crust
from lithoml.thermo.methods import gaia, putirka

NAMES = ("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O", "K2O")


def analysis(*values):
    return oxide_array(dict(zip(NAMES, values, strict=True)))


def test_putirka_components_and_equations(cpx, liquid):
    c, x = putirka.crystal_terms(oxide_array(cpx)), putirka.melt_terms(oxide_array(liquid))
    found = [c[name][0] for name in ("Jd", "CaTs", "DiHd", "EnFs")]
    assert found == pytest.approx([0.01706, 0.03037, 0.81444, 0.10383], abs=1e-4)
    kelvin, kbar, water = np.array([1400.0]), np.array([5.0]), np.array([3.8])
    assert putirka.equation_31(c, x, water, kelvin) == pytest.approx(4.311, abs=0.005)
    assert putirka.equation_32a(c, kelvin) == pytest.approx(1.000, abs=0.005)
    assert putirka.equation_33(c, x, water, kbar) == pytest.approx(1364.7, abs=0.1)
    assert putirka.equation_32d(c, kbar) == pytest.approx(1457.8, abs=0.1)


def test_a_solved_pair_satisfies_both_equations(cpx):
    kbar, celsius = putirka.PUTIRKA.by_mode["cpx"](Assemblage.of(cpx=oxide_array(cpx)))[0].values()
    c = putirka.crystal_terms(oxide_array(cpx))
    assert putirka.equation_32a(c, celsius + 273.15) == pytest.approx(kbar)
    assert putirka.equation_32d(c, kbar) == pytest.approx(celsius + 273.15)


def test_no_octahedral_aluminium_has_no_solution(cpx):
    crystals = Assemblage.of(cpx=oxide_array(cpx | {"Al2O3": 0.1, "SiO2": 49}))
    assert np.isnan(putirka.PUTIRKA.by_mode["cpx"](crystals)[0]["P"]).all()


@pytest.mark.parametrize(
    ("oxides", "component"),
    [
        ((55.49, 0, 0, 0, 18.61, 25.90, 0, 0), "Di"),
        ((48.44, 0, 0, 28.96, 0, 22.60, 0, 0), "Hd"),
        ((59.45, 0, 25.22, 0, 0, 0, 15.33, 0), "Jd"),
        ((27.55, 0, 46.74, 0, 0, 25.71, 0, 0), "CaTs"),
        ((59.85, 0, 0, 0, 40.15, 0, 0, 0), "En"),
    ],
)
def test_an_end_member_is_all_one_gaia_component(oxides, component):
    assert gaia.components(gaia.sites(analysis(*oxides)))[component] == pytest.approx(1, abs=0.002)


@given(st.lists(st.floats(0, 60), min_size=8, max_size=8).filter(lambda v: sum(v) > 1))
def test_site_allocation_keeps_four_cations_and_no_component_is_negative(oxides):
    sites = gaia.sites(analysis(*oxides))
    assert sum(v for name, v in sites.items() if name != "charge") == pytest.approx(4)
    assert all(value >= -1e-9 for value in gaia.components(sites).values())


def test_gaia_checks_name_what_fails(cpx):
    def failed(oxides):
        return [name for name, passed in gaia.checks(oxide_array(oxides)).items() if not passed]

    assert failed(cpx) == []
    assert failed({name: 0.95 * value for name, value in cpx.items()}) == ["total"]


def test_gaias_total_counts_the_oxygen_of_ferric_iron():
    ferric = analysis(46.0, 1.5, 6.5, 10.0, 10.6, 22.0, 0.7, 0)
    assert np.nansum(ferric) < 97.5
    assert gaia.checks(ferric)["total"][0]


@given(st.lists(st.floats(0, 60), min_size=8, max_size=8).filter(lambda v: sum(v) > 1))
def test_cations_give_back_their_oxides(oxides):
    given_oxides = analysis(*oxides)
    again = from_cations(cations(given_oxides, oxygens=23))
    np.testing.assert_allclose(again, normalised(given_oxides), atol=1e-8)


def test_depth_in_a_layered_crust():
    crust = Crust.parse("2700:35,3300")
    moho = 2700 * 9.81 * 35e3 / 1e8
    kbar = np.array([0, moho, moho + 3300 * 9.81 * 10e3 / 1e8, np.nan])
    np.testing.assert_allclose(crust.km(kbar), [0, 35, 45, np.nan], atol=1e-9)
    np.testing.assert_allclose(crust.kbar(crust.km(kbar)), kbar, atol=1e-9)


@given(st.text("0123456789:,. -e", max_size=20))
def test_layers_are_read_whole_or_refused(text):
    try:
        crust = Crust.parse(text)
    except ValueError as error:
        crust = str(error)
    assert "2400:5" in crust if isinstance(crust, str) else min(crust.densities) >= 1000


@pytest.mark.parametrize("text", ["2.7", "2700:35", "2700,3300", "2400:30,2800:5,3300", ""])
def test_layers_that_make_no_crust(text):
    with pytest.raises(ValueError, match="each down to its depth"):
        Crust.parse(text)
