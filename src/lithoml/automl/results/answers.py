"""From a model and a table's values to result columns and flags. No training code is needed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.automl.card import reference_of, sample_means
from lithoml.automl.data.features import Feature, FeatureValues
from lithoml.automl.models.similarity import similarity
from lithoml.automl.models.typicality import evidence, typicality
from lithoml.io import materials
from lithoml.io.output import beside_input
from lithoml.io.tables import Table
from lithoml.io.tables.words.vocabulary import split_unit, split_words
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column, plain_column
from lithoml.report.flags import Remark, join_flags
from lithoml.wording import listing

FLAGS = {
    "no_values": "None of the features has a value, so there is no answer. Check the row.",
    "gaps": Remark("Some features have no value, and were filled in."),
    "few_values": "Far fewer values than the training rows had. Add the missing ones.",
    "censored": Remark("A value is only a limit. Half of a lower limit stands in for it."),
    "out_of_domain": "Unlike the training rows, so the score may not hold. Check the units.",
    "none_of_these": "Unlike every class, as a tenth of known rows are too. Judge whole samples.",
    "not_learned_from": Remark("The target is blank or not chosen, or gaps left the row out."),
    "class_too_small": Remark("The row's class has too few rows, and was not learned."),
    "in_training": Remark("The model learned from this row, so its answer flatters the model."),
    **materials.FLAGS,
}
ANY_CLASS = "no class can be ruled out"
ROWS_INSIDE = (
    "The model contains training rows and their names, as nearest neighbours or support vectors: "
    "whoever has a saved copy can recover their values."
)
_SHOWN = (
    *("rank", "cluster", "prediction", "prediction_low", "prediction_high", "probability", "score"),
    *("also_possible", "typicality", "inside_spread", "parent", "joint_score", "flags", "unusual"),
)
_NOTABLE_EXCESS, _MOST_NAMED = 0.2, 3


class Estimates(NamedTuple):
    """A model's outputs for each row and, if it has a reference set, what was looked up there."""

    outputs: np.ndarray
    distances: np.ndarray | None = None
    nearest: np.ndarray | None = None

    @classmethod
    def of(cls, model: Model, x: np.ndarray) -> "Estimates":
        reference = reference_of(model)
        found = reference.look_up(x, len(model.card.get("classes", "1"))) if reference else ()
        return cls(model.parts["answer"](x), *found)


def value_flags(values: FeatureValues) -> dict[str, np.ndarray]:
    """Flag the rows that have gaps, no values at all, or whatever was noticed in reading."""
    gaps = np.isnan(values.x)
    empty = gaps.all(axis=1)
    return {"no_values": empty, "gaps": gaps.any(axis=1) & ~empty, **values.raised}


def answer_columns(
    model: Model, values: FeatureValues, estimates: Estimates, **raised: np.ndarray
) -> pd.DataFrame:
    """Return the columns that the estimates stand for, and the flags, one row for each value's."""
    card, x, flags = model.card, values.x, value_flags(values)
    answered, counts = ~flags["no_values"], (~np.isnan(x)).sum(axis=1)
    flags["few_values"] = answered & (counts < card["fewest_values"])
    flags["out_of_domain"] = answered & (model.parts["strangeness"](x).max(axis=1) > 1)
    columns = own_columns(model, estimates.outputs, x).assign(flags="")
    if "none_below" in card and estimates.distances is not None:
        seen = evidence(estimates.distances, estimates.outputs, x)
        shares = typicality(seen, model.arrays["calibration"], card.get("calibration_groups"))
        flags["none_of_these"] = answered & (shares < card["none_below"])
        columns["typicality"] = shares.round(4)
    if "least_candidate" in card:
        columns["candidates"] = candidates(card, estimates.outputs)
    if estimates.nearest is not None and "names" in model.arrays:
        columns["nearest"] = estimates.nearest
    columns["unusual"] = _unusual(model, x, flags["out_of_domain"])
    if "least_candidate" in card:
        columns["also_possible"] = also_possible(card, columns["candidates"])
    if "spreads" in card and estimates.distances is not None:
        inside = estimates.distances <= card["spreads"]
        named = estimates.outputs.argmax(axis=1)
        columns["inside_spread"] = pd.array(inside[np.arange(len(x)), named], "boolean")
    if "classes" in card and (means := sample_means(model)) is not None:
        nearest = means.reindex(
            [names.split("); ")[0].removesuffix(")") + ")" for names in columns["nearest"]]
        )
        columns["similarity"] = similarity(x, nearest.to_numpy(), units_of(card)).round(3)
    columns = columns[answered].reindex(columns.index)
    return columns.assign(flags=join_flags(len(x), flags | raised))


def quantity_of(target: str, unit: str | None) -> Column:
    """Return a numeric target's words, and the unit that the reader or else its header gives."""
    plain = plain_column(target)
    words = " ".join(split_words(split_unit(plain.words)[1])) if unit else plain.words
    return Column(target, words, unit or plain.unit)


def unit_after(target: str, unit: str | None) -> str:
    """Return what follows a value of a numeric target in a sentence."""
    return f" {quantity_of(target, unit).unit}".rstrip()


