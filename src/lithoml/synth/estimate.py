"""From a fraction matrix and a model to the score and its parts."""

import numpy as np

from lithoml.chemistry.balance import TOLERANCE, charge_imbalance, is_charge_balanced
from lithoml.chemistry.keys import composition_keys
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import logistic
from lithoml.progress import Progress, silent
from lithoml.synth import about
from lithoml.synth.features import HULL_SCALE, features, has_f_block, is_supported
from lithoml.synth.hosts import end_members, is_ceramic
from lithoml.synth.recipe import RECIPE
from lithoml.synth.smooth_features import smooth_features
from lithoml.tool.materials import Arrays, MaterialsTool, Wanted, in_blocks, wants


def estimate(
    fractions: np.ndarray,
    model: Model | None = None,
    progress: Progress = silent,
    wanted: Wanted = None,
) -> Arrays:
    """Answer for each row of a fraction matrix, all of which must be `features.is_supported`.

    Gives `score`, `score_pu`, `score_swap`, `beyond_mp`, `score_host`, `charge_imbalance`, the
    hull energy `e_hull_eV`, and the masks `out_of_domain` and `charge_unbalanced`.
    """
    opened = model if model and model.recipe == RECIPE.version else RECIPE.open(model)
    return in_blocks(lambda block: _answer(block, opened, wanted), fractions, progress)


def _answer(fractions: np.ndarray, model: Model, wanted: Wanted) -> Arrays:
    """The score is max(pu^a swap^(1 - a) ceiling^beyond, k swap host), a = weight (1 - beyond)."""
    found = _without_host(fractions, model, wanted)
    if model.arrays["host_weight"][0] or wants(wanted, "score_host"):
        found["score_host"] = _host_scores(fractions, model)
        inherited = model.arrays["host_weight"] * found["score_swap"] * found["score_host"]
        found["score"] = np.fmax(found["score"], inherited)
    if wants(wanted, "charge_imbalance", "charge_unbalanced"):
        imbalance = charge_imbalance(fractions)
        found |= {"charge_imbalance": imbalance, "charge_unbalanced": abs(imbalance) > TOLERANCE}
    return found


def _without_host(fractions: np.ndarray, model: Model, wanted: Wanted) -> Arrays:
    parts, arrays = model.parts, model.arrays
    x = (smooth_features if arrays["smooth"][0] else features)(fractions)
    real, root_of_hull = parts["plausibility"](x).astype(np.float64).T
    swap, hull = logistic(real), (root_of_hull.clip(0) / HULL_SCALE) ** 2
    found = {
        "score": swap,
        "score_swap": swap,
        "e_hull_eV": np.where(arrays["knows_hull"], hull, np.nan),
    }
    if arrays["pu_weight"][0] or wants(wanted, "score_pu", "beyond_mp"):
        pu, beyond = _against_unlabeled(
            fractions, features(fractions) if arrays["smooth"][0] else x, model
        )
        share = arrays["pu_weight"] * (1 - beyond)
        score = pu**share * swap ** (1 - share) * arrays["beyond_ceiling"] ** beyond
        found |= {"score": score, "score_pu": pu, "beyond_mp": beyond}
    if wants(wanted, "out_of_domain"):
        unseen = fractions @ (arrays["elements"] == 0) > 0
        found["out_of_domain"] = unseen | (parts["domain"](x)[:, 0] > 1)
    return found


def _against_unlabeled(
    fractions: np.ndarray, x: np.ndarray, model: Model
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the bagged trees and the networks, and how far the row is beyond their table."""
    made, beyond = logistic(model.parts["networks"](x).astype(np.float64)).T
    bagged, f_block, bags = np.empty(len(x)), has_f_block(fractions), model.parts["bags"]
    bagged[~f_block] = bags(x[~f_block])[:, 0]
    bagged[f_block] = model.parts.get("bags_f_block", bags)(x[f_block])[:, 0]
    return (bagged + made) / 2, np.asarray(np.interp(beyond, model.arrays["beyond_ramp"], (0, 1)))


def _host_scores(fractions: np.ndarray, model: Model) -> np.ndarray:
    """For each oxide in which like cations share a site, the score without the substitution."""
    scores, rows = np.full(len(fractions), np.nan), np.flatnonzero(is_ceramic(fractions))
    rows = rows[is_charge_balanced(fractions[rows])]
    hosts = end_members(fractions[rows])
    mixed = (hosts != fractions[rows]).any(axis=1)
    if mixed.any():  # Many rows of a series share one host.
        _, first, same = np.unique(composition_keys(hosts[mixed]), True, True)
        scores[rows[mixed]] = _without_host(hosts[mixed][first].round(9), model, ())["score"][same]
    return scores


SYNTH = MaterialsTool(
    name="synth",
    title="Synthesizability",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    supports=is_supported,
    screened=("score", "e_hull_eV"),
    screened_flags=("out_of_domain", "charge_unbalanced", "unsupported_element"),
    method=about.method_text,
    references=about.REFERENCES,
    verdicts=("makeable",),
    uses_structures=True,
)
