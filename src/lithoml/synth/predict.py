"""Can it be made? From a user's inputs to a result."""

import numpy as np
import pandas as pd

from lithoml.chemistry.valences import Valences
from lithoml.datasets.materials_project import ENTRY_SETS
from lithoml.errors import download_advice
from lithoml.io.materials import Inputs, Materials
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.synth import about, options
from lithoml.synth.entries import Evidence
from lithoml.synth.estimate import SYNTH, estimate
from lithoml.synth.figures import result_figures
from lithoml.tool.base import Answers
from lithoml.tool.materials import Arrays
from lithoml.tool.recipe import ModelSource

EXAMPLE = (
    *("BaTiO3", "LiFePO4", "Ti3SiC2", "La0.7Sr0.3MnO3", "Li6.4La3Zr1.4Ta0.6O12"),
    *("La0.7Si0.3MnO3", "KAlO3", "NaCl3", "CsAu2Os"),
)
MOST_COMPARED = 50_000
"""Longer inputs are not searched for the nearest made compounds."""


@takes(*options.PREDICT, PLOT)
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
    opened = SYNTH.recipe.open(model)
    materials = SYNTH.read(inputs, column, step, reading, progress)
    return assess(materials, opened, model, progress).with_plots(plot)


def assess(
    materials: Materials, model: Model, source: ModelSource = None, progress: Progress = silent
) -> Result:
    """Answer for materials that have been read."""
    evidence, threshold = Evidence(), float(model.arrays["threshold"][0])

    def answer(fractions: np.ndarray) -> Arrays:
        found = estimate(fractions, model)
        found |= evidence.columns(fractions, len(materials) <= MOST_COMPARED)
        verdict = np.where(found["out_of_domain"], None, found["score"].round(4) > threshold)  # type: ignore[call-overload]
        return found | {
            "makeable": np.where(found["known_from"] != "", True, verdict),
            "oxidation_states": Valences.of(fractions).texts(),
        }

    answers = SYNTH.answer_all(materials, answer, progress) | _of_crystals(
        materials, model, progress
    )
    table = materials.beside(SYNTH.tabulate(answers))
    has_structures = bool(table["score_structure"].count())
    shown = [
        *materials.naming_columns(table),
        *("formula", "score", "makeable"),
        *(["score_structure"] if has_structures else []),
        *("oxidation_states", "e_hull_eV"),
        *(["known_from"] if evidence.known.listings else []),
        "flags",
    ]
    advice = download_advice(*ENTRY_SETS, "mp_hull")
    absent = f"The Materials Project's records are not on this machine; {advice}."
    return SYNTH.result(
        table,
        materials,
        model,
        source,
        [absent] if evidence.entries is None else [],
        shown=shown,
        summary=_summary(table, threshold),
        figures=result_figures(materials.sweeps, table, threshold),
        methods=about.method_text(model, has_structures),
    )


def _of_crystals(materials: Materials, model: Model, progress: Progress) -> Answers:
    scores, had_structure = np.full(len(materials), np.nan), np.zeros(len(materials), dtype=bool)
    if crystals := {row: x.crystal for row, x in materials.structures.items() if x.crystal}:
        from lithoml.synth.structure_score import score_structures

        found = score_structures(crystals, model, progress)
        scores[list(found)], had_structure[list(crystals)] = list(found.values()), True
    return Answers(
        {"score_structure": scores}, {"composition_only": had_structure & np.isnan(scores)}
    )


def _summary(table: pd.DataFrame, threshold: float) -> list[str]:
    verdict, by_record = table["makeable"], table["makeable"] & (table["score"] <= threshold)
    scored, yes, no = table["score"].count(), int(verdict.sum()), int((~verdict).sum())
    guesses = f", and {scored - yes - no:,} too unfamiliar to call" if scored > yes + no else ""
    lines = [f"Scored {scored:,} of {len(table):,}: {yes:,} makeable, {no:,} not{guesses}."]
    if by_record.any():
        lines.append(
            f"{by_record.sum():,} with a score under {threshold:g} count as makeable because they "
            "are on record as made, perhaps under extreme conditions."
        )
    return [
        *lines,
        "The score ranks compositions. It is not the probability that a synthesis succeeds.",
    ]
