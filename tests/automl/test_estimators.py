import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lithoml import InputError, classify, predict, regress
from lithoml.automl.estimators import AutoClassifier, AutoRegressor, FormulaFeatures, GroupFolds
from lithoml.automl.examples import COMPOUNDS

TRACES = ["TiO2", "Nb", "La", "Yb", "Sr"]


@pytest.mark.parametrize(("kind", "tool"), [(AutoClassifier, classify), (AutoRegressor, regress)])
def test_an_estimator_takes_its_function_s_keywords(kind, tool):
    keywords = inspect.signature(tool).parameters.keys() - {"source", "target", "plot", "progress"}
    assert clone(kind()).get_params().keys() == keywords ^ {"transform", "feature_transform"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "too_small"),
    [
        (AutoClassifier(models="linear", jobs=1), ["check_fit2d_1feature"]),
        (AutoRegressor(models="linear", jobs=1), ["check_fit2d_1sample"]),
        (FormulaFeatures(), []),
    ],
)
def test_they_pass_scikit_learn_s_checks(estimator, too_small):
    declared = dict.fromkeys(too_small, "its table is too small to validate on")
    results = check_estimator(estimator, expected_failed_checks=declared, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_x_is_taken_as_it_is(rocks, quick):
    x = np.random.default_rng(0).normal(size=(200, 3))
    assert (
        AutoRegressor(**quick).fit(x, 3 * x[:, 0] + 0.01 * x[::-1, 1]).score(x, 3 * x[:, 0]) > 0.99
    )
    scores = [
        make_pipeline(StandardScaler().set_output(transform=kind), AutoRegressor(**quick))
        .fit(rocks[TRACES], rocks["Depth_km"])
        .score(rocks[TRACES], rocks["Depth_km"])
        for kind in ("default", "pandas")
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)


def test_the_classifier_answers_as_the_command_does(rocks, quick):
    fitted = AutoClassifier(**quick).fit(rocks[TRACES], rocks["Setting"], groups=rocks["Site"])
    model = classify(rocks, "Setting", features=TRACES, group="Site", close=False, **quick).model
    fitted = pickle.loads(pickle.dumps(fitted))
    agrees = fitted.predict(rocks[TRACES[::-1]]) == predict(model, rocks).table["prediction"]
    assert is_classifier(fitted)
    assert agrees.mean() > 0.97


@pytest.mark.parametrize(
    "labels", [[10, 2, 1], [1.0, 2.0, 0.0], [True, False, False], ["?", "a,b", "c"]]
)
def test_labels_come_back_as_they_were_given(rocks, quick, labels):
    y = np.array(labels)[pd.factorize(rocks["Setting"])[0]]
    pipeline = make_pipeline(StandardScaler(), AutoClassifier(**quick))
    predicted = pipeline.fit(rocks[TRACES], y).predict(rocks[TRACES])
    assert predicted.dtype == y.dtype
    assert (predicted == y).mean() > 0.85


def test_they_work_in_cross_val_score(rocks, quick):
    for estimator, target in ((AutoClassifier, "Setting"), (AutoRegressor, "Depth_km")):
        scores = cross_val_score(
            estimator(**quick), rocks[TRACES], rocks[target], groups=rocks["Site"], cv=GroupFolds(3)
        )
        assert scores.mean() > 0.3


def test_formulas_go_through_a_pipeline():
    compounds = pd.read_csv(COMPOUNDS)
    pipeline = make_pipeline(FormulaFeatures(), StandardScaler(), Ridge(100))
    has_oxygen = compounds["formula"].str.endswith("O3")
    assert cross_val_score(pipeline, compounds["formula"], has_oxygen, cv=3).mean() > 0.8
    features = FormulaFeatures().set_output(transform="pandas")
    given = [
        ["MgB2", "rust"],
        np.array([["MgB2"], ["rust"]]),
        pd.DataFrame({"n": [1, 2], "formula": ["MgB2", "rust"]}),
    ]
    first, *others = map(features.fit_transform, given)
    assert first.isna().all(axis=1).tolist() == [False, True]
    assert all(first.equals(other) for other in others)


def test_group_folds_split_no_group_and_insist_on_groups(rocks):
    tests = [test for _, test in GroupFolds(4).split(rocks, rocks["Setting"], rocks["Site"])]
    assert sorted(np.concatenate(tests)) == list(range(180))
    assert sum(rocks["Site"][test].nunique() for test in tests) == rocks["Site"].nunique()
    assert {rocks["Setting"][test].nunique() for test in tests} == {3}
    with pytest.raises(InputError, match="groups"):
        list(GroupFolds(4).split(rocks))
