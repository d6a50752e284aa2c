import numpy as np
import pandas as pd
import pytest

from lithoml.automl.examples import COMPOUNDS
from lithoml.automl.predict import predict
from lithoml.automl.pu import pu_learn
from lithoml.errors import InputError

QUICK = {"bags": 12, "folds": 3, "repeats": 1, "jobs": 1}


@pytest.fixture
def compounds():
    return pd.read_csv(COMPOUNDS)


def test_the_command_always_gives_tpr_with_its_companions(run, tmp_path):
    options = [part for name, value in QUICK.items() for part in (f"--{name}", value)]
    done = run("pu", "--example", *options, "--figures", tmp_path, "--save", tmp_path / "m")
    assert done.status == 0, done.err
    assert "of the unlabeled rows are called positive; the AUC is 0." in done.out
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "scores",
        "importances",
        "correlations",
    }
    assert run("predict", tmp_path / "m", "--example").status == 0


def test_formulas_alone_are_enough_and_a_bad_one_costs_its_row(compounds):
    table = compounds[["formula", "made"]].copy()
    table.loc[0, "formula"] = "rust"
    result = pu_learn(table, "made", **QUICK)
    assert result.card["auc"] > 0.65
    assert result.table["flags"][0] == "no_values;bad_formula"
    new = predict(result.model, pd.DataFrame({"Compound": ["BaCoO3", "O3Ba1Co", "ZnZrS3"]})).table
    assert new["score"][0] == new["score"][1] > new["score"][2]


def test_row_order_and_row_numbers_change_nothing(compounds):
    first = pu_learn(compounds, "made", **QUICK)
    ordered = compounds.sort_values("made")
    second = pu_learn(ordered.assign(position=range(300)), "made", **QUICK)
    assert second.table["score"].tolist() == first.table["score"][ordered.index].tolist()
    assert second.card["auc"] == first.card["auc"]


def test_too_few_positives_are_called_so(compounds):
    compounds["made"] = np.where(compounds["made"] & (compounds["made"].cumsum() <= 6), "yes", "")
    assert "too few positives to tell" in " ".join(pu_learn(compounds, "made", **QUICK).summary)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0], "no positive rows"), ([1], "no unlabeled rows"), (["red", "blue"], "with `positive=`")],
)
def test_unusable_labels_are_explained(compounds, labels, message):
    with pytest.raises(InputError, match=message):
        pu_learn(compounds.assign(made=np.resize(labels, 300)), "made")


def test_children_are_ranked_with_their_best_parent():
    rng = np.random.default_rng(0)
    energy = rng.random(120)
    parents = pd.DataFrame(
        {"name": [f"parent {i}" for i in range(120)], "family": np.arange(120) // 3}
    )
    parents = parents.assign(energy=energy, made=(energy < 0.3) & (rng.random(120) < 0.5))
    children = pd.DataFrame({"name": [f"child {i}" for i in range(41)], "family": range(41)})
    children = children.assign(
        strain=np.arange(41) ** 0.5, made=np.isin(range(41), range(0, 14, 2))
    )
    result = pu_learn(children, "made", parents=parents, on="family", k=2, **QUICK)
    pairs, table = result.tables["Pairs"], result.table
    assert len(pairs) == 120
    best = pairs.groupby("child")["parent_score"].max()
    assert table["parent_score"][:40].tolist() == best[table["name"][:40]].tolist()
    assert table["flags"][40].endswith("no_parent")
    ranked = result.tables["Likely rows with likely parents"]
    assert ranked["joint_score"].is_monotonic_decreasing
    assert set() < set(ranked["child"]) <= {f"child {i}" for i in range(1, 16)}
    assert result.figures[0].render()
    with pytest.raises(InputError, match="gives 0 pairs"):
        pu_learn(children, "made", parents=parents, on="name")


@pytest.mark.real_data
def test_the_max_phases_are_learned_without_their_index(data_dir):
    card = pu_learn(data_dir / "synth/max_phases.xlsx", "Synt", repeats=1, jobs=1).card
    assert not {"column 1", "MAX"} & {feature["source"] for feature in card["features"]}
    assert card["auc"] > 0.93


def test_every_unlabeled_row_is_ranked(compounds):
    result = pu_learn(compounds.set_axis(range(600, 0, -2)), "made", **QUICK)
    ranked, table = result.tables["Unlabeled rows by rank"], result.table
    assert len(ranked) == (compounds["made"] == 0).sum()
    assert ranked["rank"].is_monotonic_increasing
    assert ranked["score"].is_monotonic_decreasing
    assert table["rank"].isna().tolist() == (compounds["made"] == 1).tolist()
    assert predict(result.model, compounds).card["on_this_table"]["auc"] > result.card["auc"]
