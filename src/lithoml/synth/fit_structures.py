"""Training the score of a structure."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from lithoml.learning.fit.export import from_boosting
from lithoml.learning.fit.networks import NetworkPlan
from lithoml.learning.fit.pu import Bagging, fit_bags
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Members, Pipeline, Scale, Select
from lithoml.learning.parallel import Run
from lithoml.synth.features import AMOUNT_COLUMNS
from lithoml.synth.fit_networks import PU_AMOUNT_SPREAD, fit_balanced
from lithoml.synth.options import SynthSizes
from lithoml.synth.recipe import RECIPE
from lithoml.synth.structure_data import Structures
from lithoml.synth.structure_features import SCALE
from lithoml.synth.structure_score import structure_inputs

_BOOSTING = {
    "learning_rate": 0.1,
    "max_leaf_nodes": 96,
    "max_features": 0.2,
    "max_bins": 63,
    "l2_regularization": 10,
}
_LEAST_PROTOTYPES = 3
_ODDS = np.array([1.5])  # Some unlabeled entries can be made, so the bags' own odds are too low.
_MEASURED_SIZE, _SIZE_SCATTER = 0.99, 0.012  # Computed bonds are about 1% too long.
_CRUSHED, _SWOLLEN = (0.5, 0.86), (1.17, 1.8)


def fit_structures(structures: Structures, run: Run[SynthSizes]) -> Model:
    """Fit PU bags and networks on the entries, and a classifier of entries against decoys."""
    rng, real = np.random.default_rng(run.seed), ~structures.decoy
    prototypes, counts = np.unique(structures.described.prototype[real], return_counts=True)
    common = counts >= min(_LEAST_PROTOTYPES, counts.max())
    arrays = {"prototypes": np.stack([prototypes[common], counts[common]]), "structure_odds": _ODDS}
    x = structure_inputs(structures.described, arrays)
    x[:, SCALE] *= rng.normal(_MEASURED_SIZE, _SIZE_SCATTER, len(x))
    options = _BOOSTING | {"max_iter": 3 * run.settings.rounds}
    bagging, made = Bagging("boosting", run.settings.bags, options), structures.made[real]
    of_trees, width = Select(np.arange(x.shape[1] - AMOUNT_COLUMNS)), x.shape[1]
    bags = fit_bags(
        of_trees(x[real]), made, bagging, seed=run.seed, jobs=run.jobs, progress=run.progress
    )
    (networks,) = run.each(
        "Structure networks", _fit_networks, [(x[real], made, run.settings, run.seed)]
    )
    call = (of_trees(x), structures.made, structures.decoy, run.settings.rounds, run.seed)
    (possible,) = run.each("Impossible structures", _fit_possible, [call])
    both = Members((Pipeline(width, (of_trees, bags.pipeline)), networks), "mean")
    parts = {"structure_pu": (both,), "structure_possible": (of_trees, possible)}
    return RECIPE.model({}, {name: Pipeline(width, of) for name, of in parts.items()}, arrays)


def _fit_networks(x: np.ndarray, made: np.ndarray, settings: SynthSizes, seed: int) -> Pipeline:
    plan = NetworkPlan(
        (settings.width, settings.width // 2),
        settings.members,
        settings.epochs,
        batch=256,
        decay=0.2,
        output="logistic",
        dropout=(0.2, 0.1),
    )
    scale = Scale.standardising(x)
    scale.spread[-AMOUNT_COLUMNS:] = scale.spread[-AMOUNT_COLUMNS:].clip(PU_AMOUNT_SPREAD)
    return fit_balanced(x, made, plan, seed, scale)


def _fit_possible(
    x: np.ndarray, made: np.ndarray, decoy: np.ndarray, rounds: int, seed: int
) -> Pipeline:
    """Tell made structures from decoys, and from copies of themselves at a wrong size."""
    rng = np.random.default_rng(seed)
    resized = rng.choice(x[made], max(int(made.sum()) // 4, 1))
    factors = (rng.uniform(*span, len(resized)) for span in (_CRUSHED, _SWOLLEN))
    resized[:, SCALE] *= np.where(rng.random(len(resized)) < 0.6, *factors)
    rows = np.vstack([x[made], x[decoy], resized])
    possible = np.arange(len(rows)) < made.sum()
    booster = HistGradientBoostingClassifier(
        max_iter=2 * rounds, early_stopping=False, random_state=seed, **_BOOSTING
    )
    return from_boosting(booster.fit(rows, possible, np.where(possible, 2.0, 1.0)), rows)
