from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_perovskite, train_perovskite
from lithoml.errors import InputError
from lithoml.perovskite.crystal_data import published_crystals
from lithoml.perovskite.predict import EXAMPLE

SCORES = ["p_perovskite", "t", "tau", "p_network"]
SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("O3TiSr", ["Sr", "Ti", "O3", 2, 4, ""]),
        ("La0.7Sr0.3MnO3", ["La0.7 Sr0.3", "Mn", "O3", 2.7, 3.3, ""]),
        ("Cs2AgBiBr6", ["Cs", "Ag0.5 Bi0.5", "Br3", 1, 2, ""]),
        ("Nd2NaIrO6", ["Nd", "Na0.5 Ir0.5", "O3", 3, 3, ""]),
        ("Na3AlF6", ["Na", "Na0.5 Al0.5", "F3", 1, 2, ""]),
        ("CsPbI2Br", ["Cs", "Pb", "I2 Br", 1, 2, ""]),
        ("CsDyI3", ["Cs", "Dy", "I3", 1, 2, ""]),
        ("EuTiO3", ["Eu", "Ti", "O3", 2, 4, ""]),
        ("La2Ti3O9", ["La0.667", "Ti", "O3", 3, 4, "nonstoichiometric"]),
        ("Ca2Fe2O5", ["Ca", "Fe", "O2.5", 2, 3, "nonstoichiometric"]),
        ("BaZrS3", ["Ba", "Zr", "S3", 2, 4, ""]),
        ("FA0.9Cs0.1PbI3", ["FA0.9 Cs0.1", "Pb", "I3", 1, 2, "out_of_domain"]),
        ("MAPbI3", ["MA", "Pb", "I3", 1, 2, "out_of_domain"]),
        ("CH3NH3PbI3", ["MA", "Pb", "I3", 1, 2, "out_of_domain"]),
    ],
)
def test_sites_and_charges(formula, expected):
    names = ["A_site", "B_site", "X_site", "A_charge", "B_charge", "flags"]
    assert predict_perovskite(formula).table[names].iloc[0].tolist() == expected


def test_tolerance_factors_follow_their_equations():
    a, b, x = 1.34, 0.605, 1.40  # Shannon: Ca2+ in twelvefold, Ti4+ and O2- in sixfold coordination
    row = predict_perovskite("CaTiO3").table.iloc[0]
    assert row[["A_radius", "B_radius", "X_radius"]].tolist() == [a, b, x]
    assert row["t"] == pytest.approx((a + x) / (2**0.5 * (b + x)), abs=1e-3)
    assert row["tau"] == pytest.approx(x / b - 2 * (2 - (a / b) / np.log(a / b)), abs=1e-3)


def test_well_known_solid_solutions_are_likely():
    known = ["PbZr0.52Ti0.48O3", "K0.5Na0.5NbO3", "Pb3MgNb2O9", "BaBiO3", "CsPb0.5Sn0.5I3"]
    known += ["Li0.33La0.56TiO3", "Ba0.5Sr0.5Co0.8Fe0.2O2.6"]
    assert predict_perovskite(known).table["p_perovskite"].min() > 0.5


def test_a_ferrite_or_cobaltite_is_judged_with_the_oxygen_that_it_keeps():
    cathodes = ["Ba0.5Sr0.5Co0.8Fe0.2O3-δ", "SrCo0.8Fe0.2O3", "BaCo0.4Fe0.4Zr0.1Y0.1O3"]
    table = predict_perovskite([*cathodes, "BaCoO3", "SrNiO3"]).table
    assert (table["p_perovskite"] > 0.5).tolist() == [True, True, True, False, False]
    assert "lost some oxygen" in table["reason"][0]


def test_many_vacancies_may_leave_a_perovskite_or_order_into_a_bronze():
    table = predict_perovskite(["Li0.1La0.3NbO3", "La0.5Ti0.5Nb0.5O3", "K2LaNb5O15"]).table
    assert (table["p_perovskite"] > 0.5).tolist() == [True, True, False]


def test_textbook_cases():
    yes = [
        "BaZrS3",
        "SrHfS3",
        "CsGeI3",
        "CsGeBr3",
        "CaCu3Ti4O12",
        "Cs2AgInCl6",
        "Na0.7WO3",
        "BiFeO3",
    ]
    garnets = ["Y3Al5O12", "Y2.97Nd0.03Al5O12", "Lu3Al2Ga3O12", "Ca3Fe2Si3O12"]
    no = [*garnets, "BeZrS3", "MgSiO3", "CaSiO3", "BaTiS3", "FeTiO3", "Sr0.6Ba0.4Nb2O6"]
    table = predict_perovskite(yes + no).table
    assert (table["p_perovskite"] > 0.5).tolist() == [True] * len(yes) + [False] * len(no)
    assert table["reason"].str.endswith(".").all()
    assert "too few large cations" in table["reason"][len(yes)]


