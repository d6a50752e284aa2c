"""The shipped model, through the Python function and the command."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml.errors import InputError
from lithoml.supercon.estimate import SUPERCON
from lithoml.supercon.predict import predict_supercon

CLASSICS = {"MgB2": 39, "Nb3Sn": 18, "YBa2Cu3O7": 92, "Ba0.6K0.4Fe2As2": 38}
RESULTS = ["p_superconductor", "Tc_K", "Tc_low", "Tc_high"]
both_methods = pytest.mark.parametrize("method", ["ensemble", "deepset"])


@both_methods
def test_the_classics_fall_inside_their_intervals(method):
    table = predict_supercon(list(CLASSICS), method=method).table
    assert pd.Series(CLASSICS.values()).between(table["Tc_low"], table["Tc_high"]).all()
    assert table["superconductor"].all()
    assert (table["flags"] == "").all()


@both_methods
def test_insulators_score_low(method):
    table = predict_supercon(["NaCl", "SiO2", "Al2O3", "C6H12O6"], method=method).table
    assert table["p_superconductor"].max() <= 0.1


def test_undoped_cuprates_score_low():
    table = predict_supercon(["La2CuO4", "YBa2Cu3O6", "Nd2CuO4"]).table
    assert table["p_superconductor"].max() < 0.5


def test_far_chemistry_is_out_of_domain():
    table = predict_supercon(["LaH10", "H3S", "CaH6", "Li2MgH16", "HeNe", "FrAt"]).table
    assert table["flags"].str.contains("out_of_domain").all()


@both_methods
def test_an_answer_ignores_order_scale_and_the_other_rows(method):
    alone = predict_supercon("La1.85Sr0.15CuO4", method=method).table[RESULTS]
    among = predict_supercon(["Nb", "O8Cu2Sr0.3La3.7", "Nb{x}N"], method=method).table[RESULTS]
    assert among.iloc[1].tolist() == alone.iloc[0].tolist()


def test_rows_that_cannot_be_answered_are_empty_and_flagged():
    table = predict_supercon(["granite", "NbN", "CfO2", ""]).table
    assert table["flags"].tolist() == ["bad_formula", "", "unsupported_element", "no_formula"]
    assert table[RESULTS].notna().sum(axis=1).tolist() == [0, 4, 0, 0]
    assert predict_supercon("CfO2").table["flags"].tolist() == ["unsupported_element"]


def test_a_prior_shifts_the_odds_by_its_ratio():
    p = np.array([predict_supercon("ZrRuSb", prior=s).table[RESULTS[0]][0] for s in (0.2, 0.5)])
    odds = p / (1 - p)
    assert odds[1] / odds[0] == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize(
    "options", [{"method": "forest"}, {"prior": 1.0}, {"method": "deepset", "prior": 0.1}]
)
def test_unusable_options_are_refused(options):
    with pytest.raises(InputError):
        predict_supercon("MgB2", **options)


def test_a_no_is_for_a_probability_under_the_cut_or_for_closed_shells():
    table = predict_supercon("{Ca|K|Mn|Fe|Nb|Zn}{Pt|As|O|Cl|Se}2").table
    cut = SUPERCON.recipe.open(None).arrays["cut"][0]
    denied = table[table["superconductor"].eq(False).fillna(False)]
    assert set(denied["basis"]) <= {"unlike known superconductors", "closed shells"}
    assert 0.005 < cut < 0.1
    assert denied.query("basis != 'closed shells'")["p_superconductor"].max() <= cut
    assert table.query("superconductor.isna()")["p_superconductor"].min() >= cut.round(4)


def test_a_closed_shell_on_record_needs_doping():
    assert predict_supercon(["SrTiO3", "NbN"]).table["flags"].tolist() == ["needs_doping", ""]


def test_later_discoveries_are_not_denied():
    later = ["CeRh2As2", "Nb0.65Ti0.25Zr0.1", "SrTi0.99Nb0.01O3", "Ti4Co2O", "CsV3Sb5"]
    assert predict_supercon(later).table["superconductor"].fillna(True).all()


def test_a_prior_does_not_turn_the_undecided_into_a_no():
    verdicts = [predict_supercon("ZrRuSb", prior=x).table["superconductor"] for x in (None, 1e-4)]
    assert [x.fillna(True).all() for x in verdicts] == [True, True]


def test_the_model_remembers_its_records_without_the_data_sets(monkeypatch, tmp_path):
    monkeypatch.setenv("LITHOML_DATA", str(tmp_path))
    table = predict_supercon(["Sr2RuO4", "UPt3", "BaFe2As2"]).table
    assert table["Tc_known_K"].isna().all()
    assert table["superconductor"].tolist() == [True, True, pd.NA]
    assert table["basis"].tolist()[:2] == ["on record"] * 2
    assert table["flags"][2] == "under_pressure"


def test_a_well_made_sample_is_aimed_at():
    table = predict_supercon(["Nb3Ge", "Nb3Ga", "V3Si"]).table
    assert (table["Tc_K"] > 15).all()


def test_the_overdoped_side_has_no_second_dome():
    tc = predict_supercon("La{2-x}Sr{x}CuO4 (x = 0.28-0.5)").table["Tc_K"]
    assert tc.max() < 10


def test_a_template_gives_the_doping_dome():
    result = predict_supercon("La{2-x}Sr{x}CuO4 (x = 0.05-0.3)")
    assert 0.13 <= result.table["x"][result.table["Tc_K"].idxmax()] <= 0.2
    assert "La₂₋ₓSrₓCuO₄" in result.figures[0].render().decode()


def test_an_export_of_minerals_keeps_its_order_and_gets_ranks():
    export = pd.DataFrame(
        {
            "Mineral Name": ["Salt", "Odd", "Metal"],
            "IMA Chemistry (plain)": ["NaCl", "?!", "PdTeBi"],
        }
    )
    result = predict_supercon(export, minerals=True)
    assert result.table["rank"].tolist() == [2, pd.NA, 1]
    assert result.summary[-1].startswith("PdBiTe ranks 1")


def test_the_command_writes_a_table_and_figures(run, tmp_path):
    inputs = ["MgB2", "Nb{x}Ti{y}Zr{1-x-y}", "--step", 0.25]
    done = run("supercon", *inputs, "-o", tmp_path / "out.csv", "--figures", tmp_path)
    assert done.status == 0
    assert "% of such candidates" in done.out
    table = pd.read_csv(tmp_path / "out.csv")
    assert {"formula", "composition", *RESULTS, "flags"} <= set(table)
    assert len(table) == 16
    assert {path.stem for path in tmp_path.glob("*.svg")} == {"map_1", "candidates"}


def test_the_command_names_the_fault_in_a_lone_formula(run):
    done = run("supercon", "Mg(B2")
    assert done.status != 0
    assert "character 3" in done.err


def test_predicting_loads_no_training_code():
    script = (
        "import sys; from lithoml.supercon.predict import predict_supercon;"
        "predict_supercon('MgB2'); sys.exit(bool({'sklearn', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.real_data
def test_a_memory_is_told_from_a_prediction():
    table = predict_supercon(["Mg2B4", "Mg0.77Hf0.23B2"]).table
    assert table["Tc_known_K"].notna().tolist() == [True, False]
    assert table["Tc_known_K"][0] == pytest.approx(39, abs=1)
    assert table["closest_known"].str.count(" K\\)").tolist() == [3, 3]


@pytest.mark.real_data
def test_the_ima_list_is_ranked():
    result = predict_supercon(minerals=True)
    assert len(result.table) == 5763
    assert result.table["p_superconductor"].dropna().is_monotonic_decreasing
    assert sum(" ranks " in line for line in result.summary) == 3


def test_a_model_saved_in_format_1_gives_the_same_answers():
    samples = Path(__file__).parent / "samples"
    expected = pd.read_csv(samples / "format_1_answers.csv")
    table = predict_supercon(expected["formula"], model=samples / "format_1.lithoml").table
    pd.testing.assert_frame_equal(table[list(expected)], expected, check_dtype=False, atol=0.011)
