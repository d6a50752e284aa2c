"""`lithoml pu`: score the unlabeled rows of any table by their likeness to the positive ones."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml import __version__
from lithoml.automl.data.samples import Samples, gather_samples
from lithoml.automl.data.targets import pu_target, read_with_target
from lithoml.automl.results import answers, lineage, narrative, plots
from lithoml.automl.settings import PuSettings
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, counted, listing
from lithoml.learning.fit.pu import Bagging, cross_validate_bags, fit_bags
from lithoml.learning.parallel import on_cluster
from lithoml.learning.pu_scores import PuFigures
from lithoml.progress import Progress, silent
from lithoml.report.result import Figure, Result
from lithoml.report.style import GREY, Canvas

ENOUGH_POSITIVES = 20
CITATIONS = (
    "Mordelet and Vert 2014, A bagging SVM to learn from positive and unlabeled examples, "
    "Pattern Recognition Letters 37, 201",
    "Frey et al. 2019, ACS Nano 13, 3031",
)
_BAGS = {"trees": 100, "boosting": 10}
_REPEATED_POSITIVES = {"trees": 1000, "boosting": 100}  # repeats stop once this many were tested
_SHOWN_FEATURES, _SHOWN_CANDIDATES = 20, 25


def pu_learn(
    source: Source,
    target: str,
    *,
    parents: Source | None = None,
    parents_sheet: str | None = None,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Score each row of a file or DataFrame, of which the column `target` marks some as positive.

    `options` are the fields of `PuSettings`. With a table of `parents`, which has the same target,
    that is scored as well, and joined to this one by the columns `on`.
    """
    settings = PuSettings(**options)
    if parents is None and parents_sheet:
        parents = source
    if (parents is None) == bool(settings.on):
        raise InputError("--parents and --on go together: the other table, and the shared columns.")
    samples = _gathered(source, target, settings, reading)
    if parents is None:
        return _learn(samples, settings, progress)
    parent_reading = ReadOptions(sheet=parents_sheet, encoding=reading.encoding)
    parent_settings = replace(settings, features=(), exclude=(), column=None)
    elders = _gathered(parents, target, parent_settings, parent_reading)
    pairs = lineage.join(samples, elders, settings.on)
    children = lineage.Generation(samples, _learn(samples, settings, progress))
    forebears = lineage.Generation(elders, _learn(elders, parent_settings, progress))
    return lineage.with_parents(children, forebears, pairs, settings, progress)


def _gathered(source: Source, target: str, settings: PuSettings, reading: ReadOptions) -> Samples:
    table, column = read_with_target(source, target, reading)
    labels = pu_target(table, column, settings.positive)
    return gather_samples(table, labels, settings, smallest_class=2)


@dataclass(frozen=True)
class _Run:
    """How the bagging was done, and how well it did."""

    samples: Samples
    settings: PuSettings
    bagging: Bagging
    repeats: int
    figures: PuFigures

    def summary(self) -> list[str]:
        tpr, u_plus, auc = self.figures
        samples, positive = self.samples, self.samples.y == 1
        independent = len(np.unique(samples.grouping.codes[positive]))
        lines = [
            f"TPR is {tpr} while {u_plus} of the unlabeled rows are called positive; the AUC is "
            f"{auc}. These come from {counted(self.repeats, 'run')} of "
            f"{min(self.settings.folds, samples.grouping.count)}-fold cross-validation of "
            f"{positive.sum():,} positive and {(~positive).sum():,} unlabeled rows"
            f"{narrative.kept_together(samples)}."
        ]
        if independent < ENOUGH_POSITIVES:
            lines.append(
                f"With {independent} independent positives, there are too few positives to tell "
                "how good the scores are. Take the ranking as a hint."
            )
        if auc.low <= 0.5:
            lines.append("The scores are not clearly better than chance.")
        return lines

    def methods(self) -> str:
        samples = self.samples
        learner = "a decision tree" if self.bagging.learner == "trees" else "gradient boosting"
        return (
            f"Rows were scored by positive-unlabeled bagging with lithoml {__version__} (seed "
            f"{self.settings.seed}) on {counted(len(samples.names), 'feature')}: "
            f"{listing(samples.names, most=60)}. Each of {self.bagging.bags} bags held all the "
            "positive rows and as many unlabeled ones, drawn with replacement, and was fitted by "
            f"{learner}. A row's score is the mean answer of bags without it, and a score "
            f"above {self.settings.threshold:g} is called positive. {self.summary()[0]} Ranges are "
            "90% intervals."
        )


