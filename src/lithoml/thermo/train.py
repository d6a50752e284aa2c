"""`lithoml train thermo`: fit each method and mode, and calibrate it on held-out studies."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, oxide, quadrilateral
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.intervals import rmse
from lithoml.learning.parallel import run_jobs
from lithoml.options import Listed, takes
from lithoml.progress import Progress, silent
from lithoml.report.columns import Column
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.thermo import options
from lithoml.thermo.card import Entry
from lithoml.thermo.data import read_experiments
from lithoml.thermo.estimate import THERMO
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.methods.equations import Equations
from lithoml.thermo.methods.saturation import SATURATION
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.results.validation import (
    QUADRILATERAL_EDGES,
    count_validation,
    validation_figure,
)
from lithoml.thermo.targets import TARGETS, WATER
from lithoml.thermo.training import origin, phases, saturation
from lithoml.thermo.training.calibration import calibrate
from lithoml.thermo.training.compilation.runs import published
from lithoml.thermo.training.compilation.sources import DATASETS
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import FEWEST_HYDROUS, FitSettings, fit_thermobarometer
from lithoml.thermo.training.holdout import FOLDS, cross_predict, runs_for, score
from lithoml.thermo.training.matching import fit_pair
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData

FEWEST_ROWS = 30
MOST_ROWS = 200_000
_SCORES = {
    "P": Column("P_rmse_kbar", "Error of P", "kbar", 2),
    "T": Column("T_rmse_C", "Error of T", "°C", 1),
    "T_wet": Column("T_wet_rmse_C", "Error of T, given water", "°C", 1),
    "H2O": Column("H2O_rmse_wt", "Error of H₂O", "wt%", 2),
}


class _Trained(NamedTuple):
    """One method in one mode: its entry on the card, and its share of the model."""

    entry: Entry
    fitted: ModelShare


@takes(*options.TRAIN)
def train_thermo(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    methods: Listed = options.METHODS.default,
    without: Listed = (),
    study_column: str | None = None,
    trees: int = FitSettings.trees,
    gaia_members: int = FitSettings.gaia_members,
    gaia_published_size: bool = False,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Train thermobarometers in every mode for which there are enough experiments.

    `result.model` can be given to `predict_thermo`, and `result.save(model="mine.lithoml")` keeps
    it. A table of experiments has oxides as for `predict_thermo`, a pressure such as `P_kbar` and
    a temperature such as `T_C`. A glass with H2O and CO2 and no crystal is taken for a run that was
    saturated in a fluid, and teaches the saturation pressure alone.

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
    own = OwnData(data, add_data)
    settings = FitSettings(seed, tuple(without), trees, gaia_members, gaia_published_size)
    notes: list[str] = []
    doubts: list[str] = []
    training, solubility, sources = _gather(own, reading, settings, study_column, notes)
    by_study = len(set(training.runs.study)) >= FOLDS or not len(training.runs)
    if not by_study:
        training = TrainingData(*[_grouped_by_run(training.runs, doubts)] * 2)
    tasks = _trainable(training, tuple(methods), settings, notes)
    done = run_jobs(_train_one, tasks, jobs=jobs, progress=progress, task="Training")
    trained = {(m, mode): x for (_, m, mode, _), x in zip(tasks, done, strict=True) if x}
    shares = {f"{method}/{mode.name}": each.fitted for (method, mode), each in trained.items()}
    notes += [
        f"The {method} method answers too few runs of {mode.words} to be calibrated."
        for _, method, mode, _ in tasks
        if (method, mode) not in trained
    ]
    # A pair's matching is calibrated with the first method that has it.
    pairs = {m.name: (training, method, m, settings) for method, m in reversed(trained) if m.tests}
    fitted = run_jobs(fit_pair, list(pairs.values()), jobs=jobs, progress=progress, task="Matching")
    shares |= {f"equilibrium/{name}": each for name, each in zip(pairs, fitted, strict=True)}
    card: dict[str, Any] = {
        "inputs": dict.fromkeys(PROBE_OXIDES, "wt%"),
        "outputs": {name: target.unit for name, target in TARGETS.items()},
        **asdict(settings),
        "without": list(settings.without),
        "methods": {f"{method}/{mode.name}": x.entry for (method, mode), x in trained.items()},
        "data": sources,
        "grouped_by": "study" if by_study else "run",
        "names_phases": not own.sources,
        "limits_from_experiments": True,
    }
    answer = [_on_first(*next(iter(trained.items())), by_study)] if trained else []
    if SATURATION in methods and len(solubility) >= FEWEST_ROWS:
        if len(set(solubility.study)) < FOLDS:
            solubility = _grouped_by_run(solubility, doubts)
        shares[SATURATION], card[SATURATION] = saturation.fit_saturation(solubility, seed)
        error = card[SATURATION]["median_error"]
        answer.append(f"The saturation pressure has a median error of {error:.0f}%, when held out.")
    if not answer:
        raise InputError(
            f"No mode of these methods has {FEWEST_ROWS} runs in {FOLDS} groups that it can "
            "answer. `method='ensemble'` learns from any phase.",
            "methods",
        )
    if not own.sources:
        shares["phases"] = _of_natural_analyses(training.runs, seed)
        sources |= dataset_hashes((*phases.DATASETS, *origin.DATASETS))
    keys = [key for method, _ in trained for key in METHODS[method].references]
    card["citations"] = cite(*keys, *data_references(sources))
    parts = {f"{name}/{k}": x for name, share in shares.items() for k, x in share.parts.items()}
    arrays = {f"{name}/{k}": x for name, share in shares.items() for k, x in share.arrays.items()}
    return Result(
        title="A thermobarometry model",
        table=pd.DataFrame(_scores(name, entry) for name, entry in card["methods"].items()),
        answer=answer,
        summary=["Errors are RMSE with water withheld, except that of hydrous runs given theirs."],
        doubts=doubts,
        notes=notes,
        figures=[
            validation_figure(*k, x.fitted.arrays, x.entry["scores"]) for k, x in trained.items()
        ],
        citations=card["citations"],
        card=card,
        model=THERMO.recipe.model(card, parts, arrays),
        inputs=own.paths,
        columns=list(_SCORES.values()),
    )


def _of_natural_analyses(runs: Experiments, seed: int) -> ModelShare:
    """Fit what names a phase, and what tells the crystals that no magma grew."""
    parts = {"classifier": phases.fit_classifier(phases.labelled_analyses(runs), seed)}
    for tag, known in origin.crystals_of_known_origin(runs).items():
        parts[f"origin_{tag}"] = origin.fit_origin(tag, *known, seed)
    return ModelShare(parts, {})


def _on_first(key: tuple[str, Mode], trained: _Trained, by_study: bool) -> str:
    method, mode = key
    scores = trained.entry["scores"]
    errors = " and ".join(f"{scores[x.name]['rmse']:.3g} {x.unit}" for x in mode.targets)
    groups = "studies" if by_study else "runs"
    return (
        f"On {groups} held out of training, the {method} method errs by {errors} for {mode.words}."
    )


def _scores(name: str, entry: Entry) -> dict[str, object]:
    errors = {target: each["rmse"] for target, each in entry["scores"].items()}
    counts = {"method": name, "experiments": entry["experiments"], "groups": entry["groups"]}
    return counts | {column.name: errors.get(target, np.nan) for target, column in _SCORES.items()}


def _gather(
    own: OwnData,
    reading: ReadOptions,
    settings: FitSettings,
    study_column: str | None,
    notes: list[str],
) -> tuple[TrainingData, Experiments, dict[str, str]]:
    """Return the runs that crystallised, those on solubility, and the hash of each source."""
    sources = dataset_hashes((*DATASETS, *saturation.DATASETS) if own.uses_public else ())
    sets = [(*published(), saturation.solubility_runs())] if own.uses_public else []
    for source in own.sources:
        runs, table, assumed = read_experiments(source, reading, settings.without, study_column)
        if not (1 if sets else FEWEST_ROWS) <= len(runs) <= MOST_ROWS:
            raise InputError(
                f"The table has {len(runs):,} usable experiments. Training on it alone takes "
                f"{FEWEST_ROWS} to {MOST_ROWS:,}; `add_data=` adds a few to the published ones.",
                "add_data" if sets else "data",
            )
        name = table.path.name if table.path else "table"
        analyses = (runs.assemblage[tag] for tag in PHASES)
        digest = fingerprint(*analyses, runs.assemblage.water, runs.facts.to_numpy(object))
        sources[f"{name} (added)" if name in sources else name] = digest
        has_crystal = np.any([runs.assemblage.has(tag) for tag in PHASES if tag != MELT], axis=0)
        is_saturated = ~has_crystal & (runs.truth("CO2") >= 0) & (runs.truth("P") > 0)
        sets.append((runs[~is_saturated], runs[~is_saturated], runs[is_saturated]))
        notes += assumed
    runs, for_published, solubility = (reduce(add, each) for each in zip(*sets, strict=True))
    return TrainingData(runs, for_published), solubility, sources


def _grouped_by_run(runs: Experiments, doubts: list[str]) -> Experiments:
    conditions = np.array([f"{kbar:g} {celsius:g}" for kbar, celsius in runs.measured])
    if len(set(conditions)) < FOLDS:
        raise InputError(f"The experiments must span at least {FOLDS} pressures or temperatures.")
    doubts.append(
        f"With fewer than {FOLDS} studies, single runs were held out, so the errors may not hold "
        "for another laboratory. Name the studies with `study_column=`."
    )
    return runs.grouped_by(conditions)


def _trainable(
    training: TrainingData, methods: Sequence[str], settings: FitSettings, notes: list[str]
) -> list[tuple[TrainingData, str, Mode, FitSettings]]:
    """Return each method with each mode that has enough runs, and note the modes that lack them."""
    tasks = []
    short = []
    for method in (METHODS[name] for name in dict.fromkeys(methods) if name in METHODS):
        if isinstance(method, Equations) and {"TiO2", "Na2O"} & set(settings.without):
            notes.append("The published equations need TiO2 and Na2O, so they are left out.")
            continue
        # The commonest case first: a crystal alone, then with its melt.
        for mode in sorted(
            method.modes, key=lambda m: (list(PHASES).index(m.phases[0]), len(m.phases))
        ):
            data = runs_for(training, method.name, mode)
            if data.runs.is_hydrous.sum() < FEWEST_HYDROUS:
                mode = replace(mode, targets=tuple(x for x in mode.targets if x != WATER))
            if len(data.runs) >= FEWEST_ROWS and len(set(data.runs.study)) >= FOLDS:
                tasks.append((data, method.name, mode, settings))
            elif len(data.runs):
                short.append(f"{method.name}/{mode.name} ({len(data.runs)} runs)")
    if short:
        notes.append(
            f"Not trained, for want of {FEWEST_ROWS} runs in {FOLDS} groups: {', '.join(short)}."
        )
    return tasks


def _train_one(
    data: TrainingData, method: str, mode: Mode, settings: FitSettings
) -> _Trained | None:
    """Fit a method, with its calibration and its held-out scores; None if it answers too few."""
    runs = data.runs
    held = cross_predict(data, method, mode, settings)
    names = [target.name for target in mode.targets]
    if held.withheld[names[0]].count() < FEWEST_ROWS / 2:
        return None
    final = fit_thermobarometer(data, method, mode, settings)
    arrays = {**final.fitted.arrays, **calibrate(runs, mode, held.withheld, held.given)}
    if PHASES[mode.phases[0]].group == "pyroxene":
        pyroxenes = quadrilateral(runs.assemblage[mode.phases[0]])
        arrays["quadrilateral"], *_ = np.histogram2d(*pyroxenes, QUADRILATERAL_EDGES)
    scores = {}
    for name in names:
        arrays |= count_validation(name, runs.truth(name), held.withheld[name].to_numpy())
        scores[name] = score(runs.truth(name), held.withheld[name].to_numpy())
    if final.uses_water and held.given["T"][runs.is_hydrous].count():
        scores["T_wet"] = score(runs.truth("T"), held.given["T"].where(runs.is_hydrous).to_numpy())
    entry = Entry(
        uses_water=final.uses_water,
        knows_silicic=final.knows_silicic,
        experiments=len(data.for_published if final.method.follows_paper else runs),
        scored=int(held.withheld[names[0]].count()),
        groups=len(set(runs.study)),
        range=[runs.measured.min(axis=0).tolist(), runs.measured.max(axis=0).tolist()],
        scores=scores,
    )
    has_chromium = oxide(runs.assemblage["cpx"], "Cr2O3") > 0
    shifts = (held.sparse[names] - held.withheld[names])[has_chromium].dropna()
    if final.method.uses_minor_oxides and len(shifts):
        entry["shift_unmeasured"] = shifts.apply(rmse).round(2).tolist()
    return _Trained(entry, ModelShare(final.fitted.parts, arrays))
