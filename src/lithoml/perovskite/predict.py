"""`lithoml perovskite`: CIFs, formulas, templates or a proposed crystal in, verdicts out."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.templates import DEFAULT_STEP
from lithoml.errors import InputError
from lithoml.io import materials as inputs_module
from lithoml.io.materials import Input, Materials, read_materials
from lithoml.io.structure import Structure
from lithoml.io.tables import DEFAULT_READING, ReadOptions
from lithoml.perovskite import about, figures
from lithoml.perovskite.proposal import Proposal
from lithoml.perovskite.scoring import DEFAULT_NETWORK, Scorer
from lithoml.progress import Progress, silent
from lithoml.report.result import Result

EXAMPLE: tuple[Input, ...] = (
    *("SrTiO3", "CsPbI3", "La0.7Sr0.3MnO3", "Cs2AgBiBr6", "LiNbO3", "BaNiO3", "CaCO3", "MgAl2O4"),
    Path(__file__).with_name("synthetic_example.cif"),
)
_GEOMETRY = ["is_perovskite", "family", "A_site", "B_site", "X_site", "angle_BXB"]
_SHOWN = (
    *("file", "formula", "space_group", "is_perovskite", "family"),
    *("p_perovskite", "t", "tau", "p_network", "flags"),
)
_BLOCK_ROWS = 8192


def predict_perovskite(
    inputs: Input | Iterable[Input] = (),
    *,
    proposal: Proposal | None = None,
    network: str = DEFAULT_NETWORK,
    step: float = DEFAULT_STEP,
    column: str | None = None,
    model: str | Path | None = None,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Say whether each crystal is a perovskite, and whether each composition would form one.

    `inputs` are formulas, templates, tables of formulas, CIFs or folders of CIFs. With a
    `proposal`, the only input may be its formula, which is checked against its sites.

    >>> predict_perovskite(["SrTiO3", "CaCO3"]).table["p_perovskite"].round().tolist()
    [1.0, 0.0]
    """
    scorer = Scorer(model, network)
    if proposal:
        materials, guessed = _proposed(proposal, inputs)
    else:
        materials = read_materials(
            inputs, column=column, step=step, reading=reading, progress=progress
        )
        guessed = False
    results = _score(materials, scorer, progress)
    if guessed:
        results[_GEOMETRY] = results[_GEOMETRY].mask(results[_GEOMETRY].notna())
    flags = results.pop("flags").tolist()
    table = materials.beside(results, flags)
    return Result(
        title="Perovskites",
        table=table,
        shown=[name for name in _SHOWN if name in table],
        summary=about.summary(results),
        notes=materials.all_notes(),
        figures=figures.of_result(table, materials.sweeps),
        flags=inputs_module.FLAGS | about.FLAGS,
        methods=about.methods(results, scorer.model.card, scorer.network),
        citations=about.CITATIONS,
        card=scorer.model.card,
        inputs=[*materials.paths, *([Path(model)] if model else [])],
    )


def _score(materials: Materials, scorer: Scorer, progress: Progress) -> pd.DataFrame:
    pieces, rows = [], list(materials.structures)
    if rows:
        crystals = [structure.crystal for structure in materials.structures.values()]
        judged, faults = scorer.crystals(crystals, progress)
        pieces.append(judged.set_axis(rows))
        materials.faults += [
            f"{materials.structures[rows[i]].file}: {why}." for i, why in faults.items()
        ]
    formulas = np.setdiff1d(np.arange(len(materials)), rows)
    for start in range(0, len(formulas), _BLOCK_ROWS):
        block = formulas[start : start + _BLOCK_ROWS]
        fractions = fraction_matrix([materials.readings[row].amounts for row in block])
        pieces.append(scorer.compositions(fractions).set_axis(block))
        progress("Scoring compositions", start + len(block), len(formulas))
    return pd.concat(pieces).sort_index()


def _proposed(proposal: Proposal, inputs: Input | Iterable[Input]) -> tuple[Materials, bool]:
    crystal, guessed = proposal.build()
    materials = Materials()
    flags = ("coordinates_assumed",) if guessed else ()
    materials.add_structures([Structure("proposed", crystal=crystal, flags=flags)])
    given = [inputs] if isinstance(inputs, str | Path | pd.DataFrame) else list(inputs)
    if given:
        stated = read_materials(given)
        both = fraction_matrix([stated.readings[0].amounts, crystal.amounts])
        if len(stated) > 1 or np.abs(both[0] - both[1]).max() > 0.01:
            raise InputError(
                f"The sites of the proposed crystal add up to {materials.texts[0]}. Give that one "
                "formula or none, or correct the sites."
            )
    return materials, guessed
