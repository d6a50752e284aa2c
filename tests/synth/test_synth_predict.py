import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml.datasets.known import plain_fractions
from lithoml.errors import InputError
from lithoml.synth import entries
from lithoml.synth.estimate import SYNTH, estimate
from lithoml.synth.predict import EXAMPLE, predict_synth

SAMPLES = Path(__file__).parent / "samples"
THRESHOLD = 0.5


def scores(*formulas):
    return predict_synth(formulas).table["score"].to_numpy()


@pytest.mark.parametrize(
    ("real", "wrong"),
    [
        ("BaTiO3", "NaAlO3"),
        ("NaCl", "NaCl5"),
        ("Ce0.85Gd0.15O1.925", "Ce0.6Ar0.4O2"),
        ("Li6.4La3Zr1.4Ta0.6O12", "Li6.4Rb3Zr1.4Ta0.6O12"),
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
    monkeypatch.setattr("lithoml.tool.materials.BLOCK_ROWS", 1)
    table = predict_synth(["quartz", "CfO2", "mp-149", "NaN", "", "NaCl", "He3Ar"]).table
    assert table["score"].notna().tolist() == [False, False, False, True, False, True, True]
    assert table["flags"].tolist() == [
        *("bad_formula", "unsupported_element", "unknown_id", "charge_unbalanced"),
        *("no_formula", "", "out_of_domain"),
    ]


@pytest.mark.parametrize(
    ("name", "truth", "most_refused", "most_accepted"),
    [
        ("believable", "believable", 0.03, 0.05),
        ("real_and_absurd", "believable", 0.03, 0.05),
        ("mixing", "mixes", 0.15, 0.3),
    ],
)
def test_a_chemist_would_agree(name, truth, most_refused, most_accepted):
    """The lists are model-labelled, and the model never saw their labels."""
    listed = pd.read_csv(Path(__file__).with_name(f"{name}.csv"), keep_default_na=False)
    called, real = predict_synth(listed).table["makeable"].fillna(False), listed[truth]
    assert (~called[real]).mean() <= most_refused
    assert called[~real].mean() <= most_accepted


def test_unlike_ions_lower_the_score_smoothly():
    table = predict_synth("Mg{1-x}Ba{x}O").table
    assert table["score"].diff().abs().max() < 0.15
    assert table["makeable"][[0, 50, 100]].tolist() == [True, False, True]
    assert table["flags"][50] == "size_mismatch"


@pytest.mark.parametrize(
    "series",
    [
        *("Al{x}Ga{1-x}N", "Pb{1-x}Sr{x}TiO3", "CsPbI{3-3x}Br{3x}", "Ag{1-x}Pd{x}"),
        *("Cu{1-x}Ni{x}", "Ti{1-x}Zr{x}", "Bi2Te{3-3x}Se{3x}", "Mg{2-2x}Fe{2x}SiO4"),
        *("Ga{1-x}In{x}As", "Ga{1-x}In{x}N", "Cr{1-x}Al{x}N", "Cu{1-x}Au{x}", "TiC{x}N{1-x}"),
    ],
)
def test_a_solid_solution_is_smooth_and_like_its_end_members(series):
    score = scores(series)
    assert np.abs(np.diff(score)).max() <= 0.1
    assert score.min() > THRESHOLD


@pytest.mark.parametrize("series", ["Cu{1-x}W{x}", "Fe{1-x}Pb{x}", "Ag{1-x}Fe{x}"])
def test_metals_that_do_not_mix_fall_smoothly_from_their_ends(series):
    score = scores(series)
    assert np.abs(np.diff(score)).max() <= 0.1
    assert min(score[0], score[-1]) > THRESHOLD > score[50]


def test_an_element_is_near_the_hull():
    assert predict_synth(["Si", "Fe", "Cu"]).table["e_hull_eV"].max() < 0.1


def test_a_structure_adds_a_score_and_leaves_the_compositions():
    (row,) = predict_synth(
        str(files("lithoml.perovskite") / "synthetic_example.cif")
    ).table.itertuples()
    assert (row.flags, row.score) == ("", scores(row.formula)[0])
    assert row.score_structure > 0.5


def test_a_record_overrules_the_verdict_but_not_the_score(request):
    alone = predict_synth(["NaCl7", "CaTi2O11"]).table
    request.getfixturevalue("mp_table")
    table = predict_synth(["NaCl7", "CaTi2O11"]).table
    assert not alone["makeable"].fillna(False).any()
    assert table["makeable"].tolist() == [True, False]
    assert table["known_from"].tolist() == ["Materials Project", ""]
    assert table["score"].equals(alone["score"])
    assert (table["nearest_made"][1], table["mp_e_hull_eV"][1]) == ("TiO2 (mp-2657)", 0.75)


def test_a_guess_gets_no_verdict():
    table = predict_synth("He3Ar").table
    assert (table["flags"][0], table["makeable"].isna().all()) == ("out_of_domain", True)


def test_an_id_with_nowhere_to_look_says_what_to_do():
    with pytest.raises(InputError, match=r"MP_API_KEY.*fetch_dataset\('mp_made"):
        predict_synth("mp-149")


def test_the_table_gives_ids_and_polymorphs(mp_table):
    table = predict_synth(["Ti2O4", "mp-aaaaaaft", "mvc-12", "NaCl", "mp-5"]).table
    assert table["formula"].tolist() == ["Ti2O4", "Si", "CaTi2O11", "NaCl", ""]
    assert table["mp_ids"].tolist() == ["mp-2657 mp-9173", "mp-149", "mvc-12", "", ""]
    assert table["mp_ids_made"].tolist() == ["mp-2657", "mp-149", "", "", ""]


def test_no_rows_give_empty_columns():
    assert {len(column) for column in estimate(plain_fractions([])).values()} == {0}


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
    assert drawn == {"series_1", "map_2"}


def test_the_example_needs_no_data_and_no_training_code():
    program = (
        "import sys; from lithoml.synth.predict import EXAMPLE, predict_synth;"
        "assert predict_synth(EXAMPLE).table['score'].notna().all();"
        "print({'sklearn', 'matplotlib', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
    assert SYNTH.recipe.shipped.stat().st_size < 8e6


@pytest.mark.real_data
def test_the_real_table_is_searched():
    recorded = entries.is_recorded_as_made(plain_fractions(["BaTiO3", "Ba7Ti2O93"]))
    assert np.array_equal(recorded, [True, False])
    assert predict_synth("mp-aaaaaaft").table["formula"].tolist() == ["Si"]


def test_well_known_solid_solutions_are_makeable_at_simple_ratios_too():
    known = ["La0.75Sr0.25MnO3", "La0.6Sr0.4Co0.2Fe0.8O3", "Ba0.5Sr0.5TiO3", "Ce0.75Zr0.25O2"]
    table = predict_synth([*known, "LaMnO3"]).table
    assert table["makeable"].all()
