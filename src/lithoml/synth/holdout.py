"""Scoring the recipe on chemical systems that it was not trained on."""

from typing import NamedTuple

import numpy as np

from lithoml.chemistry.composition import chemical_systems
from lithoml.learning.parallel import Run
from lithoml.learning.pu_scores import auc, u_plus_at
from lithoml.learning.strata import stratified_folds
from lithoml.report.result import Figure
from lithoml.synth.compounds import Compounds
from lithoml.synth.estimate import THRESHOLD, estimate
from lithoml.synth.figures import histograms
from lithoml.synth.fit import fit_model
from lithoml.synth.settings import Settings
from lithoml.synth.variants import frequencies, is_ceramic, swapped

FOLDS = 5
_TEST = 1  # The weights of `fit.BLEND` were chosen on fold 0.
TPR = 0.91
U_PLUS_AT_TPR = f"U+ at TPR {TPR}"


class Scored(NamedTuple):
    """Compositions, and what `estimate` says of them."""

    fractions: np.ndarray
    columns: dict[str, np.ndarray]

    @property
    def score(self) -> np.ndarray:
        return self.columns["score"]


class HeldOutSystems(NamedTuple):
    """The table's held-out compounds, the literature's held-out ceramics, and swaps of each."""

    made: Scored
    unlabeled: Scored
    swaps: Scored
    ceramics: Scored
    ceramic_swaps: Scored

    def figure(self) -> Figure:
        sets = {"made": self.made, "unlabeled": self.unlabeled, "element swaps": self.swaps}
        scores = {label: rows.score for label, rows in sets.items()}
        return histograms("held_out", "Scores in chemical systems held out of training.", scores)


def hold_out_systems(table: Compounds, literature: Compounds, run: Run[Settings]) -> HeldOutSystems:
    """Train without a fifth of the chemical systems, in either source, and score those."""
    both = table + literature
    held = stratified_folds(chemical_systems(both.fractions), both.made, FOLDS, run.seed) == _TEST
    in_table, in_literature = np.split(held, [len(table)])
    model = fit_model(table[~in_table], literature[~in_literature], run)
    made, unlabeled = (table.fractions[in_table & rows] for rows in (table.made, ~table.made))
    ceramics = literature[in_literature & is_ceramic(literature.fractions)].without(table).fractions
    frequency, rng = frequencies(table.fractions[table.made]), np.random.default_rng(run.seed)
    swaps, ceramic_swaps = (swapped(rows, frequency, both.keys, rng) for rows in (made, ceramics))
    sets = made, unlabeled, swaps, ceramics, ceramic_swaps
    return HeldOutSystems(*(Scored(rows, estimate(rows, model)) for rows in sets))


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
