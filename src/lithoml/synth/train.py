"""Train a synthesizability model on the public data, on a user's table, or on both."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from lithoml.chemistry.composition import chemical_systems
from lithoml.datasets.mp_structures import open_structures
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import Run
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.synth import about, options
from lithoml.synth import data as public
from lithoml.synth.compounds import NO_COMPOUNDS, Compounds
from lithoml.synth.fit import fit_model, further_compounds
from lithoml.synth.fit_structures import fit_structures
from lithoml.synth.holdout import hold_out_systems, separation
from lithoml.synth.options import DEFAULT_SETTINGS, SynthSizes
from lithoml.synth.own_data import read_compounds
from lithoml.synth.recipe import RECIPE
from lithoml.synth.structure_data import describe_pack, pack_hash
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData, scores_table

LEAST_SYSTEMS = 10
"""The chemical systems needed among the made compounds, and among the unlabeled ones."""


@takes(*options.TRAIN, PLOT)
def train_synth(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    column: str | None = None,
    target: str | None = None,
    structures: str | Path | None = None,
    settings: SynthSizes = DEFAULT_SETTINGS,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Train a synthesizability model, which is the result's `model`.

    A table needs formulas, and a column `target` with 1 for those that are made. With `data`, the
    result also scores the recipe on held-out chemical systems.

    Parameters
    ----------
    settings : SynthSizes, optional
        The sizes of the models.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> import pandas as pd
    >>> metals = ("Mg", "Ca", "Sr", "Ba", "Zn", "Cd", "Ni", "Co", "Fe", "Mn", "Pb", "Cu")
    >>> rows = [(f"{metal}TiO{n}", n == 3) for metal in metals for n in (3, 5)]
    >>> table = pd.DataFrame(rows, columns=["formula", "made"])
    >>> train_synth(table, settings=SynthSizes(1, 2, 1, 8, 1), jobs=1).model.tool
    'synth'
    """
    run, own = Run(settings, seed, jobs, progress), OwnData(data, add_data)
    read = [read_compounds(source, column, target, reading) for source in own.sources]
    table, literature = sum((rows for rows, _ in read), NO_COMPOUNDS), NO_COMPOUNDS
    if own.uses_public:
        table, literature = table + public.materials_project(), public.literature()
    table = table.merged()
    _check_classes(table)
    counts = {
        "made": int(table.made.sum()),
        "unlabeled": int((~table.made).sum()),
        "made, from the literature": len(further_compounds(table, literature)),
    }
    of_structures, notes = _structure_model(structures, is_rebuild=not own.sources, run=run)
    scores, figures, headline = {}, [], ""
    if not own.uses_public:
        held = hold_out_systems(table, literature, run)
        tests = {"unlabeled": (held.unlabeled, "score_pu"), "swaps": (held.swaps, "score")}
        scores = {
            f"held-out systems, against {name}: {measure}": round(value, 3)
            for name, (rows, score) in tests.items()
            for measure, value in separation(held.made[score], rows[score]).items()
        }
        aucs = [
            f"{scores[key]:.2f} against {words}"
            for name, words in zip(tests, ("your unlabeled rows", "element swaps"), strict=True)
            if (key := f"held-out systems, against {name}: AUC") in scores  # else none was held out
        ]
        headline = f" In held-out systems the AUC is {', and '.join(aucs)}." if aucs else ""
        figures = [held.figure()]
    card = {
        "inputs": "atomic fractions; crystal structures",
        "outputs": "scores from 0 to 1; energy above the hull in eV/atom",
        "data sets": dataset_hashes(public.TRAINING_SETS if own.uses_public else ()),
        "table sha256": fingerprint(table.keys, table.made, table.hull, literature.keys),
        "structures sha256": of_structures.card.get("structures sha256"),
        "settings": asdict(settings),
        "seed": seed,
        "citations": cite(*about.REFERENCES),
        "compositions": counts,
        "held-out scores": scores,
    }
    fitted = fit_model(table, literature, run)
    model = RECIPE.model(
        card, of_structures.parts | fitted.parts, of_structures.arrays | fitted.arrays
    )
    return Result(
        "Synthesizability: training",
        scores_table(counts | scores),
        answer=[f"Trained on {sum(counts.values()):,} compositions.{headline}"],
        notes=[*(note for _, remarks in read for note in remarks), *notes],
        figures=figures,
        methods=about.method_text(model, structures=True),
        citations=cite(*about.REFERENCES),
        card=card,
        model=model,
        inputs=own.paths,
    ).with_plots(plot)


def _structure_model(
    source: str | Path | None, is_rebuild: bool, run: Run[SynthSizes]
) -> tuple[Model, list[str]]:
    """Train the score of a structure, or keep the shipped one: formulas cannot teach it."""
    pack = open_structures(source) if source or is_rebuild else None
    if pack is None:
        shipped = RECIPE.open()
        parts = {name: part for name, part in shipped.parts.items() if name.startswith("structure")}
        note = "The score of a structure stays the shipped one; `structures=` retrains it."
        arrays = {name: shipped.arrays[name] for name in ("prototypes", "structure_odds")}
        return RECIPE.model(shipped.card, parts, arrays), [note]
    fitted = fit_structures(describe_pack(pack, run.jobs, run.progress), run)
    return RECIPE.model({"structures sha256": pack_hash(pack)}, fitted.parts, fitted.arrays), []


def _check_classes(table: Compounds) -> None:
    for name, rows in (("made", table.made), ("unlabeled", ~table.made)):
        systems = len(np.unique(chemical_systems(table.fractions[rows])))
        if systems < LEAST_SYSTEMS:
            found = f"{name} compounds in only {systems}" if systems else f"no {name} compounds"
            raise InputError(
                f"Training needs made and unlabeled compounds, each in {LEAST_SYSTEMS} chemical "
                f"systems or more, and the table has {found}. Mark made ones with 1 and the others "
                "with 0, or use `add_data=` to add yours to the public data.",
                "data",
            )
