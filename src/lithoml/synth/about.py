"""What results say about the tool: its columns, its flags, its method and its sources."""

from lithoml.learning.model.file import Model
from lithoml.report.columns import Column
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.version import __version__

COLUMNS = (
    Column("score", "Synthesizability score", decimals=4),
    Column("makeable", "Makeable", dtype="boolean"),
    Column("score_pu", "Score against unlabeled entries", decimals=4),
    Column("score_swap", "Score against decoys", decimals=4),
    Column("beyond_mp", "Beyond the Materials Project", decimals=4),
    Column("charge_imbalance", "Charge imbalance", "per atom", 4),
    Column("e_hull_eV", "Predicted hull energy", "eV/atom", 4, low_is_best=True),
    Column("score_host", "Score of the host oxide", decimals=4),
    Column("recorded_as_made", "Made, by the Materials Project", dtype="boolean"),
    Column("mp_ids", "Materials Project entries"),
    Column("mp_ids_made", "Entries recorded as made"),
    FLAGS_COLUMN,
    Column("score_structure", "Score of the structure", decimals=4),
    Column("known_from", "Listed as made by"),
    Column("oxidation_states", "Oxidation states"),
    Column("nearest_made", "Nearest made compounds"),
    Column("mp_e_hull_eV", "Computed hull energy", "eV/atom", 4, low_is_best=True),
)
FLAGS = {
    "out_of_domain": "the chemistry is far from the training data, so the score is a guess",
    "charge_unbalanced": "no usual valences, even mixed, make the formula neutral",
    "composition_only": "the composition was scored, not the structure: polymorphs score alike",
    "unsupported_element": "the model knows no element beyond plutonium",
}
REFERENCES = (
    *("frey2019", "mordelet2014", "jain2013", "jang2020", "antoniuk2023"),
    *("grazulis2009", "stanev2018", "lafuente2015"),
)


def method_text(model: Model, structures: bool = False) -> str:
    """Describe for a paper what this model does."""
    counts = model.card["compositions"]
    made = counts["made"] + counts.get("made, from the literature", 0)
    public = (
        " of the Materials Project (Jain et al. 2013; Jang et al. 2020), the Crystallography Open "
        "Database (Gražulis et al. 2009), SuperCon (Stanev et al. 2018), the IMA list (Lafuente et "
        "al. 2015) and smaller lists"
    )
    blended = (
        "The score blends that with positive-unlabeled learning"
        if model.arrays["pu_weight"][0]
        else "The separate score_pu is from positive-unlabeled learning"
    )
    of_structures = (
        " Each crystal structure was scored in the same way from its composition, symmetry and "
        "site geometry, times the probability that it is not a synthetic impossible structure."
    )
    return (
        f"Synthesizability was scored from composition with lithoml {__version__}. Neural networks "
        f"were trained to tell {made:,} made compounds{public if model.card['data sets'] else ''}, "
        "and synthetic solid solutions of them, from synthetic decoys such as element swaps. "
        f"{blended} (Mordelet and Vert 2014; Frey et al. 2019), against {counts['unlabeled']:,} "
        f"compositions not known to be made.{of_structures if structures else ''}"
        + (
            " Hull energies were learned from Antoniuk et al. (2023)."
            * bool(model.card["data sets"])
        )
        + " The score ranks candidates, and is not a probability of success."
    )
