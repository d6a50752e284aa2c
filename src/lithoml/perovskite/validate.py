"""`lithoml validate perovskite`: the site networks and the formability model on held-out data."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import precision_recall_fscore_support

from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.perovskite.about import CITATIONS
from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT, assign_sites
from lithoml.perovskite.data import (
    COMPOSITION_DATASETS,
    Compositions,
    cations,
    published_compositions,
    published_crystals,
    usable,
)
from lithoml.perovskite.features import NETWORK_INPUTS, Sites, features_of
from lithoml.perovskite.fitting import fit_formability, fit_network
from lithoml.progress import Progress, silent
from lithoml.report.result import Result

FOLDS = 10


def validate_perovskite(
    *, repeats: int = 3, seed: int = 0, jobs: int | None = None, progress: Progress = silent
) -> Result:
    """Score the networks on their authors' split, and `p_perovskite` on held-out cation pairs."""
    singles, doubles = map(published_compositions, COMPOSITION_DATASETS)
    scores = formability_scores(singles, doubles, repeats, seed, jobs, progress)
    networks = _network_scores(seed, jobs, progress)
    best = networks.query("model in ['network B', 'network C'] and split == 'authors'")
    return Result(
        title="Perovskites on held-out data",
        table=pd.DataFrame([scores]).round(3),
        tables={"Crystals of up to four sites": networks},
        summary=[
            f"p_perovskite: {scores['accuracy']:.1%} of Bartel's 576 right (target: 94%); "
            f"{FOLDS} folds by cation pair, mean of {repeats} seeds.",
            f"The better of networks B and C, on the authors' labels and test split: "
            f"{best['accuracy'].max():.1%} right (target: 94.4%). The split 'systems' holds out a "
            "fifth of the chemical systems, with the corrected labels.",
        ],
        citations=CITATIONS,
    )


def formability_scores(
    data: Compositions,
    also: Compositions,
    repeats: int,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> dict[str, float]:
    """Cross-validate `p_perovskite`, calibration included, with whole groups held out.

    The compositions of `also` are only trained on, and not if they have all the cations of one that
    is held out.
    """
    folds = min(FOLDS, len(set(data.group)))
    splits = [
        split
        for repeat in range(repeats)
        for split in train_test_rows(group_folds(data.group, folds, seed + repeat))
    ]
    ours, theirs = np.split(cations(np.vstack([data.fractions, also.fractions])), [len(data.label)])
    related = ours.astype(int) @ theirs.T == ours.sum(axis=1, keepdims=True)
    tasks = [
        (usable([data[train], also[~related[test].any(axis=0)]]), data.fractions[test], seed)
        for train, test in splits
    ]
    answers = run_jobs(_held_out, tasks, jobs=jobs, progress=progress, task="Folds by cations")
    return _compare(data[np.concatenate([test for _, test in splits])], np.concatenate(answers))


def _held_out(train: Compositions, fractions: np.ndarray, seed: int) -> np.ndarray:
    known, new = assign_sites(train.fractions), assign_sites(fractions)
    model = fit_formability(known.features, train.label, train.group, seed)
    return np.where(new.balanced, model(new.features)[:, 0], 0)


def _compare(data: Compositions, p: np.ndarray) -> dict[str, float]:
    abx3 = assign_sites(data.fractions)
    in_range = (T_RANGE[0] <= abx3.t) & (abx3.t <= T_RANGE[1])
    tenth = np.minimum(p * 10, 9).astype(int)
    return {
        "accuracy": float(np.mean((p > 0.5) == data.label)),
        "brier": float(np.mean((p - data.label) ** 2)),
        "calibration_error": float(np.abs(np.bincount(tenth, p - data.label)).sum() / len(p)),
        "accuracy_of_tau": float(np.mean((abx3.balanced & (abx3.tau < TAU_LIMIT)) == data.label)),
        "accuracy_of_t": float(np.mean((abx3.balanced & in_range) == data.label)),
    }


def _network_scores(seed: int, jobs: int | None, progress: Progress) -> pd.DataFrame:
    crystals = published_crystals()
    splits = {
        "authors": (crystals.authors_label, crystals.is_test),
        "systems": (crystals.label, group_folds(crystals.system, 5, seed) == 0),
    }
    cases = [(split, name) for split in splits for name in NETWORK_INPUTS]
    tasks = [(crystals.sites, *splits[split], name, seed) for split, name in cases]
    calls = run_jobs(_network_calls, tasks, jobs=jobs, progress=progress, task="Site networks")
    answers = {(s, f"network {name}"): c for (s, name), c in zip(cases, calls, strict=True)}
    counts, rows = np.sort(crystals.multiplicities, axis=1), []
    for split, (label, test) in splits.items():
        trees = ExtraTreesClassifier(random_state=seed).fit(counts[~test], label[~test])
        answers[split, "multiplicities alone"] = trees.predict(counts[test])
    for (split, model), called in sorted(answers.items()):
        truth = splits[split][0][splits[split][1]]
        measures = precision_recall_fscore_support(truth, called, average="binary")[:3]
        rows.append([split, model, np.mean(called == truth), *measures])
    names = ["split", "model", "accuracy", "precision", "recall", "f1"]
    return pd.DataFrame(rows, columns=names).round(3)


def _network_calls(
    sites: Sites, label: np.ndarray, test: np.ndarray, name: str, seed: int
) -> np.ndarray:
    network = fit_network(Sites(*(field[~test] for field in sites)), label[~test], name, seed)
    return network(features_of(sites.ordered())[test])[:, 0] > 0.5
