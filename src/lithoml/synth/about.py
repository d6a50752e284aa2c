"""What results say about the tool: its columns, its flags, its method and its sources."""

from typing import Any

import pandas as pd

from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.report.columns import Column
from lithoml.report.flags import Remark
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.materials import KNOWN_FROM, RIVALS
from lithoml.version import __version__

COLUMNS = (
    Column("score", "Synthesis score", decimals=4),
    Column("makeable", "Makeable", dtype="boolean"),
    Column("score_pu", "Score against unlabeled entries", decimals=4),
    Column("charge_imbalance", "Charge left over", "per atom", 4),
    Column("e_hull_eV", "Predicted hull energy", "eV/atom", 4, low_is_best=True),
    Column("mp_ids", "Materials Project entries"),
    Column("mp_ids_made", "Entries recorded as made"),
    FLAGS_COLUMN,
    Column("score_structure", "Score of the structure", decimals=4),
    KNOWN_FROM,
    Column("oxidation_states", "Oxidation states"),
    Column("nearest_made", "Nearest made compounds"),
    Column("mp_e_hull_eV", "Computed hull energy", "eV/atom", 4, low_is_best=True),
    RIVALS,
)
FLAGS = {
    "out_of_domain": "The chemistry is far from the training data, so the score is a guess.",
    "charge_unbalanced": "No oxidation states that made compounds have can make it neutral. Check "
    "the formula.",
    "size_mismatch": "Its ions differ too much in size to share a site. Expect two phases, or try "
    "a smaller share.",
    "composition_only": Remark("The composition was scored, but not the structure."),
    "impossible_bonds": "The bonds are far too short or too long for their atoms. Check the cell.",
    "unsupported_element": "The model knows no element beyond plutonium, so there is no answer.",
}
REFERENCES = (
    *("frey2019", "mordelet2014", "jain2013", "jang2020", "antoniuk2023"),
    *("grazulis2009", "stanev2018", "lafuente2015", "shannon1976"),
)


def describe(table: pd.DataFrame, materials: Materials, model: Model) -> dict[str, Any]:
    """Say what the score means, and how many verdicts rest on a record alone."""
    summary = ["The score ranks compositions. It is not the probability that a synthesis succeeds."]
    if count := (table["makeable"] & (table["score"] <= model.arrays["threshold"][0])).sum():
        summary.append(
            f"{count:,} with a low score count as makeable because they are on record as made, "
            "perhaps under extreme conditions."
        )
    return {"summary": summary, "methods": method_text(model, bool(materials.structures))}


def method_text(model: Model, structures: bool = False) -> str:
    """Describe for a paper what this model does."""
    counts = model.card["compositions"]
    made = counts["made"] + counts.get("made, from the literature", 0)
    sentences = {
        f"Synthesizability was scored from composition with lithoml {__version__}. Neural networks "
        f"were trained to tell {made:,} made compounds, and synthetic solid solutions of them, "
        "from synthetic decoys such as element swaps.": True,
        "The compounds were those of the Materials Project (Jain et al. 2013; Jang et al. 2020), "
        "the Crystallography Open Database (Gražulis et al. 2009), SuperCon (Stanev et al. 2018), "
        "the IMA list (Lafuente et al. 2015) and smaller lists. Hull energies were learned from "
        "Antoniuk et al. (2023).": model.card["data sets"],
        "The score was lowered where no oxidation states of made compounds balance, and where ions "
        "on one site differ in radius (Shannon 1976).": model.arrays["charge_weight"][0],
        "score_pu is from positive-unlabeled learning (Mordelet and Vert 2014; Frey et al. 2019), "
        f"against {counts['unlabeled']:,} compositions not known to be made.": True,
        "The score blends it in.": "blends" in model.arrays,
        "Each crystal structure was scored in that way from its composition, symmetry and site "
        "geometry, times the probability that it is not a synthetic impossible one.": structures,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
