"""From a fraction matrix and a model to each target's route, or the reason why it has none."""

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import written
from lithoml.datasets.derived import Arrays
from lithoml.datasets.rivals import rival_phases
from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.progress import Progress
from lithoml.route import about
from lithoml.route.firing import charges_of, refusals
from lithoml.route.hazards import hazards
from lithoml.route.planning import Forecast, half_widths, is_oxide, planned
from lithoml.route.published import recipe_records
from lithoml.route.reactions import equation, solids
from lithoml.route.recipe import RECIPE
from lithoml.synth.estimate import estimate as estimate_synth
from lithoml.tool.base import Answers
from lithoml.tool.materials import MaterialsTool, Wanted, wants

_SCREENED = ("precursors", "T_C", "T_low", "T_high", "atmosphere", "hazards")
_HOPELESS = 0.15  # Real doped oxides that are written without their vacancies score above this.
_FEW_RECIPES = 30
_COOLEST_C = 100
_STEP_C = 10


def estimate(
    fractions: np.ndarray, model: Model, wanted: Wanted, known: Arrays, grams: float = 1
) -> Arrays:
    """Answer for each row. `reaction` holds each `Reaction`, for one mole of atoms."""
    if not wants(wanted, *_SCREENED):
        return {}
    charges = charges_of(fractions)
    reason = refusals(fractions, charges)
    synth = estimate_synth(fractions, wanted=(), known=known)
    is_denied = np.equal(synth["makeable"], False)
    is_hopeless = synth["charge_unbalanced"] | (synth["score"] < _HOPELESS)
    reason[(reason == "") & is_denied & is_hopeless] = "It probably cannot be made."
    forecast = Forecast.of(model, fractions)
    celsius = forecast.celsius + np.outer((0, -1, 1), half_widths(model, fractions, forecast))
    celsius = (celsius.clip(_COOLEST_C) / _STEP_C).round() * _STEP_C
    names = ("precursors", "alternatives", "reaction", "atmosphere", "hazards")
    texts = np.full((len(fractions), len(names)), "", dtype=object)
    for row, (found, atmosphere) in enumerate(planned(model, fractions, charges, forecast)):
        if not found:
            reason[row] = reason[row] or "No usual precursors balance it."
        if not reason[row]:
            first, *others = (" + ".join(solids(each)) for each in found)
            elements = [SYMBOLS[place] for place in np.flatnonzero(fractions[row])]
            dangers = hazards(elements, found[0], atmosphere == "sealed", celsius[0, row])
            texts[row] = first, "; ".join(others), found[0], atmosphere, dangers
    routed = reason == ""
    is_rare = fractions @ (model.arrays["recipes_with"] < _FEW_RECIPES) > 0
    columns = dict(zip(names, texts.T, strict=True))
    return columns | {
        **dict(zip(("T_C", "T_low", "T_high"), np.where(routed, celsius, np.nan), strict=True)),
        "reason": reason,
        "no_route": ~routed,
        "may_not_form": routed & is_denied,
        "few_recipes": routed
        & (is_rare | ~is_oxide(fractions) | (columns["atmosphere"] == "sealed")),
    }


def _with_equations(
    tool: MaterialsTool, materials: Materials, model: Model, progress: Progress, grams: float
) -> pd.DataFrame:
    """Write each reaction for one formula unit, as the user wrote it."""
    answers = tool.answer_all(materials, model, progress)
    equations = [
        equation(reaction, sum(x.amounts.values()), written(x.amounts) if x.flags else text)
        if isinstance(reaction, dict)
        else ""
        for reaction, x, text in zip(
            answers.columns["reaction"], materials.readings, materials.texts, strict=True
        )
    ]
    columns = {"reaction": np.array(equations, object), "rivals": rival_phases(materials.readings)}
    return tool.tabulate(answers | Answers(columns))


ROUTE = MaterialsTool(
    name="route",
    title="Synthesis routes",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    method=about.method_text,
    references=about.REFERENCES,
    shown=_SCREENED[:-1],
    brief=_SCREENED[:-1],
    screened=(),
    screened_last=_SCREENED,
    plotted=("T_C",),
    cost=2000,
    last_element="Pu",
    records=recipe_records,
    results=_with_equations,
    describe=about.describe,
)
