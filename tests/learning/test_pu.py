import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from lithoml.errors import InputError
from lithoml.learning.fit.pu import Bagging, cross_validate_bags, fit_bags
from lithoml.learning.pu_scores import HeldOutScores, auc, u_plus_at

LEARNERS = [Bagging(bags=30), Bagging("boosting", 3, {"max_iter": 8})]


def hidden_positives(rows=300):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4))
    truth = x[:, 0] > 0.6
    x[rng.random(x.shape) < 0.03] = np.nan
    return x, truth & (rng.random(rows) < 0.6), truth


@pytest.mark.parametrize("bagging", LEARNERS)
def test_out_of_bag_scores_find_the_hidden_positives(bagging):
    x, positive, truth = hidden_positives()
    bagged = fit_bags(x, positive, bagging, jobs=1)
    scored = np.isfinite(bagged.out_of_bag)
    assert not scored[positive].any()
    assert auc(bagged.out_of_bag[scored], truth[scored]) > 0.9
    assert auc(bagged.pipeline(x)[:, 0], truth) > 0.9
    assert bagged.importances.argmax() == 0
    assert bagged.importances.sum() == pytest.approx(1)


def test_on_pure_noise_tpr_equals_the_share_of_unlabeled_called_positive():
    x = np.random.default_rng(1).normal(size=(900, 5))
    positive = np.arange(900) < 250
    held_out = cross_validate_bags(x, positive, Bagging(bags=15), folds=4, repeats=1, jobs=1)
    tpr, u_plus, area = held_out.figures()
    assert tpr.value == pytest.approx(u_plus.value, abs=0.07)
    assert area.low < 0.5 < area.high
    out_of_bag = fit_bags(x, positive, Bagging(bags=25), jobs=1).out_of_bag
    assert np.nanmean(out_of_bag) == pytest.approx(held_out.scores.mean(), abs=0.04)


@pytest.mark.parametrize("bagging", LEARNERS)
def test_row_order_does_not_matter_even_among_duplicates(bagging):
    x, positive, _ = hidden_positives(120)
    x[100:] = x[:20]
    order = np.random.default_rng(2).permutation(len(x))

    def scores(x, positive):
        held_out = cross_validate_bags(x, positive, bagging, folds=2, repeats=1, jobs=1)
        return np.vstack([fit_bags(x, positive, bagging, jobs=1).out_of_bag, held_out.scores])

    np.testing.assert_array_equal(scores(x, positive)[:, order], scores(x[order], positive[order]))


def test_groups_stop_replicates_from_vouching_for_each_other():
    rng = np.random.default_rng(3)
    groups = np.repeat(np.arange(80), 5)
    x = rng.normal(size=(80, 4))[groups] + rng.normal(0, 0.01, (400, 4))
    options = {"bagging": Bagging(bags=10), "folds": 4, "repeats": 1, "jobs": 1}
    assert cross_validate_bags(x, groups < 25, **options).figures().auc.value > 0.9
    assert cross_validate_bags(x, groups < 25, groups=groups, **options).figures().auc.low < 0.5


def test_positives_all_in_one_group_cannot_be_validated():
    x, positive, _ = hidden_positives(60)
    with pytest.raises(InputError, match="one fold"):
        cross_validate_bags(x, positive, groups=np.where(positive, -1, np.arange(60)))


def test_the_figures_match_their_definitions():
    rng = np.random.default_rng(4)
    positive = rng.random(200) < 0.3
    scores = (rng.random(200) + positive).round(1)
    assert auc(scores, positive) == pytest.approx(roc_auc_score(positive, scores))
    assert u_plus_at(np.array([0.9, 0.4, 0.5, 0.1]), np.arange(4) < 2, tpr=1.0) == 0.5
    perfect = HeldOutScores(positive[None] * 1.0, positive, np.arange(200)).figures()
    assert perfect.tpr.low < perfect.tpr.value == 1
