"""Recompute the accuracy that the docs state, by training without what is scored."""

from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.datasets.mp_structures import open_structures
from lithoml.learning.fit.pu import cross_validate_bags
from lithoml.learning.parallel import Run
from lithoml.options import JOBS, PLOT, SEED, STRUCTURES, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.synth import data
from lithoml.synth.about import REFERENCES
from lithoml.synth.compounds import NO_COMPOUNDS, Compounds
from lithoml.synth.estimate import estimate
from lithoml.synth.fit import fit_model
from lithoml.synth.holdout import hold_out_structures, hold_out_systems, separation
from lithoml.synth.options import DEFAULT_SETTINGS, SynthSizes
from lithoml.synth.structure_data import describe_pack

CUT_YEAR = 2000
UNLABELED_TO_TRAIN, UNLABELED_TO_TEST = 20_000, 5_000

Measures = dict[tuple[str, str], dict[str, float]]
"""The measures of each test and score."""


@takes(STRUCTURES, SEED, JOBS, PLOT)
def validate_synth(
    *,
    structures: str | Path | None = None,
    settings: SynthSizes = DEFAULT_SETTINGS,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Score the recipe on held-out systems and on later discoveries, and `pu` on the MAX phases.

    Parameters
    ----------
    settings : SynthSizes, optional
        The sizes of the models.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    It downloads the data sets, and trains for many minutes:

    >>> validate_synth().table  # doctest: +SKIP
    """
    run, table = Run(settings, seed, jobs, progress), data.materials_project()
    held = hold_out_systems(table, data.literature(), run)
    pairs = {
        "made against swaps": (held.made, held.swaps),
        "literature oxides against swaps": (held.ceramics, held.ceramic_swaps),
        "made against unlabeled": (held.made, held.unlabeled),
    }
    tests: Measures = {
        (test, score): separation(real[score], others[score])
        for test, (real, others) in pairs.items()
        for score in ("score", "score_pu")
    }
    notes = [
        f"A fifth of the chemical systems is held out: {len(held.made['score']):,} made and "
        f"{len(held.unlabeled['score']):,} unlabeled compositions, and "
        f"{len(held.ceramics['score']):,} oxides that the Materials Project lacks.",
        "TPR and U+ are the shares of made compounds and of the others above 0.5.",
    ]
    if pack := open_structures(structures):
        measures = hold_out_structures(describe_pack(pack, jobs, progress), pack.fractions(), run)
        tests["made against unlabeled entries", "score_structure"] = measures
    else:
        notes.append("The score of a structure is tested only with `structures=`.")
    tests |= _by_year(table, run) | _max_phases(run)
    rows = [(*key, name, round(x, 3)) for key, found in tests.items() for name, x in found.items()]
    swaps = tests["made against swaps", "score"]
    return Result(
        "Synthesizability: validation",
        pd.DataFrame(rows, columns=["test", "variant", "measure", "value"]),
        key_table=pd.DataFrame(
            [{"Test": test, "Score": x} | found for (test, x), found in tests.items()]
        )[["Test", "Score", "AUC", "TPR", "U+"]].round(2),
        answer=[
            f"In chemical systems held out of training, {swaps['TPR']:.0%} of made compounds score "
            f"above 0.5, and {swaps['U+']:.0%} of their element swaps (AUC {swaps['AUC']:.3f})."
        ],
        notes=notes,
        figures=[held.figure()],
        citations=cite(*REFERENCES),
    ).with_plots(plot)


def _by_year(table: Compounds, run: Run[SynthSizes]) -> Measures:
    """Train on early discoveries alone. The undated literature could hold later ones."""
    early, late = data.discoveries(CUT_YEAR)
    unlabeled = table[~table.made].without(early + late)
    order = np.random.default_rng(run.seed).permutation(len(unlabeled))
    test, train = np.split(order[: UNLABELED_TO_TEST + UNLABELED_TO_TRAIN], [UNLABELED_TO_TEST])
    model = fit_model(early + unlabeled[train], NO_COMPOUNDS, run)
    later, others = (estimate(rows.fractions, model) for rows in (late, unlabeled[test]))
    test_name = f"discovered from {CUT_YEAR}, against unlabeled"
    return {(test_name, x): separation(later[x], others[x]) for x in ("score", "score_pu")}


def _max_phases(run: Run[SynthSizes]) -> Measures:
    x, made = data.max_phases()
    held = cross_validate_bags(x, made, seed=run.seed, jobs=run.jobs, progress=run.progress)
    tpr, u_plus, auc = held.figures()
    return {("MAX phases", "pu"): {"AUC": auc.value, "TPR": tpr.value, "U+": u_plus.value}}
