"""Is the score that `classify` reports true, and does `cluster` find the published result?

    python benchmarks/automl_validity.py [--jobs N] [PART...]

The parts are the functions below. The tables must be in the folders of LITHOML_DATA.
"""

import argparse

import numpy as np
import pandas as pd
from automl_tables import TARGET, load
from sklearn.metrics import roc_auc_score, roc_curve

from lithoml import fetch_dataset, read_table, regress
from lithoml.automl.classify import classify
from lithoml.automl.cluster import cluster
from lithoml.automl.predict import predict
from lithoml.datasets.download import data_folder
from lithoml.learning.splits import group_folds

TRAINING_ROWS = 4000
QUICK = {"models": "knn,linear", "budget": 1}
LEFT_OUT = 12


def granites(jobs: int) -> None:
    """The 480 complete rows: the real labels, and shuffled ones."""
    frame = load("socal_granites")[0].dropna()
    print("granites:", classify(frame, TARGET, jobs=jobs).card["headline"], flush=True)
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


def new_sites(jobs: int) -> None:
    """How many rows of known classes are called none of these, when no groups were named."""
    model = classify(fetch_dataset("vermeesch_train"), "AFFINITY", jobs=jobs).model
    answers = predict(model, fetch_dataset("vermeesch_test")).table
    print(
        f"Vermeesch's test file: {answers['flags'].str.contains('none_of').mean():.0%}", flush=True
    )
    glass = andean_glass()
    for held_by in ("SampleID", "Sección"):
        shares = []
        for fold in range(3):
            tested = group_folds(glass[held_by].astype(str), 4, 0) == fold
            model = classify(glass[~tested], "Volcán", jobs=jobs, **QUICK).model
            answers = predict(model, glass[tested & glass["Volcán"].isin(model.card["classes"])])
            shares.append(answers.table["flags"].str.contains("none_of").mean())
        print(f"The Andes, new values of {held_by}: {np.round(shares, 3)}", flush=True)


def andean_glass() -> pd.DataFrame:
    table = read_table(fetch_dataset("andes_tephra")).frame
    majors = ["SiO2", "TiO2", "Al2O3", "FeO", "MnO", "MgO", "CaO", "Na2O", "K2O"]
    kept = table["MaterialMedido"].eq("Glass shards") & table["Flag"].isna()
    table = table[kept & table["Volcán"].ne("Unknown")].dropna(subset=majors)
    return table[["SampleID", "Sección", "Volcán", *majors]].reset_index(drop=True)


def look_alikes(jobs: int) -> None:
    """Leave each class out in turn, with a fifth of the other samples. What is said of its own?"""
    campi = read_table(fetch_dataset("campi_flegrei_glass")).frame
    # A label is the sample's name and the shard's number.
    campi["Sample"] = campi["Eruption"] + campi["Analysis label"].str.extract(r"^([^_-]*)")[
        0
    ].fillna("")
    for name, frame, target, sample in (
        ("Andes", andean_glass(), "Volcán", "SampleID"),
        ("Campi Flegrei", campi, "Eruption", "Sample"),
    ):
        pooled = []
        for seed, left_out in enumerate(frame[target].value_counts().head(LEFT_OUT).index):
            unknown = frame[target] == left_out
            tested = unknown | (group_folds(frame[sample].astype(str), 5, seed) == 0)
            model = classify(frame[~tested], target, group=sample, jobs=jobs, **QUICK).model
            asked = frame[unknown | (tested & frame[target].isin(model.card["classes"]))]
            found = predict(model, asked, by=sample).tables[f"By {sample}"]
            pooled.append(found.assign(unknown=found[sample].isin(frame[sample][unknown])))
        found = pd.concat(pooled)
        said = pd.DataFrame(
            {
                "none of these": found["flags"].str.contains("none_of"),
                "outside the spread": ~found["inside_spread"].astype(bool),
                "others possible": found["also_possible"] != "",
            }
        )
        said["no word of doubt"] = ~said.any(axis=1)
        said["similarity"] = found["similarity"]
        auc = roc_auc_score(found["unknown"], -found["typicality"])
        shares = said.groupby(found["unknown"]).mean().round(3).to_string()
        print(
            f"{name}: {found['unknown'].sum()} unknown samples, AUC {auc:.3f}\n{shares}", flush=True
        )


def missing(jobs: int) -> None:
    """The coverage of intervals for new rows that lack one feature, each in turn."""
    for name, target in (("ueki2018", "Zr"), ("socal_granites", "Sr")):
        frame = load(name)[0].drop(columns=TARGET).dropna(axis=1, thresh=400)
        target = next(x for x in frame if x.casefold().split("(")[0].strip() == target.casefold())
        tested = group_folds(range(len(frame)), 3, 0) == 0
        model = regress(frame[~tested], target, jobs=jobs).model
        covered = {
            lacking: predict(
                model, frame[tested].assign(**{lacking: np.nan}), allow_missing=True
            ).card["on_this_table"]["coverage"]
            for lacking in ["nothing", *frame.columns.drop(target)]
        }
        least = pd.Series(covered).nsmallest(2).round(3).to_dict()
        print(f"{name}, {target}: whole {covered['nothing']:.3f}; least {least}", flush=True)


def formulas(jobs: int) -> None:
    """Measured band gaps, from formulas alone."""
    card = regress(data_folder() / "synth" / "gaps_measured.csv", "target", jobs=jobs).card
    print(
        f"systems held out: MAE {card['mae']:.3f}, RMSE {card['rmse']:.3f}, {card['coverage']:.0%}"
    )
    print("random split:", {name: round(x, 3) for name, x in card["random_split"].items()})


if __name__ == "__main__":
    every = (granites, clusters, groups, unknowns, new_sites, look_alikes, missing, formulas)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.jobs)
