"""What `classify` and `regress` share: scores with intervals, the leaderboard and the result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.card import with_reference
from lithoml.automl.data.features import COMPOSITION
from lithoml.automl.data.grouping import Grouping
from lithoml.automl.data.samples import Samples
from lithoml.automl.data.targets import TargetColumn
from lithoml.automl.models.families import title
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.reference import keeps_rows
from lithoml.automl.models.validation import HeldOutAnswers, Validation, validate
from lithoml.automl.results import answers, narrative, tree_rules
from lithoml.automl.results.answers import Estimates
from lithoml.automl.results.figures import drawn_by
from lithoml.automl.results.packing import packed
from lithoml.learning.model.file import Model
from lithoml.learning.strata import Estimate, bootstrap
from lithoml.progress import Progress
from lithoml.report.columns import oxide_text
from lithoml.report.flags import Remark
from lithoml.report.result import Figure, Result

Scorer = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], dict[str, float]]]
"""Given rows and the answers for them, returns their scores as a function of the rows' weights."""

_SHOWN_FEATURES = 20
_RANDOM = "random split"
_TITLES = {"classify": "Classification", "regress": "Regression"}


@dataclass(frozen=True)
class Evaluation:
    """A validation with its scores. The leaderboard is in the order of the score `ranked_by`."""

    samples: Samples
    problem: Problem
    validation: Validation
    scorer: Scorer
    ranked_by: str
    groupings: Sequence[Grouping]
    likely: Grouping | None

    @classmethod
    def run(
        cls, samples: Samples, y: np.ndarray, scorer: Scorer, ranked_by: str, progress: Progress
    ) -> "Evaluation":
        """Learn `y`, and validate it under the samples' groups and any others worth showing."""
        grouping, others = samples.grouping, samples.other_groupings()
        alone = np.array([feature.kind != COMPOSITION for feature in samples.features])
        about = samples.is_analyte, samples.settings, samples.row_names, alone
        problem = Problem(samples.x, y, grouping.codes, *about)
        splits = {other.kept_whole: other.codes for other in others}
        if grouping.matters:
            splits[_RANDOM] = np.arange(len(y))
        likely = min(others, key=lambda other: other.count, default=None)
        validation = validate(problem, splits, likely.kept_whole if likely else None, progress)
        return cls(samples, problem, validation, scorer, ranked_by, others, likely)

    @property
    def as_in_use(self) -> HeldOutAnswers:
        """Held-out rows as new as a user's will be: of the groups given, or else the likely."""
        validation = self.validation
        return validation.others[self.likely.kept_whole] if self.likely else validation.held_out

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """The ensemble's scores on held-out rows: the estimate for new data."""
        held_out = self.validation.held_out
        of_weights = self.scorer(held_out.rows, held_out.ensemble)
        estimates = bootstrap(
            lambda weights: np.array([*of_weights(weights).values()]),
            self.problem.groups[held_out.rows],
            self.problem.settings.seed,
        )
        if self.problem.has_classes:
            estimates = [each.as_share(len(held_out.rows)) for each in estimates]
        return dict(zip(self.score(held_out.rows, held_out.ensemble), estimates, strict=True))

    @cached_property
    def others(self) -> dict[str, dict[str, float]]:
        """The scores under each further split, by its name."""
        return {name: self.score(x.rows, x.ensemble) for name, x in self.validation.others.items()}

    def other_lines(self, words: Callable[[Mapping[str, float]], str]) -> list[str]:
        """Give the scores under the further groupings, the worst first; `words` says one set."""
        ordered = sorted(self.groupings, key=lambda g: self.others[g.kept_whole][self.ranked_by])
        return [narrative.other_score(g, words(self.others[g.kept_whole])) for g in ordered]

    def _in_words(self, scores: Mapping[str, float]) -> str:
        return f"the {narrative.SCORE_NAMES[self.ranked_by]} is {scores[self.ranked_by]:.3f}"

    @cached_property
    def baseline(self) -> dict[str, float]:
        """The scores of always answering the largest class, or the mean."""
        rows = self.validation.held_out.rows
        return self.score(rows, np.tile(self.problem.y.mean(axis=0), (len(rows), 1)))

    def score(self, rows: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
        return self.scorer(rows, outputs)(np.ones(len(rows)))

    def splits(self) -> pd.DataFrame:
        """The honest score beside the random-split one and the baseline."""
        grouped = not self.samples.grouping.is_random
        rows = {
            "groups held out" if grouped else "rows held out": {
                name: score.value for name, score in self.scores.items()
            },
            **self.others,
            "majority class" if self.problem.has_classes else "the mean": self.baseline,
        }
        return pd.DataFrame([{"split": name, **row} for name, row in rows.items() if row])

    def leaderboard(self) -> pd.DataFrame:
        """Each model's held-out scores, with its weight and settings in the final ensemble."""
        held_out, plan = self.validation.held_out, self.validation.plan
        rows = [{"model": "ensemble", **self.score(held_out.rows, held_out.ensemble)}]
        rows += [
            {
                "model": title(name, self.problem.has_classes),
                **self.score(held_out.rows, outputs),
                "weight": plan.weights[name] / sum(plan.weights.values()),
                "settings": ", ".join(f"{k}={v}" for k, v in plan.settings[name].items()),
            }
            for name, outputs in held_out.by_model.items()
        ]
        ranked = pd.DataFrame(rows).sort_values(self.ranked_by, ascending=False, kind="stable")
        return ranked.reset_index(drop=True)

    def importances(self) -> pd.DataFrame:
        """How far shuffling each feature raises the Brier score or lowers R², with its SD."""
        scale = 1 if self.problem.has_classes else self.problem.y.var()
        importance = pd.DataFrame(self.validation.held_out.importance / scale)
        columns = {
            "feature": self.samples.names,
            "importance": importance.mean(),
            "sd": importance.std(),
        }
        return pd.DataFrame(columns).sort_values("importance", ascending=False, kind="stable")

    def result(
        self,
        headline: str,
        card: Mapping[str, Any],
        tables: Mapping[str, pd.DataFrame],
        figure: Callable[[pd.Series], Figure],
        arrays: Mapping[str, np.ndarray],
        doubts: Iterable[str],
        **glance: Any,
    ) -> Result:
        """Present it all. `headline` gives the scores in full, and `glance` goes to the `Result`.

        `figure` makes the tool's figure from the flags of the held-out rows.
        """
        samples = self.samples
        validation = self.validation
        tool = "classify" if self.problem.has_classes else "regress"
        methods = narrative.methods(samples, self.problem, validation, headline)
        has_rows, final = keeps_rows(self.problem), validation.final
        tree = tree_rules.grown_tree(samples, final) if "tree" in final.models else None
        tables = {
            "Validation": self.splits(),
            "Leaderboard": self.leaderboard(),
            **tables,
            "Importances": self.importances(),
            **({"Decision tree": tree_rules.rules(tree, samples.target.classes)} if tree else {}),
        }
        described = {
            **{name: score.value for name, score in self.scores.items()},
            "intervals": {name: score[1:] for name, score in self.scores.items()},
            "random_split": self.others.get(_RANDOM),
            "other_splits": {g.option: self.others[g.kept_whole] for g in self.groupings},
            "baseline": self.baseline,
            "weights": validation.plan.weights,
            "model_settings": validation.plan.settings,
            "headline": headline,
            "methods": methods,
            "citations": narrative.citations(samples.settings),
            "contains_training_rows": has_rows,
            **card,
        }
        importance = validation.held_out.importance.mean(axis=0)
        model = packed(tool, samples, final.ensemble, importance, described, arrays)
        if final.reference:
            means = pd.DataFrame(samples.x).groupby(self.problem.names).mean()
            model = with_reference(model, final.reference, means)
        estimates, in_training = self._estimates(model)
        columns = answers.answer_columns(
            model, samples.values, estimates, **samples.raised, in_training=in_training
        )
        column = samples.target.column
        own = figure(columns["flags"].iloc[samples.rows[validation.held_out.rows]])
        drawn = [own, *self._figures(tables["Leaderboard"], tables["Importances"])]
        return Result(
            title=f"{_TITLES[tool]} of {samples.target.column.name}",
            **answers.rows_of(samples.table, columns, column.name),
            **glance,
            summary=[headline, *self.other_lines(self._in_words)],
            doubts=[*samples.doubts, *doubts],
            notes=[*samples.notes, *([narrative.KEEPS_ROWS] if has_rows else [])],
            tables={name: answers.rounded(each) for name, each in tables.items()},
            figures=[*drawn, *([_tree_figure(tree, samples.target)] if tree else [])],
            flags=answers.FLAGS | {"none_of_these": Remark(answers.FLAGS["none_of_these"])},
            methods=methods,
            citations=narrative.citations(samples.settings),
            card=model.card,
            model=model,
            inputs=samples.inputs,
            columns=answers.result_columns(tool, column.name, column.unit),
        )

    def _estimates(self, model: Model) -> tuple[Estimates, np.ndarray]:
        """Held-out answers where there are any, else the final model's; and the rows it knew."""
        samples, held_out = self.samples, self.validation.held_out
        everything, tested = np.arange(len(samples.table)), samples.rows[held_out.rows]
        untested = ~np.isin(everything, tested)
        order = np.argsort(np.concatenate([tested, everything[untested]]))
        final = Estimates.of(model, samples.values.x[untested])
        pairs = zip((held_out.ensemble, held_out.distances, held_out.nearest), final, strict=True)
        joined = [np.concatenate([own, rest])[order] for own, rest in pairs if rest is not None]
        return Estimates(*joined), untested & np.isin(everything, samples.rows)

    def _figures(self, leaderboard: pd.DataFrame, importances: pd.DataFrame) -> list[Figure]:
        ranking = leaderboard.set_index("model")[self.ranked_by]
        top = importances.set_index("feature").head(_SHOWN_FEATURES).rename(oxide_text)
        loss = "Rise in Brier score" if self.problem.has_classes else "Fall in R²"
        return [
            Figure(
                "leaderboard",
                "Each model's score on held-out rows. The ensemble is what is saved.",
                drawn_by("bars", heights=ranking, label=narrative.SCORE_NAMES[self.ranked_by]),
                (3.6, 1 + 0.25 * len(ranking)),
            ),
            Figure(
                "importances",
                "Permutation importance on held-out rows, with its SD over the folds. Features "
                "that move together share their importance.",
                drawn_by(
                    "bars",
                    heights=top["importance"],
                    label=f"{loss} when shuffled",
                    errors=top["sd"],
                ),
                (3.6, 1 + 0.18 * len(top)),
            ),
        ]


def _tree_figure(root: tree_rules.Branch, target: TargetColumn) -> Figure:
    opened, depth = tree_rules.opened_splits(root)
    unit = answers.unit_after(target.column.name, target.column.unit)
    caption = (
        "The decision tree, with the training rows that reach each end. Yes goes up. The numbers "
        'are those of the leaves in the table "Decision tree", which gives every rule in full.'
    )

    def draw(canvas: Any) -> None:
        from lithoml.automl.results.tree_plot import draw_tree

        draw_tree(canvas, root, target.classes, unit)

    return Figure("tree", caption, draw, (min(7.5, 3 + depth), 0.8 + 0.36 * (len(opened) + 1)))
