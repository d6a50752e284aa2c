"""Recompute the accuracy that the docs state, by training without what is scored."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lithoml.learning.fit.pu import cross_validate_bags
from lithoml.learning.parallel import Run
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.report.targets import against_target
from lithoml.synth import data
from lithoml.synth.about import CITATIONS, METHOD
from lithoml.synth.compounds import NO_COMPOUNDS, Compounds
from lithoml.synth.estimate import THRESHOLD, estimate
from lithoml.synth.features import has_f_block
from lithoml.synth.fit import fit_model
from lithoml.synth.holdout import (
    U_PLUS_AT_TPR,
    HeldOutSystems,
    Scored,
    hold_out_systems,
    separation,
)
from lithoml.synth.settings import DEFAULT_SETTINGS, Settings

CUT_YEAR = 2000
UNLABELED_TO_TRAIN, UNLABELED_TO_TEST = 20_000, 5_000

_UNLABELED, _SWAPS = "made against unlabeled", "made against swaps"
_CERAMICS = "literature oxides against swaps"
_LATER, _MAX = f"discovered from {CUT_YEAR}", "pu on the MAX phases"
_WHOLE = "score"
TARGETS: dict[tuple[str, str, str], tuple[float | None, float | None]] = {
    (_UNLABELED, _WHOLE, "AUC"): (0.90, None),
    (_UNLABELED, _WHOLE, U_PLUS_AT_TPR): (None, 0.29),
    (_SWAPS, _WHOLE, "AUC"): (0.85, None),
    (_LATER, _WHOLE, "AUC"): (0.81, None),
    (_MAX, _WHOLE, "AUC"): (0.94, None),
}
"""The least and the most that a figure should be, by test, variant and measure."""

_HULL_EV = 0.5
_VARIANTS: dict[str, Callable[[Scored], np.ndarray]] = {
    "with f-block": lambda rows: rows.score[has_f_block(rows.fractions)],
    "without f-block": lambda rows: rows.score[~has_f_block(rows.fractions)],
    "score_pu alone": lambda rows: rows.columns["score_pu"],
    "score_swap alone": lambda rows: rows.columns["score_swap"],
    "e_hull_eV alone": lambda rows: -rows.columns["e_hull_eV"],
    "score with e_hull_eV": lambda rows: rows.score * np.exp(-rows.columns["e_hull_eV"] / _HULL_EV),
}

Figures = dict[tuple[str, str, str], float]
"""Figures by test, variant and measure."""


def validate_synth(
    *,
    settings: Settings = DEFAULT_SETTINGS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Score the recipe on held-out systems and on later discoveries, and `pu` on the MAX phases."""
    run, table = Run(settings, seed, jobs, progress), data.materials_project()
    held = hold_out_systems(table, data.literature(), run)
    figures = _by_system(held) | _by_year(table, run) | _max_phases(run)
    rows = pd.DataFrame(_row(*key, value) for key, value in figures.items())
    rows = rows.sort_values("target", key=lambda target: target == "", kind="stable")
    return Result(
        "Synthesizability: validation",
        rows.reset_index(drop=True),
        summary=[f"{rows['met'].eq(True).sum()} of {len(TARGETS)} targets are met."],
        notes=[
            f"A fifth of the chemical systems is held out: {len(held.made.score):,} made and "
            f"{len(held.unlabeled.score):,} unlabeled compositions, and "
            f"{len(held.ceramics.score):,} oxides that the Materials Project lacks.",
            f"TPR and U+ are the shares of made compounds and of the others above {THRESHOLD}.",
        ],
        figures=[held.figure()],
        methods=METHOD,
        citations=CITATIONS,
    )


def _by_system(held: HeldOutSystems) -> Figures:
    tests = {
        _UNLABELED: (held.made, held.unlabeled),
        _SWAPS: (held.made, held.swaps),
        _CERAMICS: (held.ceramics, held.ceramic_swaps),
    }
    figures: Figures = {}
    for test, (real, others) in tests.items():
        figures |= _named(test, separation(real.score, others.score))
        for variant, scores in _VARIANTS.items():
            figures[test, variant, "AUC"] = separation(scores(real), scores(others))["AUC"]
    return figures


def _by_year(table: Compounds, run: Run[Settings]) -> Figures:
    """Train on early discoveries alone. The undated literature could hold later ones."""
    early, late = data.discoveries(CUT_YEAR)
    unlabeled = table[~table.made].without(early + late)
    order = np.random.default_rng(run.seed).permutation(len(unlabeled))
    test, train = np.split(order[: UNLABELED_TO_TEST + UNLABELED_TO_TRAIN], [UNLABELED_TO_TEST])
    model = fit_model(early + unlabeled[train], NO_COMPOUNDS, run)
    scores = (estimate(rows.fractions, model)["score"] for rows in (late, unlabeled[test]))
    return _named(_LATER, separation(*scores))


def _max_phases(run: Run[Settings]) -> Figures:
    x, made = data.max_phases()
    held = cross_validate_bags(x, made, seed=run.seed, jobs=run.jobs, progress=run.progress)
    tpr, u_plus, auc = held.figures()
    return _named(_MAX, {"AUC": auc.value, "TPR": tpr.value, "U+": u_plus.value})


def _named(test: str, measures: dict[str, float]) -> Figures:
    return {(test, _WHOLE, measure): value for measure, value in measures.items()}


def _row(test: str, variant: str, measure: str, value: float) -> dict[str, object]:
    bounds = TARGETS.get((test, variant, measure), ())
    return {"test": test, "variant": variant, "measure": measure} | against_target(value, *bounds)
