"""From a fraction matrix and a model to probabilities, temperatures and domain checks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lithoml.datasets.derived import Arrays
from lithoml.errors import InputError
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, logistic
from lithoml.supercon import about
from lithoml.supercon.deepset import Sets, member_outputs
from lithoml.supercon.families import (
    is_polyhydride,
    is_valence_compound,
)
from lithoml.supercon.features import DOMAIN_COLUMNS, tree_features
from lithoml.supercon.known import tc_records
from lithoml.supercon.recipe import RECIPE
from lithoml.tool.materials import MaterialsTool, Wanted, wants

Parts = Mapping[str, Pipeline]


@dataclass(frozen=True, eq=False)
class CompositionBatch:
    """Compositions, with the models' inputs worked out when first needed."""

    fractions: np.ndarray

    @cached_property
    def features(self) -> np.ndarray:
        return tree_features(self.fractions)

    @cached_property
    def sets(self) -> Sets:
        return Sets.of(self.fractions)

    def deep_sets(self, parts: Parts, name: str) -> np.ndarray:
        """The answers of the Deep Sets whose parts start with `name`, as (rows, members)."""
        return member_outputs(parts[f"{name}_phi"], parts[f"{name}_rho"], self.sets)


class RootTc(NamedTuple):
    """An estimate of sqrt(Tc), the scale on which the Deep Sets learn and intervals are set.

    `predictors` are columns that grow with the likely error. `members` are the Deep Sets' own.
    """

    centre: np.ndarray
    predictors: np.ndarray
    members: np.ndarray


def root_tc(model: Model, batch: CompositionBatch, method: str) -> RootTc:
    """Ask the regressors of a method, and blend their answers."""
    members = batch.deep_sets(model.parts, "tc" if method == "deepset" else "tc_blend").clip(0)
    if method == "deepset":
        centre, disagreements = np.sqrt(np.square(members).mean(axis=1)), []
    else:
        trees = np.sqrt(model.parts["tc_forest"](batch.features))
        boosting = np.sqrt(model.parts["tc_boosting"](batch.features)[:, 0].clip(0))
        forest, deepset = trees.mean(axis=1), members.mean(axis=1)
        # High Tc is best averaged in kelvin. Low Tc is averaged as roots, where one stray tree
        # counts for less, and without the boosted trees, whose noise of a kelvin would swamp it.
        low = (model.arrays["blend_low"] @ [forest, deepset]) ** 2
        high = model.arrays["blend_high"] @ [np.square(trees).mean(axis=1), boosting**2, deepset**2]
        centre = np.sqrt(
            low + (high - low) * np.interp(low, model.arrays["blend_between_K"], (0, 1))
        )
        disagreements = [trees.std(axis=1), abs(forest - boosting), abs(forest - deepset)]
    return RootTc(centre, np.column_stack([np.ones(len(centre)), centre, *disagreements]), members)


def temperatures(model: Model, batch: CompositionBatch, method: str) -> Arrays:
    """Tc given that the compound superconducts, with its 90% interval."""
    centre, predictors, members = root_tc(model, batch, method)
    expected_error = predictors @ model.arrays[f"{method}_error_weights"]
    knots, below, above = model.arrays[f"{method}_interval"]
    columns = {
        "Tc_K": centre**2,
        "Tc_low": (centre - expected_error * np.interp(centre, knots, below)).clip(0) ** 2,
        "Tc_high": (centre + expected_error * np.interp(centre, knots, above)) ** 2,
    }
    return columns | ({"Tc_sd": np.square(members).std(axis=1)} if method == "deepset" else {})


def log_odds(p: np.ndarray, floor: float = 1e-9) -> np.ndarray:
    """Return ln(p / (1 - p)), kept finite by `floor`."""
    return np.log((p + floor) / (1 - p + floor))


def classifier_scores(parts: Parts, batch: CompositionBatch) -> np.ndarray:
    """The uncalibrated log-odds of the forest, the boosted trees and the Deep Sets."""
    return np.column_stack(
        [
            log_odds(parts["p_forest"](batch.features)[:, 0], floor=0.01),
            log_odds(parts["p_boosting"](batch.features)[:, 0]),
            batch.deep_sets(parts, "p_blend").clip(-10, 10).mean(axis=1),
        ]
    )


def probability(model: Model, batch: CompositionBatch, method: str) -> np.ndarray:
    """The calibrated probability of superconducting, or for "deepset" the share of the vote."""
    if method == "deepset":
        return (batch.deep_sets(model.parts, "p") > 0).mean(axis=1)
    return logistic(model.parts["p_calibration"](classifier_scores(model.parts, batch))[:, 0])


