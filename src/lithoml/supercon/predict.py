"""Does it superconduct, and at what Tc? From a user's inputs to a result."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.templates import DEFAULT_STEP
from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError
from lithoml.io import materials as reader
from lithoml.io.materials import Input, Materials, read_materials
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model, load_model
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags
from lithoml.report.result import Result
from lithoml.supercon import about, figures
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.estimate import (
    THRESHOLD,
    TOOL,
    check_options,
    estimate,
    is_supported,
    shipped_model,
)
from lithoml.supercon.known import closest, known_superconductors, measured_tc
from lithoml.supercon.minerals import published_candidates, ranks

EXAMPLE = (
    *("MgB2", "Nb3Sn", "YBa2Cu3O7", "Ba0.6K0.4Fe2As2", "La2-xSrxCuO4 (x = 0.15)"),
    *("PdBiTe", "NaCl", "CaSO4·2H2O", "LaH10"),
)
MOST_COMPARED = 50_000
"""Longer inputs are not searched for the closest known superconductors."""

_BLOCK_ROWS = 8192
_BEST_SHOWN = 20
_SHOWN = ("formula", "p_superconductor", "Tc_K", "Tc_low", "Tc_high")


def predict_supercon(
    inputs: Input | Iterable[Input] | None = None,
    *,
    method: str = "ensemble",
    minerals: bool = False,
    prior: float | None = None,
    model: Model | str | Path | None = None,
    column: str | None = None,
    step: float = DEFAULT_STEP,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Estimate the probability of superconductivity, and Tc, for formulas, templates and tables.

    `minerals` adds a rank to each row; with no inputs, it ranks and sorts the IMA list. `prior` is
    the share of superconductors expected among the inputs. docs/superconductors.md has the rest.
    """
    check_options(method, prior)
    if inputs is None and not minerals:
        raise InputError("Give a formula, a template or a table.")
    source = fetch_dataset("ima_minerals") if inputs is None else inputs
    materials = read_materials(source, column=column, step=step, reading=reading)
    files = [*materials.paths, *([Path(model)] if isinstance(model, str | Path) else [])]
    model = load_model(model, TOOL) if isinstance(model, str | Path) else model or shipped_model()
    known = known_superconductors()
    results = _answers(materials, model, method, prior, known, progress)
    rank = ranks(results)
    if minerals:
        results.insert(0, "rank", rank)
    table = materials.beside(results.drop(columns="flags"), results["flags"].tolist())
    ranked = table.loc[rank.dropna().sort_values().index]
    best = ranked.head(_BEST_SHOWN)
    names = materials.naming_columns(table)
    extra = ["closest_known"] if known and not minerals else []
    shown = [*(["rank"] if minerals else []), *names, *_SHOWN, *extra, "flags"]
    labels = best[names[0] if minerals and names else "formula"]
    return Result(
        "Superconductors",
        table if inputs is not None else table.sort_values("rank").reset_index(drop=True),
        shown=shown,
        summary=_summary(table, model, method, prior)
        + (published_candidates(table, known is not None) if minerals else []),
        notes=materials.all_notes() + _notes_on_known(known, len(table)),
        tables=_shortlists(ranked, shown, inputs is not None) if minerals else {},
        figures=figures.result_figures(materials.sweeps, table, best, labels.tolist()),
        flags=reader.FLAGS | about.FLAGS,
        methods=about.METHOD_TEXTS[method],
        citations=about.CITATIONS,
        card=model.card,
        inputs=files,
    )


def _answers(
    materials: Materials,
    model: Model,
    method: str,
    prior: float | None,
    known: Compounds | None,
    progress: Progress,
) -> pd.DataFrame:
    """The result columns, empty in the rows that cannot be answered."""
    blocks: list[pd.DataFrame] = []
    is_short = len(materials) <= MOST_COMPARED
    for fractions in materials.fraction_blocks(_BLOCK_ROWS):
        progress("Predicting", len(blocks) * _BLOCK_ROWS, len(materials))
        supported = is_supported(fractions)
        usable = fractions[supported]
        columns = estimate(usable, model, method, prior)
        raised = {code: columns.pop(code) for code in ("out_of_domain", "tc_extrapolated")}
        block = pd.DataFrame(columns, index=np.flatnonzero(supported))
        block = block.round({name: 2 if "Tc" in name else 4 for name in columns})
        block["superconductor"] = (block["p_superconductor"] > THRESHOLD).astype("boolean")
        block["Tc_known_K"] = measured_tc(usable, known).round(3) if known else np.nan
        block["closest_known"] = closest(usable, known) if known and is_short else ""
        block["flags"] = join_flags(len(block), raised)
        block = block.reindex(range(len(fractions))).fillna({"closest_known": "", "flags": ""})
        block.loc[fractions.any(axis=1) & ~supported, "flags"] = "unsupported_element"
        blocks.append(block)
    return pd.concat(blocks, ignore_index=True)


def _shortlists(ranked: pd.DataFrame, shown: list[str], unsorted: bool) -> dict[str, pd.DataFrame]:
    """The top of a ranking, if the main table does not start with it, and its best new entries."""
    lists = {"Best candidates": ranked} if unsorted else {}
    if not (new := ranked["Tc_known_K"].isna()).all():
        lists["Best candidates not in SuperCon"] = ranked[new]
    return {title: rows[shown].head(_BEST_SHOWN) for title, rows in lists.items()}


def _summary(table: pd.DataFrame, model: Model, method: str, prior: float | None) -> list[str]:
    answered, called = table["Tc_K"].notna().sum(), table["superconductor"].sum()
    share = prior or float(model.arrays["prior"][0])
    meaning = (
        "p_superconductor is the share of the Deep Sets that vote yes."
        if method == "deepset"
        else f"p_superconductor assumes that {100 * share:.3g}% of such candidates superconduct; "
        "--prior sets another share."
    )
    return [
        f"Answered {answered:,} of {len(table):,}; {called:,} with p above {THRESHOLD}.",
        meaning,
        "Tc holds only if the compound superconducts. Tc_low to Tc_high is a 90% interval.",
    ]


def _notes_on_known(known: Compounds | None, rows: int) -> list[str]:
    if known is None:
        return [
            "To see the closest known superconductors, run `lithoml data fetch supercon_stanev` "
            "and `lithoml data fetch supercon_mdr`."
        ]
    too_long = f"The closest known superconductors are listed for up to {MOST_COMPARED:,} rows."
    return [too_long] if rows > MOST_COMPARED else []
