"""`lithoml validate thermo`: every method's error and coverage on studies that it never saw."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import normalised, zeroed
from lithoml.learning.intervals import coverage
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.options import Listed, takes
from lithoml.progress import Progress, silent
from lithoml.report.columns import Column
from lithoml.report.references import cite
from lithoml.report.result import Figure, Result
from lithoml.thermo import options
from lithoml.thermo.answers import SUBSOLIDUS
from lithoml.thermo.equilibrium import Equilibrium
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.saturation import MOST_KBAR, SATURATION
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.phases.naming import name_phases
from lithoml.thermo.phases.records import GLASS, MELT, PHASES
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.results.validation import count_validation, validation_figure
from lithoml.thermo.targets import TARGETS
from lithoml.thermo.training import origin, phases, saturation, scores
from lithoml.thermo.training.compilation.runs import published
from lithoml.thermo.training.compilation.sources import DATASETS, GAIA, read_sheet
from lithoml.thermo.training.equilibrium import fit_equilibrium
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import FitSettings
from lithoml.thermo.training.holdout import FOLDS, cross_predict, runs_for, score
from lithoml.thermo.training.scores import CrossValidated, Row, cross_validate

_PUBLISHED = {
    ("forest", "cpx"): "3.2 / 72.5",
    ("forest", "cpx-liquid"): "2.7 / 44.9",
    ("gaia", "cpx"): "0.9 / 28",
    ("gaia", "cpx-liquid"): "",
}
_TABLES = {
    "Wet arc runs": scores.wet_arc,
    "Melts over 68% SiO2": scores.silicic,
    "Water from plagioclase and melt": scores.hygrometer,
    "By range": scores.by_range,
    "Differences between groups": scores.contrasts,
}
_MAIN_PHASES = [PHASES[tag].name for tag in ("cpx", "opx", "amp", "plag", "ol", MELT, "kspar")]


@takes(*options.VALIDATE)
def validate_thermo(
    *,
    methods: Listed = options.METHODS.default,
    repeats: int = 3,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Score the methods on the published experiments, in five folds by study.

    The data are downloaded if need be. Each repeat takes about ten minutes of one core.

    Parameters
    ----------
    progress : callable, optional
        Called with a task's name, the steps done and the steps in all.

    Examples
    --------
    >>> validate_thermo(methods="putirka", repeats=1).table["mode"].tolist()  # doctest: +SKIP
    ['cpx-liquid', 'cpx', 'amp']
    """
    data = published()
    chosen = [METHODS[name] for name in dict.fromkeys(methods) if name in METHODS]
    tasks = [
        (runs, method.name, mode, seed + repeat)
        for method in chosen
        for mode in method.modes
        if len((runs := runs_for(data, method.name, mode)).runs)
        for repeat in range(repeats)
    ]
    done = run_jobs(cross_validate, tasks, jobs=jobs, progress=progress, task="Folds by study")
    found = [(task[1], each) for task, each in zip(tasks, done, strict=True)]
    table = _mean_over_repeats(found, scores.overall)
    tables = {title: _mean_over_repeats(found, rows) for title, rows in _TABLES.items()}
    tables["Random splits"] = _random_splits(data, tuple(methods), seed, jobs, progress)
    if "ensemble" in methods:
        tables["Tests of equilibrium"] = _equilibrium(data.runs, seed)
        tables["Naming the phase"] = _phases(data.runs, seed, jobs, progress)
        tables["Crystals that no magma grew"] = _origins(data.runs, seed)
    answer = [_on_best(table.iloc[0])] if found else []
    if SATURATION in methods:
        tables["Saturation pressure"] = inclusions = _saturation(range(seed, seed + repeats))
        answer.append(
            "The saturation pressure has a median error of {median_error:.0f}%, and its intervals "
            "cover {coverage:.0f}%.".format(**inclusions.iloc[0])
        )
        table = table if found else inclusions
    keys = [key for method in chosen for key in method.references]
    return Result(
        title="Thermobarometry on held-out studies",
        table=table,
        shown=[
            x
            for x in ("method", "mode", "P_rmse", "T_rmse", "P_coverage", "T_coverage")
            if x in table
        ],
        answer=answer,
        summary=[
            f"{len(data.runs):,} experiments from {len(set(data.runs.study))} studies; {FOLDS} "
            f"folds by study, mean of {repeats} fold seeds. Errors are RMSE in kbar, °C and wt%, "
            "with water withheld unless a column says given. Coverage is the percentage inside the "
            "90% interval, for studies used neither to fit nor to calibrate, and reach is its "
            "median half-width. A slope under 1 says how far estimates regress toward the mean.",
            *_against_baseline(table),
        ],
        tables={title: each for title, each in tables.items() if len(each)},
        figures=[_figure(method, each) for method, each in found[::repeats]],
        citations=cite(*keys, *data_references(DATASETS)),
        columns=[
            Column(f"{name}_{score}", f"{words} {name}", unit, 2)
            for name in "PT"
            for score, words, unit in (
                ("rmse", "Error of", TARGETS[name].unit),
                ("coverage", "Intervals that hold", "%"),
            )
        ],
    )


