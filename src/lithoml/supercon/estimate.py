"""From a fraction matrix and a model to probabilities, temperatures and domain checks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.valences import Valences
from lithoml.errors import InputError
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, logistic
from lithoml.supercon import about
from lithoml.supercon.deepset import Sets, member_outputs
from lithoml.supercon.families import (
    is_heavy_chalcogenide,
    is_heavy_metal_oxide,
    is_polyhydride,
    is_valence_compound,
    may_have_iron_layers,
    may_have_nickel_layers,
)
from lithoml.supercon.features import DOMAIN_COLUMNS, ELEMENTS, tree_features
from lithoml.supercon.recipe import RECIPE, RECORDS
from lithoml.tool.materials import Arrays, MaterialsTool, Wanted, in_blocks, wants

Parts = Mapping[str, Pipeline]


@dataclass(frozen=True, eq=False)
class Batch:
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


def root_tc(model: Model, batch: Batch, method: str) -> RootTc:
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


def temperatures(model: Model, batch: Batch, method: str) -> Arrays:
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


def classifier_scores(parts: Parts, batch: Batch) -> np.ndarray:
    """The uncalibrated log-odds of the forest, the boosted trees and the Deep Sets."""
    return np.column_stack(
        [
            log_odds(parts["p_forest"](batch.features)[:, 0], floor=0.01),
            log_odds(parts["p_boosting"](batch.features)[:, 0]),
            batch.deep_sets(parts, "p_blend").clip(-10, 10).mean(axis=1),
        ]
    )


def probability(model: Model, batch: Batch, method: str, prior: float | None = None) -> np.ndarray:
    """The calibrated probability of superconducting, or for "deepset" the share of the vote."""
    if method == "deepset":
        return (batch.deep_sets(model.parts, "p") > 0).mean(axis=1)
    odds = model.parts["p_calibration"](classifier_scores(model.parts, batch))[:, 0]
    if prior is not None:
        odds += log_odds(np.array(prior)) - log_odds(model.arrays["prior"])
    return logistic(odds)


def verdicts(model: Model, batch: Batch, p: np.ndarray) -> Arrays:
    """Say yes by a record or by the probability, no only on evidence, and otherwise nothing.

    A low probability alone is no evidence: it comes from crystals that nobody cooled.
    """
    keys, is_likely = composition_keys(batch.fractions), p.round(4) > model.arrays["threshold"]
    ambient, pressed = (np.isin(keys, model.arrays.get(name, keys[:0])) for name in RECORDS)
    for_it = {"on record": ambient, "like known superconductors": is_likely & ~pressed}
    against = {basis: rows & ~is_likely for basis, rows in _evidence(model, batch).items()}
    grounds = for_it | against
    first = np.argmax([*grounds.values(), np.ones(len(p))], axis=0)
    verdict = np.array([*[True] * len(for_it), *[False] * len(against), None], object)
    return {
        "superconductor": verdict[first],
        "basis": np.array([*grounds, ""], dtype=object)[first],
        "undecided": (first == len(grounds)) & ~pressed,
        "under_pressure": pressed,
    }


def _evidence(model: Model, batch: Batch) -> Arrays:
    """The rows that each ground speaks against, the strongest ground first."""
    fractions = batch.fractions
    if "evidence" not in model.parts:
        return {"unlike known superconductors": np.ones(len(fractions), dtype=bool)}
    gapped, relatives = (model.parts["evidence"](batch.features) > model.arrays["evidence_cuts"]).T
    magnet, salt = model.arrays["evidence_shares"] @ fractions.T >= 1 - 1e-6
    ions = Valences.of(fractions)
    may_conduct = ions.are_doped() | is_heavy_metal_oxide(fractions)
    may_conduct |= is_heavy_chalcogenide(fractions)
    grounds = {
        "likely a magnet": magnet & ~may_have_iron_layers(fractions),
        "likely an insulator": (gapped & ~may_conduct) | is_valence_compound(fractions, ions),
        "its measured relatives are not": relatives,
        "unlike any superconducting oxide or halide": salt,
    }
    # The data are older than this family, so all that they hold against it is beside the point.
    is_judged = ~may_have_nickel_layers(fractions)
    return {basis: rows & is_judged for basis, rows in grounds.items()}


def domain_flags(model: Model, batch: Batch) -> Arrays:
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


def is_supported(fractions: np.ndarray) -> np.ndarray:
    """Which rows hold a composition, and no element beyond curium."""
    return (fractions.sum(axis=1) > 0) & (fractions[:, ELEMENTS:].sum(axis=1) == 0)


def estimate(
    fractions: np.ndarray,
    model: Model,
    method: str = "ensemble",
    prior: float | None = None,
    wanted: Wanted = None,
) -> Arrays:
    """Answer for each row of a fraction matrix, all of which must be `is_supported`.

    `prior` is the share of superconductors to assume, in place of that of the training data.
    """
    if prior is not None and method == "deepset":
        raise InputError("`prior=` needs `method='ensemble'`, since the Deep Sets only vote.")

    def answer(block: np.ndarray) -> Arrays:
        batch, found = Batch(block), {}
        if wants(wanted, "p_superconductor", "superconductor"):
            found["p_superconductor"] = probability(model, batch, method, prior)
        if wants(wanted, "superconductor"):
            found |= verdicts(model, batch, found["p_superconductor"])
        if wants(wanted, "Tc_K", "Tc_low", "Tc_high"):
            found |= temperatures(model, batch, method)
        return found | (domain_flags(model, batch) if wants(wanted, "out_of_domain") else {})

    return in_blocks(answer, fractions)


SUPERCON = MaterialsTool(
    name="supercon",
    title="Superconductors",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    supports=is_supported,
    screened=("p_superconductor", "Tc_K", "Tc_low", "Tc_high"),
    screened_flags=("out_of_domain", "tc_extrapolated", "unsupported_element"),
    method=about.method_text,
    references=about.REFERENCES,
    verdicts=("superconductor", "basis"),
)
