"""The columns and flags that a screen adds to those of its tools."""

from lithoml.report.columns import Column
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.materials import KNOWN_FROM

MERIT = Column("merit", "Merit", decimals=4)
RECORD_COLUMNS = (
    Column("outside_domain_of", "Outside the domain of"),
    FLAGS_COLUMN,
    KNOWN_FROM,
    Column("record", "On record"),
)
NOT_LISTED = "not on these lists"
FLAGS = {
    "out_of_domain": "It is far from the training data of a tool, whose answer is then a guess.",
    "unsupported_element": "It holds an element that a tool does not know, so that has no answer.",
    "rare_valence": "Only a state that is seldom found beside its anions makes it neutral.",
    "repeated_element": "One element fills two places of the template, so it is not of that type.",
    "radioactive": "It holds a radioactive element that came from a set, not by name.",
}
