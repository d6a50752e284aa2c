"""Joining scored rows to their scored parents, as MXenes to the MAX phases they are etched from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from lithoml.automl.data.samples import Samples
from lithoml.automl.data.targets import labels_of
from lithoml.automl.models.kmeans import Components, find_clusters
from lithoml.automl.models.preparation import fit_preparation
from lithoml.automl.results import plots
from lithoml.automl.results.answers import rows_of
from lithoml.automl.settings import split_names
from lithoml.errors import InputError
from lithoml.progress import Progress
from lithoml.report.columns import Column
from lithoml.report.flags import join_flags
from lithoml.report.result import Figure, Result
from lithoml.wording import counted, listing

MOST_PAIRS = 200_000
FLAGS = {"no_parent": "No row of the parents' table matches this one. Check the shared columns."}
_CLUSTERED_VARIANCE = 0.9
_COLUMNS = (
    Column("child_score", "Score", decimals=4),
    Column("parent", "Best parent"),
    Column("parent_known", "Parent is known"),
    Column("joint_score", "Joint score", decimals=4),
)


@dataclass(frozen=True)
class Generation:
    """One of the two tables, and its scores."""

    samples: Samples
    result: Result

    def described(self, rows: pd.Series, role: str) -> pd.DataFrame:
        """Name and score the table's `rows`. A known positive needs no score, and counts as 1."""
        known = self.samples.target.values[rows] == 1
        score = np.where(known, 1.0, self.result.table["score"].to_numpy()[rows])
        names = np.array(self.samples.table.ids, dtype=object)[rows]
        return pd.DataFrame({role: names, f"{role}_known": known, f"{role}_score": score})


def join(children: Samples, parents: Samples, on: Sequence[str]) -> pd.DataFrame:
    """Return the row numbers, as `child` and `parent`, of the pairs that agree in the columns."""
    names = split_names(on, (column.name for column in children.table.columns))
    left, right = _keys(children, names), _keys(parents, names)
    count = left.value_counts().mul(right.value_counts()).sum()
    if not 0 < count <= MOST_PAIRS:
        raise InputError(
            f"Joining on {listing(names)} gives {int(count):,} pairs of a row and a parent; from 1 "
            f"to {MOST_PAIRS:,} can be used. Check the columns given with `on=`."
        )
    pairs = left.reset_index(names="child").merge(right.reset_index(names="parent"))
    return pairs[["child", "parent"]]


def _keys(samples: Samples, names: Sequence[str]) -> pd.DataFrame:
    table = samples.table
    try:
        keys = pd.DataFrame(dict(enumerate(labels_of(table, table.column(n)) for n in names)))
    except InputError as error:
        raise InputError(f"{table.path.name if table.path else 'A table'}: {error}") from error
    return keys.iloc[samples.rows].replace("", None).dropna()


def with_parents(
    children: Generation,
    parents: Generation,
    rows: pd.DataFrame,
    k: int | None,
    progress: Progress,
) -> Result:
    """Add each row's best parent to the children's result, with the pairs and their clusters."""
    result, table = children.result, children.samples.table
    threshold, on = result.card["threshold"], children.samples.settings.recorded["on"]
    pairs = children.described(rows["child"], "child").join(
        parents.described(rows["parent"], "parent")
    )
    pairs["joint_score"] = np.sqrt(pairs["child_score"] * pairs["parent_score"]).round(4)
    pairs["cluster"] = _clusters(children.samples, parents.samples, rows, pairs, k, progress)
    pairs = pairs.set_index(rows["child"].rename(None)).sort_values(
        ["joint_score", "parent_score", "child", "parent"], ascending=[False, False, True, True]
    )
    best = pairs[~pairs.index.duplicated()]
    likely = best[["child_score", "parent_score"]].min(axis=1) > threshold
    ranked = best[likely & ~best["child_known"]].drop(columns="child_known")
    added = best.drop(columns=["child", "child_known", "child_score"]).astype({"cluster": "Int64"})
    own = result.table.iloc[:, table.frame.shape[1] :].reset_index(drop=True)
    orphans = join_flags(len(table), {"no_parent": ~own.index.isin(best.index)})
    flags = (own["flags"] + ";" + orphans).str.strip(";")
    joined = own.loc[:, :"p_unlabeled"].join(added).join(own.loc[:, "flags":].assign(flags=flags))
    scores = ["child_score", "parent_score", "joint_score"]
    by_cluster = pairs.groupby("cluster")[scores].mean().round(3)
    by_cluster.insert(0, "pairs", pairs["cluster"].value_counts())
    figure = Figure(
        "pairs",
        "Each pair of a row and one of its parents. Known positives stand at 1.",
        partial(
            plots.clustered,
            points=pairs[["parent_score", "child_score"]].set_axis(
                ["Score of the parent", "Score of the row"], axis=1
            ),
            clusters=pairs["cluster"].to_numpy(),
            names=(pairs["child"] + " from " + pairs["parent"]).tolist(),
        ),
        (5, 3.8),
    )
    return replace(
        result,
        **rows_of(table, joined, children.samples.target.column.name),
        answer=[
            *result.answer,
            f"For {counted(len(ranked), 'unlabeled row')}, a parent is known or looks likely too: "
            f"{listing(ranked['child'], most=3) or 'none'}.",
        ],
        key_table=ranked[["child", "child_score", "parent", "parent_known", "joint_score"]],
        columns=[*result.columns, *_COLUMNS],
        summary=[*result.summary, *(f"Parents: {line}" for line in parents.result.summary)],
        notes=[*result.notes, *(f"Parents: {note}" for note in parents.result.notes)],
        tables={
            "Likely rows with likely parents": ranked.reset_index(drop=True),
            "Clusters of pairs": by_cluster.reset_index(),
            "Pairs": pairs.reset_index(drop=True),
            **result.tables,
        },
        figures=[figure, *result.figures],
        flags={**result.flags, **FLAGS},
        methods=f"{result.methods} The parents were scored likewise and joined on "
        f"{listing(on)}. The pairs were clustered by k-means on features and scores.",
        inputs=[*result.inputs, *parents.result.inputs],
    )


def _clusters(
    children: Samples,
    parents: Samples,
    rows: pd.DataFrame,
    pairs: pd.DataFrame,
    k: int | None,
    progress: Progress,
) -> np.ndarray:
    """Cluster the pairs, with their two scores counting as much as all their features."""
    x = np.hstack([children.values.x[rows["child"]], parents.values.x[rows["parent"]]])
    if len(np.unique(np.nan_to_num(x), axis=0)) < 3:
        return np.ones(len(x), dtype=int)
    pca = Components.of(fit_preparation(x, np.zeros(x.shape[1], dtype=bool), "none").values(x))
    parts = [
        pca.scores[:, : pca.needed_for(_CLUSTERED_VARIANCE)],
        pairs[["child_score", "parent_score"]].to_numpy(),
    ]
    points = np.hstack([part / (np.sqrt(part.var(axis=0).sum()) or 1) for part in parts])
    settings = children.settings
    found = find_clusters(points, k, seed=settings.seed, jobs=settings.jobs, progress=progress)
    return found.labels