def test_a_layered_oxide_is_no_perovskite_with_vacancies():
    layered = ["La1.5Sr0.5NiO4", "Nd1.5Ca0.5MnO4", "La0.5Sr1.5MnO4", "La0.5Sr2.5Mn2O7"]
    deficient = ["Ba3Ca1.18Nb1.82O8.73", "BaCe0.9Nd0.1O2.95", "LaCa2Fe3O8"]
    flags = predict_perovskite(layered + deficient).table["flags"]
    assert (flags == "not_abx3").tolist() == [True] * 4 + [False] * 3


def test_order_scale_and_company_do_not_matter():
    table = predict_perovskite(["La0.5Sr0.5CoO3", "KNbO3", "O6Co2SrLa"]).table[SCORES]
    alone = predict_perovskite("Sr2La2Co4O12").table[SCORES]
    assert table.iloc[0].tolist() == table.iloc[2].tolist() == alone.iloc[0].tolist()


def test_what_cannot_be_a_perovskite_gets_a_reason():
    table = predict_perovskite(["NaCl", "Mg2SiO4", "Fe2O3", "Cu", "XeF2", "NaMgO3", "quartz"]).table
    assert table["flags"].tolist() == ["not_abx3"] * 5 + ["not_charge_balanced", "bad_formula"]
    assert table["p_perovskite"].fillna(-1).tolist() == [-1] * 5 + [0, -1]


@pytest.mark.parametrize("template", ["Zn{x}Cu{1-x}Ti{y}Zr{1-y}O3", "K{x}Tl{1-x}Ca{y}Hg{1-y}O3"])
def test_a_map_scores_every_point(template, run, tmp_path):
    out, report = tmp_path / "map.csv", tmp_path / "map.html"
    assert run("perovskite", template, "--step", 0.01, "-o", out, "--report", report).status == 0
    table = pd.read_csv(out)
    assert table[["p_perovskite", "p_network"]].count().tolist() == [10_201] * 2
    assert not table["A_site"].str.contains("Ti|Zr|Ca|Hg").any()
    assert report.read_text(encoding="utf-8").count("<figure>") >= 1


def test_crystals_and_formulas_mix_in_order(tmp_path):
    result = predict_perovskite([*EXAMPLE, "Ba{1-x}Mg{x}TiO3"], step=0.5)
    assert result.table["family"].notna().tolist() == [False] * 8 + [True] + [False] * 3
    result.save(tmp_path / "t.xlsx", figures=tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "candidates.png",
        "series_1.png",
        "tau_t.png",
    }


def test_training_on_own_labels(tmp_path):
    table = predict_perovskite("{Ca|Sr|Ba|Mg|Pb|Cd|Zn}{Ti|Zr|Hf|Sn|Ge|Si|Ru|Ce}O3").table
    own = pd.DataFrame(
        {"Formula": table["formula"], "Perovskite": np.where(table["t"] < 0.9, "yes", "no")}
    )
    train_perovskite(own, target="perovskite", jobs=1).save(model=tmp_path / "m")
    taught = predict_perovskite(["MgZrO3", "SrTiO3"], model=tmp_path / "m").table
    assert taught["p_perovskite"].round().tolist() == [1, 0]
    with pytest.raises(InputError, match="at least 15"):
        train_perovskite(own.head(20), target="perovskite")


def test_a_model_saved_in_format_1_answers_as_it_did():
    expected = pd.read_csv(SAMPLES / "format_1_answers.csv")
    found = predict_perovskite(EXAMPLE, model=SAMPLES / "format_1.lithoml").table
    np.testing.assert_allclose(found[SCORES], expected[SCORES], atol=2e-3)


@pytest.mark.real_data
def test_the_label_corrections_and_the_mended_local_functions():
    crystals = published_crystals()
    assert np.sum(crystals.authors_label & ~crystals.label) == 61
    assert 15 < np.sum(~crystals.authors_label & crystals.label) < 35
    weighted = crystals.multiplicities[:, :, None] * crystals.sites.sums
    np.testing.assert_allclose(weighted, np.swapaxes(weighted, 1, 2), rtol=0.25)


def test_doped_ion_conductors_are_perovskites_under_their_nominal_formulas():
    table = predict_perovskite(["BaZr0.8Y0.2O3", "La0.8Sr0.2Ga0.8Mg0.2O3-δ", "Ba2YZrO6"]).table
    assert (table["p_perovskite"] > 0.9).tolist() == [True, True, False]
    assert table["flags"].tolist()[::2] == ["nonstoichiometric", "not_charge_balanced"]
