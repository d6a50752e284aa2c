"""From a fraction matrix and a model to routes."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.route.firing import Firing, constraints
from lithoml.route.reactions import FUGITIVE, Reaction, atoms, reactions
from lithoml.route.recipe import ATMOSPHERES
from lithoml.synth.features import features

ROUTES = 5
CELSIUS = (1100, 250)
"""The networks learn the temperature less the first of these, over the second."""


class Forecast(NamedTuple):
    """What the models say of each row. `predictors` grow with the temperature's likely error."""

    celsius: np.ndarray
    predictors: np.ndarray
    atmospheres: np.ndarray
    precursors: np.ndarray

    @classmethod
    def of(cls, model: Model, fractions: np.ndarray) -> "Forecast":
        x = features(fractions)
        outputs = model.parts["networks"](x).astype(float)
        both = [CELSIUS[0] + CELSIUS[1] * outputs[:, 0], model.parts["boosting"](x)[:, 0]]
        rarity = ((fractions > 0) / np.sqrt(1 + model.arrays["recipes_with"])).max(axis=1)
        predictors = np.column_stack([np.ones(len(x)), np.ptp(both, axis=0), rarity])
        odds = np.split(outputs[:, 1:], [len(ATMOSPHERES)], axis=1)
        return cls(np.mean(both, axis=0), predictors, *odds)


def half_widths(model: Model, fractions: np.ndarray, forecast: Forecast) -> np.ndarray:
    """Return half the width of each row's 90% interval. Oxides have a multiple of their own."""
    multiples = model.arrays["multiples"][is_oxide(fractions).astype(int)]
    return multiples * (forecast.predictors @ model.arrays["error_weights"])


def is_oxide(fractions: np.ndarray) -> np.ndarray:
    return fractions[:, INDEX["O"]] > 0


def fitting(precursors: list[str], fractions: np.ndarray) -> np.ndarray:
    """(rows, precursors): which would leave nothing foreign in the target."""
    held = fraction_matrix([atoms(name) for name in precursors]) * ~np.isin(SYMBOLS, [*FUGITIVE])
    return (fractions == 0).astype(np.float32) @ held.T.astype(np.float32) == 0


def planned(
    model: Model, fractions: np.ndarray, charges: np.ndarray, forecast: Forecast
) -> list[tuple[list[Reaction], str]]:
    """Return each row's likeliest reactions, and the atmosphere of the first."""
    names, firings = model.card["precursors"], constraints(fractions, charges)
    fits, plans = fitting(names, fractions), []
    for row, firing in enumerate(map(Firing, *firings)):
        atmosphere = _atmosphere(firing, forecast.atmospheres[row])
        held = {SYMBOLS[place]: place for place in np.flatnonzero(fractions[row])}
        target, ions = (
            {x: values[row, i].item() for x, i in held.items()} for values in (fractions, charges)
        )
        learned = {names[i]: forecast.precursors[row, i].item() for i in np.flatnonzero(fits[row])}
        firing = firing._replace(spoiled=np.array(atmosphere not in ("air", "oxygen")))
        found = list(islice(reactions(target, ions, firing, learned), ROUTES))
        if found and max(found[0].get("H2", 0), found[0].get("NH3", 0)) > 0:
            atmosphere = "reducing"
        plans.append((found, atmosphere))
    return plans


def _atmosphere(firing: Firing, odds: np.ndarray) -> str:
    """Chemistry says which atmospheres will do, and the recipes choose among those."""
    if firing.closed:
        return "sealed" if firing.sealed else "inert"
    allowed = np.repeat([~firing.spoiled, firing.spoiled | firing.doped], 2)
    return ATMOSPHERES[np.where(allowed, odds, -np.inf).argmax()]