def result_columns(tool: str, target: str, unit: str | None = None) -> list[Column]:
    """The words for the result's columns, on a page and on the axes of a plot."""
    quantity = quantity_of(target, unit) if tool == "regress" else Column(target, target)
    predicted = Column("prediction", f"Predicted {quantity.words}", quantity.unit)
    return [
        predicted,
        replace(predicted, name="by_prediction", words=f"{quantity.words} of the group"),
        Column("rows", "Rows"),
        Column("probability", "Probability", decimals=4),
        Column("also_possible", "Also possible"),
        Column("typicality", "Typicality", decimals=4),
        Column("inside_spread", "Inside its spread"),
        Column("nearest", "Nearest training samples"),
        Column("similarity", "Similarity", decimals=3),
        Column("unusual", "Unusual values"),
        Column("score", "Score", decimals=4),
        Column("rank", "Rank", low_is_best=True),
    ]


def units_of(card: Mapping[str, Any]) -> list[str]:
    """Return each feature's unit; "" for one that is no concentration."""
    return [Feature.of(fields).unit for fields in card["features"]]


def rows_of(table: Table, columns: pd.DataFrame, *beside: str) -> dict[str, Any]:
    """Return the keywords of a `Result` whose rows are a table's own, with these `columns` added.

    People are shown the row's name, its answer, and then the input's columns `beside`.
    """
    output = beside_input(table.frame, columns)
    given = dict(zip(table.frame.columns, output.columns, strict=False))
    name = (
        [given[table.id_column.name]] if table.id_column and table.id_column.name in given else []
    )
    answers = [each for each in _SHOWN if each in columns]
    first = [each for each in answers if each not in ("flags", "unusual")]
    shown = [*name, *first, *(given[each] for each in beside), *answers]
    return {
        "table": output,
        "shown": list(dict.fromkeys(shown)),
        "named": bool(name),
        "row_numbers": table.row_numbers,
    }


def candidates(card: Mapping[str, Any], probabilities: np.ndarray) -> list[str]:
    """List the likeliest class and each other that cannot be ruled out, the likeliest first."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    least = card["least_candidate"] * probabilities.max(axis=1, keepdims=True)
    counts = (probabilities >= least).sum(axis=1)
    names = np.array(card["classes"], dtype=object)
    return ["; ".join(names[row[:count]]) for row, count in zip(order, counts, strict=True)]


def also_possible(card: Mapping[str, Any], lists: Iterable[str]) -> list[str]:
    """Put in words the `candidates` after the likeliest, of which two are named."""

    @cache
    def worded(text: str) -> str:
        others = text.split("; ")[1:]
        return ANY_CLASS if len(others) + 1 == len(card["classes"]) else listing(others, most=2)

    return list(map(worded, lists))


def _unusual(model: Model, x: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """Name the values of each flagged row that lie farthest outside the training rows' range."""
    features = [Feature.of(fields) for fields in model.card["features"]]
    words, rows = np.full(len(x), "", dtype=object), np.flatnonzero(flagged)
    excess = np.where(np.isnan(np.tile(x[rows], 2)), 0, model.parts["excess"](x[rows]))
    for row, beyond in zip(rows, excess, strict=True):
        least = max(_NOTABLE_EXCESS, beyond.max() / 3)
        wild = [place for place in np.argsort(-beyond)[:_MOST_NAMED] if beyond[place] >= least]
        named = (_value_words(features, x[row], int(place)) for place in wild)
        words[row] = "; ".join(named) or "no one value, but their combination"
    return words


def _value_words(features: Sequence[Feature], row: np.ndarray, place: int) -> str:
    is_low, column = divmod(place, len(features))
    number = np.format_float_positional(row[column], 4, fractional=False, trim="-")
    amount = f"{number} {features[column].unit}".strip()
    return f"{features[column].name} is {'low' if is_low else 'high'} ({amount})"


def bounds(outputs: np.ndarray, interval: Mapping[str, Any], x: np.ndarray) -> np.ndarray:
    """Turn estimates and the models' disagreement into three columns: estimate, low and high.

    The interval widens for each feature that the row's values `x` lack.
    """
    estimate, disagreement = outputs.T
    for_gaps = np.isnan(x) @ np.square(interval.get("without", np.zeros(x.shape[1])))
    half = np.sqrt((interval["factor"] * (disagreement + interval["offset"])) ** 2 + for_gaps)
    ends = np.column_stack([estimate, estimate - half, estimate + half])
    if interval["log"]:
        return np.exp(np.minimum(ends, 700))
    return np.maximum(ends, 0) if interval["never_negative"] else ends


def rounded(table: pd.DataFrame, digits: int = 3) -> pd.DataFrame:
    """Keep so many significant digits of each fraction."""
    return table.map(lambda cell: float(f"{cell:.{digits}g}") if isinstance(cell, float) else cell)


def own_columns(model: Model, outputs: np.ndarray, x: np.ndarray) -> pd.DataFrame:
    """Return the prediction, with its probabilities, its interval or its score."""
    card = model.card
    if model.tool == "regress":
        names = ["prediction", "prediction_low", "prediction_high"]
        return rounded(pd.DataFrame(bounds(outputs, card["interval"], x), columns=names), digits=6)
    if model.tool == "pu":
        score = outputs[:, 0].round(4)
        called = np.where(score > card["threshold"], "positive", "unlabeled")
        shares = {"p_positive": score, "p_unlabeled": (1 - score).round(4)}
        return pd.DataFrame({"score": score, "prediction": called, **shares})
    columns = pd.DataFrame(outputs.round(4), columns=[f"p_{name}" for name in card["classes"]])
    columns.insert(0, "prediction", np.array(card["classes"], dtype=object)[outputs.argmax(axis=1)])
    return columns.assign(probability=outputs.max(axis=1).round(4))
