"""PU bagging of the MAX phases, beside a plain scikit-learn loop with the same bags and folds.

    python benchmarks/pu_bagging.py [JOBS]

Both grow the same kind of tree, 100 in each of 10 folds x 10 repeats. lithoml's time includes
starting its workers. CPU time is complete only with one job.
"""

import sys
import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from lithoml.datasets.download import fetch_dataset
from lithoml.io.tables import read_table
from lithoml.learning.fit.pu import SPLIT_SHARE, cross_validate_bags
from lithoml.learning.pu_scores import HeldOutScores
from lithoml.learning.splits import train_test_rows
from lithoml.learning.strata import content_codes, stratified_folds

BAGS, FOLDS, REPEATS = 100, 10, 10


def plain_loop(x: np.ndarray, positive: np.ndarray) -> HeldOutScores:
    rng, groups, scores = np.random.default_rng(0), content_codes(x), np.zeros((REPEATS, len(x)))
    for repeat in range(REPEATS):
        for train, test in train_test_rows(stratified_folds(groups, positive, FOLDS, repeat)):
            known, unlabeled = train[positive[train]], train[~positive[train]]
            for bag in range(BAGS):
                rows = np.concatenate([known, rng.choice(unlabeled, len(known))])
                tree = DecisionTreeClassifier(
                    class_weight="balanced", max_features=SPLIT_SHARE, random_state=bag
                )
                tree.fit(x[rows], positive[rows])
                scores[repeat, test] += tree.predict_proba(x[test])[:, 1] / BAGS
    return HeldOutScores(scores, positive, groups)


def main(jobs: str = "2") -> None:
    frame = read_table(fetch_dataset("max_phases")).frame.select_dtypes("number").iloc[:, 1:]
    positive, x = frame.pop("Synt").to_numpy() == 1, frame.to_numpy(np.float32)
    runs = {
        "lithoml": lambda: cross_validate_bags(x, positive, jobs=int(jobs)),
        "plain loop": lambda: plain_loop(x, positive),
    }
    for name, run in runs.items():
        wall, cpu = time.perf_counter(), time.process_time()
        held_out = run()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU, AUC {held_out.figures().auc}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
