"""`lithoml validate thermo`: every method's error and coverage on studies that it never saw."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import normalised, zeroed
from lithoml.learning.intervals import rmse
from lithoml.learning.parallel import run_jobs
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.options import Listed, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Figure, Result
from lithoml.thermo import options
from lithoml.thermo.assemblage import MODES, PHASES, TARGETS, Mode
from lithoml.thermo.data import published
from lithoml.thermo.equilibrium import Equilibrium
from lithoml.thermo.methods import METHODS
from lithoml.thermo.phases.features import features
from lithoml.thermo.phases.naming import name_phases
from lithoml.thermo.results import figures
from lithoml.thermo.results.contrasts import FEW_SPOTS, differences
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.thermobarometer import Estimates, with_intervals
from lithoml.thermo.training import phases as fit_phases
from lithoml.thermo.training import scores
from lithoml.thermo.training.baseline import baseline_errors
from lithoml.thermo.training.calibration import calibrate, pairs_of_groups
from lithoml.thermo.training.compilation.sources import DATASETS, GAIA, read_sheet
from lithoml.thermo.training.equilibrium import fit_equilibrium
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import Settings
from lithoml.thermo.training.holdout import FOLDS, HeldOut, gathered, hold_out, score
from lithoml.thermo.training.phases import WHOLE_ROCK
from lithoml.thermo.training.scores import CrossValidated, Row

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
_MAIN_PHASES = (*(phase.name for phase in PHASES.values()), "alkali_feldspar")


@takes(*options.VALIDATE)
def validate_thermo(
    *,
    methods: Listed = tuple(METHODS),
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
    ['cpx-liquid', 'cpx']
    """
    data, methods = published(), list(dict.fromkeys(methods))
    tasks = [
        (data.in_mode(MODES[mode]), method, MODES[mode], seed + repeat)
        for method in methods
        for mode in METHODS[method].modes
        for repeat in range(repeats)
    ]
    done = run_jobs(cross_validate, tasks, jobs=jobs, progress=progress, task="Folds by study")
    found = [(task[1], each) for task, each in zip(tasks, done, strict=True)]
    table = _mean_over_repeats(found, scores.overall)
    tables = {title: _mean_over_repeats(found, rows) for title, rows in _TABLES.items()}
    tables["Random splits"] = _random_splits(data, methods, seed, jobs, progress)
    if "ensemble" in methods:
        tables["Tests of equilibrium"] = _equilibrium(data.runs, seed)
        tables["Naming the phase"] = _phases(data.runs, seed, jobs, progress)
    keys = [key for method in methods for key in METHODS[method].references]
    return Result(
        title="Thermobarometry on held-out studies",
        table=table,
        summary=[
            f"{len(data.runs):,} experiments from {len(set(data.runs.study))} studies; {FOLDS} "
            f"folds by study, mean of {repeats} fold seeds. Errors are RMSE in kbar, °C and wt%, "
            "with water withheld unless a column says given. Coverage is the percentage inside the "
            "90% interval, for studies used neither to fit nor to calibrate, and reach is its "
            "median half-width. A slope under 1 says how far estimates lean to the middle.",
            *_against_baseline(table),
        ],
        tables={title: each for title, each in tables.items() if len(each)},
        figures=[_figure(method, each) for method, each in found[::repeats]],
        citations=cite(*keys, *data_references(dict.fromkeys(DATASETS, ""))),
    )


def cross_validate(data: TrainingData, method: str, mode: Mode, seed: int) -> CrossValidated:
    """Return the runs with their estimates, water withheld and water given.

    A fold's intervals are calibrated on the other four, each predicted by a model that saw
    neither it nor the fold under test. One such model serves both folds of its pair.
    """
    runs, settings = data.runs, Settings(seed)
    folds = group_folds(runs.study, FOLDS, seed)

    def without(*left_out: int) -> HeldOut:
        return hold_out(data, np.isin(folds, left_out), method, mode, settings)

    pairs = {pair: without(*pair) for pair in combinations(range(FOLDS), 2)}
    rows, withheld, given, contrasts = [], [], [], list[pd.DataFrame]()
    for fold in range(FOLDS):
        inner = gathered([x.where(folds != fold) for pair, x in pairs.items() if fold in pair])
        arrays, outer = (
            calibrate(runs[inner.rows], mode, inner.withheld, inner.given),
            without(fold),
        )
        rows.append(outer.rows)
        withheld.append(with_intervals(outer.withheld, arrays))
        given.append(with_intervals(outer.given, arrays))
        contrasts += _contrasts(runs[outer.rows], mode, withheld[-1], arrays)
    joined = Estimates.joined(withheld), Estimates.joined(given), pd.concat(contrasts)
    baseline = {} if METHODS[method].is_published else baseline_errors(runs, mode, folds, seed)
    return CrossValidated(mode, runs[np.concatenate(rows)], *joined, baseline)


