"""What `classify` and `regress` share: scores with intervals, the leaderboard and the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.data.samples import Samples
from lithoml.automl.models.families import FAMILIES, title
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.validation import Study
from lithoml.automl.results import answers, narrative, plots, tree_plot
from lithoml.learning.strata import Estimate, bootstrap
from lithoml.report.result import Figure, Result

Scorer = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], dict[str, float]]]
"""Given rows and the answers for them, returns their scores as a function of the rows' weights."""

_SHOWN_FEATURES = 20
_TITLES = {"classify": "Classification", "regress": "Regression"}


@dataclass(frozen=True)
class Judged:
    """A study with its scores. The leaderboard is in the order of the score `ranked_by`."""

    samples: Samples
    problem: Problem
    study: Study
    scorer: Scorer
    ranked_by: str

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """The ensemble's scores on held-out rows: the estimate for new data."""
        held_out = self.study.held_out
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
    def random_split(self) -> dict[str, float] | None:
        mixed = self.study.random_split
        return self.score(mixed.rows, mixed.ensemble) if mixed else None

    @cached_property
    def baseline(self) -> dict[str, float]:
        """The scores of always answering the largest class, or the mean."""
        rows = self.study.held_out.rows
        return self.score(rows, np.tile(self.problem.y.mean(axis=0), (len(rows), 1)))

    def score(self, rows: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
        return self.scorer(rows, outputs)(np.ones(len(rows)))

    def validation(self) -> pd.DataFrame:
        """The honest score beside the random-split one and the baseline."""
        grouped = self.samples.grouping.kept_whole
        rows = {
            "groups held out" if grouped else "rows held out": {
                name: score.value for name, score in self.scores.items()
            },
            "random split": self.random_split,
            "majority class" if self.problem.has_classes else "the mean": self.baseline,
        }
        return pd.DataFrame([{"split": name, **row} for name, row in rows.items() if row])

    def leaderboard(self) -> pd.DataFrame:
        """Each model's held-out scores, with its weight and settings in the final ensemble."""
        held_out, plan = self.study.held_out, self.study.plan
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
        """How far shuffling each feature raises the squared error, and its SD over the folds."""
        harm = pd.DataFrame(self.study.held_out.harm)
        columns = {"feature": self.samples.names, "importance": harm.mean(), "sd": harm.std()}
        return pd.DataFrame(columns).sort_values("importance", ascending=False, kind="stable")

    def result(
        self,
        summary: Sequence[str],
        card: Mapping[str, Any],
        tables: Mapping[str, pd.DataFrame],
        figures: Sequence[Figure],
    ) -> Result:
        """Present the study. `summary` starts with the headline; the rest is the tool's own."""
        samples, study = self.samples, self.study
        tool = "classify" if self.problem.has_classes else "regress"
        methods = narrative.methods(samples, self.problem, study, summary[0])
        keeps_rows = any(FAMILIES[name].keeps_rows for name in study.plan.members)
        tables = {
            "Validation": self.validation(),
            "Leaderboard": self.leaderboard(),
            **tables,
            "Importances": self.importances(),
        }
        described = {
            **{name: score.value for name, score in self.scores.items()},
            "intervals": {name: score[1:] for name, score in self.scores.items()},
            "random_split": self.random_split,
            "baseline": self.baseline,
            "weights": study.plan.weights,
            "model_settings": study.plan.settings,
            "headline": summary[0],
            "methods": methods,
            "contains_training_rows": keeps_rows,
            **card,
        }
        harm = study.held_out.harm.mean(axis=0)
        model = samples.model(tool, study.final.ensemble, harm, described)
        outputs, in_training = self._outputs()
        table = answers.answered_table(
            model, samples.table, samples.values, outputs, **samples.raised, in_training=in_training
        )
        return Result(
            title=f"{_TITLES[tool]} of {samples.target.column.name}",
            table=table,
            shown=answers.shown_columns(table, samples.table, samples.target.column.name),
            summary=[*summary, *samples.group_advice()],
            notes=[*samples.notes, *([narrative.KEEPS_ROWS] if keeps_rows else [])],
            tables={name: answers.rounded(each) for name, each in tables.items()},
            figures=[*figures, *self._figures(tables["Leaderboard"], tables["Importances"])],
            flags=answers.FLAGS,
            methods=methods,
            citations=narrative.CITATIONS,
            card=model.card,
            model=model,
            inputs=samples.inputs,
        )

    def _outputs(self) -> tuple[np.ndarray, np.ndarray]:
        """Held-out answers where there are any, else the final model's; and the rows it knew."""
        samples, held_out = self.samples, self.study.held_out
        everything = np.arange(len(samples.table))
        untested = ~np.isin(everything, samples.rows[held_out.rows])
        outputs = np.empty((len(everything), held_out.ensemble.shape[1]))
        outputs[samples.rows[held_out.rows]] = held_out.ensemble
        outputs[untested] = self.study.final.ensemble(samples.values.x[untested])
        return outputs, untested & np.isin(everything, samples.rows)

    def _figures(self, leaderboard: pd.DataFrame, importances: pd.DataFrame) -> list[Figure]:
        ranking = leaderboard.set_index("model")[self.ranked_by]
        top = importances.set_index("feature").head(_SHOWN_FEATURES)
        figures = [
            Figure(
                "leaderboard",
                "Each model's score on held-out rows. The ensemble is what is saved.",
                partial(plots.bars, heights=ranking, label=narrative.SCORE_NAMES[self.ranked_by]),
                (6.5, 3.2),
            ),
            Figure(
                "importances",
                "Permutation importance, with its SD over the folds. Features that move together "
                "share their importance.",
                partial(
                    plots.bars,
                    heights=top["importance"],
                    label="Rise in held-out squared error when shuffled",
                    errors=top["sd"],
                ),
            ),
        ]
        if "tree" in self.study.final.models:
            figures.append(tree_plot.figure(self.samples, self.study.final, self.problem.settings))
        return figures
