"""`lithoml train thermo`: fit each method and mode, and calibrate it on held-out studies."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, oxide
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.intervals import rmse
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds
from lithoml.options import Listed, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.thermo import options
from lithoml.thermo.assemblage import MODES, PHASES, TARGETS, WET, Mode
from lithoml.thermo.card import Entry
from lithoml.thermo.data import published, read_experiments
from lithoml.thermo.estimate import CLASSIFIER, THERMO, ThermoModel
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import Fitted
from lithoml.thermo.results import figures
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.training import phases as fit_phases
from lithoml.thermo.training.calibration import calibrate
from lithoml.thermo.training.compilation.sources import DATASETS
from lithoml.thermo.training.equilibrium import fit_equilibrium
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import FEWEST_HYDROUS, Settings, fit_thermobarometer
from lithoml.thermo.training.holdout import FOLDS, gathered, hold_out, score
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData

FEWEST_ROWS = 30
MOST_ROWS = 200_000


class _Trained(NamedTuple):
    """One method in one mode: its entry on the card, and its share of the model."""

    entry: Entry
    fitted: Fitted


@takes(*options.TRAIN)
def train_thermo(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    methods: Listed = tuple(METHODS),
    without: Listed = (),
    study_column: str | None = None,
    trees: int = Settings.trees,
    gaia_members: int = Settings.gaia_members,
    gaia_published_size: bool = False,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Train thermobarometers in every mode for which there are enough experiments.

    `result.model` can be given to `predict_thermo`, and `result.save(model="mine.lithoml")` keeps
    it. A table of experiments has oxides as for `predict_thermo`, a pressure such as `P_kbar` and
    a temperature such as `T_C`.

    Parameters
    ----------
    reading : ReadOptions, optional
        How to read the tables, where that cannot be worked out.
    progress : callable, optional
        Called with a task's name, the steps done and the steps in all.

    Examples
    --------
    >>> import pandas as pd
    >>> from lithoml.thermo.predict import EXAMPLE
    >>> runs = pd.read_csv(EXAMPLE).head(45)  # synthetic, with made-up conditions
    >>> runs = runs.assign(P_kbar=runs["Al2O3"], T_C=800 + 20 * runs["MgO"], Study=runs["Crystal"])
    >>> train_thermo(runs, methods="forest", trees=10, jobs=1).table["method"].tolist()
    ['forest/cpx']
    """
    own, settings = (
        OwnData(data, add_data),
        Settings(seed, tuple(without), trees, gaia_members, gaia_published_size),
    )
    training, sources, notes = _gather(own, reading, settings, study_column)
    by_study = len(set(training.runs.study)) >= FOLDS
    if not by_study:
        training = _grouped_by_run(training.runs, notes)
    tasks = [
        (training.in_mode(mode), method, mode, settings)
        for method, mode in _trainable(training, tuple(methods), settings, notes)
    ]
    done = run_jobs(_train_one, tasks, jobs=jobs, progress=progress, task="Training")
    trained = {(m, mode): x for (_, m, mode, _), x in zip(tasks, done, strict=True) if x}
    if not trained:
        raise InputError(
            "These methods answer too few of the experiments to be calibrated.", "methods"
        )
    notes += [
        f"The {method} method answers too few runs of {mode.words} to be calibrated."
        for _, method, mode, _ in tasks
        if (method, mode) not in trained
    ]
    shares = {f"{method}/{mode.name}": each.fitted for (method, mode), each in trained.items()}
    for mode in dict.fromkeys(mode for _, mode in trained if mode.is_pair):
        runs = training.runs.in_mode(mode)
        shares[f"equilibrium/{mode.name}"] = fit_equilibrium(runs, mode, settings.without, seed)
    parts = {f"{name}/{k}": x for name, share in shares.items() for k, x in share.parts.items()}
    arrays = {f"{name}/{k}": x for name, share in shares.items() for k, x in share.arrays.items()}
    if own.sources:
        parts[CLASSIFIER] = ThermoModel().classifier
    else:
        parts[CLASSIFIER] = fit_phases.fit_classifier(
            fit_phases.labelled_analyses(training.runs), seed
        )
        sources |= dataset_hashes(fit_phases.DATASETS)
    keys = [key for method, _ in trained for key in METHODS[method].references]
    card: dict[str, Any] = {
        "inputs": dict.fromkeys(PROBE_OXIDES, "wt%"),
        "outputs": dict(zip(TARGETS, ("kbar", "°C", "wt%"), strict=True)),
        **asdict(settings),
        "without": list(settings.without),
        "citations": cite(*keys, *data_references(sources)),
        "methods": {f"{method}/{mode.name}": x.entry for (method, mode), x in trained.items()},
        "data": sources,
        "grouped_by": "study" if by_study else "run",
        "names_phases": True,
        "limits_from_experiments": True,
    }
    table = pd.DataFrame(_scores(name, entry) for name, entry in card["methods"].items())
    first = table.iloc[0].dropna()
    units = {"P_rmse_kbar": "kbar", "T_rmse_C": "°C"}
    errors = " and ".join(f"{first[x]:.3g} {unit}" for x, unit in units.items() if x in first)
    return Result(
        title="A thermobarometry model",
        table=table,
        summary=[
            f"On {'studies' if by_study else 'runs'} held out of training, {first['method']} errs "
            f"by {errors} (RMSE).",
            "Water is withheld, but for the wet error, which is that of hydrous runs given theirs.",
        ],
        notes=notes,
        figures=[
            figures.validation(*key, x.fitted.arrays, x.entry["scores"])
            for key, x in trained.items()
        ],
        citations=card["citations"],
        card=card,
        model=THERMO.recipe.model(card, parts, arrays),
        inputs=own.paths,
    )


