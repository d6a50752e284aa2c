"""`lithoml train thermo`: fit every method, and calibrate its intervals on held-out studies."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.datasets.registry import dataset
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.thermo import figures
from lithoml.thermo.analyses import OXIDES, quadrilateral
from lithoml.thermo.calibration import calibrate
from lithoml.thermo.experiments import DATASETS, Experiments, published, read_experiments
from lithoml.thermo.fitting import Settings, fit_thermobarometer
from lithoml.thermo.holdout import HeldOut, errors_of, gathered, hold_out, rmse_pair
from lithoml.thermo.narrative import CITATIONS
from lithoml.thermo.reading import OPTIONAL
from lithoml.thermo.thermobarometer import METHODS, WET, Thermobarometer, check_method

FOLDS = 5
FEWEST_ROWS = 30
MOST_ROWS = 200_000


def train_thermo(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    methods: Sequence[str] = METHODS,
    without: Sequence[str] = (),
    study_column: str | None = None,
    trees: int = Settings.trees,
    gaia_members: int = Settings.gaia_members,
    gaia_published_size: bool = False,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Train thermobarometers; `result.save(model="mine.lithoml")` keeps them.

    They learn from the published experiments, from `data` instead, or from `add_data` as well.
    `without` names oxides that the model must do without, because they were not measured.
    """
    if data is not None and add_data is not None:
        raise InputError("Give --data or --add-data, not both.")
    settings = Settings(seed, _optional(without), trees, gaia_members, gaia_published_size)
    own = data if data is not None else add_data
    experiments, sources, notes = _gather(own, data is None, reading, settings, study_column)
    wanted = [check_method(method) for method in dict.fromkeys(methods)]
    if "putirka" in wanted and {"TiO2", "Na2O"} & set(settings.without):
        wanted.remove("putirka")
        notes.append("Putirka's equations need TiO2 and Na2O, so that method is left out.")
    if not wanted:
        raise InputError("No method is left to train: Putirka's equations need TiO2 and Na2O.")
    model = _train(experiments, wanted, settings, jobs, progress)
    model.card.update(data=sources, grouped_by="study" if _has_studies(experiments) else "run")
    scores = pd.DataFrame(
        {"method": name, "experiments": entry["experiments"], "groups": entry["groups"]}
        | dict(zip(("P_rmse_kbar", "T_rmse_C"), entry["rmse"], strict=True))
        for name, entry in model.card["methods"].items()
    )
    held = "studies" if _has_studies(experiments) else "runs"
    return Result(
        title="A thermobarometry model",
        table=scores,
        summary=[f"Errors are for {held} held out of training, with water withheld."],
        notes=notes,
        figures=[figures.validation(model, name) for name in model.card["methods"]],
        citations=model.card["citations"],
        card=model.card,
        model=model,
        inputs=[Path(own)] if isinstance(own, str | Path) else [],
    )


def _optional(without: Sequence[str]) -> tuple[str, ...]:
    known = {oxide.casefold(): oxide for oxide in OPTIONAL}
    for name in without:
        if name.casefold() not in known:
            raise InputError(f"A model can do without {', '.join(OPTIONAL)}, but not {name}.")
    return tuple(sorted({known[name.casefold()] for name in without}))


def _gather(
    own: Source | None,
    with_published: bool,
    reading: ReadOptions,
    settings: Settings,
    study_column: str | None,
) -> tuple[Experiments, dict[str, str], list[str]]:
    """Return the experiments, the hash of each source, and notes."""
    sources = {name: dataset(name).sha256 for name in DATASETS if with_published}
    if own is None:
        return published(), sources, []
    experiments, table, notes = read_experiments(own, reading, settings.without, study_column)
    numbers = np.hstack([experiments.analyses.cpx, experiments.measured])
    sources[table.path.name if table.path else "table"] = sha256(numbers.tobytes()).hexdigest()
    if not (1 if with_published else FEWEST_ROWS) <= len(experiments) <= MOST_ROWS:
        raise InputError(
            f"The table has {len(experiments):,} usable experiments. Training on it alone takes "
            f"{FEWEST_ROWS} to {MOST_ROWS:,}; --add-data adds a few to the published ones."
        )
    if with_published:
        return published() + experiments, sources, notes
    if len(set(experiments.study)) < FOLDS:
        notes.append(
            f"The table names fewer than {FOLDS} studies (see --study-column), so runs are held "
            "out instead. The errors and intervals may not hold for another laboratory's data."
        )
        runs = np.array([f"{_RUN}{kbar:g} {celsius:g}" for kbar, celsius in experiments.measured])
        experiments = replace(experiments, study=runs)
    return experiments, sources, notes


