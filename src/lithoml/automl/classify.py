"""`lithoml classify`: a table and a column of classes in, a validated model out."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from lithoml.automl import options
from lithoml.automl.data.samples import Samples, gather_samples
from lithoml.automl.data.targets import class_target, read_with_classes
from lithoml.automl.models.typicality import NONE_OF_THESE, calibration_set, evidence
from lithoml.automl.results import narrative
from lithoml.automl.results.figures import confusion_figure
from lithoml.automl.results.supervised import Evaluation
from lithoml.automl.settings import Grid, Settings
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, listing
from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.parallel import on_cluster
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result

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
    warnings, truth = _check_groups(samples), samples.y.astype(int)
    y = np.eye(len(samples.target.classes))[truth]
    with on_cluster(scheduler):
        evaluation = Evaluation.run(samples, y, partial(_scorer, truth), "macro_f1", progress)
    return _result(evaluation, warnings).with_plots(plot)


def _result(evaluation: Evaluation, warnings: list[str]) -> Result:
    samples, validation = evaluation.samples, evaluation.validation
    classes, truth, held_out = samples.target.classes, samples.y.astype(int), validation.held_out
    seen = evidence(held_out.distances, held_out.ensemble, samples.x[held_out.rows])
    least, covered = _candidate_cut(held_out.ensemble, truth[held_out.rows])
    counts = _confusion(truth[held_out.rows], held_out.ensemble)(None).astype(int)
    matrix = pd.DataFrame(counts, index=classes, columns=classes)
    by_class = pd.DataFrame({"class": classes, "rows": counts.sum(axis=1), **_by_class(counts)})
    true_classes = pd.DataFrame({"true class": classes})
    return evaluation.result(
        [*_summary(evaluation), *_class_mix(evaluation, by_class), *warnings],
        {
            "classes": list(classes),
            "by_class": by_class.to_dict("records"),
            "confusion": counts.tolist(),
            "least_candidate": least,
            "coverage": covered,
            "none_below": NONE_OF_THESE,
        },
        {"By class": by_class, "Confusion matrix": beside_input(true_classes, matrix)},
        lambda _: confusion_figure(matrix, "Held-out rows"),
        {"calibration": calibration_set(seen)},
    )


def _candidate_cut(probabilities: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Return a candidate's least odds against the likeliest, and the share of truths it keeps."""
    own = probabilities[np.arange(len(truth)), truth] / probabilities.max(axis=1)
    least = min(-conformal_quantile(-own), SURE_CANDIDATE)
    return least, float(np.mean(own >= least))


def _check_groups(samples: Samples) -> list[str]:
    """A class that lies in one group is never in training when it is tested."""
    groups = pd.Series(samples.grouping.codes).groupby(samples.y).nunique()
    lone = [repr(samples.target.classes[int(code)]) for code in groups.index[groups == 1]]
    if len(groups) - len(lone) < 2:
        raise InputError(
            f"Keeping together {samples.grouping.kept_whole} leaves {listing(lone)} in one group "
            "each, so they cannot be both learned and tested. Give a finer `group=`."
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


def _class_mix(evaluation: Evaluation, by_class: pd.DataFrame) -> list[str]:
    """Where some classes are much harder than others, accuracy holds only for the table's mix."""
    recalls = by_class.query("rows > 0").set_index("class")["recall"]
    if recalls.max() - recalls.min() < _UNEVEN_RECALL:
        return []
    return [
        f"The score holds for this mix of classes: the model finds {recalls.max():.0%} of "
        f"{recalls.idxmax()!r} but {recalls.min():.0%} of {recalls.idxmin()!r}. With all classes "
        f"equally common, accuracy would be {evaluation.scores['macro_recall']}."
    ]


def _summary(evaluation: Evaluation) -> list[str]:
    accuracy, baseline = evaluation.scores["accuracy"], evaluation.baseline["accuracy"]
    headline = (
        f"accuracy is {accuracy} and the macro F-score {evaluation.scores['macro_f1']}, "
        f"{narrative.split(evaluation.samples, evaluation.validation)}."
    )

    def words(scores: Mapping[str, float]) -> str:
        return (
            f"accuracy is {scores['accuracy']:.3f} and the macro F-score {scores['macro_f1']:.3f}"
        )

    return [
        narrative.opening(evaluation.samples, headline),
        *evaluation.other_lines(words),
        f"Always answering the largest class gives an accuracy of {baseline:.3f}."
        + (" The model is not clearly more accurate." if accuracy.low <= baseline else ""),
    ]
