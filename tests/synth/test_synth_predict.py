import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml.errors import InputError, ModelFileError
from lithoml.learning.model.file import Model
from lithoml.synth import entries, predict
from lithoml.synth.compounds import plain_fractions
from lithoml.synth.estimate import SHIPPED_MODEL, THRESHOLD, estimate
from lithoml.synth.predict import EXAMPLE, predict_synth

SAMPLES = Path(__file__).parent / "samples"


def scores(*formulas):
    return predict_synth(formulas).table["score"].to_numpy()


@pytest.mark.parametrize(
    ("real", "wrong"),
    [
        ("BaTiO3", "NaAlO3"),
        ("NaCl", "NaCl5"),
        ("Ce0.85Gd0.15O1.925", "Ce0.85Pt0.15O1.925"),
        ("Li6.4La3Zr1.4Ta0.6O12", "Li6.4Ir3Zr1.4Ta0.6O12"),
        ("Y2.94Ce0.06Al5O12", "Y2.94Ce0.06K5O12"),
    ],
)
def test_real_compounds_outscore_wrong_ones(real, wrong):
    high, low = scores(real, wrong)
    assert 1 >= high > THRESHOLD > low >= 0


def test_a_score_ignores_order_scale_and_the_other_rows():
    alike = scores("SrTiO3", "O3TiSr", "Sr0.2Ti0.2O0.6", "Sr4Ti4O12", *EXAMPLE)[:4]
    assert alike == pytest.approx(scores("SrTiO3")[0], abs=1.1e-4)


def test_a_row_that_cannot_be_scored_costs_only_itself(monkeypatch):
    monkeypatch.setattr(predict, "_BLOCK_ROWS", 2)
    table = predict_synth(["quartz", "CfO2", "mp-149", "NaN", "", "NaCl", "He3Ar"]).table
    assert table["score"].notna().tolist() == [False, False, False, True, False, True, True]
    assert table["flags"].tolist() == [
        *("bad_formula", "unsupported_element", "unknown_id", "charge_unbalanced"),
        *("no_formula", "", "out_of_domain"),
    ]


def test_a_cif_is_scored_by_its_composition():
    result = predict_synth(str(files("lithoml.perovskite") / "synthetic_example.cif"))
    (row,) = result.table.itertuples()
    assert "composition_only" in row.flags
    assert row.score == scores(row.formula)[0]


def test_an_id_with_nowhere_to_look_says_what_to_do():
    with pytest.raises(InputError, match=r"MP_API_KEY.*lithoml data fetch mp_made"):
        predict_synth("mp-149")


def test_the_table_gives_ids_and_polymorphs(mp_table):
    table = predict_synth(["Ti2O4", "mp-aaaaaaft", "mvc-12", "NaCl", "mp-5"]).table
    assert table["formula"].tolist() == ["Ti2O4", "Si", "CaTi2O11", "NaCl", ""]
    assert table["mp_ids"].tolist() == ["mp-2657 mp-9173", "mp-149", "mvc-12", "", ""]
    assert table["mp_ids_made"].tolist() == ["mp-2657", "mp-149", "", "", ""]
    assert table["recorded_as_made"].tolist()[:4] == [True, True, False, False]


def test_the_table_never_changes_the_score(request):
    without = scores("TiO2", "CaTi2O11")
    request.getfixturevalue("mp_table")
    assert scores("TiO2", "CaTi2O11").tolist() == without.tolist()


def test_no_rows_give_empty_columns():
    assert {len(column) for column in estimate(plain_fractions([])).values()} == {0}


def test_an_incomplete_model_is_refused():
    with pytest.raises(ModelFileError, match="incomplete"):
        predict_synth("NaCl", model=Model("synth", {}, {}))


def test_a_model_saved_in_format_1_gives_the_same_answers():
    expected = pd.read_csv(SAMPLES / "format_1_answers.csv")
    table = predict_synth(expected["formula"], model=SAMPLES / "format_1.lithoml").table
    pd.testing.assert_frame_equal(table[list(expected)], expected, check_dtype=False, atol=2e-4)


def test_the_command_writes_a_table_and_figures(run, tmp_path):
    templates = "{La|Nd}{1-x}Sr{x}MnO3", "Ba{1-x}Ca{x}Ti{1-y}Zr{y}O3"
    status, _, _ = run(
        "synth", *templates, "--step", 0.25, "-o", tmp_path / "out.csv", "--figures", tmp_path
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert (status, len(table), table["score"].count()) == (0, 35, 35)
    drawn = {path.stem for path in tmp_path.glob("*.png")}
    assert drawn == {"candidates", "scores", "series_1", "series_2"}


def test_the_example_needs_no_data_and_no_training_code():
    program = (
        "import sys; from lithoml.synth.predict import EXAMPLE, predict_synth;"
        "assert predict_synth(EXAMPLE).table['score'].notna().all();"
        "print({'sklearn', 'matplotlib', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
    assert SHIPPED_MODEL.stat().st_size < 6e6


@pytest.mark.real_data
def test_the_real_table_is_searched():
    assert entries.has_table()
    recorded = entries.is_recorded_as_made(plain_fractions(["BaTiO3", "Ba7Ti2O93"]))
    assert np.array_equal(recorded, [True, False])
    assert predict_synth("mp-aaaaaaft").table["formula"].tolist() == ["Si"]


def test_well_known_solid_solutions_are_makeable_at_simple_ratios_too():
    known = ["La0.75Sr0.25MnO3", "La0.6Sr0.4Co0.2Fe0.8O3", "Ba0.5Sr0.5TiO3", "Ce0.75Zr0.25O2"]
    table = predict_synth([*known, "LaMnO3"]).table
    assert table["makeable"].all()
    assert table["score_host"][0] == table["score"][4]
    assert table["score_host"].isna().tolist() == [False] * 4 + [True]
