"""Scoring the formability model on sets of cations that it was not trained on."""

import numpy as np

from lithoml.chemistry.valences import valence_ranges
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import run_jobs
from lithoml.learning.pu_scores import auc
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT, assign_sites
from lithoml.perovskite.data import Compositions
from lithoml.perovskite.estimate import formability
from lithoml.perovskite.fit import fit_formability
from lithoml.perovskite.recipe import LEAST_RADIUS_RATIOS, MEAN_FEATURES, OXYGEN_LOSS, RECIPE
from lithoml.progress import Progress
from lithoml.tool.training import calibration_error

FOLDS = 5


def fit_compositions(rows: Compositions, seed: int, with_domain: bool = True) -> Model:
    """Fit the half of a model that judges compositions."""
    abx3, groups = assign_sites(rows.fractions), rows.groups
    parts = {"formability": fit_formability(rows, seed)}
    if with_domain:
        parts["domain"] = fit_domain(abx3.features[:, :MEAN_FEATURES], groups, seed, blur=0.3)
    # A user's own perovskites may lie beyond the usual limits.
    ratios = abx3.radii[rows.label, :2] / abx3.radii[rows.label, 2:]
    limits = np.minimum(LEAST_RADIUS_RATIOS, np.quantile(ratios, 0.02, axis=0) - 0.05)
    arrays = {"least_radius_ratios": limits, "oxygen_loss": [OXYGEN_LOSS]}
    return RECIPE.model({}, parts, arrays | {"valences": valence_ranges()[:2]})


def held_out_probabilities(
    rows: Compositions, repeats: int, seed: int, jobs: int | None, progress: Progress
) -> np.ndarray:
    """Return (repeats, rows): each row's probability, calibrated too, from the other folds."""
    groups = rows.groups
    splits = [
        (repeat, *split)
        for repeat in range(repeats)
        for split in train_test_rows(
            group_folds(groups, min(FOLDS, len(set(groups))), seed + repeat)
        )
    ]
    tasks = [(rows[train], rows.fractions[test], seed) for _, train, test in splits]
    answers = run_jobs(_held_out, tasks, jobs=jobs, progress=progress, task="Folds by cations")
    p = np.empty((repeats, len(rows)))
    for (repeat, _, test), answer in zip(splits, answers, strict=True):
        p[repeat, test] = answer
    return p


def _held_out(train: Compositions, fractions: np.ndarray, seed: int) -> np.ndarray:
    model = fit_compositions(train, seed, with_domain=False)
    return formability(model, fractions, assign_sites(fractions))[0]


def scores(rows: Compositions, repeats: np.ndarray) -> dict[str, float]:
    """Judge (repeats, rows) probabilities, beside the two tolerance factors."""
    abx3, p, label = (
        assign_sites(rows.fractions),
        repeats.ravel(),
        np.tile(rows.label, len(repeats)),
    )
    in_range = (T_RANGE[0] <= abx3.t) & (abx3.t <= T_RANGE[1])
    return {
        "AUC": auc(p, label),
        "accuracy": float(np.mean((p > 0.5) == label)),
        "brier": float(np.mean((p - label) ** 2)),
        "calibration_error": calibration_error(p, label),
        "AUC_of_tau": auc(-abx3.tau, rows.label),
        "accuracy_of_tau": float(np.mean((abx3.tau < TAU_LIMIT) == rows.label)),
        "accuracy_of_t": float(np.mean(in_range == rows.label)),
    }
