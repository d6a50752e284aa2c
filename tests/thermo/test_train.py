import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import load_model, predict_thermo, train_thermo
from lithoml.chemistry.minerals import oxide_array
from lithoml.errors import InputError, ModelFileError
from lithoml.thermo.data import read_experiments, thermo_experiments
from lithoml.thermo.modes import MODES
from lithoml.thermo.phases.naming import name_phases
from lithoml.thermo.thermobarometer import with_intervals
from lithoml.thermo.training import phases
from lithoml.thermo.training.calibration import calibrate
from lithoml.thermo.training.compilation.runs import published
from lithoml.thermo.training.experiments import TrainingData
from lithoml.thermo.training.process import Process
from lithoml.thermo.training.scores import cross_validate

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
    assert "experiments from runs.csv" in result.methods
    assert "180 experiments of 15 studies" in result.methods
    with pytest.raises(ModelFileError, match=f"Use `method='{method}'`"):
        predict_thermo(crystals, method="putirka", model=model)


def test_a_model_without_an_oxide_neither_needs_nor_heeds_it(experiments, crystals, tmp_path):
    with pytest.raises(InputError, match="`without='Na2O'`"):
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
    assert "may not hold" in result.doubts[0]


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
    data = data.grouped_by(np.arange(6000) // 20)

    def prediction():
        spread = rng.uniform(0.5, 2, (6000, 2)) * [0.3, 30]
        values = np.hstack([rng.normal(data.measured, spread), spread])
        table = pd.DataFrame(values, columns=["P", "T", "P_spread", "T_spread"])
        return table.assign(distance=0.0, silicic=0.0, untrained=False, water_case=0)

    first, mode = prediction(), MODES["cpx"]
    found = with_intervals(prediction(), mode, calibrate(data, mode, first, first))
    covered = [data.facts[x].between(found[f"{x}_low"], found[f"{x}_high"]).mean() for x in "PT"]
    assert covered == pytest.approx([0.9, 0.9], abs=0.02)


def test_a_phase_a_mode_and_a_target_each_take_one_record():
    script = Path(__file__).with_name("toy_records.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_classifier_learns_the_phases_of_some_samples_and_names_those_of_another(
    mixed, monkeypatch
):
    monkeypatch.setattr(phases, "_NETWORKS", replace(phases._NETWORKS, members=1, epochs=3))
    names = predict_thermo(mixed).table["phase"].to_numpy(object)
    analyses = np.nan_to_num(oxide_array(mixed))
    held = mixed["Sample"].str.endswith("c").to_numpy()
    labelled = phases.Labelled(analyses, names, mixed["Crystal"].to_numpy(object))
    classifier = phases.fit_classifier(labelled.take(~held), seed=0)
    assert name_phases(analyses[held], classifier).phase.tolist() == names[held].tolist()
    wollastonite = oxide_array({"SiO2": 51.4, "CaO": 48.0})
    assert name_phases(wollastonite, classifier).phase.tolist() == ["other"]


def test_a_process_does_not_learn_a_studys_offset_as_chemistry():
    rng, study = np.random.default_rng(0), np.arange(600) // 30
    z = rng.normal(size=(20, 3))[study] + rng.normal(0, 0.5, (600, 3))
    y, new = z[:, :1] + rng.normal(0, 1, (20, 1))[study], rng.normal(size=(500, 3))
    process = Process(length=1.2, noise=0.2)
    plain, by_study = (
        (process.fit(z, y, np.ones(600), 0, groups)(new) - new[:, :1]).std()
        for groups in (None, study)
    )
    assert by_study < 0.7 * plain


def test_shuffled_conditions_score_at_chance_on_held_out_studies(experiments):
    data = read_experiments(experiments)[0]
    data.facts[["P", "T"]] = np.random.default_rng(0).permutation(data.measured)
    _, scored, found, *_ = cross_validate(TrainingData(data, data), "forest", MODES["cpx"], seed=0)
    assert len(scored) == len(data)
    assert (
        (found[["P_kbar", "T_C"]].to_numpy() - scored.measured).std(axis=0)
        > 0.95 * data.measured.std(axis=0)
    ).all()


@pytest.mark.parametrize("method", ["ensemble", "forest", "gaia", "putirka"])
def test_a_model_saved_in_format_1_answers_as_it_did(method, cpx, pair):
    expected = pd.read_csv(SAMPLES / "format_1_answers.csv").query("method == @method").iloc[:, 1:]
    rows = pd.DataFrame([pair, pair | {"H2O": 3.0}, pair | {"SiO2_Liq": np.nan}])
    found = predict_thermo(rows, method=method, model=SAMPLES / "format_1.lithoml").table
    np.testing.assert_allclose(found[expected.columns], expected, atol=0.11)


@pytest.mark.parametrize("recipe", [2, 3])
def test_a_model_saved_in_a_later_recipe_answers_as_it_did(mixed, recipe):
    expected = pd.read_csv(SAMPLES / f"recipe_{recipe}_answers.csv")
    options = {"within": "Population", "h2o": 3}
    result = predict_thermo(mixed, model=SAMPLES / f"recipe_{recipe}.lithoml", **options)
    found = result.table.loc[expected.pop("row"), expected.columns]
    np.testing.assert_allclose(found.to_numpy(float), expected, atol=0.11)
    compared = predict_thermo(
        mixed.assign(Zone=["core", "rim"] * 57),
        model=SAMPLES / f"recipe_{recipe}.lithoml",
        within="Population",
        compare="Zone",
    )
    assert set(compared.tables["Contrasts"]["mode"]) == {"plag-liquid"}


def test_a_model_of_recipe_1_cannot_compare(crystals):
    with pytest.raises(ModelFileError, match="Train it again"):
        predict_thermo(crystals, model=SAMPLES / "format_1.lithoml", compare="Population")


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.card.pop("without"),
        lambda model: model.card["methods"]["ensemble/cpx"].update(rmse="low"),
        lambda model: model.parts.pop("ensemble/cpx/T"),
        lambda model: model.parts.pop("ensemble/cpx/domain"),
        lambda model: model.arrays.update({"ensemble/cpx/weights_P": np.ones(3)}),
    ],
)
def test_a_damaged_model_is_called_so(damage, crystals):
    model = load_model(SAMPLES / "format_1.lithoml")
    damage(model)
    with pytest.raises(ModelFileError, match="damaged"):
        predict_thermo(crystals, model=model)


