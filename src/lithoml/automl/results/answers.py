"""From a model and a table's values to result columns and flags. No training code is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.automl.card import reference_of
from lithoml.automl.data.features import Feature, Values
from lithoml.automl.models.typicality import evidence, typicality
from lithoml.io import materials
from lithoml.io.tables import Table
from lithoml.io.tables.words.vocabulary import split_unit, split_words
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column, plain_column
from lithoml.report.flags import join_flags

FLAGS = {
    "no_values": "none of the features has a value, so there is no answer",
    "gaps": "some features have no value, and were filled in",
    "few_values": "fewer values than nearly any training row had; the answer is weak",
    "censored": "a value is only a limit; half of a lower limit, or an upper limit, stands in",
    "out_of_domain": "unlike the training rows, as `unusual` says; the score may not hold",
    "none_of_these": "unlike every class, so perhaps of none; a tenth of known rows get this too",
    "not_learned_from": "the target is blank or not chosen, or the row was dropped for its gaps",
    "class_too_small": "the row's class has too few rows to validate, and was not learned",
    "in_training": "the model learned from this row, so its answer flatters the model",
    **materials.FLAGS,
}
ROWS_INSIDE = (
    "The model contains training rows and their names, as nearest neighbours or support vectors: "
    "whoever has a saved copy can recover their values."
)
_NOT_SHOWN = ("p_", "PC", "nearest", "unusual")
_NOTABLE_EXCESS, _MOST_NAMED = 0.2, 3


class Estimates(NamedTuple):
    """A model's outputs for each row and, if it has a reference set, what was looked up there."""

    outputs: np.ndarray
    distances: np.ndarray | None = None
    nearest: np.ndarray | None = None

    @classmethod
    def of(cls, model: Model, x: np.ndarray) -> "Estimates":
        reference = reference_of(model)
        return cls(model.parts["answer"](x), *(reference.look_up(x) if reference else ()))


def value_flags(values: Values) -> dict[str, np.ndarray]:
    """Flag the rows that have gaps, no values at all, or whatever was noticed in reading."""
    gaps = np.isnan(values.x)
    empty = gaps.all(axis=1)
    return {"no_values": empty, "gaps": gaps.any(axis=1) & ~empty, **values.raised}


def answer_columns(
    model: Model, values: Values, estimates: Estimates, **raised: np.ndarray
) -> pd.DataFrame:
    """Return the columns that the estimates stand for, and the flags, one row for each value's."""
    card, x, flags = model.card, values.x, value_flags(values)
    answered, counts = ~flags["no_values"], (~np.isnan(x)).sum(axis=1)
    flags["few_values"] = answered & (counts < card["fewest_values"])
    flags["out_of_domain"] = answered & (model.parts["strangeness"](x).max(axis=1) > 1)
    columns = _COLUMNS[model.tool](card, estimates.outputs).assign(flags="")
    if "none_below" in card and estimates.distances is not None:
        shares = typicality(
            evidence(estimates.distances, estimates.outputs, x), model.arrays["calibration"]
        )
        flags["none_of_these"] = answered & (shares < card["none_below"])
        columns["typicality"] = shares.round(4)
    if "least_candidate" in card:
        columns["candidates"] = candidates(card, estimates.outputs)
    if estimates.nearest is not None and "names" in model.arrays:
        columns["nearest"] = estimates.nearest
    columns["unusual"] = _unusual(model, x, flags["out_of_domain"])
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
    """The words for the result's columns, on the axes of a plot."""
    quantity = quantity_of(target, unit) if tool == "regress" else Column(target, target)
    predicted = Column("prediction", f"Predicted {quantity.words}", quantity.unit)
    return [
        predicted,
        replace(predicted, name="by_prediction", words=f"{predicted.words}, by group"),
        Column("probability", "Probability of the predicted class"),
        Column("typicality", "Typicality"),
        Column("score", "Score"),
        Column("rank", "Rank", low_is_best=True),
    ]


def shown_columns(output: pd.DataFrame, table: Table, *names: str) -> list[str]:
    """Return the output's names for the id and the input's columns `names`, then the results'."""
    given = list(table.frame.columns)
    wanted = dict.fromkeys([*([table.id_column.name] if table.id_column else []), *names])
    results = [name for name in output.columns[len(given) :] if not name.startswith(_NOT_SHOWN)]
    results.sort(key=lambda name: name == "flags")
    return [*(output.columns[given.index(name)] for name in wanted if name in given), *results]


def candidates(card: Mapping[str, Any], probabilities: np.ndarray) -> list[str]:
    """List the likeliest class and each other that cannot be ruled out, the likeliest first."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    least = card["least_candidate"] * probabilities.max(axis=1, keepdims=True)
    counts = (probabilities >= least).sum(axis=1)
    names = np.array(card["classes"], dtype=object)
    return ["; ".join(names[row[:count]]) for row, count in zip(order, counts, strict=True)]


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


def bounds(outputs: np.ndarray, interval: Mapping[str, Any]) -> np.ndarray:
    """Turn estimates and the models' disagreement into three columns: estimate, low and high."""
    estimate, disagreement = outputs.T
    half = interval["factor"] * (disagreement + interval["offset"])
    ends = np.column_stack([estimate, estimate - half, estimate + half])
    if interval["log"]:
        return np.exp(np.minimum(ends, 700))
    return np.maximum(ends, 0) if interval["never_negative"] else ends


def rounded(table: pd.DataFrame, digits: int = 3) -> pd.DataFrame:
    """Keep so many significant digits of each fraction."""
    return table.map(lambda cell: float(f"{cell:.{digits}g}") if isinstance(cell, float) else cell)


def _class_columns(card: Mapping[str, Any], outputs: np.ndarray) -> pd.DataFrame:
    columns = pd.DataFrame(outputs.round(4), columns=[f"p_{name}" for name in card["classes"]])
    columns.insert(0, "prediction", np.array(card["classes"], dtype=object)[outputs.argmax(axis=1)])
    return columns.assign(probability=outputs.max(axis=1).round(4))


def _number_columns(card: Mapping[str, Any], outputs: np.ndarray) -> pd.DataFrame:
    names = ["prediction", "prediction_low", "prediction_high"]
    return rounded(pd.DataFrame(bounds(outputs, card["interval"]), columns=names), digits=6)


def _pu_columns(card: Mapping[str, Any], outputs: np.ndarray) -> pd.DataFrame:
    score = outputs[:, 0].round(4)
    called = np.where(score > card["threshold"], "positive", "unlabeled")
    shares = {"p_positive": score, "p_unlabeled": (1 - score).round(4)}
    return pd.DataFrame({"score": score, "prediction": called, **shares})


_COLUMNS = {"classify": _class_columns, "regress": _number_columns, "pu": _pu_columns}
