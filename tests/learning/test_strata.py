import numpy as np

from lithoml.learning.strata import bootstrap, stratified_folds


def test_groups_stay_whole_and_a_rare_class_reaches_every_fold():
    groups = np.repeat(np.arange(60), 3)
    classes = (groups < 5).astype(int)
    folds = stratified_folds(groups, classes, 5, seed=1)
    assert all(len(set(folds[groups == group])) == 1 for group in range(60))
    assert sorted(folds[classes == 1]) == sorted([0, 1, 2, 3, 4] * 3)
    assert set(np.bincount(folds)) == {36}


def test_replicates_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=50)

    def width(copies):
        repeated = np.repeat(values, copies)
        groups = np.repeat(np.arange(50), copies)
        (mean,) = bootstrap(lambda w: np.array([np.average(repeated, weights=w)]), groups, 0)
        return mean.high - mean.low

    assert np.isclose(width(1), width(20))
    assert np.isclose(width(1), 2 * 1.645 * values.std() / 50**0.5, rtol=0.15)
