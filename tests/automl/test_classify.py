import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_score

from lithoml.automl.classify import classify
from lithoml.automl.examples import ROCKS
from lithoml.errors import InputError


def test_the_command_writes_a_table_scores_a_report_and_a_model(run, tmp_path):
    out, card, report, model = (tmp_path / n for n in ("o.csv", "c.json", "r.html", "m.lithoml"))
    options = ["--budget", 1, "--folds", 3, "--jobs", 1, "--grid", "boosting.rounds=15"]
    outputs = ["-o", out, "--json", card, "--report", report, "--save", model]
    done = run("classify", "--example", *options, "--grid", "extratrees.trees=10", *outputs)
    assert done.status == 0, done.err
    table, scores = pd.read_csv(out), json.loads(card.read_text())
    truth, predicted = table["Setting"], table["prediction"]
    assert scores["accuracy"] == pytest.approx(accuracy_score(truth, predicted))
    assert scores["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert scores["macro_precision"] == pytest.approx(
        precision_score(truth, predicted, average="macro")
    )
    assert scores["random_split"]["accuracy"] > scores["accuracy"] > 0.7
    assert len(scores["weights"]) == 7
    np.testing.assert_allclose(table.filter(like="p_").sum(axis=1), 1, atol=1e-3)
    assert scores["contains_training_rows"] == ("contains training rows" in done.err)
    for heading in ("Leaderboard", "By class", "Confusion matrix", "decision tree", "Methods"):
        assert heading in report.read_text()
    assert run("predict", model, "--example").status == 0


@pytest.mark.parametrize("balance", ["slight", "none", "weights", "upsample", "downsample"])
def test_shuffled_labels_score_no_better_than_the_majority(rocks, quick, balance):
    rocks["Setting"] = np.random.default_rng(0).permutation(["a"] * 120 + ["b"] * 40 + ["c"] * 20)
    card = classify(rocks, "Setting", **quick | {"models": "knn,tree"}, balance=balance).card
    assert card["accuracy"] <= card["baseline"]["accuracy"] + 0.02
    assert card["macro_f1"] < 0.42


def test_grouping_shows_what_a_random_split_hides(replicates, quick):
    result = classify(replicates, "kind", group="outcrop", **quick | {"models": "knn"})
    assert result.tables["Leaderboard"]["accuracy"].max() < 0.6
    assert result.card["random_split"]["accuracy"] > 0.8
    assert classify(replicates, "kind", **quick | {"models": "knn"}).card["accuracy"] > 0.8


def test_repeated_sample_names_and_duplicates_stay_together_unasked(replicates, quick):
    named = replicates.rename(columns={"outcrop": "Sample"})
    copies = replicates.iloc[np.arange(800) // 4 * 4].drop(columns="outcrop")
    for table in (named, copies):
        card = classify(table, "kind", **quick | {"models": "knn"}).card
        assert card["groups"] == 200
        assert card["accuracy"] < 0.6


def test_rows_that_are_alike_by_chance_are_not_taken_for_copies(quick):
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 3, (100, 2)), columns=["Sr", "Zr"])
    card = classify(table.assign(kind=table["Sr"] > 1), "kind", **quick).card
    assert (card["groups"], card["accuracy"]) == (100, 1)


def test_the_answers_depend_on_neither_jobs_nor_row_order(rocks, quick):
    options = quick | {"models": "tree,svm", "group": "Site"}
    first = classify(rocks, "Setting", **options).table
    shuffled = rocks.sample(frac=1, random_state=0)
    second = classify(shuffled, "Setting", **options | {"jobs": 2}).table
    pd.testing.assert_frame_equal(first, second.sort_index())


def test_a_test_share_is_whole_groups_and_the_rest_is_flagged(rocks, quick):
    table = classify(rocks, "Setting", group="Site", test_share=0.3, **quick).table
    tested = ~table["flags"].str.contains("in_training")
    assert tested.mean() == pytest.approx(0.3, abs=0.04)
    assert set(tested.groupby(table["Site"]).mean()) == {0, 1}
    assert table.loc[tested, "Setting"].nunique() == 3


