"""Ranking the minerals of the IMA list."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from lithoml.chemistry.formula import parse_formula
from lithoml.report.result import Result
from lithoml.tool.materials import KEY_ROWS

PUBLISHED_CANDIDATES = ("PdBiTe", "Pd2NiTe2", "Pd3HgTe3")
"""The minerals that Pereti et al. put forward, and then made and measured."""
_BEST_SHOWN = 20


def as_ranking(result: Result, sort: bool) -> Result:
    """Rank the rows by probability, and among equals by Tc, and list the best that are new."""
    table = result.table.reset_index(drop=True)
    order = table.dropna(subset="Tc_K").sort_values(["p_superconductor", "Tc_K"], ascending=False)
    rank = pd.Series(range(1, len(order) + 1), order.index, "Int64")
    table.insert(table.columns.get_loc("p_superconductor"), "rank", rank)
    shown = [result.shown[0], "rank", *result.shown[1:]]
    ranked = table.loc[order.index]
    new = ranked[ranked["Tc_known_K"].isna()]
    return replace(
        result,
        table=table.sort_values("rank", ignore_index=True)
        if sort
        else table.set_axis(result.table.index),
        shown=shown,
        key_table=ranked[shown].head(KEY_ROWS),
        summary=[*result.summary, *_published_candidates(ranked)],
        tables={"Best candidates with no Tc on record": new[shown].head(_BEST_SHOWN)},
    )


def _published_candidates(table: pd.DataFrame) -> Iterator[str]:
    elements = table["composition"].map(lambda text: sorted(text.split()))
    for formula in PUBLISHED_CANDIDATES:
        wanted = sorted(str(parse_formula(formula)).split())
        for row in table[elements.map(wanted.__eq__)].head(1).itertuples():
            known = f"; {row.Tc_known_K:.3g} K is on record" if row.Tc_known_K > 0 else ""
            yield (
                f"{formula} ranks {row.rank:,}: p = {row.p_superconductor:.2f}, Tc = "
                f"{row.Tc_K:.1f} K{known}."
            )
