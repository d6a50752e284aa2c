"""`lithoml perovskite`: crystals, formulas, templates or a proposed crystal in, verdicts out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lithoml.chemistry.composition import fraction_matrix
from lithoml.errors import InputError
from lithoml.io.materials import Input, Inputs, Materials, read_materials, runs_of
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.structure import Structure
from lithoml.learning.model.file import Model
from lithoml.options import PLOT, Plots, takes
from lithoml.perovskite import about, figures, options
from lithoml.perovskite.estimate import PEROVSKITE, estimate
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.tool.base import Answers
from lithoml.tool.recipe import ModelSource

if TYPE_CHECKING:
    from lithoml.perovskite.proposal import Proposal

EXAMPLE: tuple[Input, ...] = (
    *("SrTiO3", "CsPbI3", "La0.7Sr0.3MnO3", "Cs2AgBiBr6", "LiNbO3", "BaNiO3", "CaCO3", "MgAl2O4"),
    Path(__file__).with_name("synthetic_example.cif"),
)
_SHOWN = (
    *("file", "material_id", "formula", "space_group", "is_perovskite", "family"),
    *(
        "p_perovskite",
        "t",
        "tau",
        "A_radius",
        "B_radius",
        "X_radius",
        "tilt_deg",
        "reason",
        "flags",
    ),
)
_OF_COMPOSITIONS = ("p_perovskite", "t", "tau", "A_charge", "B_charge")


@takes(*options.PREDICT, *options.PROPOSAL, PLOT)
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
    opened = PEROVSKITE.recipe.open(model)
    if space_group or cell or site:
        from lithoml.perovskite.proposal import Proposal

        proposal = Proposal(space_group or "", cell or "", site)
    if proposal:
        materials, lacking = _proposed(proposal, inputs)
    else:
        materials, lacking = PEROVSKITE.read(inputs, column, step, reading, progress), []
    return assess(materials, opened, model, progress, network, lacking).with_plots(plot)


def assess(
    materials: Materials,
    model: Model,
    source: ModelSource = None,
    progress: Progress = silent,
    network: str = "B",
    lacking: Sequence[str] = (),
) -> Result:
    """Answer for materials that have been read: a crystal by its geometry, others by the model."""
    is_crystal = np.isin(np.arange(len(materials)), list(materials.structures))
    materials = replace(materials, faults=list(materials.faults), readings=list(materials.readings))
    answers = Answers()
    if not is_crystal.all():
        formulas = [materials.readings[row] for row in np.flatnonzero(~is_crystal)]
        alone = Materials([""] * len(formulas), formulas)
        answers = PEROVSKITE.answer_all(alone, lambda x: estimate(x, model, network), progress)
        answers = answers.spread(~is_crystal)
    if is_crystal.any():
        answers = _with_crystals(answers, materials, model, network, lacking, progress)
    results = PEROVSKITE.tabulate(answers)
    if is_crystal.any():  # A crystal's columns come first.
        later = [name for name in _OF_COMPOSITIONS if name in results]
        old = [name for name in results.loc[:, :"n_sites"] if name not in later]
        results = results[list(dict.fromkeys([*old, *later, *results]))]
    table = materials.beside(results)
    names = [] if is_crystal.all() else materials.naming_columns(table)
    return PEROVSKITE.result(
        table,
        materials,
        model,
        source,
        shown=list(dict.fromkeys([*names, *(name for name in _SHOWN if name in table)])),
        summary=about.summary(results),
        figures=figures.of_result(table, materials.sweeps),
        methods=about.method_text(model, network, not is_crystal.all(), bool(is_crystal.any())),
        citations=cite(*about.REFERENCES[-1:] if is_crystal.all() else about.REFERENCES),
    )


def _with_crystals(
    answers: Answers,
    materials: Materials,
    model: Model,
    network: str,
    lacking: Sequence[str],
    progress: Progress,
) -> Answers:
    from lithoml.chemistry.crystal import CrystalError
    from lithoml.perovskite.crystals import CRYSTAL_COLUMNS, CRYSTAL_FLAGS, judge

    empty = Answers(
        {name: np.full(len(materials), np.nan, object) for name in CRYSTAL_COLUMNS},
        {code: np.zeros(len(materials), bool) for code in CRYSTAL_FLAGS},
    )
    answers = empty | answers
    for done, (row, structure) in enumerate(materials.structures.items()):
        progress("Judging crystals", done, len(materials.structures))
        try:
            found = judge(structure.crystal, model, network, lacking) if structure.crystal else {}
        except CrystalError as error:
            found, reading = {}, materials.readings[row]
            materials.readings[row] = replace(reading, flags=(*reading.flags, error.code))
            materials.faults.append(f"{structure.file}: {error}.")
        for name, value in found.items():
            (answers.flags if name in CRYSTAL_FLAGS else answers.columns)[name][row] = value
    return answers


def _proposed(proposal: Proposal, inputs: Inputs) -> tuple[Materials, list[str]]:
    crystal, lacking = proposal.build()
    materials, flags = Materials(), ("coordinates_assumed",) if lacking else ()
    materials.add([Structure("proposed", crystal=crystal, flags=flags)], {"file": ["proposed"]})
    if given := [each for _, run in runs_of(inputs) for each in run]:
        stated = read_materials(given)
        both = fraction_matrix([stated.readings[0].amounts, crystal.amounts])
        if len(stated) > 1 or np.abs(both[0] - both[1]).max() > 0.01:
            raise InputError(
                f"The sites of the proposed crystal add up to {materials.texts[0]}. Give that one "
                "formula or none, or correct the sites.",
                "site",
            )
    return materials, lacking
