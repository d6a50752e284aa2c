"""The words of a perovskite result: columns, flags, summary, methods paragraph and sources."""

import math

import pandas as pd

from lithoml.learning.model.file import Model
from lithoml.perovskite.abx3 import TAU_LIMIT
from lithoml.report.columns import Column
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.version import __version__

COLUMNS = (
    Column("space_group", "Space group", gap=math.nan),
    Column("is_perovskite", "Is a perovskite", dtype="boolean"),
    Column("family", "Family", gap=math.nan),
    Column("p_perovskite", "Probability of a perovskite", decimals=3),
    Column("t", "Goldschmidt's t", decimals=3),
    Column("tau", "Bartel's τ", decimals=3, low_is_best=True),
    Column("p_network", "Output of the site network", decimals=3),
    *(Column(f"{site}_site", f"On the {site} site", gap=math.nan) for site in "ABX"),
    *(Column(f"{site}_charge", f"Charge on {site}", decimals=3) for site in "AB"),
    Column("angle_BXB", "Mean B-X-B angle", "°", 1),
    Column("n_sites", "Sites", dtype="Int64"),
    FLAGS_COLUMN,
    *(Column(f"{site}_radius", f"Radius on {site}", "Å", 3) for site in "ABX"),
    Column("tilt_deg", "Tilt of the octahedra", "°", 1),
    Column("density_g_cm3", "Density", "g/cm³", 3),
    Column("reason", "For or against a perovskite"),
)
FLAGS = {
    "not_abx3": "no perovskite estimate: it cannot be written as ABX3 with two or more cations",
    "not_charge_balanced": "no oxidation states balance the anions, so p_perovskite is set to 0",
    "nonstoichiometric": "read as ABX3 with vacancies or extra atoms, of which training had few",
    "out_of_domain": "unlike the compounds of the training data, so the probability is a guess",
    "over_four_sites": "the network takes at most four sites; the geometry still decides",
    "coordinates_assumed": "free coordinates were not given, so only the network can judge",
    "impossible_bonds": "no verdict: the bonds are far too short or too long for their atoms",
}
REFERENCES = (
    "bartel2019",
    "filip2018",
    "sopiha2022",
    "jain2013",
    "shannon1976",
    "gomezperalta2020",
)


def summary(table: pd.DataFrame) -> list[str]:
    """Count what was found among the crystals and the compositions."""
    lines = []
    if "family" in table and (judged := table["family"].count()):
        families = table["family"].value_counts().drop("none", errors="ignore")
        listed = ", ".join(f"{family} {count:,}" for family, count in families.items())
        lines.append(
            f"By geometry, {table['is_perovskite'].sum():,} of {judged:,} crystals are perovskites"
            + (f" (families: {listed})." if listed else ".")
        )
    if "p_perovskite" in table and len(scored := table["p_perovskite"].dropna()):
        lines.append(
            f"{(scored > 0.5).sum():,} of {len(scored):,} ABX3 compositions are likely to form a "
            f"perovskite at ambient pressure; {(table['tau'] < TAU_LIMIT).sum():,} have tau under "
            f"{TAU_LIMIT}. The probability assumes that the compound can be made at all."
        )
    return lines or ["Nothing could be judged: no crystal, and no formula of the form ABX3."]


def method_text(
    model: Model, network: str = "B", compositions: bool = True, crystals: bool = False
) -> str:
    """Describe for a paper what was done."""
    sentences = [f"Perovskites were identified with lithoml {__version__}."]
    if crystals:
        sentences.append(
            "A crystal counts as a perovskite when its octahedra share all corners in a cubic net, "
            "the mean B-X-B angle is 130° or more, and at least a fifth of the cavities are filled."
        )
    if compositions:
        sources = {
            "bartel_abx3": "Bartel et al. 2019",
            "filip_perovskites": "Filip and Giustino 2018",
            "chalcogenide_abx3": "Sopiha et al. 2022",
            "structures": "Jain et al. 2013",
            "own table": "the authors' own",
        }
        used = "; ".join(words for name, words in sources.items() if name in model.card["data"])
        right = model.card["validation"].get("accuracy")
        sentences.append(
            "Compositions were written as ABX3 with charge-balanced oxidation states and the radii "
            "of Shannon (1976), which give Goldschmidt's t and the tau of Bartel et al. (2019). "
            "The probability of a perovskite is the mean of trees, boosting and networks "
            f"trained on {model.card['compositions']:,} labelled compositions ({used}), and "
            "calibrated on held-out sets of cations"
            + (f", of which it calls {right:.0%} rightly." if right else ".")
        )
    sentences.append(
        f"p_network is from network {network} of Gómez-Peralta and Bokhimi (2020), retrained with "
        "sites ordered by electronegativity and with corrected labels"
        + ("; a composition is put in a cubic cell of edge 1.94(rB + rX)." if compositions else ".")
    )
    return " ".join(sentences)
