"""`lithoml predict`: apply a model from `classify`, `regress` or `pu` to another table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl import options
from lithoml.automl.card import RECIPE
from lithoml.automl.data.closure import closed
from lithoml.automl.data.features import (
    COMPOSITION,
    NUMBER,
    Feature,
    FeatureValues,
    column_meant,
    guessed_units,
    measurements,
    read_values,
)
from lithoml.automl.data.formulas import FORMULA_FEATURES, features_of
from lithoml.automl.data.targets import labels_of, with_classes
from lithoml.automl.results import answers, new_data
from lithoml.automl.results.figures import drawn_by
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, InputColumn, ReadOptions, Source, Table, read_table
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import squared_distances
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Figure, Result
from lithoml.tool.recipe import model_files
from lithoml.wording import listing

MOST_MISSING_IMPORTANCE = 0.1
_LIKE_NUMBERS = 100  # half way, as a ratio, from wt% to ppm
_NOT_AT_A_GLANCE = ["rows", "agreement", "typicality", "candidates", "nearest", "flags"]
_LOOK_ALIKE = (
    "A class that the model never learned can pass for one that it did. Check the name against "
    "other evidence, such as age."
)
_SCORED = {
    "accuracy": "It is right for {:.0%} of the rows whose class the table gives.",
    "r2": "Against the table's own values, R² is {:.2f}.",
    "auc": "Against the table's own positives, the AUC is {:.2f}.",
}
_BY_METHODS = {
    "classify": " Each {!r} was given its rows' mean probabilities and median typicality, and "
    "compared with the training samples by the similarity coefficient of Borchardt et al. (1972).",
    "regress": " Each {!r} was given the medians of its rows' estimates and bounds.",
    "pu": " Each {!r} was given its rows' mean score.",
}


@takes(*options.PREDICT, PLOT)
def predict(
    model: str | Path | Model,
    source: Source,
    *,
    by: str | None = None,
    allow_missing: bool = False,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Apply a model from `classify`, `regress` or `pu_learn` to each row of another table.

    Columns are matched by meaning and unit. Missing ones are named and filled in; if they matter
    much to the model, it refuses. A table that holds the target is scored on it.

    Parameters
    ----------
    model : path or Model
        A saved model, or the `model` of a result.
    source : path or DataFrame
        The table.
    reading : ReadOptions, optional
        Overrides for the table reader.
    progress : callable, optional
        Is told each task's name, how much of it is done, and its size.

    Returns
    -------
    Result
        With `by`, the table "By ..." has one answer for each of that column's values.

    Examples
    --------
    >>> import lithoml
    >>> from lithoml.automl.examples import ROCKS
    >>> model = lithoml.classify(ROCKS, "Setting", models="linear", jobs=1).model
    >>> predict(model, ROCKS, by="Site").tables["By Site"]["prediction"][0]
    'Synthetic ridge'
    """
    trained = RECIPE.open(model)
    card = trained.card
    table, values, missing = model_values(trained, source, reading, allow_missing)
    progress("Predicting", 0, 1)
    columns = answers.answer_columns(trained, values, answers.Estimates.of(trained, values.x))
    progress("Predicting", 1, 1)
    described = answers.result_columns(trained.tool, card["target"], card.get("target_unit"))
    answer = new_data.overview(columns, "row", described[0])
    figures = [_figure(columns, card, described[0].label)]
    lines, scores, tables, key_table = list[str](), dict[str, float](), {}, None
    if truth := _target_in(table, card["target"]):
        labelled = with_classes(table, truth, source, reading) if "classes" in card else table
        truths = labelled.column(truth.name)
        lines, scores, against_truth = new_data.own_score(trained, labelled, truths, columns)
        figures += against_truth
    if by:
        labelled = with_classes(table, table.column(by), source, reading)
        name = labelled.column(by).name
        labels = labels_of(labelled, labelled.column(by), as_groups=True).rename(name)
        pooled = new_data.by_group(trained, columns, values.x, labels)
        tables[f"By {name}"] = beside_input(pd.DataFrame({name: pooled.index}), pooled)
        key_table = tables[f"By {name}"].drop(columns=_NOT_AT_A_GLANCE, errors="ignore")
        if "also_possible" in pooled:
            is_strange = pooled["flags"].str.contains("none_of_these").to_numpy()
            key_table.loc[is_strange, "also_possible"] = "none of these"
        for each in pooled.columns.intersection(
            ["prediction", "probability", "typicality", "flags"]
        ):
            columns[f"by_{each}"] = labels.map(pooled[each])
        answer = new_data.overview(pooled, "group", described[0])
        figures.insert(
            0, replace(_figure(pooled, card, described[0].label, "Groups"), name="groups")
        )
    flattered = _repeats_of_training(trained, values) if scores else []
    look_alike = [_LOOK_ALIKE] if "classes" in card else []
    rows_inside = [answers.ROWS_INSIDE] if card["contains_training_rows"] else []
    return Result(
        title=f"Predictions of {card['target']}",
        **answers.rows_of(table, columns, *([truth.name] if truth else [])),
        answer=[*answer, *(words.format(scores[x]) for x, words in _SCORED.items() if x in scores)],
        key_table=key_table,
        doubts=[*table.doubts, *table.label_notes([by]), *missing, *flattered, *look_alike],
        own_model=next((path.name for path in model_files(model)), ""),
        summary=[*lines, f"When it was trained: {card['headline']}"],
        notes=[*table.notes, *values.notes, *rows_inside],
        tables=tables,
        figures=figures,
        flags=answers.FLAGS,
        methods=card["methods"] + (_BY_METHODS[trained.tool].format(by) if by else ""),
        citations=card.get("citations") or cite("pedregosa2011"),
        card={**card, "on_this_table": scores} if scores else card,
        inputs=[*([table.path] if table.path else []), *model_files(model)],
        columns=described,
    ).with_plots(plot)


