"""What `predict` says of a table as a whole: an answer for each sample, and its own score."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.card import sample_means
from lithoml.automl.data import targets
from lithoml.automl.models.similarity import similarity
from lithoml.automl.models.typicality import NAMED
from lithoml.automl.results.answers import (
    ANY_CLASS,
    also_possible,
    candidates,
    quantity_of,
    rounded,
    unit_after,
    units_of,
)
from lithoml.automl.results.figures import agreement_figure, confusion_figure
from lithoml.chemistry.oxides import unit_factor
from lithoml.errors import InputError
from lithoml.io.tables import InputColumn, Table
from lithoml.io.tables.labels import label_key
from lithoml.learning import pu_scores
from lithoml.learning.intervals import coverage, rmse
from lithoml.learning.model.file import Model
from lithoml.learning.strata import Estimate
from lithoml.report.columns import Column
from lithoml.report.display import ranged
from lithoml.report.figure import Figure
from lithoml.wording import counted, listing

OwnScore = tuple[list[str], dict[str, float], list[Figure]]


def by_group(model: Model, answers: pd.DataFrame, x: np.ndarray, labels: pd.Series) -> pd.DataFrame:
    """Answer for each label from its rows: mean probabilities, or medians of numbers.

    The rows of one sample share most of their error, so no interval narrows with their number.
    """
    usable = answers["prediction"].notna() & (labels != "")
    card, rows = model.card, answers[usable].groupby(labels[usable], sort=False)
    if not usable.any():
        raise InputError(f"No row that could be answered has a {labels.name!r}.", option="by")
    if model.tool == "regress":
        pooled = rounded(rows[["prediction", "prediction_low", "prediction_high"]].median(), 6)
    elif model.tool == "pu":
        pooled = rows[["score"]].mean().round(4)
        pooled["prediction"] = np.where(
            pooled["score"] > card["threshold"], "positive", "unlabeled"
        )
    else:
        shares = rows[[f"p_{name}" for name in card["classes"]]].mean()
        best = np.array(card["classes"], dtype=object)[shares.to_numpy().argmax(axis=1)]
        pooled = pd.DataFrame({"prediction": best, "probability": shares.max(axis=1).round(4)})
        agrees = answers["prediction"] == labels.map(pooled["prediction"])
        pooled["agreement"] = agrees[usable].groupby(labels[usable]).mean().round(3)
        if "typicality" in answers:
            pooled["typicality"] = rows["typicality"].median().round(4)
            pooled["candidates"] = candidates(card, shares.to_numpy())
    pooled.insert(0, "rows", rows.size())
    strange = answers["flags"].str.contains("out_of_domain")[usable].groupby(labels[usable]).mean()
    flags = pd.Series(np.where(strange[pooled.index] > 0.5, "out_of_domain;", ""), pooled.index)
    if "typicality" in pooled:
        flags += np.where(pooled["typicality"] < card["none_below"], "none_of_these", "")
    pooled["flags"] = flags.str.strip(";")
    if "candidates" in pooled:
        pooled["also_possible"] = also_possible(card, pooled["candidates"])
    if "inside_spread" in answers:
        inside = (answers["inside_spread"] & agrees)[usable].groupby(labels[usable]).mean()
        pooled["inside_spread"] = inside >= 0.5
    if "similarity" in answers:
        pooled = pooled.join(
            _most_similar(model, pd.DataFrame(x)[usable].groupby(labels[usable]).mean())
        )
    return pooled


def _most_similar(model: Model, asked: pd.DataFrame) -> pd.DataFrame:
    """Name the training samples that are most like each of these, with their coefficients."""
    means, units, found = sample_means(model), units_of(model.card), []
    assert means is not None
    for row in asked.to_numpy():
        best = (
            pd.Series(similarity(row, means.to_numpy(), units), means.index)
            .dropna()
            .nlargest(NAMED)
        )
        named = "; ".join(f"{name} {value:.2f}" for name, value in best.items())
        found.append({"nearest": named, "similarity": round(best.max(), 3)})
    return pd.DataFrame(found, asked.index)


def overview(answers: pd.DataFrame, noun: str, predicted: Column) -> list[str]:
    """Say in a sentence or two what these rows or groups were given."""
    values = answers["prediction"].dropna()
    of_all = counted(len(answers), noun)
    if values.dtype.kind == "f":
        low, middle, high = (ranged(x, 0, 0) for x in values.quantile([0, 0.5, 1]))
        unit = f" {predicted.unit}".rstrip()
        return [f"{predicted.words} of {of_all} is typically {middle}{unit}, from {low} to {high}."]
    strange = answers["flags"].str.contains("none_of_these")
    is_open = ~strange & (answers.get("also_possible", "") == ANY_CLASS)
    counts = values[~strange & ~is_open].value_counts()
    named = [f"{name} for {n:,}" for name, n in counts.head(3).items()]
    if len(counts) > 3:
        named.append(f"others for {counts.iloc[3:].sum():,}")
    lines = [f"Of {of_all}, the model names {', '.join(named) or 'no class for any'}."]
    unsure = {
        "may be none of these": strange.sum(),
        f"cannot be placed ({ANY_CLASS})": is_open.sum(),
    }
    told = [f"{n:,} {words}" for words, n in unsure.items() if n]
    return [*lines, f"Another {', and '.join(told)}."] if told else lines


def own_score(model: Model, table: Table, column: InputColumn, answers: pd.DataFrame) -> OwnScore:
    """Score the answers against the table's own target; nothing if that says too little."""
    scoring = {"classify": _classes, "regress": _numbers, "pu": _positives}[model.tool]
    try:
        return scoring(model.card, table, column, answers)
    except InputError:
        return [], {}, []


