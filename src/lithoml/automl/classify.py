"""`lithoml classify`: a table and a column of classes in, a validated model out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.data.samples import Samples, gather_samples
from lithoml.automl.data.targets import class_target, read_with_classes
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.validation import run_study
from lithoml.automl.results import narrative, plots
from lithoml.automl.results.supervised import Judged
from lithoml.automl.settings import ClassifySettings
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, listing
from lithoml.learning.parallel import on_cluster
from lithoml.progress import Progress, silent
from lithoml.report.result import Figure, Result

SMALLEST_CLASS = 5


def classify(
    source: Source,
    target: str,
    *,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Learn the classes in the column `target` of a file or DataFrame.

    `options` are the fields of `ClassifySettings`, such as `group`, `features` and `models`. The
    result's table holds each row's held-out prediction, its `card` the scores, and its `model`
    the ensemble fitted to all the rows.
    """
    settings = ClassifySettings(**options)
    table, column = read_with_classes(source, target, reading)
    samples = gather_samples(
        table,
        class_target(table, column, settings.classes),
        settings,
        drop_gaps=settings.impute == "drop",
        smallest_class=SMALLEST_CLASS,
    )
    warnings = _check_groups(samples)
    classes, truth = samples.target.classes, samples.y.astype(int)
    y, groups = np.eye(len(classes))[truth], samples.grouping.codes
    problem = Problem(samples.x, y, groups, samples.is_analyte, settings, settings.balance)
    with on_cluster(settings.scheduler):
        study = run_study(problem, samples.grouping.matters, progress)
    judged = Judged(samples, problem, study, partial(_scorer, truth), "macro_f1")
    counts = _confusion(truth[study.held_out.rows], study.held_out.ensemble)(None).astype(int)
    matrix = pd.DataFrame(counts, index=classes, columns=classes)
    by_class = pd.DataFrame({"class": classes, "rows": counts.sum(axis=1), **_by_class(counts)})
    figure = Figure(
        "confusion",
        "Held-out rows by true and predicted class. Shades give the share of each true class.",
        partial(plots.confusion, counts=matrix),
        (6.5, 5.5) if len(classes) <= 12 else (9, 8),
    )
    true_classes = pd.DataFrame({"true class": classes})
    return judged.result(
        [*_summary(judged), *warnings],
        {
            "classes": list(classes),
            "by_class": by_class.to_dict("records"),
            "confusion": counts.tolist(),
        },
        {"By class": by_class, "Confusion matrix": beside_input(true_classes, matrix)},
        [figure],
    )


def _check_groups(samples: Samples) -> list[str]:
    """A class that lies in one group is never in training when it is tested."""
    groups = pd.Series(samples.grouping.codes).groupby(samples.y).nunique()
    lone = [repr(samples.target.classes[int(code)]) for code in groups.index[groups == 1]]
    if len(groups) - len(lone) < 2:
        raise InputError(
            f"Keeping together {samples.grouping.kept_whole} leaves {listing(lone)} in one group "
            "each, so they cannot be both learned and tested. Choose a --group with smaller groups."
        )
    warning = (
        f"All the rows of {listing(lone)} are in one group each. The model knows these classes, "
        "but validation cannot test them, and counts them as missed."
    )
    return [warning] if lone else []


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
    truth: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> Callable[[np.ndarray], dict[str, float]]:
    confusion = _confusion(truth[rows], probabilities)

    def scores(weights: np.ndarray) -> dict[str, float]:
        counts = confusion(weights)
        tested = counts.any(axis=1)
        means = {f"macro_{name}": each[tested].mean() for name, each in _by_class(counts).items()}
        return {"accuracy": counts.trace() / counts.sum(), **means}

    return scores


def _summary(judged: Judged) -> list[str]:
    accuracy, baseline = judged.scores["accuracy"], judged.baseline["accuracy"]
    lines = [
        f"Accuracy is {accuracy} and the macro F-score {judged.scores['macro_f1']}, "
        f"{narrative.split(judged.samples, judged.study)}.",
        f"Always answering the largest class gives an accuracy of {baseline:.3f}."
        + (" The model is not clearly more accurate." if accuracy.low <= baseline else ""),
    ]
    if mixed := judged.random_split:
        lines.append(
            f"A random split, which lets a group vouch for itself, gives {mixed['accuracy']:.3f} "
            f"and {mixed['macro_f1']:.3f}."
        )
    return lines
