"""`lithoml pu`: score the unlabeled rows of any table by their likeness to the positive ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl import options
from lithoml.automl.data.closure import closure_words
from lithoml.automl.data.samples import Samples, gather_samples
from lithoml.automl.data.targets import pu_target, read_with_target
from lithoml.automl.models.preparation import fit_preparation
from lithoml.automl.results import answers, lineage, narrative, plots
from lithoml.automl.results.packing import packed
from lithoml.automl.settings import Settings
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.fit.pu import Bagging, cross_validate_bags, fit_bags
from lithoml.learning.model.steps import Pipeline
from lithoml.learning.parallel import on_cluster
from lithoml.learning.pu_scores import PuFigures
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.columns import oxide_text
from lithoml.report.references import cite
from lithoml.report.result import Figure, Result
from lithoml.report.style import GREY, Canvas
from lithoml.version import __version__
from lithoml.wording import counted, listing, shortened

ENOUGH_POSITIVES = 20
_BAGS = {"trees": 100, "boosting": 10}
_REPEATED_POSITIVES = {"trees": 200, "boosting": 100}  # repeats stop once this many were tested
_SHOWN_FEATURES = 20
_SHOWN_ROWS = 8


@takes(*options.PU, PLOT)
def pu_learn(
    source: Source,
    target: str,
    *,
    positive: Listed = (),
    features: Listed = (),
    exclude: Listed = (),
    all_numbers: bool = True,
    column: str | None = None,
    coordinates: Listed = (),
    close: bool = True,
    group: str | None = None,
    blocks: float | None = None,
    learn_gaps: bool = False,
    learner: str = "trees",
    bags: int | None = None,
    folds: int = 10,
    repeats: int | None = None,
    threshold: float = 0.5,
    parents: Source | None = None,
    parents_sheet: str | None = None,
    on: Listed = (),
    k: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Score the unlabeled rows of a table by their likeness to the known positives.

    The method is positive-unlabeled bagging (Mordelet and Vert 2014). A table of `parents`, with
    the same target, is scored as well, and joined to this one by the columns `on`.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    target : str
        The column that marks the known positives.
    reading : ReadOptions, optional
        Overrides for the table reader.
    progress : callable, optional
        Is told each task's name, how much of it is done, and its size.
    all_numbers : bool, default True
        Learn from other numbers beside the analytes.

    Returns
    -------
    Result
        Its table holds each row's `score`, and the `rank` of each unlabeled row.

    Examples
    --------
    >>> from lithoml.automl.examples import COMPOUNDS
    >>> result = pu_learn(COMPOUNDS, "made", bags=20, folds=3, repeats=1, jobs=1)
    >>> result.tables["Unlabeled rows by rank"]["rank"].head(1).tolist()
    [1]
    """
    settings = Settings.of(locals(), options.PU)
    if parents is None and parents_sheet:
        parents = source
    if (parents is None) == bool(on):
        raise InputError("`parents=` and `on=` go together: a table, and the shared columns.")
    method = _BagSettings(Bagging(learner, bags or _BAGS[learner]), repeats, threshold)
    samples = _gathered(source, target, list(positive), settings, reading)
    with on_cluster(scheduler):
        if parents is None:
            return _learn(samples, method, progress).with_plots(plot)
        parent_reading = ReadOptions(sheet=parents_sheet, encoding=reading.encoding)
        parent_settings = replace(settings, features=(), exclude=(), column=None)
        of_parents = _gathered(parents, target, list(positive), parent_settings, parent_reading)
        pairs = lineage.join(samples, of_parents, list(on))
        children = lineage.Generation(samples, _learn(samples, method, progress))
        scored_parents = lineage.Generation(of_parents, _learn(of_parents, method, progress))
    return lineage.with_parents(children, scored_parents, pairs, k, progress).with_plots(plot)


def _gathered(
    source: Source, target: str, positive: list[str], settings: Settings, reading: ReadOptions
) -> Samples:
    table, column = read_with_target(source, target, reading)
    return gather_samples(table, pu_target(table, column, positive), settings, smallest_class=2)


