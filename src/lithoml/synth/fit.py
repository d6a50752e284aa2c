"""The recipe: from compounds to a model, the same for shipping, for users' data and for testing."""

import numpy as np
from threadpoolctl import threadpool_limits

from lithoml.chemistry.composition import chemical_systems
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.fit.pu import Bagging, fit_bags
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Pipeline, Select
from lithoml.learning.parallel import Run
from lithoml.synth.compounds import Compounds
from lithoml.synth.features import AMOUNT_COLUMNS, features, has_f_block
from lithoml.synth.fit_networks import fit_plausibility, fit_pu_networks
from lithoml.synth.hosts import is_ceramic
from lithoml.synth.mixing import ordered_pairs
from lithoml.synth.options import SynthSizes
from lithoml.synth.recipe import CHECKS, RECIPE
from lithoml.synth.smooth_features import MEAN_COLUMNS, smooth_features

_BOOSTING = {
    "learning_rate": 0.17,
    "max_leaf_nodes": 96,
    "max_depth": 9,
    "max_features": 0.2,
    "max_bins": 63,
    "l2_regularization": 10,
}
_LEAST_TO_SPLIT = 5000
_DOMAIN_ROWS, _DOMAIN_INSIDE = 15_000, 0.995


def fit_model(table: Compounds, literature: Compounds, run: Run[SynthSizes]) -> Model:
    """Train on a `table` of made and unlabeled compounds, and on made ones from the `literature`.

    PU learning sees the table alone, so that its two classes come from one source.
    """
    further = further_compounds(table, literature)
    everything = (table + further).fractions
    # Every element and binary is kept: they are few, and they mark the edges of chemistry.
    simple = np.count_nonzero(everything, axis=1) <= 2
    sample = np.vstack(
        [everything[simple], everything[~simple][:: len(everything) // _DOMAIN_ROWS + 1]]
    )
    with threadpool_limits(1):  # threaded sums round differently from run to run
        parts = {
            "plausibility": fit_plausibility(table, further, run),
            "pu_networks": fit_pu_networks(table, run),
            "domain": _fit_domain(sample, run.seed),
        }
    arrays = {
        "elements": everything.any(axis=0),
        "knows_hull": np.isfinite(table.hull).any(),
        "ordered_pairs": ordered_pairs((table[table.made] + further).fractions),
    }
    return RECIPE.model({}, parts | _fit_trees(table, run), CHECKS | arrays)


def further_compounds(table: Compounds, literature: Compounds) -> Compounds:
    """What the literature adds to the table.

    That includes ceramics that the table has as unlabeled: mostly its ordered stand-ins for real
    solid solutions, such as La7Sr3Mn10O30.
    """
    return literature.without(table[table.made | ~is_ceramic(table.fractions)])


def _fit_trees(table: Compounds, run: Run[SynthSizes]) -> dict[str, Pipeline]:
    """Bag compounds with and without f-block elements apart, if each has plenty of both classes."""
    f_block = has_f_block(table.fractions)
    if np.bincount(2 * f_block + table.made, minlength=4).min() < _LEAST_TO_SPLIT:
        return {"bags": _fit_bags(table, run)}
    return {"bags": _fit_bags(table[~f_block], run), "bags_f_block": _fit_bags(table[f_block], run)}


def _fit_bags(table: Compounds, run: Run[SynthSizes]) -> Pipeline:
    x = features(table.fractions)
    select = Select(np.arange(AMOUNT_COLUMNS, x.shape[1]))
    bagging = Bagging("boosting", run.settings.bags, _BOOSTING | {"max_iter": run.settings.rounds})
    bagged = fit_bags(
        select(x), table.made, bagging, seed=run.seed, jobs=run.jobs, progress=run.progress
    )
    return Pipeline(x.shape[1], (select, bagged.pipeline))


def _fit_domain(fractions: np.ndarray, seed: int) -> Pipeline:
    x, select = smooth_features(fractions), Select(MEAN_COLUMNS)
    distance = fit_domain(select(x), chemical_systems(fractions), seed, inside=_DOMAIN_INSIDE)
    return Pipeline(x.shape[1], (select, distance))