def _on_best(row: pd.Series) -> str:
    mode = MODES[row["mode"]]
    known = [target for target in mode.targets if pd.notna(row[f"{target.name}_rmse"])]
    errors = " and ".join(f"{row[f'{x.name}_rmse']:.3g} {x.unit}" for x in known)
    return f"On unseen studies, the {row['method']} method errs by {errors} for {mode.words}."


def _mean_over_repeats(
    found: Iterable[tuple[str, CrossValidated]], rows: Callable[[CrossValidated], Iterable[Row]]
) -> pd.DataFrame:
    table = pd.DataFrame(
        {"method": method, "mode": each.mode.name} | row
        for method, each in found
        for row in rows(each)
    )
    if table.empty:
        return table
    names = list(table.select_dtypes(exclude="number"))
    means = table.groupby(names, sort=False).mean().reset_index()
    counts = {name: int for name in ("answered", "runs", "pairs") if name in means}
    coarse = {name: 1 for name in means if "coverage" in name or name.startswith(("T_r", "T_b"))}
    return means.round(2).round(coarse | dict.fromkeys(counts, 0)).astype(counts)


def _against_baseline(table: pd.DataFrame) -> Iterator[str]:
    if "T_baseline" in table:
        p, t = (100 * (table[f"{x}_rmse"] / table[f"{x}_baseline"] - 1).dropna() for x in "PT")
        yield (
            "The baseline is the better of ExtraTrees, and of its mean with a ridge and an SVR, on "
            f"the same folds. The ensemble's error differs from it by {p.mean():+.1f}% for P "
            f"({p.min():+.1f} to {p.max():+.1f} by mode) and {t.mean():+.1f}% for T "
            f"({t.min():+.1f} to {t.max():+.1f})."
        )


def _figure(method: str, found: CrossValidated) -> Figure:
    counts: dict[str, np.ndarray] = {}
    scored = {}
    for target in found.mode.targets:
        both = found.runs.truth(target.name), found.withheld[target.column].to_numpy()
        counts |= count_validation(target.name, *both)
        scored[target.name] = score(*both)
    return validation_figure(method, found.mode, counts, scored)


def _random_splits(
    data: TrainingData, methods: Sequence[str], seed: int, jobs: int | None, progress: Progress
) -> pd.DataFrame:
    """Score as the papers did, each method on its own data, with studies on both sides."""
    sets = {"forest": data.for_published, "gaia": Experiments(*read_sheet(GAIA)[::-1])}
    tasks = [(sets[m], m, MODES[mode], seed) for m, mode in _PUBLISHED if m in methods]
    return pd.DataFrame(
        run_jobs(_random_split, tasks, jobs=jobs, progress=progress, task="Random folds")
    )


def _random_split(runs: Experiments, method: str, mode: Mode, seed: int) -> Row:
    runs = runs.in_mode(mode)
    runs = runs.grouped_by(np.arange(len(runs)))
    held = cross_predict(TrainingData(runs, runs), method, mode, FitSettings(seed)).withheld
    errors = {f"{x}_rmse": score(runs.truth(x), held[x].to_numpy())["rmse"] for x in "PT"}
    named = {"method": method, "mode": mode.name, "experiments": len(runs)}
    return named | errors | {"published": _PUBLISHED[method, mode.name]}


def _saturation(seeds: Iterable[int]) -> pd.DataFrame:
    """The errors in per cent of P; and the coverage, counting "deeper than" as a bound."""
    runs = saturation.solubility_runs()
    truth = runs.truth("P")
    rows = []
    for seed in seeds:
        kbar, low, high = saturation.cross_validate(runs, seed).to_numpy(copy=True).T
        high[kbar > MOST_KBAR] = np.inf
        sets = {
            "all of Hughes and Saper": runs.facts["dataset"] == saturation.DATASETS[0],
            "under 1 kbar": truth < 1,
            "silicic": runs.is_silicic,
            "given a number": kbar <= MOST_KBAR,
            "called deeper than": kbar > MOST_KBAR,
        }
        for name, among in sets.items():
            among = among & sets["all of Hughes and Saper"].to_numpy()
            median, tail = 100 * np.quantile(np.abs(kbar / truth - 1)[among], (0.5, 0.9))
            covered = 100 * coverage(truth[among], low[among].clip(max=MOST_KBAR), high[among])
            rows.append((name, among.sum(), median, tail, covered))
    table = pd.DataFrame(rows, columns=["among", "runs", "median_error", "error_90", "coverage"])
    return table.groupby("among", sort=False).mean().round(1).reset_index()


