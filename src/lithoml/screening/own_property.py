"""A model that `regress` or `classify` learned from formulas, as a materials tool."""

from dataclasses import replace

import numpy as np

from lithoml.automl.card import RECIPE
from lithoml.automl.predict import answer_formulas
from lithoml.automl.results import answers
from lithoml.datasets.derived import Arrays
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column
from lithoml.tool.materials import MaterialsTool, Wanted

_DECIMALS = 6


def property_tool(model: Model) -> MaterialsTool:
    """Its column is named after its target. A class's probability is the column p_CLASS."""
    model = RECIPE.open(model)
    card, target = model.card, model.card["target"]
    if "classes" in card:
        chances = [Column(f"p_{x}", f"Chance of {x}", decimals=4) for x in card["classes"]]
        columns = [Column(target, target), *chances]
    else:
        value = replace(answers.quantity_of(target, card.get("target_unit")), decimals=_DECIMALS)
        ends = (
            replace(value, name=f"{target}_{x}", words=f"{value.words} {x}")
            for x in ("low", "high")
        )
        columns = [value, *ends]
    names = [column.name for column in columns]

    def estimate(fractions: np.ndarray, _model: Model, _wanted: Wanted, _known: Arrays) -> Arrays:
        found = answer_formulas(model, fractions)
        found = found.rename(columns=lambda name: name.replace("prediction", target, 1))
        return {name: found[name].to_numpy() for name in (*names, "out_of_domain")}

    return MaterialsTool(
        name=target,
        title=f"Your model of {target}",
        columns=columns,
        flags={"out_of_domain": ""},
        recipe=RECIPE,
        estimate=estimate,
        method=lambda _model: card["methods"],
        shown=names,
        brief=names[:1] if "classes" in card else names,
        screened=(),
        screened_last=names,
        screened_flags=("out_of_domain",),
        plotted=[column.name for column in columns if column.decimals][:1],
    )
