"""Does it superconduct, and at what Tc? From a user's inputs to a result."""

from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError
from lithoml.io.materials import Inputs
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.options import COLUMN, MODEL, PLOT, STEP, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.supercon.estimate import SUPERCON
from lithoml.supercon.minerals import as_ranking
from lithoml.supercon.options import METHOD, MINERALS, PRIOR
from lithoml.tool.recipe import ModelSource

EXAMPLE = (
    *("MgB2", "Nb3Sn", "YBa2Cu3O7", "Ba0.6K0.4Fe2As2", "La2-xSrxCuO4 (x = 0.15)"),
    *("PdBiTe", "NaCl", "CaSO4·2H2O", "LaH10"),
)


@takes(METHOD, MINERALS, PRIOR, MODEL, COLUMN, STEP, PLOT)
def predict_supercon(
    inputs: Inputs | None = None,
    *,
    method: str = "ensemble",
    minerals: bool = False,
    prior: float | None = None,
    model: ModelSource = None,
    column: str | None = None,
    step: float = 0.01,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Estimate from composition whether compounds superconduct, and at what temperature.

    Parameters
    ----------
    inputs : str, path, DataFrame, object or a list of them
        Formulas, templates, tables, structure files, Materials Project ids, dicts of amounts, or
        objects of pymatgen and ASE. With `minerals` and no inputs, the IMA list is ranked.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> table = predict_supercon(["MgB2", "NaCl"]).table
    >>> table["superconductor"].tolist(), bool(35 < table["Tc_K"][0] < 42)
    ([True, False], True)
    """
    is_ima = inputs is None or (isinstance(inputs, tuple) and not inputs)
    if is_ima and not minerals:
        raise InputError("Give a formula, a template or a table.")
    source = fetch_dataset("ima_minerals") if is_ima else inputs
    materials = SUPERCON.read(source, column, step, reading, progress)
    result = SUPERCON.run(materials, model, progress, method=method, prior=prior)
    return (as_ranking(result, sort=is_ima) if minerals else result).with_plots(plot)
