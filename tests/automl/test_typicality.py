import numpy as np
import pandas as pd
import pytest

from lithoml import classify, load_model, predict, regress

ELEMENTS = ["Rb", "Sr", "Zr", "Nb"]
CENTRES = {"A": [0, 0, 0, 0], "B": [0.3, 0, 0, 0], "C": [0, 3, 0, 0], "new": [0, 3, 0.9, -0.9]}


def shards(sources, samples, seed):
    """Five synthetic shards of each sample. A and B overlap; "new" lies beside C."""
    rng = np.random.default_rng(seed)
    sample = np.repeat(np.arange(samples * len(sources)), 5)
    source = np.array(sources)[sample % len(sources)]
    logs = np.array([CENTRES[name] for name in source]) + rng.normal(0, 0.1, (len(sample), 4))
    logs += rng.normal(0, 0.12, (sample.max() + 1, 4))[sample]
    names = [f"T{seed}-{number}" for number in sample]
    return pd.DataFrame(np.exp(3 + logs), columns=ELEMENTS).assign(Sample=names, Source=source)


@pytest.fixture(scope="module", params=["knn,linear", "linear"])
def model(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sources.lithoml"
    table = shards(["A", "B", "C"], 40, 0)
    classify(table, "Source", group="Sample", models=request.param, budget=1, jobs=1).save(
        model=path
    )
    return path


def test_a_tenth_of_known_shards_are_flagged_and_nearly_all_of_a_new_source(model):
    table = predict(model, shards(["A", "B", "C", "new"], 80, 1)).table
    flagged, known = table["flags"].str.contains("none_of_these"), table["Source"] != "new"
    assert flagged[known].mean() == pytest.approx(0.1, abs=0.05)
    assert flagged[~known].mean() > 0.95
    assert table["typicality"][known].median() == pytest.approx(0.5, abs=0.1)


def test_the_candidates_hold_the_truth_and_the_table_is_scored(model):
    result = predict(model, shards(["A", "B", "C", "new"], 80, 2))
    known = result.table[result.table["Source"] != "new"]
    held = [one in some.split("; ") for one, some in known[["Source", "candidates"]].to_numpy()]
    assert 0.88 < np.mean(held) < 0.98
    assert set(known["candidates"]) == {"A", "B", "C", "A; B", "B; A"}
    scores = result.card["on_this_table"]
    assert scores["accuracy"] == (known["prediction"] == known["Source"]).mean()
    assert scores["coverage"] == np.mean(held)
    assert "does not know ('new'): 400 rows" in result.details[1]


def test_a_sample_gets_one_answer_from_its_shards(model, run, tmp_path):
    shards(["C", "new"], 2, 3).drop(columns="Source").to_csv(tmp_path / "in.csv", index=False)
    assert (
        run(
            "predict", model, tmp_path / "in.csv", "--by", "sample", "-o", tmp_path / "o.xlsx"
        ).status
        == 0
    )
    pooled = pd.read_excel(tmp_path / "o.xlsx", "By Sample")
    assert pooled[["Sample", "rows", "prediction"]].iloc[0].tolist() == ["T3-0", 5, "C"]
    assert pooled["flags"].fillna("").str.contains("none_of_these").tolist() == [False, True] * 2


def test_neighbours_are_named_only_by_a_model_that_may_hold_rows(model):
    training = shards(["A", "B", "C"], 40, 0)
    result, opened = predict(model, training), load_model(model)
    if opened.card["contains_training_rows"]:
        assert result.table["nearest"][0].startswith("T0-0 (A); ")
        assert "100% of these rows were among the training rows" in " ".join(result.summary)
    else:
        rows = opened.parts["space"](training[ELEMENTS].to_numpy())
        assert np.abs(rows[:, None] - opened.arrays["points"]).sum(axis=2).min() > 0.01
        assert "nearest" not in result.table


def test_a_held_out_row_is_never_its_own_neighbour(quick):
    table = shards(["A", "C"], 10, 0).assign(age=np.arange(100) // 5)
    answers = regress(table, "age", group="Sample", **quick | {"models": "knn"}).table
    assert not any(f"{own} (" in near for own, near in answers[["Sample", "nearest"]].to_numpy())
    assert answers["nearest"].str.contains("T0-").all()


def test_the_wild_value_is_named(model):
    rows = shards(["A"], 1, 4).assign(Zr=[20, 20, 20, 2e5, 0.02])
    assert predict(model, rows).table["unusual"].tolist()[2:] == [
        "",
        "Zr is high (200000 ppm)",
        "Zr is low (0.02 ppm)",
    ]


def test_a_sample_is_set_against_its_class_and_the_training_samples(model):
    result = predict(model, shards(["A", "C", "new"], 30, 5), by="Sample")
    found = result.tables["By Sample"].assign(source=["A", "C", "new"] * 30).set_index("source")
    assert found["inside_spread"]["C"].mean() > 0.8 and not found["inside_spread"]["new"].any()
    assert set(found["also_possible"]["A"]) == {"", "A", "B"}
    if "nearest" in found:
        assert found["similarity"]["C"].min() > found["similarity"]["new"].max()
        assert found["nearest"]["C"].str.fullmatch(r"(T0-\d+ \(C\) [01]\.\d\d(; )?){3}").all()


def test_words_say_when_no_class_can_be_ruled_out(quick):
    table = shards(["A", "C", "new"], 20, 0)
    table["Source"] = np.random.default_rng(0).permutation(table["Source"])
    result = predict(classify(table, "Source", group="Sample", **quick).model, table, by="Sample")
    assert result.table["prediction"].notna().all()
    assert (result.table["also_possible"] == "no class can be ruled out").mean() > 0.8
    assert "no class can be ruled out" in result.headline


def test_without_a_group_the_doubts_are_calibrated_on_the_likely_one(quick):
    def sites(seed):
        table = shards(["A", "C"], 40, seed).rename(columns={"Sample": "Site"})
        return table.assign(Sample=[f"n{n}x" for n in range(len(table))])

    model = classify(sites(0), "Source", **quick | {"models": "knn"}).model
    assert predict(model, sites(1)).table["flags"].str.contains("none_of_these").mean() < 0.16
