"""Scoring the recipe on chemical systems that it was not trained on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.keys import composition_keys
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import Run
from lithoml.learning.pu_scores import THRESHOLD, auc, u_plus_at
from lithoml.learning.strata import stratified_folds
from lithoml.report.result import Figure
from lithoml.synth.compounds import Compounds
from lithoml.synth.decoys import frequencies, swapped
from lithoml.synth.estimate import estimate
from lithoml.synth.figures import histograms
from lithoml.synth.fit import fit_model
from lithoml.synth.fit_structures import fit_structures
from lithoml.synth.hosts import is_ceramic
from lithoml.synth.options import SynthSizes
from lithoml.synth.structure_data import Structures
from lithoml.synth.structure_score import described_scores

FOLDS = 5
TEST_FOLD = 1  # The recipe was chosen on fold 0.
TPR = 0.91
U_PLUS_AT_TPR = f"U+ at TPR {TPR}"

RowScores = dict[str, np.ndarray]


class HeldOutSystems(NamedTuple):
    """What a model says of held-out compounds, of the literature's ceramics, and of their swaps."""

    model: Model
    made: RowScores
    unlabeled: RowScores
    swaps: RowScores
    ceramics: RowScores
    ceramic_swaps: RowScores

    def figure(self) -> Figure:
        sets = {"made": self.made, "unlabeled": self.unlabeled, "element swaps": self.swaps}
        scores = {label: rows["score"] for label, rows in sets.items()}
        return histograms(scores)


def hold_out_systems(
    table: Compounds, literature: Compounds, run: Run[SynthSizes]
) -> HeldOutSystems:
    """Train without a fifth of the chemical systems, in either source, and score those."""
    both = table + literature
    folds = stratified_folds(chemical_systems(both.fractions), both.made, FOLDS, run.seed)
    in_table, in_literature = np.split(folds == TEST_FOLD, [len(table)])
    model = fit_model(table[~in_table], literature[~in_literature], run)
    made, unlabeled = (table.fractions[in_table & rows] for rows in (table.made, ~table.made))
    ceramics = literature[in_literature & is_ceramic(literature.fractions)].without(table).fractions
    frequency, rng = frequencies(table.fractions[table.made]), np.random.default_rng(run.seed)
    swaps, ceramic_swaps = (
        swapped(x, frequency, both.keys, rng).fractions for x in (made, ceramics)
    )
    sets = made, unlabeled, swaps, ceramics, ceramic_swaps
    return HeldOutSystems(model, *(estimate(rows, model) for rows in sets))


def hold_out_structures(
    structures: Structures, compositions: np.ndarray, run: Run[SynthSizes], fold: int = TEST_FOLD
) -> dict[str, float]:
    """Train without a fifth of the chemical systems, and score their entries and decoys.

    `compositions` is the fraction matrix of the entries that `structures.parent` refers to.
    """
    # Systems are those of the atoms that the model sees, so a hydrate goes with its oxide.
    real, systems = ~structures.decoy, chemical_systems(structures.described.fractions)
    held = stratified_folds(systems, structures.made, FOLDS, run.seed) == fold
    test = structures.at(held)
    scores = described_scores(test.described, fit_structures(structures.at(~held), run))
    keys = composition_keys(compositions)[test.parent]
    entries = pd.DataFrame({"score": scores, "made": test.made, "key": keys})[real[held]]
    mixed = [x for _, x in entries.groupby("key") if 0 < x["made"].sum() < len(x)]
    return separation(scores[test.made], scores[real[held] & ~test.made]) | {
        "AUC among polymorphs": np.mean([auc(x["score"].values, x["made"].values) for x in mixed]),
        "top polymorph is made": np.mean([x["made"][x["score"].idxmax()] for x in mixed]),
        "decoys above 0.5": np.mean(scores[test.decoy] > THRESHOLD),
    }


def separation(real: np.ndarray, others: np.ndarray) -> dict[str, float]:
    """How well scores tell made compounds from others; nothing if either side is empty."""
    if not (len(real) and len(others)):
        return {}
    scores = np.concatenate([real, others])
    positive = np.arange(len(scores)) < len(real)
    return {
        "AUC": auc(scores, positive),
        U_PLUS_AT_TPR: u_plus_at(scores, positive, TPR),
        "TPR": float(np.mean(real > THRESHOLD)),
        "U+": float(np.mean(others > THRESHOLD)),
    }
