"""Train a superconductor model on the public data, on a user's table, or on both."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.registry import dataset
from lithoml.errors import InputError
from lithoml.io.materials import Input
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import Run
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.supercon.about import CITATIONS, METHOD_TEXTS
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.data import TRAINING_SETS, public_compounds
from lithoml.supercon.estimate import TOOL, shipped_model
from lithoml.supercon.figures import parity_figure
from lithoml.supercon.fit import fit_classifier, fit_temperature, has_enough_systems
from lithoml.supercon.own_data import read_measurements
from lithoml.supercon.scores import probability_scores, tc_scores
from lithoml.supercon.settings import DEFAULT_SETTINGS, Settings

LEAST_COMPOSITIONS = 20
"""Of superconductors for any model, and of non-superconductors for a classifier of its own."""


def train_supercon(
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
    """Train on SuperCon, on `data` instead, or on `add_data` as well. `Result.model` is the model.

    A table needs formulas and Tc in K, with 0 for a compound that does not superconduct.
    """
    run = Run(settings, seed, jobs, progress)
    own = [source for source in (data, add_data) if source is not None]
    compounds, notes = _gather(own, data is None, column, target, reading)
    superconductors = compounds.superconductors()
    if len(superconductors) < LEAST_COMPOSITIONS:
        raise InputError(
            f"Training needs at least {LEAST_COMPOSITIONS} different compositions with a Tc above "
            f"0, and the data have {len(superconductors)}. --add-data adds a few to SuperCon."
        )
    regressor, predicted = fit_temperature(superconductors, run)
    scores = tc_scores(superconductors.tc, predicted)
    if len(compounds) - len(superconductors) >= LEAST_COMPOSITIONS:
        classifier, p = fit_classifier(compounds, run)
        scores |= probability_scores(compounds.tc > 0, p)
    else:
        classifier = shipped_model()
        notes.append(
            f"The data have fewer than {LEAST_COMPOSITIONS} compositions with Tc = 0, so the "
            "model takes p_superconductor from the shipped classifier."
        )
    held_out = "chemical systems" if has_enough_systems(superconductors) else "compositions"
    card = _card(compounds, run, data is None) | {"held out": held_out, "held-out scores": scores}
    parts, arrays = classifier.parts | regressor.parts, classifier.arrays | regressor.arrays
    caption = f"Tc of {held_out} held out of training."
    names = superconductors.formulas.tolist()
    return Result(
        "Superconductors: training",
        pd.DataFrame({"measure": list(scores), "value": np.round(list(scores.values()), 3)}),
        summary=[
            f"Trained on {card['superconductors']:,} superconductors and {card['others']:,} other "
            f"compositions. The scores are for held-out {held_out}."
        ],
        notes=notes,
        figures=[parity_figure("held_out", caption, superconductors.tc, predicted, names)],
        methods=METHOD_TEXTS["ensemble"],
        citations=CITATIONS,
        card=card,
        model=Model(TOOL, card, parts, arrays),
        inputs=[Path(source) for source in own if isinstance(source, str | Path)],
    )


def _gather(
    own: list[Input], public: bool, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Compounds, list[str]]:
    """One row for each composition. A user's own measurement replaces a public one."""
    rows = Compounds.parse([], [])
    notes: list[str] = []
    for source in own:
        more, remarks = read_measurements(source, column, target, reading)
        rows, notes = rows + more, notes + remarks
    if zeros := np.sum(rows.tc == 0):
        notes.append(
            f"{zeros:,} rows with Tc = 0, or below a limit, count as not superconducting. "
            "Where Tc is merely unknown, leave the cell empty."
        )
    return (rows + public_compounds().without(rows) if public else rows).merged(), notes


def _card(compounds: Compounds, run: Run[Settings], public: bool) -> dict[str, Any]:
    content = composition_keys(compounds.fractions).tobytes() + compounds.tc.tobytes()
    return {
        "inputs": "atomic fractions",
        "outputs": "probability of superconducting; Tc in K",
        "data sets": {name: dataset(name).sha256 for name in TRAINING_SETS if public},
        "training rows sha256": hashlib.sha256(content).hexdigest(),
        "superconductors": int(np.sum(compounds.tc > 0)),
        "others": int(np.sum(compounds.tc == 0)),
        "settings": asdict(run.settings),
        "seed": run.seed,
        "citations": list(CITATIONS),
    }
