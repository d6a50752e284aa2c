"""The words of a perovskite result: columns, flags, summary, methods paragraph and sources."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.perovskite.figures import tolerance_figures
from lithoml.report.columns import Column
from lithoml.report.flags import Remark
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.sentences import who
from lithoml.version import __version__

COLUMNS = (
    Column("space_group", "Space group", gap=math.nan),
    Column("is_perovskite", "Perovskite by geometry", dtype="boolean"),
    Column("family", "Family", gap=math.nan),
    Column("p_perovskite", "Chance of a perovskite", decimals=3),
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
    Column("reason", "Why"),
)
FLAGS = {
    "not_abx3": Remark(
        "It cannot be written as ABX3. For a layered or anti-perovskite, give a CIF."
    ),
    "not_charge_balanced": "No oxidation states balance the anions, so the probability is 0. Check "
    "the formula.",
    "nonstoichiometric": Remark("It was read as ABX3 with vacancies or extra atoms."),
    "out_of_domain": "It is unlike the training compounds, so the probability is a guess.",
    "over_four_sites": Remark("The network takes at most four sites. The geometry still decides."),
    "coordinates_assumed": "Free coordinates were not given, so there is no verdict. Add them.",
    "impossible_bonds": "The bonds are far too short or too long for their atoms. Check the cell.",
    "no_symmetry": "Its symmetry cannot be found, so there is no verdict. Check the coordinates.",
}
_ON_THE_CHART = ("p_perovskite", "t", "tau")
REFERENCES = (
    "bartel2019",
    "filip2018",
    "sopiha2022",
    "jain2013",
    "shannon1976",
    "gomezperalta2020",
)


def describe(
    table: pd.DataFrame, materials: Materials, model: Model, network: str = "B"
) -> dict[str, Any]:
    """Name the crystals that are perovskites, and the compositions that would form one."""
    is_crystal = np.isin(np.arange(len(table)), list(materials.structures))
    crystals, formulas = table[is_crystal], table[~is_crystal]
    answer, figures = [], []
    if len(crystals):
        says = ("has the perovskite structure", "has another structure", "cannot be judged")
        says = says if len(crystals) == 1 else ("passed as perovskite", "did not pass", says[2])
        answer.append(f"By geometry, {who(crystals, crystals['is_perovskite'], says)}")
    if len(formulas):
        p = formulas["p_perovskite"].astype("Float64")
        says = ("should form a perovskite", "should not form one", "cannot be judged as ABX3")
        answer.insert(0, who(formulas, p > 0.5, says))
        figures = tolerance_figures(table, [x for x in COLUMNS if x.name in _ON_THE_CHART], FLAGS)
    return {
        "answer": answer,
        "summary": ["The probability is for ambient pressure, if the compound can be made at all."],
        "figures": lambda usual: usual + figures,
        "methods": method_text(model, network, bool(len(formulas)), bool(len(crystals))),
    }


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
