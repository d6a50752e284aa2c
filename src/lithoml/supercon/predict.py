"""Does it superconduct, and at what Tc? From a user's inputs to a result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError, download_advice
from lithoml.io.materials import Inputs, Materials
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model
from lithoml.options import PLOT, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.supercon import about, figures, options
from lithoml.supercon.data import SUPERCON_SETS
from lithoml.supercon.estimate import SUPERCON, estimate
from lithoml.supercon.known import Records, supercon_records
from lithoml.supercon.minerals import published_candidates, ranks
from lithoml.tool.materials import Arrays
from lithoml.tool.recipe import ModelSource

EXAMPLE = (
    *("MgB2", "Nb3Sn", "YBa2Cu3O7", "Ba0.6K0.4Fe2As2", "La2-xSrxCuO4 (x = 0.15)"),
    *("PdBiTe", "NaCl", "CaSO4·2H2O", "LaH10"),
)
MOST_COMPARED = 50_000
"""Longer inputs are not searched for the closest known superconductors."""

_BEST_SHOWN = 20
_SHOWN = ("formula", "superconductor", "p_superconductor", "Tc_K", "Tc_low", "Tc_high")
_RECORD_NUMBERS = ("Tc_known_K", "Tc_known_min", "Tc_known_max", "n_measured")


@takes(*options.PREDICT, PLOT)
def predict_supercon(
    inputs: Inputs | None = None,
    *,
    method: str = "ensemble",
    minerals: bool = False,
    prior: float | None = None,
    model: ModelSource = None,
    column: str | None = None,
    step: float = 0.01,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Estimate from composition whether compounds superconduct, and at what temperature.

    Parameters
    ----------
    inputs : str, path, DataFrame, object or a list of them
        Formulas, templates, tables, structure files, Materials Project ids, dicts of amounts, or
        objects of pymatgen and ASE. With `minerals` and no inputs, the IMA list is ranked.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.

    Examples
    --------
    >>> table = predict_supercon(["MgB2", "NaCl"]).table
    >>> table["superconductor"].tolist(), bool(35 < table["Tc_K"][0] < 42)
    ([True, False], True)
    """
    if inputs is None and not minerals:
        raise InputError("Give a formula, a template or a table.")
    opened = SUPERCON.recipe.open(model)
    source = fetch_dataset("ima_minerals") if inputs is None else inputs
    materials = SUPERCON.read(source, column, step, reading, progress)
    result = assess(materials, opened, model, progress, method, prior, minerals)
    if inputs is None:
        result = replace(result, table=result.table.sort_values("rank").reset_index(drop=True))
    elif minerals:
        best = result.table.dropna(subset="rank").sort_values("rank").head(_BEST_SHOWN)
        result = replace(result, tables={"Best candidates": best[result.shown], **result.tables})
    return result.with_plots(plot)


def assess(
    materials: Materials,
    model: Model,
    source: ModelSource = None,
    progress: Progress = silent,
    method: str = "ensemble",
    prior: float | None = None,
    minerals: bool = False,
) -> Result:
    """Answer for materials that have been read."""
    records, is_short = supercon_records(), len(materials) <= MOST_COMPARED

    def answer(fractions: np.ndarray) -> Arrays:
        found = estimate(fractions, model, method, prior)
        return _beside_records(found, fractions, records, is_short)

    results = SUPERCON.tabulate(SUPERCON.answer_all(materials, answer, progress))
    rank = ranks(results)
    if minerals:
        results.insert(0, "rank", rank)
    table = materials.beside(results)
    ranked = table.reset_index(drop=True).loc[rank.dropna().sort_values().index]
    names = materials.naming_columns(table)
    on_record = ["Tc_known_K", *([] if minerals else ["closest_known"])] if records else []
    shown = [*(["rank"] if minerals else []), *names, *_SHOWN, "basis", *on_record, "flags"]
    new = ranked[ranked["Tc_known_K"].isna()].head(_BEST_SHOWN)
    return SUPERCON.result(
        table,
        materials,
        model,
        source,
        _notes(records, is_short),
        shown=shown,
        summary=_summary(table, model, method, prior)
        + (published_candidates(table, records is not None) if minerals else []),
        tables={"Best candidates not in SuperCon": new[shown]} if minerals and records else {},
        figures=figures.result_figures(
            materials.sweeps, table, ranked, names[0] if minerals and names else "formula"
        ),
        methods=about.method_text(model, method, prior),
    )


def _beside_records(
    found: Arrays, fractions: np.ndarray, records: Records | None, is_short: bool
) -> Arrays:
    """Add what SuperCon says. A verdict never goes against a Tc at ambient pressure."""
    found["closest_known"] = (
        records.closest(fractions) if records and is_short else np.full(len(fractions), "", object)
    )
    if records is None:
        return found | dict.fromkeys(_RECORD_NUMBERS, np.full(len(fractions), np.nan))
    found |= records.look_up(composition_keys(fractions))
    pressed = found["under_pressure"] & np.isin(found["basis"], ("like known superconductors", ""))
    ambient = np.isfinite(found["Tc_known_K"]) & ~found["under_pressure"]
    for rows, verdict, basis in ((ambient, True, "on record"), (pressed, None, "")):
        found["superconductor"][rows], found["basis"][rows] = verdict, basis
    return found | {"undecided": found["undecided"] & ~ambient & ~pressed}


def _summary(table: pd.DataFrame, model: Model, method: str, prior: float | None) -> list[str]:
    answered, verdict = table["Tc_K"].count(), table["superconductor"]
    yes, no = int(verdict.sum()), int((~verdict).sum())
    share = prior or float(model.arrays["prior"][0])
    meaning = (
        "The probability is the share of the Deep Sets that vote yes."
        if method == "deepset"
        else f"The probability assumes that {100 * share:.3g}% of such candidates superconduct; "
        "`prior=` sets another share."
    )
    return [
        f"Answered {answered:,} of {len(table):,}: {yes:,} yes, {no:,} no and "
        f"{answered - yes - no:,} undecided.",
        meaning,
        "Tc holds only if the compound superconducts. Its bounds are a 90% interval.",
    ]


def _notes(records: Records | None, is_short: bool) -> list[str]:
    if records is None:
        advice = download_advice(*SUPERCON_SETS)
        return [f"SuperCon's own records are not on this machine; {advice}."]
    too_long = f"The closest known superconductors are listed for up to {MOST_COMPARED:,} rows."
    return [] if is_short else [too_long]
