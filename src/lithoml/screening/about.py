"""The columns and flags that a screen adds to those of its tools."""

from lithoml.report.columns import Column
from lithoml.tool.base import FLAGS_COLUMN

RECORD_COLUMNS = (
    Column("known", "Known", dtype="boolean"),
    Column("recorded_as_made", "Made, by the Materials Project", dtype="boolean"),
    Column("Tc_known_K", "Tc on record", "K", 3),
    Column("outside_domain_of", "Outside the domain of"),
    FLAGS_COLUMN,
    Column("known_from", "Listed as made by"),
    Column("record", "On record"),
)
FLAGS = {
    "out_of_domain": "a guess: far from the training data of the tools in outside_domain_of",
    "unsupported_element": "synth knows no element beyond Pu, and supercon none beyond Cm",
    "under_pressure": "its Tc on record was probably measured under pressure, or on a film",
    "rare_valence": "only a valence that is seldom met, such as Sm2+, makes it neutral",
    "repeated_element": "one element fills two places of the template, so it is not of that type",
    "radioactive": "it holds a radioactive element that came from a set, not by name",
}
DOUBTS = (
    *("out_of_domain", "charge_unbalanced", "not_charge_balanced"),
    *("rare_valence", "repeated_element", "radioactive"),
)
"""The flags that put a row after all the rows without them."""