def _classes(
    card: Mapping[str, Any], table: Table, column: InputColumn, answers: pd.DataFrame
) -> OwnScore:
    labels, predicted = targets.labels_of(table, column), answers["prediction"]
    spelled = {label_key(name): name for name in card["classes"]}
    truth = labels.map(
        lambda label: label if label in card["classes"] else spelled.get(label_key(label))
    )
    known = truth.notna() & predicted.notna()
    foreign = truth.isna() & predicted.notna() & ~labels.map(targets.means_no_class)
    lines, scores, figures = [], {}, []
    if count := int(known.sum()):
        right = (truth == predicted)[known]
        hits, true = right.groupby(truth[known]).sum(), truth[known].value_counts()
        called = predicted[known].value_counts().reindex(true.index, fill_value=0)
        scores = {"accuracy": right.mean(), "macro_f1": (2 * hits / (true + called)).mean()}
        accuracy = Estimate(*[scores["accuracy"]] * 3).as_share(count)
        lines.append(
            f"On the {counted(count, 'row')} of this table whose {column.name!r} is one of its "
            f"classes, accuracy is {accuracy} and the macro F-score {scores['macro_f1']:.3f}."
        )
        classes, counts = card["classes"], pd.crosstab(truth[known], predicted[known])
        counts = counts.reindex(index=classes, columns=classes, fill_value=0)
        figures.append(confusion_figure(counts, "This table's rows"))
        if "candidates" in answers:
            pairs = zip(truth[known], answers["candidates"][known], strict=True)
            scores["coverage"] = np.mean([f"; {one}; " in f"; {some}; " for one, some in pairs])
            lines[0] += f" The candidates hold the true class in {scores['coverage']:.0%} of them."
    if foreign.any():
        names = listing(map(repr, labels[foreign].value_counts().index))
        line = f"Of classes that the model does not know ({names}): {counted(foreign.sum(), 'row')}"
        flagged = answers["flags"][foreign].str.contains("none_of_these").mean()
        told = f", {flagged:.0%} flagged as none of these" * ("typicality" in answers)
        lines.append(f"{line}{told}.")
    return lines, scores, figures


def _numbers(
    card: Mapping[str, Any], table: Table, column: InputColumn, answers: pd.DataFrame
) -> OwnScore:
    truth = targets.number_target(table, column).values
    if column.unit and card.get("target_unit"):
        truth = truth * unit_factor(column.unit, card["target_unit"])
    known = ~np.isnan(truth) & answers["prediction"].notna().to_numpy()
    truth, given = truth[known], answers[known]
    if len(truth) < 2 or not truth.var():
        return [], {}, []
    error = rmse(given["prediction"].to_numpy() - truth)
    inside = coverage(
        truth, given["prediction_low"].to_numpy(), given["prediction_high"].to_numpy()
    )
    scores = {"r2": 1 - error**2 / truth.var(), "rmse": error, "coverage": inside}
    target = card["target"], card.get("target_unit")
    line = (
        f"On the {counted(len(truth), 'row')} of this table that have a {column.name!r}, R² is "
        f"{scores['r2']:.3f} and the RMSE {error:.4g}{unit_after(*target)}; the 90% intervals hold "
        f"{inside:.0%}."
    )
    figure = agreement_figure(
        "This table's predictions",
        given["flags"],
        measured=truth,
        predicted=given["prediction"].to_numpy(),
        names=np.array(table.ids)[known],
        quantity=quantity_of(*target).label,
        log=card["interval"]["log"] and truth.min() > 0,
        rows=np.flatnonzero(known),
    )
    return [line], scores, [figure]


def _positives(
    card: Mapping[str, Any], table: Table, column: InputColumn, answers: pd.DataFrame
) -> OwnScore:
    known = answers["score"].notna().to_numpy()
    positive = targets.pu_target(table, column, card.get("positive", ())).values[known] == 1
    score, count = answers["score"][known], int(positive.sum())
    if count in (0, len(score)):
        return [], {}, []
    called = (score > card["threshold"]).to_numpy()
    auc = pu_scores.auc(score.to_numpy(float), positive)
    scores = {"tpr": called[positive].mean(), "u_plus": called[~positive].mean(), "auc": auc}
    line = (
        f"On this table's {counted(count, 'positive row')}, TPR is {scores['tpr']:.3f} while "
        f"{scores['u_plus']:.3f} of the unlabeled rows are called positive; the AUC is {auc:.3f}."
    )
    return [line], scores, []
