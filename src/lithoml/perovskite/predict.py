"""`lithoml perovskite`: crystals, formulas, templates or a proposed crystal in, verdicts out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lithoml.chemistry.composition import fraction_matrix
from lithoml.errors import InputError
from lithoml.io.materials import Input, Inputs, Materials, read_materials, runs_of
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.structure import Structure
from lithoml.options import COLUMN, MODEL, PLOT, STEP, Plots, takes
from lithoml.perovskite import options
from lithoml.perovskite.estimate import PEROVSKITE
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.tool.recipe import ModelSource

if TYPE_CHECKING:
    from lithoml.perovskite.proposal import Proposal

EXAMPLE: tuple[Input, ...] = (
    *("SrTiO3", "CsPbI3", "La0.7Sr0.3MnO3", "Cs2AgBiBr6", "LiNbO3", "BaNiO3", "CaCO3", "MgAl2O4"),
    Path(__file__).with_name("synthetic_example.cif"),
)


@takes(options.NETWORK, MODEL, COLUMN, STEP, *options.PROPOSAL, PLOT)
def predict_perovskite(
    inputs: Inputs = (),
    *,
    proposal: Proposal | None = None,
    space_group: str | None = None,
    cell: str | None = None,
    site: str | Sequence[str] = (),
    network: str = "B",
    step: float = 0.01,
    column: str | None = None,
    model: ModelSource = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Say whether each crystal is a perovskite, and whether each composition would form one.

    Parameters
    ----------
    inputs : str, path, DataFrame, object or a list of them
        Formulas, templates, tables, structure files, Materials Project ids, dicts of amounts, or
        objects of pymatgen and ASE. With a proposed crystal, only its formula, as a check.
    proposal : Proposal, optional
        A crystal to judge, in place of `space_group`, `cell` and `site`.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> predict_perovskite(["SrTiO3", "CaCO3"]).table["p_perovskite"].round().tolist()
    [1.0, 0.0]
    """
    if space_group or cell or site:
        from lithoml.perovskite.proposal import Proposal

        proposal = Proposal(space_group or "", cell or "", site)
    if proposal:
        materials = _proposed(proposal, inputs)
    else:
        materials = PEROVSKITE.read(inputs, column, step, reading, progress)
    return PEROVSKITE.run(materials, model, progress, network=network).with_plots(plot)


def _proposed(proposal: Proposal, inputs: Inputs) -> Materials:
    crystal, lacking = proposal.build()
    materials, flags = Materials(), ("coordinates_assumed",) if lacking else ()
    materials.add(
        [Structure("proposed", "", crystal, flags, lacking=lacking)], {"file": ["proposed"]}
    )
    if given := [each for _, run in runs_of(inputs) for each in run]:
        stated = read_materials(given)
        both = fraction_matrix([stated.readings[0].amounts, crystal.amounts])
        if len(stated) > 1 or np.abs(both[0] - both[1]).max() > 0.01:
            raise InputError(
                f"The sites of the proposed crystal add up to {materials.texts[0]}. Give that one "
                "formula or none, or correct the sites.",
                "site",
            )
    return materials
