"""`lithoml train route`: rebuild the shipped model."""

from lithoml.options import PLOT, SEED, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.route.about import REFERENCES, method_text
from lithoml.route.data import published_syntheses
from lithoml.route.fit import fit_routes
from lithoml.tool.training import scores_table


@takes(SEED, PLOT)
def train_route(*, seed: int = 0, plot: Plots = (), progress: Progress = silent) -> Result:
    """Learn precursors, atmospheres and firing temperatures from the published recipes.

    Parameters
    ----------
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    It downloads the recipes, and trains for some minutes:

    >>> train_route().save(model="route.lithoml")  # doctest: +SKIP
    """
    model = fit_routes(published_syntheses(), seed, progress)
    counts = {"recipes": model.card["recipes"], "precursors": len(model.card["precursors"])}
    return Result(
        "A model of routes",
        scores_table(counts),
        answer=[f"It learned from {counts['recipes']:,} recipes."],
        methods=method_text(model),
        citations=cite(*REFERENCES),
        card=model.card,
        model=model,
    ).with_plots(plot)
