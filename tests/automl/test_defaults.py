"""The defaults learn the chemistry, and nothing else. The tables are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import classify, describe_columns, predict, pu_learn, regress

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def glasses():
    return pd.read_csv(SAMPLES / "glass_train.csv")


def features_of(result):
    return [feature["name"] for feature in result.card["features"]]


@pytest.mark.parametrize("impute", ["regression", "median"])
def test_which_cells_are_empty_is_learned_only_if_asked(quick, impute):
    options = quick | {"models": "tree,svm,extratrees", "impute": impute}
    table = SAMPLES / "gaps_only.csv"
    assert classify(table, "Source", **options).card["accuracy"] < 0.63
    assert classify(table, "Source", learn_gaps=True, **options).card["accuracy"] > 0.85


def test_a_missing_major_leaves_no_mark_through_the_closure(quick):
    rng, glass = np.random.default_rng(0), [74, 0.3, 14, 1.9, 0.4, 1.6, 4.3, 3.1]
    values = rng.normal(1, 0.01, (600, 8)) * glass * rng.uniform(0.92, 1, (600, 1))
    names = ["SiO2", "TiO2", "Al2O3", "FeO", "MgO", "CaO", "Na2O", "K2O"]
    table = pd.DataFrame(values, columns=names).assign(lab=["a", "b"] * 300)
    table.loc[::2, "Na2O"] = np.nan
    assert classify(table, "lab", **quick | {"models": "svm,extratrees"}).card["accuracy"] < 0.6


def test_draws_cannot_be_told_from_values_that_are_far_from_normal(quick):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(3, 0.1, (600, 3)), columns=["Sr", "Zr", "Nb"])
    table["Nb"] *= np.where(np.arange(600) % 2, rng.choice([1, 10], 600), np.nan)
    table["lab"] = ["a", "b"] * 300
    assert classify(table, "lab", **quick | {"models": "knn,extratrees"}).card["accuracy"] < 0.65


def test_a_gap_is_not_filled_from_a_second_method_that_is_a_feature_too(quick):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Ti (ppm)": rng.lognormal(8, 0.5, 400), "lab": ["a", "b"] * 200})
    table["TiO2"] = (table["Ti (ppm)"] / 5000 * rng.normal(1, 0.03, 400))[::2]
    assert classify(table, "lab", **quick | {"models": "svm,extratrees"}).card["accuracy"] < 0.62


def test_gaps_teach_no_number_and_no_positive(quick):
    rng = np.random.default_rng(0)
    values = rng.lognormal(3, 0.5, (300, 1)) * rng.lognormal(0, 0.2, (300, 4))
    table, is_late = pd.DataFrame(values, columns=["Rb", "Sr", "Zr", "Nb"]), np.arange(300) % 2
    table["Nb"] = table["Nb"].mask((is_late == 1) & (rng.random(300) < 0.9))
    ages = table.assign(age=10 * is_late + rng.normal(0, 1, 300))
    assert regress(ages, "age", **quick | {"models": "extratrees"}).card["r2"] < 0.1
    options = {"bags": 20, "folds": 3, "repeats": 1, "jobs": 1}
    assert pu_learn(table.assign(made=is_late), "made", **options).card["auc"] < 0.62
    assert (
        pu_learn(table.assign(made=is_late), "made", learn_gaps=True, **options).card["auc"] > 0.8
    )


@pytest.mark.parametrize("choice", [{}, {"features": "SiO2,Al2O3"}, {"exclude": "Na2O"}])
def test_a_hydrated_shard_gets_the_answer_of_a_fresh_one(glasses, quick, choice):
    model = classify(glasses, "Tephra", **quick, **choice).model
    new = pd.read_csv(SAMPLES / "glass_hydrated.csv")
    wet = new.iloc[:, 1:] * 0.93
    dry, hydrated = (predict(model, rows).table for rows in (new, wet))
    assert dry["prediction"].str[-1].tolist() == ["A", "A", "B", "B"]
    np.testing.assert_allclose(dry["probability"], hydrated["probability"], atol=1e-4)


def test_closing_leaves_traces_alone_and_never_uses_the_target_or_an_excluded_oxide(glasses, quick):
    table = glasses.assign(Sr=np.random.default_rng(0).normal(100, 5, 120))
    result = regress(table, "CaO", exclude="K2O", **quick)
    [closure] = result.card["closures"]
    assert "Sr" not in [features_of(result)[place] for place in closure["features"]]
    same, changed = (predict(result.model, x).table for x in (table, table.assign(CaO=9, K2O=0.1)))
    assert same["prediction"].tolist() == changed["prediction"].tolist()


def test_a_partial_analysis_is_not_closed(glasses, quick):
    assert classify(glasses.drop(columns="SiO2"), "Tephra", **quick).card["closures"] == []
    assert classify(glasses, "Tephra", close=False, **quick).card["closures"] == []


def test_a_score_without_groups_says_so_and_the_likely_groups_are_held_out(replicates, quick):
    site = np.arange(800) // 4
    table = replicates.assign(
        Lat=site // 15 * 0.5, Long=site % 15 * 0.5, **{"Date": 100 + site // 2}
    )
    result = classify(table, "kind", **quick | {"models": "knn"})
    assert "held out at random" in result.headline and "held out together" in " ".join(
        result.caveats
    )
    assert result.card["accuracy"] > 0.8
    others = result.card["other_splits"]
    assert list(others) == ["blocks=200", "group='Date'", "group='outcrop'"]
    assert max(scores["accuracy"] for scores in others.values()) < 0.62
    assert "`group='outcrop'`" in " ".join(result.summary)


@pytest.mark.parametrize(
    ("choice", "features"),
    [
        ({}, ["Sr", "Zr", "Nb", "FeOt"]),
        ({"exclude": "Nb,FeOt"}, ["Sr", "Zr"]),
        ({"exclude": "FeO"}, ["Sr", "Zr", "Nb"]),
        ({"features": "Sr,FeOt,Depth_km"}, ["Depth_km", "Sr", "FeOt"]),
        ({"features": "Sr,FeO"}, ["Sr", "FeO"]),
        ({"features": "FeO,FeOt"}, ["FeO", "FeOt"]),
    ],
)
def test_the_features_are_exactly_those_chosen(rocks, quick, choice, features):
    table = rocks[["Setting", "Depth_km", "Sr", "Zr", "Nb"]]
    table = table.assign(FeO=0.8 * rocks["FeOt"], Fe2O3=rocks["TiO2"])
    assert features_of(classify(table, "Setting", **quick, **choice)) == features
    described = describe_columns(table, "classify", "Setting")
    assert described["column"][described["feature"]].tolist() == ["Sr", "Zr", "Nb", "FeOt"]


def test_our_own_results_are_no_features(rocks, quick):
    first = classify(rocks, "Setting", **quick)
    again = regress(first.table, "Depth_km", all_numbers=True, **quick)
    assert features_of(again) == features_of(first)


def test_a_dataframe_keeps_its_index_and_its_empty_rows(rocks, quick):
    frame = rocks.set_index("Sample").reindex([*rocks["Sample"][::-1], "lost"])
    result = classify(frame, "Setting", **quick)
    for table in (result.table, predict(result.model, frame, by="Site").table):
        pd.testing.assert_frame_equal(table[frame.columns], frame)
        assert (table["prediction"] == table["Setting"]).mean() > 0.8
        assert table["flags"]["lost"] == "no_values"
