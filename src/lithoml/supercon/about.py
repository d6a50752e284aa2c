"""What results say about the tool: its columns, its flags, its methods and its sources."""

from typing import Any

import pandas as pd

from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column, reduced
from lithoml.report.flags import Remark
from lithoml.supercon.figures import parity_figure
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.sentences import estimate_of
from lithoml.version import __version__

COLUMNS = (
    Column("rank", "Rank", dtype="Int64"),
    Column("p_superconductor", "Chance of superconducting", decimals=4),
    Column("Tc_K", "Tc", "K", 2, unless_no="superconductor"),
    Column("Tc_low", "Lower bound of Tc", "K", 2, unless_no="superconductor"),
    Column("Tc_high", "Upper bound of Tc", "K", 2, unless_no="superconductor"),
    Column("Tc_sd", "Spread of the Deep Sets", "K", 2),
    Column("superconductor", "Superconducts", dtype="boolean"),
    Column("Tc_known_K", "Tc on record", "K", 3),
    Column("closest_known", "Closest known superconductors"),
    FLAGS_COLUMN,
    Column("Tc_known_min", "Lowest Tc on record", "K", 3),
    Column("Tc_known_max", "Highest Tc on record", "K", 3),
    Column("n_measured", "Measurements on record", dtype="Int64"),
    Column("basis", "Basis of the verdict"),
    Column("Tc_expected_K", "Tc times its chance", "K", 3),
)
FLAGS = {
    "out_of_domain": "The chemistry is far from the training data, so trust neither answer.",
    "tc_extrapolated": "No superconductor in the training data is like it, so any Tc is a guess.",
    "undecided": Remark("It is not like known superconductors, nor unlike enough for a no."),
    "under_pressure": "Its Tc on record is probably of a sample under pressure, doped or gated. "
    "Look up the source.",
    "needs_doping": "Its shells are closed, so it superconducts only if vacancies or dopants add "
    "carriers.",
    "unsupported_element": "The models know no element beyond curium, so there is no answer.",
}
REFERENCES = (
    *("pereti2023", "zaheer2017", "stanev2018", "nims_supercon", "konno2021", "konno2020"),
    *("grazulis2009", "geurts2006"),
)


def describe(
    table: pd.DataFrame,
    _materials: Materials,
    model: Model,
    method: str = "ensemble",
    prior: float | None = None,
) -> dict[str, Any]:
    """Name the highest Tc, say what the probability means, and draw the rows on record."""
    likely = table[table["superconductor"].fillna(False)].nlargest(1, "Tc_K")
    highest = [
        f"{'Its Tc' if len(table) == 1 else f'The highest Tc, of {reduced(row.formula)},'} is "
        f"{estimate_of(row, 'Tc_K')} K."
        for _, row in likely.iterrows()
    ]
    meaning = (
        "The probability is the share of the Deep Sets that vote yes."
        if method == "deepset"
        else f"The probability assumes that {100 * (prior or model.arrays['prior'][0]):.3g}% of "
        "such candidates superconduct; `prior=` sets another share."
    )
    seen = table[(table["Tc_known_K"] > 0) & ~table["flags"].str.contains("under_pressure")]
    caption = "Inputs that are on record. The model trained on them, so this is recall."
    values = seen["Tc_known_K"].to_numpy(), seen["Tc_K"].to_numpy(), list(seen["formula"])
    recall = (
        [parity_figure("predicted_against_measured", caption, *values)] if len(seen) > 2 else []
    )
    return {
        "answer": lambda usual: usual + highest,
        "summary": [meaning, "Tc holds only if the compound superconducts."],
        "figures": lambda usual: usual + recall,
    }


def method_text(model: Model, method: str = "ensemble", prior: float | None = None) -> str:
    """Describe for a paper what this model and method do."""
    card = model.card
    deep_sets = (
        "Deep Sets (Zaheer et al. 2017; Pereti et al. 2023) over 22 properties of each element and "
        "its atomic fraction"
    )
    share = prior or float(model.arrays["prior"][0])
    how = {
        "ensemble": "a blend of extremely randomised trees (Geurts et al. 2006), boosted trees and "
        f"{deep_sets}. The probability was calibrated on held-out {card['held out']}, and assumes "
        f"that {100 * share:.3g}% of the candidates superconduct.",
        "deepset": f"two ensembles of {deep_sets}. One gives the mean and SD of Tc; one votes.",
    }[method]
    public = (
        " from SuperCon (Stanev et al. 2018), the Crystallography Open Database (Gražulis et al. "
        "2009; Konno et al. 2021) and a list of band gaps (Konno 2020)"
    )
    error = card["held-out scores"].get("MAE (K)")
    return (
        f"Superconductivity was estimated from composition with lithoml {__version__}, by {how} "
        f"The model learned from {card['superconductors']:,} superconductors and "
        f"{card['others']:,} other compositions{public if card['data sets'] else ''}. Tc is the "
        "value at ambient pressure, given that the compound superconducts. Its 90% interval was "
        f"calibrated on held-out {card['held out']}"
        + (
            f", on which the mean error is {error:.1f} K."
            if error and method == "ensemble"
            else "."
        )
    )
