"""Ranking the minerals of the IMA list."""

import pandas as pd

from lithoml.chemistry.formula import parse_formula

PUBLISHED_CANDIDATES = ("PdBiTe", "Pd2NiTe2", "Pd3HgTe3")
"""The minerals that Pereti et al. put forward, and then made and measured."""


def ranks(results: pd.DataFrame) -> pd.Series:
    """Each answered row's place, from 1: by probability, and among equals by Tc."""
    order = results.dropna(subset="Tc_K").sort_values(["p_superconductor", "Tc_K"], ascending=False)
    return pd.Series(range(1, len(order) + 1), order.index, "Int64").reindex(results.index)


def published_candidates(table: pd.DataFrame, compared: bool) -> list[str]:
    """Say where the published candidates stand and, if `compared`, whether SuperCon has them."""
    lines, elements = [], table["composition"].map(lambda text: sorted(text.split()))
    for formula in PUBLISHED_CANDIDATES:
        wanted = sorted(str(parse_formula(formula)).split())
        for row in table[elements.map(wanted.__eq__)].head(1).itertuples():
            known = "not in" if pd.isna(row.Tc_known_K) else f"{row.Tc_known_K:.3g} K in"
            lines.append(
                f"{formula} ranks {row.rank:,}: p = {row.p_superconductor:.2f}, Tc = "
                f"{row.Tc_K:.1f} K{f'; {known} the SuperCon training data' if compared else ''}."
            )
    return lines
