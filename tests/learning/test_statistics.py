import numpy as np
import pytest

from lithoml.errors import InputError
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds


def test_groups_stay_whole_whatever_the_row_order():
    rng = np.random.default_rng(0)
    groups, order = rng.integers(60, size=900), rng.permutation(900)
    folds = group_folds(groups, 5, seed=3)
    assert all(len(set(folds[groups == group])) == 1 for group in range(60))
    assert np.bincount(folds).min() > 150
    np.testing.assert_array_equal(group_folds(groups[order], 5, seed=3), folds[order])


def test_too_few_groups():
    with pytest.raises(InputError, match="there are 2"):
        group_folds("aab", 5, seed=0)


def test_conformal_quantile_covers_what_it_claims_with_few_scores():
    draws = np.random.default_rng(0).exponential(size=(3000, 20))
    covered = np.mean([row[0] <= conformal_quantile(row[1:]) for row in draws])
    assert covered == pytest.approx(0.9, abs=0.015)


def test_domain_accepts_new_rows_of_the_same_kind_and_not_the_gap_between_clusters():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 900, 3)) + rng.choice([-8, 8], size=(2, 900, 1))
    domain = fit_domain(x, np.arange(900) // 10, seed=0)
    assert np.mean(domain(new) > 1) < 0.05
    assert domain(np.zeros((1, 3))) > 1


def test_jobs_come_back_in_order_with_progress():
    seen = []
    powers = run_jobs(pow, [(2, n) for n in range(4)], jobs=2, progress=lambda *a: seen.append(a))
    assert powers == [1, 2, 4, 8]
    assert seen[-1] == ("Fitting", 4, 4)
