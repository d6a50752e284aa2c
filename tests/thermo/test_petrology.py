import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.thermo import gaia, putirka
from lithoml.thermo.analyses import Analyses, oxide_array
from lithoml.thermo.screening import cautions, refusals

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
    kbar, celsius = putirka.solve(Analyses.of_crystals(oxide_array(cpx)), with_liquid=False)
    c = putirka.crystal_terms(oxide_array(cpx))
    assert putirka.equation_32a(c, celsius + 273.15) == pytest.approx(kbar)
    assert putirka.equation_32d(c, kbar) == pytest.approx(celsius + 273.15)


def test_no_octahedral_aluminium_has_no_solution(cpx):
    crystals = Analyses.of_crystals(oxide_array(cpx | {"Al2O3": 0.1, "SiO2": 49}))
    assert np.isnan(putirka.solve(crystals, with_liquid=False)).all()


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


@pytest.mark.parametrize(
    ("reason", "oxides"),
    [
        ("olivine", (39.5, 0, 0, 15.2, 44.6, 0.3, np.nan, 0)),
        ("feldspar", (51.0, 0, 30.6, 0.6, 0.1, 13.6, 3.7, 0.2)),
        ("feldspar", (65.0, np.nan, 19.0, 0.1, np.nan, 0.3, 3.4, 12.0)),
        ("amphibole", (42.5, 2.6, 12.4, 11.8, 14.3, 11.4, 2.4, 0.5)),
        ("amphibole", (48.2, 1.3, 6.8, 13.6, 14.7, 11.3, 1.4, np.nan)),
        ("amphibole", (43.6, 2.7, 12.7, 12.1, 14.7, 11.7, 2.5, np.nan)),  # normalised to 100
        ("amphibole", (57.9, 0, 0.5, 2.1, 23.3, 13.3, 0.1, 0)),  # tremolite
        ("orthopyroxene", (53.8, 0.2, 1.4, 17.5, 25.3, 1.5, 0.02, 0)),
        ("not_clinopyroxene", (41.0, 0.2, 22.5, 13.0, 16.5, 6.0, 0, 0)),  # garnet
        ("not_clinopyroxene", (50.4, 1.5, 15.2, 10.1, 7.7, 11.6, 2.7, 0.1)),  # basalt
        ("not_clinopyroxene", (47.5, 1.7, 17.0, 10.4, 5.8, 10.6, 3.6, 1.9)),  # trachybasalt
        ("not_clinopyroxene", (36.5, 4.0, 14.5, 18.0, 12.5, 0, 0.5, 9.0)),  # biotite
        ("not_clinopyroxene", (0.1, 11.0, 3.0, 79.0, 2.5, 0, 0, 0)),  # magnetite
        ("not_clinopyroxene", (51.4, 0, 0.1, 0.2, 0.1, 48.0, 0, 0)),  # wollastonite
        ("bad_total", (25.7, 0.2, 1.9, 2.6, 7.9, 11.4, 0.1, 0)),
        ("missing_oxide", (51.5, 0.5, 3.7, 5.2, 15.8, np.nan, 0.2, 0)),
        (None, (52.0, 0.3, 1.2, 18.0, 22.0, 5.8, 0.1, 0)),  # pigeonite
        (None, (55.5, 0.2, 10.0, 4.0, 9.5, 15.0, 5.6, 0)),  # omphacite
        (None, (44.0, 3.6, 9.0, 8.4, 11.2, 22.8, 0.5, 0)),  # titanaugite
        (None, (48.0, 0.3, 0.5, 28.5, 1.5, 19.5, 0.5, 0)),  # hedenbergite
        (None, (51.0, 0.4, 8.0, 6.0, 21.0, 12.6, 0.8, 0)),  # subcalcic augite from the mantle
    ],
)
def test_each_mineral_gets_its_own_reason(reason, oxides):
    found = [code for code, rows in refusals(analysis(*oxides)).items() if rows[0]]
    assert found == ([reason] if reason else [])


def test_cautions():
    raised = cautions(analysis(50.0, 0.3, 1.2, 17.3, 21.2, 5.6, 0, 0))
    assert {c for c, rows in raised.items() if rows[0]} == {
        "pigeonite",
        "marginal_total",
        "no_sodium",
    }
