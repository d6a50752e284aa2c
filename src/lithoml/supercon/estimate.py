"""From a fraction matrix and a model to probabilities, temperatures and domain checks.

Everything here is arrays and numpy, for callers that screen many compositions.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lithoml.errors import InputError, suggestion
from lithoml.learning.blocks import answer_in_blocks
from lithoml.learning.model.file import Model, load_model
from lithoml.learning.model.steps import Pipeline, logistic
from lithoml.progress import Progress, silent
from lithoml.supercon.deepset import Sets, member_outputs
from lithoml.supercon.families import is_polyhydride
from lithoml.supercon.features import DOMAIN_COLUMNS, ELEMENTS, tree_features
from lithoml.supercon.settings import METHODS

TOOL = "supercon"
SHIPPED_MODEL = Path(__file__).parent / "models" / "supercon.lithoml"
THRESHOLD = 0.5
"""A compound is called a superconductor when its probability is above this."""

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


class RootTc(NamedTuple):
    """An estimate of sqrt(Tc), the scale on which the Deep Sets learn and intervals are set.

    `doubts` are columns that grow with the likely error. `members` are the Deep Sets' estimates.
    """

    centre: np.ndarray
    doubts: np.ndarray
    members: np.ndarray


def root_tc(parts: Parts, batch: Batch, method: str) -> RootTc:
    """Ask the regressors of a method, and blend their answers."""
    members = member_outputs(parts["tc_phi"], parts["tc_rho"], batch.sets).clip(0)
    if method == "deepset":
        centre, disagreements = np.sqrt(np.square(members).mean(axis=1)), []
    else:
        trees = np.sqrt(parts["tc_forest"](batch.features))
        boosting = np.sqrt(parts["tc_boosting"](batch.features)[:, 0].clip(0))
        forest, deepset = trees.mean(axis=1), members.mean(axis=1)
        centre = _blend(trees, boosting, deepset)
        disagreements = [trees.std(axis=1), abs(forest - boosting), abs(forest - deepset)]
    return RootTc(centre, np.column_stack([np.ones(len(centre)), centre, *disagreements]), members)


def _blend(trees: np.ndarray, boosting: np.ndarray, deepset: np.ndarray) -> np.ndarray:
    """Blend estimates of sqrt(Tc), passing from one recipe to another between 10 and 30 K.

    High Tc is best averaged in kelvin. Low Tc is averaged as roots, where one stray tree counts
    for less, and without the boosted trees, whose noise of a kelvin or so would swamp it.
    """
    low = (0.65 * trees.mean(axis=1) + 0.35 * deepset) ** 2
    high = 0.55 * np.square(trees).mean(axis=1) + 0.35 * boosting**2 + 0.1 * deepset**2
    return np.sqrt(low + (high - low) * np.interp(low, (10, 30), (0, 1)))


def temperatures(model: Model, batch: Batch, method: str) -> dict[str, np.ndarray]:
    """Tc given that the compound superconducts, with its 90% interval."""
    centre, doubts, members = root_tc(model.parts, batch, method)
    expected_error = doubts @ model.arrays[f"{method}_error_weights"]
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
    votes = member_outputs(parts["p_phi"], parts["p_rho"], batch.sets)
    return np.column_stack(
        [
            log_odds(parts["p_forest"](batch.features)[:, 0], floor=0.01),
            log_odds(parts["p_boosting"](batch.features)[:, 0]),
            votes.clip(-10, 10).mean(axis=1),
        ]
    )


def probability(model: Model, batch: Batch, method: str, prior: float | None = None) -> np.ndarray:
    """The calibrated probability of superconducting, or for "deepset" the share of the vote."""
    if method == "deepset":
        votes = member_outputs(model.parts["p_phi"], model.parts["p_rho"], batch.sets)
        return (votes > 0).mean(axis=1)
    odds = model.parts["p_calibration"](classifier_scores(model.parts, batch))[:, 0]
    if prior is not None:
        odds += log_odds(np.array(prior)) - log_odds(model.arrays["prior"])
    return logistic(odds)


def domain_flags(model: Model, batch: Batch) -> dict[str, np.ndarray]:
    """Which rows are unlike all the training data, and which only unlike its superconductors."""
    position = batch.features[:, DOMAIN_COLUMNS]
    unlike = model.parts["tc_domain"](position)[:, 0] > 1
    unlike |= (batch.fractions[:, ~model.arrays["tc_elements"]] > 0).any(axis=1)
    outside = model.parts["p_domain"](position)[:, 0] > 1
    outside |= (batch.fractions[:, ~model.arrays["p_elements"]] > 0).any(axis=1)
    outside &= unlike
    if not model.arrays["knows_polyhydrides"].all():
        # The data hold only their tame relatives at ambient pressure, which look much the same.
        outside |= is_polyhydride(batch.fractions)
    return {"out_of_domain": outside, "tc_extrapolated": unlike & ~outside}


def is_supported(fractions: np.ndarray) -> np.ndarray:
    """Which rows hold a composition, and no element beyond curium."""
    return (fractions.sum(axis=1) > 0) & (fractions[:, ELEMENTS:].sum(axis=1) == 0)


@cache
def shipped_model() -> Model:
    """The model that comes with lithoml."""
    return load_model(SHIPPED_MODEL, TOOL)


def estimate(
    fractions: np.ndarray,
    model: Model | None = None,
    method: str = "ensemble",
    prior: float | None = None,
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """Answer for each row of a fraction matrix, all of which must be `is_supported`.

    Gives `p_superconductor`, `Tc_K`, `Tc_low` and `Tc_high`, `Tc_sd` for "deepset", and the masks
    `out_of_domain` and `tc_extrapolated`. `prior` is the share of superconductors to assume, in
    place of that of the training data.
    """
    check_options(method, prior)
    model = model or shipped_model()

    def answer(block: np.ndarray) -> dict[str, np.ndarray]:
        batch = Batch(block)
        return (
            {"p_superconductor": probability(model, batch, method, prior)}
            | temperatures(model, batch, method)
            | domain_flags(model, batch)
        )

    return answer_in_blocks(answer, fractions, progress)


def check_options(method: str, prior: float | None) -> None:
    """Refuse a method or a prior that cannot be used."""
    if method not in METHODS:
        raise InputError(
            f"The method is {' or '.join(METHODS)}, not {method!r}.{suggestion(method, METHODS)}"
        )
    if prior is not None and method == "deepset":
        raise InputError("The deepset method gives a vote, which takes no prior. Use ensemble.")
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The prior is a share between 0 and 1, not {prior}.")
