"""`lithoml train perovskite`: the three site networks and the formability model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import SYMBOLS
from lithoml.datasets.mp_structures import open_structures
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.model.steps import Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.options import PLOT, Plots, takes
from lithoml.perovskite import about, options
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.crystal_data import CRYSTAL_DATASETS, published_crystals
from lithoml.perovskite.data import TABLES, Compositions, public_compositions
from lithoml.perovskite.features import FEATURE_NAMES, NETWORK_INPUTS
from lithoml.perovskite.fit import fit_network, with_fragments
from lithoml.perovskite.holdout import fit_compositions, held_out_probabilities, scores
from lithoml.perovskite.ions import IONS
from lithoml.perovskite.recipe import RECIPE
from lithoml.progress import Progress, silent
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.tool.card import dataset_hashes, fingerprint
from lithoml.tool.training import OwnData, read_formula_rows

FEWEST_OF_EACH, MOST_ROWS = 15, 200_000
NO_STRUCTURES = "The Materials Project's structures were not used; `structures=` adds them."


@takes(*options.TRAIN, PLOT)
def train_perovskite(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    column: str | None = None,
    target: str = "is_perovskite",
    structures: str | Path | None = None,
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    progress: Progress = silent,
) -> Result:
    """Train a perovskite model, which is the result's `model`.

    A table has formulas, and a column `target` that says which form perovskites. It retrains
    `p_perovskite`; the site networks, which need crystals, then stay the shipped ones.

    Parameters
    ----------
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> import lithoml
    >>> table = lithoml.predict_perovskite("{Ca|Sr|Ba|Mg|Cd|Zn}{Ti|Zr|Hf|Sn|Ge|Ru}O3").table
    >>> own = table[["formula"]].assign(is_perovskite=table["t"] > table["t"].median())
    >>> train_perovskite(own, jobs=1).model.card["compositions"]
    36
    """
    own, notes = OwnData(data, add_data), list[str]()
    rows = Compositions(np.zeros((0, len(SYMBOLS))), np.zeros(0, dtype=bool))
    for source in own.sources:
        rows += _read(source, column, target, reading, notes)
    sources = dataset_hashes(CRYSTAL_DATASETS)
    sources |= {"own table": fingerprint(rows.keys, rows.label)} if own.sources else {}
    if own.uses_public:
        pack = open_structures(structures)
        public = public_compositions(pack)
        rows += public.without(rows)  # A user's own label wins.
        sources |= dataset_hashes(TABLES)
        sources |= {"structures": fingerprint(public.keys, public.label)} if pack else {}
        notes += [] if pack else [NO_STRUCTURES]
    if min(rows.label.sum(), (~rows.label).sum()) < FEWEST_OF_EACH or len(rows) > MOST_ROWS:
        raise InputError(
            f"Training takes at least {FEWEST_OF_EACH} charge-balanced ABX3 compositions of each "
            f"kind and at most {MOST_ROWS:,} in all; there are {rows.label.sum():,} perovskites "
            f"and {(~rows.label).sum():,} others.",
            "data",
        )
    abx3, fitted = assign_sites(rows.fractions), fit_compositions(rows, seed)
    held_out = held_out_probabilities(rows, 1, seed, jobs, progress)
    whole = abx3.whole if len(set(rows.label[abx3.whole])) == 2 else np.ones(len(rows), bool)
    # An anion is familiar once several compounds have it alone, and one of them is a perovskite.
    pure = abx3.amounts[:, 2] > 2.4
    familiar = (pure.sum(axis=0) >= 5) & pure[rows.label].any(axis=0)
    card: dict[str, Any] = {
        "inputs": {"formability": "atomic fractions", "networks": FEATURE_NAMES},
        "compositions": len(rows),
        "anions": [IONS[ion] for ion in abx3.ions[familiar]],
        "data": sources,
        "seed": seed,
        "citations": cite(*about.REFERENCES),
        "validation": scores(rows[whole], held_out[:, whole]),
    }
    networks = RECIPE.open().parts if own.sources else _networks(seed, jobs, progress)
    model = RECIPE.model(card, networks | fitted.parts, fitted.arrays)
    return Result(
        title="A perovskite model",
        table=pd.DataFrame([card["validation"]]).round(3),
        shown=["AUC", "accuracy", "accuracy_of_tau", "calibration_error"],
        answer=[
            f"With their cations held out, {card['validation']['accuracy']:.0%} of "
            f"{whole.sum():,} ABX3 compositions are called rightly."
        ],
        notes=notes,
        methods=about.method_text(model),
        citations=cite(*about.REFERENCES),
        card=card,
        model=model,
        inputs=own.paths,
    ).with_plots(plot)


def _networks(seed: int, jobs: int | None, progress: Progress) -> dict[str, Pipeline]:
    crystals = published_crystals()
    sites, label = with_fragments(crystals.sites, crystals.label, seed)
    tasks = [(sites, label, name, seed) for name in NETWORK_INPUTS]
    networks = run_jobs(fit_network, tasks, jobs=jobs, progress=progress, task="Site networks")
    return {f"network/{name}": net for name, net in zip(NETWORK_INPUTS, networks, strict=True)}


def _read(
    source: Source, column: str | None, target: str, reading: ReadOptions, notes: list[str]
) -> Compositions:
    rows = read_formula_rows(source, column, reading)
    yes, no = rows.truths(target)
    usable = assign_sites(rows.fractions).balanced & (yes | no)
    notes += [*rows.notes, *rows.left_out(usable, "a label or a charge-balanced ABX3 formula")]
    return Compositions(rows.fractions, yes)[usable]
