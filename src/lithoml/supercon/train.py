"""Train a superconductor model on the public data, on a user's table, or on both."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.parallel import Run
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.supercon import about, options
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.data import TRAINING_SETS, band_gaps, public_compounds, supercon_measurements
from lithoml.supercon.figures import parity_figure
from lithoml.supercon.fit import fit_classifier, fit_temperature, has_enough_systems
from lithoml.supercon.fit_evidence import fit_evidence
from lithoml.supercon.options import DEFAULT_SETTINGS, Settings
from lithoml.supercon.own_data import read_measurements
from lithoml.supercon.recipe import RECIPE, RECORDS
from lithoml.supercon.scores import probability_scores, tc_scores
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData

LEAST_COMPOSITIONS = 20
"""Of superconductors for any model, and of non-superconductors for a classifier of its own."""


@takes(*options.TRAIN, PLOT)
def train_supercon(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    column: str | None = None,
    target: str | None = None,
    settings: Settings = DEFAULT_SETTINGS,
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
    settings : Settings, optional
        The sizes of the models.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> import pandas as pd
    >>> alloys = pd.DataFrame({"formula": f"Nb{n}Ti9", "Tc": 4 + n / 5} for n in range(1, 30))
    >>> train_supercon(alloys, settings=Settings(5, 5, 8, epochs=2, trees=4), jobs=1).model.tool
    'supercon'
    """
    run, own = Run(settings, seed, jobs, progress), OwnData(data, add_data)
    compounds, notes = _gather(own, column, target, reading)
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
        halves = [
            classifier,
            fit_evidence(compounds, band_gaps() if own.uses_public else None, run),
        ]
        scores |= probability_scores(compounds.tc > 0, p)
    else:
        halves = [RECIPE.open()]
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
    halves.append(regressor)
    arrays = {name: x for half in halves for name, x in half.arrays.items() if name not in RECORDS}
    model = RECIPE.model(
        card,
        {name: part for half in halves for name, part in half.parts.items()},
        arrays | _records(superconductors, own.uses_public),
    )
    caption, names = f"Tc of {held_out} held out of training.", superconductors.formulas.tolist()
    return Result(
        "Superconductors: training",
        pd.DataFrame({"measure": list(scores), "value": np.round(list(scores.values()), 3)}),
        summary=[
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


def _records(superconductors: Compounds, uses_public: bool) -> dict[str, np.ndarray]:
    """The model remembers which compositions have a Tc, so that it never denies one."""
    kinds = [superconductors]
    if uses_public:
        kinds.append(supercon_measurements().under_pressure.without(superconductors))
    return {name: np.unique(x.keys) for name, x in zip(RECORDS, kinds, strict=False) if len(x)}


def _gather(
    own: OwnData, column: str | None, target: str | None, reading: ReadOptions
) -> tuple[Compounds, list[str]]:
    """One row for each composition. A user's own measurement replaces a public one."""
    rows = Compounds.parse([], [])
    notes: list[str] = []
    for source in own.sources:
        more, remarks = read_measurements(source, column, target, reading)
        rows, notes = rows + more, notes + remarks
    if zeros := np.sum(rows.tc == 0):
        notes.append(
            f"{zeros:,} rows with Tc = 0, or below a limit, count as not superconducting. "
            "Where Tc is merely unknown, leave the cell empty."
        )
    return (rows + public_compounds().without(rows) if own.uses_public else rows).merged(), notes
