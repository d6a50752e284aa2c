"""What results say about the tool: its columns, its flags, its method and its answer."""

from typing import Any

import pandas as pd

from lithoml.datasets.download import local_dataset
from lithoml.datasets.known import FETCH_EVIDENCE
from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column
from lithoml.report.flags import Remark
from lithoml.route.reactions import weighed
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.materials import RIVALS
from lithoml.version import __version__

COLUMNS = (
    Column("precursors", "Precursors"),
    Column("alternatives", "Other sets of precursors"),
    Column("reaction", "Reaction"),
    Column("T_C", "Firing", "°C", 0),
    Column("T_low", "Firing, lower bound", "°C", 0),
    Column("T_high", "Firing, upper bound", "°C", 0),
    Column("atmosphere", "Atmosphere"),
    Column("hazards", "Hazards"),
    RIVALS,
    Column("closest_recipes", "Closest published recipes"),
    Column("reason", "Why there is no route"),
    FLAGS_COLUMN,
)
FLAGS = {
    "no_route": Remark(
        "It is not made by firing, or probably cannot be made. The reason says why."
    ),
    "may_not_form": "The synthesizability model doubts this composition. If it has vacancies, "
    "write them, as in O3-δ.",
    "few_recipes": "Few published recipes share its chemistry, so the temperature is uncertain. "
    "Read a paper on a relative first.",
    "unsupported_element": "The model knows no element beyond plutonium, so there is no answer.",
}
REFERENCES = ("kononova2019", "bartel2020")
_WHERE = {
    "air": "in air",
    "oxygen": "in flowing oxygen",
    "inert": "under inert gas",
    "reducing": "in a reducing gas",
    "sealed": "in an evacuated, sealed tube",
}
_IN_GAS = {"NH3": "in flowing ammonia", "N2": "in flowing nitrogen", "H2": "in dilute hydrogen"}
_FURTHER = [each for each in COLUMNS if each.name in ("alternatives", "closest_recipes")]
_STARTING_POINT = "A route is a starting point, drawn from text-mined papers."


def describe(
    table: pd.DataFrame, materials: Materials, model: Model, grams: float
) -> dict[str, Any]:
    """Give the masses to weigh, and for a single target a sheet for the bench."""
    masses = [
        (row.formula, name, float(f"{mass:.5g}"))
        for row, reading in zip(table.itertuples(), materials.readings, strict=True)
        if row.precursors
        for name, mass in weighed(row.reaction, reading.amounts, grams).items()
    ]
    weighing = pd.DataFrame(masses, columns=["formula", "precursor", "mass_g"])
    routed, refused = table[table["precursors"] != ""], table[table["reason"] != ""]
    doubts = [f"{row.formula}: {row.reason}" for row in refused.head(1).itertuples()]
    if routed["hazards"].any():
        doubts.append("Read the column hazards, and the safety data sheets, before you start.")
    content = {
        "answer": [f"There is a route for {len(routed):,} of {len(table):,}. {_STARTING_POINT}"],
        "tables": {"Weighing": weighing},
        "summary": [f"The table Weighing is for {grams:g} g of each target, from dry powders."],
    }
    if len(table) == len(routed) == 1:
        content |= _sheet(table.iloc[0], weighing, grams)
        doubts = [text for text in table["hazards"] if text]
    elif len(table) == len(refused) == 1:
        content["answer"] = [f"There is no route for {doubts.pop()}"]
    if not local_dataset("recipes_solid_state"):
        doubts.append(f"Published recipes and rival phases are not shown; {FETCH_EVIDENCE}.")
    return content | {"doubts": lambda usual: [*usual, *doubts]}


def _sheet(row: pd.Series, weighing: pd.DataFrame, grams: float) -> dict[str, Any]:
    taken = row["reaction"].partition("→")[0].split()
    where = next((x for gas, x in _IN_GAS.items() if gas in taken), _WHERE[row["atmosphere"]])
    rivals = row["rivals"] and f", and check the diffraction pattern for stray {row['rivals']}"
    masses = weighing["mass_g"].map("{:.4f}".format)
    return {
        "answer": [
            f"{row['reaction']}.",
            f"Fire at {row['T_C']:.0f} °C (90% interval {row['T_low']:.0f}-{row['T_high']:.0f}) "
            f"{where}{rivals}.",
            _STARTING_POINT,
        ],
        "summary": [f"{x.words}: {row[x.name]}." for x in _FURTHER if row[x.name]],
        "key_table": pd.DataFrame(
            {"Precursor": weighing["precursor"], f"Grams for {grams:g} g": masses}
        ),
        "figures": [],
    }


def method_text(model: Model, grams: float = 1) -> str:
    """Describe for a paper what this model does."""
    return (
        f"Synthesis routes were proposed with lithoml {__version__}. Neural networks and boosted "
        f"trees learned precursors, atmospheres and the highest firing temperature from "
        f"{model.card['recipes']:,} text-mined recipes (Kononova et al. 2019). Every reaction was "
        "balanced, and oxidation states constrained the atmosphere. The 90% intervals were "
        "calibrated on held-out chemical systems. Rival phases are the mixture of lowest computed "
        "formation energy (Bartel et al. 2020)."
    )
