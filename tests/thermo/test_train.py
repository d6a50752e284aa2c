from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_thermo, train_thermo
from lithoml.errors import InputError, ModelFileError
from lithoml.thermo.calibration import calibrate
from lithoml.thermo.experiments import published, read_experiments
from lithoml.thermo.thermobarometer import METHODS, Opinion, with_intervals
from lithoml.thermo.validate import cross_validate

SAMPLES = Path(__file__).parent / "samples"
QUICK = {"methods": ["forest"], "trees": 20, "jobs": 1}


@pytest.mark.parametrize("method", ["ensemble", "forest", "gaia"])
def test_a_model_from_own_experiments_learns_them(method, experiments, crystals, run, tmp_path):
    experiments.to_csv(tmp_path / "runs.csv", index=False)
    small = ["--method", method, "--trees", 20, "--gaia-members", 3, "--jobs", 1]
    model = tmp_path / "own.lithoml"
    assert (
        run("train", "thermo", "--data", tmp_path / "runs.csv", "--save", model, *small).status == 0
    )
    result = predict_thermo(crystals, method=method, model=model)
    assert (result.table["P_kbar"] - crystals["Al2O3"]).abs().mean() < 0.4
    assert (result.table["T_C"] - (827 + 20 * crystals["MgO"])).abs().mean() < 6
    assert "180 experiments (runs.csv" in result.methods
    with pytest.raises(ModelFileError, match=f"Use --method {method}"):
        predict_thermo(crystals, method="putirka", model=model)


def test_a_model_without_an_oxide_neither_needs_nor_heeds_it(experiments, crystals, tmp_path):
    with pytest.raises(InputError, match="--without Na2O"):
        train_thermo(experiments.drop(columns="Na2O"), **QUICK)
    trained = train_thermo(experiments.drop(columns="Na2O"), without=["na2o"], **QUICK)
    trained.save(model=tmp_path / "m")
    full, lacking = (
        predict_thermo(table, method="forest", model=tmp_path / "m").table["P_kbar"]
        for table in (crystals, crystals.drop(columns="Na2O"))
    )
    assert lacking.notna().all()
    assert lacking.equals(full)


def test_the_model_does_not_depend_on_the_number_of_jobs(experiments, tmp_path):
    for jobs in (1, 2):
        train_thermo(experiments, **QUICK | {"jobs": jobs}).save(model=tmp_path / str(jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_without_studies_the_result_says_what_was_held_out(experiments):
    result = train_thermo(experiments.drop(columns="Reference"), **QUICK)
    assert result.card["grouped_by"] == "run"
    assert "may not hold" in result.notes[-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.rename(columns={"P_MPa": "T_C", "T (K)": "P_kbar"}), "not swapped"),
        (lambda t: t.rename(columns={"P_MPa": "P"}), "put the unit in each header"),
        (lambda t: t.drop(columns="P_MPa"), "need a pressure column"),
        (lambda t: t.head(10), "10 usable experiments"),
    ],
)
def test_unusable_experiments_are_named(experiments, change, message):
    with pytest.raises(InputError, match=message):
        train_thermo(change(experiments), **QUICK)


def test_intervals_cover_new_studies_when_errors_follow_the_spread(experiments):
    rng, data = np.random.default_rng(0), read_experiments(experiments)[0]
    data = data[rng.integers(len(data), size=6000)]
    data.study[:] = np.arange(6000) // 20

    def opinion():
        spread = rng.uniform(0.5, 2, (6000, 2)) * [0.3, 30]
        zeros = np.zeros(6000, dtype=int)
        return Opinion(rng.normal(data.measured, spread), spread, zeros, zeros > 0, zeros)

    first = opinion()
    found = with_intervals(opinion(), *calibrate(data, first, first))
    covered = ((found.low <= data.measured) & (data.measured <= found.high)).mean(axis=0)
    assert covered == pytest.approx([0.9, 0.9], abs=0.02)


def test_shuffled_conditions_score_at_chance_on_held_out_studies(experiments):
    data = read_experiments(experiments)[0]
    np.random.default_rng(0).shuffle(data.measured)
    scored, found, _ = cross_validate(data, "forest", False, seed=0)
    assert len(scored) == len(data)
    assert ((found.value - scored.measured).std(axis=0) > 0.95 * data.measured.std(axis=0)).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_model_saved_in_format_1_answers_as_it_did(method, cpx, pair):
    expected = pd.read_csv(SAMPLES / "format_1_answers.csv").query("method == @method").iloc[:, 1:]
    rows = pd.DataFrame([pair, pair | {"H2O": 3.0}, pair | {"SiO2_Liq": np.nan}])
    found = predict_thermo(rows, method=method, model=SAMPLES / "format_1.lithoml").table
    np.testing.assert_allclose(found[expected.columns], expected, atol=0.11)


@pytest.mark.real_data
def test_the_published_experiments():
    data = published()
    core = data[data.core]
    assert (len(core), len(set(core.study)), core.deep_and_hot.sum()) == (2079, 174, 240)
    assert 190 <= np.sum(core.analyses.water > 0) <= 200
    assert core.measured.max(axis=0).tolist() == [30, 1700]


@pytest.mark.real_data
def test_added_experiments_count_as_one_more_study(experiments):
    result = train_thermo(add_data=experiments.drop(columns="Reference").head(12), **QUICK)
    assert result.table[["experiments", "groups"]].to_numpy().tolist() == [[2091, 175], [2079, 174]]


@pytest.mark.real_data
def test_validate_prints_scores_on_held_out_studies(run):
    done = run("validate", "thermo", "--method", "putirka", "--repeats", 1, "--jobs", 1)
    row = next(line.split() for line in done.out.splitlines() if "cpx-liquid" in line)
    assert 3.5 < float(row[3]) < 4.5
    assert 87 < float(row[6]) < 94
