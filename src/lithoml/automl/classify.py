"""`lithoml classify`: a table and a column of classes in, a validated model out."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl import options
from lithoml.automl.data.samples import Samples, gather_samples
from lithoml.automl.data.targets import class_target, read_with_classes
from lithoml.automl.models.typicality import NONE_OF_THESE, calibration_set, class_spreads, evidence
from lithoml.automl.results import narrative
from lithoml.automl.results.figures import confusion_figure
from lithoml.automl.results.supervised import Evaluation
from lithoml.automl.settings import Grid, Settings
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.parallel import on_cluster
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.wording import listing

SMALLEST_CLASS = 5
SURE_CANDIDATE = 1 / 3
"""A class this likely, relative to the likeliest, is never ruled out."""
_UNEVEN_RECALL = 0.25


@takes(*options.CLASSIFY, PLOT)
def classify(
    source: Source,
    target: str,
    *,
    classes: Listed = (),
    features: Listed = (),
    exclude: Listed = (),
    all_numbers: bool = False,
    column: str | None = None,
    coordinates: Listed = (),
    close: bool = True,
    impute: str = "regression",
    transform: str = "log",
    group: str | None = None,
    blocks: float | None = None,
    learn_gaps: bool = False,
    folds: int = 5,
    test_share: float | None = None,
    models: Listed = (),
    grid: Grid = (),
    budget: int | None = None,
    balance: str = "slight",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Learn classes from a table of analyses, with a score that holds on new samples.

    Up to seven kinds of model are tuned and joined, all inside each fold of a cross-validation. If
    several rows come from one sample, site or paper, name that column as `group`.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    target : str
        The column of classes.
    reading : ReadOptions, optional
        Overrides for the table reader.
    progress : callable, optional
        Is told each task's name, how much of it is done, and its size.

    Returns
    -------
    Result
        Its table holds each row's held-out `prediction`, `typicality` and `candidates`, its `card`
        the scores, and its `model` the ensemble fitted to all the rows.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> result = classify(ROCKS, "Setting", group="Site", models="linear", jobs=1)
    >>> result.card["accuracy"] > 0.75
    True
    """
    settings = Settings.of(locals(), options.CLASSIFY)
    table, answers = read_with_classes(source, target, reading)
    samples = gather_samples(
        table,
        class_target(table, answers, list(classes)),
        settings,
        drop_gaps=settings.impute == "drop",
        smallest_class=SMALLEST_CLASS,
    )
    truth = samples.y.astype(int)
    lone = _lone_classes(samples)
    y = np.eye(len(samples.target.classes))[truth]
    with on_cluster(scheduler):
        evaluation = Evaluation.run(samples, y, partial(_scorer, truth, lone), "macro_f1", progress)
    return _result(evaluation, lone).with_plots(plot)


def _result(evaluation: Evaluation, lone: np.ndarray) -> Result:
    samples = evaluation.samples
    classes = samples.target.classes
    held_out = evaluation.validation.held_out
    truth = samples.y.astype(int)
    counts = _confusion(truth[held_out.rows], held_out.ensemble)(None).astype(int)
    matrix = pd.DataFrame(counts, index=classes, columns=classes)
    by_class = pd.DataFrame({"class": classes, "rows": counts.sum(axis=1), **_by_class(counts)})
    tested = by_class[~lone & counts.any(axis=1)]
    calibration, calibrated = _calibrated(evaluation, truth)
    true_classes = pd.DataFrame({"true class": classes})
    accuracy = evaluation.scores["accuracy"]
    headline = (
        f"accuracy is {accuracy} and the macro F-score {evaluation.scores['macro_f1']}, "
        f"{narrative.split(samples, evaluation.validation)}."
    )
    card = {"classes": list(classes), "by_class": by_class.to_dict("records")}
    return evaluation.result(
        narrative.opening(samples, headline),
        card | {"confusion": counts.tolist()} | calibrated,
        {"By class": by_class, "Confusion matrix": beside_input(true_classes, matrix)},
        lambda _: confusion_figure(matrix, "Held-out rows"),
        {"calibration": calibration},
        _doubts(evaluation, tested, by_class["class"][lone]),
        answer=[
            f"The model names the right {samples.target.column.name} for {accuracy.value:.0%} "
            f"({100 * accuracy.low:.0f}-{accuracy.high:.0%}) of the rows, tested on "
            f"{narrative.tested_on(samples)}.",
            f"Always naming the largest class would give {evaluation.baseline['accuracy']:.0%}.",
        ],
        key_table=pd.DataFrame(
            {
                "Class": tested["class"],
                "Rows": tested["rows"],
                "Found": tested["recall"].map("{:.0%}".format),
                "Right when named": tested["precision"].map("{:.0%}".format),
            }
        ).sort_values("Rows", ascending=False, kind="stable"),
    )


