"""`lithoml validate route`: the routes of chemical systems and papers held out of training."""

import numpy as np

from lithoml.learning.intervals import coverage
from lithoml.learning.model.file import Model
from lithoml.options import PLOT, SEED, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.route.about import REFERENCES
from lithoml.route.data import Syntheses, published_syntheses
from lithoml.route.estimate import estimate
from lithoml.route.fit import FOLDS, fit_routes
from lithoml.route.planning import is_oxide
from lithoml.tool.training import scores_table

_TEST_FOLD = 1  # The settings were chosen on fold 0.


@takes(SEED, PLOT)
def validate_route(*, seed: int = 0, plot: Plots = (), progress: Progress = silent) -> Result:
    """Train without a fifth of the chemical systems and their papers, and score their recipes.

    Parameters
    ----------
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    It downloads the recipes, and trains for some minutes:

    >>> validate_route().table  # doctest: +SKIP
    """
    rows = published_syntheses()
    training, held = rows.split(FOLDS, _TEST_FOLD, seed)
    found = scores(fit_routes(training, seed, progress), rows[held])
    return Result(
        "Routes: validation",
        scores_table({name: round(value, 3) for name, value in found.items()}),
        answer=[
            f"For {held.sum():,} recipes in held-out chemical systems, the first set of "
            f"precursors is the published one in {found['first set']:.0%}, and the temperature is "
            f"off by {found['MAE (°C)']:.0f} °C on average."
        ],
        citations=cite(*REFERENCES),
    ).with_plots(plot)


def scores(model: Model, test: Syntheses) -> dict[str, float]:
    """How often the precursors are exactly the published ones, and how near the temperature is.

    Those are of the targets that get a route. No list of made compounds vouches for any.
    """
    found = estimate(test.fractions, model, None, {})
    hits = [
        [set(each.split(" + ")) == published for each in (first, *others.split("; "))]
        for first, others, published in zip(
            found["precursors"], found["alternatives"], test.precursors, strict=True
        )
        if first
    ]
    errors = abs(found["T_C"] - test.celsius)
    intervals = np.array([test.celsius, found["T_low"], found["T_high"]])
    stated = np.isfinite(errors)
    return {
        "no route": found["no_route"].mean(),
        "first set": np.mean([each[0] for each in hits]).item(),
        "first five sets": np.mean([any(each) for each in hits]).item(),
        "MAE (°C)": errors[stated].mean(),
        "coverage": coverage(*intervals[:, stated]),
        "coverage without oxygen": coverage(*intervals[:, stated & ~is_oxide(test.fractions)]),
    }