def _learn(samples: Samples, settings: PuSettings, progress: Progress) -> Result:
    x, positive = samples.x, samples.y == 1
    bagging = Bagging(settings.learner, settings.bags or _BAGS[settings.learner])
    usual_repeats = int(np.clip(_REPEATED_POSITIVES[settings.learner] / positive.sum(), 1, 10))
    repeats = settings.repeats or usual_repeats
    running: dict[str, Any] = {"seed": settings.seed, "jobs": settings.jobs, "progress": progress}
    groups, folds = samples.grouping.codes, settings.folds
    with on_cluster(settings.scheduler):
        held_out = cross_validate_bags(
            x, positive, bagging, groups=groups, folds=folds, repeats=repeats, **running
        )
        bagged = fit_bags(x, positive, bagging, **running)
    figures = held_out.figures(settings.threshold, settings.seed)
    run = _Run(samples, settings, bagging, repeats, figures)
    card = {
        **{name: figure.value for name, figure in figures._asdict().items()},
        "intervals": {name: figure[1:] for name, figure in figures._asdict().items()},
        "threshold": settings.threshold,
        "headline": " ".join(run.summary()),
        "methods": run.methods(),
        "contains_training_rows": False,
    }
    model = samples.model("pu", bagged.pipeline, bagged.importances, card)
    # Every bag holds the positives, so theirs are the scores from cross-validation.
    scores = np.where(np.isnan(bagged.out_of_bag), held_out.scores.mean(axis=0), bagged.out_of_bag)
    outputs = np.zeros((len(samples.table), 1))
    outputs[samples.rows, 0] = scores
    table = answers.answered_table(model, samples.table, samples.values, outputs)
    shown = answers.shown_columns(table, samples.table, samples.target.column.name)
    ranked = table.loc[samples.rows[~positive], shown].sort_values(
        "score", ascending=False, kind="stable"
    )
    importances = pd.Series(bagged.importances, samples.names, name="importance")
    importances = importances.sort_values(ascending=False, kind="stable").rename_axis("feature")
    called = (ranked["prediction"] == "positive").sum()
    return Result(
        title=f"Positive-unlabeled scores for {samples.target.column.name}",
        table=table,
        shown=shown,
        summary=[
            *run.summary(),
            f"{called:,} of the {len(ranked):,} unlabeled rows score above {settings.threshold:g}.",
            *samples.group_advice(),
        ],
        notes=samples.notes,
        tables={
            "Best unlabeled rows": ranked.head(_SHOWN_CANDIDATES),
            "Importances": importances.round(4).reset_index(),
        },
        figures=_figures(samples, scores, importances.head(_SHOWN_FEATURES), settings.threshold),
        flags=answers.FLAGS,
        methods=card["methods"],
        citations=CITATIONS,
        card=model.card,
        model=model,
        inputs=samples.inputs,
    )


def _figures(
    samples: Samples, scores: np.ndarray, importances: pd.Series, threshold: float
) -> list[Figure]:
    def draw_scores(canvas: Canvas) -> None:
        sets = {"Unlabeled": scores[samples.y == 0], "Positive": scores[samples.y == 1]}
        plots.histogram(canvas, sets, "Score").axvline(threshold, color=GREY, linestyle="--")

    values = pd.DataFrame(samples.x, columns=samples.names)[importances.index]
    return [
        Figure(
            "scores", "Scores from bags that never saw the row, and the threshold.", draw_scores
        ),
        Figure(
            "importances",
            "Each feature's share of the splits' gain, over all the bags.",
            partial(plots.bars, heights=importances, label="Importance"),
        ),
        Figure(
            "correlations",
            "How the most important features move together.",
            partial(plots.correlations, values=values),
            (7, 6),
        ),
    ]