@dataclass(frozen=True)
class _BagSettings:
    bagging: Bagging
    repeats: int | None
    threshold: float


def _filled(x: np.ndarray, is_analyte: np.ndarray, seed: int) -> tuple[np.ndarray, Pipeline]:
    """Fill training gaps with random draws, or trees would split on whether a cell is empty."""
    preparation = fit_preparation(x.astype(float), is_analyte, "log", "regression", seed)
    return preparation.drawn(x.astype(float), x[:, :0], seed), preparation.values


@dataclass(frozen=True)
class _ValidatedBags:
    """How the bagging was done, and how well it did."""

    samples: Samples
    bagging: Bagging
    repeats: int
    threshold: float
    figures: PuFigures

    def headline(self) -> str:
        tpr, u_plus, auc = self.figures
        samples, positive = self.samples, self.samples.y == 1
        return narrative.opening(
            samples,
            f"TPR is {tpr} while {u_plus} of the unlabeled rows are called positive; the AUC is "
            f"{auc}. These come from {counted(self.repeats, 'run')} of "
            f"{min(samples.settings.folds, samples.grouping.count)}-fold cross-validation of "
            f"{positive.sum():,} positive and {(~positive).sum():,} unlabeled rows"
            f"{narrative.kept_together(samples)}.",
        )

    def doubts(self) -> Iterator[str]:
        yield from self.samples.doubts
        if self.figures.auc.low <= 0.5:
            yield "The scores are not clearly better than chance. Try other features."
        independent = len(np.unique(self.samples.grouping.codes[self.samples.y == 1]))
        if independent < ENOUGH_POSITIVES:
            yield (
                f"With {independent} independent positives, there are too few positives to tell "
                "how good the scores are. Take the ranking as a hint."
            )

    def methods(self) -> str:
        samples = self.samples
        gaps = narrative.gaps(samples.settings, bool(np.isnan(samples.x).any()), dealt=False)
        prepared = f"{closure_words(samples.closures)}{gaps} ".lstrip()
        learner = "a decision tree" if self.bagging.learner == "trees" else "gradient boosting"
        return (
            f"Rows were scored by positive-unlabeled bagging with lithoml {__version__} (seed "
            f"{samples.settings.seed}) on {counted(len(samples.names), 'feature')}: "
            f"{listing(samples.names, most=60)}. {prepared}"
            f"Each of {self.bagging.bags} bags held all the "
            "positive rows and as many unlabeled ones, drawn with replacement, and was fitted by "
            f"{learner}. A row's score is the mean answer of bags without it, and a score "
            f"above {self.threshold:g} is called positive. {self.headline()} Ranges are "
            "90% intervals."
        )


