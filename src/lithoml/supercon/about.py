"""What results say about the tool: its columns, its flags, its methods and its sources."""

from lithoml.learning.model.file import Model
from lithoml.report.columns import Column
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.version import __version__

COLUMNS = (
    Column("rank", "Rank", dtype="Int64"),
    Column("p_superconductor", "Probability of superconducting", decimals=4),
    Column("Tc_K", "Tc, if it superconducts", "K", 2),
    Column("Tc_low", "Tc, lower bound", "K", 2),
    Column("Tc_high", "Tc, upper bound", "K", 2),
    Column("Tc_sd", "Spread of the Deep Sets", "K", 2),
    Column("superconductor", "Superconductor", dtype="boolean"),
    Column("Tc_known_K", "Tc on record", "K", 3),
    Column("closest_known", "Closest known superconductors"),
    FLAGS_COLUMN,
    Column("Tc_known_min", "Lowest Tc on record", "K", 3),
    Column("Tc_known_max", "Highest Tc on record", "K", 3),
    Column("n_measured", "Measurements on record", dtype="Int64"),
    Column("basis", "Basis of the verdict"),
)
FLAGS = {
    "out_of_domain": "the chemistry is far from the training data, so trust neither answer",
    "tc_extrapolated": "no training superconductor is like it, so Tc is a guess",
    "undecided": "it is unlike the known superconductors, but nothing measured speaks against it",
    "under_pressure": "its Tc on record is probably of a sample under pressure, or doped or gated",
    "unsupported_element": "the models know no element beyond curium",
}
REFERENCES = (
    *("pereti2023", "zaheer2017", "stanev2018", "nims_supercon", "konno2021", "konno2020"),
    *("grazulis2009", "geurts2006"),
)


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