def _calibrated(evaluation: Evaluation, truth: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """Calibrate the doubts on new groups, of classes that the fold which answered them had."""
    new = evaluation.as_in_use
    known = np.isfinite(new.distances[np.arange(len(new.rows)), truth[new.rows]])
    if not known.any():
        raise InputError("No held-out row is of a class that was learned. Give a finer `group=`.")
    rows, distances = new.rows[known], new.distances[known]
    least, covered = _candidate_cut(new.ensemble[known], truth[rows])
    seen = evidence(distances, new.ensemble[known], evaluation.samples.x[rows])
    return calibration_set(seen), {
        "least_candidate": least,
        "coverage": covered,
        "none_below": NONE_OF_THESE,
        "calibration_groups": (evaluation.likely or evaluation.samples.grouping).count,
        "spreads": class_spreads(distances, truth[rows]),
    }


def _candidate_cut(probabilities: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Return a candidate's least odds against the likeliest, and the share of truths it keeps."""
    own = probabilities[np.arange(len(truth)), truth] / probabilities.max(axis=1)
    least = min(-conformal_quantile(-own), SURE_CANDIDATE)
    return least, float(np.mean(own >= least))


def _lone_classes(samples: Samples) -> np.ndarray:
    """Mark the classes that lie in one group, and so are never in training when they are tested."""
    lone = pd.Series(samples.grouping.codes).groupby(samples.y).nunique().to_numpy() == 1
    if (~lone).sum() < 2:
        names = listing(map(repr, compress(samples.target.classes, lone)))
        raise InputError(
            f"Keeping together {samples.grouping.kept_whole} leaves {names} in one group "
            "each, so they cannot be both learned and tested. Give a finer `group=`."
        )
    return lone


def _confusion(
    truth: np.ndarray, probabilities: np.ndarray
) -> Callable[[np.ndarray | None], np.ndarray]:
    """Return the confusion matrix, true classes down, as a function of the rows' weights."""
    classes = probabilities.shape[1]
    cells = truth * classes + probabilities.argmax(axis=1)
    return lambda weights: np.bincount(cells, weights, classes**2).reshape(classes, classes)


def _by_class(counts: np.ndarray) -> dict[str, np.ndarray]:
    right, true, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return {
        "precision": right / np.maximum(called, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + called, 1),
    }


def _scorer(
    truth: np.ndarray, lone: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> Callable[[np.ndarray], dict[str, float]]:
    confusion = _confusion(truth[rows], probabilities)

    def scores(weights: np.ndarray) -> dict[str, float]:
        counts = confusion(weights)
        testable = counts * ~lone[:, None] if counts[~lone].any() else counts
        tested = testable.any(axis=1)
        means = {f"macro_{name}": each[tested].mean() for name, each in _by_class(testable).items()}
        return {"accuracy": counts.trace() / counts.sum(), **means}

    return scores


def _doubts(evaluation: Evaluation, tested: pd.DataFrame, lone: pd.Series) -> Iterator[str]:
    if evaluation.scores["accuracy"].low <= evaluation.baseline["accuracy"]:
        yield "The model is not clearly better than guessing. It needs more rows or other features."
    others = evaluation.other_lines(lambda scores: f"accuracy is {scores['accuracy']:.0%}")
    yield from narrative.split_doubts(evaluation.samples, others)
    recalls = tested.set_index("class")["recall"]
    if recalls.max() - recalls.min() >= _UNEVEN_RECALL:
        yield (
            f"For {recalls.idxmin()!r} it is right {recalls.min():.0%} of the time. With all "
            f"classes equally common, accuracy would be {recalls.mean():.0%}. Quote each class."
        )
    if len(lone):
        yield (
            f"{listing(map(repr, lone), most=3)}: all in one group, so learned but not tested, and "
            "left out of the macro scores. Add rows of another group."
        )
