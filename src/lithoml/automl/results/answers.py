"""From a model and a table's values to result columns and flags. No training code is needed.

A model has two parts that take raw values: `answer`, and `strangeness`, which is above 1 for a row
unlike those it learned from. Its card holds the `features`, and `classes` or an `interval`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.data.features import Values
from lithoml.io import materials
from lithoml.io.output import beside_input
from lithoml.io.tables import Table
from lithoml.learning.model.file import Model
from lithoml.report.flags import join_flags

FLAGS = {
    "no_values": "none of the features has a value, so there is no answer",
    "gaps": "some features have no value, and were filled in",
    "few_values": "fewer values than nearly any training row had; the answer is weak",
    "censored": "a value is only a limit; half of a lower limit, or an upper limit, stands in",
    "out_of_domain": "unlike the training rows; the score and the interval may not hold",
    "not_learned_from": "the target is blank or not chosen, or the row was dropped for its gaps",
    "class_too_small": "the row's class has too few rows to validate, and was not learned",
    "in_training": "the model learned from this row, so its answer flatters the model",
    **materials.FLAGS,
}
ROWS_INSIDE = (
    "The model contains training rows, as nearest neighbours or support vectors: whoever has a "
    "saved copy can recover their values."
)


def value_flags(values: Values) -> dict[str, np.ndarray]:
    """Flag the rows that have gaps, no values at all, or whatever was noticed in reading."""
    gaps = np.isnan(values.x)
    empty = gaps.all(axis=1)
    return {"no_values": empty, "gaps": gaps.any(axis=1) & ~empty, **values.raised}


def answered_table(
    model: Model, table: Table, values: Values, outputs: np.ndarray, **raised: np.ndarray
) -> pd.DataFrame:
    """Put the columns that the model's `outputs` stand for, and the flags, beside the input."""
    flags = value_flags(values)
    answered, counts = ~flags["no_values"], (~np.isnan(values.x)).sum(axis=1)
    flags["few_values"] = answered & (counts < model.card["fewest_values"])
    flags["out_of_domain"] = answered & (model.parts["strangeness"](values.x).max(axis=1) > 1)
    columns = _COLUMNS[model.tool](model.card, outputs)
    columns = columns[answered].reindex(columns.index)
    return beside_input(table.frame, columns.assign(flags=join_flags(len(table), flags | raised)))


def shown_columns(output: pd.DataFrame, table: Table, *names: str) -> list[str]:
    """Return the output's names for the id and the input's columns `names`, then the results'."""
    given = [column.name for column in table.columns]
    wanted = dict.fromkeys([*([table.id_column.name] if table.id_column else []), *names])
    results = [name for name in output.columns[len(given) :] if not name.startswith(("p_", "PC"))]
    return [*(output.columns[given.index(name)] for name in wanted), *results]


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
TOOLS = tuple(_COLUMNS)