def answer_formulas(model: Model, fractions: np.ndarray) -> pd.DataFrame:
    """Apply a model that was learned from formulas alone to rows of atomic fractions."""
    features = model.card["features"]
    if others := [each["name"] for each in features if each["kind"] != COMPOSITION]:
        raise InputError(
            f"The model of {model.card['target']} needs {listing(others)}, which a formula does "
            "not give. Train one on a column of formulas alone.",
            "model",
        )
    places = [FORMULA_FEATURES.index(each["name"]) for each in features]
    x = features_of(fractions)[:, places].astype(float)
    columns = answers.own_columns(model, model.parts["answer"](x), x)
    return columns.assign(out_of_domain=model.parts["strangeness"](x).max(axis=1) > 1)


def model_values(
    model: Model, source: Source, reading: ReadOptions, allow_missing: bool = True
) -> tuple[Table, FeatureValues, list[str]]:
    """Return the table, the values that the model takes from it, and notes on what it lacks."""
    card, features = model.card, [Feature.of(fields) for fields in model.card["features"]]
    table = read_for_model(source, reading, card)
    values = closed(read_values(table, features), table, card["closures"])
    notes = _check_missing(features, np.isnan(values.x).all(axis=0), card, allow_missing)
    return table, values, notes


def _target_in(table: Table, name: str) -> InputColumn | None:
    try:
        return column_meant(table, name)
    except InputError:
        return None


def _repeats_of_training(model: Model, values: FeatureValues) -> list[str]:
    """Warn that a score is flattered by rows that the model learned from, if it holds them."""
    if "names" not in model.arrays:
        return ["The score on this table is fair only if the model did not learn from its samples."]
    asked = model.parts["space"](values.x[:: len(values.x) // 300 + 1])
    share = np.mean(squared_distances(asked, model.arrays["points"]).min(axis=1) < 1e-8)
    line = (
        f"About {share:.0%} of these rows were among the training rows, which flatters the score."
    )
    return [line] if share > 0.02 else []


def read_for_model(source: Source, reading: ReadOptions, card: Mapping[str, Any]) -> Table:
    """Read the table. Like numbers under a like header, with no unit, mean what they did before."""
    fits = partial(_fits, features=[Feature.of(fields) for fields in card["features"]])
    table, units = read_table(source, reading, fits=fits), {}
    for header, (guess, typical) in guessed_units(table).items():
        unit, typical_before = card["guessed_units"].get(header, (guess, typical))
        if unit != guess and 1 / _LIKE_NUMBERS < typical / typical_before < _LIKE_NUMBERS:
            units[header] = unit
    # So do plain numbers, though a few rows of them may look like concentrations.
    plain = {each["source"] for each in card["features"] if each["kind"] == NUMBER}
    units |= {c.name: "number" for c in table.columns if c.name in plain and c.unit}
    if not units:
        return table
    return read_table(source, replace(reading, read_as={**units, **reading.read_as}), fits=fits)


def _fits(table: Table, features: Sequence[Feature]) -> bool:
    if any(feature.kind == COMPOSITION for feature in features):
        return not np.isnan(read_values(table, features).x).all()
    return 2 * sum(bool(measurements(table, feature)) for feature in features) > len(features)


def _check_missing(
    features: Sequence[Feature], missing: np.ndarray, card: Mapping[str, Any], allowed: bool
) -> list[str]:
    """Name the features that have no value in any row, and stop if the model leans on them."""
    if not missing.any():
        return []
    absent = [feature for feature, lacking in zip(features, missing, strict=True) if lacking]
    names = dict.fromkeys(each.source if each.kind == COMPOSITION else each.name for each in absent)
    lacks = f"The table has no values for {listing(names, most=60)}"
    # The model has already learned to do without a feature that training rows often lacked.
    share = float(np.dot(card["importance"], missing & ~np.array(card["often_missing"])))
    if missing.all():
        raise InputError(f"{lacks}, which is all that the model needs. Is it the right table?")
    if share > MOST_MISSING_IMPORTANCE and not allowed:
        raise InputError(
            f"{lacks}, on which {share:.0%} of the model's skill rests. Add them, train again with "
            "`exclude=`, or give `allow_missing=True` for weaker answers."
        )
    return [f"The table has no values for {listing(names)}, so the score may not hold. Add them."]


def _figure(
    columns: pd.DataFrame, card: Mapping[str, Any], label: str, noun: str = "Rows"
) -> Figure:
    """Count the classes that were predicted, or else draw the numbers or scores."""
    answered, flag = columns.dropna(subset="prediction"), "out_of_domain"
    flag = "none_of_these" if "typicality" in answered else flag
    flagged, words = answered["flags"].str.contains(flag), flag.replace("_", " ").capitalize()
    values = answered["score" if "score" in answered else "prediction"]
    if values.dtype.kind == "f":
        sets = {"In domain": values[~flagged].to_numpy(), words: values[flagged].to_numpy()}
        label = "Score" if "score" in answered else label
        draw, height = drawn_by("histogram", sets=sets, label=label, counted=noun), 3.0
    else:
        draw = drawn_by("counts", labels=values, flagged=flagged, flag=words, counted=noun)
        height = 1.4 + 0.22 * min(values.nunique(), 30)
    return Figure("predictions", f"The predictions of {card['target']}.", draw, (4.6, height))