def test_odd_labels_small_classes_and_blank_targets(rocks, quick):
    rocks["Setting"] = rocks["Setting"].replace("Synthetic arc", "NA")
    rocks.loc[:3, "Setting"] = ["SYNTHETIC  ridge", "rare", "rare", ""]
    result = classify(rocks, "setting", **quick)
    assert result.card["classes"] == ["NA", "Synthetic island", "Synthetic ridge"]
    assert "class_too_small" in result.table["flags"][1]
    assert "not_learned_from" in result.table["flags"][3]
    assert result.table["prediction"].notna().all()
    assert any("'rare' (2 rows)" in note for note in result.notes)


def test_a_class_in_one_group_is_left_out_of_the_macro_scores(rocks, quick):
    rocks.loc[rocks["Site"] == "Site 1", "Setting"] = "lone"
    result = classify(rocks, "Setting", group="Site", **quick | {"models": "svm,linear"})
    assert result.tables["By class"].set_index("class").loc["lone", "recall"] == 0
    others = result.tables["By class"].query("`class` != 'lone'")
    assert result.card["macro_recall"] == pytest.approx(others["recall"].mean(), abs=0.001)
    assert "'lone'" in result.caveats[-1]


@pytest.mark.parametrize(
    "options",
    [{"impute": "trees", "features": "La,Yb,Nb,Sr"}, {"impute": "drop"}, {"transform": "clr"}],
)
def test_each_preparation_learns(rocks, quick, options):
    result = classify(
        rocks, "Setting", classes="synthetic arc,Synthetic island", **quick, **options
    )
    assert result.card["accuracy"] > 0.85
    assert (result.card["rows"] < 120) == (options.get("impute") == "drop")


def test_the_tree_is_drawn_in_real_units(quick):
    strontium = np.r_[np.linspace(100, 399, 30), np.linspace(401, 900, 30)]
    table = pd.DataFrame({"Sr (ppb)": strontium * 1000, "kind": np.repeat(["low", "high"], 30)})
    result = classify(table, "kind", **quick | {"models": "tree"})
    rules = result.tables["Decision tree"]
    assert rules[["if", "then"]].to_numpy().tolist() == [
        ["Sr ≤ 400 ppm", "low"],
        ["Sr > 400 ppm", "high"],
    ]
    assert "Sr ≤ 400 ppm".encode() in result.figures[-1].render()


def test_the_rules_of_the_tree_give_each_row_one_leaf(rocks, quick):
    table = rocks[["Setting", "Sr", "Zr", "MgO"]].dropna()
    rules = classify(table, "Setting", **quick | {"models": "tree"}).tables["Decision tree"]
    queries = rules["if"].str.replace("≤", "<=").str.replace(r" (ppm|wt%)", "", regex=True)
    counts = [len(table.query(query)) for query in queries]
    assert len(rules) > 4
    assert sum(counts) == rules["rows"].sum() == len(table)
    assert np.abs(rules["rows"] - counts).max() <= 1  # Thresholds are rounded.


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("Seting", {}, "Did you mean 'Setting'"),
        ("Depth_km", {}, "use `regress"),
        ("Setting", {"classes": "Synthetic arc"}, "only one class"),
        ("Setting", {"classes": "Synthetic ark,Synthetic ridge"}, "Did you mean 'Synthetic arc'"),
        ("Setting", {"features": "Sr,Site"}, "'Site' holds text"),
        ("Setting", {"features": "Sr,Setting"}, "is the target"),
        ("Setting", {"group": "Setting"}, "in one group each"),
        ("Setting", {"blocks": 10_000}, "validation needs 3"),
        ("Setting", {"models": "svn"}, "Did you mean 'svm'"),
        ("Setting", {"grid": {"svm.C": [-1]}}, "above 0"),
        ("Setting", {"grid": "svm.gama=1"}, "Did you mean 'svm.gamma'"),
        ("Setting", {"folds": 1}, "`folds=` takes a whole number from 3"),
    ],
)
def test_what_cannot_be_done_is_explained(rocks, target, options, message):
    with pytest.raises(InputError, match=message):
        classify(rocks, target, jobs=1, **options)


