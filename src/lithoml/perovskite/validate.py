"""`lithoml validate perovskite`: the site networks and the formability model on held-out data."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import precision_recall_fscore_support

from lithoml.datasets.mp_structures import open_structures
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds
from lithoml.options import PLOT, Plots, takes
from lithoml.perovskite import about, options
from lithoml.perovskite.abx3 import FAMILIES, assign_sites
from lithoml.perovskite.crystal_data import published_crystals
from lithoml.perovskite.data import public_compositions
from lithoml.perovskite.features import NETWORK_INPUTS, Sites, features_of
from lithoml.perovskite.figures import reliability_figure
from lithoml.perovskite.fit import fit_network
from lithoml.perovskite.holdout import FOLDS, held_out_probabilities, scores
from lithoml.perovskite.train import NO_STRUCTURES
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result


@takes(*options.VALIDATE, PLOT)
def validate_perovskite(
    *,
    repeats: int = 3,
    structures: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Score `p_perovskite` on held-out sets of cations, and the networks on their authors' split.

    Parameters
    ----------
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    It downloads the data sets, and trains for some minutes:

    >>> validate_perovskite().table  # doctest: +SKIP
    """
    pack = open_structures(structures)
    rows = public_compositions(pack)
    p, abx3 = (
        held_out_probabilities(rows, repeats, seed, jobs, progress),
        assign_sites(rows.fractions),
    )
    families = {"all": abx3.whole} | {
        name: abx3.whole & (share > 0.99)
        for name, share in zip(FAMILIES, abx3.families.T, strict=True)
    }
    table = pd.DataFrame(
        {"family": name, "n": mask.sum(), "perovskites": rows.label[mask].sum()}
        | scores(rows[mask], p[:, mask])
        for name, mask in families.items()
    )
    whole = table.iloc[0]
    curves = {name: (p[0, mask], rows.label[mask]) for name, mask in list(families.items())[1:]}
    return Result(
        title="Perovskites on held-out data",
        table=table.round(3),
        tables={"Crystals of up to four sites": _network_scores(seed, jobs, progress)},
        shown=["family", "n", "AUC", "accuracy", "accuracy_of_tau"],
        answer=[
            f"p_perovskite has an AUC of {whole['AUC']:.3f}, and tau {whole['AUC_of_tau']:.3f}, "
            f"on {whole['n']:,} stoichiometric compositions; {FOLDS} folds by set of cations, with "
            f"{repeats} seeds."
        ],
        summary=[
            "For the networks, the split 'authors' has the authors' labels and test set, and "
            "'systems' holds out a fifth of the chemical systems, with the corrected labels.",
        ],
        notes=[] if pack else [NO_STRUCTURES],
        figures=[reliability_figure(curves)],
        citations=cite(*about.REFERENCES),
    ).with_plots(plot)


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
