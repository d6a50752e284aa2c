"""`lithoml train perovskite`: the three site networks and the formability model."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.datasets.registry import dataset
from lithoml.errors import InputError
from lithoml.io.formula_column import read_formula_table
from lithoml.io.materials import Materials
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.model.file import Model, load_model
from lithoml.learning.model.steps import Pipeline
from lithoml.learning.parallel import run_jobs
from lithoml.perovskite import data as published
from lithoml.perovskite.about import CITATIONS
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.features import FEATURE_NAMES, NETWORK_INPUTS
from lithoml.perovskite.fitting import fit_formability, fit_network, with_fragments
from lithoml.perovskite.ions import IONS
from lithoml.perovskite.scoring import SHIPPED
from lithoml.perovskite.validate import formability_scores
from lithoml.progress import Progress, silent
from lithoml.report.result import Result

FEWEST_OF_EACH, MOST_ROWS = 15, 200_000
_LABELS = dict.fromkeys(("1", "true", "yes", "y", "perovskite"), True) | dict.fromkeys(
    ("0", "-1", "false", "no", "n", "nonperovskite", "non-perovskite"), False
)


def train_perovskite(
    data: Source | None = None,
    *,
    add_data: Source | None = None,
    column: str | None = None,
    target: str = "is_perovskite",
    reading: ReadOptions = DEFAULT_READING,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Result:
    """Rebuild the model; `result.save(model="mine.lithoml")` keeps it.

    `data` or `add_data` is a table of formulas whose `target` column says which form perovskites.
    It retrains `p_perovskite`; the site networks, which need crystals, stay the shipped ones.
    """
    if data is not None and add_data is not None:
        raise InputError("Give --data or --add-data, not both.")
    own = data if data is not None else add_data
    public = published.COMPOSITION_DATASETS if data is None else ()
    names = [*published.CRYSTAL_DATASETS, *public]
    sources = {name: dataset(name).sha256 for name in names}
    notes: list[str] = []
    sets = [published.published_compositions(name) for name in public]
    if own is not None:
        sets.append(_read(own, column, target, reading, notes))
        sources["own table"] = sha256(sets[-1].fractions.tobytes()).hexdigest()
    rows = published.usable(sets)
    if min(rows.label.sum(), (~rows.label).sum()) < FEWEST_OF_EACH or len(rows.label) > MOST_ROWS:
        raise InputError(
            f"Training takes at least {FEWEST_OF_EACH} charge-balanced ABX3 compositions of each "
            f"kind and at most {MOST_ROWS:,} in all; there are {rows.label.sum():,} perovskites "
            f"and {(~rows.label).sum():,} others."
        )
    abx3 = assign_sites(rows.fractions)
    parts = {
        **(_networks(seed, jobs, progress) if own is None else load_model(SHIPPED).parts),
        "formability": fit_formability(abx3.features, rows.label, rows.group, seed),
        "domain": fit_domain(abx3.features, rows.group, seed, blur=0.3),
    }
    scores = formability_scores(rows, rows[np.arange(0)], 1, seed, jobs, progress)
    common = abx3.ions[np.count_nonzero(abx3.amounts[:, 2], axis=0) >= 5]
    card = {
        "inputs": {"formability": "atomic fractions", "networks": FEATURE_NAMES},
        "compositions": len(rows.label),
        "anions": [IONS[ion] for ion in common],
        "data": sources,
        "seed": seed,
        "citations": CITATIONS,
        "validation": scores,
    }
    return Result(
        title="A perovskite model",
        table=pd.DataFrame([scores]).round(3),
        summary=[f"Scores are for held-out cations among {len(rows.label):,} ABX3 compositions."],
        notes=notes,
        citations=CITATIONS,
        card=card,
        model=Model("perovskite", card, parts),
        inputs=[Path(own)] if isinstance(own, str | Path) else [],
    )


def _networks(seed: int, jobs: int | None, progress: Progress) -> dict[str, Pipeline]:
    crystals = published.published_crystals()
    sites, label = with_fragments(crystals.sites, crystals.label, seed)
    tasks = [(sites, label, name, seed) for name in NETWORK_INPUTS]
    networks = run_jobs(fit_network, tasks, jobs=jobs, progress=progress, task="Site networks")
    return {f"network/{name}": net for name, net in zip(NETWORK_INPUTS, networks, strict=True)}


def _read(
    source: Source,
    column: str | None,
    target: str,
    reading: ReadOptions,
    notes: list[str],
) -> published.Compositions:
    table, column = read_formula_table(source, column, reading)
    materials = Materials()
    materials.add_table(table, column)
    notes += materials.all_notes()
    words = [text.casefold().removesuffix(".0") for text in table.text(target)]
    if strange := set(words) - {"", *_LABELS}:
        raise InputError(
            f"The column {target!r} holds {min(strange)!r}. Use true or false, 1 or 0."
        )
    kept = [row for row, word in enumerate(words) if word]
    label = np.array([_LABELS[words[row]] for row in kept], dtype=bool)
    return published.labelled([materials.readings[row].amounts for row in kept], label)