def _contrasts(
    runs: Experiments, mode: Mode, estimates: Estimates, arrays: dict[str, np.ndarray]
) -> Iterator[pd.DataFrame]:
    z = features(runs.assemblage, mode) / arrays["feature_sd"]
    for target in mode.conditions:
        for groups, pairs, truth, study in pairs_of_groups(runs, estimates, z, target):
            table = pd.DataFrame(differences(groups, pairs, target, arrays)._asdict())
            table = table.assign(target=TARGETS[target], truth=truth[:, target])
            table["is_within"] = study[:, 0] == study[:, 1]
            is_new = ~pd.DataFrame(np.sort(pairs)).duplicated()
            yield table[(groups.size[pairs] >= FEW_SPOTS).all(axis=1) & is_new]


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
    truth, value, mode = found.runs.truth, found.withheld.value, found.mode
    scored = {TARGETS[t]: score(truth[:, t], value[:, t]) for t in mode.targets}
    return figures.validation(method, mode, figures.count_validation(mode, truth, value), scored)


def _random_splits(
    data: TrainingData, methods: Sequence[str], seed: int, jobs: int | None, progress: Progress
) -> pd.DataFrame:
    """Score as the papers did, each method on its own data, with studies on both sides."""
    sets = {"forest": data.for_published} | ({"gaia": _gaia_rows()} if "gaia" in methods else {})
    tasks = [(sets[m], m, MODES[mode], seed) for m, mode in _PUBLISHED if m in methods]
    errors = run_jobs(_random_split, tasks, jobs=jobs, progress=progress, task="Random folds")
    return pd.DataFrame(
        {"method": method, "mode": mode.name, "experiments": len(rows)}
        | {"P_rmse": p, "T_rmse": t, "published": _PUBLISHED[method, mode.name]}
        for (rows, method, mode, _), (p, t) in zip(tasks, errors, strict=True)
    )


def _gaia_rows() -> Experiments:
    rows, assemblage = read_sheet(GAIA)
    names, measured = rows["run"].to_numpy(), rows[["kbar", "celsius"]].to_numpy()
    return Experiments(assemblage, measured, names, names, np.zeros(len(rows), dtype=bool))


def _random_split(runs: Experiments, method: str, mode: Mode, seed: int) -> list[float]:
    runs = runs.in_mode(mode)
    each_its_own = np.arange(len(runs)).astype(str)
    runs = Experiments(runs.assemblage, runs.measured, each_its_own, runs.run, runs.wet_arc)
    data, folds = TrainingData(runs, runs), group_folds(range(len(runs)), FOLDS, seed)
    held = gathered(
        [hold_out(data, folds == k, method, mode, Settings(seed)) for k in range(FOLDS)]
    )
    errors = np.maximum(held.withheld.value[:, :2], 0) - runs.measured[held.rows]
    return [round(rmse(column), 2) for column in errors.T]


def _equilibrium(every: Experiments, seed: int) -> pd.DataFrame:
    """The percentage of held-out pairs that fail, and of pairs with another run's partner."""
    rows = []
    for mode in (mode for mode in MODES.values() if mode.is_pair):
        runs, outcomes = every.in_mode(mode), []
        for trained, held in train_test_rows(group_folds(runs.study, FOLDS, seed)):
            tests = Equilibrium(mode, fit_equilibrium(runs[trained], mode, (), seed))
            first, outcome = tests.terms(runs.assemblage.take(held), 0), []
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
    Each is named by itself, but for "in_table", among the rows of its paper or source. "Sparse" is
    normalised and without K2O.
    """
    labelled = fit_phases.labelled_analyses(runs)
    labelled = labelled.take(fit_phases.obeys_its_formula(labelled))
    splits = list(train_test_rows(group_folds(labelled.source.astype(str), FOLDS, seed)))
    tasks = [(labelled.take(trained), seed) for trained, _ in splits]
    models = run_jobs(fit_phases.fit_classifier, tasks, jobs=jobs, progress=progress, task="Phases")
    named, sparse, in_table = np.empty((3, len(labelled.phase)), dtype=object)
    for (_, held), classifier in zip(splits, models, strict=True):
        analyses = labelled.analyses[held]
        named[held] = name_phases(analyses, classifier, together=False).phase
        bare = normalised(zeroed(analyses, ["K2O"]))
        sparse[held] = name_phases(bare, classifier, together=False).phase
        for rows in pd.Series(held).groupby(labelled.source[held]).indices.values():
            in_table[held[rows]] = name_phases(analyses[rows], classifier).phase
    is_run, pyroxenes = np.isin(labelled.source, np.unique(runs.study)), _MAIN_PHASES[:2]

    def share(hits: np.ndarray) -> float:
        return round(100 * float(hits.mean()), 1) if len(hits) else np.nan

    return pd.DataFrame(
        {
            "phase": phase,
            "analyses": rows.sum(),
            "right": share(named[rows] == right),
            "right_among_runs": share(named[rows & is_run] == right),
            "right_in_table": share(in_table[rows] == right),
            "other": share(named[rows] == "other"),
            "as_amphibole_in_table": share(in_table[rows] == "amphibole"),
            "as_pyroxene": share(np.isin(named[rows], pyroxenes)),
            "sparse_as_pyroxene": share(np.isin(sparse[rows], pyroxenes)),
        }
        for phase, right in [*zip(_MAIN_PHASES, _MAIN_PHASES, strict=True), (WHOLE_ROCK, "glass")]
        for rows in [labelled.phase == phase]
    )
