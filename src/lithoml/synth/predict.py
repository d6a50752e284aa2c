"""Can it be made? From a user's inputs to a result."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.templates import DEFAULT_STEP
from lithoml.io import materials as reader
from lithoml.io.materials import Input, Materials, read_materials
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model, load_model
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags
from lithoml.report.result import Result
from lithoml.synth import about, entries
from lithoml.synth.estimate import THRESHOLD, TOOL, estimate, shipped_model
from lithoml.synth.features import is_supported
from lithoml.synth.figures import result_figures

EXAMPLE = (
    *("BaTiO3", "LiFePO4", "Ti3SiC2", "La0.7Sr0.3MnO3", "Li6.4La3Zr1.4Ta0.6O12"),
    *("La0.7Si0.3MnO3", "KAlO3", "NaCl3", "CsAu2Os"),
)

_BLOCK_ROWS = 16_384
_SHOWN = (
    "formula",
    "score",
    "score_pu",
    "score_swap",
    "beyond_mp",
    "charge_imbalance",
    "e_hull_eV",
)


def predict_synth(
    inputs: Input | Iterable[Input],
    *,
    model: Model | str | Path | None = None,
    column: str | None = None,
    step: float = DEFAULT_STEP,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Score formulas, templates, tables, CIFs and Materials Project ids from 0 to 1.

    docs/synthesizability.md explains the columns.
    """
    materials = read_materials(
        inputs,
        column=column,
        step=step,
        reading=reading,
        look_up=entries.look_up_ids,
        progress=progress,
    )
    files = [*materials.paths, *([Path(model)] if isinstance(model, str | Path) else [])]
    model = load_model(model, TOOL) if isinstance(model, str | Path) else model or shipped_model()
    listed = entries.has_table()
    results = _answers(materials, model, listed, progress)
    table = materials.beside(results.drop(columns="flags"), results["flags"].tolist())
    recorded = ["recorded_as_made"] if listed else []
    return Result(
        "Synthesizability",
        table,
        shown=[*materials.naming_columns(table), *_SHOWN, *recorded, "flags"],
        summary=[
            f"Scored {table['score'].count():,} of {len(table):,}; "
            f"{table['makeable'].sum():,} above {THRESHOLD}.",
            "The score ranks compositions. It is not the probability that a synthesis succeeds.",
        ],
        notes=materials.all_notes() + _notes(materials, listed),
        figures=result_figures(materials.sweeps, table),
        flags=reader.FLAGS | reader.ID_FLAGS | about.FLAGS,
        methods=about.METHOD,
        citations=about.CITATIONS,
        card=model.card,
        inputs=files,
    )


def _answers(materials: Materials, model: Model, listed: bool, progress: Progress) -> pd.DataFrame:
    """The result columns, empty in the rows that cannot be answered."""
    blocks: list[pd.DataFrame] = []
    from_cif = np.isin(np.arange(len(materials)), list(materials.structures))
    for number, fractions in enumerate(materials.fraction_blocks(_BLOCK_ROWS)):
        start = number * _BLOCK_ROWS
        progress("Predicting", start, len(materials))
        supported = is_supported(fractions)
        rows = start + np.flatnonzero(supported)
        block = _block(fractions[supported], from_cif[rows], model, listed).set_index(rows)
        block = block.reindex(range(start, start + len(fractions)))
        block.loc[fractions.any(axis=1) & ~supported, "flags"] = "unsupported_element"
        blocks.append(block.fillna(dict.fromkeys(("mp_ids", "mp_ids_made", "flags"), "")))
    return pd.concat(blocks)


def _block(fractions: np.ndarray, from_cif: np.ndarray, model: Model, listed: bool) -> pd.DataFrame:
    columns = estimate(fractions, model)
    raised = {
        "out_of_domain": columns.pop("out_of_domain"),
        "charge_unbalanced": ~is_charge_balanced(fractions),
        "composition_only": from_cif,
    }
    block = pd.DataFrame(columns).round(4)
    block.insert(1, "makeable", block["score"] > THRESHOLD)
    records = entries.list_entries(fractions) if listed else entries.NOT_LISTED
    block = block.assign(**records, flags=join_flags(len(block), raised))
    return block.astype({"makeable": "boolean", "recorded_as_made": "boolean"})


def _notes(materials: Materials, listed: bool) -> list[str]:
    notes = {
        "Only the composition of each CIF was scored, not its structure.": materials.structures,
        f"To list each formula's Materials Project entries, {entries.FETCH_TABLE}.": not listed,
    }
    return [note for note, applies in notes.items() if applies]
