"""The published equations, formulae and names, against values from outside implementations."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_thermo
from lithoml.chemistry.minerals import PROBE_OXIDES, cations, oxide_array
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods import mantle, putirka
from lithoml.thermo.phases.formulae import formula_table

CHECKS = pd.read_csv(Path(__file__).parent / "cases" / "equations_checks.csv")


def oxides(row):
    return row.iloc[7:].dropna().astype(float).to_frame().T


def assemblage(row):
    tags = ("Cpx", "Opx", "Gt", "Liq")
    return Assemblage.of(
        **{t.lower(): oxide_array({o: row.get(f"{o}_{t}") for o in PROBE_OXIDES}) for t in tags}
    )


def estimate(method, column):
    return lambda row: predict_thermo(oxides(row), method=method).table[column].item()


def formula(column):
    return lambda row: predict_thermo(oxides(row)).tables["Formulae"][column].item()


FOUND = {
    "Mutch2016": estimate("mutch", "P_kbar"),
    "Putirka2016_eq5": estimate("putirka", "T_C"),
    "Ridolfi2021": estimate("ridolfi", "P_kbar"),
    "Ridolfi2021_T(v)": estimate("ridolfi", "T_C"),
    "BreyKohler1990_2px": lambda row: (
        mantle.two_pyroxene_thermometer(assemblage(row))(row["given_P_kbar"]) - 273.15
    ),
    "BreyKohler1990_gt_opx": lambda row: mantle.garnet_barometer(assemblage(row))(row["given_T_K"]),
    "NimisTaylor2000_P": lambda row: mantle.chromium_barometer(
        cations(assemblage(row)["cpx"], 6), row["given_T_K"]
    ),
    "NimisTaylor2000_T": lambda row: (
        mantle.enstatite_thermometer(cations(assemblage(row)["cpx"], 6), row["given_P_kbar"])
        - 273.15
    ),
    "NeavePutirka2017": lambda row: putirka.neave_barometer(
        putirka.crystal_terms(assemblage(row)["cpx"]),
        putirka.melt_terms(assemblage(row)["liq"]),
        row["given_T_K"],
    ),
    "Leake1997": formula("mineral"),
    "Droop1987_pyroxene": formula("Fe3"),
}


@pytest.mark.parametrize(
    "row",
    [row for _, row in CHECKS.iterrows() if row["equation"] in FOUND],
    ids=lambda row: f"{row['equation']}-{row['case']}",
)
def test_check_values(row):
    found = FOUND[row["equation"]](row)
    if row["quantity"] == "name":
        assert found == row["expected"]
    else:
        assert found == pytest.approx(float(row["expected"]), abs=row["tolerance"])


@pytest.fixture
def lherzolites():
    pyroxenes, garnets = (CHECKS[CHECKS["equation"].str.endswith(x)] for x in ("2px", "gt_opx"))
    rows = pyroxenes.filter(regex="_[CO]px").reset_index(drop=True)
    return rows.join(garnets.filter(like="_Gt").reset_index(drop=True))


def test_a_garnet_lherzolite_is_answered_by_both_methods_with_their_published_errors(lherzolites):
    single, three = (predict_thermo(lherzolites, method=x) for x in ("nimis-taylor", "brey-kohler"))
    assert three.table["mode"].tolist() == ["cpx-opx-gt"] * 2
    assert ((single.table["P_kbar"] - three.table["P_kbar"]).abs() < 4).all()
    assert (single.table["P_high"] - single.table["P_kbar"]).tolist() == pytest.approx([2.3] * 2)
    assert three.tables["Formulae"]["mineral"].tolist()[:3] == ["augite", "enstatite", "pyrope"]
    assert "published errors" in single.ranges
    assert "published errors" in three.methods


def test_a_spinel_peridotite_gets_a_temperature_and_no_pressure(cases):
    file = cases / "peridotite_pyroxenes.csv"
    found = predict_thermo(file, method="brey-kohler").table
    assert found["P_kbar"].isna().all()
    assert found["T_C"].between(700, 1050).all()
    assert found["flags"].str.contains("beyond_range").equals(found["T_C"] < 900)
    single = predict_thermo(file, method="nimis-taylor").table
    assert single["P_kbar"][[0, 1, 3]].notna().tolist() == [False, False, True]
    assert "garnet peridotite" in single["reason"][0]


def test_all_shows_the_methods_that_suit_the_rows(lherzolites, mixed):
    def methods(table):
        return set(predict_thermo(table, method="all").tables["Methods"]["method"])

    assert methods(lherzolites) == {"nimis-taylor", "brey-kohler"}
    assert methods(mixed) == {"ensemble", "forest", "gaia", "putirka", "ridolfi"}


def test_a_filter_names_itself():
    row = oxides(CHECKS.iloc[0]).assign(FeOt_Amp=25.0, MgO_Amp=6.0, SiO2_Amp=43.5)
    found = predict_thermo(row, method="ridolfi").table.iloc[0]
    assert np.isnan(found["P_kbar"])
    assert "Mg/(Mg + Fe2+) of 0.54" in found["reason"]


@pytest.mark.parametrize(
    ("group", "analysis", "name", "expected"),
    [
        ("spinel", {"FeOt": 93.09}, "magnetite", {"Fe3": 2, "Fe2": 1, "Mag": 100}),
        ("ilmenite", {"FeOt": 47.35, "TiO2": 52.65}, "ilmenite", {"Fe3": 0, "Ilm": 100}),
        ("pyroxene", {"SiO2": 52.02, "FeOt": 31.1, "Na2O": 13.42}, "aegirine", {"Fe3": 1}),
        ("pyroxene", {"SiO2": 55.49, "MgO": 18.61, "CaO": 25.9}, "diopside", {"Wo": 50}),
        ("garnet", {"SiO2": 35.47, "FeOt": 28.28, "CaO": 33.11}, "andradite", {"Adr": 100}),
        ("olivine", {"SiO2": 39.19, "FeOt": 18.75, "MgO": 42.06}, "forsterite", {"Fo": 80}),
        (
            "feldspar",
            {"SiO2": 53.05, "Al2O3": 30.01, "CaO": 12.38, "Na2O": 4.56},
            "labradorite",
            {"An": 60, "Sum": 5},
        ),
    ],
)
def test_textbook_minerals_get_their_formulae(group, analysis, name, expected):
    found = formula_table(oxide_array(analysis), group).iloc[0]
    assert found["mineral"] == name
    assert found[list(expected)].tolist() == pytest.approx(list(expected.values()), 0.002, 0.003)


def test_the_tables_of_a_paper(mixed):
    result = predict_thermo(mixed, by="Crystal")
    assert len(result.tables["Formulae"]) == (~mixed["Crystal"].str.contains("glass")).sum()
    printed = result.tables["Representative analyses"].set_index("Analysis")
    spots = mixed.set_index("Sample").loc[printed.columns]
    assert printed.loc["SiO2"].tolist() == spots["SiO2"].tolist()
    assert printed.loc[["phase", "group"]].T.value_counts().max() == 2


def test_gravity_sets_the_depth(crystals):
    earth, moon = (predict_thermo(crystals, density=2900, gravity=g).table for g in (9.81, 1.62))
    np.testing.assert_allclose(moon["depth_km"], earth["depth_km"] * 9.81 / 1.62, atol=0.04)
