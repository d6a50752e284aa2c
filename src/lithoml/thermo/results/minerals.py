"""The tables that every paper has: formulae, and representative analyses."""

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES
from lithoml.report.flags import Remark
from lithoml.thermo.about import FLAGS
from lithoml.thermo.answers import Answered
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.phases.formulae import formula_table
from lithoml.thermo.phases.naming import GROUP_OF
from lithoml.thermo.phases.records import GLASS, PHASES

OXIDES = list(PROBE_OXIDES)
_TYPICAL_SPOTS = 2
_MOST_REPRESENTED = 30
"""Of the pairs of a phase and a group, the largest so many are represented."""


def every_analysis(
    assemblage: Assemblage, answered: Answered, labels: pd.DataFrame
) -> pd.DataFrame:
    """Return the whole analyses, one under another: the oxides, with the `phase`, and the `row`,
    its `name` and `group`, and whether it is `flagged`."""
    phase = answered.answers.columns["phase"]
    flags = answered.answers.flags
    first = pd.DataFrame(answered.analyses, columns=OXIDES).assign(phase=phase)
    pieces = [first[~flags["missing_oxide"] & ~flags["bad_total"]]]
    for tag, analyses in assemblage.phases.items():
        rows = np.flatnonzero(assemblage.has(tag) & (phase != PHASES[tag].name))
        pieces.append(pd.DataFrame(analyses[rows], rows, OXIDES).assign(phase=PHASES[tag].name))
    flagged = np.any(
        [x for code, x in flags.items() if not isinstance(FLAGS[code], Remark)], axis=0
    )
    table = pd.concat(pieces).join(labels[["name", "group"]].assign(flagged=flagged))
    return table.sort_index(kind="stable").reset_index(names="row")


def tables_of(analyses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each mineral's formula, and the typical analyses as a journal prints them."""
    groups = analyses["phase"].map(GROUP_OF).fillna(analyses["phase"])
    pieces = [
        formula_table(each[OXIDES].to_numpy(), str(group)).set_axis(each.index)
        for group, each in analyses.groupby(groups)
        if group in FORMULAS and group != GLASS
    ]
    formulae = pd.concat(pieces or [pd.DataFrame()]).sort_index().dropna(axis=1, how="all")
    typical = _typical(analyses, groups.isin(FORMULAS))
    typical = typical.assign(group=[name or None for name in typical["group"]])
    printed = typical[["phase", "group", *OXIDES]].assign(Total=typical[OXIDES].sum(axis=1))
    printed = printed.round(2).join(formulae).dropna(axis=1, how="all").astype(object)
    names = typical["name"]
    headers = names.mask(names.duplicated(), names + " (" + (names.index + 1).astype(str) + ")")
    named = analyses[["name", "phase"]].rename(columns={"name": "analysis"})
    tables = {
        "Representative analyses": printed.set_axis(list(headers)).T.reset_index(names="Analysis"),
        "Formulae": named.join(formulae, how="inner").reset_index(drop=True),
    }
    return {title: table for title, table in tables.items() if len(table)}


def _typical(analyses: pd.DataFrame, is_named: pd.Series) -> pd.DataFrame:
    """Return those nearest to the median of their phase and group; unflagged ones first."""
    sets = analyses.groupby(["phase", "group"]).ngroup().where(is_named)
    chosen = []
    for number in sets.value_counts().index[:_MOST_REPRESENTED].sort_values():
        alike = analyses[sets == number]
        roots = alike[OXIDES].fillna(0) ** 0.5
        distance = (roots - roots.median()).abs().sum(axis=1)
        chosen += list(alike.index[np.lexsort((distance, alike["flagged"]))[:_TYPICAL_SPOTS]])
    return analyses.loc[chosen]