def _scores(name: str, entry: Entry) -> dict[str, object]:
    columns = {"P": "P_rmse_kbar", "T": "T_rmse_C", "T_wet": "T_wet_rmse_C", "H2O": "H2O_rmse_wt"}
    errors = {target: each["rmse"] for target, each in entry["scores"].items()}
    counts = {"method": name, "experiments": entry["experiments"], "groups": entry["groups"]}
    return counts | {column: errors.get(target, np.nan) for target, column in columns.items()}


def _gather(
    own: OwnData, reading: ReadOptions, settings: Settings, study_column: str | None
) -> tuple[TrainingData, dict[str, str], list[str]]:
    """Return the experiments, the hash of each source, and notes."""
    sources, notes = dataset_hashes(DATASETS if own.uses_public else ()), []
    training = published() if own.uses_public else None
    for source in own.sources:
        runs, table, assumed = read_experiments(source, reading, settings.without, study_column)
        if not (1 if training else FEWEST_ROWS) <= len(runs) <= MOST_ROWS:
            raise InputError(
                f"The table has {len(runs):,} usable experiments. Training on it alone takes "
                f"{FEWEST_ROWS} to {MOST_ROWS:,}; `add_data=` adds a few to the published ones.",
                "add_data" if training else "data",
            )
        name = table.path.name if table.path else "table"
        analyses = (runs.assemblage[tag] for tag in PHASES)
        digest = fingerprint(*analyses, runs.assemblage.water, runs.measured, runs.study)
        sources[f"{name} (added)" if name in sources else name] = digest
        training = (
            TrainingData(*(x + runs for x in training)) if training else TrainingData(runs, runs)
        )
        notes += assumed
    assert training is not None
    return training, sources, notes


def _grouped_by_run(runs: Experiments, notes: list[str]) -> TrainingData:
    conditions = np.array([f"{kbar:g} {celsius:g}" for kbar, celsius in runs.measured])
    if len(set(conditions)) < FOLDS:
        raise InputError(f"The experiments must span at least {FOLDS} pressures or temperatures.")
    notes.append(
        f"The table names fewer than {FOLDS} studies (see `study_column=`), so runs are held out "
        "instead. The errors and intervals may not hold for another laboratory's data."
    )
    return TrainingData(*[replace(runs, study=conditions)] * 2)