def test_tables_with_too_little_in_them_are_explained(rocks):
    with pytest.raises(InputError, match="no numbers to learn from"):
        classify(rocks[["Sample", "Site", "Setting"]], "Setting")
    with pytest.raises(InputError, match=r"Too small to validate.*'Synthetic arc' \(2 rows\)"):
        classify(rocks.head(62), "Setting")


def test_an_interrupted_run_leaves_earlier_output_whole(run, tmp_path, monkeypatch):
    out, card = tmp_path / "out.csv", tmp_path / "card.json"
    for path in (out, card):
        path.write_text("earlier")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lithoml.learning.model.file.Model.save", interrupt)
    options = ["--target", "Setting", "--models", "tree", "--jobs", 1]
    assert run(
        "classify", ROCKS, *options, "-o", out, "--json", card, "--save", tmp_path / "m"
    ).status
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        ["out.csv", "card.json"], "earlier"
    )


def test_unknowns_are_answered_and_not_learned(rocks, quick):
    classes = sorted(set(rocks["Setting"]))
    rocks.loc[::10, "Setting"] = "Unknown"
    result = classify(rocks, "Setting", **quick)
    assert result.card["classes"] == classes
    assert result.table["prediction"][::10].isin(classes).all()
    named = classify(rocks, "Setting", classes=["Unknown", classes[0]], **quick)
    assert "Unknown" in named.card["classes"]


@pytest.mark.parametrize(("column", "group"), [("Sample", None), ("outcrop", "outcrop")])
def test_a_name_written_once_keeps_its_rows_together(replicates, quick, column, group):
    names = replicates.pop("outcrop")
    replicates[column] = names.mask(names.duplicated())
    assert classify(replicates, "kind", group=group, **quick).card["groups"] == 200


@pytest.mark.parametrize(
    "endings",
    [
        ("_1", "_2", "_3", "_4"),
        ("a", "b", "c", "d"),
        (" core", " rim", "-spot 3", " (4)"),
        ("", " dup", " rep", "-R"),
        ("_g1_1", "_g1_2", "_g2_1", "_g2_2"),
    ],
)
def test_spots_of_one_sample_stay_together(replicates, quick, endings):
    replicates["Sample"] = [f"KV-{row // 4}{endings[row % 4]}" for row in range(800)]
    card = classify(replicates, "kind", **quick | {"models": "knn"}).card
    assert card["groups"] == 200
    assert card["accuracy"] < 0.62


def test_samples_numbered_within_a_survey_or_a_class_stay_apart(replicates, quick):
    samples = replicates[::4].reset_index(drop=True)
    by_survey = samples.assign(Sample=[f"T{row % 23}-{row}" for row in range(200)])
    assert classify(by_survey, "kind", **quick).card["groups"] == 200
    samples["Rb"] *= np.where(samples["kind"] == "felsic", 1000, 1)
    by_class = samples.assign(Sample=samples["kind"] + "-" + samples.index.astype(str))
    assert classify(by_class, "kind", **quick).card["groups"] == 200


def test_classes_that_look_like_decimals_stay_apart(rocks, quick, tmp_path):
    units = dict(zip(sorted(set(rocks["Setting"])), ["1.1", "1.10", "1.2"], strict=True))
    rocks.assign(Setting=rocks["Setting"].map(units)).to_csv(tmp_path / "units.csv", index=False)
    assert classify(tmp_path / "units.csv", "Setting", **quick).card["classes"] == [*units.values()]


def test_accuracy_that_rests_on_the_mix_of_classes_says_so(quick):
    kinds = np.repeat(["easy", "hard", "harder"], [200, 30, 20])
    values = np.random.default_rng(0).lognormal(3, 0.2, (250, 3)) * (1 + (kinds == "easy"))[:, None]
    table = pd.DataFrame(values, columns=["Sr", "Zr", "Nb"]).assign(kind=kinds)
    result = classify(table, "kind", **quick)
    assert result.card["accuracy"] > 0.85 and result.card["macro_recall"] < 0.75
    assert f"accuracy would be {result.card['macro_recall']:.0%}" in result.caveats[-1]
