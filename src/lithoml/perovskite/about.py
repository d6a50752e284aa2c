"""The words of a perovskite result: flags, summary, methods paragraph and citations."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lithoml import __version__
from lithoml.perovskite.abx3 import TAU_LIMIT

FLAGS = {
    "not_abx3": "no estimate: the formula cannot be written as ABX3 with two or more cations",
    "not_charge_balanced": "no oxidation states balance the anions, so p_perovskite is set to 0",
    "nonstoichiometric": "read as ABX3 with vacancies or extra atoms, which training did not have",
    "out_of_domain": "unlike the oxides and halides of the training data",
    "over_four_sites": "the network takes at most four sites; the geometry still decides",
    "coordinates_assumed": "free coordinates were not given, so only the network can judge",
}
CITATIONS = (
    "Bartel, C. J. et al. (2019). Science Advances, doi:10.1126/sciadv.aav0693. "
    "(The factor tau, and the 576 labelled compositions.)",
    "Gomez-Peralta, J. I. and Bokhimi, X. (2020). Journal of Solid State Chemistry 285, 121253. "
    "(The Wyckoff-site network, and its crystals from the Crystallography Open Database.)",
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
    if "p_perovskite" in table:
        scored = table["p_perovskite"].dropna()
        lines.append(
            f"Likely to form a perovskite (p_perovskite over 0.5): {(scored > 0.5).sum():,} of "
            f"{len(scored):,} ABX3 compositions; {(table['tau'] < TAU_LIMIT).sum():,} have tau "
            f"under {TAU_LIMIT}. The probability assumes that the compound can be made at all."
        )
    return lines


def methods(table: pd.DataFrame, card: Mapping[str, Any], network: str) -> str:
    """Return a paragraph for a paper."""
    sentences = [f"Perovskites were identified with lithoml {__version__}."]
    if "family" in table:
        sentences.append(
            "A crystal counts as a perovskite when its octahedra share all corners in a cubic net, "
            "the mean B-X-B angle is 130° or more, and at least a fifth of the cavities are filled."
        )
    if "p_perovskite" in table:
        sentences.append(
            "Compositions were written as ABX3 with charge-balanced oxidation states and Shannon "
            "radii, which give Goldschmidt's t and the tau of Bartel et al. (2019). p_perovskite "
            f"is the mean of trees, boosting and small networks trained on "
            f"{card['compositions']:,} labelled compositions, and calibrated on held-out cations."
        )
    sentences.append(
        f"p_network is from network {network} of Gomez-Peralta and Bokhimi (2020), retrained with "
        "sites ordered by electronegativity and with corrected labels"
        + ("; a composition is put in a cubic cell of edge 1.94(rB + rX)." if "t" in table else ".")
    )
    return " ".join(sentences)
