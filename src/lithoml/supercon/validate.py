"""Recompute the accuracy that the docs state, by training without what is scored."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems
from lithoml.learning.intervals import coverage
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import Run
from lithoml.learning.splits import group_folds
from lithoml.options import JOBS, PLOT, SEED, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.supercon import data
from lithoml.supercon.about import REFERENCES
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.estimate import CompositionBatch, probability, temperatures, verdicts
from lithoml.supercon.figures import parity_figure
from lithoml.supercon.fit import fit_classifier, fit_temperature
from lithoml.supercon.options import DEFAULT_SETTINGS, FOLDS, METHODS, SuperconSizes
from lithoml.supercon.scores import probability_scores, tc_scores

SPLITS = 3
LOW_TC_K = 10
CUT_YEAR = 2015

_RANDOM, _BY_SYSTEM = "random split", "split by system"
_HOSONO, _LATER = "Hosono's 207", f"reported from {CUT_YEAR}"
_UNDER, _OVER = f"coverage under {LOW_TC_K} K", f"coverage over {LOW_TC_K} K"

_KEY_MEASURES = ("MAE (K)", "AUC", "no")

Scores = dict[tuple[str, str], float]
"""Scores by method and measure."""


@takes(SEED, JOBS, PLOT)
def validate_supercon(
    *,
    settings: SuperconSizes = DEFAULT_SETTINGS,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Score both methods on random and grouped splits, on later years and on Hosono's list.

    Parameters
    ----------
    settings : SuperconSizes, optional
        The sizes of the models.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    It downloads the data sets, and trains for many minutes:

    >>> validate_supercon().table  # doctest: +SKIP
    """
    run = Run(replace(settings, members=FOLDS, voters=FOLDS), seed, jobs, progress)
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
    early, late = data.reported_since(CUT_YEAR)
    systems = chemical_systems((late + early).fractions)
    new = late[~np.isin(systems[: len(late)], systems[len(late) :])]
    past = data.supercon_measurements(CUT_YEAR).ambient.merged()
    tests[_LATER] = _score_temperatures(fit_temperature(past, run)[0], late)
    hosono = data.hosono()
    tests |= _score_verdicts(new, hosono, run)
    tests[_HOSONO] = _score_hosono(hosono, run)
    table = pd.DataFrame(
        [(test, *key, round(x, 3)) for test, scores in tests.items() for key, x in scores.items()],
        columns=["test", "method", "measure", "value"],
    )
    by_system = tests[_BY_SYSTEM]
    return Result(
        "Superconductors: validation",
        table,
        key_table=table.query("method == 'ensemble' and measure in @_KEY_MEASURES").drop(
            columns="method"
        ),
        answer=[
            f"In chemical systems held out of training, Tc is off by "
            f"{by_system['ensemble', 'MAE (K)']:.1f} K on average, and the 90% interval covers "
            f"{by_system['ensemble', 'coverage']:.0%}."
        ],
        notes=[
            f"Splits: means over {SPLITS} 80/20 splits of {len(benchmark):,} superconductors.",
            f"Years: trained on {len(past):,} superconductors, scored on {len(late):,} later ones, "
            f"of which {len(new):,} are in new chemical systems.",
            "Hosono: 39 of 207 superconduct; Tc is for the 39.",
            f"To save time, each ensemble has {FOLDS} Deep Sets, not {settings.members}.",
        ],
        figures=figures,
        citations=cite(*REFERENCES, "hosono2015"),
    ).with_plots(plot)


def _repeated_splits(
    benchmark: Transitions, groups: np.ndarray, run: Run[SuperconSizes]
) -> tuple[Scores, np.ndarray, np.ndarray]:
    """Mean scores over the splits, and the measured and predicted Tc of all that was held out."""
    scores, measured, predicted = [], [], []
    for split in range(SPLITS):
        held_out = group_folds(groups, FOLDS, run.seed + split) == 0
        model, test = fit_temperature(benchmark[~held_out], run)[0], benchmark[held_out]
        scores.append(_score_temperatures(model, test))
        measured.append(test.tc)
        predicted.append(temperatures(model, CompositionBatch(test.fractions), "ensemble")["Tc_K"])
    means = {key: float(np.mean([split[key] for split in scores])) for key in scores[0]}
    return means, np.concatenate(measured), np.concatenate(predicted)


def _score_temperatures(model: Model, test: Transitions) -> Scores:
    scores: Scores = {}
    batch = CompositionBatch(test.fractions)
    subsets = {"coverage": test.tc > 0, _UNDER: test.tc < LOW_TC_K, _OVER: test.tc >= LOW_TC_K}
    for method in METHODS:
        answer = temperatures(model, batch, method)
        measures = tc_scores(test.tc, answer["Tc_K"]) | {
            name: coverage(test.tc[rows], answer["Tc_low"][rows], answer["Tc_high"][rows])
            for name, rows in subsets.items()
        }
        scores |= {(method, name): value for name, value in measures.items()}
    return scores


def _verdict_shares(model: Model, rows: Transitions) -> Scores:
    """The verdicts on compounds of which nothing is on record."""
    batch, nothing = CompositionBatch(rows.fractions), np.zeros(len(rows), dtype=bool)
    p = probability(model, batch, "ensemble")
    known = dict.fromkeys(("keys", "Tc_known_K", "under_pressure", "is_own"), nothing)
    verdict = verdicts(model, batch, p, p, known)["superconductor"]
    words = {"yes": True, "no": False, "undecided": None}
    return {("ensemble", name): float(np.mean(verdict == x)) for name, x in words.items()}


def _score_verdicts(
    new: Transitions, hosono: Transitions, run: Run[SuperconSizes]
) -> dict[str, Scores]:
    """Train on what was known before the year. Later superconductors stay among the unlabeled."""
    model = fit_classifier(data.public_compounds(CUT_YEAR).without(hosono), run)[0]
    return {
        f"{_LATER}, in new systems": _verdict_shares(model, new),
        f"Hosono's 168 others, trained before {CUT_YEAR}": _verdict_shares(
            model, hosono[hosono.tc == 0]
        ),
    }


def _score_hosono(test: Transitions, run: Run[SuperconSizes]) -> Scores:
    training = data.public_compounds().without(test)
    classifier, positive = fit_classifier(training, run)[0], test.tc > 0
    scores: Scores = {}
    for method in METHODS:
        p = probability(classifier, CompositionBatch(test.fractions), method)
        called = p > classifier.arrays["threshold"]
        scores[method, "found"] = int(called[positive].sum())
        scores[method, "false positives"] = int(called[~positive].sum())
        scores[method, "AUC"] = probability_scores(positive, p)["AUC"]
    regressor = fit_temperature(training, run)[0]
    errors = _score_temperatures(regressor, test.superconductors())
    return scores | {key: value for key, value in errors.items() if key[1] not in (_UNDER, _OVER)}