def _origins(runs: Experiments, seed: int) -> pd.DataFrame:
    """The percentage of each kind of crystal that gets an estimate, with whole sources held out."""
    tables = []
    for tag, (analyses, facts) in origin.crystals_of_known_origin(runs).items():
        chance = np.empty(len(facts))
        for trained, held in train_test_rows(group_folds(facts["source"], FOLDS, seed)):
            fitted = origin.fit_origin(tag, analyses[trained], facts.iloc[trained], seed)
            chance[held] = fitted(PHASES[tag].features(analyses[held]))[:, 1]
        tables.append(facts.assign(phase=PHASES[tag].name, answered=100 * (chance <= SUBSOLIDUS)))
    kinds = pd.concat(tables).groupby(["phase", "kind"])["answered"]
    return kinds.agg(analyses="size", answered="mean").round(1).reset_index()


def _equilibrium(every: Experiments, seed: int) -> pd.DataFrame:
    """The percentage of held-out pairs that fail, and of pairs with another run's partner."""
    rows = []
    for mode in (mode for mode in MODES.values() if mode.tests):
        runs = every.in_mode(mode)
        outcomes = []
        for trained, held in train_test_rows(group_folds(runs.study, FOLDS, seed)):
            tests = Equilibrium(mode, fit_equilibrium(runs[trained], mode, (), seed))
            first = tests.terms(runs.assemblage.take(held), 0)
            outcome = []
            for partners in (held, np.random.default_rng(seed).permutation(held)):
                second = tests.terms(runs.assemblage.take(partners), 1)
                judged = tests.judged(
                    tests.values(first, second, *runs.measured[partners].T), first
                )
                outcome += [(tests.misfits(judged) > 1).any(axis=0), tests.rejects(judged)]
            outcomes.append(np.column_stack(outcome))
        names = ("flagged", "rejected", "wrong_pairs_flagged", "wrong_pairs_rejected")
        shares = (100 * np.vstack(outcomes).mean(axis=0)).round(1)
        rows.append({"mode": mode.name} | dict(zip(names, shares, strict=True)))
    return pd.DataFrame(rows)


def _phases(runs: Experiments, seed: int, jobs: int | None, progress: Progress) -> pd.DataFrame:
    """The percentage named as their authors name them, with whole papers or sources held out.

    Analyses that do not have the formula of their label are errors of the source, and not scored.
    An analysis is "undecided" if it may be another phase, and so gets no estimate. "Sparse" is
    normalised and without K2O.
    """
    labelled = phases.labelled_analyses(runs)
    labelled = labelled.take(phases.obeys_its_formula(labelled))
    splits = list(train_test_rows(group_folds(labelled.source.astype(str), FOLDS, seed)))
    tasks = [(labelled.take(trained), seed) for trained, _ in splits]
    models = run_jobs(phases.fit_classifier, tasks, jobs=jobs, progress=progress, task="Phases")
    named, rival, sparse, sparse_rival = np.empty((4, len(labelled.phase)), dtype=object)
    for (_, held), classifier in zip(splits, models, strict=True):
        analyses = labelled.analyses[held]
        named[held], _, rival[held] = name_phases(analyses, classifier)
        bare = normalised(zeroed(analyses, ["K2O"]))
        sparse[held], _, sparse_rival[held] = name_phases(bare, classifier)
    is_right = named == np.where(labelled.phase == phases.WHOLE_ROCK, GLASS, labelled.phase)
    outcomes = {
        "right": is_right,
        "other": named == "other",
        "undecided": rival != "",
        "as_amphibole": (named == "amphibole") & (rival == ""),
        "as_pyroxene": np.isin(named, _MAIN_PHASES[:2]) & (rival == ""),
        "sparse_as_pyroxene": np.isin(sparse, _MAIN_PHASES[:2]) & (sparse_rival == ""),
        "sparse_as_glass": (sparse == GLASS) & (sparse_rival == ""),
    }
    by_phase = pd.DataFrame(outcomes).groupby(labelled.phase)
    table = pd.concat([by_phase.size().rename("analyses"), 100 * by_phase.mean()], axis=1)
    return table.loc[[*_MAIN_PHASES, phases.WHOLE_ROCK]].round(1).reset_index(names="phase")
