"""Recompute the accuracy that the docs state, by training without what is scored."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems
from lithoml.learning.intervals import coverage
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import Run
from lithoml.learning.splits import group_folds
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.report.targets import against_target
from lithoml.supercon import data
from lithoml.supercon.about import CITATIONS
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.estimate import THRESHOLD, Batch, probability, temperatures
from lithoml.supercon.figures import parity_figure
from lithoml.supercon.fit import fit_classifier, fit_temperature
from lithoml.supercon.scores import probability_scores, tc_scores
from lithoml.supercon.settings import DEFAULT_SETTINGS, FOLDS, METHODS, Settings

SPLITS = 3
LOW_TC_K = 10
CUT_YEAR = 2015

_RANDOM, _BY_SYSTEM = "random split", "split by system"
_HOSONO, _LATER = "Hosono's 207", f"reported from {CUT_YEAR}"
_UNDER, _OVER = f"coverage under {LOW_TC_K} K", f"coverage over {LOW_TC_K} K"
TARGETS: dict[tuple[str, str, str], tuple[float | None, float | None]] = {
    (_RANDOM, "ensemble", "RMSE (K)"): (None, 7.4),
    (_RANDOM, "deepset", "RMSE (K)"): (None, 9.5),
    (_BY_SYSTEM, "ensemble", "MAE (K)"): (None, 6.0),
    (_BY_SYSTEM, "ensemble", "coverage"): (0.87, 0.94),
    (_BY_SYSTEM, "ensemble", _UNDER): (0.85, None),
    (_BY_SYSTEM, "ensemble", _OVER): (0.85, None),
    (_HOSONO, "ensemble", "found"): (30, None),
    (_HOSONO, "ensemble", "false positives"): (None, 12),
}
"""The least and the most that a score should be, by test, method and measure."""

Scores = dict[tuple[str, str], float]
"""Scores by method and measure."""


def validate_supercon(
    *,
    settings: Settings = DEFAULT_SETTINGS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Score both methods on random and grouped splits, on later years and on Hosono's list."""
    run = Run(replace(settings, members=FOLDS), seed, jobs, progress)
    benchmark = data.stanev_benchmark()
    groupings = {
        _RANDOM: np.arange(len(benchmark)),
        _BY_SYSTEM: chemical_systems(benchmark.fractions),
    }
    tests, figures = {}, []
    for test, groups in groupings.items():
        tests[test], measured, predicted = _repeated_splits(benchmark, groups, run)
        caption = f"Held-out superconductors: {test}."
        figures.append(parity_figure(test.replace(" ", "_"), caption, measured, predicted))
    early, late = data.split_by_year(CUT_YEAR)
    tests[_LATER] = _score_temperatures(fit_temperature(early, run)[0], late)
    tests[_HOSONO] = _score_hosono(run)
    table = pd.DataFrame(
        _row(test, *key, value) for test, scores in tests.items() for key, value in scores.items()
    )
    return Result(
        "Superconductors: validation",
        table,
        summary=[f"{table['met'].eq(True).sum()} of {len(TARGETS)} targets are met."],
        notes=[
            f"Splits: means over {SPLITS} 80/20 splits of {len(benchmark):,} superconductors.",
            f"Years: trained on {len(early):,} compositions, scored on {len(late):,} later ones.",
            f"Hosono: 39 of 207 superconduct; the threshold is {THRESHOLD}; Tc is for the 39.",
            f"To save time, each Tc model has {FOLDS} Deep Sets, not {settings.members}.",
        ],
        figures=figures,
        citations=CITATIONS,
    )


def _repeated_splits(
    benchmark: Compounds, groups: np.ndarray, run: Run[Settings]
) -> tuple[Scores, np.ndarray, np.ndarray]:
    """Mean scores over the splits, and the measured and predicted Tc of all that was held out."""
    scores, measured, predicted = [], [], []
    for split in range(SPLITS):
        held_out = group_folds(groups, FOLDS, run.seed + split) == 0
        model, test = fit_temperature(benchmark[~held_out], run)[0], benchmark[held_out]
        scores.append(_score_temperatures(model, test))
        measured.append(test.tc)
        predicted.append(temperatures(model, Batch(test.fractions), "ensemble")["Tc_K"])
    means = {key: float(np.mean([split[key] for split in scores])) for key in scores[0]}
    return means, np.concatenate(measured), np.concatenate(predicted)


def _score_temperatures(model: Model, test: Compounds) -> Scores:
    scores: Scores = {}
    batch = Batch(test.fractions)
    subsets = {"coverage": test.tc > 0, _UNDER: test.tc < LOW_TC_K, _OVER: test.tc >= LOW_TC_K}
    for method in METHODS:
        answer = temperatures(model, batch, method)
        measures = tc_scores(test.tc, answer["Tc_K"]) | {
            name: coverage(test.tc[rows], answer["Tc_low"][rows], answer["Tc_high"][rows])
            for name, rows in subsets.items()
        }
        scores |= {(method, name): value for name, value in measures.items()}
    return scores


def _score_hosono(run: Run[Settings]) -> Scores:
    test = data.hosono()
    training = data.public_compounds().without(test)
    classifier, positive = fit_classifier(training, run)[0], test.tc > 0
    scores: Scores = {}
    for method in METHODS:
        p = probability(classifier, Batch(test.fractions), method)
        scores[method, "found"] = int(np.sum(p[positive] > THRESHOLD))
        scores[method, "false positives"] = int(np.sum(p[~positive] > THRESHOLD))
        scores[method, "AUC"] = probability_scores(positive, p)["AUC"]
    regressor = fit_temperature(training.superconductors(), run)[0]
    errors = _score_temperatures(regressor, test.superconductors())
    return scores | {key: value for key, value in errors.items() if key[1] not in (_UNDER, _OVER)}


def _row(test: str, method: str, measure: str, value: float) -> dict[str, object]:
    bounds = TARGETS.get((test, method, measure), ())
    return {"test": test, "method": method, "measure": measure} | against_target(value, *bounds)
