"""Is the score that `classify` reports true, and does `cluster` find the published result?

    python benchmarks/automl_validity.py [--jobs N] [granites] [clusters] [groups] [unknowns]

The tables must be in the folder `geochem` of LITHOML_DATA.
"""

import argparse

import numpy as np
import pandas as pd
from automl_tables import TARGET, load
from sklearn.metrics import roc_auc_score, roc_curve

from lithoml.automl.classify import classify
from lithoml.automl.cluster import cluster
from lithoml.automl.predict import predict
from lithoml.learning.splits import group_folds

TRAINING_ROWS = 4000


def granites(jobs: int) -> None:
    """The 480 complete rows: the real labels, and shuffled ones."""
    frame = load("socal_granites")[0].dropna()
    print("granites:", classify(frame, TARGET, jobs=jobs).summary[0], flush=True)
    shuffled = frame.assign(**{TARGET: np.random.default_rng(0).permutation(frame[TARGET])})
    for balance in ("slight", "upsample"):
        card = classify(shuffled, TARGET, balance=balance, jobs=jobs).card
        majority = card["baseline"]["accuracy"]
        print(f"shuffled, {balance}: {card['accuracy']:.3f}; majority {majority:.3f}", flush=True)


def clusters(jobs: int) -> None:
    """Three clusters of the same rows, on all the components of their z-scores, from ten seeds."""
    frame = load("socal_granites")[0].dropna()
    options = {"transform": "none", "components": 44, "k": 3, "max_k": 3, "jobs": jobs}
    for seed in range(10):
        tables = cluster(frame, seed=seed, **options).tables
        print(
            f"five components {tables['Components']['cumulative_percent'][4]:.1f}%,",
            f"SiO2 {tables['Cluster means']['SiO2 (wt%)'].round(1).tolist()},",
            f"stability {tables['Choice of k']['stability'].iloc[-1]:.2f}",
        )


def groups(jobs: int) -> None:
    """Cut a table by groups into parts of about 4,000 rows. Train on each, and test on the rest.

    The parts differ much in their mix of classes, which moves accuracy but not balanced accuracy.
    """
    for name in ("andes_tephra", "georoc_settings"):
        frame, group = load(name)
        parts, figures = group_folds(group, len(frame) // TRAINING_ROWS, seed=0), []
        for seen in (parts == part for part in np.unique(parts)):
            result = classify(frame.assign(group=group)[seen], TARGET, group="group", jobs=jobs)
            answers, card = predict(result.model, frame[~seen]).table, result.card
            right = answers["prediction"] == answers[TARGET]
            figures.append(
                {
                    "reported": card["accuracy"],
                    **dict(zip(("low", "high"), card["intervals"]["accuracy"], strict=True)),
                    "never seen": right.mean(),
                    "balanced": card["macro_recall"],
                    "balanced, never seen": right.groupby(answers[TARGET]).mean().mean(),
                    "random split": card["random_split"]["accuracy"],
                }
            )
        table = pd.DataFrame(figures)
        table.loc["mean"] = table.mean()
        print(name, table.round(3).to_string(), sep="\n", flush=True)


def unknowns(jobs: int) -> None:
    """Leave a quarter of the Andean volcanoes out of training, and some samples of the others."""
    whole, group = load("andes_tephra")
    majors = whole[[*whole.columns[:9], TARGET]].dropna()
    for name, frame in (("nine majors", majors), ("all analytes", whole)):
        figures, samples = [], group[frame.index]
        for seed in range(4):
            classes = np.random.default_rng(0).permutation(sorted(set(frame[TARGET])))
            unknown = frame[TARGET].isin(classes[seed::4]).to_numpy()
            tested = unknown | (group_folds(samples, 4, seed) == 0)
            options = {"group": "group", "models": "knn,linear", "budget": 1, "jobs": jobs}
            model = classify(frame.assign(group=samples)[~tested], TARGET, **options).model
            result, unknown = predict(model, frame[tested]), unknown[tested]
            flagged = result.table["flags"].str.contains("none_of_these")
            false, true, _ = roc_curve(unknown, -result.table["typicality"])
            figures.append(
                {
                    "AUC": roc_auc_score(unknown, -result.table["typicality"]),
                    "found at 10%": np.interp(0.1, false, true),
                    "unknown flagged": flagged[unknown].mean(),
                    "known flagged": flagged[~unknown].mean(),
                    "candidates hold": result.card["on_this_table"]["coverage"],
                }
            )
        print(
            name, pd.DataFrame(figures).agg(["mean", "min", "max"]).round(3), sep="\n", flush=True
        )


if __name__ == "__main__":
    parts = {"granites": granites, "clusters": clusters, "groups": groups, "unknowns": unknowns}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.jobs)
