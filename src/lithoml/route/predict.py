"""What do I weigh out, and how do I fire it? From a user's inputs to a result."""

from lithoml.io.materials import Inputs
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.options import COLUMN, MODEL, PLOT, STEP, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.route.estimate import ROUTE
from lithoml.route.options import GRAMS
from lithoml.tool.recipe import ModelSource

EXAMPLE = ("BaTiO3", "La0.7Sr0.3MnO3", "LiFePO4", "Li6PS5Cl", "LaFeAsO", "Ti3SiC2", "MAPbI3")


@takes(GRAMS, MODEL, COLUMN, STEP, PLOT)
def predict_route(
    inputs: Inputs,
    *,
    grams: float = 1.0,
    model: ModelSource = None,
    column: str | None = None,
    step: float = 0.01,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Propose precursors, a reaction, a firing temperature and an atmosphere for inorganic solids.

    The masses are in `tables["Weighing"]`.

    Parameters
    ----------
    inputs : str, path, DataFrame, object or a list of them
        Formulas, templates, tables, structure files, Materials Project ids, dicts of amounts, or
        objects of pymatgen and ASE.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> predict_route("BaTiO3").table["reaction"][0]
    'BaCO3 + TiO2 → BaTiO3 + CO2'
    """
    materials = ROUTE.read(inputs, column, step, reading, progress)
    return ROUTE.run(materials, model, progress, grams=grams).with_plots(plot)
