"""From a fraction matrix and a model to the score and the verdict."""

import numpy as np
import pandas as pd

from lithoml.chemistry.valences import Valences
from lithoml.datasets.derived import Arrays
from lithoml.datasets.rivals import rival_phases
from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import logistic
from lithoml.progress import Progress
from lithoml.synth import about
from lithoml.synth.entries import entry_records
from lithoml.synth.features import HULL_SCALE, features
from lithoml.synth.first_recipe import blended_score
from lithoml.synth.mixing import size_strain
from lithoml.synth.pu_score import pu_score
from lithoml.synth.recipe import RECIPE
from lithoml.synth.smooth_features import smooth_features
from lithoml.tool.base import Answers
from lithoml.tool.materials import MaterialsTool, Wanted, blocks_of, wants


def estimate(
    fractions: np.ndarray,
    model: Model | None = None,
    wanted: Wanted = None,
    known: Arrays | None = None,
) -> Arrays:
    """Answer for each row of a fraction matrix, all of which must be `features.is_supported`.

    The score is the networks' belief, lowered by a charge that is left over and by ions too unlike
    to share their site. A compound on record is makeable; one whose charges fail is not.
    """
    model = model if model and model.recipe == RECIPE.version else RECIPE.open(model)
    arrays, ions = model.arrays, Valences.of(fractions)
    blocks = [_networks(block, model) for block in blocks_of(fractions)]
    belief, root_of_hull, distance = np.concatenate(blocks).T
    strain = arrays["strain_weight"] * size_strain(fractions, ions, arrays["ordered_pairs"])
    # A charge at most halves the score, since one made compound in twenty is written unbalanced.
    neutrality = (1 + np.exp(-arrays["charge_weight"] * ions.excess)) / 2
    score = belief * neutrality / (1 + strain**2)
    outside = (distance > 1) | (fractions @ (arrays["elements"] == 0) > 0)
    verdict = (score.round(4) > arrays["threshold"]).astype(object)
    verdict[outside] = None
    verdict[ions.excess > 0] = False
    if known:
        verdict[known["known_from"] != ""] = True
    found = {
        "score": score,
        "makeable": verdict,
        "e_hull_eV": np.where(
            arrays["knows_hull"], (root_of_hull.clip(0) / HULL_SCALE) ** 2, np.nan
        ),
        "charge_imbalance": ions.imbalance,
        "out_of_domain": outside,
        "charge_unbalanced": ions.excess > 0,
        "size_mismatch": strain > 1,
    }
    if wants(wanted, "score_pu"):
        found |= {"score_pu": pu_score(fractions, model), "oxidation_states": ions.texts()}
    return found


def _networks(fractions: np.ndarray, model: Model) -> np.ndarray:
    """Three columns: the belief, the root of the hull energy, and the distance from the data."""
    blends = "blends" in model.arrays
    x = (features if blends else smooth_features)(fractions)
    real, root_of_hull = model.parts["plausibility"](x).astype(np.float64).T
    belief = blended_score(fractions, model) if blends else logistic(real)
    return np.column_stack([belief, root_of_hull, model.parts["domain"](x)[:, 0]])


def _with_crystals(
    tool: MaterialsTool, materials: Materials, model: Model, progress: Progress
) -> pd.DataFrame:
    scores = np.full(len(materials), np.nan)
    is_crystal, impossible = np.zeros((2, len(materials)), dtype=bool)
    if crystals := {row: x.crystal for row, x in materials.structures.items() if x.crystal}:
        from lithoml.chemistry.bonds import impossible_bonds
        from lithoml.synth.structure_score import score_structures

        found = score_structures(crystals, model, progress)
        scores[list(found)] = list(found.values())
        is_crystal[list(crystals)] = True
        impossible[list(crystals)] = [bool(impossible_bonds(x)) for x in crystals.values()]
    flags = {"composition_only": is_crystal & np.isnan(scores), "impossible_bonds": impossible}
    answers = tool.answer_all(materials, model, progress)
    columns = {"score_structure": scores, "rivals": rival_phases(materials.readings)}
    return tool.tabulate(answers | Answers(columns, flags))


SYNTH = MaterialsTool(
    name="synth",
    title="Synthesizability",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    method=about.method_text,
    references=about.REFERENCES,
    shown=("makeable", "score", "score_structure", "oxidation_states", "rivals"),
    brief=("makeable",),
    score="score",
    verdict="makeable",
    says=("can probably be made", "probably cannot be made", "cannot be judged"),
    screened=("score", "e_hull_eV"),
    screened_last=("makeable",),
    screened_flags=("out_of_domain", "charge_unbalanced", "size_mismatch", "unsupported_element"),
    plotted=("score",),
    cost=20,
    is_general=True,
    last_element="Pu",
    records=entry_records,
    results=_with_crystals,
    describe=about.describe,
    uses_structures=True,
)