def _trainable(
    training: TrainingData, methods: Sequence[str], settings: Settings, notes: list[str]
) -> list[tuple[str, Mode]]:
    """Return each method with each mode that has enough runs, and note the modes that lack them."""
    methods = list(dict.fromkeys(methods))
    if "putirka" in methods and {"TiO2", "Na2O"} & set(settings.without):
        methods.remove("putirka")
        notes.append("Putirka's equations need TiO2 and Na2O, so that method is left out.")
    if not methods:
        raise InputError("No method is left to train: Putirka's equations need TiO2 and Na2O.")
    modes, short = [], []
    for mode in MODES.values():
        runs = training.runs.in_mode(mode)
        hydrous = np.sum(runs.assemblage.water >= WET)
        if len(runs) >= FEWEST_ROWS and len(set(runs.study)) >= FOLDS:
            modes.append(mode if hydrous >= FEWEST_HYDROUS else replace(mode, gives_water=False))
        elif len(runs):
            short.append(f"{mode.name} ({len(runs)} runs in {len(set(runs.study))} groups)")
    if short:
        notes.append(
            f"Not trained, for want of {FEWEST_ROWS} runs in {FOLDS} groups: {', '.join(short)}."
        )
    # The commonest case first: a crystal alone, then with its melt.
    modes.sort(key=lambda mode: (list(PHASES).index(mode.phases[0]), len(mode.phases)))
    pairs = [
        (method, mode) for method in methods for mode in modes if mode.name in METHODS[method].modes
    ]
    if not pairs:
        raise InputError(
            f"No mode of these methods has {FEWEST_ROWS} runs in {FOLDS} groups. The published "
            "methods need clinopyroxene; `method='ensemble'` learns from any phase.",
            "methods",
        )
    return pairs


def _train_one(data: TrainingData, method: str, mode: Mode, settings: Settings) -> _Trained | None:
    """Fit a method, with its calibration and its held-out scores; None if it answers too few."""
    folds = group_folds(data.runs.study, FOLDS, settings.seed)
    held = gathered([hold_out(data, folds == k, method, mode, settings) for k in range(FOLDS)])
    runs, predicted = data.runs[held.rows], held.withheld.value
    if np.isfinite(predicted[:, 1]).sum() < FEWEST_ROWS / 2:
        return None
    final = fit_thermobarometer(data, method, mode, settings)
    arrays = {
        **final.fitted.arrays,
        **calibrate(runs, mode, held.withheld, held.given),
        **figures.count_validation(mode, runs.truth, predicted),
    }
    if mode.phases[0] in ("cpx", "opx"):
        arrays["quadrilateral"] = figures.count_quadrilateral(runs.assemblage[mode.phases[0]])
    entry = Entry(
        uses_water=final.uses_water,
        knows_silicic=final.knows_silicic,
        experiments=len(data.for_published if final.method.is_published else runs),
        scored=len(runs),
        groups=len(set(runs.study)),
        range=[runs.measured.min(axis=0).tolist(), runs.measured.max(axis=0).tolist()],
        scores={TARGETS[t]: score(runs.truth[:, t], predicted[:, t]) for t in mode.targets},
    )
    hydrous = (runs.assemblage.water >= WET) & np.isfinite(held.given.value[:, 1])
    if final.uses_water and hydrous.any():
        entry["scores"]["T_wet"] = score(runs.measured[hydrous, 1], held.given.value[hydrous, 1])
    shifts = (held.sparse.value - predicted)[oxide(runs.assemblage["cpx"], "Cr2O3") > 0, :2]
    if final.method.is_published and len(shifts := shifts[np.isfinite(shifts).all(axis=1)]):
        entry["shift_unmeasured"] = [round(rmse(column), 2) for column in shifts.T]
    return _Trained(entry, Fitted(final.fitted.parts, arrays))
