"""Train a synthesizability model on the public data, on a user's table, or on both."""

import hashlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems
from lithoml.datasets.registry import dataset
from lithoml.errors import InputError
from lithoml.io.materials import Input
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.parallel import Run
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.synth import data as public
from lithoml.synth.about import CITATIONS, METHOD
from lithoml.synth.compounds import NO_COMPOUNDS, Compounds
from lithoml.synth.fit import fit_model, further_compounds
from lithoml.synth.holdout import hold_out_systems, separation
from lithoml.synth.own_data import read_compounds
from lithoml.synth.settings import DEFAULT_SETTINGS, Settings

LEAST_SYSTEMS = 10
"""The chemical systems needed among the made compounds, and among the unlabeled ones."""


def train_synth(
    data: Input | None = None,
    *,
    add_data: Input | None = None,
    column: str | None = None,
    target: str | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Train on the public data, on `data` instead, or on `add_data` as well.

    A table needs formulas, and a column `target` with 1 for those that are made. `Result.model` is
    the model. With `data`, the result also scores the recipe on held-out chemical systems.
    """
    run = Run(settings, seed, jobs, progress)
    own = [source for source in (data, add_data) if source is not None]
    read = [read_compounds(source, column, target, reading) for source in own]
    table, literature = sum((rows for rows, _ in read), NO_COMPOUNDS), NO_COMPOUNDS
    if data is None:
        table, literature = table + public.materials_project(), public.literature()
    table = table.merged()
    _check_classes(table)
    counts = {
        "made": int(table.made.sum()),
        "unlabeled": int((~table.made).sum()),
        "made, from the literature": len(further_compounds(table, literature)),
    }
    scores, figures = {}, []
    if data is not None:
        held = hold_out_systems(table, literature, run)
        rivals = {"unlabeled": held.unlabeled, "swaps": held.swaps}
        scores = {
            f"held-out systems, against {name}: {measure}": round(value, 3)
            for name, rows in rivals.items()
            for measure, value in separation(held.made.score, rows.score).items()
        }
        figures = [held.figure()]
    card = _card(table, run, data is None) | {"compositions": counts, "held-out scores": scores}
    return Result(
        "Synthesizability: training",
        pd.DataFrame((counts | scores).items(), columns=["measure", "value"], dtype=object),
        summary=[f"Trained on {sum(counts.values()):,} compositions."],
        notes=[note for _, notes in read for note in notes],
        figures=figures,
        methods=METHOD,
        citations=CITATIONS,
        card=card,
        model=replace(fit_model(table, literature, run), card=card),
        inputs=[Path(source) for source in own if isinstance(source, str | Path)],
    )


def _check_classes(table: Compounds) -> None:
    for name, rows in (("made", table.made), ("unlabeled", ~table.made)):
        systems = len(np.unique(chemical_systems(table.fractions[rows])))
        if systems < LEAST_SYSTEMS:
            found = f"{name} compounds in only {systems}" if systems else f"no {name} compounds"
            raise InputError(
                f"Training needs made and unlabeled compounds, each in {LEAST_SYSTEMS} chemical "
                f"systems or more, and the table has {found}. Mark made ones with 1 and the others "
                "with 0, or use --add-data to add yours to the public data."
            )


def _card(table: Compounds, run: Run[Settings], with_public: bool) -> dict[str, Any]:
    return {
        "inputs": "atomic fractions",
        "outputs": "a score from 0 to 1; energy above the hull in eV/atom",
        "data sets": {name: dataset(name).sha256 for name in public.TRAINING_SETS if with_public},
        "table sha256": hashlib.sha256(table.keys.tobytes() + table.made.tobytes()).hexdigest(),
        "settings": asdict(run.settings),
        "seed": run.seed,
        "citations": list(CITATIONS),
    }
