"""Train a superconductor model on the public data, on a user's table, or on both."""

from dataclasses import asdict

import numpy as np

from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.parallel import Run
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.supercon import about, options
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.data import TRAINING_SETS, public_compounds, supercon_measurements
from lithoml.supercon.families import is_valence_compound
from lithoml.supercon.figures import parity_figure
from lithoml.supercon.fit import fit_classifier, fit_temperature, has_enough_systems
from lithoml.supercon.options import DEFAULT_SETTINGS, SuperconSizes
from lithoml.supercon.own_data import read_measurements
from lithoml.supercon.recipe import NO_RECORDS, RECIPE
from lithoml.supercon.scores import probability_scores, tc_scores
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData, scores_table

LEAST_COMPOSITIONS = 20
"""Of superconductors for any model, and of non-superconductors for a classifier of its own."""


@takes(*options.TRAIN, PLOT)
def train_supercon(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    column: str | None = None,
    target: str | None = None,
    settings: SuperconSizes = DEFAULT_SETTINGS,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Train a superconductor model, which is the result's `model`.

    A table needs formulas and Tc in K, with 0 for a compound that does not superconduct.

    Parameters
    ----------
    settings : SuperconSizes, optional
        The sizes of the models.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> import pandas as pd
    >>> alloys = pd.DataFrame({"formula": f"Nb{n}Ti9", "Tc": 4 + n / 5} for n in range(1, 30))
    >>> small = SuperconSizes(5, 5, 8, epochs=2, trees=4)
    >>> train_supercon(alloys, settings=small, jobs=1).model.tool
    'supercon'
    """
    run, own = Run(settings, seed, jobs, progress), OwnData(data, add_data)
    measured, notes = _read(own, column, target, reading)
    compounds = (
        (measured + public_compounds().without(measured)).merged() if own.uses_public else measured
    )
    superconductors = compounds.superconductors()
    if len(superconductors) < LEAST_COMPOSITIONS:
        raise InputError(
            f"Training needs at least {LEAST_COMPOSITIONS} different compositions with a Tc above "
            f"0, and the data have {len(superconductors)}. `add_data=` adds a few to SuperCon.",
            "data",
        )
    regressor, predicted = fit_temperature(compounds, run)
    scores = tc_scores(superconductors.tc, predicted)
    if len(compounds) - len(superconductors) >= LEAST_COMPOSITIONS:
        classifier, p = fit_classifier(compounds, run)
        denied = (p < classifier.arrays["cut"]) | is_valence_compound(compounds.fractions)
        scores |= probability_scores(compounds.tc > 0, p)
        scores["superconductors denied"] = float(denied[compounds.tc > 0].mean())
    else:
        classifier = RECIPE.open()
        notes.append(
            f"The data have fewer than {LEAST_COMPOSITIONS} compositions with Tc = 0, so the "
            "model takes p_superconductor from the shipped classifier."
        )
    held_out = "chemical systems" if has_enough_systems(superconductors) else "compositions"
    card = {
        "inputs": "atomic fractions",
        "outputs": "probability of superconducting; Tc in K",
        "data sets": dataset_hashes(TRAINING_SETS if own.uses_public else ()),
        "training rows sha256": fingerprint(compounds.keys, compounds.tc, compounds.measured),
        "superconductors": len(superconductors),
        "others": len(compounds) - len(superconductors),
        "settings": asdict(settings),
        "seed": seed,
        "citations": cite(*about.REFERENCES),
        "held out": held_out,
        "held-out scores": scores,
    }
    records = _records(superconductors, measured, own.uses_public)
    arrays = classifier.arrays | regressor.arrays | NO_RECORDS | records
    model = RECIPE.model(card, classifier.parts | regressor.parts, arrays)
    caption, names = f"Tc of {held_out} held out of training.", superconductors.formulas.tolist()
    return Result(
        "Superconductors: training",
        scores_table({name: round(value, 3) for name, value in scores.items()}),
        answer=[
            f"Trained on {card['superconductors']:,} superconductors and {card['others']:,} other "
            f"compositions. For held-out {held_out}, Tc is off by {scores['MAE (K)']:.1f} K on "
            "average."
        ],
        notes=notes,
        figures=[parity_figure("held_out", caption, superconductors.tc, predicted, names)],
        methods=about.method_text(model),
        citations=cite(*about.REFERENCES),
        card=card,
        model=model,
        inputs=own.paths,
    ).with_plots(plot)


def _records(
    superconductors: Transitions, own: Transitions, uses_public: bool
) -> dict[str, np.ndarray]:
    """The model remembers which compositions have a Tc, so that it never denies one."""
    records = {"ambient_keys": superconductors.keys, "own_keys": own.keys, "own_tc": own.tc}
    if uses_public:
        pressed = supercon_measurements().under_pressure.without(superconductors)
        records["pressed_keys"] = np.unique(pressed.keys)
    return {name: values for name, values in records.items() if len(values)}


def _read(
    own: OwnData, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Transitions, list[str]]:
    """The user's measurements, one row for each composition. They replace any public ones."""
    rows = Transitions.parse([], [])
    notes: list[str] = []
    for source in own.sources:
        more, remarks = read_measurements(source, column, target, reading)
        rows, notes = rows + more, notes + remarks
    if zeros := np.sum(rows.tc == 0):
        notes.append(
            f"{zeros:,} rows with Tc = 0, or below a limit, count as not superconducting. "
            "Where Tc is merely unknown, leave the cell empty."
        )
    return rows.merged(), notes
