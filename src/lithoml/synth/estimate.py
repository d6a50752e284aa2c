"""From a fraction matrix and a model to the score and its parts.

Everything here is arrays and numpy, for callers that screen many compositions.
"""

from functools import cache
from pathlib import Path

import numpy as np

from lithoml.chemistry.balance import charge_imbalance, is_charge_balanced
from lithoml.chemistry.keys import composition_keys
from lithoml.learning.blocks import answer_in_blocks
from lithoml.learning.model.file import Model, load_model
from lithoml.learning.model.steps import logistic
from lithoml.progress import Progress, silent
from lithoml.synth.features import features, has_f_block
from lithoml.synth.variants import end_members, is_ceramic

TOOL = "synth"
SHIPPED_MODEL = Path(__file__).parent / "models" / "synth.lithoml"
THRESHOLD = 0.5
"""A compound is called makeable when its score is above this."""

HEADS = PU, SWAP, BEYOND, HULL = range(4)
"""A network's outputs.

The log-odds of being made rather than unlabeled, of being made rather than a swap, and of being of
a kind that the Materials Project lacks; then the root of the hull energy, times `HULL_SCALE`.
"""
HULL_SCALE = 4


@cache
def shipped_model() -> Model:
    """The model that comes with lithoml."""
    return load_model(SHIPPED_MODEL, TOOL)


def estimate(
    fractions: np.ndarray, model: Model | None = None, progress: Progress = silent
) -> dict[str, np.ndarray]:
    """Answer for each row of a fraction matrix, all of which must be `features.is_supported`.

    Gives `score`, its parts `score_pu`, `score_swap`, `beyond_mp`, `score_host` and
    `charge_imbalance`, the hull energy `e_hull_eV`, and the mask `out_of_domain`.
    """
    model = model or shipped_model()
    return answer_in_blocks(lambda block: _with_hosts(block, model), fractions, progress)


def _with_hosts(fractions: np.ndarray, model: Model) -> dict[str, np.ndarray]:
    """Answer, and let a solid solution inherit from its host.

    At simple ratios, as in La0.5Sr0.5MnO3, it looks to the classifiers like one of the Materials
    Project's many hypothetical ordered cells, however common it is in the laboratory.
    """
    answer, of_host = _answer(fractions, model), np.full(len(fractions), np.nan)
    rows = np.flatnonzero(is_ceramic(fractions))
    rows = rows[is_charge_balanced(fractions[rows])]
    hosts = end_members(fractions[rows])
    mixed = (hosts != fractions[rows]).any(axis=1)
    if mixed.any():  # Many rows of a series share one host.
        _, first, same = np.unique(composition_keys(hosts[mixed]), True, True)
        of_host[rows[mixed]] = _answer(hosts[mixed][first].round(9), model)["score"][same]
    inherited = model.arrays["beyond_ceiling"] * answer["score_swap"] * of_host
    return answer | {"score": np.fmax(answer["score"], inherited), "score_host": of_host}


def _answer(fractions: np.ndarray, model: Model) -> dict[str, np.ndarray]:
    x, parts, arrays = features(fractions), model.parts, model.arrays
    heads = parts["networks"](x).astype(np.float64)
    bagged, f_block = np.empty(len(x)), has_f_block(fractions)
    bagged[~f_block] = parts["bags"](x[~f_block])[:, 0]
    bagged[f_block] = parts.get("bags_f_block", parts["bags"])(x[f_block])[:, 0]
    pu = (bagged + logistic(heads[:, PU])) / 2
    swap = logistic(heads[:, SWAP])
    beyond = np.interp(logistic(heads[:, BEYOND]), arrays["beyond_ramp"], (0, 1))
    within = pu ** arrays["pu_weight"] * swap ** (1 - arrays["pu_weight"])
    hull = (heads[:, HULL].clip(0) / HULL_SCALE) ** 2
    unseen = fractions[:, ~arrays["elements"]].any(axis=1)
    return {
        "score": within ** (1 - beyond) * (arrays["beyond_ceiling"] * swap) ** beyond,
        "score_pu": pu,
        "score_swap": swap,
        "beyond_mp": beyond,
        "charge_imbalance": charge_imbalance(fractions),
        "e_hull_eV": np.where(arrays["knows_hull"], hull, np.nan),
        "out_of_domain": unseen | (parts["domain"](x)[:, 0] > 1),
    }
