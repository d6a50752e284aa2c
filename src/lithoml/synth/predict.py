"""Can it be made? From a user's inputs to a result."""

from lithoml.io.materials import Inputs
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.options import COLUMN, MODEL, PLOT, STEP, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.synth.estimate import SYNTH
from lithoml.tool.recipe import ModelSource

EXAMPLE = (
    *("BaTiO3", "LiFePO4", "Ti3SiC2", "La0.7Sr0.3MnO3", "Li6.4La3Zr1.4Ta0.6O12"),
    *("La0.7Si0.3MnO3", "KAlO3", "Na0.5Cs0.5Cl", "CsAu2Os"),
)


@takes(MODEL, COLUMN, STEP, PLOT)
def predict_synth(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    column: str | None = None,
    step: float = 0.01,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Score from 0 to 1 whether a chemist would believe that compounds can be made.

    A crystal structure also gets a score of its own, which tells polymorphs apart.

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
    >>> table = predict_synth(["LiMn2O4", "KAlO3"]).table
    >>> table["makeable"].tolist(), table["oxidation_states"][0]
    ([True, False], 'Li+1 Mn+3.5 O-2')
    """
    materials = SYNTH.read(inputs, column, step, reading, progress)
    return SYNTH.run(materials, model, progress).with_plots(plot)
