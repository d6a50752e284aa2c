"""`lithoml predict`: apply a model from `classify`, `regress` or `pu` to another table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.automl.data.features import (
    COMPOSITION,
    Feature,
    guessed_units,
    measurements,
    read_values,
)
from lithoml.automl.results import answers
from lithoml.errors import InputError, ModelFileError
from lithoml.io.tables import (
    DEFAULT_READING,
    ReadOptions,
    Source,
    Table,
    counted,
    listing,
    read_table,
)
from lithoml.learning.model.file import Model, load_model
from lithoml.learning.model.steps import require
from lithoml.progress import Progress, silent
from lithoml.report.result import Figure, Result

MOST_MISSING_IMPORTANCE = 0.1
_LIKE_NUMBERS = 100  # half way, as a ratio, from wt% to ppm
_CARD = {
    "target",
    "headline",
    "methods",
    "fewest_values",
    "often_missing",
    "contains_training_rows",
}


def predict(
    model: str | Path | Model,
    source: Source,
    *,
    allow_missing: bool = False,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Answer for each row of a file or DataFrame, with a saved model or a result's `model`.

    Columns are matched by meaning and unit. Missing ones are named and filled in; if they matter
    much to the model, it refuses unless `allow_missing`.
    """
    trained = model if isinstance(model, Model) else load_model(model, *answers.TOOLS)
    features, card = _features_of(trained), trained.card
    table = _read(source, reading, features, card.get("guessed_units", {}))
    values = read_values(table, features)
    notes = _check_missing(features, np.isnan(values.x).all(axis=0), card, allow_missing)
    progress("Predicting", 0, 1)
    output = answers.answered_table(trained, table, values, trained.parts["answer"](values.x))
    progress("Predicting", 1, 1)
    predictions = output["prediction"].dropna()
    return Result(
        title=f"Predictions of {card['target']}",
        table=output,
        shown=answers.shown_columns(output, table),
        summary=[_overview(predictions, len(table)), f"When it was trained: {card['headline']}"],
        notes=[
            *table.notes,
            *values.notes,
            *notes,
            *([answers.ROWS_INSIDE] if card["contains_training_rows"] else []),
        ],
        figures=[_figure(predictions, card["target"])],
        flags=answers.FLAGS,
        methods=card["methods"],
        card=card,
        inputs=[Path(each) for each in (model, source) if isinstance(each, str | Path)],
    )


def _features_of(model: Model) -> list[Feature]:
    """Return the model's features, having checked that its card and its parts agree."""
    try:
        card, answer = model.card, model.parts["answer"]
        features = [Feature(**feature) for feature in card["features"]]
        widths = {len(features), len(card["importance"]), model.parts["strangeness"].inputs}
        require(widths == {answer.inputs}, "its features do not fit its steps")
        outputs = len(card["classes"]) if model.tool == "classify" else 1 + ("interval" in card)
        require(model.tool in answers.TOOLS and outputs == answer.outputs, "its answers do not fit")
        require(card.keys() >= _CARD, "its card is incomplete")
    except (LookupError, TypeError, ValueError) as error:
        raise ModelFileError(f"The model is damaged ({error}). Copy or save it again.") from error
    return features


def _read(
    source: Source, reading: ReadOptions, features: Sequence[Feature], learned: Mapping[str, Any]
) -> Table:
    """Read the table. Like numbers under a like header, with no unit, mean what they did before."""
    fits = partial(_fits, features=features)
    table, units = read_table(source, reading, fits=fits), {}
    for header, (guess, typical) in guessed_units(table).items():
        unit, typical_before = learned.get(header, (guess, typical))
        if unit != guess and 1 / _LIKE_NUMBERS < typical / typical_before < _LIKE_NUMBERS:
            units[header] = unit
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
            "--exclude, or give --allow-missing for weaker answers."
        )
    return [f"{lacks}. They were filled in, so the model's score and intervals may not hold."]


def _overview(predictions: pd.Series, rows: int) -> str:
    if predictions.dtype.kind == "f":
        found = f"from {predictions.min():.4g} to {predictions.max():.4g}"
    else:
        found = listing(
            (f"{n:,} {name}" for name, n in predictions.value_counts().items()), most=12
        )
    return f"Answered {len(predictions):,} of {counted(rows, 'row')}: {found}."


def _figure(predictions: pd.Series, target: str) -> Figure:
    def draw(canvas: Any) -> None:
        from lithoml.automl.results import plots

        if predictions.dtype.kind == "f":
            plots.histogram(canvas, {"": predictions.to_numpy()}, f"Predicted {target}")
        else:
            plots.bars(canvas, predictions.value_counts(), "Rows")

    return Figure("predictions", f"The predicted values of {target}.", draw)