def test_the_cards_hash_covers_melts_water_and_studies(experiments, liquid):
    paired = experiments.head(40).assign(**{f"{k}_Liq": v for k, v in liquid.items()})
    changed = (
        paired,
        paired.assign(MgO_Liq=6),
        paired.assign(H2O_Liq=2),
        paired.assign(Reference="x"),
    )
    hashes = {train_thermo(x, methods="putirka", jobs=1).card["data"]["table"] for x in changed}
    assert len(hashes) == 4


def test_runs_of_another_phase_train_their_own_modes(mixed):
    rng, amphiboles = np.random.default_rng(0), mixed[mixed["Crystal"].str.contains("amp")]
    runs = pd.concat([amphiboles.iloc[:, 3:]] * 4) * rng.normal(1, 0.01, (48, 10))
    runs = runs.assign(
        P_kbar=runs["Al2O3"] - 8, T_C=700 + 100 * runs["TiO2"], Study=list("abcdef") * 8
    )
    trained = train_thermo(runs, methods=["ensemble", "forest"], jobs=1)
    assert trained.table["method"].tolist() == ["ensemble/amp"]
    found = predict_thermo(mixed, model=trained.model).table
    assert found["T_C"].notna().equals(found["phase"] == "amphibole")
    assert (found["P_kbar"] - found["Al2O3"] + 8).abs().mean() < 0.2


@pytest.mark.real_data
def test_the_published_experiments():
    runs, jorgenson = published()
    assert (len(jorgenson), len(set(jorgenson.study))) == (2079, 174)
    assert 5700 < len(runs) < 5900
    assert set(jorgenson.study) <= set(runs.study)
    assert not {"ague 1997", "hammarstrom 1986"} & set(runs.study)  # plutons, not experiments
    assert runs.measured.max(axis=0).tolist() == [30, 1700]
    for tag in ("cpx", "amp"):  # no analysis stands in two studies
        held = runs[runs.assemblage.has(tag)]
        analyses = pd.DataFrame(held.assemblage[tag].round(2))
        assert analyses.assign(s=held.study).groupby(list(analyses))["s"].nunique().max() == 1


@pytest.mark.real_data
def test_the_table_of_experiments_reads_back_as_the_runs(tmp_path):
    thermo_experiments().save(tmp_path / "runs.csv")
    runs, read = published().runs, read_experiments(tmp_path / "runs.csv")[0]
    assert set(read.study) <= set(runs.study)
    for mode in MODES.values():
        assert len(read.in_mode(mode)) >= 0.98 * len(runs.in_mode(mode))


@pytest.mark.real_data
def test_added_experiments_count_as_one_more_study(experiments):
    result = train_thermo(add_data=experiments.drop(columns="Reference").head(12), **QUICK)
    assert result.table[["experiments", "groups"]].to_numpy().tolist() == [[2091, 206], [2079, 204]]


@pytest.mark.real_data
def test_validate_prints_scores_on_held_out_studies(run):
    done = run("validate", "thermo", "--method", "putirka", "--repeats", 1, "--jobs", 1)
    row = next(line.split() for line in done.out.splitlines() if "cpx-liquid" in line)
    assert 3.5 < float(row[2]) < 4.5
    assert 87 < float(row[4]) < 94
