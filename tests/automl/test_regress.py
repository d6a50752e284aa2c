import numpy as np
import pandas as pd
import pytest

from lithoml.automl.predict import predict
from lithoml.automl.regress import regress
from lithoml.errors import InputError


def analyses(rows, seed):
    rng = np.random.default_rng(seed)
    logs = rng.normal(3, 1, (rows, 3))
    return pd.DataFrame(np.exp(logs), columns=["Rb", "Sr", "Zr"]).assign(
        age=10 * logs[:, 0] - 5 * logs[:, 1] + rng.normal(0, 2, rows),
        Au=np.exp(1.5 * logs[:, 2] + rng.normal(0, 0.3, rows)),
    )


@pytest.mark.parametrize(("target", "log"), [("age", False), ("Au", True)])
def test_intervals_cover_nine_new_rows_in_ten(quick, target, log):
    result = regress(analyses(500, 0), target, **quick | {"models": "linear,svm,knn"})
    new = analyses(2000, 1)
    answers = predict(result.model, new).table
    inside = new[target].between(answers["prediction_low"], answers["prediction_high"])
    assert inside.mean() == pytest.approx(0.9, abs=0.04)
    assert result.card["coverage"] == pytest.approx(0.9, abs=0.03)
    assert result.card["interval"]["log"] == log
    assert result.card["r2_of_logs" if log else "r2"] > 0.9


def test_every_model_learns_and_the_figures_draw():
    grid = {"boosting.rounds": [30], "extratrees.trees": [10]}
    result = regress(analyses(150, 2), "age", budget=1, test_share=0.25, grid=grid, jobs=1)
    board = result.tables["Leaderboard"]
    assert len(board) == 8
    assert board["r2"].min() > 0.6
    assert result.tables["Importances"]["feature"].iloc[0] == "Rb"
    assert result.figures[0].render().startswith(b"<?xml")


def test_held_out_groups_show_that_there_is_nothing_to_learn(replicates, quick):
    result = regress(replicates, "age", group="outcrop", **quick | {"models": "knn"})
    assert result.card["r2"] < 0.1
    assert "not clearly better" in " ".join(result.summary)


def test_targets_that_are_no_numbers_are_explained(rocks):
    with pytest.raises(InputError, match="use `classify"):
        regress(rocks, "Setting")
    with pytest.raises(InputError, match="nothing to learn"):
        regress(rocks.assign(Depth_km=3), "Depth_km")
    with pytest.raises(InputError, match="no logarithm"):
        regress(rocks, "Longitude", target_scale="log")


def test_a_ratio_of_the_target_is_no_feature(rocks, quick):
    rocks["Zr/Y"], rocks["La/Yb"] = rocks["Zr"] / rocks["Y"], rocks["La"] / rocks["Yb"]
    features = regress(rocks, "Zr", all_numbers=True, **quick).card["features"]
    assert {"Zr/Y", "La/Yb"} & {feature["name"] for feature in features} == {"La/Yb"}


def test_an_interval_widens_for_a_missing_feature_and_is_never_negative(quick):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 1, (1200, 3)), columns=["main", "minor", "idle"])
    table["amount"] = abs(4 * table["main"] + table["minor"] + rng.normal(0, 0.3, 1200) - 0.5)
    model = regress(table[:600], "amount", **quick).model
    for lacking in ("main", "minor", "idle"):
        result = predict(model, table[600:].assign(**{lacking: np.nan}), allow_missing=True)
        assert 0.85 < result.card["on_this_table"]["coverage"] < 0.98
        assert result.table["prediction_low"].min() >= 0


def test_a_target_of_many_zeros_gets_the_median_of_the_trees(quick):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 1, (800, 3)), columns=["one", "two", "three"])
    table["gap"] = (table["one"] > 0.5) * (table["two"] > 0.3) * (2 + table["three"])
    result = regress(table, "gap", **quick | {"models": "extratrees,linear", "budget": None})
    assert result.card["model_settings"]["extratrees"]["vote"] == "median"
    assert (result.table["prediction"][table["gap"] == 0] < 1e-3).mean() > 0.9


def test_formulas_are_held_out_by_chemical_system(quick):
    metals = np.repeat(["Mg", "Ca", "Sr", "Ba", "Zn", "Ni"], 6)
    x = np.tile(np.linspace(0.1, 0.6, 6), 6)
    formulas = [f"{metal}{n:.1f}Ti{1 - n:.1f}O2" for metal, n in zip(metals, x, strict=True)]
    result = regress(pd.DataFrame({"formula": formulas, "gap": x}), "gap", **quick)
    assert result.card["groups"] == 6 and "chemical system" in result.headline