def verdicts(
    model: Model, batch: CompositionBatch, p: np.ndarray, plain_p: np.ndarray, known: Arrays
) -> Arrays:
    """Say yes or no by a measurement, or else by the probability; or nothing.

    `plain_p` is the blend's probability at the training data's prior, on which the cut was set.
    """
    tc, pressed = known["Tc_known_K"], known["under_pressure"]
    is_recorded = (tc > 0) | np.isin(known["keys"], model.arrays["ambient_keys"])
    is_likely = p.round(4) > model.arrays["threshold"]
    is_unlike = plain_p < model.arrays["cut"]
    is_closed = is_recorded | is_likely | ~is_unlike  # The others have their no already.
    is_closed[is_closed] = is_valence_compound(batch.fractions[is_closed])
    grounds = [
        (known["is_own"] & (tc > 0), True, "your own measurement"),
        (known["is_own"], False, "your own measurement"),
        (pressed, None, ""),
        (is_recorded, True, "on record"),
        (is_likely, True, "like known superconductors"),
        (is_unlike, False, "unlike known superconductors"),
        (is_closed, False, "closed shells"),
        (np.ones(len(p), dtype=bool), None, ""),
    ]
    rows, verdict, basis = zip(*grounds, strict=True)
    first = np.argmax(rows, axis=0)
    decided = np.array(verdict, dtype=object)[first]
    return {
        "superconductor": decided,
        "basis": np.array(basis, dtype=object)[first],
        "needs_doping": is_closed & np.equal(decided, True) & ~known["is_own"],
        "undecided": first == len(grounds) - 1,
    }


def domain_flags(model: Model, batch: CompositionBatch) -> Arrays:
    """Which rows are unlike all the training data, and which only unlike its superconductors."""
    position = batch.features[:, DOMAIN_COLUMNS]

    def unlike(half: str, rows: np.ndarray | slice) -> np.ndarray:
        unseen = batch.fractions[rows] @ (model.arrays[f"{half}_elements"] == 0) > 0
        return unseen | (model.parts[f"{half}_domain"](position[rows])[:, 0] > 1)

    extrapolated, outside = unlike("tc", slice(None)), np.zeros(len(position), dtype=bool)
    outside[extrapolated] = unlike("p", extrapolated)
    if not model.arrays["knows_polyhydrides"].all():
        # The data hold only their tame relatives at ambient pressure, which look much the same.
        outside |= is_polyhydride(batch.fractions)
    return {"out_of_domain": outside, "tc_extrapolated": extrapolated & ~outside}


def estimate(
    fractions: np.ndarray,
    model: Model,
    wanted: Wanted,
    known: Arrays,
    method: str = "ensemble",
    prior: float | None = None,
) -> Arrays:
    """Answer for each row of a fraction matrix.

    `prior` is the share of superconductors to assume, in place of that of the training data.
    """
    if prior is not None and method == "deepset":
        raise InputError("`prior=` needs `method='ensemble'`, since the Deep Sets only vote.")
    batch, found = CompositionBatch(fractions), {}
    if wants(wanted, "p_superconductor", "superconductor", "Tc_expected_K", "out_of_domain"):
        plain_p = p = probability(model, batch, "ensemble")
        if method == "deepset":
            p = probability(model, batch, method)
        elif prior is not None:
            shift = log_odds(np.array(prior)) - log_odds(model.arrays["prior"])
            p = logistic(log_odds(p, floor=1e-300) + shift)
        found["p_superconductor"] = p
        if wants(wanted, "superconductor"):
            found |= verdicts(model, batch, p, plain_p, known)
    if wants(wanted, "Tc_K", "Tc_low", "Tc_high", "Tc_expected_K"):
        found |= temperatures(model, batch, method)
    if wanted and "Tc_expected_K" in wanted:
        found["Tc_expected_K"] = found["Tc_K"].round(2) * found["p_superconductor"].round(4)
    if wants(wanted, "out_of_domain"):
        found |= domain_flags(model, batch)
        found["tc_extrapolated"] &= plain_p >= model.arrays["cut"]  # Beside a no, no Tc is shown.
    return found


SUPERCON = MaterialsTool(
    name="supercon",
    title="Superconductors",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    method=about.method_text,
    references=about.REFERENCES,
    shown=("superconductor", "p_superconductor", "Tc_K", "Tc_low", "Tc_high", "Tc_known_K"),
    brief=("superconductor", "Tc_K", "Tc_low", "Tc_high"),
    score="p_superconductor",
    verdict="superconductor",
    says=("should superconduct", "should not superconduct", "cannot be decided"),
    screened=("p_superconductor", "Tc_K", "Tc_low", "Tc_high"),
    screened_last=("Tc_expected_K", "superconductor"),
    screened_flags=("out_of_domain", "tc_extrapolated", "under_pressure", "unsupported_element"),
    plotted=("Tc_K", "p_superconductor"),
    cost=40,
    last_element="Cm",
    records=tc_records,
    measured="Tc_known_K",
    describe=about.describe,
)