_RUN = "run at "


def _has_studies(experiments: Experiments) -> bool:
    return not experiments.study[0].startswith(_RUN)


def _train(
    data: Experiments,
    methods: Sequence[str],
    settings: Settings,
    jobs: int | None,
    progress: Progress,
) -> Model:
    if len(set(data.study)) < FOLDS:
        raise InputError(f"The experiments must span at least {FOLDS} pressures or temperatures.")
    paired = data[data.analyses.has_liquid]
    modes = {False: data}
    if len(paired) >= FEWEST_ROWS and len(set(paired.study)) >= FOLDS:
        modes[True] = paired
    tasks = [(rows, method, mode, settings) for method in methods for mode, rows in modes.items()]
    fitted = run_jobs(_fit_and_hold_out, tasks, jobs=jobs, progress=progress, task="Training")
    card = {
        "inputs": dict.fromkeys(OXIDES, "wt%"),
        "outputs": {"P": "kbar", "T": "°C"},
        **asdict(settings),
        "citations": list(CITATIONS.values()),
        "methods": {},
    }
    model = Model("thermo", card, {})
    for (rows, *_), (barometer, held) in zip(tasks, fitted, strict=True):
        _add(model, barometer, rows, held)
    return model


def _fit_and_hold_out(
    data: Experiments, method: str, with_liquid: bool, settings: Settings
) -> tuple[Thermobarometer, HeldOut]:
    folds = group_folds(data.study, FOLDS, settings.seed)
    pieces = [hold_out(data, folds == k, method, with_liquid, settings) for k in range(FOLDS)]
    return fit_thermobarometer(data, method, with_liquid, settings), gathered(pieces)


def _add(model: Model, barometer: Thermobarometer, data: Experiments, held: HeldOut) -> None:
    """Put a fitted method into the model, with its calibration and its held-out scores."""
    scored = data[held.rows]
    errors = errors_of(held.withheld, scored)
    if np.isfinite(errors[:, 0]).sum() < FEWEST_ROWS / 2:
        raise InputError(
            f"The {barometer.method} method answers too few of these experiments to be "
            "calibrated. Choose the others with --method."
        )
    widths, widening = calibrate(scored, held.withheld, held.given)
    arrays = {
        **barometer.arrays,
        "widths": widths,
        "widening": widening,
        "quadrilateral": figures.count_quadrilateral(*quadrilateral(scored.analyses.cpx)),
        **figures.count_validation(scored.measured, scored.measured + errors),
    }
    model.parts.update({f"{barometer.name}/{k}": v for k, v in barometer.parts.items()})
    model.arrays.update({f"{barometer.name}/{k}": v for k, v in arrays.items()})
    entry: dict[str, Any] = {
        "uses_water": barometer.uses_water,
        "experiments": len(data) if barometer.method == "ensemble" else len(scored),
        "scored": len(scored),
        "groups": len(set(scored.study)),
        "range": [scored.measured.min(axis=0).tolist(), scored.measured.max(axis=0).tolist()],
        "rmse": rmse_pair(errors),
    }
    hydrous = scored.analyses.water >= WET
    if barometer.uses_water and hydrous.any():
        entry["rmse_hydrous"] = rmse_pair(errors_of(held.given, scored)[hydrous])
    chromian = scored.analyses.oxide("Cr2O3") > 0
    if chromian.any():
        entry["shift_unmeasured"] = rmse_pair((held.sparse.value - held.withheld.value)[chromian])
    model.card["methods"][barometer.name] = entry