def _learn(samples: Samples, method: _BagSettings, progress: Progress) -> Result:
    x, positive, settings = samples.x, samples.y == 1, samples.settings
    bagging, threshold = method.bagging, method.threshold
    usual_repeats = int(np.clip(_REPEATED_POSITIVES[bagging.learner] / positive.sum(), 1, 10))
    repeats = method.repeats or usual_repeats
    running: dict[str, Any] = {"seed": settings.seed, "jobs": settings.jobs, "progress": progress}
    hides_gaps = np.isnan(x).any() and not settings.learn_gaps
    fill = (
        partial(_filled, is_analyte=samples.is_analyte, seed=settings.seed) if hides_gaps else None
    )
    validate = partial(
        cross_validate_bags, x, positive, bagging, folds=settings.folds, prepare=fill, **running
    )
    held_out, others = validate(groups=samples.grouping.codes, repeats=repeats), []
    for grouping in samples.other_groupings():
        with suppress(InputError):  # The positives may all fall in one fold.
            auc = validate(groups=grouping.codes, repeats=1).figures(threshold, settings.seed).auc
            others.append(narrative.other_score(grouping, f"the AUC is {auc}"))
    training, prepare = fill(x) if fill else (x, Pipeline(x.shape[1], ()))
    bagged = fit_bags(training, positive, bagging, **running)
    figures = held_out.figures(threshold, settings.seed)
    run, column = (
        _ValidatedBags(samples, bagging, repeats, threshold, figures),
        samples.target.column,
    )
    card = {
        **{name: figure.value for name, figure in figures._asdict().items()},
        "intervals": {name: figure[1:] for name, figure in figures._asdict().items()},
        "threshold": threshold,
        "positive": list(settings.recorded["positive"]),
        "headline": run.headline(),
        "methods": run.methods(),
        "citations": cite("mordelet2014", "frey2019", "pedregosa2011"),
        "contains_training_rows": False,
    }
    answer = Pipeline(x.shape[1], (*prepare.steps, bagged.pipeline))
    model = packed("pu", samples, answer, bagged.importances, card, {})
    # Every bag holds the positives, and a row's draws are no basis for its own score: for both,
    # the scores are those from cross-validation.
    in_bags = np.isnan(bagged.out_of_bag) | (np.isnan(x).any(axis=1) & hides_gaps)
    scores = np.where(in_bags, held_out.scores.mean(axis=0), bagged.out_of_bag)
    outputs = np.zeros((len(samples.table), 1))
    outputs[samples.rows, 0] = scores
    columns = answers.answer_columns(model, samples.values, answers.Estimates(outputs))
    unlabeled = columns["score"].iloc[samples.rows[~positive]]
    ranks = unlabeled.rank(method="min", ascending=False).astype("Int64")
    columns.insert(list(columns).index("flags") + 1, "rank", ranks)
    rows = answers.rows_of(samples.table, columns, column.name)
    ranked = rows["table"].iloc[ranks.sort_values(kind="stable").index][rows["shown"]]
    ranked = ranked[["rank", *ranked.columns.drop("rank")]]
    best = samples.table.ids[ranks.idxmin()]
    importances = pd.Series(bagged.importances, samples.names, name="importance")
    importances = importances.sort_values(ascending=False, kind="stable").rename_axis("feature")
    called = (ranked["prediction"] == "positive").sum()
    return Result(
        title=f"Positive-unlabeled scores for {samples.target.column.name}",
        **rows,
        answer=[
            f"{called:,} of the {len(ranked):,} unlabeled rows look like the known positives, "
            f"{'' if rows['named'] else 'sample '}{shortened(best)} most of all.",
            f"The same test finds {figures.tpr.value:.0%} of the positives when they are hidden.",
        ],
        key_table=ranked.iloc[:_SHOWN_ROWS][
            list(dict.fromkeys([rows["shown"][0], "rank", "score", "flags"]))
        ],
        doubts=[*run.doubts(), *others[:1]],
        summary=[run.headline(), *others],
        notes=samples.notes,
        tables={
            "Unlabeled rows by rank": ranked,
            "Importances": importances.round(4).reset_index(),
        },
        figures=_figures(samples, scores, importances.head(_SHOWN_FEATURES), threshold),
        flags=answers.FLAGS,
        methods=card["methods"],
        citations=card["citations"],
        card=model.card,
        model=model,
        inputs=samples.inputs,
        columns=answers.result_columns("pu", column.name),
    )


def _figures(
    samples: Samples, scores: np.ndarray, importances: pd.Series, threshold: float
) -> list[Figure]:
    def draw_scores(canvas: Canvas) -> None:
        sets = {"Unlabeled": scores[samples.y == 0], "Positive": scores[samples.y == 1]}
        plots.histogram(canvas, sets, "Score").axvline(threshold, color=GREY, linestyle="--")

    values = pd.DataFrame(samples.x, columns=samples.names)[importances.index]
    values, importances = values.rename(columns=oxide_text), importances.rename(oxide_text)
    return [
        Figure(
            "scores",
            "Scores from bags that never saw the row, and the threshold.",
            draw_scores,
            (4.5, 3.2),
        ),
        Figure(
            "importances",
            "Each feature's share of the splits' gain, over all the bags.",
            partial(plots.bars, heights=importances, label="Share of the gain"),
            (5, 1 + 0.18 * len(importances)),
        ),
        Figure(
            "correlations",
            "How the most important features move together.",
            partial(plots.correlations, values=values),
            (6.5, 5.6),
        ),
    ]
